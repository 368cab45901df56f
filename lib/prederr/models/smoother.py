"""What linear smoothers share: each prediction is a weighted sum of the responses."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from prederr import inputs
from prederr.inputs import Floats
from prederr.resampling.routes import Grid


class Smoother(RegressorMixin, BaseEstimator):
    """A scikit-learn regressor whose prediction at x is Σ w(x, xᵢ) yᵢ, with weights free of y.

    Its `simpler` says of each parameter whether "smaller" or "larger" values give a simpler model.
    """

    columns_: Any

    # Each smoother supplies these, for arrays that have been checked.
    _fit: Callable[..., None]
    _predict: Callable[..., Floats]
    _weights: Callable[..., Floats]

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to the predictors X and the response y. A vector X is one predictor."""
        self._X, self._y = inputs.matrix(X).copy(), inputs.numbers(y, "y").copy()
        inputs.same_rows(X=X, y=y)
        self._fit([self.get_params()])
        inputs.remember_columns(self, X)
        return self

    def predict(self, X: Any) -> Floats:
        """The predictions at the rows of X."""
        return self._predict(self._new_rows(X))

    def weights(self, X: Any) -> Floats:
        """The weights w(x, xᵢ): a row for each row x of X, and a column for each training row."""
        return self._weights(self._new_rows(X))

    def _new_rows(self, X: Any) -> Floats:
        """The numbers in X, which must have the columns of the fit."""
        check_is_fitted(self)
        given, known = inputs.column_names(X), self.columns_
        if given is not None and known is not None and not given.equals(known):
            raise ValueError(
                f"X has the columns {inputs.listing(given)}, but the model was fitted to "
                f"{inputs.listing(known)}, in that order."
            )
        table = inputs.matrix([X] if np.isscalar(X) else X)
        inputs.check_width(self, table)
        return table

    def _only_column(self, X: Floats) -> Floats:
        if X.shape[1] != 1:
            raise ValueError(f"{type(self).__name__} takes one predictor, but X has {X.shape[1]}.")
        return X[:, 0]


def in_range(grid: Grid, name: str, low: float, high: float = np.inf, why: str = "") -> Floats:
    """A parameter's values along the grid, refused unless all are from `low` to `high`."""
    values = [setting[name] for setting in grid]
    for value in values:
        if isinstance(value, bool) or not (isinstance(value, Real) and low <= float(value) <= high):
            allowed = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
            raise ValueError(f"{name} must be a number {allowed}{why}, not {value!r}.")
    return np.array(values, dtype=float)


def whole_in_range(grid: Grid, name: str, low: int, high: int, why: str) -> Any:
    """As `in_range`, for a parameter that counts something."""
    values = in_range(grid, name, low, high, why).tolist()
    return np.array([inputs.count(value, name, low) for value in values])
