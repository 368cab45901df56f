"""The baselines and the models that a study compares, as scikit-learn estimators."""

import warnings
from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

import prederr as pe
from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.design import MANY_ROWS, Design, outputs
from prederr_apps.study.history import LAST
from prederr_apps.study.preparing import preparation, screened

Models = dict[str, Any]
Rules = Mapping[str, list[str]]  # for each simple forecast, the columns that hold it


def _on(columns: Sequence[str], model: Any) -> Pipeline:
    return make_pipeline(FunctionTransformer(itemgetter(list(columns))), model)


class NeverNegative(Pipeline):
    """A pipeline for a response that cannot be below 0."""

    def predict(self, X: Any, **params: Any) -> Any:
        return np.maximum(super().predict(X, **params), 0)


class Change(RegressorMixin, BaseEstimator):
    """Predict a column's value, plus the change from it that a model expects, if there is one."""

    def __init__(self, column: str, model: Any = None) -> None:
        self.column, self.model = column, model

    def fit(self, X: pd.DataFrame, y: Any) -> "Change":
        change = y - X[self.column].to_numpy()
        self.model_ = None if self.model is None else clone(self.model).fit(X, change)
        return self

    def predict(self, X: pd.DataFrame) -> Any:
        return X[self.column].to_numpy() + (0 if self.model_ is None else self.model_.predict(X))


def baselines(data: CheckedTable, rules: Rules) -> Models:
    """The predictions that need no predictor. For classes, a rule gives the odds that follow it."""
    if data.task == "regression":
        return {"the mean": DummyRegressor(), **{k: Change(c) for k, (c,) in rules.items()}}
    learnt = {name: _on(columns, _linear(data, 0.1)) for name, columns in rules.items()}
    return {"the classes' shares": DummyClassifier(), **learnt}


def _linear(data: CheckedTable, penalty: float) -> Any:
    if data.task == "regression":
        return pe.Ridge(penalty=penalty)
    return LogisticRegression(C=1 / penalty, max_iter=2_000)


def _boosted(data: CheckedTable, depth: int, trees: int) -> Any:
    regression = data.task == "regression"
    Boosted = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
    model = Boosted(
        max_depth=depth, max_iter=trees, learning_rate=0.15, min_samples_leaf=10,
        l2_regularization=0 if regression else 1, early_stopping=False,
    )  # fmt: skip
    return screened(model, data)


def _shapes(data: CheckedTable, design: Design) -> list[tuple[int, int]]:
    """The depths and numbers of trees to try: fewer where the design makes many or long fits."""
    if design.method == "nested interval":
        return [(3, 40)]
    if len(data.y) < MANY_ROWS:
        return [(2, 60), (5, 60)]
    if design.method == "cross-validation":
        return [(3, 60)]
    return [(2, 60), (5, 200)] if outputs(data) == 1 else [(5, 60)]


def standard(data: CheckedTable, design: Design, rules: Rules) -> tuple[Any, Models]:
    """A first step that all share, and the baselines, linear models and boosted trees after it."""
    penalties = (100, 10, 1) if data.task == "regression" else (100, 3, 0.1)
    models = {f"linear, penalty {p}": _linear(data, p) for p in penalties}
    for depth, trees in _shapes(data, design):
        models[f"boosted trees, depth {depth}"] = _boosted(data, depth, trees)
    if not rules:
        return preparation(data), baselines(data, rules) | models
    models = {name: make_pipeline(preparation(data), model) for name, model in models.items()}
    if data.task == "regression":  # trees cannot follow a trend, but can predict a change
        (last,) = rules[LAST]
        models |= {f"{name}, of the change": Change(last, model) for name, model in models.items()}
    return FunctionTransformer(), baselines(data, rules) | models


def own(data: CheckedTable, models: Any, rules: Rules) -> tuple[Any, Models]:
    """The same for the caller's models. One that cannot take the table as it is has it prepared."""
    if not isinstance(models, Mapping):
        several = list(models) if isinstance(models, list | tuple) else [models]
        names = [f"{' '.join(repr(model).split()):.60}" for model in several]
        if len(set(names)) < len(names):
            names = [f"{number}. {name}" for number, name in enumerate(names, 1)]
        models = dict(zip(names, several, strict=True))
    if not models or data.X.empty:
        raise ValueError("models= needs at least one model, and a table with a predictor.")
    found = {}
    for name, model in models.items():
        if not hasattr(model, "fit") or isinstance(model, type):
            raise ValueError(f"models= takes estimators, such as Ridge(), and not {model!r:.60}.")
        if is_classifier(model) != (data.task == "classification"):
            raise ValueError(f"This is a study of {data.task}, and {name} is no model for that.")
        if is_classifier(model) and not hasattr(model, "predict_proba"):
            raise ValueError(
                f"A study judges probabilities, and {name} has no predict_proba. Wrap it in "
                "CalibratedClassifierCV."
            )
        ready = _ready(model, data, name)
        found[str(name)] = _on(list(data.X), ready) if rules else ready
    return FunctionTransformer(), found


def _ready(model: Any, data: CheckedTable, name: str) -> Any:
    """The model, after the preparation if a trial shows that it cannot take text or blanks."""
    if not data.X.isna().any(axis=None) and "category" not in data.table["role"].array:
        return model
    errors = []
    for form in (model, make_pipeline(preparation(data), model)):
        try:
            with warnings.catch_warnings(action="ignore"):
                clone(form).fit(data.X, data.y)
            return form
        except (ValueError, TypeError) as error:  # any other fault comes back in the real fits
            errors.append(error)
    raise ValueError(
        f"{name} cannot be fitted to the table as it is: {errors[0]}\n"
        f"Nor with its text encoded and its missing values imputed: {errors[1]}"
    )
