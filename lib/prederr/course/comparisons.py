"""Ways to decide whether an answer agrees with the right one.

A comparison is called as ``compare(got, expected, arguments)``. It returns quietly when the two
agree and raises `Differs` when they do not. No reason ever quotes the expected value.
"""

import re
import string
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from prederr.course.values import Fields

Comparison = Callable[[Any, Any, tuple], None]


class Differs(Exception):
    """The answer is wrong. The message, if any, says what is wrong with its form."""


def agrees(compare: Comparison, got: Any, expected: Any, arguments: tuple = ()) -> bool:
    """Whether a comparison passes. One that cannot be made does not."""
    try:
        compare(got, expected, arguments)
    except Exception:
        return False
    return True


def _text(value: Any) -> str:
    return " ".join(str(value).casefold().split()).strip(string.whitespace + "().'\"")


def _is_letter(value: Any) -> bool:
    return len(_text(value)) == 1 and _text(value).isalpha()


def _not_numbers(got: Any, expected: Any) -> str:
    """Say what was given in place of numbers."""
    if isinstance(expected, bool):
        return "It should be `True` or `False`, without quotes."
    wanted = "an array of numbers" if np.shape(expected) else "one number"
    if isinstance(got, Fields):
        name = "estimate" if "estimate" in got else next(iter(got))
        return f"It should be {wanted}, and is a whole result. Take a field, as `.{name}` does."
    if isinstance(got, dict):
        how = f"Take the value out of it, as `[{next(iter(got))!r}]` does." if got else ""
        return f"It should be {wanted}, and is a dict. {how}".strip()
    if isinstance(got, str):
        return f"It should be {wanted}, and is text. Leave out any quotes, words and units."
    return f"It should be {wanted}, and holds something else."


def _numbers(got: Any, expected: Any) -> np.ndarray:
    """`got` as floats in the shape of `expected`. A column passes for a vector."""
    if isinstance(got, pd.DataFrame):
        got = got.iloc[:, got.attrs.get("labels", 0) :]
    shape = np.shape(expected)
    try:
        array = np.asarray(got, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Differs(_not_numbers(got, expected)) from None
    if array.squeeze().shape != np.squeeze(expected).shape:
        wanted = f"have shape {shape}" if shape else "be one number"
        raise Differs(f"It should {wanted}, and has shape {array.shape}.")
    return array.reshape(shape)


def _fields(got: Any, names: Sequence[str], kind: str) -> dict[str, Any]:
    """The named columns or entries of a table, dict, series or list of records."""
    if isinstance(got, list) and all(isinstance(row, dict) for row in got):
        got = pd.DataFrame(got)
    found = dict(got.items()) if isinstance(got, dict | pd.DataFrame | pd.Series) else {}
    if not set(names) <= set(found):
        raise Differs(f"It should have the {kind} {', '.join(f'`{name}`' for name in names)}.")
    return {name: found[name] for name in names}


def _items(value: Any) -> list:
    return list(value) if isinstance(value, list | np.ndarray | pd.Series) else [value]


def _walk(got: Any, expected: Any, agree: Callable[[np.ndarray, np.ndarray], Any]) -> None:
    """Compare two structures entry by entry, leaving the numbers to `agree`."""
    if isinstance(expected, dict | pd.DataFrame):
        kind = "entries" if isinstance(expected, dict) else "columns"
        for name, item in _fields(got, list(expected), kind).items():
            _within(name, _walk, item, expected[name], agree)
    elif isinstance(expected, str) or expected is None:
        given = [_text(item) for item in _items(got)]
        if given != [_text(expected)]:
            unlike = _is_letter(expected) and not (len(given) == 1 and _is_letter(given[0]))
            raise Differs("Give one letter alone, in quotes." * unlike)
    elif isinstance(expected, list) or np.asarray(expected).dtype.kind not in "biuf":
        if len(_items(got)) != len(_items(expected)):
            raise Differs(f"It should have {len(_items(expected))} entries.")
        for item, right in zip(_items(got), _items(expected), strict=True):
            _walk(item, right, agree)
    else:
        if isinstance(expected, pd.Series) and _same_labels(got, expected):
            got = [got[label] for label in expected.index]
        with np.errstate(all="ignore"):
            if not np.all(agree(_numbers(got, expected), np.asarray(expected))):
                raise Differs


def _same_labels(got: Any, expected: pd.Series) -> bool:
    """Whether both are keyed by the same names, so that order does not matter."""
    return (
        isinstance(got, dict | pd.Series)
        and sorted(map(str, got.keys())) == sorted(map(str, expected.index))
        and set(expected.index) != set(map(str, range(len(expected))))  # mere row numbers
        and expected.index.is_unique
    )


def _within(name: str, compare: Callable, *arguments: Any) -> None:
    try:
        compare(*arguments)
    except Differs as reason:
        raise Differs(f"Look at `{name}`. {reason}".strip()) from None


class Tolerance(ABC):
    """Numbers within `bounds`; text up to case, spaces and brackets.

    It looks inside arrays, tuples, dicts and tables. Where the right answer has an integer
    type, the tolerance is less than a half: a count must be exact.
    """

    @abstractmethod
    def widths(self, size: Any) -> tuple[Any, Any]:
        """How far towards zero, and away from it, an answer may be from one of this size."""

    def bounds(self, expected: Any) -> tuple[Any, Any]:
        """The lowest and the highest number that pass for `expected`."""
        right = np.asarray(expected, dtype=float)
        inward, outward = self.widths(np.where(np.isfinite(right), np.abs(right), 0))
        if np.asarray(expected).dtype.kind != "f":
            inward, outward = np.minimum([inward, outward], 0.499999)
        below, above = np.where(right < 0, [outward, inward], [inward, outward])
        return right - below, right + above

    def __call__(self, got: Any, expected: Any, arguments: tuple = ()) -> None:
        def agree(a: np.ndarray, b: np.ndarray) -> Any:
            low, high = self.bounds(b)
            return (low <= a) & (a <= high) | np.isnan(a) & np.isnan(b)

        _walk(got, expected, agree)


@dataclass(frozen=True)
class Close(Tolerance):
    """Numbers within ``atol + rtol * |expected|``. Otherwise like `Figures`."""

    rtol: float = 1e-6
    atol: float = 1e-9

    def widths(self, size: Any) -> tuple[Any, Any]:
        return (self.atol + self.rtol * size,) * 2


@dataclass(frozen=True)
class Figures(Tolerance):
    """Numbers within half a unit of their last significant figure, of which there are `count`.

    Integers must be exact, and text must agree up to case, spaces and brackets. It looks inside
    arrays, tuples, dicts and tables. A right answer smaller than `zero` is taken for the
    rounding error of a true 0, and then anything within 10⁻⁹ passes.
    """

    count: int = 3
    zero: float = 1e-13

    def widths(self, size: Any) -> tuple[Any, Any]:
        decade = 10 ** np.floor(np.log10(np.maximum(size, 1e-300)))
        half = 0.5 * decade / 10 ** (self.count - 1)
        slack = np.where(size < self.zero, 1e-9, 1e-6 * size)  # for the errors of floating point
        # Below a power of ten the figures are finer: 0.996 is not 1.00.
        return np.minimum(half, size - decade + half / 10) + slack, half + slack


@dataclass(frozen=True)
class MonteCarlo:
    """A simulated answer within `width` standard errors of the true value.

    Parameters
    ----------
    se
        The standard error of a right answer: a number, an array shaped like the answer, a dict
        with one of those for each simulated entry or column, or a function of the exercise's
        arguments that returns any of these.
    width
        How many standard errors to allow.
    """

    se: Any
    width: float = 5.0

    def bounds(self, expected: Any) -> tuple[Any, Any]:
        """The lowest and the highest number that pass for `expected`."""
        allowed = self.width * np.asarray(self.se() if callable(self.se) else self.se) + 1e-9
        return expected - allowed, expected + allowed

    def __call__(self, got: Any, expected: Any, arguments: tuple = ()) -> None:
        se = self.se(*arguments) if callable(self.se) else self.se
        if isinstance(se, Mapping):
            for name, item in _fields(got, list(expected), "entries").items():
                compare = MonteCarlo(se[name], self.width) if name in se else Figures()
                _within(name, compare, item, expected[name])
        else:

            def agree(a: np.ndarray, b: np.ndarray) -> Any:
                low, high = MonteCarlo(se, self.width).bounds(b)
                return (low <= a) & (a <= high)

            _walk(got, expected, agree)


@dataclass(frozen=True)
class Table:
    """A table whose rows may come in any order. Extra columns are ignored.

    Parameters
    ----------
    by
        The column or columns that identify a row. Both tables are sorted by them.
    columns
        A comparison for each column that needs something other than `Figures`.
    """

    by: str | Sequence[str]
    columns: Mapping[str, Comparison] = field(default_factory=dict)

    def __call__(self, got: Any, expected: Any, arguments: tuple = ()) -> None:
        by = [self.by] if isinstance(self.by, str) else list(self.by)
        expected = pd.DataFrame(expected).sort_values(by, ignore_index=True)
        try:
            got = pd.DataFrame(_fields(got, list(expected), "columns"))
            got = got.sort_values(by, ignore_index=True)
        except (TypeError, ValueError):
            raise Differs("It should be a table.") from None
        if len(got) != len(expected):
            raise Differs(f"It should have {len(expected)} rows, and has {len(got)}.")
        for name in expected:
            compare = self.columns.get(name, Figures())
            _within(name, compare, got[name].to_numpy(), expected[name].to_numpy(), arguments)


@dataclass(frozen=True)
class Unordered:
    """The same items in any order, for "choose all that apply"."""

    def __call__(self, got: Any, expected: Any, arguments: tuple = ()) -> None:
        def chosen(value: Any) -> set[str]:
            items = value.split(",") if isinstance(value, str) else _items(value)
            if all(map(_is_letter, _items(expected))):  # "a and c", "(a) (c)" and "ac" alike
                return set(re.findall(r"\w", re.sub(r"\band\b", "", " ".join(map(_text, items)))))
            return {_text(item).removesuffix(".0") for item in items}

        if chosen(got) != chosen(expected):
            raise Differs


@dataclass(frozen=True)
class Satisfies:
    """Any answer for which ``test(got, expected, *arguments)`` is true.

    A test that raises counts as false. `reason` is shown when no known mistake fits.
    """

    test: Callable[..., Any]
    reason: str = ""

    def __call__(self, got: Any, expected: Any, arguments: tuple = ()) -> None:
        try:
            with np.errstate(all="ignore"):
                passed = bool(self.test(got, expected, *arguments))
        except Exception:
            passed = False
        if not passed:
            raise Differs(self.reason)
