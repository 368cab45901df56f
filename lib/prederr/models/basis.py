"""Smoothers that project y on an orthonormal basis U and shrink each coordinate."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from prederr import inputs
from prederr.inputs import Floats
from prederr.models.batched.stacks import in_stacks
from prederr.models.smoother import Smoother
from prederr.resampling.routes import BATCH_SIZE, Grid, Predictor

Combine = Callable[[Floats, Floats], Floats]  # from c and X to (the features at X) @ c
Fitted = partial[Floats]  # from X to its predictions, a column for each setting


@dataclass(frozen=True)
class Basis:
    """Functions ``combine(rotation, X)``, whose values U at the training rows are orthonormal.

    The smoother matrix is S = U diag(shrinkage) Uᵀ, and `shrinkage` has a row for each setting.
    """

    combine: Combine
    rotation: Floats
    Uty: Floats
    shrinkage: Floats
    penalties: Any = None

    def U(self, X: Floats) -> Floats:
        """The basis at the rows of X."""
        return self.combine(self.rotation, X)

    def fitted(self) -> Fitted:
        """f̂ = U diag(shrinkage) Uᵀy, as a function of X."""
        return partial(self.combine, self.rotation @ (self.shrinkage * self.Uty).T)

    def leverage(self, X: Floats) -> Floats:
        """hᵢ = Sᵢᵢ at the training rows X: settings by rows."""
        step = BATCH_SIZE // (len(self.Uty) + 1)  # all of U at once could be gigabytes
        blocks = (self.U(X[i : i + step]) for i in range(0, len(X), step))
        return np.hstack([self.shrinkage @ U.T**2 for U in blocks])

    def left_out(self, X: Floats, y: Floats) -> Floats:
        """Leave-one-out predictions, yᵢ − (yᵢ − ŷᵢ)/(1 − hᵢ). NaN where hᵢ is too close to 1."""
        h = self.leverage(X)
        return y - (y - self.fitted()(X).T) / np.where(1 - h > 1e-4, 1 - h, np.nan)


def ridge_basis(
    combine: Combine, R: Floats, Qty: Floats, svd: Sequence[Floats], penalties: Floats
) -> Basis:
    """Ridge regression on features QR, of which the first few are free of the penalty.

    `svd` is U, d and V/d of the rest, R[free:, free:]. Each is shrunk by d²/(d² + penalty).
    """
    U, d, slopes = svd
    free = len(R) - len(U)
    inverse = np.linalg.inv(R[:free, :free])
    rotation = np.zeros((R.shape[1], free + len(d)))
    rotation[:free] = np.hstack([inverse, -inverse @ R[:free, free:] @ slopes])
    rotation[free:, free:] = slopes
    shrinkage = np.ones((len(penalties), free + len(d)))
    shrinkage[:, free:] = d**2 / (d**2 + penalties[:, None])
    return Basis(combine, rotation, np.append(Qty[:free], Qty[free:] @ U), shrinkage, penalties)


class BasisSmoother(Smoother):
    """Penalised least squares. Settings differ only in shrinkage, so one basis serves a grid."""

    _basis: Callable[..., Basis]  # of (grid, X, y)
    _width = 1  # the numbers that `_stack` needs for each row, beside X

    def _fit(self, grid: Grid) -> None:
        self.__dict__.pop("_own", None)
        self._grid = grid
        self._fitted = self._shortcut(grid, self._X, self._y) or self._own.fitted()

    @cached_property
    def _own(self) -> Basis:
        return self._basis(self._grid, self._X, self._y)

    def _predict(self, X: Floats) -> Floats:
        return self._fitted(X)[:, 0]

    def _weights(self, X: Floats) -> Floats:
        basis = self._own
        return basis.U(X) * basis.shrinkage @ basis.U(self._X).T

    @property
    def leverage_(self) -> Floats:
        """Each training row's weight in its own fitted value."""
        return self._own.leverage(self._X)[0]

    @property
    def edf_(self) -> float:
        """The effective degrees of freedom: the sum of the leverages, or of the shrinkages."""
        return float(self._own.shrinkage.sum())

    # The fast route

    def _shortcut(self, grid: Grid, X: Floats, y: Floats) -> Fitted | None:
        """The fit without its basis, where a smoother has a quicker way that is as accurate."""
        return None

    def _stack(self, grid: Grid, X: Floats, y: Floats, new: Floats) -> Floats | None:
        """Likewise for a stack of samples, predicting at their `new` rows. NaN where in doubt."""
        return None

    def _predictor(self, grid: Grid, X: Any, y: Floats) -> Predictor | None:
        def predict(X: Floats, y: Floats, new: Floats) -> Floats:
            found = self._stack(grid, X, y, new)
            if found is None:
                found = np.full((len(X), len(grid), new.shape[1]), np.nan)
            for i in np.flatnonzero(np.isnan(found).any(axis=(1, 2))):
                found[i] = self._basis(grid, X[i], y[i]).fitted()(new[i]).T
            return found

        X = inputs.matrix(X)
        return partial(in_stacks, predict, X, y, X.shape[1] + self._width)

    def _left_out(self, grid: Grid, X: Any, y: Floats) -> Floats | None:
        X = inputs.matrix(X)
        return self._basis(grid, X, y).left_out(X, y)
