"""The error of a fitted model on held-out rows, and the difference between two such models."""

from collections.abc import Hashable
from dataclasses import field
from typing import Any

import pandas as pd

from prederr.estimation.evaluation import Difference, Evaluation, assess, contrast
from prederr.resampling import Data, Loss, Scorer, prepare_fitted
from prederr.results import frozen


@frozen
class HoldoutError(Evaluation):
    """An evaluation, with the predictions that were evaluated.

    `predictions` has a line for each row: `y`, `predicted` and, if the metric has one for each
    row, `loss`. Probabilities have a column for each class in place of `predicted`, such as
    `p_Yes`.
    """

    predictions: pd.DataFrame = field(repr=False)


@frozen
class HoldoutComparison(Difference):
    """A difference, whose `first` and `second` have their predictions too."""

    first: HoldoutError
    second: HoldoutError


def holdout_error(
    fitted: Any,
    X: Any,
    y: Any,
    *,
    loss: Loss = None,
    positive: Hashable = None,
    groups: Any = None,
    time: Any = None,
    level: float = 0.95,
) -> HoldoutError:
    """The error of a fitted model on rows that played no part in fitting or choosing it.

    It predicts the rows X, and then does what `evaluate` does, whose parameters it shares. The
    estimate is unbiased for this fit's generalization error. After a `split` by groups or time,
    pass ``groups=test.groups, time=test.time``.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> fitted = DummyRegressor().fit([[0], [1]], [0, 2])
    >>> holdout_error(fitted, [0, 0, 0, 0], [0, 1, 2, 3]).estimate
    1.5
    """
    data, L, predictions = prepare_fitted([fitted], X, y, groups, time, loss, positive)
    return _with_predictions(assess(data, L, level, predictions), data, L, *predictions)


def holdout_compare(
    first: Any,
    second: Any,
    X: Any,
    y: Any,
    *,
    loss: Loss = None,
    positive: Hashable = None,
    groups: Any = None,
    time: Any = None,
    level: float = 0.95,
) -> HoldoutComparison:
    """The difference between two fitted models' errors on the same held-out rows.

    It predicts the rows X with both, and then does what `difference` does.

    Examples
    --------
    >>> from sklearn.dummy import DummyRegressor
    >>> one, zero = DummyRegressor().fit([[0]], [1]), DummyRegressor().fit([[0]], [0])
    >>> holdout_compare(one, zero, [0, 0, 0, 0], [0, 1, 2, 3]).difference
    -2.0
    """
    data, L, both = prepare_fitted([first, second], X, y, groups, time, loss, positive)
    found = contrast(data, L, level, both)
    first = _with_predictions(found.first, data, L, both[0])
    second = _with_predictions(found.second, data, L, both[1])
    return HoldoutComparison(**vars(found) | {"first": first, "second": second})


def _with_predictions(found: Evaluation, data: Data, L: Scorer, predicted: Any) -> HoldoutError:
    table = pd.DataFrame(L.columns(data.y, predicted), data.index)
    return HoldoutError(**vars(found), predictions=table)
