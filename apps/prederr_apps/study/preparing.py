"""Turn a table into numbers for a model. Every step learns from the training rows alone."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler, TargetEncoder, scale

from prederr.inputs import Floats
from prederr_apps.study.checking import CheckedTable

MOST_LEVELS, MOST_FOR_TREES = 30, 100


def outcomes(y: Any, classes: list[Any]) -> Floats:
    """The response as a column of numbers, or as a column of 0 and 1 for each class."""
    values = np.asarray(y)[:, None]
    return (values == np.array(classes, values.dtype) if classes else values).astype(float)


def preparation(data: CheckedTable) -> Any:
    """Impute and scale numbers, one-hot encode common categories, and target encode the rest."""
    numbers = make_pipeline(
        SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True),
        StandardScaler(),
    )
    categories = OneHotEncoder(
        min_frequency=5, max_categories=MOST_LEVELS, handle_unknown="infrequent_if_exist",
        sparse_output=False,
    )  # fmt: skip
    parts = [
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    ]
    # A category's mean would give away a subject's outcome, which a new subject cannot offer.
    if data.groups is None or data.time is not None:
        many = data.table.query("role == 'category' and distinct > @MOST_LEVELS")
        if len(many):
            parts.append((make_pipeline(_target_encoder(data), StandardScaler()), list(many.index)))
    return make_column_transformer(*parts)


def _target_encoder(data: CheckedTable) -> TargetEncoder:
    """Each category's mean outcome. A training row gets it from other folds, never from itself."""
    encoder = TargetEncoder(target_type="auto" if data._classes else "continuous")
    if encoder.random_state is None:  # before scikit-learn 1.9
        return encoder.set_params(random_state=0)
    return encoder.set_params(cv=KFold(5, shuffle=True, random_state=0))


def screened(trees: Any, data: CheckedTable) -> Any:
    """The trees, on only the most promising columns if there are too many for the rows."""
    if data.X.shape[1] <= max(MOST_FOR_TREES, len(data.y) / 10):
        return trees
    return make_pipeline(
        SelectKBest(partial(_promise, classes=data._classes), k=MOST_FOR_TREES), trees
    )


def _promise(X: Floats, y: Any, classes: list[Any]) -> Floats:
    """In proportion to each column's largest correlation with the outcome, straight or squared."""
    Y = scale(outcomes(y, classes))
    return np.max([abs(scale(Z).T @ Y).max(axis=1) for Z in (X, X**2)], axis=0)
