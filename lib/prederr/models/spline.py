"""The natural cubic smoothing spline."""

from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from scipy.interpolate import PPoly
from scipy.linalg import cholesky_banded, solve_banded

from prederr.inputs import Floats
from prederr.models import rank
from prederr.models.basis import Basis, BasisSmoother, ridge_basis
from prederr.models.batched import spline_kernel
from prederr.models.smoother import in_range
from prederr.resampling.routes import Grid

MOST_KNOTS = 250


class SmoothingSpline(BasisSmoother):
    """The function that minimises Σ (yᵢ − f(xᵢ))² + penalty · ∫ f″(x)² dx.

    It is cubic between the distinct x, its knots, and linear outside them. Up to 250 distinct x
    the fit is exact. Past that it keeps 250 knots, evenly spaced in rank, which matters little
    unless the edf is above about 50. Leave-one-out at a given penalty then holds those knots
    fixed, as R's ``smooth.spline`` does. Values of x within 10⁻¹² of their range share a knot.

    Parameters
    ----------
    edf
        The effective degrees of freedom: from 2, a straight line, to the number of knots.
    penalty
        The penalty on the scale of x, in place of `edf`.

    Attributes
    ----------
    penalty_
        The penalty of the fit, however it was set.

    Examples
    --------
    >>> x, y = [0, 1, 2, 3, 4], [0, 2, 1, 3, 0]
    >>> spline = SmoothingSpline(edf=3).fit(x, y)
    >>> round(SmoothingSpline(penalty=spline.penalty_).fit(x, y).edf_, 6)
    3.0
    """

    simpler: ClassVar = {"edf": "smaller", "penalty": "larger"}

    def __init__(self, edf: float | None = None, penalty: float | None = None) -> None:
        self.edf = edf
        self.penalty = penalty

    @property
    def penalty_(self) -> float:
        return self._own.penalties.item() * np.ptp(self._X) ** 3

    def _basis(self, grid: Grid, X: Floats, y: Floats) -> Basis:
        """The spline is ridge regression on a free straight line and curves of unit roughness."""
        x = self._only_column(X)
        low, width = x.min(), np.ptp(x)
        if width == 0:
            raise ValueError(f"A spline needs two distinct x, but every x is {low:g}.")
        curves = _curves((_knots(x) - low) / width)
        R, Qty = rank.qr(*_condensed(curves, (x - low) / width, y))
        U, d, Vt = np.linalg.svd(R[2:, 2:])
        spline = partial(_spline, low, width, curves)
        return ridge_basis(spline, R, Qty, (U, d, Vt.T / d), _penalties(grid, d**2, width))

    # The fast route

    _width = MOST_KNOTS

    def _stack(self, grid: Grid, X: Floats, y: Floats, new: Floats) -> Floats | None:
        _, n, p = X.shape
        small = 3 < n <= MOST_KNOTS and n * new.shape[1] < 2**15
        if small and p == 1 and np.ptp(X, axis=1).all():
            return spline_kernel.predict(X[..., 0], y, new[..., 0], partial(_penalties, grid))
        return None

    def _left_out(self, grid: Grid, X: Any, y: Floats) -> Floats | None:
        """The leverage shortcut holds at a fixed penalty. At a fixed edf, the penalty moves."""
        if any(setting["edf"] is not None for setting in grid):
            return None
        return super()._left_out(grid, X, y)


def _knots(x: Floats) -> Floats:
    """The distinct x, thinned evenly in rank if there are too many."""
    x = np.unique(x)
    x = x[np.diff(x, prepend=-np.inf) > 1e-12 * np.ptp(x)]
    return x[np.linspace(0, len(x) - 1, min(len(x), MOST_KNOTS)).round().astype(int)]


def _curves(knots: Floats) -> PPoly:
    """1, x, and natural splines such that Σ βⱼ curveⱼ has roughness ∫ f″² = ‖β‖².

    A natural spline's f″ is linear between the knots and 0 at both ends. Building f from f″ by
    integration stays accurate however close the knots are.
    """
    h = np.diff(knots)
    root = cholesky_banded([h[:-1] / 6, (h[:-1] + h[1:]) / 3])  # of the roughness, in terms of f″
    breaks = np.concatenate([[-1], knots, [2]])  # with a linear piece beyond each end
    bend = np.zeros((len(breaks), len(knots)))  # f″: a row for each break, a column for each curve
    bend[2:-2, 2:] = solve_banded((0, 1), root, np.eye(len(h) - 1))
    gradient = np.diff(bend, axis=0) / np.diff(breaks)[:, None]
    pieces = PPoly([gradient, bend[:-1]], breaks).antiderivative(2).c
    pieces[3, :, 0], pieces[2, :, 1], pieces[3, :, 1] = 1, 1, breaks[:-1]  # 1 and x
    return PPoly(pieces, breaks)


def _spline(low: float, width: float, curves: PPoly, c: Floats, X: Floats) -> Floats:
    return PPoly(np.tensordot(curves.c, c, 1), curves.x)((X[:, 0] - low) / width)


def _condensed(curves: PPoly, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The curves at x, and y; or fewer rows with the same sums of products, and so the same fit.

    Between two knots every curve is a cubic, so four rows can stand for all the rows there.
    """
    if len(x) <= 8 * len(curves.x) + 100:
        return curves(x), y
    order = x.argsort()
    x, y, features, responses = x[order], y[order], [], []
    for j, (start, stop) in enumerate(pairwise(x.searchsorted(curves.x))):
        R, Qty = rank.qr(np.vander(x[start:stop] - curves.x[j], 4), y[start:stop])
        features.append(R @ curves.c[:, j])
        responses.append(Qty)
    return np.vstack(features), np.hstack(responses)


def _penalties(grid: Grid, d: Floats, width: Any) -> Floats:
    """Each setting's penalty for x of range 1, given the eigenvalues d in falling order."""
    if any((setting["edf"] is None) == (setting["penalty"] is None) for setting in grid):
        raise ValueError("Give SmoothingSpline an edf or a penalty, and not both.")
    if grid[0]["edf"] is None:
        return in_range(grid, "penalty", 0) / width**3
    knots = d.shape[-1] + 2
    edf = in_range(grid, "edf", 2, knots, f" for {knots} knots (distinct x)")
    return spline_kernel.penalties_for(edf - 2, d)  # Σ d/(d + penalty) = edf − 2
