"""Write CSV files that stay text in a spreadsheet, and read them however it saved them."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from pathlib import Path

from bs4 import UnicodeDammit

from prederr.course.errors import CourseError

# What a spreadsheet would take for a formula, or would turn into another number or a date.
_NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]|(0\d+|\d{12,}|\d+([-.eE/]\d+)+)$")
# Where lists are separated by semicolons, Excel starts a new cell at one.
_NEW_CELL = r"(?<=[;\t\r\n]){}(?=[\s\"]*[=+\-@])"

Value = str | float | None
Line = dict[str, str]
"""The text of each cell, by its heading."""


def shown(number: float | None) -> str:
    """A mark as every file and page gives it."""
    return "" if number is None else str(round(number, 6) + 0).removesuffix(".0")


def number(text: str) -> float | None:
    """The number in a cell, with a point or a comma, or None if it holds something else."""
    text = text.replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d\d?)?", text) else None


def key(text: str) -> str:
    """A name, up to case and spaces."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def write(rows: Iterable[Sequence[Value]], encoding: str = "utf-8") -> bytes:
    """The bytes of a CSV file."""

    def field(value: Value) -> str:
        if not isinstance(value, str):
            return shown(value)
        value = re.sub(_NEW_CELL.format(""), "'", value)
        return f"'{value}" if _NOT_TEXT.match(value) else value

    text = io.StringIO()
    csv.writer(text).writerows(map(field, row) for row in rows)
    return text.getvalue().encode(encoding, errors="replace")


def _text(field: str) -> str:
    field = field.strip()
    if field[:1] == "'" and (_NOT_TEXT.match(field[1:]) or number(field[1:]) is not None):
        field = field[1:]
    return re.sub(_NEW_CELL.format("'"), "", field).replace("\r\n", "\n").strip()


class NoHeadings(CourseError):
    """A file is not the sheet that was looked for."""


def text_of(path: Path) -> str:
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    return unicodedata.normalize("NFC", decoded.unicode_markup or "")


def read(path: Path, needed: Collection[str], known: Collection[str] = ()) -> dict[int, Line]:
    """The lines under the `needed` headings, by their numbers in a spreadsheet.

    Those headings, and the `known` ones, may be in any case.
    """
    if not path.is_file():
        return {}
    text = text_of(path)
    spelling = {key(name): name for name in [*known, *needed]}
    for delimiter in ",;\t|":
        stream = io.StringIO(text, newline="")
        try:
            rows = [
                list(map(_text, row))
                for row in csv.reader(stream, delimiter=delimiter, skipinitialspace=True)
            ]
        except csv.Error:
            continue
        for start, row in enumerate(rows[:20]):
            headings = [spelling.get(key(name), name) for name in row]
            if set(needed) <= set(headings):
                return _lines(path, headings, rows, start)
    raise NoHeadings(
        f"{path} has no line of headings with {', '.join(needed)}. "
        "Put them back, and save it as CSV UTF-8."
    )


def _lines(path: Path, headings: list[str], rows: list[list[str]], start: int) -> dict[int, Line]:
    if twice := [name for name in headings if name and headings.count(name) > 1]:
        raise CourseError(f"{path}, line {start + 1}: two columns are headed {twice[0]!r}.")
    lines = {}
    for line, row in enumerate(rows[start + 1 :], start + 2):
        if any(row) and row != rows[start]:
            cells = list(zip_longest(headings, row, fillvalue=""))
            if stray := [cell for name, cell in cells if cell and not name]:
                raise CourseError(f"{path}, line {line}: {stray[0]!r} is under no heading.")
            lines[line] = {name: cell for name, cell in cells if name}
    return lines
