"""An error with its interval, and a difference between two errors, from saved predictions."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from prederr import inputs
from prederr.estimation.errorbars import (
    check_units,
    difference_interval,
    in_denominator,
    mean_interval,
    reported,
)
from prederr.estimation.influence import by_row
from prederr.inputs import Rows
from prederr.metrics.dependence import members, spread
from prederr.metrics.intervals import Ends
from prederr.resampling import Data, Loss, Scorer, prepare_saved
from prederr.results import Result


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

    With the losses Lᵢ = L(yᵢ, predictedᵢ) and their standard deviation s,

        estimate = (1/n) Σ Lᵢ,    se = s/√n.

    With `groups` or `time`, the standard error counts groups or ten stretches of time in place of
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
    n, level = data.n, inputs.fraction(level, "level")
    data, L, predictions = in_denominator(data, L, predictions)
    (losses,) = by_row(L, data.y, predictions, fold, data.groups, data.time)

    found = spread(losses, data.groups, data.time)  # their mean, and its standard error s/√n
    check_units(L, data, losses, found)
    ends = mean_interval(L, data.y, predictions, losses, found, level)
    estimate, se, low, high = reported(L, data.y, losses, found.mean, found.se, ends, level)
    return Evaluation(L.name, estimate, se, low, high, level, n, ends.method)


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

        difference = (1/n) Σ Dᵢ,    se = s/√n.

    Subtracting row by row removes what makes a row hard for both. For counts of errors the test is
    McNemar's exact one. Otherwise it is the paired t test, with an allowance for skewness unless
    the loss is bounded and comes in groups. The p-value is below 1 − `level` exactly when the
    interval leaves out 0. The parameters are those of `evaluate`.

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
    _, se, (low, high, method, pvalue) = paired_test(data, L, level, both)
    mean = first.estimate - second.estimate
    return Difference(L.name, mean, se, low, high, level, pvalue, method, first, second)


def paired_test(
    data: Data, L: Scorer, level: float, both: Any, fold: Rows | None = None
) -> tuple[float, float, Ends]:
    """The mean of the paired differences, its standard error, and its interval and p-value."""
    data, L, both = in_denominator(data, L, both)
    losses = by_row(L, data.y, both, fold, data.groups, data.time)
    L.check_finite(losses)
    first, second = L.on_its_scale(losses, data.y)
    D = first - second
    if np.abs(D).max() < 1e-12 * abs(first.mean()):  # only rounding differs
        D *= 0

    found = spread(D, data.groups, data.time)  # their mean, and its standard error s/√n
    check_units(L, data, losses, found)
    return found.mean, found.se, difference_interval(L, data, both, losses, D, found, level)


def compare_auc(
    y: Any, score_a: Any, score_b: Any, *, positive: Hashable = None
) -> "AUCComparison":
    """Compare the AUCs of two scores on the same rows.

    It gives what ``difference(y, score_a, score_b, loss="auc")`` does, and also the large-sample
    test of DeLong, DeLong and Clarke-Pearson (1988), whose standard error they share.
    """
    data, L, both = prepare_saved(y, "auc", positive, score_a=score_a, score_b=score_b)
    mean, se, ends = paired_test(data, L, 0.95, both)
    if not 1 < np.sum(data.y == L.positive) < data.n - 1:
        raise ValueError("Comparing AUCs needs at least two positives and two negatives.")
    z = mean / se if se else np.nan
    return AUCComparison(mean, se, ends.pvalue, ends.low, ends.high, z, 2 * special.ndtr(-abs(z)))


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


@dataclass(frozen=True, repr=False, eq=False)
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


@dataclass(frozen=True, repr=False, eq=False)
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


@dataclass(frozen=True, repr=False, eq=False)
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
