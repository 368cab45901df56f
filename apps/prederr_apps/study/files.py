"""From a file to a table of cells: libraries decode and split it, and we find the header."""

import csv
import warnings
from collections.abc import Collection
from io import StringIO
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import as_text

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MOST_MEGABYTES, MOST_WORKBOOK_MEGABYTES = 100, 20
TOP = 100  # the header is among this many first rows


def read(path: Path, wanted: Collection[str], sheet: str | None) -> tuple[pd.DataFrame, str | None]:
    """The table whose header has one of the `wanted` names, and the separator if it is text.

    Its index holds the row numbers that a spreadsheet would show.
    """
    is_workbook = path.suffix.lower() in WORKBOOKS
    size, most = path.stat().st_size, MOST_WORKBOOK_MEGABYTES if is_workbook else MOST_MEGABYTES
    if size > most * 1e6:
        raise ValueError(
            f"{path.name} has {size / 1e6:,.0f} MB, and the limit is {most} MB. Save a sample of "
            "its rows, or read it with pandas and pass the data frame."
        )
    if size == 0:
        raise ValueError(f"{path.name} is empty.")
    if sheet is not None and not is_workbook:
        raise ValueError(f"sheet={sheet!r} is for a workbook, and {path.name} is none.")
    grid, separator = (_sheet(path, wanted, sheet), None) if is_workbook else _split(path)
    header = _header(grid, wanted)
    if header is None:
        top = grid.head(TOP).dropna(how="all")
        fullest = top.loc[top.count(axis=1).idxmax()].dropna() if len(top) else []
        raise ValueError(
            f"No column of {path.name} is named {inputs.listing(wanted)}. The file needs a row of "
            f"names above its data, and the likeliest one holds: {inputs.listing(fullest, 40)}."
        )
    return _under(grid, header, may_shift=not is_workbook), separator


def _split(path: Path) -> tuple[pd.DataFrame, str]:
    import clevercsv
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    text = StringIO(decoded.unicode_markup, newline=None)
    top = list(islice(text, TOP))
    text.seek(0)
    try:
        dialect = clevercsv.Detector().detect("".join(top), delimiters=",;\t|")
        separator = (dialect and dialect.delimiter) or ","
        width = max(map(len, csv.reader(top, delimiter=separator, skipinitialspace=True)))
        grid = pd.read_csv(
            text, sep=separator, names=range(width + 1), dtype=object, skipinitialspace=True,
            keep_default_na=False, na_values=[""], skip_blank_lines=False,
        )  # fmt: skip
    except (csv.Error, clevercsv.Error, pd.errors.ParserError) as error:
        raise ValueError(
            f"{path.name} cannot be cut into columns ({str(error).strip()}). If it is a "
            "workbook, end its name in .xlsx. If it is text, look for a stray quotation mark, or a "
            "separator inside a value that is not in quotes."
        ) from None
    return grid, separator


def _sheet(path: Path, wanted: Collection[str], name: str | None) -> pd.DataFrame:
    from python_calamine import CalamineError

    try:
        # pandas relies on a default of calamine's that is to change, and makes no difference here.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheets = pd.read_excel(
                path, None, header=None, dtype=object, keep_default_na=False, na_values=[""],
                engine="calamine",
            )  # fmt: skip
    except CalamineError as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}") from None
    if name is not None:
        if name not in sheets:
            raise ValueError(f"sheet={name!r} is not one of the sheets: {inputs.listing(sheets)}.")
        return sheets[name]
    found = [name for name, grid in sheets.items() if _header(grid, wanted) is not None]
    if len(found) > 1:
        raise ValueError(
            f"The sheets {inputs.listing(found)} of {path.name} could each be the table. Choose "
            f"one, as with sheet={found[0]!r}."
        )
    return sheets[found[0]] if found else max(sheets.values(), key=len)


def _header(grid: pd.DataFrame, wanted: Collection[str]) -> int | None:
    """The fullest row near the top that has a wanted name. A title may have one too."""
    names = {name.casefold() for name in wanted}
    filled = {
        number: len(cells)
        for number, row in enumerate(grid.head(TOP).to_numpy())
        if names & set(cells := [as_text(cell).casefold() for cell in row[pd.notna(row)]])
    }
    return max(filled, key=filled.__getitem__, default=None)


def _under(grid: pd.DataFrame, header: int, may_shift: bool) -> pd.DataFrame:
    """The rows under the header, without the empty columns that have no name."""
    names = ["" if pd.isna(cell) else as_text(cell) for cell in grid.iloc[header]]
    body = grid.iloc[header + 1 :].set_axis(pd.RangeIndex(header + 2, len(grid) + 1))
    kept = {}
    for place, name in enumerate(names):
        if not name:
            cells = body.iloc[:, place].dropna().map(as_text).replace("", np.nan).dropna()
            if cells.empty:
                continue
            if may_shift and not any(names[place:]):
                raise ValueError(
                    f"Row {cells.index[0]} has more fields than the header, so its columns may be "
                    f"shifted: {cells.iloc[0]!r} is left over. Put quotes around any value that "
                    "holds the separator, or give every column a name. (In R, write the file with "
                    "row.names=FALSE.)"
                )
        kept[place] = name or f"Unnamed: {place}"
    table = body.iloc[:, list(kept)].set_axis(list(kept.values()), axis=1)
    return table if may_shift else table.infer_objects()
