"""An error with its interval, and a difference between two errors, from saved predictions."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from prederr import inputs
from prederr.estimation.scored import Scored, score
from prederr.inputs import Rows
from prederr.metrics import intervals
from prederr.metrics.dependence import members
from prederr.metrics.intervals import Ends, Sample
from prederr.metrics.ranking import auc_by_row
from prederr.resampling import Data, Loss, Scorer, prepare_saved
from prederr.results import Result, frozen


def evaluate(
    y: Any,
    predicted: Any,
    *,
    loss: Loss = "squared",
    positive: Hashable = None,
    groups: Any = None,
    time: Any = None,
    by: Any = None,
    level: float = 0.95,
) -> "Evaluation":
    """The error of predictions for held-out rows, with a confidence interval. It needs no model.

    With the m losses Lᵢ = L(yᵢ, predictedᵢ) and their standard deviation s,

        estimate = (1/m) Σ Lᵢ,    se = s/√m.

    With `groups` or `time`, the standard error counts groups or ten batches of time in place of
    rows. The interval is longer on the side where the losses have a long tail. It is Hall's for a
    mean loss, Wilson's for a rate and Newcombe's for AUC.

    Parameters
    ----------
    y
        What happened, in rows that played no part in fitting or choosing the model.
    predicted
        What the loss takes: numbers, labels, the positive class's probability or score, or a
        table of probabilities. A frame's columns are named for the classes; an array's are in
        their sorted order. A metric of labels takes the likeliest class of such a table.
    loss, positive
        As in `cross_validate`.
    groups
        A label for each row. Rows with the same label may depend on each other. Columns of a
        repeated cross-validation's `predictions` are grouped by their index without being told;
        if they have lost it, pass their `row`.
    time
        A number or date for each row. Rows that are close in time may depend on each other, and
        the interval is for the long-run mean loss.
    by
        A label for each row. `table` then has a line for each subgroup.
    level
        The confidence level: how often the interval should cover the error.

    Examples
    --------
    >>> found = evaluate([1, 0, 1, 1] * 25, [1, 0, 0, 1] * 25, loss="zero_one")
    >>> print(f"{found.estimate:.3f}, from {found.low:.3f} to {found.high:.3f}")
    0.250, from 0.175 to 0.343
    """
    data, L, predictions = prepare_saved(y, loss, positive, groups, time, by, predicted=predicted)
    table = _by_subgroup(assess, by, "estimate", data, L, level, predictions)
    return replace(assess(data, L, level, predictions), table=table)


def assess(
    data: Data, L: Scorer, level: float, predictions: Any, fold: Rows | None = None
) -> "Evaluation":
    """`evaluate`, for checked arguments and a list of one set of predictions."""
    level = inputs.fraction(level, "level")
    rows = score(data, L, predictions, fold)
    (losses,) = rows.losses
    sample = Sample.of(losses)  # their mean, and its standard error s/√m
    sample = rows.in_units(sample)  # this changes it only with groups or time
    ends = mean_interval(rows, sample, level)
    return replace(report(rows, sample.mean, sample.se, ends, level), n=data.n)


def mean_interval(rows: Scored, sample: Sample, level: float) -> Ends:
    """Wilson's interval for a rate, Newcombe's for AUC, and else the skew-corrected interval."""
    L = rows.L
    if rows.counts_errors:
        return intervals.for_rate(sample, level)
    if L.metric.influence is auc_by_row:
        m1, m0 = pd.Series(rows.data.y).value_counts().iloc[:2]
        df = sample.m - 1
        return intervals.for_auc(sample.mean, sample.se, m1, m0, sample.design_effect, df, level)
    is_share = not L.per_row and L.classes and L.metric.high == 1 and 0 < sample.mean < 1
    if is_share and sample.se > 0:
        return intervals.for_share(sample, level)
    return rows.widen_mean(intervals.skew_corrected(sample, level), sample, level)


def report(rows: Scored, mean: float, se: float, ends: Ends, level: float) -> "Evaluation":
    """Keep a mean loss and its interval in range, and put them on the metric's scale."""
    L, y, low = rows.L, rows.data.y, ends.low
    if L.per_row and rows.limits[0] == 0 and mean < np.inf:
        # By Markov's inequality, a mean of losses that are never negative exceeds c times the truth
        # with a chance of at most 1/c. Here 1/c is the interval's lower tail.
        low = max(low, mean * (1 - level) / 2)
    estimate, *sides = L.report(np.clip([mean, low, ends.high], *rows.limits), y).tolist()
    se = float(se * abs(L.slope(mean, y)))
    return Evaluation(L.name, estimate, se, min(sides), max(sides), level, len(y), ends.method)


def difference(
    y: Any,
    first: Any,
    second: Any,
    *,
    loss: Loss = "squared",
    positive: Hashable = None,
    groups: Any = None,
    time: Any = None,
    by: Any = None,
    level: float = 0.95,
) -> "Difference":
    """The difference between the errors of two sets of predictions for the same held-out rows.

    With the paired differences Dᵢ = L(yᵢ, firstᵢ) − L(yᵢ, secondᵢ) and their standard deviation s,

        difference = (1/m) Σ Dᵢ,    se = s/√m.

    Subtracting row by row removes what makes a row hard for both. For counts of errors the test is
    McNemar's exact one. Otherwise it is the paired t test, with an allowance for skewness unless
    the loss is bounded and comes in groups. The p-value is below 1 − `level` exactly when the
    interval leaves out 0. If the predictions differ on only k rows or groups, it is at least 2/2ᵏ,
    the least that a permutation test could give. The parameters are those of `evaluate`.

    Examples
    --------
    >>> difference([1] * 50, [1] * 45 + [0] * 5, [1] * 50, loss="zero_one").pvalue
    0.0625
    """
    data, L, both = prepare_saved(y, loss, positive, groups, time, by, first=first, second=second)
    table = _by_subgroup(contrast, by, "difference", data, L, level, both)
    return replace(contrast(data, L, level, both), table=table)


def contrast(data: Data, L: Scorer, level: float, both: Any) -> "Difference":
    """`difference`, for checked arguments."""
    first, second = (assess(data, L, level, [predicted]) for predicted in both)
    D, ends = paired_test(data, L, level, both)
    return Difference(
        L.name, first.estimate - second.estimate, D.se, ends.low, ends.high, level, ends.pvalue,
        ends.method, first, second,
    )  # fmt: skip


def paired_test(
    data: Data, L: Scorer, level: float, both: Any, fold: Rows | None = None
) -> tuple[Sample, Ends]:
    """The paired differences D, and the interval and p-value for their mean."""
    rows = score(data, L, both, fold)
    data, L = rows.data, rows.L
    L.check_finite(rows.losses)
    first, second = L.on_its_scale(rows.losses, data.y)
    differences = first - second
    if np.abs(differences).max() < 1e-12 * abs(first.mean()):  # only rounding differs
        differences *= 0
    D = Sample.of(differences)  # their mean, and its standard error s/√m
    D = rows.in_units(D)  # this changes it only with groups or time

    if rows.counts_errors and data.independent:
        wins, defeats = np.sum(differences > 0.5), np.sum(differences < -0.5)
        return D, intervals.mcnemar(wins, defeats, D.m, level)
    if L.per_row and rows.span < np.inf and data.groups is not None and data.time is None:
        ends = intervals.student(D.mean, D.se, D.m - 1, level)  # a bounded loss has no long tail
    else:
        ends = intervals.paired_t_with_skew(D, level)
    return D, rows.widen_difference(ends, D, level)


def compare_auc(
    y: Any, score_a: Any, score_b: Any, *, positive: Hashable = None
) -> "AUCComparison":
    """Compare the AUCs of two scores on the same rows.

    It gives what ``difference(y, score_a, score_b, loss="auc")`` does, and also the large-sample
    test of DeLong, DeLong and Clarke-Pearson (1988), whose standard error they share.
    """
    data, L, both = prepare_saved(y, "auc", positive, score_a=score_a, score_b=score_b)
    D, ends = paired_test(data, L, 0.95, both)
    if not 1 < np.sum(data.y == L.positive) < data.n - 1:
        raise ValueError("Comparing AUCs needs at least two positives and two negatives.")
    z = D.mean / D.se if D.se else np.nan
    delong_pvalue = 2 * special.ndtr(-abs(z))
    return AUCComparison(D.mean, D.se, ends.pvalue, ends.low, ends.high, z, delong_pvalue)


def _by_subgroup(
    method: Callable[..., Any], by: Any, name: str, data: Data, L: Scorer, level: float, saved: Any
) -> pd.DataFrame | None:
    """A line of the method's results for each subgroup, with the estimate under this name."""
    if by is None:
        return None
    labels = inputs.vector(by, "by")
    inputs.check_spelling(labels, "by")
    keeps_order = isinstance(getattr(by, "dtype", None), pd.CategoricalDtype)
    subgroup, names = pd.factorize(by if keeps_order else labels, sort=True)
    lines = []
    for rows in members(subgroup):
        part, predictions = data.take(rows), [each[rows] for each in saved]
        first, *second = (L.value(part.y, predicted) for predicted in predictions)
        line = {"n": len(rows), name: first - sum(second)}
        with suppress(ValueError):  # it has one class or one unit, and so no interval
            line |= vars(method(part, L, level, predictions))
        lines.append(line)
    columns = ["n", name, "se", "low", "high"]
    if len(saved) == 2:
        columns.append("pvalue")
    index = pd.Index(list(names), name=getattr(by, "name", None) or "subgroup")
    return pd.DataFrame(lines, index, columns)


@frozen
class Evaluation(Result):
    """The error on n held-out rows.

    Attributes
    ----------
    se
        The usual standard error. The interval, `low` to `high`, is not a multiple of it.
    method
        Whose interval it is. "Hall at its limit" means that the losses are so skewed that the
        allowance for skewness has stopped growing, and the interval may be too short.
    table
        With `by`, a line for each subgroup. What a subgroup is too small to tell is NaN.
    """

    loss: str
    estimate: float
    se: float
    low: float
    high: float
    level: float
    n: int
    method: str
    table: pd.DataFrame | None = field(default=None, kw_only=True)


@frozen
class Difference(Result):
    """Two sets of predictions for the same held-out rows.

    Attributes
    ----------
    difference
        The first estimate minus the second. For a loss, below 0 favours the first.
    se, low, high, pvalue
        Its usual standard error, its interval, and the two-sided p-value that goes with that.
    method
        Whose test and interval they are.
    first, second
        Each one's own error.
    table
        With `by`, a line for each subgroup.
    """

    loss: str
    difference: float
    se: float
    low: float
    high: float
    level: float
    pvalue: float
    method: str
    first: Evaluation
    second: Evaluation
    table: pd.DataFrame | None = None


@frozen
class AUCComparison(Result):
    """The AUC of the first score minus that of the second.

    Attributes
    ----------
    se
        DeLong's standard error of the difference.
    low, high, pvalue
        The 95% interval and its two-sided p-value. They allow for the skewness that few events
        bring.
    z, delong_pvalue
        DeLong's own test, as R's pROC gives it: difference/se against the standard normal. Both
        are NaN if `se` is 0.
    """

    difference: float
    se: float
    pvalue: float
    low: float
    high: float
    z: float
    delong_pvalue: float
