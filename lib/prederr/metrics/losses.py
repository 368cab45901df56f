"""Loss functions. Each takes the truth first and returns one loss a row.

The prediction may be a single value, which then stands for every row. Where a loss needs a
positive class, booleans, 0/1 and −1/1 have one by default; other labels need ``positive=``.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import xlogy

from prederr import inputs
from prederr.inputs import Floats, Rows
from prederr.metrics.forecasts import is_table, probability_table


def _rowwise(y: Any, predicted: Any) -> Any:
    """The predictions, one for each row of y."""
    inputs.same_rows(y=y, predicted=predicted)
    return np.full(np.size(y), predicted) if np.ndim(predicted) == 0 else predicted


def _pair(y: ArrayLike, predicted: ArrayLike) -> tuple[Floats, Floats]:
    return inputs.numbers(y, "y"), inputs.numbers(_rowwise(y, predicted), "predicted")


def _forecast(
    y: Any, probability: Any, positive: Hashable, classes: Sequence[Any] | None
) -> tuple[Rows, Floats]:
    """The column of the class that occurred, and the probabilities, with a column a class."""
    probability = _rowwise(y, probability)
    if not is_table(probability):
        p = inputs.probabilities(probability, "probability")
        return inputs.is_positive(y, positive).astype(np.intp), np.column_stack([1 - p, p])

    table, y = probability_table(probability, "probability"), inputs.labels(y, "y")
    if classes is None:
        classes = getattr(probability, "columns", range(table.shape[1]))
    column = inputs.places(y, list(classes))
    if not len(classes) == len(set(classes)) == table.shape[1] or column.min() < 0:
        raise ValueError(
            f"The {table.shape[1]} columns of probability are taken to be the classes "
            f"{inputs.listing(classes)}, but y holds {inputs.listing(pd.unique(y))}. "
            "Name the columns in order with classes=, such as a model's classes_."
        )
    return column, table


def squared(y: ArrayLike, predicted: ArrayLike) -> Floats:
    """Squared error, (y − predicted)². The mean is the best prediction.

    Examples
    --------
    >>> squared([1, 2, 6], 3)
    array([4., 1., 9.])
    """
    y, predicted = _pair(y, predicted)
    return (y - predicted) ** 2


def absolute(y: ArrayLike, predicted: ArrayLike) -> Floats:
    """Absolute error, the distance from y to the prediction. The median is the best prediction."""
    y, predicted = _pair(y, predicted)
    return np.abs(y - predicted)


def pinball(y: ArrayLike, predicted: ArrayLike, *, quantile: float) -> Floats:
    """Asymmetric absolute error. The given quantile is the best prediction.

    A unit too low costs `quantile`, and a unit too high costs 1 − `quantile`.

    Examples
    --------
    >>> pinball([10, 10], [8, 12], quantile=0.75)
    array([1.5, 0.5])
    """
    y, predicted = _pair(y, predicted)
    tau = inputs.fraction(quantile, "quantile")
    return np.where(y > predicted, tau * (y - predicted), (1 - tau) * (predicted - y))


def zero_one(y: ArrayLike, predicted: ArrayLike) -> Floats:
    """1 for a wrong class and 0 for the right one, for any number of classes."""
    y, predicted = inputs.labels(y, "y"), inputs.labels(_rowwise(y, predicted), "predicted")
    inputs.shared_classes(y, predicted)
    return (y != predicted).astype(float)


def log_loss(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Hashable = None,
    classes: Sequence[Any] | None = None,
) -> Floats:
    """Cross-entropy: minus the natural log of the probability given to what happened.

    Nothing is clipped, so a confident forecast that turns out wrong costs infinity.

    Parameters
    ----------
    y
        The classes that occurred.
    probability
        The probability of the positive class, or a table with a column for each class.
    positive
        The class that a vector of probabilities is for.
    classes
        The class of each column of a table. By default a data frame's column names, or
        0, 1, 2, ... for an array.

    Examples
    --------
    >>> log_loss(["Yes", "No", "Yes"], [0.5, 0.0, 0.0], positive="Yes").round(3)
    array([0.693, 0.   ,   inf])
    """
    occurred, p = _forecast(y, probability, positive, classes)
    with np.errstate(divide="ignore"):
        return 0 - np.log(p[np.arange(len(p)), occurred])


def brier(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Hashable = None,
    classes: Sequence[Any] | None = None,
) -> Floats:
    """The Brier score, (y − p)² with y coded 0 or 1. The arguments are those of `log_loss`.

    With three or more classes it is the sum of that over the classes, from 0 to 2.

    Examples
    --------
    >>> brier([1, 1], [0.9, 0.7])
    array([0.01, 0.09])
    """
    occurred, p = _forecast(y, probability, positive, classes)
    if p.shape[1] == 2:
        return (occurred - p[:, 1]) ** 2
    return ((np.eye(p.shape[1])[occurred] - p) ** 2).sum(axis=1)


def binomial_deviance(
    y: ArrayLike,
    probability: ArrayLike,
    *,
    positive: Hashable = None,
    classes: Sequence[Any] | None = None,
) -> Floats:
    """The deviance of a class, which is twice `log_loss`."""
    return 2 * log_loss(y, probability, positive=positive, classes=classes)


def poisson_deviance(y: ArrayLike, predicted: ArrayLike) -> Floats:
    """The deviance of a count y with predicted mean μ: 2 [y log(y/μ) − (y − μ)]."""
    y, mu = _pair(y, predicted)
    if y.min() < 0 or mu.min() < 0:
        raise ValueError("Poisson deviance needs counts and predicted means of 0 or more.")
    return 2 * (xlogy(y, y) - xlogy(y, mu) - (y - mu))


@dataclass(frozen=True)
class OnProbability:
    """Marks your own loss as one that wants probabilities from a classifier, not classes.

    Pass ``loss=OnProbability(function)`` to any estimate of error. The function receives y
    coded 0 or 1 and the probability of the positive class, and returns one loss a row.
    """

    function: Callable[[Floats, Floats], ArrayLike]
