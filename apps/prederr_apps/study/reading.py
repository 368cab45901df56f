"""Give each column of a table its type: numbers, dates or categories."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from prederr import inputs
from prederr_apps.study import dates, files, numerals
from prederr_apps.study.cells import ABSENT, as_text, as_words, cite, is_words, matches
from prederr_apps.study.numerals import Numbers

Source: TypeAlias = pd.DataFrame | str | PathLike[str]
NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal")
LOCAL = " local time"  # a table's own names never start with a space


@dataclass
class Spelling:
    """What the analyst said, or the table has shown, about how its cells are written."""

    missing: tuple[str, ...]
    decimal: str | None
    order: dates.Order | None
    encoding: str | None
    units: dict[str, str] = field(default_factory=dict)


class Reader:
    """A table from a frame or a file, whose columns are read one by one."""

    def __init__(
        self, source: Source, wanted: Collection[str], spelling: Spelling, sheet: str | None = None
    ) -> None:
        self.spelling, self.separator, self.file = spelling, None, None
        self.notes: list[str] = []
        if isinstance(source, str | PathLike):
            path = Path(source).expanduser()
            source, self.separator, self.notes = files.read(path, wanted, sheet, spelling.encoding)
            self.file = path.name
        if not isinstance(frame := inputs.as_pandas(source), pd.DataFrame):
            raise ValueError(f"A table is a path or a data frame, not {source!r:.60}.")
        self.table = frame.rename(columns=as_text)
        if len(twice := self.table.columns[self.table.columns.duplicated()]):
            raise ValueError(f"Two columns are named {twice[0]!r}. Rename one or remove it.")

    def take_from_index(self, names: Collection[object]) -> None:
        """Make a column of each level of a frame's index that has one of these names, or dates."""
        index = self.table.index
        for place, given in enumerate(index.names):
            name, level = as_text(given or "index"), index.get_level_values(place)
            has_dates = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
            if name not in self.table and (has_dates or name in map(as_text, names)):
                self.table.insert(0, name, level)

    def find(self, name: object) -> str:
        """The name as the table spells it, which may be in other capitals."""
        text = as_text(name)
        near = (
            [] if text in self.table else [c for c in self.table if c.casefold() == text.casefold()]
        )
        return near[0] if len(near) == 1 else text

    def column(self, name: str, *, as_codes: bool = False) -> pd.Series:
        """Numbers and dates that are stored as such, and anything else as categories of text."""
        column, missing = self.table[name], self.spelling.missing
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        if column.dtype.kind == "m":
            column = column.dt.total_seconds()
        if as_codes or is_words(column):
            return as_words(column, missing)
        if column.dtype.kind == "M":
            return column
        absent = [*missing, *(ABSENT if self.file else ())]
        if self.separator and (plain := numerals.plain_decimals(column, absent)) is not None:
            column = plain
        if infer_dtype(column) not in NUMERIC:
            return as_words(column, absent)
        is_exact = column.dtype.kind in "iu" and not column.hasnans
        column = column.astype("int64" if is_exact else float)
        return (
            column.mask(column.isin(pd.to_numeric(missing, errors="coerce"))) if missing else column
        )

    def columns(self, coded: Collection[str] = ()) -> pd.DataFrame:
        typed = {name: self.column(name, as_codes=name in coded) for name in self.table}
        return pd.DataFrame(typed, copy=False)

    def numbers(self, column: pd.Series, *, surely: bool = False) -> Numbers | None:
        """The column's numbers, or None if it holds something else."""
        if is_words(column):
            found = numerals.as_numbers(column, self._decimal, surely=surely)
        else:
            found = Numbers(column) if column.dtype.kind != "M" else None
        if found and np.isinf(found.values.to_numpy()).any():
            raise ValueError(
                f"Column {column.name!r} is infinite: {cite(found.values, [np.inf, -np.inf])}. "
                "Correct that, or say missing='inf'."
            )
        return found

    def times(self, column: pd.Series) -> tuple[pd.Series, pd.Series]:
        """Numbers, or dates in UTC; and the same as the local clock showed them."""
        if is_words(column) and not dates.look_like(column):
            found = self.numbers(column, surely=all(matches(column.cat.categories, r"\d+")))
            column = found.values if found else column
        if column.dtype.kind in "iuf":
            column = dates.from_numbers(column)
        if is_words(column):
            self.spelling.order = self.spelling.order or dates.order_of(column)
            return dates.as_dates(column, self.spelling.order)
        if isinstance(column.dtype, pd.DatetimeTZDtype):
            return column.dt.tz_convert(None), column.dt.tz_localize(None)
        return column, column

    @cached_property
    def marks(self) -> set[str]:
        return numerals.marks_in_use(self.table)

    def _decimal(self, words: pd.Series, doubtful: list[str]) -> str:
        """The decimal mark of cells such as 1.200, which allow both."""
        if self.spelling.decimal:
            return self.spelling.decimal
        has_point = "," not in doubtful[0]
        # Whoever writes 950 without decimals does not write 1.2 as 1.200.
        grouped = has_point and matches(words.cat.categories, r"\D*[1-9]\d{0,2}\D*").any()
        if self.marks == {","} or (self.marks == {"."} and not grouped):
            (self.spelling.decimal,) = self.marks
            return self.spelling.decimal
        if has_point and not grouped and self.separator in (None, ","):
            return "."
        raise ValueError(
            f"In column {words.name!r}, {cite(words, doubtful[:1])}, which may have decimals or "
            "thousands. Say decimal='.' or decimal=',' for the mark that comes before decimals."
        )
