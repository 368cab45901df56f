"""Least squares and ridge regression."""

from functools import partial
from typing import Any, ClassVar

import numpy as np

from prederr import inputs
from prederr.inputs import Floats
from prederr.models import rank
from prederr.models.basis import Basis, BasisSmoother, Fitted, ridge_basis
from prederr.models.batched.normal_equations import NormalEquations
from prederr.models.smoother import in_range
from prederr.resampling.routes import Grid, Predictor


class Linear(BasisSmoother):
    """Minimises RSS + penalty · ‖β‖², with the intercept free."""

    @property
    def coef_(self) -> Floats:
        """The slopes β, one for each column of X."""
        c = self._fitted.args[-1]  # the last argument that `_plane` was given
        return c[len(c) - self._X.shape[1] :, 0]

    @property
    def intercept_(self) -> float:
        """The prediction where every predictor is 0."""
        return float(self._predict(0 * self._X[:1])[0])

    def _basis(self, grid: Grid, X: Floats, y: Floats) -> Basis:
        free, penalties = _ridge(grid)
        n, centre = len(X), free * X.mean(axis=0)
        R, Qty = rank.qr(np.hstack([np.ones((n, free)), X - centre]), y)
        svd = rank.svd(R[free:, free:], np.linalg.norm(X, axis=0), n, penalties)
        return ridge_basis(partial(_plane, centre), R, Qty, svd, penalties)

    # The fast route. It does not serve a grid that has fits with and without an intercept.

    def _shortcut(self, grid: Grid, X: Floats, y: Floats) -> Fitted | None:
        equations = NormalEquations(X, y, *_ridge(grid))
        c = np.vstack([equations.level[: equations.intercept], equations.slopes()])
        return None if np.isnan(c).any() else partial(_plane, equations.centre[0], c)

    def _stack(self, grid: Grid, X: Floats, y: Floats, new: Floats) -> Floats:
        equations = NormalEquations(X, y, *_ridge(grid))
        return equations.level + equations.slopes().mT @ (new - equations.centre).mT

    def _predictor(self, grid: Grid, X: Any, y: Floats) -> Predictor | None:
        return None if _mixed(grid) else super()._predictor(grid, X, y)

    def _left_out(self, grid: Grid, X: Any, y: Floats) -> Floats | None:
        if _mixed(grid):
            return None
        if X.shape[1] < len(y):
            return super()._left_out(grid, X, y)
        residuals = NormalEquations(inputs.matrix(X), y, *_ridge(grid)).left_out()
        return None if residuals is None else y - residuals


def _plane(centre: Floats, c: Floats, X: Floats) -> Floats:
    """β₀ + (x − centre)ᵀβ at each row x. Each column of c holds β₀, if there is one, and then β."""
    free = len(c) - len(centre)
    return c[:free].sum(axis=0) + (X - centre) @ c[free:]


def _ridge(grid: Grid) -> tuple[int, Floats]:
    """How many intercepts there are, 0 or 1, and each setting's penalty."""
    intercept = grid[0]["intercept"]
    if intercept not in (True, False):
        raise ValueError(f"intercept must be True or False, not {intercept!r}.")
    return int(intercept), in_range([{"penalty": 0} | setting for setting in grid], "penalty", 0)


def _mixed(grid: Grid) -> bool:
    return len({setting["intercept"] for setting in grid}) > 1


class LeastSquares(Linear):
    """Linear regression by least squares.

    If many β fit equally well, as when p > n, it takes the one of least norm. It refuses columns
    that only rounding makes dependent, such as the first six powers of a year: use `Polynomial`.

    Parameters
    ----------
    intercept
        Whether to fit an intercept. It does not count in the norm.

    Examples
    --------
    >>> line = LeastSquares().fit([0, 1, 2], [1, 3, 5])
    >>> line.predict([3]), line.leverage_.round(2)
    (array([7.]), array([0.83, 0.33, 0.83]))
    """

    simpler: ClassVar = {"intercept": "smaller"}

    def __init__(self, intercept: bool = True) -> None:
        self.intercept = intercept


class Ridge(Linear):
    """Ridge regression: minimises RSS + penalty · ‖β‖².

    The predictors are not scaled. To scale them, put a ``StandardScaler`` before it in a pipeline.

    Parameters
    ----------
    penalty
        At least 0, which gives least squares.
    intercept
        Whether to fit an intercept. It is never penalised.

    Examples
    --------
    >>> Ridge(penalty=2).fit([0, 1, 2], [1, 3, 5]).coef_
    array([1.])
    """

    simpler: ClassVar = {"penalty": "larger", "intercept": "smaller"}

    def __init__(self, penalty: float = 1.0, intercept: bool = True) -> None:
        self.penalty = penalty
        self.intercept = intercept
