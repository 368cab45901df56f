"""Signs that the rows are not separate cases: subjects who come again, or an order in time.

Only the analyst can know, so each sign becomes a question.
"""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prederr_apps.study import dates
from prederr_apps.study.cells import is_whole, is_words

Codes = NDArray[np.intp]

LEAST_GROUPS, MANY_LABELS = 10, 30

_NAMES_A_TIME = r"(.* )?(t|time|date|period|year|yr|quarter|month|week|day|hour)s?( .*)?"
_NAMES_AN_OCCASION = rf"{_NAMES_A_TIME}|(.* )?(age|wave|visit|trial|round|season)s?( .*)?"


def _is_named(column: pd.Series, pattern: str) -> bool:
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    return bool(re.fullmatch(pattern, words.casefold()))


def about_order(column: pd.Series, distinct: int) -> str | None:
    """A question, if the column seems to hold months, or the times of a series."""
    if is_words(column):
        ordered = distinct > MANY_LABELS and dates.look_like(column, dates.PERIODS)
    else:
        ordered = distinct == len(column) and _is_named(column, _NAMES_A_TIME)
        ordered = ordered and dates.evenness(column) > 0.7
    if not ordered:
        return None
    return (
        f"Does {column.name!r} put the rows in time order? To predict later rows from earlier "
        f"ones, say time={column.name!r}. If the order does not matter, say keep={column.name!r} "
        f"or drop={column.name!r}."
    )


def about_an_index(levels: dict[str, pd.Index]) -> list[str]:
    """A question, if a frame keeps dates in its index."""
    return [
        f"The index holds dates. To predict later rows from earlier ones, say time={name!r}. If "
        f"the order does not matter, say drop={name!r}."
        for name, level in levels.items()
        if isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
    ]


def about_series(
    columns: dict[str, pd.Series], counts: dict[str, int], time: pd.Series
) -> str | None:
    """A question, if some column tells apart the rows that share a time, as in a panel."""
    when, times = pd.factorize(time)
    for name, column in columns.items():
        could_fill = len(times) < len(time) <= len(times) * counts[name] <= 3 * len(time)
        if could_fill and _could_be_codes(column) and _crossed(pd.factorize(column)[0], when):
            return own_series(name, "keep")
    return None


def own_series(name: str, otherwise: str) -> str:
    return (
        f"Is each value of {name!r} a subject with its own series? If so, say groups={name!r} as "
        f"well. If not, say {otherwise}={name!r}."
    )


def about_subjects(
    columns: dict[str, pd.Series], counts: dict[str, int], settled: set[str]
) -> tuple[str | None, list[str]]:
    """A question if some column very likely holds subjects, and a note for each that might."""
    likely, notes = [], []
    for name, column in columns.items():
        n, k = len(column), counts[name]
        if name in settled or not (LEAST_GROUPS <= k <= n / 2 and _could_be_codes(column)):
            continue
        if _is_named(column, _NAMES_AN_OCCASION):
            continue
        codes = pd.factorize(column)[0]
        together, sizes = in_runs(column), np.bincount(codes)
        numbered = not is_words(column) and column.min() == 1 and column.max() == k
        numbered = numbered and (together or sizes.max() <= 2 * np.median(sizes))
        others = {other: counts[other] for other in columns if other != name}
        partners = (columns[other] for other, m in others.items() if n <= k * m <= 3 * n)
        traits = (columns[other] for other, m in others.items() if 1 < m < k)
        if (
            (together and numbered)
            or any(_crossed(codes, pd.factorize(other)[0]) for other in partners)
            or ((together or numbered) and any(_fixed_within(codes, other) for other in traits))
        ):
            likely.append((together, k, name))
        elif together or (is_words(column) and k > MANY_LABELS):
            notes.append(
                f"{name!r} has {k} values that repeat. If they are subjects, and you will predict "
                f"for new ones, say groups={name!r}."
            )
    if not likely:
        return None, notes
    _, k, name = max(likely)
    return (
        f"Does {name!r} stand for {k} subjects, each with several rows? To predict for new "
        f"subjects, say groups={name!r}. If it is a predictor like any other, say keep={name!r}."
    ), notes


def in_runs(column: pd.Series) -> bool:
    """Whether the rows that share a value are always adjacent."""
    return bool((np.diff(pd.factorize(column)[0]) >= 0).all())


def _could_be_codes(column: pd.Series) -> bool:
    return (is_words(column) or is_whole(column)) and not column.hasnans


def _crossed(first: Codes, second: Codes) -> bool:
    """Whether no two rows agree in both, as with subjects and their visits."""
    return np.bincount(first * (second.max() + 2) + second + 1).max() == 1


def _fixed_within(codes: Codes, other: pd.Series) -> bool:
    """Whether rows with the same code always agree in the other column, as in a subject's sex."""
    values = pd.factorize(other)[0]
    if np.bincount(values + 1).max() > 0.9 * len(values):  # nearly constant, so it may by chance
        return False
    of_code = np.empty(codes.max() + 1, values.dtype)
    of_code[codes] = values
    return bool((of_code[codes] == values).all())
