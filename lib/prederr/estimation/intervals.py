"""The nested interval of Bates, Hastie and Tibshirani (2024) for a fit's generalization error."""

from collections.abc import Hashable
from dataclasses import field, replace
from typing import Any

import numpy as np

from prederr import inputs
from prederr.estimation.crossvalidation import cross_validate
from prederr.estimation.evaluation import Evaluation, assess, mean_interval, report
from prederr.estimation.influence import row_values
from prederr.estimation.pairs import without_pairs
from prederr.estimation.scored import Scored
from prederr.inputs import Floats, Rng, Rows
from prederr.metrics.dependence import as_sample
from prederr.metrics.intervals import Ends, Sample, t_quantile
from prederr.resampling import Loss, Task, assign_folds, check_size, codes, prepare
from prederr.results import Result, frozen

FITS = 300  # the default budget


def cv_interval(
    model: Any,
    X: Any,
    y: Any,
    *,
    level: float = 0.95,
    folds: int | None = None,
    repeats: int | None = None,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    loss: Loss = None,
    positive: Hashable = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> "Interval":
    """A confidence interval for the generalization error of the model fitted to all the rows.

    It measures how far cross-validation is from the truth, by nested cross-validation. Set a fold
    aside, cross-validate on the rest (`inner`), and compare that with the m losses on the fold
    (`outer`), which have mean L̄ and variance s². Over all the folds of several random partitions,

        MSE = mean of [(inner − L̄)² − s²/m],

        SE² = (K − 1)/K × MSE,    centre = R_cv − (K − 2)/K × (R_inner − R_cv).

    Much of MSE depends on which partitions were drawn. So the same mean for losses that stay fixed
    serves as a control variate: it is taken off, and its known expectation put back. se is kept
    between the naive one and √K times that. The interval is `evaluate`'s for the held-out losses,
    with the extra variance added to the square of each arm. With `groups`, a fit that goes wrong
    does so on whole groups, so that variance is skewed too: a long arm grows in proportion to se,
    as both do in the paper.

    With `time`, no fit may see the future. The estimate is then `cross_validate`'s, from `folds`
    fits, and the interval is `evaluate`'s for its predictions.

    Parameters not listed here are those of `cross_validate`.

    Parameters
    ----------
    level
        The confidence level: how often the interval should cover the error.
    folds
        The number of folds K, at least 3. By default 10, or fewer if a fold would not hold two
        rows or groups.
    repeats
        How many random partitions to draw. Each takes K(K + 1)/2 fits, and by default there are
        as many as 300 fits allow. With tens of thousands of rows, `holdout_error` does as well
        with one fit.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> auto = datasets.auto()
    >>> found = cv_interval(Polynomial(2), auto["horsepower"], auto["mpg"], rng=0)
    >>> found.low < found.naive_estimate < found.high and found.se >= found.naive_se
    True
    """
    level = inputs.fraction(level, "level")
    options = dict(groups=groups, time=time, gap=gap, loss=loss, positive=positive)
    task = prepare(model, X, y, rng=rng, **options)
    data, L, y = task.data, task.loss, task.data.y
    if time is not None:
        most = np.clip(data.units.max() - data.gap, 2, 10)
        K = most if folds is None else inputs.count(folds, "folds")
        task = prepare(model, X, y, folds=K, repeats=repeats or 1, rng=task.rng, **options)
        return _backtest(model, task, level, n_jobs)

    K, partitions = _partitions(task, folds, repeats)
    fits = task.fits(model, n_jobs, name="fit")
    steps, outer_losses = [], []
    for fold, table in zip(partitions, without_pairs(fits, partitions, K, alone=True), strict=True):
        held_out = table[fold, np.arange(data.n)]  # the predictions of ordinary cross-validation
        losses = row_values(L, y, [*table, held_out], fold, data.units)
        L.check_finite(losses)
        steps.append(_three_steps(losses[:K], fold, data.units))
        outer_losses.append(losses[K])
    L.check_coding(y, held_out)
    rows = Scored(data, L, [held_out], np.array(outer_losses))
    row_means = rows.losses.mean(axis=0)  # over the partitions
    cv = as_sample(row_means, data.groups)

    R_cv = cv.mean
    R_inner, MSE = np.mean(steps, axis=0)
    # The control variate: with losses that stay fixed, MSE should be K/(K − 1) × their SE².
    fixed = np.tile(row_means, (K, 1))
    _, control = np.mean([_three_steps(fixed, fold, data.units) for fold in partitions], axis=0)
    MSE -= control - K / (K - 1) * cv.se**2

    centre = R_cv - (K - 2) / K * (R_inner - R_cv)
    se2 = (K - 1) / K * MSE
    naive_se2 = np.mean([as_sample(each, data.groups).se ** 2 for each in rows.losses])
    se2 = np.clip(se2, naive_se2, K * naive_se2)

    plain = mean_interval(rows, cv, level)
    ends = _widened(plain, cv, centre, se2, level, grouped=groups is not None)
    nested = report(rows, centre, se2**0.5, ends, level)
    return _interval(nested, report(rows, R_cv, naive_se2**0.5, plain, level), fits.separated)


def _three_steps(losses: Floats, fold: Rows, units: Rows) -> tuple[float, float]:
    """The means over one partition's folds of the book's first step and of its third.

    losses[j, i] is the loss on row i of the fit that lacks both its own fold and fold j.
    """
    n, m = len(fold), np.bincount(fold)
    outer = losses[fold, np.arange(n)]
    outer_sums = np.bincount(fold, outer)
    inner = (losses.sum(axis=1) - outer_sums) / (n - m)  # 1. cross-validate on the other folds
    L_bar = outer_sums / m  # 2. the mean loss on the fold set aside
    s2_over_m = _variance_of_fold_means(outer - L_bar[fold], fold, units)
    return inner.mean(), np.mean((inner - L_bar) ** 2 - s2_over_m)  # 3.


def _variance_of_fold_means(deviations: Floats, fold: Rows, units: Rows) -> Floats:
    """s²/m for each fold, or its clustered form if the units are groups of rows."""
    fold_of_unit = np.zeros(units.max() + 1, dtype=np.intp)
    fold_of_unit[units] = fold
    T, G, m = np.bincount(units, deviations), np.bincount(fold_of_unit), np.bincount(fold)
    return G / (G - 1) * np.bincount(fold_of_unit, T**2) / m**2


def _widened(
    plain: Ends, cv: Sample, centre: float, se2: float, level: float, grouped: bool
) -> Ends:
    """Move the pooled losses' interval to the centre, and add the variance that nesting found."""
    arms = np.subtract([plain.low, plain.high], cv.mean)
    multiple: Any = cv.t(level)
    if grouped and cv.se:  # that variance is then skewed too, so a long arm gets more of it
        multiple = np.maximum(multiple, np.abs(arms) / cv.se)
    below, above = np.sqrt(arms**2 + multiple**2 * max(se2 - cv.se**2, 0))
    return Ends(centre - below, centre + above, f"nested CV and {plain.method}")


def _partitions(task: Task, folds: int | None, repeats: int | None) -> tuple[int, list[Rows]]:
    """The number of folds, and each row's fold in each repeat."""
    data, units = task.data, task.data.units.max() + 1
    K = min(max(units // 2, 3), 10) if folds is None else inputs.count(folds, "folds", least=3)
    if units < 2 * K:
        hint = " Use fewer folds." if K > 3 else ""
        raise ValueError(
            f"The nested interval needs two {data.unit_name} in each of its {K} folds, but there "
            f"are only {units}.{hint}"
        )
    fits = K * (K + 1) // 2
    repeats = max(FITS // fits, 1) if repeats is None else inputs.count(repeats, "repeats")
    check_size(repeats * fits, repeats * data.n)
    # A metric of a whole set, such as AUC, needs every class in each fold.
    strata = codes(data.y) if task.loss.classes and not task.loss.per_row else None
    rng = np.random.default_rng(task.rng.integers(2**63))
    return K, [assign_folds(data.units, K, strata, rng) for _ in range(repeats)]


def _backtest(model: Any, task: Task, level: float, n_jobs: int | None) -> "Interval":
    """Predict each block of time from those before it, and evaluate the predictions."""
    cv, later = cross_validate(model, None, None, folds=task, n_jobs=n_jobs), task.held_out()
    task.loss.check_finite(cv.estimate)
    found, naive = (
        assess(rows, task.loss, level, [cv._predicted], task.fold)
        for rows in (later, replace(later, groups=None, time=None))
    )
    return _interval(found, naive, cv.separated)


def _interval(found: Evaluation, naive: Evaluation, separated: int) -> "Interval":
    return Interval(
        found.loss, found.estimate, found.se, found.low, found.high, found.level, found.method,
        naive.estimate, naive.se, separated,
    )  # fmt: skip


@frozen
class Interval(Result):
    """A confidence interval for the generalization error of the model fitted to all the rows.

    Attributes
    ----------
    estimate, se, low, high, method
        The nested interval. Its centre is corrected for the fits' having fewer rows.
    naive_estimate, naive_se
        Ordinary cross-validation, and its standard error if the losses were independent.
    separated
        How many fits met separation, as in `cross_validate`.
    """

    loss: str
    estimate: float
    se: float
    low: float
    high: float
    level: float
    method: str
    naive_estimate: float = field(repr=False)
    naive_se: float = field(repr=False)
    separated: int

    @property
    def naive_low(self) -> float:
        """`naive_estimate` − z `naive_se`. It is there for comparison, and covers too seldom."""
        return self.naive_estimate - t_quantile(self.level) * self.naive_se

    @property
    def naive_high(self) -> float:
        """`naive_estimate` + z `naive_se`."""
        return 2 * self.naive_estimate - self.naive_low
