"""Recall, precision and F1 as ratios of two means.

Each function returns the metric plus each row's influence on it. So the mean of what it returns
is the metric, and the spread gives the metric's standard error.
"""

from typing import Any

import numpy as np

from prederr import inputs
from prederr.inputs import Flags, Floats


def ratio(top: Any, bottom: Any) -> Floats:
    """mean(top)/mean(bottom), by the delta method. It is NaN if the denominator is 0."""
    scale = bottom.mean() or np.nan
    estimate = top.mean() / scale
    return estimate + (top - estimate * bottom) / scale


def recall(actual: Flags, flagged: Flags) -> Floats:
    """TP / (TP + FN)."""
    return ratio(actual & flagged, actual)


def precision(actual: Flags, flagged: Flags) -> Floats:
    """TP / (TP + FP)."""
    return ratio(actual & flagged, flagged)


def f1(actual: Flags, flagged: Flags) -> Floats:
    """2 TP / (2 TP + FP + FN)."""
    return ratio(2.0 * (actual & flagged), 1.0 * actual + flagged)


def macro_f1(y: Any, predicted: Any) -> Floats:
    """The mean F1 of the classes that occur or are predicted, each against the rest."""
    return _mean_over(inputs.classes(y, predicted, name="y and predicted"), f1, y, predicted)


def balanced_accuracy(y: Any, predicted: Any) -> Floats:
    """The mean recall of the classes that occur."""
    return _mean_over(inputs.classes(y, name="y"), recall, y, predicted)


def _mean_over(classes: list[Any], metric: Any, y: Any, predicted: Any) -> Any:
    return sum(metric(y == c, predicted == c) for c in classes) / len(classes)
