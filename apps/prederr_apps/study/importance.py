"""Which predictors a model relies on, and whether any is suspiciously good alone."""

from operator import sub
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import prederr as pe
from prederr.inputs import Floats
from prederr_apps.study.cases import Cases, predict
from prederr_apps.study.preparing import outcomes

CELLS_AT_ONCE = 1_000_000


def rises(model: Any, test: Cases, seed: int) -> pd.DataFrame:
    """For each held-out row and each predictor, the rise in loss when that column is shuffled."""
    rng = np.random.default_rng(seed)
    X, Y, n = test.X, outcomes(test.y, test.classes), len(test.y)

    def losses(copies: pd.DataFrame) -> Floats:
        predicted = predict(model, copies, test.classes).to_numpy().reshape(-1, *Y.shape)
        # The Brier score of two classes counts only one of them.
        return np.sum((Y - predicted) ** 2, axis=2) / (2 if len(test.classes) == 2 else 1)

    names = [name for name in X if not name.startswith(" ")]  # which leaves out a series' history
    shuffles = np.clip(20_000 // X.size, 1, 5)
    waiting, at_once, found = names * shuffles, CELLS_AT_ONCE // X.size + 1, [np.empty((0, n))]
    for start in range(0, len(waiting), at_once):  # one call predicts many shuffled copies
        batch = waiting[start : start + at_once]
        copies = X.iloc[np.tile(np.arange(n), len(batch))].copy()
        for k, name in enumerate(batch):
            copies.iloc[k * n : (k + 1) * n, X.columns.get_loc(name)] = rng.permutation(X[name])
        found.append(losses(copies))
    rise = (np.vstack(found) - losses(X)).reshape(shuffles, len(names), n).mean(axis=0)
    return pd.DataFrame(rise.T, X.index, names)


def table(rises: pd.DataFrame, cases: Cases) -> pd.DataFrame:
    """Permutation importance: each predictor's mean rise with its 95% interval, largest first."""
    cases, lines = cases.take(np.isin(cases.rows, rises.index)), []
    for _, rise in rises.items():
        # With the difference from 0 as the loss, this is an interval for the mean rise.
        found = cases.evaluate(rise.to_numpy(), np.zeros(len(rise)), sub)
        lines.append([found.estimate, found.low, found.high])
    table = pd.DataFrame(lines, rises.columns, ["estimate", "low", "high"])
    return table.sort_values("estimate", ascending=False, kind="stable")


def alone(cases: Cases, names: pd.Index, folds: int, seed: int) -> pd.Series:
    """The skill of each predictor by itself: of a small tree or, for a number, of a line.

    In a forecast the series' history is given too, and the skill is over that of the history.
    """
    cases = cases.sample(4_000, seed)
    Tree = DecisionTreeClassifier if cases.classes else DecisionTreeRegressor
    tree = Tree(max_leaf_nodes=16, min_samples_leaf=5, random_state=0)
    history = cases.X.filter(regex="^ ").to_numpy(float)

    def error(column: pd.Series) -> float:
        if column.dtype == object:
            values = [column == level for level in column.value_counts().index[:30]]
        else:
            values = [column.fillna(0)]
        X = np.column_stack([column.isna(), *values, history])
        return min(
            pe.cross_validate(
                model, X, cases.y, folds=min(folds, 3), loss=cases.loss, rng=seed, stratify=False,
                **cases.for_folds,
            ).estimate
            for model in ([tree] if cases.classes else [tree, LinearRegression()])
        )  # fmt: skip

    errors = pd.Series({name: error(cases.X[name]) for name in names}, dtype=float, name="skill")
    return (1 - errors / error(pd.Series(0, cases.X.index))).sort_values(ascending=False)
