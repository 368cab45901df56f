"""How the model will be judged. It follows from counts alone, so no result can sway it."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from prederr_apps.study.checking import CheckedTable

FOLDS = 5
MANY_ROWS = 10_000  # from here a fit takes seconds


@dataclass(frozen=True)
class Design:
    """The method and its folds. `inner` folds choose among the candidates."""

    method: Literal["nested interval", "cross-validation", "test set", "forecast"]
    inner: int = 3
    repeats: int = 1
    test: float = 0.25


def choose(data: CheckedTable) -> Design:
    """A test set if one would be large in every way that counts, or else every row in turn."""
    n = len(data.y)
    inner = 3 if n < MANY_ROWS else 2
    if data.time is not None:
        return _forecast(data, data.time)

    groups = n if data.groups is None else data.groups.nunique()
    events = n if data.task == "regression" else data.y.value_counts().iloc[1]
    if n >= MANY_ROWS and min(groups, events) >= 1_000:
        return Design("test set", inner)
    # With many cases for each predictor the fits hardly differ, and the folds' overlap is harmless.
    if n >= 5_000 or min(n, 10 * groups) >= max(2_000, 20 * data.X.shape[1]):
        return Design("cross-validation", inner)
    # Each repeat is 15 runs of the whole choice. A second one steadies a small table's interval.
    repeats = 2 if n * outputs(data) <= 500 and data.X.shape[1] <= 30 else 1
    return Design("nested interval", repeats=repeats)


def _forecast(data: CheckedTable, time: pd.Series) -> Design:
    place = time.rank(method="dense").to_numpy(int) - 2  # the first has no past to forecast from
    times = int(place.max()) + 1
    tested = min(max(round(times * Design.test), 10), times // 2)
    most = min(5 if len(place) < MANY_ROWS else 3, times - tested - 1)
    for inner in range(most, 1, -1):  # the first of the inner + 1 blocks must have enough to fit
        first = data.y[(place >= 0) & (place * (inner + 1) < times - tested)]
        if data.task == "regression" or first.nunique() > 1:
            return Design("forecast", inner, test=tested / times)
    raise ValueError(
        f"In the earliest {len(first):,} rows by {time.name!r}, {data.y.name!r} is always the "
        "same, so nothing can be learnt from them. Start the table nearer to its first change."
    )


def outputs(data: CheckedTable) -> int:
    """How many numbers a model predicts for each row, and so how many times over it is fitted."""
    return 1 if data.task == "regression" or data.positive is not None else data.y.nunique()
