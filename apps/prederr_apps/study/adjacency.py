"""Notice subjects that no column names, from the likeness of adjacent rows."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.preparing import outcomes

BLOCKS, MOST_ROWS, MOST_LOST = 20, 1_500, 0.12


def check(data: CheckedTable) -> None:
    """Ask if a quick forest has far more skill on shuffled folds than on folds of adjacent rows.

    With shuffled folds it can recognise a held-out row's neighbours among its training rows.
    """
    # Each class is cut into blocks by itself, since a table may be sorted by class.
    strata = data.y.groupby(data.y.to_numpy() if data._classes else np.zeros(len(data.y)))
    block, within = divmod(strata.cumcount().to_numpy() * BLOCKS / strata.transform("size"), 1)
    rows = (within < MOST_ROWS / len(data.y)).to_numpy()  # the start of each block will do
    X, Y = data.X[rows].rank(method="dense").fillna(0), outcomes(data.y[rows], data._classes)

    def losses(folds: pd.Series) -> pd.Series:
        forest = ExtraTreesRegressor(30, min_samples_leaf=2, max_features=0.3, random_state=0)
        predicted = cross_val_predict(forest, X, Y.squeeze(), cv=PredefinedSplit(folds))
        squares = (Y - predicted.reshape(Y.shape)) ** 2
        return pd.Series(squares.sum(axis=1) / Y.var(axis=0).sum())

    folds = block[rows] % 5
    adjacent, shuffled = losses(folds), losses(folds.sample(frac=1, random_state=0))
    lost = (adjacent - shuffled).groupby(block.to_numpy()[rows]).mean()
    # On a small table, another draw of the folds alone moves the skill by about 1/√n.
    if lost.mean() > max(MOST_LOST, 3 / len(Y) ** 0.5, 2 * lost.sem()):
        raise ValueError(
            "Do adjacent rows belong to one subject, or follow each other in time? A quick model "
            f"has a skill of {1 - shuffled.mean():.0%} on shuffled folds, but "
            f"{1 - adjacent.mean():.0%} when adjacent rows are held out together. To predict for "
            "new subjects or later times, name their column with groups= or time= (add one if "
            "need be). If the rows are separate cases, say independent=True."
        )
