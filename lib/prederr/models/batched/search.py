"""The mean response of each row's nearest neighbours, found without measuring every distance."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from prederr.inputs import Floats
from prederr.resampling.routes import BATCH_SIZE


def rounding(X: Floats, distance: Floats) -> Floats:
    """The rounding error in distances from the rows of X. 0.3 − 0.2 and 0.2 − 0.1 are a tie."""
    return 1e-15 * (abs(X).sum(axis=1, keepdims=True) + distance)


class Points:
    """The distinct training points.

    Attributes
    ----------
    X, of_row
        The points, and the one at which each training row lies.
    counts, totals
        How many rows lie at each point, and the sum of their y.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        if not X.size:
            raise ValueError("KNN needs a predictor to measure distance by, but X has no columns.")
        self.X, self.y, self.of_row = X, y, np.arange(len(X))
        if len(np.unique(X[:, 0])) < len(X):  # otherwise no row can repeat another
            self.X, self.of_row = np.unique(X, axis=0, return_inverse=True)
        self.counts, self.totals = np.bincount(self.of_row), np.bincount(self.of_row, y)

    def means(self, X: Floats, ks: Any, left_out: bool = False) -> Floats:
        """The predictions at X, a line for each k. With `left_out`, X is the training rows.

        The rows fill the first k places in order of distance. Tied rows put their mean in each.
        """
        k, means = ks.max(), np.empty((len(X), len(ks)))
        # Search a little past k. If the furthest point found ties for a place, search further.
        searches = [(np.arange(len(X)), k + 2)]
        while searches:
            rows, reach = searches.pop()
            if len(rows) > 1 and 8 * len(rows) * reach > BATCH_SIZE:
                searches += [(half, reach) for half in np.array_split(rows, 2)]
                continue
            distance, points = self._nearest(X[rows], min(reach, len(self.X)))
            counts, totals = self.counts[points], self.totals[points]
            if left_out:
                own = points == self.of_row[rows, None]
                counts, totals = counts - own, totals - own * self.y[rows, None]
            places = np.diff(np.minimum(counts.cumsum(axis=1), k), prepend=0)

            apart = np.diff(distance, prepend=-np.inf) > rounding(X[rows], distance)
            tie = apart.cumsum()  # points at one distance from one row share a number
            tied_totals, tied_counts, tied_places = (
                np.bincount(tie, values.ravel())[tie] for values in (totals, counts, places)
            )
            by_place = (tied_totals / tied_counts.clip(1)).repeat(places.ravel()).reshape(-1, k)
            means[rows] = by_place.cumsum(axis=1)[:, ks - 1] / ks
            unsure = tied_places.reshape(places.shape)[:, -1] > 0
            if unsure.any() and reach < len(self.X):
                searches.append((rows[unsure], 4 * reach))
        return means.T

    def _nearest(self, X: Floats, count: int) -> tuple[Floats, Any]:
        """The distances to each row's nearest points, in order, and those points."""
        n, p = self.X.shape
        if p >= 10 and n < 2 ** (p + 4) and n * X.size > 2e6:
            # In many dimensions a tree prunes nothing. Matrix products are quicker, but less exact.
            from sklearn.neighbors import NearestNeighbors

            rough, points = NearestNeighbors(algorithm="brute").fit(self.X).kneighbors(X, count)
            exact = np.column_stack([np.linalg.norm(self.X[j] - X, axis=1) for j in points.T])
            if np.allclose(rough**2, exact**2, 0, 1e-9 * exact[:, -1:] ** 2):
                return np.sort(exact), np.take_along_axis(points, exact.argsort(), 1)
        return self._tree.query(X, range(1, count + 1))

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.X, leafsize=32, balanced_tree=False)
