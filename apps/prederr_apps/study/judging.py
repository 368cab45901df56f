"""Carry out a design: choose a model, and judge that selection on rows that took no part in it."""

import logging
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

import prederr as pe
from prederr_apps.study import importance
from prederr_apps.study.candidates import Models, NeverNegative
from prederr_apps.study.cases import Cases, predict
from prederr_apps.study.design import FOLDS, Design

log = logging.getLogger("prederr.study")

MODEL = "the model"
MOST_SHUFFLED = 2_500  # held-out rows for permutation importance, over all the folds


def splits(cases: Cases, design: Design, seed: int) -> list[tuple[Cases, Cases]]:
    """The rows to choose and fit on, and the rows to judge on: one such pair, or one a fold."""
    if design.method in ("test set", "forecast"):
        train, test = pe.split(
            np.arange(len(cases.y)), cases.y, test=design.test, stratify=False, rng=seed,
            **cases.for_folds,
        )  # fmt: skip
        return [(cases.take(np.sort(train.rows)), cases.take(np.sort(test.rows)))]
    units = pd.Series(cases.rows if cases.groups is None else cases.groups)
    stratify = bool(cases.classes) and units.groupby(cases.y).nunique().min() >= FOLDS
    fold = pe.cross_validate(
        DummyClassifier() if cases.classes else DummyRegressor(), cases.rows, cases.y, folds=FOLDS,
        stratify=stratify, groups=cases.groups, loss=cases.loss, rng=seed,
    ).predictions["fold"].to_numpy()  # fmt: skip
    return [(cases.take(fold != k), cases.take(fold == k)) for k in np.unique(fold)]


class Verdict(NamedTuple):
    """What a design found. `predicted` and `rises` are indexed by the held-out rows.

    `predicted` has the model's predictions under MODEL, and each baseline's under its name.
    """

    model: Any
    scores: pd.Series
    predicted: dict[str, pd.DataFrame]
    rises: pd.DataFrame


@dataclass(frozen=True)
class Procedure:
    """Prepare the rows, choose among the candidates by cross-validation, and fit the winner."""

    prepare: Any
    candidates: Models
    cases: Cases
    design: Design
    seed: int

    def _pipeline(self, prepare: Any, model: Any) -> Pipeline:
        has_floor = not self.cases.classes and self.cases.y.min() >= 0
        return (NeverNegative if has_floor else Pipeline)([("prepare", prepare), ("model", model)])

    def _choice(self, names: list[str]) -> Any:
        models = [self.candidates[name] for name in names]
        return pe.Tuned(
            Pipeline([("model", models[0])]), over={"model": models}, folds=self.design.inner,
            loss=self.cases.loss, rng=self.seed,
        )  # fmt: skip

    def fit(self, cases: Cases, names: list[str]) -> tuple[Pipeline, pd.Series]:
        """The best of these candidates, fitted to the cases, and the errors that chose it."""
        prepare = clone(self.prepare)
        X = prepare.fit_transform(cases.X, cases.y)
        tuned = self._choice(names).fit(X, cases.y, **cases.for_folds)
        scores = pd.Series(tuned.curve_.table["estimate"].to_numpy(), names)
        return self._pipeline(prepare, tuned.model_["model"]), scores

    def _trial(self, train: Cases, test: Cases, baselines: Models, shuffled: int) -> Verdict:
        model, scores = self.fit(train, list(self.candidates))
        fits = {name: clone(rule).fit(train.X, train.y) for name, rule in baselines.items()}
        predicted = {
            name: predict(fit, test.X, test.classes) for name, fit in {MODEL: model, **fits}.items()
        }
        rises = importance.rises(model, test.sample(shuffled, self.seed), self.seed)
        return Verdict(model, scores, predicted, rises)

    def judge(
        self, pairs: list[tuple[Cases, Cases]], baselines: Models, n_jobs: int | None
    ) -> Verdict:
        """Run on each pair of training and test rows, and deliver a model."""
        log.info("Choosing a model, and predicting held-out rows.")
        trials = Parallel(n_jobs if len(pairs) > 1 else 1)(
            delayed(self._trial)(train, test, baselines, MOST_SHUFFLED // len(pairs))
            for train, test in pairs
        )
        model, scores, predicted, _ = trials[0]
        if len(trials) > 1:
            model, scores = self.fit(self.cases, list(self.candidates))
        elif self.design.method == "forecast":  # which should know the latest rows
            model, _ = self.fit(self.cases, [scores.idxmin()])
        predicted = {
            name: pd.concat(trial.predicted[name] for trial in trials).sort_index()
            for name in predicted
        }
        return Verdict(model, scores, predicted, pd.concat(t.rises for t in trials).sort_index())

    def nested_interval(self, n_jobs: int | None) -> Any:
        log.info("Repeating the whole choice on other folds, for the interval.")
        cases, (first, *others) = self.cases, self.candidates.values()
        whole = self._pipeline(
            self.prepare, self._choice(list(self.candidates)) if others else first
        )
        return pe.cv_interval(
            whole, cases.X, cases.y, folds=FOLDS, repeats=self.design.repeats, groups=cases.groups,
            loss=cases.loss, rng=self.seed, n_jobs=n_jobs,
        )  # fmt: skip
