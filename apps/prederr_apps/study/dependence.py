"""Signs that the rows are not separate cases: subjects who come again, or an order in time.

Only the analyst can know, so each sign becomes a question.
"""

import re

import numpy as np
import pandas as pd

from prederr_apps.study import dates
from prederr_apps.study.cells import is_whole, is_words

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
    if not ordered:
        return None
    return (
        f"Does {column.name!r} put the rows in time order? To predict later rows from earlier "
        f"ones, say time={column.name!r}. If the order does not matter, say keep={column.name!r} "
        f"or drop={column.name!r}."
    )


def about_series(
    columns: dict[str, pd.Series], counts: dict[str, int], time: pd.Series
) -> str | None:
    """A question, if some column tells apart the rows that share a time, as in a panel."""
    times = time.nunique()
    for name, column in columns.items():
        could_fill = times < len(time) <= times * counts[name] <= 3 * len(time)
        if could_fill and _could_be_codes(column) and _crossed(column, time):
            return own_series(name, "keep")
    return None


def own_series(name: str, otherwise: str) -> str:
    return (
        f"Is each value of {name!r} a subject with its own series? If so, say groups={name!r} as "
        f"well. If not, say {otherwise}={name!r}."
    )


def about_subjects(
    columns: dict[str, pd.Series], counts: dict[str, int], settled: set[str], notes: list[str]
) -> str | None:
    """A question, if a column's values come in runs or are crossed with another's, as visits are.

    Any other column with many labels is added to the `notes`.
    """
    for name, column in columns.items():
        n, k = len(column), counts[name]
        could_be = LEAST_GROUPS <= k <= n / 2 and _could_be_codes(column)
        if name in settled or not could_be or _is_named(column, _NAMES_AN_OCCASION):
            continue
        visits = (columns[other] for other in columns if n <= k * counts[other] <= 3 * n)
        if in_runs(column) or any(_crossed(column, other) for other in visits):
            return (
                f"Does {name!r} stand for {k} subjects, each with several rows? To predict for new "
                f"subjects, say groups={name!r}. If it is a predictor like any other, say "
                f"keep={name!r}."
            )
        if k > MANY_LABELS and (is_words(column) or column.max() == k):
            notes.append(
                f"{name!r} has {k} values that repeat. If they are subjects, and you will predict "
                f"for new ones, say groups={name!r}."
            )
    return None


def in_runs(column: pd.Series) -> bool:
    """Whether the rows that share a value are always adjacent."""
    return bool((np.diff(pd.factorize(column)[0]) >= 0).all())


def _could_be_codes(column: pd.Series) -> bool:
    return (is_words(column) or is_whole(column)) and not column.hasnans


def _crossed(first: pd.Series, second: pd.Series) -> bool:
    """Whether no two rows agree in both, as with subjects and their visits."""
    return pd.MultiIndex.from_arrays([first, second]).is_unique
