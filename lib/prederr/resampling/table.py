"""The table of metrics: what each takes, which way is better, and the values that it can have."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from prederr.metrics import losses, ratios
from prederr.metrics.ranking import auc_by_row, average_precision_by_row
from prederr.metrics.reliability import calibration_line

Takes = Literal["numbers", "labels", "probabilities", "score", "decision"]
Function = Callable[..., Any]


@dataclass(frozen=True, eq=False)
class Metric:
    """One way to score predictions.

    Attributes
    ----------
    function
        A function of y and the predictions. The metric is the mean of what it returns.
    takes
        What `predict` gives, "numbers" or "labels"; "probabilities", a column for each class; or
        a "score" that rises with the positive class (a "decision" if it may not be a probability).
    per_row
        Whether each row has a loss of its own. If not, the metric scores a whole set of rows.
    sign
        1 where lower is better, −1 where higher is, and 0 where neither is.
    low, high
        The range of the mean of `function`.
    of_mean
        For a metric that is not that mean itself, its value from the mean and y.
    influence
        Gives the mean plus each row's influence on it, where that is not just the row's loss.
    two_classes
        Whether `function` wants y, and any labels, as True for the positive class.
    either_class
        Whether a model's last class serves as the positive one, if none is named.
    denominator
        For a rate such as recall, the rows among which it is the accuracy.
    by_fold
        Whether a row may be set only against rows that the same fit predicted.
    """

    name: str
    function: Function
    takes: Takes
    per_row: bool = True
    sign: int = 1
    low: float = 0
    high: float = np.inf
    of_mean: Function | None = None
    influence: Function | None = None
    two_classes: bool = False
    either_class: bool = False
    denominator: Function | None = None
    by_fold: bool = False

    @property
    def averaged(self) -> bool:
        """Whether cross-validation takes the plain mean of the folds' scores, as for a scorer."""
        return self.by_fold and self.influence is None


def _explained(mse: Any, y: Any) -> Any:
    if np.ptp(y) == 0:
        raise ValueError("R² is undefined, because y is the same in every row. Use 'squared'.")
    return 1 - mse / np.var(y)


def _squared_for_r2(y: Any, predicted: Any) -> Any:
    """The variance of y is estimated too, and its error partly cancels that of the losses."""
    errors, squares = losses.squared(y, predicted), (y - y.mean()) ** 2
    return errors - (1 - _explained(errors.mean(), y)) * (squares - squares.mean())


def _share(
    name: str, by_row: Function, takes: Takes, two_classes: bool = True, **more: Any
) -> Metric:
    """A metric of a whole set that runs from 0 to 1, where 1 is best."""
    return Metric(
        name, by_row, takes, per_row=False, sign=-1, high=1, influence=by_row,
        two_classes=two_classes, **more,
    )  # fmt: skip


def _of_calibration_line(name: str, which: int) -> Metric:
    return Metric(
        name, lambda occurred, p: calibration_line(occurred, p)[which], "probabilities",
        per_row=False, sign=0, low=-np.inf, two_classes=True,
    )  # fmt: skip


METRICS = {
    metric.name: metric
    for metric in [
        Metric("squared", losses.squared, "numbers"),
        Metric("absolute", losses.absolute, "numbers"),
        Metric("poisson_deviance", losses.poisson_deviance, "numbers"),
        Metric("rmse", losses.squared, "numbers", of_mean=lambda mse, y: np.sqrt(mse)),
        Metric(
            "r2", losses.squared, "numbers", sign=-1, of_mean=_explained, influence=_squared_for_r2
        ),
        Metric("zero_one", np.not_equal, "labels", high=1),
        Metric(
            "accuracy", np.not_equal, "labels", sign=-1, high=1, of_mean=lambda rate, y: 1 - rate
        ),
        Metric("log_loss", losses.log_loss, "probabilities"),
        Metric("binomial_deviance", losses.binomial_deviance, "probabilities"),
        Metric("brier", losses.brier, "probabilities", high=2),
        # With more than two classes, these two are the mean of each class against the rest.
        _share("auc", auc_by_row, "score", by_fold=True),
        _share("average_precision", average_precision_by_row, "score", by_fold=True),
        _share("recall", ratios.recall, "labels", denominator=lambda actual, _: actual),
        _share("precision", ratios.precision, "labels", denominator=lambda _, flagged: flagged),
        _share("f1", ratios.f1, "labels"),
        _share("macro_f1", ratios.macro_f1, "labels", two_classes=False),
        _share("balanced_accuracy", ratios.balanced_accuracy, "labels", two_classes=False),
        _of_calibration_line("calibration_intercept", 0),
        _of_calibration_line("calibration_slope", 1),
    ]
}  # fmt: skip


def _negative(name: str) -> Metric:
    metric = METRICS[name]
    of_mean = metric.of_mean or (lambda mean, y: mean)
    return replace(metric, sign=-1, of_mean=lambda mean, y: -of_mean(mean, y))


def _clipped_log_loss(y: Any, p: Any) -> Any:
    """scikit-learn takes no probability to be smaller than the machine's precision."""
    return losses.log_loss(y, p).clip(max=-np.log(np.finfo(float).eps))


# scikit-learn's names for the same metrics. It negates a loss, so that higher is always better.
_EITHER_AUC = replace(METRICS["auc"], either_class=True)
OTHER_NAMES = {
    "roc_auc": _EITHER_AUC,
    "roc_auc_ovr": _EITHER_AUC,
    "f1_macro": METRICS["macro_f1"],
    "neg_mean_squared_error": _negative("squared"),
    "neg_root_mean_squared_error": _negative("rmse"),
    "neg_mean_absolute_error": _negative("absolute"),
    "neg_mean_poisson_deviance": _negative("poisson_deviance"),
    "neg_brier_score": _negative("brier"),
    "neg_log_loss": replace(_negative("log_loss"), function=_clipped_log_loss),
}
