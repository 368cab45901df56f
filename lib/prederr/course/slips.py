"""Everyday slips, which any exercise may meet and no checks file has to foresee."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from prederr.course.comparisons import Close, Comparison, Figures, MonteCarlo, Tolerance, agrees
from prederr.course.exercise import Part

_FACTORS = {
    100: "It is 100 times too large. If it is a percentage, give a fraction: 0.5 for 50%.",
    0.01: "It is 100 times too small. Is a percentage asked for?",
    -1: "It has the wrong sign.",
}
_DECIMALS = range(1, 7)
_FIGURES = "Give at least three significant figures, or do not round."
_ROUNDED = f"It is rounded too far. {_FIGURES}"
_NEAR = (
    "It is close, but not right to {} significant figures. "
    "Look for a small term that is missing, or a number that was rounded on the way."
)


def _each(value: Any, change: Callable[[Any], Any]) -> Any:
    """A value with a change made to all of its numbers."""
    if isinstance(value, dict):
        return {key: _each(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each(item, change) for item in value]
    if isinstance(value, pd.DataFrame):
        return value.apply(lambda column: _each(column, change))
    return change(value) if np.asarray(value).dtype.kind in "iuf" else value


def _roughly(compare: Any) -> Any:
    """One figure fewer, since an answer with one slip is often rounded too."""
    return replace(compare, count=compare.count - 1) if isinstance(compare, Figures) else compare


def number_slips(expected: float, compare: Comparison) -> list[tuple[float, float, str]]:
    """For one number, the lowest and highest answer that shows each slip, and the reply."""
    if not isinstance(compare, Tolerance | MonteCarlo):
        return []
    low, high = compare.bounds(expected)
    if low <= 0 <= high:
        return []
    low, high = _roughly(compare).bounds(expected)
    slips = [(*sorted([low * k, high * k]), reply) for k, reply in _FACTORS.items()]
    if isinstance(compare, Tolerance):
        rounded = dict.fromkeys(round(expected, decimals) for decimals in _DECIMALS)
        slips += [(value, value, _ROUNDED) for value in rounded if value]
    if isinstance(compare, Figures):
        slips.append((low, high, _NEAR.format(compare.count)))
    return [(float(low), float(high), reply) for low, high, reply in slips]


def _wrong_column(got: Any, expected: Any, compare: Comparison, call: tuple) -> str | None:
    """The one column that, put right, would make a table right."""
    if isinstance(got, pd.DataFrame) and isinstance(expected, pd.DataFrame):
        shared = [name for name in expected if name in got] if len(got) == len(expected) else []
        # The rows may be in any order, so they are first sorted by each column in turn.
        for by in [[], *([name] for name in shared)]:
            ours, theirs = got.sort_values(by), expected.sort_values(by)
            for name in shared:
                if agrees(compare, ours.assign(**{name: theirs[name].array}), expected, call):
                    return f"`{name}`"
    elif np.ndim(expected) == 2 and np.shape(got) == np.shape(expected):
        for column in range(expected.shape[1] if 1 < expected.shape[1] <= 50 else 0):
            mended = np.where(np.arange(expected.shape[1]) == column, expected, got)
            if agrees(compare, mended, expected, call):
                return f"{column}, counting from 0,"
    return None


def slip(part: Part, outputs: list, expected: list) -> str | None:
    """Name the slip, if there is one, that makes wrong outputs differ from the right ones."""

    def right(got: list, wanted: list = expected, compare: Comparison = part.compare) -> bool:
        return all(map(partial(agrees, compare), got, wanted, part.calls))

    def changed(values: list, change: Callable[[Any], Any]) -> list:
        return [_each(value, change) for value in values]

    got, wanted = outputs[0], expected[0]
    if isinstance(wanted, float) and isinstance(got, str) and got.strip().endswith("%"):
        return "Give a number, without quotes or a per cent sign: 0.5 for 50%."
    if isinstance(wanted, float) and np.shape(got) == (2,) and np.asarray(got).dtype.kind == "i":
        return "Python reads a comma as a pair of numbers. Write a decimal point: 0.5, not 0,5."
    zeros = changed(expected, partial(np.multiply, 0.0))
    if not right(zeros):  # else anything small enough would pass
        for factor, reply in _FACTORS.items():
            mended = changed(outputs, partial(np.multiply, 1 / factor))
            if right(mended):
                return reply
            if right(mended, compare=_roughly(part.compare)):
                return f"{reply} {_FIGURES}"
    if isinstance(got, np.ndarray) and got.ndim == 1 and right([each[::-1] for each in outputs]):
        return "These are the right values, in the opposite order."
    if isinstance(part.compare, Tolerance) and not right(outputs, zeros, Close()):
        for decimals in _DECIMALS:
            if right(outputs, changed(expected, partial(np.round, decimals=decimals)), Close()):
                return _ROUNDED
    for got, wanted, call in zip(outputs, expected, part.calls, strict=True):
        if not agrees(part.compare, got, wanted, call):
            if column := _wrong_column(got, wanted, part.compare, call):
                return f"The column {column} is wrong. The rest is right."
            break
    if isinstance(part.compare, Figures) and right(outputs, compare=_roughly(part.compare)):
        return _NEAR.format(part.compare.count)
    return None


def swaps(calls: list[tuple]) -> Iterator[tuple[int, int, list[tuple]]]:
    """Each pair of places, counting from 1, and the calls with those two arguments exchanged.

    A large integer, such as a seed, stays where it is: as a size it could take hours.
    """
    places = [
        place
        for place, values in enumerate(zip(*calls, strict=False))
        if not any(isinstance(value, int | np.integer) and value > 1000 for value in values)
    ]
    for i, j in combinations(places, 2):
        order = {i: j, j: i}
        yield i + 1, j + 1, [tuple(c[order.get(k, k)] for k in range(len(c))) for c in calls]
