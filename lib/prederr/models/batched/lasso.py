"""scikit-learn's lasso and elastic net along a grid of penalties, each fit starting at the last."""

from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.linear_model import ElasticNet, enet_path
from sklearn.utils import check_array

from prederr.inputs import Floats, Rows
from prederr.resampling.routes import Grid, Predictor


def predictor(model: ElasticNet, grid: Grid, X: Any, y: Floats) -> Predictor | None:
    """The route for a grid of alpha and l1_ratio. It equals refitting to within the model's tol."""
    own = model.get_params()
    values = [[setting["alpha"], setting.get("l1_ratio", 1)] for setting in grid]
    varied = {name for setting in grid for name in own if setting[name] is not own[name]}
    if len(grid) == 1 or varied - {"alpha", "l1_ratio"} or model.selection != "cyclic":
        return None
    positive = (isinstance(v, Real) and 0 < float(v) < np.inf for pair in values for v in pair)
    if sparse.issparse(X) or not all(positive):
        return None
    X = check_array(X, dtype=float)
    alphas, ratios = np.array(values, float).T

    def predict(train: Rows, test: Rows) -> Floats:
        centre, level = (model.fit_intercept * each[train].mean(axis=0) for each in (X, y))
        rows, slopes = np.asfortranarray(X[train] - centre), np.empty((len(grid), len(centre)))
        gram = len(rows) > len(centre) and rows.T @ rows  # False for a wide table
        for ratio in set(ratios):
            at = np.flatnonzero(ratios == ratio)
            at = at[np.argsort(-alphas[at])]  # the order in which the path comes back
            _, path, _ = enet_path(
                rows, y[train] - level, l1_ratio=ratio, alphas=alphas[at],
                precompute=gram, Xy=(y[train] - level) @ rows, check_input=False,
                positive=model.positive, tol=model.tol, max_iter=model.max_iter,
            )  # fmt: skip
            slopes[at] = path.T
        return level + slopes @ (X[test] - centre).T

    return lambda splits: [predict(*split) for split in splits]
