"""Find the row of column names among a file's first rows, and take the table under it."""

from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any

import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import as_text

TOP = 100  # the header is among this many first rows

Rows = Iterable[Iterable[Any]]


def _filled(rows: Rows) -> list[list[str]]:
    return [[as_text(cell) for cell in row if cell not in (None, "")] for row in islice(rows, TOP)]


def widths(rows: Rows, wanted: Collection[str]) -> list[int]:
    """For each of the first rows, its number of cells if one is a `wanted` name, and else 0."""
    names = {name.casefold() for name in wanted}
    return [len(row) if names & set(map(str.casefold, row)) else 0 for row in _filled(rows)] or [0]


def find(rows: Rows, wanted: Collection[str], file: str, advice: str = "") -> int:
    """The place of the fullest row that has a wanted name. A title may have one too."""
    found = widths(rows, wanted)
    if not any(found):
        likeliest = max(_filled(rows), key=len, default=[])
        raise ValueError(
            f"No column of {file} is named {inputs.listing(wanted)}. The file needs a row of names "
            f"above its data, and the likeliest one holds: {inputs.listing(likeliest, 40)}. "
            + advice
        )
    return found.index(max(found))


def table_under(grid: pd.DataFrame, place: int) -> pd.DataFrame:
    """The rows under the header, numbered as in a spreadsheet, less the nameless empty columns."""
    body = grid.iloc[place + 1 :].set_axis(pd.RangeIndex(place + 2, len(grid) + 1))
    names = {}
    for column, cell in grid.iloc[place].fillna("").items():
        if as_text(cell) or any(map(as_text, body[column].dropna())):
            names[column] = as_text(cell) or f"Unnamed: {column}"
    return body[list(names)].set_axis(list(names.values()), axis=1)
