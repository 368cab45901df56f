"""Cross-validation: predict each fold from the others."""

from collections.abc import Hashable
from dataclasses import field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prederr.estimation.influence import row_values
from prederr.inputs import Floats, Rng
from prederr.metrics.dependence import as_sample, members
from prederr.resampling import Loss, Partition, Task, codes, prepare
from prederr.results import Result, frozen


def cross_validate(
    model: Any,
    X: Any,
    y: Any,
    *,
    folds: Any = 10,
    repeats: int = 1,
    stratify: bool = True,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    loss: Loss = None,
    positive: Hashable = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> "CrossValidation":
    """Estimate a procedure's error by predicting each fold from the others.

    Let Eⱼ be the mean loss on the nⱼ rows of fold j, of the fit to all the other folds. Then

        estimate = Σⱼ (nⱼ/n) Eⱼ,    se² = Σⱼ (nⱼ/n) (Eⱼ − estimate)² / (K − 1).

    K folds estimate the expected generalization error at n(1 − 1/K) rows. Put every step that
    learns from the data inside `model`: preprocessing in a pipeline, and tuning in `Tuned`.

    Parameters
    ----------
    model
        Any scikit-learn estimator or pipeline. It is cloned, never changed.
    X, y
        The predictors, as an array or a data frame, and the response.
    folds
        A number of folds to draw at random, "loo" to leave one out, a fold label for each row,
        a scikit-learn splitter, or the (training rows, held-out rows) pairs that one gives.
    repeats
        How many times to draw the folds.
    stratify
        Whether the folds drawn for a classifier all get the same mix of classes.
    groups
        A label for each row. Rows with the same label stay in one fold, here and in the inner
        folds of a `Tuned` or of any step with a `cv`.
    time
        A number or date for each row. The rows are then cut into `folds` + 1 blocks in time
        order, and each block but the first is predicted from the earlier ones. With `groups`
        too, it is the same subjects' future that is predicted.
    gap
        How many distinct times to leave between the training rows and those that they predict.
    loss
        A name from the table of metrics, a function of y and the predictions that returns one
        loss a row, or a scikit-learn scorer. A regressor's default is "squared".
    positive
        The positive class, for a metric of one class, such as recall, F1 or AUC.
    rng
        A seed or a Generator, for the folds and for a model that has no seed of its own.
    n_jobs
        The number of workers. It does not change the result.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> cross_validate(DummyRegressor(), [0, 0, 0], [1, 2, 3], folds="loo")
    CrossValidation(loss=squared, estimate=1.5, se=0.75)
    """
    task = prepare(
        model, X, y, folds=folds, repeats=repeats, stratify=stratify,
        groups=groups, time=time, gap=gap, loss=loss, positive=positive, rng=rng,
    )  # fmt: skip
    predictions = []
    fits = task.fits(model, n_jobs)
    for _, predicted in fits.held_out(task.folds):  # each fold, by the fit to the other folds
        predictions.append(predicted)
    predicted, y = np.concatenate(predictions), task.data.y[task.folds.rows]
    task.loss.check_coding(y, predicted)

    (estimate,), (se,), (fold_errors,), (values,) = summarise(task, predicted[None])
    return CrossValidation(
        task.loss.name, float(estimate), float(se), fold_errors, fits.separated, predicted, values,
        _places(task) | task.loss.columns(y, predicted), task.data.index,
    )  # fmt: skip


@np.errstate(invalid="ignore")  # a loss may be infinite
def summarise(task: Task, predictions: Any) -> tuple[Floats, Floats, Floats, Floats]:
    """The estimate, its standard error, the folds' errors and the rows' values.

    Each has a line for each set of held-out predictions.
    """
    L, y, fold, sizes = task.loss, task.data.y[task.folds.rows], task.fold, task.folds.sizes
    several_folds = len(task.folds.first) > 1
    if L.per_row and not L.metric.influence:
        losses = L.by_setting(y, predictions)
        E, n = _fold_means(losses, sizes), sizes.sum()
        R_cv = E @ sizes / n
        fold_errors, estimate = L.report(E, y), L.report(R_cv, y)  # RMSE takes their roots
    elif L.metric.averaged and several_folds:
        _check_not_one_row_folds(task, y, predictions[0])
        fold_errors = _on_each_fold(L, y, predictions, fold)
        losses, estimate = fold_errors.repeat(sizes, axis=1), fold_errors.mean(axis=1)
    else:  # each row's influence on a metric of the pooled rows stands in for its loss
        fold_errors = _on_each_fold(L.value, y, predictions, fold)
        losses = row_values(L, y, predictions, fold, groups=fold if several_folds else None)
        estimate = L.report(losses.mean(axis=1), y)
    values = L.on_its_scale(losses, y)
    return estimate, np.sqrt(usual_variance(task, values)[0]), fold_errors, values


def usual_variance(task: Task, losses: Floats) -> tuple[Floats, int]:
    """The usual variance of the mean of each line of held-out losses, and its degrees of freedom.

    It comes from the spread between folds, weighted by their sizes. Stratified folds are alike
    by construction, so there it comes from the spread between rows or groups. Where either may
    fall short, it is the larger. Repeats add no data, so their variances are averaged.
    """
    variances, dfs, end = [], [], 0
    for partition in task.folds.partitions:
        K, n = len(partition), len(partition.rows)
        lines, end, variance = losses[:, end : end + n], end + n, np.zeros(1)
        if K == 1 or partition.stratified or _same_mix(task, partition):
            groups = None if task.data.groups is None else task.data.groups[partition.rows]
            samples = [as_sample(line, groups) for line in lines]
            variance, df = np.square([each.se for each in samples]), samples[0].m - 1
        if K > 1 and not (partition.stratified and task.loss.per_row):
            variance, df = np.maximum(variance, _between_folds(lines, partition.sizes)), K - 1
        variances.append(variance)
        dfs.append(df)
    mean = np.mean(variances, axis=0)
    return np.where(np.isnan(mean), np.inf, mean), min(dfs)


def _between_folds(losses: Floats, sizes: Any) -> Floats:
    """The book's SE², from the spread of the K fold errors."""
    E, weights, K = _fold_means(losses, sizes), sizes / sizes.sum(), len(sizes)
    R_cv = losses.mean(axis=1, keepdims=True)
    return (E - R_cv) ** 2 @ weights / (K - 1)


def _fold_means(losses: Floats, sizes: Any) -> Floats:
    return np.add.reduceat(losses, sizes.cumsum() - sizes, axis=1) / sizes


def _same_mix(task: Task, partition: Partition) -> bool:
    """Whether the caller's folds hold each class in the same share, to within a row."""
    if task.loss.classes is None:
        return False
    y, K = codes(task.data.y[partition.rows]), len(partition)
    counts = np.bincount(y * K + partition.fold, minlength=(y.max() + 1) * K).reshape(-1, K)
    return np.abs(counts - np.outer(counts.sum(axis=1), partition.sizes) / len(y)).max() <= 1


def _on_each_fold(metric: Any, y: Any, predictions: Any, fold: Any) -> Floats:
    folds = members(fold)
    return np.array([[metric(y[rows], each[rows]) for rows in folds] for each in predictions])


def _check_not_one_row_folds(task: Task, y: Any, predicted: Any) -> None:
    """Refuse to average a scorer over single rows, unless that is its value on all of them."""
    L = task.loss
    if task.folds.sizes.max() == 1:
        alone = _on_each_fold(L.value, y, [predicted], task.fold)
        if not np.isclose(alone.mean(), L.value(y, predicted)):
            raise ValueError(
                f"{L.name} is taken fold by fold, and means something else on one row. Use fewer "
                "folds, or give the metric by its name."
            )


def _places(task: Task) -> dict[str, Any]:
    """Where each held-out prediction comes from."""
    partitions = task.folds.partitions
    return {
        "repeat": np.arange(len(partitions)).repeat([len(each.rows) for each in partitions]),
        "fold": np.concatenate([each.fold for each in partitions]),
        "row": task.folds.rows,
    }


@frozen
class CrossValidation(Result):
    """A cross-validation estimate of error.

    Attributes
    ----------
    estimate
        The mean loss over the held-out rows; infinite if any loss is. A metric of a whole set,
        such as F1, scores all those rows together. Scores from different fits need not share a
        scale, so average precision pools their ranks within each fold, and AUC is the mean over
        the folds, weighted by their sizes. A scorer object is the plain mean over the folds.
    se
        The usual standard error, from the spread between folds. Stratified folds are alike by
        construction, so for them it comes from the spread between rows. It ignores the folds'
        overlap and runs small: for an interval, use `cv_interval`.
    fold_errors
        The metric on each fold alone, repeat after repeat; NaN where a fold is too small for it.
    separated
        How many folds' fits met separation, and predicted its limit: probabilities of 0 or 1.
        Under a loss with no bound, such as log loss, that is refused.
    """

    loss: str
    estimate: float
    se: float
    fold_errors: Floats
    separated: int
    _predicted: Any = field(repr=False)
    _values: Floats = field(repr=False)
    _columns: dict[str, Any] = field(repr=False)
    _index: pd.Index | None = field(repr=False)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A line for each held-out row of each repeat, in the data's order and with its index.

        The columns are `repeat`, `fold`, `row` (its position), `y`, `predicted` and, if the metric
        has one for each row, `loss`. Probabilities have a column for each class in place of
        `predicted`, such as `p_Yes`.
        """
        table = pd.DataFrame(self._columns).sort_values(["repeat", "row"])
        rows = table["row"].to_numpy()
        # Intervals tell a row's repeats by the index, which must then tell the rows apart.
        usable = self._index is not None and (self._index.is_unique or not table["repeat"].any())
        return table.set_axis(self._index[rows] if usable else rows)  # type: ignore[index]
