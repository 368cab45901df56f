"""Read text with separators, such as CSV. A row that could have shifted is refused by its line."""

import csv
from collections.abc import Collection, Iterator
from io import StringIO
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit

from prederr_apps.study import header


def read(
    content: bytes, file: str, wanted: Collection[str], encoding: str | None
) -> tuple[pd.DataFrame, str, list[str]]:
    """The table, its separator, and a note if its encoding had to be assumed."""
    decoded = UnicodeDammit(content, user_encodings=["utf-8", encoding or "windows-1252"])
    text, used = decoded.unicode_markup or "", str(decoded.original_encoding)
    if "\0" in text:
        raise ValueError(
            f"{file} is not plain text, so it cannot be cut into columns. If it is a workbook, end "
            "its name in .xlsx. Otherwise save it as CSV."
        )
    notes = []
    if not used.startswith("utf") and used != str(encoding).lower():
        notes.append(
            f"{file} is not Unicode, and was read as {used}. If some letters look wrong, name its "
            "code page, as with encoding='cp1251'."
        )
    csv.field_size_limit(2**31 - 1)  # by default, a long cell is an error
    lines = StringIO(text, newline=None).readlines()
    # The separator is the one that cuts the header into the most names.
    tops = {mark: list(_parsed(lines[: header.TOP], mark)) for mark in ",;\t|"}
    separator = max(tops, key=lambda mark: max(header.widths(tops[mark], wanted)))
    place = header.find(tops[separator], wanted, file, " ".join(notes))
    # pandas is the faster, but fills short rows in silence, so the csv module checks them first.
    grid = pd.read_csv(
        StringIO("".join(lines)), sep=separator, skipinitialspace=True, skip_blank_lines=False,
        names=range(max(_checked_widths(lines, separator, place, file))), dtype=object,
        keep_default_na=False, na_values=[""],
    )  # fmt: skip
    return header.table_under(grid, place), separator, notes


def _parsed(lines: list[str], separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _checked_widths(lines: list[str], separator: str, place: int, file: str) -> Iterator[int]:
    reader, start, width = _parsed(lines, separator), 0, 0
    try:
        for number, row in enumerate(reader):
            text = "".join(row)
            if "\n" in text:
                _check_quotes(lines[start : reader.line_num], separator, len(row))
            if number == place:
                width = max(column for column, name in enumerate(row, 1) if name.strip())
            too_long = width and "".join(row[width:]).strip()
            if too_long or (1 < len(row) < width and text.strip()):
                raise ValueError(
                    f"Row {number + 1} has {'more' if too_long else 'fewer'} fields than the "
                    f"header, so its columns may be shifted: see line {start + 1} of {file}. Give "
                    "every row a field for each column, every column a name, and quotes to any "
                    "value that holds the separator. (In R, write with row.names=FALSE.)"
                )
            start = reader.line_num
            yield len(row)
    except csv.Error:
        raise ValueError(
            f"A quotation mark in line {start + 1} of {file} is not closed there, and would "
            "swallow the rows after it. Remove it or, if the lines are really one cell, read the "
            "file with pandas and pass the data frame."
        ) from None


def _check_quotes(lines: list[str], separator: str, fields: int) -> None:
    """Raise csv.Error if a row of several lines is badly quoted, or each line is a whole row."""
    list(_parsed(lines, separator, strict=True))
    if all(line.count(separator) == fields - 1 for line in lines):
        raise csv.Error
