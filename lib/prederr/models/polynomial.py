"""Polynomial regression."""

from functools import partial
from typing import ClassVar

import numpy as np

from prederr.inputs import Floats
from prederr.models import rank
from prederr.models.basis import Basis, BasisSmoother
from prederr.models.smoother import whole_in_range
from prederr.resampling.routes import Grid


class Polynomial(BasisSmoother):
    """A polynomial in one predictor, fitted by least squares.

    It works with orthogonal polynomials, so it stays accurate where raw powers of x do not.

    Parameters
    ----------
    degree
        From 0 to one less than the number of distinct x.

    Examples
    --------
    >>> Polynomial(degree=2).fit([2000, 2001, 2002, 2003], [0, 1, 4, 9]).predict([2004])
    array([16.])
    """

    simpler: ClassVar = {"degree": "smaller"}

    def __init__(self, degree: int = 3) -> None:
        self.degree = degree

    def _basis(self, grid: Grid, X: Floats, y: Floats) -> Basis:
        x = self._only_column(X)
        distinct = len(np.unique(x))
        degrees = whole_in_range(grid, "degree", 0, distinct - 1, f" for {distinct} distinct x")

        # Each polynomial is the last one times (x − root), with the root where the last is
        # largest. Such products stay far from dependent, even among a few very remote x.
        P, steps = np.ones((degrees.max() + 1, len(x))), []
        for j in range(1, len(P)):
            root = x[abs(P[j - 1]).argmax()]
            P[j] = P[j - 1] * (x - root)
            size = abs(P[j]).max()
            P[j] /= size
            steps.append((root, size))
        R, Qty = rank.qr(P.T, y)
        kept = np.arange(len(P)) <= degrees[:, None]
        return Basis(partial(_polynomial, steps), np.linalg.inv(R).astype(float), Qty, 1.0 * kept)


def _polynomial(steps: list[tuple[float, float]], c: Floats, X: Floats) -> Floats:
    P = np.ones((len(c), len(X)))
    for j, (root, size) in enumerate(steps):
        P[j + 1] = P[j] * (X[:, 0] - root) / size
    return P.T @ c
