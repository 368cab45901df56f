"""Predictions as CSV, beside the rows' cells and with their file's separator and decimal mark."""

from pathlib import Path

import pandas as pd

from prederr_apps.study import overview
from prederr_apps.study.cells import as_text
from prederr_apps.study.numerals import numeral
from prederr_apps.study.reading import Reader
from prederr_apps.study.result import Study


def held_out(found: Study, path: Path, sheet: str | None) -> str:
    reader = Reader(path, [str(found.data.y.name)], found.data._spelling, sheet)
    reader.table = reader.table.loc[found.data._rows[found.predictions.index]]
    return _beside(reader, pd.DataFrame(found._held_out.predicted), found)


def new(found: Study, path: Path) -> str:
    return _beside(found.data._reader(path), found._predict(path), found)


def _beside(reader: Reader, predicted: pd.DataFrame, found: Study) -> str:
    if found.data.task == "regression":
        added = predicted.set_axis(["predicted"], axis=1)
    else:
        added = predicted.add_prefix("p_").assign(predicted=predicted.idxmax(axis=1).map(_as_cell))
        if (point := overview.operating_point(found)) is not None:
            added["flagged"] = predicted[found.data.positive] >= point.threshold
    while not set(added).isdisjoint(reader.table):
        added = added.add_suffix("_new")
    cells = reader.table.map(_as_cell, na_action="ignore").reset_index(drop=True)
    # The byte-order mark tells Excel that the file is Unicode.
    return "\ufeff" + cells.join(added).rename(columns=_as_cell).to_csv(
        index=False, sep=reader.separator or ",", float_format="%.10g",
        decimal="," if reader.marks == {","} else ".",
    )  # fmt: skip


def _as_cell(value: object) -> str:
    """A cell as it was written, with an apostrophe if a spreadsheet would run it as a formula."""
    text = value if isinstance(value, str) else as_text(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and len(text) > 1
    return f"'{text}" if is_formula and not numeral(text) else text
