"""A metric, settled for one response: what to ask of a fitted model, and how to score it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import is_regressor

from prederr import inputs
from prederr.inputs import Floats
from prederr.metrics import losses
from prederr.resampling.own_losses import find, trial
from prederr.resampling.table import METRICS, Metric

Loss = str | Callable[..., Any] | losses.OnProbability | None


@dataclass(frozen=True)
class Scorer:
    """A row of the table of metrics, with the sorted classes of y (None for regression)."""

    metric: Metric
    classes: list[Any] | None = None
    positive: Any = None

    @property
    def name(self) -> str:
        return self.metric.name

    @property
    def per_row(self) -> bool:
        return self.metric.per_row

    @property
    def bounded(self) -> bool:
        """Whether even a certain mistake has a finite cost."""
        return self.metric.takes == "labels" or self.metric.high - self.metric.low < np.inf

    def __call__(self, y: Any, predicted: Any) -> Any:
        """One loss a row; or for a metric of a whole set, such as AUC, one number."""
        values = np.asarray(self.apply(self.metric.function, y, predicted), dtype=float)
        if self.per_row and values.shape != (len(y),):
            raise ValueError(
                f"The loss {self.name} must return one value for each of the {len(y)} rows, but "
                f"returned shape {values.shape}. Do not take the mean inside it; for a metric of "
                "a whole set, use scikit-learn's make_scorer."
            )
        self.check_defined(values)
        return values if self.per_row else values.mean()

    def apply(self, function: Callable[..., Any], y: Any, predicted: Any) -> Any:
        """Call one of the metric's functions, with the classes coded as it wants them."""
        takes, classes = self.metric.takes, self.classes or []
        if not self.metric.two_classes:
            if takes == "probabilities" and self.per_row:
                y = inputs.places(y, classes)
            return function(y, predicted)
        if len(classes) > 2:
            return np.mean([function(y == c, predicted[:, j]) for j, c in enumerate(classes)], 0)
        actual = y == self.positive
        if takes == "probabilities":
            return function(1.0 * actual, predicted[:, self._column])
        return function(actual, predicted == self.positive if takes == "labels" else predicted)

    def by_setting(self, y: NDArray[Any], predictions: NDArray[Any]) -> Floats:
        """The losses of several settings' predictions: a line for each setting."""
        flat = predictions.reshape(-1, *predictions.shape[2:])
        return self(np.tile(y, len(predictions)), flat).reshape(predictions.shape[:2])

    def report(self, mean: Any, y: NDArray[Any]) -> Any:
        """The metric's value, from the mean loss on the rows y: its root for RMSE, and so on."""
        return mean if self.metric.of_mean is None else self.metric.of_mean(mean, y)

    def slope(self, mean: Any, y: NDArray[Any]) -> Any:
        """How fast the metric moves with the mean loss, for the delta method."""
        if self.metric.of_mean is None:
            return 1
        step = 1e-6 * np.where(mean > 0, mean, 1)
        return (self.report(mean + step, y) - self.report(mean, y)) / step

    def on_its_scale(self, losses: Floats, y: NDArray[Any]) -> Floats:
        """Each line of losses, shifted and stretched so that its mean is the metric's value."""
        if self.metric.of_mean is None:
            return losses
        mean = losses.mean(axis=-1, keepdims=True)
        return self.report(mean, y) + self.slope(mean, y) * (losses - mean)

    def value(self, y: NDArray[Any], predicted: NDArray[Any]) -> float:
        """The metric on a part of the rows, or NaN if they are too few or too alike for it."""
        found = trial(lambda: self.report(np.mean(self(y, predicted)), y))
        return np.nan if found is None else found

    def check_coding(self, y: NDArray[Any], predicted: NDArray[Any]) -> None:
        """Refuse predictions of a whole response that plainly code its classes another way."""
        if self.metric.takes == "labels":
            inputs.same_coding(y, predicted)

    def check_defined(self, values: Any) -> None:
        """Refuse a metric that has no value."""
        if np.isnan(values).any():
            raise ValueError(f"The loss {self.name} is undefined (NaN) on these rows.")

    def check_finite(self, values: Any) -> None:
        """Refuse to do arithmetic on infinite losses."""
        self.check_defined(values)
        if np.isinf(values).any():
            raise ValueError(
                f"The loss {self.name} is infinite: a model gave probability 0 to something that "
                "happened. Use a bounded loss such as 'brier', or a model that is never certain."
            )

    @property
    def _column(self) -> int:
        return -1 if self.positive is None else (self.classes or []).index(self.positive)

    def predict(self, fitted: Any, X: Any) -> NDArray[Any]:
        """What this metric takes, from a fitted model at the rows of X."""
        takes = self.metric.takes
        if self.classes is None or takes == "labels":
            ours = takes == "numbers" and self.metric.low == 0
            if ours and hasattr(fitted, "classes_") and not is_regressor(fitted):
                raise ValueError(
                    "The model has classes_ but does not say that it is a classifier, so its "
                    "labels would be scored as numbers. Derive it from ClassifierMixin."
                )
            predicted = _ask(fitted, "predict", X)
            return predicted[:, 0] if predicted.shape[1:] == (1,) else predicted
        known = list(getattr(fitted, "classes_", self.classes))
        # Probabilities may be rounded, or come from a second fit, so a score is the decision's.
        if takes != "probabilities" and hasattr(fitted, "decision_function"):
            score = _ask(fitted, "decision_function", X)  # it rises with the last class
            return score if score.ndim > 1 or known[-1] == self.classes[self._column] else -score
        if takes == "decision" or not hasattr(fitted, "predict_proba"):
            method = "decision_function" if takes == "decision" else "predict_proba"
            raise ValueError(f"{self.name} needs the model's {method}, but it has none.")
        # A class that the training rows lacked gets probability 0.
        table = np.zeros((X.shape[0], len(self.classes)))
        table[:, [self.classes.index(label) for label in known]] = _ask(fitted, "predict_proba", X)
        return self.from_probabilities(table)

    def from_probabilities(self, table: Floats) -> NDArray[Any]:
        """What this metric takes, from probabilities with the classes along the last axis."""
        if self.metric.takes == "labels":
            return inputs.vector(self.classes, "y")[(table[..., 1] >= 0.5).astype(int)]
        lone = self.metric.takes != "probabilities" and table.shape[-1] == 2
        return table[..., self._column] if lone else table

    def columns(self, y: NDArray[Any], predicted: NDArray[Any]) -> dict[str, Any]:
        """The columns that every table of held-out predictions has."""
        columns = {"y": y}
        if predicted.ndim == 1:
            columns["predicted"] = predicted
        else:
            columns |= {f"p_{c}": predicted[:, j] for j, c in enumerate(self.classes or [])}
        if self.per_row:
            columns["loss"] = self(y, predicted)
        return columns


def _ask(fitted: Any, method: str, X: Any) -> NDArray[Any]:
    """A fitted model's answer for each row of X."""
    answer = np.asarray(getattr(fitted, method)(inputs.as_read_by(fitted, X)))
    if answer.shape[:1] != X.shape[:1]:
        raise ValueError(
            f"The model's {method} gave shape {answer.shape} for {X.shape[0]} rows. If it reads "
            "text, name the column: make_column_transformer((vectoriser, column))."
        )
    return answer


def settle(loss: Loss, y: NDArray[Any], classifier: bool, positive: Hashable = None) -> Scorer:
    """Settle the loss for a checked response, which holds classes or else numbers."""
    classes = inputs.classes(y, name="y") if classifier else None
    metric = find(loss, classes)
    if (metric.takes == "numbers") == classifier:
        names = [name for name, row in METRICS.items() if (row.takes == "numbers") != classifier]
        known = f"a function, a scikit-learn scorer or one of {inputs.listing(names, 99)}"
        if classifier:
            raise ValueError(f"For a classifier, name the loss: {known}. It was {loss!r}.")
        raise ValueError(f"For a regressor, loss is {known}, not {loss!r}.")
    if classes is None and positive is not None:
        raise ValueError("positive= is for classifiers, and this model is a regressor.")
    score = Scorer(metric) if classes is None else _for_classes(metric, classes, positive)
    if metric.per_row and metric.low < 0:  # the caller's own
        _check_direction(score, pd.unique(y)[:20])
    return score


def _for_classes(metric: Metric, classes: list[Any], positive: Hashable) -> Scorer:
    if len(classes) < 2:
        raise ValueError(f"A classifier needs two classes, but y is always {classes[0]!r}.")
    if positive is not None and positive not in classes:
        raise ValueError(f"positive={positive!r} is not one of {inputs.listing(classes)}.")
    if metric.function is losses.brier and len(classes) == 2:
        metric = replace(metric, high=1)
    if not metric.two_classes:
        return Scorer(metric, classes)
    if len(classes) > 2 and metric.takes == "score" and positive is None:
        return Scorer(replace(metric, takes="probabilities"), classes)
    if len(classes) > 2 and metric.takes == "labels":
        raise ValueError(
            f"{metric.name} needs two classes. For {inputs.listing(classes)}, use 'macro_f1' or "
            "'balanced_accuracy'."
        )
    if positive is None and metric.either_class:
        positive = classes[-1]
    return Scorer(metric, classes, inputs.positive_class(classes, positive))


def _check_direction(score: Scorer, values: NDArray[Any]) -> None:
    """Refuse a loss that pays the right prediction of each of these values of y the most."""
    k, right = len(values), values
    if score.metric.takes == "probabilities":
        right = np.where(values[:, None] == np.array(score.classes, values.dtype), 0.9, 0.1)
    table = trial(score, values.repeat(k), np.concatenate([right] * k))
    if table is None:  # it is not defined for these pairs, so they say nothing
        return
    table = table.reshape(k, k)
    if_right = table.diagonal()[:, None]
    if (if_right >= table).all() and (if_right > table).any():
        raise ValueError(
            f"The loss {score.name} gives a right prediction more than a wrong one, but lower must "
            "be better. Negate it, name a metric such as 'accuracy' or 'r2', or use make_scorer."
        )
