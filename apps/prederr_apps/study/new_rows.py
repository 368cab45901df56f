"""Read new rows in the form of the table that was studied, or say how they differ from it."""

import logging
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from prederr import inputs
from prederr_apps.study.cells import ABSENT, cite, gist, spread
from prederr_apps.study.reading import LOCAL, NUMERIC, Reader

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
            found[name] = _categories(reader, reader.find(name), known)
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


def _categories(reader: Reader, name: str, known: pd.Series) -> pd.Series:
    """New rows' categories, spelt as in `known` although pandas may have read 01 as 1."""
    words, spelt = reader.column(name, as_codes=True), known.dropna().unique()
    readings: dict[object, list[str]] = {}
    for word in spelt:
        readings.setdefault(_as_pandas_reads(str(word)), []).append(word)
    exact = set() if infer_dtype(reader.table[name]) in NUMERIC else set(spelt)
    respelt = []
    for word in words.cat.categories:
        options = [word] if word in exact else readings.get(_as_pandas_reads(word), [word])
        if len(options) > 1:
            raise ValueError(
                f"In column {name!r}, {cite(words, [word])}, which could be any of "
                f"{inputs.listing(options)}. Spell it as one of those, and as text."
            )
        respelt.append(np.nan if word in ABSENT - exact else options[0])
    lost = [word for word in spelt if word in {*ABSENT, "None"}]  # pandas reads these as NaN
    blank = lost[0] if len(lost) == 1 and not (reader.file or known.hasnans) else np.nan
    return spread(words, np.array(respelt, object), np.array([blank], object))


def _as_pandas_reads(word: str) -> object:
    with suppress(ValueError):
        if abs(number := float(word)) < 2**53:
            return number
    return gist(word)


def _check_labels(new: pd.Series, known: pd.Series) -> None:
    """Refuse another coding, such as Y for yes. A new label among many only gets a warning."""
    unseen = new[new.notna() & ~new.isin(known)]
    if unseen.empty:
        return
    found = (
        f"In the new rows' {new.name!r}, {cite(new, unseen)}, but the table that was studied had "
        f"only {inputs.listing(known.dropna().unique())}."
    )
    if known.nunique() <= 2 or (2 * len(unseen) > len(new) and unseen.nunique() > 1):
        raise ValueError(f"{found} Write them as the table does.")
    log.warning("%s The model knows nothing of such labels.", found)


def check_filled(new: pd.DataFrame, studied: pd.DataFrame) -> None:
    """Refuse a predictor that is blank in every new row, if chance could hardly have made it so."""
    for name in studied.columns[new[studied.columns].isna().all()]:
        if len(new) > 1 and studied[name].isna().mean() ** len(new) < 0.001:
            raise ValueError(
                f"Column {name!r} is blank in all the new rows. Fill it in or, if it will not be "
                f"known, study the table again with drop={name!r}."
            )
