"""The door: one call checks a caller's arguments, settles the loss and draws the folds."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import get_tags

from prederr import inputs
from prederr.inputs import Rng, Rows
from prederr.resampling.data import Data, gather
from prederr.resampling.fits import Fits
from prederr.resampling.fitting import draw_seed
from prederr.resampling.folds import Folds, make_folds, ordered_by
from prederr.resampling.kinds import check_refittable, classifies, response
from prederr.resampling.routes import Grid
from prederr.resampling.scoring import Loss, Scorer, settle

_NO_FOLDS: Any = object()


@dataclass(frozen=True, eq=False)
class Task:
    """Checked data with their loss, ready for any model of one kind.

    Attributes
    ----------
    folds
        The folds, if `prepare` was given any.
    seed, rng
        The seed of the models' own randomness, and a generator for any further splits.
    """

    data: Data
    loss: Scorer
    folds: Folds
    seed: int
    rng: np.random.Generator

    def fits(
        self, model: Any, n_jobs: int | None, grid: Grid | None = None, name: str = "fold"
    ) -> Fits:
        """The model's fits to splits of these data."""
        return Fits(model, self.data, self.loss, grid, self.seed, n_jobs, name)

    @property
    def fold(self) -> Rows:
        """The fold of each held-out row, numbered on through the repeats."""
        return np.arange(len(self.folds)).repeat(self.folds.sizes)

    def held_out(self) -> Data:
        """The held-out rows of every fold, end to end. The repeats of a row are one group."""
        data = replace(self.data, X=self.data.y)  # the predictors need not be copied
        if len(self.folds.partitions) > 1 and data.independent:
            data = replace(data, groups=data.units)
        return data.take(self.folds.rows)


def prepare(
    model: Any,
    X: Any,
    y: Any,
    *,
    other: Any = None,
    folds: Any = _NO_FOLDS,
    repeats: int = 1,
    stratify: bool = True,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    loss: Loss = None,
    positive: Hashable = None,
    rng: Rng = None,
    tuning_only: bool = False,
) -> Task:
    """Check the arguments of `cross_validate` and its kin, for a model and perhaps an `other`.

    `folds` may be an earlier task, which is then returned as it is. Folds that are for
    `tuning_only` may do without a rare class.
    """
    if isinstance(folds, Task):
        return folds
    models = [model] if other is None else [model, other]
    classifier = _are_classifiers(models)
    data = replace(gather(X, y, groups, time, gap, folds=folds), y=response(y, classifier))
    inputs.check_spelling(data.y, "y")
    for each in models:
        check_refittable(each)
        if get_tags(each).input_tags.pairwise:
            if data.X.shape[1] != data.n:
                raise ValueError(
                    f"This model needs a column for each row, but X is {data.X.shape}."
                )
            if isinstance(data.X, pd.DataFrame):  # a resample would repeat its columns' names
                data = replace(data, X=data.X.to_numpy())
    score, rng = settle(loss, data.y, classifier, positive), np.random.default_rng(rng)
    if folds is not _NO_FOLDS:
        in_every_fold = isinstance(folds, Integral) and not tuning_only
        folds = make_folds(data, folds, repeats, stratify and classifier, rng)
        data = ordered_by(data, folds)
        if classifier:
            _check_classes(data, score, folds, in_every_fold and folds.first.stratified)
    return Task(data, score, folds, draw_seed(rng), rng)


def prepare_fitted(
    fits: list[Any], X: Any, y: Any, groups: Any, time: Any, loss: Loss, positive: Hashable
) -> tuple[Data, Scorer, list[NDArray[Any]]]:
    """Check held-out rows against fitted models. Gives the data, the loss and the predictions."""
    classifier = _are_classifiers(fits)
    data = replace(gather(X, y, groups, time), y=response(y, classifier))
    labels, known = data.y, [c for fit in fits if classifier for c in getattr(fit, "classes_", [])]
    if known:
        seen, held_out = set(known), set(pd.unique(data.y))
        if held_out - seen and len(held_out & seen) < min(len(seen), 2):
            raise ValueError(
                f"The model was fitted to the labels {inputs.listing(dict.fromkeys(known))}, but "
                f"y holds {inputs.listing(pd.unique(data.y))}. Code both the same way."
            )
        labels = response([*seen, *held_out], True)  # the fits' classes count too
        inputs.check_spelling(labels, "y and the model's classes")
    score, predictions = settle(loss, labels, classifier, positive), []
    for fit in fits:
        # It gets a copy, because a step with copy=False overwrites its rows.
        predicted = score.predict(fit, inputs.in_fitted_order(fit, data.X).copy())
        if score.metric.takes == "labels" and not set(pd.unique(predicted)) <= set(known):
            score.check_coding(data.y, predicted)
        predictions.append(predicted)
    return data, score, predictions


def _are_classifiers(models: list[Any]) -> bool:
    kinds = set(map(classifies, models))
    if len(kinds) > 1:
        raise ValueError("Compare two regressors or two classifiers, not one of each.")
    return kinds.pop()


def _check_classes(data: Data, score: Scorer, folds: Folds, in_every_fold: bool) -> None:
    """Refuse a class that is too rare for these folds."""
    classes = score.classes or []
    y, K = inputs.places(data.y, classes), len(folds.first)
    counts = np.bincount(y)
    if in_every_fold and counts.min() < K < data.n:
        raise ValueError(
            f"The class {classes[counts.argmin()]!r} has {counts.min()} rows, too few for {K} "
            "stratified folds. Use fewer folds, merge it with another class, or pass "
            "stratify=False."
        )
    if score.metric.by_fold and score.metric.influence:  # it ranks the classes within each fold
        for _, test in folds:
            counts = np.bincount(y[test], minlength=len(classes))
            if counts.min() == 0:
                raise ValueError(
                    f"{score.name} is taken fold by fold, and a fold holds out no row of the class "
                    f"{classes[counts.argmin()]!r}. Use fewer folds, or a loss such as 'brier'."
                )
