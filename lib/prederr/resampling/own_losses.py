"""A row of the table of metrics for whatever the caller passed as ``loss=``."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin

from prederr import inputs
from prederr.metrics import losses
from prederr.resampling.table import METRICS, OTHER_NAMES, Metric, Takes

_SCORER = type(metrics.get_scorer("accuracy"))


def find(loss: Any, classes: list[Any] | None) -> Metric:
    """The metric for a name, a function or a scorer. `classes` is None for a regressor."""
    if loss is None:
        return METRICS["squared"]
    if isinstance(loss, str) and (loss in METRICS or loss in metrics.get_scorer_names()):
        return _named(loss, classes)
    if isinstance(loss, _SCORER):
        return _from_scorer(repr(loss), loss, classes, by_fold=True)
    if isinstance(loss, losses.OnProbability):
        return _own(loss.function, "probabilities", two_classes=True)
    if not callable(loss):
        raise ValueError(
            f"loss is a function, a scikit-learn scorer or one of {inputs.listing(METRICS, 99)}, "
            f"not {loss!r}. For pinball loss, pass partial(losses.pinball, quantile=...)."
        )
    function = loss
    if (
        isinstance(loss, partial)
        and not loss.args
        and set(loss.keywords) <= {"positive", "classes"}
    ):
        function = loss.func
    for name, metric in METRICS.items():
        if getattr(losses, name, None) is function:
            return metric
    return _own(loss, "numbers" if classes is None else "labels")


def _named(name: str, classes: list[Any] | None) -> Metric:
    if name in OTHER_NAMES:
        return replace(OTHER_NAMES[name], name=name)
    if name in METRICS:
        return METRICS[name]
    # The AUCs of many classes are taken by fold, as ours is. Likelihood ratios are for one class.
    by_fold, two_classes = name.startswith("roc_auc"), name.endswith("likelihood_ratio")
    return _from_scorer(name, metrics.get_scorer(name), classes, by_fold, two_classes)


def _own(function: Callable[..., Any], takes: Takes, two_classes: bool = False) -> Metric:
    name = f"{getattr(function, '__name__', 'custom')}()"
    try:
        with suppress(ValueError):  # some built-in functions have no signature
            signature(function).bind(0, 0)
    except TypeError as error:
        raise ValueError(
            f"The loss {name} must be a function of y and the predictions alone ({error}). "
            "Fix other arguments with functools.partial, or make a scorer with make_scorer."
        ) from None
    return Metric(name, function, takes, low=-np.inf, two_classes=two_classes)


def trial(function: Callable[..., Any], *arguments: Any, on_warning: Any = "ignore") -> Any:
    """A metric's value on made-up or very few rows, quietly. None if it has none there."""
    with warnings.catch_warnings(action=on_warning), suppress(ValueError, ArithmeticError, Warning):
        return function(*arguments)
    return None


def _from_scorer(
    name: str, scorer: Any, classes: list[Any] | None, by_fold: bool, two_classes: bool = False
) -> Metric:
    """A scikit-learn scorer. It scores a whole set, and higher is better.

    It does not say what it takes, whether it needs a class 1, or what its range is, so we try it.
    """
    takes = _takes(scorer, classes)
    if classes is not None and len(classes) == 2:
        without_1 = sorted(max(classes) + 1 if c == 1 else c for c in classes)
        if two_classes or _best_and_worst(scorer, without_1, takes)[0] is None:
            classes, two_classes = [0, 1], True

    best, worst = _best_and_worst(scorer, classes, takes)
    high, low = np.inf, -np.inf
    if best in (0, 1):
        high = best
    if classes and high == 1 and worst is not None and worst >= -1:
        low = -1 if worst < 0 else 0
    return Metric(
        name, partial(_on_saved, scorer, classes), takes, per_row=False, sign=-1, low=low,
        high=high, two_classes=two_classes, by_fold=by_fold,
    )  # fmt: skip


def _takes(scorer: Any, classes: list[Any] | None) -> Takes:
    """What a scorer takes, from the methods that it asks a model for."""

    def asks_for(model: Any) -> Any:
        try:
            scorer(model, {}, None)
        except KeyError as method:
            return method.args[0]
        except AttributeError:
            return None

    model = _SavedClasses(np.arange(3))  # of more than two classes, none need be the positive one
    method = asks_for(model)
    if method == "predict":
        return "numbers" if classes is None else "labels"
    if method == "predict_proba":
        return "probabilities"
    model.decision_function = None  # type: ignore[assignment, method-assign]
    return "score" if asks_for(model) else "decision"


def _best_and_worst(scorer: Any, classes: list[Any] | None, takes: Takes) -> list[Any]:
    """What a scorer gives to predictions that are all right, and to those that are all wrong."""
    y = right = np.repeat(classes or [1.0, 2.0], 5)
    if classes and takes != "labels":
        right = np.eye(len(classes)).repeat(5, axis=0)
        if len(classes) == 2:
            right = right[:, 1]
    wrong = np.roll(right, 5, axis=0)
    # scikit-learn warns where it puts a number of its own in the place of an undefined value.
    return [trial(_on_saved, scorer, classes, y, p, on_warning="error") for p in (right, wrong)]


def _on_saved(scorer: Any, classes: list[Any] | None, y: Any, predicted: Any) -> float:
    """A scorer as a function of y and saved predictions."""
    if classes == [0, 1]:  # as numbers, on which a caller's function may do arithmetic
        y, predicted = 1 * y, 1 * predicted
    model = _Saved() if classes is None else _SavedClasses(np.array(classes))
    return scorer(model, defaultdict(lambda: predicted), y)


class _Saved(BaseEstimator):
    """Stands in for the model that made the predictions. They are handed to it by method."""

    def predict(self, saved: Any) -> Any:
        return saved["predict"]


class _SavedClasses(ClassifierMixin, _Saved):
    def __init__(self, classes_: Any) -> None:
        self.classes_ = classes_

    def predict_proba(self, saved: Any) -> Any:
        p = saved["predict_proba"]
        return p if p.ndim == 2 else np.column_stack([1 - p, p])

    def decision_function(self, saved: Any) -> Any:
        return saved["decision_function"]
