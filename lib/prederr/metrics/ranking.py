"""How well a score ranks positives above negatives: ROC curves, AUC, precision and recall."""

from collections.abc import Hashable
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

from prederr import inputs, plots
from prederr.inputs import Flags, Floats, Rows
from prederr.metrics.dependence import as_sample, members, repeated_cases
from prederr.metrics.intervals import Ends, for_auc
from prederr.results import Result, frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@frozen
class ROC(Result):
    """An ROC curve, with a point for each distinct score. A score ≥ the threshold is flagged.

    Attributes
    ----------
    thresholds, fpr, tpr
        The curve, from (0, 0) at an infinite threshold to (1, 1) at the lowest score.
    auc
        The area under it: the chance that a positive outscores a negative, ties counting half.
    se
        DeLong's standard error of the AUC; NaN if a class has a single row.
    positives, negatives
        The sizes of the classes.
    """

    thresholds: Floats
    fpr: Floats
    tpr: Floats
    auc: float
    se: float
    positives: int
    negatives: int
    _dependence: tuple[float, int] = field(repr=False)

    @property
    def low(self) -> float:
        """The low end of the AUC's 95% interval. For another level, or groups, use `evaluate`."""
        return self._interval().low

    @property
    def high(self) -> float:
        """The high end of that interval."""
        return self._interval().high

    def _interval(self) -> Ends:
        return for_auc(self.auc, self.se, self.positives, self.negatives, *self._dependence, 0.95)

    def _summary(self) -> dict[str, Any]:
        names = "auc", "se", "low", "high", "positives", "negatives"
        return {name: getattr(self, name) for name in names}

    @property
    def ppv(self) -> Floats:
        """The precision at each threshold; NaN at the first, where nothing is flagged."""
        tp, fp = self.tpr[1:] * self.positives, self.fpr[1:] * self.negatives
        return np.append(np.nan, tp / (tp + fp))

    @property
    def average_precision(self) -> float:
        """The mean precision over the positives, each taken at its own score."""
        return float(np.diff(self.tpr) @ self.ppv[1:])

    def plot(self, ax: "Axes | None" = None, **line: Any) -> "Axes":
        """Draw the curve over the diagonal. Keywords such as `label` go to the line."""
        ax = plots.unit_square(ax, "False positive rate", "True positive rate")
        ax.plot(self.fpr, self.tpr, **{"label": f"AUC {self.auc:.3f}", **line})
        ax.legend(loc="lower right")
        return ax


def _counts(actual: Flags, score: Floats) -> tuple[Floats, Rows, Rows, Rows]:
    """The distinct scores from the top, and each row's place among them.

    Then the true and the false positives at each as a threshold, after a 0 for flagging nothing.
    """
    negated, step = np.unique(-1.0 * score, return_inverse=True)
    tp, fp = (np.bincount(step[rows] + 1, minlength=len(negated) + 1) for rows in (actual, ~actual))
    return -negated, step, tp.cumsum(), fp.cumsum()


def _midpoints(rate: Floats) -> Floats:
    """The share of a class that is above each distinct score, ties counting half."""
    return (rate[1:] + rate[:-1]) / 2


def roc(y: ArrayLike, score: ArrayLike, *, positive: Hashable = None) -> ROC:
    """The ROC curve of a score, and its AUC with DeLong's standard error and an interval.

    A row's placement is the share of its pairs with the other class that are ranked rightly, ties
    counting half. The AUC is the mean placement. With v₁ and v₀ the sample variances of the
    placements of the m₁ positives and of the m₀ negatives,

        SE = √(v₁/m₁ + v₀/m₀).

    A case that a pandas index lists again, as repeated cross-validation does, counts once.

    Parameters
    ----------
    y
        The actual classes. There must be exactly two.
    score
        Any number that is meant to be higher for positives. A reversed score is never flipped.
    positive
        The positive class. Only booleans, 0/1 and −1/1 have a default.

    Examples
    --------
    >>> roc([1, 0, 1, 0], [0.8, 0.5, 0.5, 0.2]).auc
    0.875
    """
    inputs.same_rows(y=y, score=score)
    actual, score = inputs.is_positive(y, positive), inputs.numbers(score, "score")
    _check_both_classes(actual)
    scores, _, tp, fp = _counts(actual, score)
    m1, m0 = int(tp[-1]), int(fp[-1])
    thresholds, tpr, fpr = np.append(np.inf, scores), tp / m1, fp / m0

    # The placement at each distinct score, weighted below by the share of the class that has it.
    placement1, placement0 = 1 - _midpoints(fpr), _midpoints(tpr)
    positives_at, negatives_at = np.diff(tp), np.diff(fp)
    auc, se = float(negatives_at @ placement0 / m0), np.nan
    if min(m1, m0) > 1:
        v1 = positives_at @ (placement1 - auc) ** 2 / (m1 - 1)
        v0 = negatives_at @ (placement0 - auc) ** 2 / (m0 - 1)
        se = float(np.sqrt(v1 / m1 + v0 / m0))

    design_effect, units = 1.0, m1 + m0
    if (cases := repeated_cases(y)) is not None:  # a case counts once, however often it is listed
        sample = as_sample(auc_by_row(actual, score), cases)
        se, design_effect, units = sample.se, sample.design_effect, sample.m
    return ROC(thresholds, fpr, tpr, auc, se, m1, m0, (design_effect, units - 1))


def _check_both_classes(actual: Flags) -> None:
    if actual.all() or not actual.any():
        raise ValueError("A ranking needs both positives and negatives, but y has one class.")


def placements(actual: Flags, score: Floats) -> Floats:
    """For each row, the share of its pairs with the other class that are ranked rightly."""
    _, step, tp, fp = _counts(actual, score)
    return np.where(actual, 1 - _midpoints(fp / fp[-1])[step], _midpoints(tp / tp[-1])[step])


def auc_by_row(actual: Flags, score: Floats, fold: Rows | None = None) -> Floats:
    """The AUC plus each row's influence on it, scaled so that their spread gives DeLong's variance.

    With a `fold` for each row, only rows of one fold are paired, and the AUC is the mean of the
    folds' AUCs, weighted by their sizes.
    """
    _check_both_classes(actual)
    n, rare = len(actual), actual if actual.mean() < 0.5 else ~actual
    if fold is None:
        placed = placements(actual, score)
        auc = centre = placed[rare].mean()
    else:
        placed, fold_auc = np.full((2, n), np.nan)
        for rows in members(fold):
            if 0 < rare[rows].sum() < len(rows):
                placed[rows] = placements(actual[rows], score[rows])
                fold_auc[rows] = placed[rows].mean()
        if np.isnan(fold_auc).all():
            raise ValueError("AUC is taken fold by fold, and no fold holds both classes.")
        # A fold's AUC varies with its few rows of the rarer class, so that variation is theirs.
        auc, centre = np.nanmean(fold_auc), np.where(rare, np.nanmean(placed[rare]), fold_auc)
    m = np.bincount(rare)
    scale = np.sqrt(n * (n - 1) / m / np.maximum(m - 1, 1))
    return auc + scale[1 * rare] * np.nan_to_num(placed - centre, copy=False)


def average_precision_by_row(actual: Flags, score: Floats, fold: Rows | None = None) -> Floats:
    """The average precision plus each row's influence on it.

    With a `fold` for each row, the scores come from different fits and need not share a scale. So
    each is first replaced by its relative rank within its fold.
    """
    _check_both_classes(actual)
    if fold is not None:
        score = score.astype(float)
        for rows in members(fold):
            score[rows] = (rankdata(score[rows]) - 0.5) / len(rows)
    _, step, tp, fp = _counts(actual, score)
    flagged, positives = (tp + fp)[1:], np.diff(tp)
    precision = tp[1:] / flagged
    mean = positives @ precision / tp[-1]
    # A row counts in the precision of every positive whose score is no higher than its own.
    share = positives / flagged
    gain, cost = (each[::-1].cumsum()[::-1] for each in (share, share * precision))
    influence = actual * (precision + gain - mean)[step] - cost[step]
    return mean + influence * len(actual) / tp[-1]
