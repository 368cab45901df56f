"""Two procedures on the same folds, with a confidence interval for their difference."""

from collections.abc import Hashable
from dataclasses import field
from numbers import Integral
from typing import Any

import numpy as np

from prederr import inputs
from prederr.estimation.crossvalidation import CrossValidation, cross_validate, usual_variance
from prederr.estimation.evaluation import paired_test
from prederr.estimation.influence import row_values
from prederr.estimation.pairs import without_pairs
from prederr.inputs import Floats, Rng, Rows
from prederr.metrics.intervals import student, widest
from prederr.resampling import Loss, Partition, Task, prepare
from prederr.results import Result, frozen


def compare(
    first: Any,
    second: Any,
    X: Any,
    y: Any,
    *,
    folds: Any = 10,
    repeats: int | None = None,
    stratify: bool = True,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    loss: Loss = None,
    positive: Hashable = None,
    level: float = 0.95,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> "Comparison":
    """Cross-validate two procedures on the same folds, with an interval for the difference.

    A row sways the difference twice: when it is predicted, and when it is trained on. The
    jackknife sees both. With D₋ⱼ the cross-validated difference without fold j at all,

        se² = (K − 1)/K × [Σⱼ (D₋ⱼ − their mean)² − v/2].

    Here v is the residual variance of the table of differences for each pair of folds, after an
    effect for each fold. It is the noise of refitting, which the jackknife would count many times
    over (Efron and Stein, 1981). se² is averaged over the repeats, and is at least the naive one.
    The interval is ± t standard errors on K − 1 degrees of freedom, widened if need be to hold
    `difference`'s interval for the held-out rows.

    The jackknife needs 4 to 20 folds that each train on all the others. With any other folds, se
    is `corrected_se`. With `time`, the result is `difference`'s for the held-out rows. The result's
    `method` says which was used.

    Parameters not listed here are those of `cross_validate`.

    Parameters
    ----------
    repeats
        How many times to draw the folds. By default 5 if they are drawn at random, so that the
        verdict seldom turns on the seed. Each repeat takes K(K + 1)/2 fits of each model.
    level
        The confidence level: how often the interval should cover the difference.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> auto = datasets.auto()
    >>> found = compare(Polynomial(2), Polynomial(1), auto["horsepower"], auto["mpg"], rng=0)
    >>> found.high < 0
    True
    """
    level = inputs.fraction(level, "level")
    if repeats is None:
        repeats = 5 if isinstance(folds, Integral) and time is None else 1
    task = prepare(
        first, X, y, other=second, folds=folds, repeats=repeats, stratify=stratify,
        groups=groups, time=time, gap=gap, loss=loss, positive=positive, rng=rng,
    )  # fmt: skip
    one, two = (cross_validate(model, X, y, folds=task, n_jobs=n_jobs) for model in (first, second))
    L, partitions, K = task.loss, task.folds.partitions, len(task.folds.first)
    L.check_finite([one.estimate, two.estimate])
    difference = one.estimate - two.estimate

    # With K equal folds these are s_D²/K, and the corrected s_D² × (1/K + 1/(K − 1)).
    (naive_se2,), df = usual_variance(task, (one._values - two._values)[None])
    overlap = np.mean([np.sum(each.sizes / each.training_sizes) for each in partitions])
    corrected_se2 = naive_se2 * (1 + overlap)

    # The held-out rows as a test set. With time order, their batches are all there is to go by.
    D, ends = paired_test(task.held_out(), L, level, [one._predicted, two._predicted], task.fold)
    se = D.se
    if task.data.time is None:
        method, se2 = "corrected t", corrected_se2
        if 4 <= K <= 20 and all(_is_k_fold(each, K) for each in partitions):
            tables = _by_pair(task, first, n_jobs) - _by_pair(task, second, n_jobs)
            se2 = np.mean(list(map(_jackknife, tables, [each.sizes for each in partitions])))
            method, se2, df = "jackknife", max(se2, naive_se2), K - 1
        se = float(se2) ** 0.5
        ends = widest(student(difference, se, df, level, method), ends)
    span = L.metric.high - L.metric.low
    return Comparison(
        L.name, difference, se, max(ends.low, -span), min(ends.high, span), level, ends.pvalue,
        ends.method, float(naive_se2) ** 0.5, float(corrected_se2) ** 0.5, one, two,
    )  # fmt: skip


def _jackknife(table: Floats, sizes: Rows) -> float:
    """The jackknife's SE² for one partition, less the noise of refitting.

    table[j, k] is the difference on fold k, when fold j is left out altogether.
    """
    K = len(table)
    D_without = table @ sizes / (sizes.sum() - sizes)  # for each j, the mean over the other rows
    se2 = (K - 1) / K * np.sum((D_without - D_without.mean()) ** 2)
    return se2 - (K - 1) / K * _noise_of_refitting(table, sizes) / 2


def _noise_of_refitting(table: Floats, sizes: Rows) -> float:
    """The variance that is left in one number for each pair of folds, after an effect for each."""
    K, off_diagonal = len(table), ~np.eye(len(table), dtype=bool)
    weighted = (table - table[off_diagonal].mean()) * sizes / sizes.mean() * off_diagonal
    pairs = weighted + weighted.T  # the same fit, which lacks j and k, predicts both folds
    pairs[off_diagonal] -= pairs[off_diagonal].mean()
    effect = pairs.sum(axis=1) / (K - 2)
    return np.sum((pairs - effect - effect[:, None])[off_diagonal] ** 2) / (K * (K - 3))


def _by_pair(task: Task, model: Any, n_jobs: int | None) -> Floats:
    """For each partition, [j, k] is the error on fold k of the fit that lacks j and k."""
    L, K = task.loss, len(task.folds.first)
    partitions = [each.fold[each.rows.argsort()] for each in task.folds.partitions]
    errors = np.zeros((len(partitions), K, K))
    fits = task.fits(model, n_jobs, name="fit")
    for repeat, predictions in enumerate(without_pairs(fits, partitions, K, alone=False)):
        for j, predicted in enumerate(predictions):
            rest = partitions[repeat] != j
            y, fold = task.data.y[rest], partitions[repeat][rest]
            losses = row_values(L, y, predicted[None, rest], fold, groups=fold)
            L.check_finite(losses)
            sums = np.bincount(fold, L.on_its_scale(losses[0], y), minlength=K)
            errors[repeat, j] = sums / task.folds.partitions[repeat].sizes
    return errors


def _is_k_fold(partition: Partition, K: int) -> bool:
    """Whether K folds hold out every row, and each trains on all the others."""
    return len(partition) == K and len(partition.rows) == partition.n and not partition.training


@frozen
class Comparison(Result):
    """Two procedures on the same folds.

    Attributes
    ----------
    difference
        The first estimate minus the second. For a loss, below 0 favours the first.
    se, low, high, pvalue
        The standard error, interval and two-sided p-value, allowing for the folds' overlap.
    method
        "jackknife" or "corrected t"; with `time`, the method of `difference`.
    naive_se
        The standard error if the folds were independent.
    corrected_se
        Nadeau and Bengio's (2003) rule of thumb, which multiplies the naive variance by
        1 + K × (held-out rows) / (training rows), a little over 2.
    first, second
        Each procedure's own cross-validation.
    """

    loss: str
    difference: float
    se: float
    low: float
    high: float
    level: float
    pvalue: float
    method: str
    naive_se: float = field(repr=False)
    corrected_se: float = field(repr=False)
    first: CrossValidation
    second: CrossValidation
