"""The confusion matrix and the rates read from it."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prederr import inputs
from prederr.metrics.dependence import repeats
from prederr.metrics.intervals import t_quantile, wilson
from prederr.results import Result, frozen

_RATES = {
    "tpr": "share of positives found",
    "fnr": "share of positives missed",
    "fpr": "share of negatives flagged",
    "tnr": "share of negatives cleared",
    "ppv": "share of the flagged who are positive",
    "fdr": "share of the flagged who are negative",
    "for_": "share of the cleared who are positive",
    "npv": "share of the cleared who are negative",
    "accuracy": "share classified rightly",
    "prevalence": "share who are positive",
}


def _share(part: int, whole: int) -> float:
    return part / whole if whole else np.nan


def _rate(name: str, doc: str) -> Any:
    """A rate of `Confusion._counts`, as an attribute."""
    return property(lambda self: _share(*self._counts(name)), doc=doc)


@dataclass(frozen=True, repr=False)
class Confusion(Result):
    """The four counts of a two-class prediction. A rate whose denominator is 0 is NaN.

    `repeats` is how often each case was counted, as in repeated cross-validation.
    """

    tp: int
    fn: int
    fp: int
    tn: int
    repeats: float = 1

    def __post_init__(self) -> None:
        for name in ("tp", "fn", "fp", "tn"):
            object.__setattr__(self, name, inputs.count(getattr(self, name), name, least=0))

    @property
    def n(self) -> int:
        """The number of rows."""
        return self.tp + self.fn + self.fp + self.tn

    def _counts(self, rate: str) -> tuple[int, int]:
        """The numerator and the denominator of a rate."""
        tp, fn, fp, tn = self.tp, self.fn, self.fp, self.tn
        return {
            "tpr": (tp, tp + fn),
            "fnr": (fn, tp + fn),
            "fpr": (fp, fp + tn),
            "tnr": (tn, fp + tn),
            "ppv": (tp, tp + fp),
            "fdr": (fp, tp + fp),
            "for_": (fn, fn + tn),
            "npv": (tn, fn + tn),
            "accuracy": (tp + tn, self.n),
            "prevalence": (tp + fn, self.n),
        }[rate]

    tpr = _rate("tpr", "True positive rate (sensitivity, recall), TP / (TP + FN).")
    fnr = _rate("fnr", "False negative rate, FN / (TP + FN).")
    fpr = _rate("fpr", "False positive rate, FP / (FP + TN).")
    tnr = _rate("tnr", "True negative rate (specificity), TN / (FP + TN).")
    ppv = _rate("ppv", "Positive predictive value (precision), TP / (TP + FP).")
    fdr = _rate("fdr", "False discovery rate, FP / (TP + FP).")
    for_ = _rate("for_", "False omission rate, FN / (FN + TN). Python reserves the name ``for``.")
    npv = _rate("npv", "Negative predictive value, TN / (FN + TN).")
    accuracy = _rate("accuracy", "(TP + TN) / n.")
    prevalence = _rate("prevalence", "The base rate, (TP + FN) / n.")

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the commoner class."""
        return _share(max(self.tp + self.fn, self.fp + self.tn), self.n)

    @property
    def f1(self) -> float:
        """2 TP / (2 TP + FP + FN), which is 0 when there are errors and no true positive."""
        return _share(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    @property
    def table(self) -> pd.DataFrame:
        """The matrix, with actual classes in the rows and positives first."""
        return pd.DataFrame(
            [[self.tp, self.fn], [self.fp, self.tn]],
            index=["actual positive", "actual negative"],
            columns=["predicted positive", "predicted negative"],
        )

    def interval(self, rate: str, level: float = 0.95) -> tuple[float, float]:
        """Wilson's confidence interval for a rate, named like its attribute: "tpr", "ppv", ..."""
        if rate not in _RATES:
            raise ValueError(f"rate must be one of {inputs.listing(_RATES, 10)}, not {rate!r}.")
        level = inputs.fraction(level, "level")
        part, whole = self._counts(rate)
        if whole == 0:
            return np.nan, np.nan
        low, high = wilson(part / whole, whole / self.repeats, t_quantile(level))
        return float(low), float(high)

    def rates(self, level: float = 0.95) -> pd.DataFrame:
        """Every rate, with its meaning and the `low` and `high` ends of its interval."""
        rows = {r: (_RATES[r], getattr(self, r), *self.interval(r, level)) for r in _RATES}
        columns = ["meaning", "estimate", "low", "high"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def to_frame(self) -> pd.DataFrame:
        """A row for each rate, with its 95% confidence interval."""
        return self.rates().reset_index(names="rate")

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("tpr", "fpr", "ppv", "accuracy", "baseline")}


@frozen
class ManyClassConfusion(Result):
    """The confusion matrix of more than two classes. `table` has the actual classes in its rows."""

    table: pd.DataFrame

    def against_rest(self, label: Hashable) -> Confusion:
        """The four counts with this class as positive, and all the others as negative."""
        if label not in self.table.index:
            raise ValueError(f"{label!r} is not one of {inputs.listing(self.table.index)}.")
        tp = self.table.loc[label, label]
        fn, fp = self.table.loc[label].sum() - tp, self.table[label].sum() - tp
        return Confusion(tp, fn, fp, self.n - tp - fn - fp)

    @property
    def n(self) -> int:
        """The number of rows."""
        return int(self.table.to_numpy().sum())

    @property
    def by_class(self) -> pd.DataFrame:
        """Each class against the rest: its number of rows `n`, `tpr`, `ppv` and `f1`."""
        tp = pd.Series(np.diag(self.table), self.table.index)
        n, flagged = self.table.sum(axis=1), self.table.sum(axis=0)
        return pd.DataFrame(dict(n=n, tpr=tp / n, ppv=tp / flagged, f1=2 * tp / (n + flagged)))

    @property
    def accuracy(self) -> float:
        """The share of rows on the diagonal."""
        return float(np.trace(self.table) / self.n)

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the commonest class."""
        return float(self.table.sum(axis=1).max() / self.n)

    @property
    def macro_f1(self) -> float:
        """The mean of the classes' F1, in which a rare class counts as much as a common one."""
        return float(self.by_class["f1"].mean())

    @property
    def micro_f1(self) -> float:
        """F1 of the summed counts. Each error is one FP and one FN, so it equals accuracy."""
        return self.accuracy

    def _summary(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("accuracy", "baseline", "macro_f1")}


def confusion(y: ArrayLike, predicted: ArrayLike, *, positive: Hashable = None) -> Any:
    """Count the rows by their actual and their predicted class.

    With two classes it gives a `Confusion`, and with more a `ManyClassConfusion`.

    Parameters
    ----------
    y
        The actual classes.
    predicted
        The predicted classes, or booleans such as ``score >= 0.5`` with True for positive.
    positive
        The positive one of two classes. Only booleans, 0/1 and −1/1 have a default.

    Examples
    --------
    >>> result = confusion([2, 2, 1, 1], [2, 1, 1, 1], positive=2)
    >>> result.tpr, result.ppv
    (0.5, 1.0)
    """
    inputs.same_rows(y=y, predicted=predicted)
    times, y, predicted = repeats(y), inputs.labels(y, "y"), inputs.labels(predicted, "predicted")
    if predicted.dtype == bool and y.dtype != bool:
        if positive == 0:
            raise ValueError("With positive=0, True is ambiguous. Give predicted as y's labels.")
        actual, flagged = inputs.is_positive(y, positive), predicted
    else:
        found = inputs.shared_classes(y, predicted)
        if len(found) > 2 and positive is None:
            k = inputs.count(len(found), "The number of classes", most=10_000)
            cells = inputs.places(y, found) * k + inputs.places(predicted, found)
            counts = np.bincount(cells, minlength=k * k).reshape(k, k)
            table = pd.DataFrame(counts, found, found)
            return ManyClassConfusion(table.rename_axis(index="actual", columns="predicted"))
        positive = inputs.positive_class(found, positive)
        actual, flagged = y == positive, predicted == positive
    tn, fp, fn, tp = np.bincount(2 * actual + flagged, minlength=4)
    return Confusion(tp, fn, fp, tn, times)
