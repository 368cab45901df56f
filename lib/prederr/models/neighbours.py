"""k nearest neighbours, with ties shared."""

from typing import Any, ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from prederr import inputs
from prederr.inputs import Floats
from prederr.models.batched.search import Points, rounding
from prederr.models.smoother import Smoother, whole_in_range
from prederr.resampling.routes import Grid, Predictor


class KNN(Smoother):
    """The mean response of the k nearest rows, by Euclidean distance.

    Rows tied for the last places share those places' weight equally, so the order of the rows
    never matters. The predictors are not scaled.

    Parameters
    ----------
    k
        From 1 to the number of training rows.

    Examples
    --------
    >>> KNN(k=2).fit([0, 1, 2, 5], [4, 0, 8, 1]).weights([1])
    array([[0.25, 0.5 , 0.25, 0.  ]])
    """

    simpler: ClassVar = {"k": "larger"}

    def __init__(self, k: int = 5) -> None:
        self.k = k

    def _fit(self, grid: Grid) -> None:
        self._k, self._points = _ks(grid, len(self._y)), Points(self._X, self._y)

    def _predict(self, X: Floats) -> Floats:
        return self._points.means(X, self._k)[0]

    def _weights(self, X: Floats) -> Floats:
        distance, k = cdist(X, self._X), self._k
        edge = np.sort(distance)[:, k - 1]  # the distance to the kth nearest row
        tied = abs(distance - edge) <= rounding(X, edge)
        inside = (distance < edge) & ~tied
        share = (k - inside.sum(axis=1)) / tied.sum(axis=1)
        return (inside + tied * share[:, None]) / k

    @property
    def leverage_(self) -> Floats:
        """Each training row's weight in its own fitted value: 1/k, unless more rows share its x."""
        return 1 / np.maximum(self._k, self._points.counts[self._points.of_row])

    @property
    def edf_(self) -> float:
        """The effective degrees of freedom: the sum of the leverages."""
        return float(self.leverage_.sum())

    # The fast route: one search serves every k.

    def _predictor(self, grid: Grid, X: Any, y: Floats) -> Predictor:
        X = inputs.matrix(X)
        return lambda splits: [
            Points(X[train], y[train]).means(X[test], _ks(grid, len(train)))
            for train, test in splits
        ]

    def _left_out(self, grid: Grid, X: Any, y: Floats) -> Floats:
        X = inputs.matrix(X)
        return Points(X, y).means(X, _ks(grid, len(y) - 1), left_out=True)


def _ks(grid: Grid, n: int) -> Any:
    return whole_in_range(grid, "k", 1, n, f" for {n} training rows")
