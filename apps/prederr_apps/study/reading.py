"""Give each column of a table its type: numbers, dates or categories."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from prederr import inputs
from prederr_apps.study import dates, files, numerals
from prederr_apps.study.cells import (
    ABSENT,
    as_objects,
    as_text,
    as_words,
    cite,
    gist,
    is_words,
    matches,
    spread,
)
from prederr_apps.study.numerals import Numbers

Source: TypeAlias = pd.DataFrame | str | PathLike[str]
_NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True)
class Spelling:
    """What the analyst said, or the table showed, about how its cells are written."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    dates: "dates.Order | None" = None
    units: dict[str, str] = field(default_factory=dict)


class Reader:
    """A table from a frame or a file, whose columns are read one by one."""

    def __init__(
        self, source: Source, wanted: Collection[str], spelling: Spelling, sheet: str | None = None
    ) -> None:
        self.spelling, self.separator = spelling, None
        self.from_file = isinstance(source, str | PathLike)
        if isinstance(source, str | PathLike):
            self.table, self.separator = files.read(Path(source).expanduser(), wanted, sheet)
        elif isinstance(frame := inputs.as_pandas(source), pd.DataFrame):
            self.table = frame.rename(columns=as_text)
        else:
            raise ValueError(f"A table is a path or a data frame, not {source!r:.60}.")
        if len(twice := self.table.columns[self.table.columns.duplicated()]):
            raise ValueError(f"Two columns are named {twice[0]!r}. Rename one or remove it.")
        self.decimal = spelling.decimal  # the mark for cells that allow both, once one was met
        self.order = spelling.dates  # of day and month, likewise

    def levels(self) -> dict[str, pd.Index]:
        """The levels of a frame's index, by their names, unless a column has that name."""
        index = self.table.index
        named = {
            as_text(n or "index"): index.get_level_values(k) for k, n in enumerate(index.names)
        }
        return {name: level for name, level in named.items() if name not in self.table}

    def take_from_index(self, names: Collection[object]) -> None:
        """Make a column of each of these that a frame keeps in its index."""
        levels = self.levels()
        for name in sorted(levels.keys() & set(map(as_text, names))):
            self.table.insert(0, name, levels[name])

    def find(self, name: object) -> str:
        """The name as the table spells it, which may be in other capitals."""
        text = as_text(name)
        near = [column for column in self.table if column.casefold() == text.casefold()]
        return near[0] if len(near) == 1 else text

    def column(self, name: str, *, as_codes: bool = False) -> pd.Series:
        """Numbers and dates that are stored as such, and anything else as categories of text."""
        column, missing = self.table[name], self.spelling.missing
        if isinstance(column.dtype, pd.PeriodDtype):
            column = column.dt.to_timestamp()
        if as_codes or is_words(column):
            return as_words(column, missing)
        if column.dtype.kind == "M":
            return column.dt.tz_convert(None) if column.dt.tz else column
        if (
            self.separator
            and not missing
            and (plain := numerals.plain_decimals(column)) is not None
        ):
            return plain
        if infer_dtype(column) not in _NUMERIC:
            return as_words(column, [*missing, *(ABSENT if self.from_file else ())])
        if not isinstance(column.dtype, np.dtype) or column.dtype == object:
            exact = column.dtype.kind in "iu" and not column.hasnans
            values = column.to_numpy("int64") if exact else column.to_numpy(float, na_value=np.nan)
            column = pd.Series(values, column.index, name=name)
        marks = pd.to_numeric(pd.Series(missing, dtype=object), errors="coerce").dropna()
        return column.mask(column.isin(marks)) if len(marks) else column

    def numbers(self, column: pd.Series, *, surely: bool = False) -> Numbers | None:
        """The column's numbers, or None if it holds something else."""
        if is_words(column):
            found = numerals.as_numbers(column, self._decimal, surely=surely)
        else:
            found = Numbers(column) if column.dtype.kind != "M" else None
        if found:
            numerals.check_finite(found.values)
        return found

    def times(self, column: pd.Series) -> pd.Series:
        if is_words(column) and not dates.look_like(column):
            digits = matches(column.cat.categories[:200], r"\d+").all()
            column = self._amounts(column) if digits or self.numbers(column) else column
        if not is_words(column) and column.dtype.kind != "M":
            column = dates.from_numbers(column)
        if not is_words(column):
            return column
        self.order = self.order or dates.order_of(column)
        return dates.as_dates(column, self.order)

    def _amounts(self, column: pd.Series) -> pd.Series:
        """A column that has to hold numbers, and in the unit that it had before, if it had one."""
        found = self.numbers(column, surely=True)
        if found is None:
            raise ValueError(f"Column {column.name!r} should hold numbers, but holds dates.")
        before = self.spelling.units.get(str(column.name), found.unit)
        if found.unit and found.unit != before:
            raise ValueError(
                f"Column {column.name!r} is in {found.unit} here, and was in "
                f"{before or 'plain numbers'} in the table that was studied."
            )
        return found.values.astype(float)

    def like(self, ours: dict[Any, pd.Series]) -> pd.DataFrame:
        """These columns of the table, each in the form that it had in an earlier one."""
        self.take_from_index(ours)
        if absent := [name for name in ours if self.find(name) not in self.table]:
            raise ValueError(f"The new rows lack the columns {inputs.listing(absent)}.")
        if self.from_file:
            self.table = self.table.dropna(how="all")
        found = {}
        for name, known in ours.items():
            if known.dtype.kind == "M":
                found[name] = self.times(self.column(self.find(name)))
            elif known.dtype.kind in "Ob":
                found[name] = self._categories(self.find(name), known)
            else:
                found[name] = self._amounts(self.column(self.find(name)))
        return pd.DataFrame(found).reset_index(drop=True) if self.from_file else pd.DataFrame(found)

    def _categories(self, name: str, known: pd.Series) -> pd.Series:
        """New rows' categories, spelt as in `known` although pandas may have read 01 as 1."""
        words, spelt = self.column(name, as_codes=True), known.dropna().unique()
        guesses: dict[object, list[str]] = {}
        for word in spelt:
            guesses.setdefault(_as_pandas_reads(str(word)), []).append(word)
        exact = set() if infer_dtype(self.table[name]) in _NUMERIC else set(spelt)
        respelt = []
        for word in words.cat.categories:
            options = [word] if word in exact else guesses.get(_as_pandas_reads(word), [word])
            if len(options) > 1:
                raise ValueError(
                    f"In column {name!r}, {cite(words, [word])}, which could be any of "
                    f"{inputs.listing(options)}. Spell it as one of those, and as text."
                )
            respelt.append(np.nan if word in ABSENT - exact else options[0])
        if not respelt:
            return as_objects(words)
        lost = [word for word in spelt if word in {*ABSENT, "None"}]  # pandas reads these as NaN
        blank = lost[0] if len(lost) == 1 and not (self.from_file or known.hasnans) else np.nan
        return spread(words, np.array(respelt, object), np.array([blank], object))

    @cached_property
    def _marks(self) -> set[str]:
        return numerals.marks_in_use(self.table)

    def _decimal(self, words: pd.Series, example: str) -> str:
        if self.decimal is None and len(self._marks) == 1:
            (self.decimal,) = self._marks
        if self.decimal is not None:
            return self.decimal
        if "," not in example and self.separator in (None, ","):
            return "."
        raise ValueError(
            f"In column {words.name!r}, {cite(words, [example])}, which may have decimals or "
            "thousands. Say decimal='.' or decimal=',' for the mark that comes before decimals."
        )


def _as_pandas_reads(word: str) -> object:
    with suppress(ValueError):
        if np.isfinite(number := float(word)) and abs(number) < 2**53:
            return number
    return gist(word)
