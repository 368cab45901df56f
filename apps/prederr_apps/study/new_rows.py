"""Read new rows in the form of the table that was studied, or say how they differ from it."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import ABSENT, cite, gist, spread
from prederr_apps.study.reading import LOCAL, Reader

log = logging.getLogger("prederr.study")


def like(reader: Reader, studied: dict[Any, pd.Series], time: object = None) -> pd.DataFrame:
    """The columns of the reader's table that were `studied`, each in the form that it had."""
    reader.take_from_index(studied)
    if absent := [name for name in studied if reader.find(name) not in reader.table]:
        raise ValueError(f"The new rows lack the columns {inputs.listing(absent)}.")
    if not len(reader.table):
        raise ValueError("There are no new rows to predict.")
    found = {}
    for name, known in studied.items():
        if name == time:
            found[name], found[LOCAL] = reader.times(reader.column(reader.find(name)))
            if (found[name].dtype.kind == "M") != (known.dtype.kind == "M"):
                raise ValueError(f"Write {name!r} in the new rows as it is written in the table.")
        elif known.dtype.kind in "Ob":
            found[name] = _categories(reader.column(reader.find(name), as_codes=True), known)
            _check_labels(found[name], known)
        else:
            unit = reader.spelling.units.get(name, "")
            found[name] = _amounts(reader, reader.find(name), unit)
            if known.isin([0, 1]).all():
                _check_labels(found[name], known)
    return pd.DataFrame(found).reset_index(drop=True) if reader.file else pd.DataFrame(found)


def _amounts(reader: Reader, name: str, unit: str) -> pd.Series:
    found = reader.numbers(reader.column(name), surely=True)
    if found is None:
        raise ValueError(f"Column {name!r} should hold numbers, but holds dates.")
    if found.unit not in ("", unit):
        raise ValueError(
            f"Column {name!r} is in {found.unit} here, and was in {unit or 'plain numbers'} in the "
            "table that was studied."
        )
    return found.values.astype(float)


def _categories(words: pd.Series, known: pd.Series) -> pd.Series:
    """New rows' categories, spelt as in `known` where only capitals or spaces differ."""
    labels = known.dropna().unique()
    exact = dict.fromkeys(ABSENT, np.nan) | {label: label for label in labels}
    near = {gist(str(label)): label for label in labels}
    spelt = [exact.get(word, near.get(gist(word), word)) for word in words.cat.categories]
    return spread(words, np.array(spelt, object))


def _check_labels(new: pd.Series, known: pd.Series) -> None:
    """Refuse another coding, such as Y for yes. A stray label or blank only gets a warning."""
    unseen = new[~new.isin(known)]
    if unseen.empty:
        return
    found = (
        f"In the new rows' {new.name!r}, {cite(new, unseen)}, but the table that was studied had "
        f"only {inputs.listing(known.dropna().unique())}."
    )
    is_most = 2 * unseen.count() > len(new) and unseen.nunique() > 1
    if is_most or (unseen.count() and known.nunique() <= 2):
        raise ValueError(
            f"{found} Write them as the table does. If pandas has read 01 as 1, give the file's "
            "path in place of the data frame."
        )
    log.warning("%s The model knows nothing of such labels.", found)


def check_filled(new: pd.DataFrame, studied: pd.DataFrame) -> None:
    """Refuse a predictor that is blank in every new row, if chance could hardly have made it so."""
    for name in studied.columns[new[studied.columns].isna().all()]:
        if len(new) > 1 and studied[name].isna().mean() ** len(new) < 0.001:
            raise ValueError(
                f"Column {name!r} is blank in all the new rows. Fill it in or, if it will not be "
                f"known, study the table again with drop={name!r}."
            )
