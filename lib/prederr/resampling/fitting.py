"""Fit one copy of a model, with a seed and with inner folds that respect groups and time."""

from inspect import signature
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import compose, config_context, ensemble
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import TargetEncoder

from prederr import inputs
from prederr.inputs import Rng
from prederr.resampling.data import Data
from prederr.resampling.folds import make_folds, seeded
from prederr.resampling.kinds import classifies, configured, parts
from prederr.resampling.routes import NoBestFit, Setting

# These hand each of their parts all their rows, in order.
SAME_ROWS = (
    Pipeline, FeatureUnion, compose.ColumnTransformer, compose.TransformedTargetRegressor,
    ensemble.VotingClassifier, ensemble.VotingRegressor,
)  # fmt: skip
STACKS = ensemble.StackingClassifier, ensemble.StackingRegressor


def draw_seed(rng: Rng) -> int:
    """One number from `rng`, from which each numbered job makes a random stream of its own."""
    return int(np.random.default_rng(rng).integers(2**63))


def fit(model: Any, data: Data, setting: Setting, seed: Any) -> Any:
    """A copy of the model with this setting, fitted to the data."""
    return Recipe(model, setting).fit(data, seed)


class Recipe:
    """A model at one setting, with what each fit of it needs worked out once.

    Attributes
    ----------
    splits_rows
        Whether it has a use for the rows' groups and times.
    """

    def __init__(self, model: Any, setting: Setting) -> None:
        self.setting = setting
        self.model = model = configured(model, setting) if setting else model
        self._unseeded, self._splitters = [], {}
        for path, value in model.get_params().items():
            parameter = path.rpartition("__")[2]
            if parameter in ("random_state", "rng") and value is None:
                self._unseeded.append(path)
            elif parameter == "cv" and hasattr(value, "get_n_splits"):
                self._splitters[path] = value
        self._keywords, self._has_folds = _keywords(model), _has_folds(model)
        self.splits_rows = self._has_folds or bool(self._keywords)
        self._valid: bool | None = None  # one fit is enough to check the parameters

    def copy(self, data: Data, seed: Any) -> Any:
        """An unfitted copy, with a seed wherever it lacks one, and inner folds for these data."""
        model = clone(self.model)
        if self._unseeded or self._splitters:
            rng = np.random.default_rng(seed)
            seeds = {path: int(rng.integers(2**31)) for path in self._unseeded}
            splitters = {path: seeded(cv, rng) for path, cv in self._splitters.items()}
            model.set_params(**seeds, **splitters)
        if self._has_folds and not data.independent:
            _draw_inner_folds(model, data, seed, _last(model))
        return model

    def fit(self, data: Data, seed: Any) -> Any:
        """A copy, fitted to the data."""
        model = self.copy(data, seed)
        known = {"groups": data.groups, "time": data.time, "gap": data.gap or None}
        given = {
            key: known[name] for name, key in self._keywords.items() if known[name] is not None
        }
        routing = False if given else None  # they go by their steps' names, which needs it off
        try:
            with config_context(
                enable_metadata_routing=routing, skip_parameter_validation=self._valid
            ):
                model.fit(inputs.as_read_by(model, data.X), data.y, **given)
        except NoBestFit as error:
            error.limit = _ending_in(model, error.limit)
            raise
        self._valid = True
        return model


def _last(model: Any) -> Any:
    return _last(model[-1]) if isinstance(model, Pipeline) else model


def _keywords(model: Any) -> dict[str, str]:
    """Of groups, time and gap, those that the model's `fit` takes, and by what keyword."""
    if isinstance(model, Pipeline):
        step, last = model.steps[-1]
        return {name: f"{step}__{key}" for name, key in _keywords(last).items()}
    taken = signature(model.fit).parameters if hasattr(model, "fit") else ()
    return {name: name for name in ("groups", "time", "gap") if name in taken}


def _is_tuner(model: Any) -> bool:
    """Whether the model draws folds for itself and for each of its candidates, as `Tuned` does."""
    return hasattr(model, "candidates")


def _has_folds(model: Any) -> bool:
    return hasattr(model, "cv") or _is_tuner(model) or any(map(_has_folds, parts(model)))


def _draw_inner_folds(model: Any, data: Data, seed: Any, last: Any, reached: bool = True) -> None:
    """Give folds that respect the data to every part that has a `cv`, or refuse."""
    if _is_tuner(model) and model is last:  # its `fit` is handed the groups and times
        return
    cv, timed = model.get_params(deep=False).get("cv", "prefit"), data.time is not None
    # An encoder chooses nothing, and must encode the earliest rows too.
    has_folds = not isinstance(cv, str) and not (timed and isinstance(model, TargetEncoder))
    if _is_tuner(model) or (has_folds and not reached):
        raise ValueError(
            f"{type(model).__name__} makes folds of its own where the groups, the time order or "
            "the copies of a resampled row cannot reach them. Tune with Tuned, around the whole "
            "model or as the last step of a pipeline."
        )
    if has_folds:
        if timed and isinstance(model, STACKS):
            raise ValueError(
                "A stack predicts every row from the others, the future among them, so it cannot "
                "respect the time order. Average its members with a voting ensemble."
            )
        rng = np.random.default_rng(seed)
        model.set_params(cv=list(make_folds(data, cv or 5, 1, classifies(last), rng)))
    for part in parts(model):
        _draw_inner_folds(part, data, seed, last, reached and isinstance(model, SAME_ROWS))


def _ending_in(model: Any, limit: Any) -> Any:
    """The whole model with `limit` as its last step, or None if that cannot stand for it."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        inner = _ending_in(last, limit)
        return None if inner is None else Pipeline([*model.steps[:-1], (name, inner)])
    return limit if type(limit) is type(model) or _is_tuner(model) else None


class FitFailed(ValueError):
    """One fit of many failed. It is never dropped from an average."""


def failure(recipe: Recipe, where: str, X: Any, X_test: Any, error: Exception) -> FitFailed:
    """The model's own error, with the split, the setting and any columns that may be the cause."""
    at = "".join(f", {name}={shorten(repr(value), 80)}" for name, value in recipe.setting.items())
    message = (
        f"{type(recipe.model).__name__} failed on {where}{at} ({X.shape[0]} training rows). "
        f"{type(error).__name__}: {error}"
    )
    if isinstance(error, FitFailed) or sparse.issparse(X):  # inner folds have named the columns
        return FitFailed(message)
    train, test = pd.DataFrame(X).infer_objects(), pd.DataFrame(X_test)
    if (missing := train.isna().any() | test.isna().any()).any():
        message += (
            f"\nX has missing values: see {inputs.listing(train.columns[missing])}. If the model "
            "cannot take them, start its pipeline with an imputer such as SimpleImputer."
        )
    text = train.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    for name in text:
        if unseen := sorted(set(test[name].dropna().map(str)) - set(text[name].map(str))):
            message += (
                f"\nColumn {name!r} holds {inputs.listing(unseen, 3)}, which the training rows "
                "lack. OneHotEncoder(handle_unknown='ignore') copes with that."
            )
    if not text.empty:
        message += f"\nX has text, which most models need encoded: see {inputs.listing(text)}."
    return FitFailed(message)
