"""Fit one copy of a model, with a seed, and with inner folds that respect groups and time."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.ensemble import (
    StackingClassifier,
    StackingRegressor,
    VotingClassifier,
    VotingRegressor,
)
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import TargetEncoder

from prederr import inputs
from prederr.inputs import Rng
from prederr.resampling.data import Data
from prederr.resampling.folds import make_folds, seeded
from prederr.resampling.kinds import classifies, configured, parts
from prederr.resampling.routes import NoBestFit, Setting

# These hand each of their parts all their rows, in order.
_SAME_ROWS = (
    Pipeline, FeatureUnion, ColumnTransformer, TransformedTargetRegressor,
    VotingClassifier, VotingRegressor,
)  # fmt: skip


def draw_seed(rng: Rng) -> int:
    """One number from `rng`, from which each numbered job makes a random stream of its own."""
    return int(np.random.default_rng(rng).integers(2**63))


def fit(model: Any, data: Data, setting: Setting, seed: Any) -> Any:
    """A copy of the model with this setting, fitted to the data."""
    return Recipe(configured(model, setting), copy=lambda own: own).fit(data, seed)


class Recipe:
    """A model, with what each fit of it needs worked out once.

    Attributes
    ----------
    splits_rows
        Whether it has a use for the rows' groups and times.
    """

    def __init__(self, model: Any, copy: Callable[[Any], Any] = clone) -> None:
        self.model, self._copy = model, copy
        parameters = self.model.get_params()
        named = [(path, path.rpartition("__")[2], value) for path, value in parameters.items()]
        self._unseeded = [
            p for p, name, v in named if v is None and name in ("random_state", "rng")
        ]
        self._splitters = [p for p, name, v in named if name == "cv" and hasattr(v, "split")]
        self._keywords = _keywords(self.model)
        self._has_folds = _has_folds(self.model, parameters)
        self._valid: bool | None = None  # one fit is enough to check the parameters
        self.splits_rows = self._has_folds or bool(self._keywords)

    def fit(self, data: Data, seed: Any) -> Any:
        """A copy, fitted to the data."""
        model = self.copy(data, seed)
        given = {"groups": data.groups, "time": data.time, "gap": data.gap or None}
        labels = {
            key: given[name] for name, key in self._keywords.items() if given[name] is not None
        }
        try:
            # The labels go by their steps' names, which works only while routing is off.
            routing = False if labels else None
            with config_context(
                enable_metadata_routing=routing, skip_parameter_validation=self._valid
            ):
                model.fit(inputs.as_read_by(model, data.X), data.y, **labels)
        except NoBestFit as error:
            error.limit = _ending_in(model, error.limit)
            raise
        self._valid = True
        return model

    def copy(self, data: Data, seed: Any) -> Any:
        """An unfitted copy, with a seed wherever it lacks one, and inner folds for these data."""
        model = self._copy(self.model)
        if self._unseeded or self._splitters:
            generator = np.random.default_rng(seed)
            seeds = generator.integers(2**31, size=len(self._unseeded)).tolist()
            if (
                self._unseeded == ["random_state"]
                and type(model).set_params is BaseEstimator.set_params
            ):
                model.random_state = seeds[0]  # which is all that it would do, far more slowly
            else:
                model.set_params(**dict(zip(self._unseeded, seeds, strict=True)))
            for path in self._splitters:
                model.set_params(**{path: seeded(model.get_params()[path], generator)})
        if self._has_folds and not data.independent:
            _draw_inner_folds(model, data, seed, _last(model))
        return model


def _last(model: Any) -> Any:
    return _last(model.steps[-1][1]) if isinstance(model, Pipeline) else model


def _keywords(model: Any) -> dict[str, str]:
    """Of groups, time and gap, those that the model's `fit` takes, and by what keyword."""
    if isinstance(model, Pipeline):
        step, last = model.steps[-1]
        return {name: f"{step}__{key}" for name, key in _keywords(last).items()}
    taken = signature(model.fit).parameters if hasattr(model, "fit") else ()
    return {name: name for name in ("groups", "time", "gap") if name in taken}


def _has_folds(model: Any, parameters: Any = None) -> bool:
    inside = parts(model if parameters is None else parameters)
    return hasattr(model, "cv") or hasattr(model, "candidates") or any(map(_has_folds, inside))


def _draw_inner_folds(model: Any, data: Data, seed: Any, last: Any, reached: bool = True) -> None:
    """Give folds that respect the data to every part that has a `cv`, or refuse."""
    if hasattr(model, "candidates") and model is last:  # a Tuned does this for its own parts
        return
    cv = model.get_params(deep=False).get("cv", "prefit")
    # An encoder chooses nothing, and must encode the earliest rows too.
    has_folds = not isinstance(cv, str) and (data.time is None or type(model) is not TargetEncoder)
    if hasattr(model, "candidates") or (has_folds and not reached):
        raise ValueError(
            f"{type(model).__name__} makes folds of its own where the groups, the time order or "
            "the copies of a resampled row cannot reach them. Tune with Tuned, around the whole "
            "model or as the last step of a pipeline."
        )
    if (
        has_folds
        and data.time is not None
        and isinstance(model, StackingClassifier | StackingRegressor)
    ):
        raise ValueError(
            "A stack predicts every row from the others, the future among them, so it cannot "
            "respect the time order. Average its members with a voting ensemble."
        )
    if has_folds:
        rng, stratify = np.random.default_rng(seed), classifies(last)
        model.set_params(cv=list(make_folds(data, 5 if cv is None else cv, 1, stratify, rng)))
    for part in parts(model):
        _draw_inner_folds(part, data, seed, last, reached and isinstance(model, _SAME_ROWS))


def _ending_in(model: Any, limit: Any) -> Any:
    """The whole model with `limit` as its last step, or None if that cannot stand for it."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        inner = _ending_in(last, limit)
        return None if inner is None else Pipeline([*model.steps[:-1], (name, inner)])
    return limit if type(limit) is type(model) or hasattr(model, "candidates") else None
