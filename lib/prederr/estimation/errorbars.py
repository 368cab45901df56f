"""Which confidence interval suits which metric. Every function of the library asks here."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.inputs import Floats
from prederr.metrics import intervals
from prederr.metrics.dependence import Spread
from prederr.metrics.intervals import Ends, for_unseen, widest
from prederr.metrics.ranking import auc_by_row
from prederr.resampling import METRICS, Data, Scorer


def in_denominator(data: Data, L: Scorer, predictions: Any) -> tuple[Data, Scorer, Any]:
    """Recall is the accuracy among the positives, and precision that among the flagged rows.

    So where all the predictions share a denominator, keep those rows and count the errors.
    """
    if L.metric.denominator:
        rows = np.array([L.apply(L.metric.denominator, data.y, each) for each in predictions])
        if rows.any() and (rows == rows[0]).all():
            kept, accuracy = np.flatnonzero(rows[0]), replace(METRICS["accuracy"], name=L.name)
            return data.take(kept), Scorer(accuracy, L.classes), [p[kept] for p in predictions]
    return data, L, predictions


def check_units(L: Scorer, data: Data, values: Floats, found: Spread) -> None:
    """Refuse a mean that is undefined, or that rests on too few units to have an interval."""
    L.check_defined(found.mean)
    if found.units < 2 and not (data.independent and _counts_errors(L, values)):
        one_group = data.groups is not None and data.groups.max() == 0
        hint = "" if data.independent else " Without them, it is for more rows like these."
        name = "groups" if one_group else data.unit_name
        raise ValueError(f"An interval needs at least two {name}.{hint}")


def mean_interval(
    L: Scorer, y: Any, predictions: Any, losses: Floats, found: Spread, level: float
) -> Ends:
    """The interval for a mean loss, or for a metric of a whole set."""
    if _counts_errors(L, losses):
        return intervals.for_rate(found, level)
    if L.metric.influence is auc_by_row:
        m, n = pd.Series(y).value_counts().iloc[:2]
        df = found.units - 1
        return intervals.for_auc(found.mean, found.se, m, n, found.design_effect, df, level)

    is_share = not L.per_row and L.classes and L.metric.high == 1 and 0 < found.mean < 1
    if is_share and found.se > 0:
        return intervals.for_share(found, level)
    (extremes,) = _if_absent_class(L, y, predictions)
    if found.se == 0 and not extremes:
        low, high = _limits(L, losses)
        if high - low < np.inf:  # other rows could lie anywhere in the range
            extremes = [low, high]
    return _with_unseen(intervals.for_mean(found, level), extremes, L, y, predictions, found, level)


def difference_interval(
    L: Scorer, data: Data, both: Any, losses: Floats, D: Floats, found: Spread, level: float
) -> Ends:
    """The interval and p-value for the mean of the paired differences D."""
    counts = _counts_errors(L, losses)
    if counts and data.independent:
        return widest(intervals.mcnemar(np.sum(D > 0.5), np.sum(D < -0.5), data.n, level))
    low, high = _limits(L, losses)
    most = high - low
    if L.per_row and most < np.inf and data.groups is not None and data.time is None:
        ends = intervals.student(found.mean, found.se, found.units - 1, level)
    else:
        ends = intervals.for_difference(found, level)

    extremes = []
    if not counts:
        first, second = _if_absent_class(L, data.y, both)
        extremes = [L.metric.sign * (a - b) for a, b in zip(first, second, strict=True)]
    if found.se == 0 and most < np.inf:  # on other rows they could differ by the whole range
        extremes += [-most, most]
    ends = _with_unseen(ends, extremes, L, data.y, both, found, level)

    # If they disagree on k rows or groups, swapping them at random does as well with chance 2/2ᵏ.
    differ = (both[0] != both[1]).reshape(data.n, -1).any(axis=1)
    k = np.count_nonzero(differ if data.groups is None else np.bincount(data.groups, differ))
    chance = min(2 * 0.5 ** int(k), 1.0)
    if chance >= 1 - level:
        ends = widest(ends, Ends(0, 0))
    return Ends(max(ends.low, -most), min(ends.high, most), ends.method, max(ends.pvalue, chance))


def reported(
    L: Scorer, y: Any, losses: Floats, mean: float, se: float, ends: Ends, level: float
) -> list[float]:
    """A mean, its standard error and its interval, within their range and on the metric's scale."""
    least, most = _limits(L, losses)
    low = ends.low
    if L.per_row and least == 0 and mean < np.inf:
        # By Markov's inequality, a mean of losses that are never negative exceeds c times the truth
        # with a chance of at most 1/c. Here 1/c is the interval's lower tail.
        low = max(low, mean * (1 - level) / 2)
    estimate, *sides = L.report(np.clip([mean, low, ends.high], least, most), y).tolist()
    return [estimate, float(se * abs(L.slope(mean, y))), *sorted(sides)]


def _counts_errors(L: Scorer, losses: Floats) -> bool:
    """Whether the losses are all 0 or 1, as 0-1 loss is and a caller's own loss may be."""
    measures = L.metric.takes == "numbers" and L.metric.low == 0
    return L.per_row and not measures and np.array_equal(losses, losses > 0)


def _limits(L: Scorer, losses: Floats) -> tuple[float, float]:
    """The range of the mean. A caller's loss is taken to be at least 0, unless it is seen below."""
    if _counts_errors(L, losses):
        return 0, 1
    if L.per_row and losses.min() >= 0:
        return 0, L.metric.high
    low, high = L.metric.low, L.metric.high
    # A scorer's range is known only from a trial, and these rows may prove it wrong.
    return (low, high) if low - 1e-9 <= losses.mean() <= high + 1e-9 else (-np.inf, np.inf)


def _with_unseen(
    ends: Ends,
    extremes: list[float],
    L: Scorer,
    y: Any,
    predictions: Any,
    found: Spread,
    level: float,
) -> Ends:
    """Widen an interval for kinds of row that the sample lacks, whose means are the `extremes`.

    A loss rests on all the rows, a rate on its denominator, and other metrics on the rarest class.
    """
    for extreme in extremes:
        if L.per_row:
            n = len(y)
        elif L.metric.denominator:
            n = min(L.apply(L.metric.denominator, y, each).sum() for each in predictions)
        else:
            n = pd.Series(y).value_counts().min()
        ends = widest(ends, for_unseen(found.mean, extreme, n / found.design_effect, level))
    return ends


def _if_absent_class(L: Scorer, y: Any, predictions: Any) -> list[list[float]]:
    """For each set of predictions, the mean loss if every row were of a class that y lacks."""
    absent = set(L.classes) - set(pd.unique(y).tolist()) if L.per_row and L.classes else ()
    responses = [inputs.vector([label], "y").repeat(len(y)) for label in absent]
    return [[float(L(all_one, each).mean()) for all_one in responses] for each in predictions]
