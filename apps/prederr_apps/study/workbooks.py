"""Read one sheet of a workbook, as it looks on the screen.

Calamine reads the cells, and is fast. It cannot stream, and knows nothing of formats or formulas,
so openpyxl first looks at the top of each sheet of an .xlsx.
"""

import re
import warnings
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from prederr import inputs
from prederr_apps.study import header

SUFFIXES = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
MOST_CELLS = 10_000_000


def read(path: Path, wanted: Collection[str], name: str | None) -> pd.DataFrame:
    suffix = path.suffix.lower()
    styled: list[Any] = []
    try:
        with CalamineWorkbook.from_path(path) as book:

            def sheet(title: str) -> Any:
                return book.get_sheet_by_name(title, load_merged_cells=suffix != ".ods")

            if suffix in (".xlsx", ".xlsm"):
                name, styled = _preview(path, wanted, name)
            else:
                tops = {
                    title: sheet(title).to_python(nrows=header.TOP) for title in book.sheet_names
                }
                name = _choose(tops, wanted, name)
            chosen = sheet(name)
    except (CalamineError, BadZipFile) as error:
        raise ValueError(f"{path.name} cannot be read as a workbook: {error}") from None
    rows = chosen.to_python(skip_empty_area=False, empty_as_none=True)
    place = header.find(rows, wanted, path.name)
    if suffix != ".ods":
        _fill_merged(rows, chosen.merged_cell_ranges, place)
    grid = pd.DataFrame(rows, dtype=object)
    _apply_styles(grid, styled, place)
    return header.table_under(grid, place).infer_objects()


def _fill_merged(rows: list[list[Any]], ranges: Any, place: int) -> None:
    """Under the header, give a merged cell's value to each row that it covers."""
    for (top, left), (bottom, _) in ranges:
        if top > place:
            for row in rows[top + 1 : bottom + 1]:
                row[left : left + 1] = rows[top][left : left + 1]


def _preview(path: Path, wanted: Collection[str], name: str | None) -> tuple[str, list[Any]]:
    """The sheet to read, and its first rows with their formats and formulas."""
    from openpyxl import load_workbook

    # openpyxl warns of features that it could not save again, and nothing is saved here.
    with warnings.catch_warnings(action="ignore"), closing(load_workbook(path, True)) as book:
        tops = {s.title: list(s.iter_rows(max_row=header.TOP, values_only=True)) for s in book}
        sheet = book[_choose(tops, wanted, name)]
        if (sheet.max_row or 0) * (sheet.max_column or 0) > MOST_CELLS:
            raise ValueError(
                f"The sheet {sheet.title!r} spans {sheet.calculate_dimension()}, and the limit is "
                f"{MOST_CELLS:,} cells. Delete any stray cell far from the table (Ctrl+End goes to "
                "it), or copy the table to a new workbook."
            )
        return sheet.title, list(sheet.iter_rows(max_row=header.TOP))


def _choose(tops: dict[str, Any], wanted: Collection[str], name: str | None) -> str:
    if name is not None and name not in tops:
        raise ValueError(f"sheet={name!r} is not one of the sheets: {inputs.listing(tops)}.")
    found = [title for title, rows in tops.items() if any(header.widths(rows, wanted))]
    if name is None and len(found) > 1:
        raise ValueError(
            f"The sheets {inputs.listing(found)} could each be the table. Choose one, as with "
            f"sheet={found[0]!r}. A workbook of new rows must have only one such sheet."
        )
    return name or [*found, *tops][0]


def _apply_styles(grid: pd.DataFrame, styled: list[Any], place: int) -> None:
    """Write 0.07 as 7% where the sheet shows it so, and refuse formulas that have no results."""
    formulas = []
    for column, cells in zip(grid, zip(*styled[place + 1 :], strict=False), strict=False):
        filled = [cell for cell in cells if cell.value is not None]
        percentages = [cell for cell in filled if re.search(r"[0#.] ?%", cell.number_format)]
        if 2 * len(percentages) > len(filled):
            grid[column] = grid[column].map(_as_percentage)
        if any(cell.data_type == "f" for cell in filled):
            formulas.append(column)
    if formulas and not any(grid.iloc[place + 1 :, formulas].to_numpy().flat):
        raise ValueError(
            "The workbook's formulas were never calculated, so their cells hold nothing yet. Open "
            "it in a spreadsheet program and save it again."
        )


def _as_percentage(cell: object) -> object:
    return f"{100 * cell:.10f}%" if isinstance(cell, float | int) else cell
