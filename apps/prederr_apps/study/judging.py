"""Carry out a design: choose a model, and judge the choosing on rows that took no part in it."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.pipeline import Pipeline

import prederr as pe
from prederr.inputs import Floats
from prederr_apps.study.candidates import Models
from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.design import Design, Method

log = logging.getLogger("prederr.study")


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows of the table. `rows` are their positions in it, and `groups` are numbered."""

    rows: Any
    X: pd.DataFrame
    y: Any
    groups: Any
    time: Any

    @classmethod
    def of(cls, data: CheckedTable, X: pd.DataFrame) -> "Cases":
        groups = None if data.groups is None else pd.factorize(data.groups)[0]
        time = None if data.time is None else data.time.to_numpy()
        return cls(np.arange(len(X)), X.reset_index(drop=True), data.y.to_numpy(), groups, time)

    def take(self, rows: Any) -> "Cases":
        rest = (None if v is None else v[rows] for v in (self.y, self.groups, self.time))
        return Cases(self.rows[rows], self.X.iloc[rows], *rest)

    @property
    def for_folds(self) -> dict[str, Any]:
        """A panel's folds go by time alone: the forecast is for the subjects that it has."""
        return {"groups": self.groups} if self.time is None else {"time": self.time}

    @property
    def for_intervals(self) -> dict[str, Any]:
        return {"groups": self.groups, "time": self.time}


@dataclass(frozen=True, eq=False)
class Verdict:
    """What a design found. Predictions are numbers, or a frame with a column for each class."""

    error: Any
    tuned: Any
    model: Any
    training: Cases
    held_out: Cases
    predicted: Any
    by_baseline: dict[str, Any]


@dataclass(frozen=True)
class Judge:
    """A design, with the loss, the classes in order if there are any, and the seed."""

    design: Design
    loss: str
    classes: list[Any]
    seed: int
    n_jobs: int | None

    def split(self, cases: Cases) -> tuple[Cases, Cases]:
        """The rows to choose and fit on, and the rows to judge on."""
        if self.design.method in (Method.NESTED_INTERVAL, Method.CROSS_VALIDATION):
            return cases, cases
        parts = pe.split(
            cases.rows,
            cases.y,
            test=self.design.test,
            stratify=False,
            rng=self.seed,
            **cases.for_folds,
        )
        return cases.take(parts[0].rows), cases.take(parts[1].rows)

    def run(self, cases: Cases, shared: Any, models: Models, baselines: Models) -> Verdict:
        training, held_out = self.split(cases)
        first, *others = models.values()
        choice = pe.Tuned(
            Pipeline([("model", first)]), over={"model": [first, *others]},
            folds=self.design.inner, loss=self.loss, rng=self.seed,
        )  # fmt: skip
        procedure = Pipeline([("prepare", shared), ("choose", choice if others else first)])
        log.info("Comparing the candidates on %s rows.", f"{len(training.y):,}")
        tuned, model = _fit(shared, choice, training)

        log.info("Predicting %s held-out rows.", f"{len(held_out.y):,}")
        if held_out is training:
            predicted = self.out_of_fold(procedure, cases, self.n_jobs)
            simple = {name: self.out_of_fold(rule, cases) for name, rule in baselines.items()}
        else:
            predicted = self.predict(model, held_out.X)
            simple = {
                name: self.predict(clone(rule).fit(training.X, training.y), held_out.X)
                for name, rule in baselines.items()
            }

        error: Any
        if self.design.method is Method.NESTED_INTERVAL:
            log.info("Repeating the whole choice on other folds, for the interval.")
            error = pe.cv_interval(
                procedure, cases.X, cases.y, folds=self.design.folds, repeats=self.design.repeats,
                groups=cases.groups, loss=self.loss, rng=self.seed, n_jobs=self.n_jobs,
            )  # fmt: skip
        else:
            error = pe.evaluate(held_out.y, predicted, loss=self.loss, **held_out.for_intervals)
        if self.design.method is Method.FORECAST:  # a forecast should know the latest rows
            winner = clone(choice).set_params(over={"model": [tuned.params_["model"]]})
            _, model = _fit(shared, winner, cases)
        return Verdict(error, tuned, model, training, held_out, predicted, simple)

    def predict(self, fitted: Any, X: pd.DataFrame) -> Any:
        if not self.classes:
            return np.ravel(fitted.predict(X))
        chances = pd.DataFrame(fitted.predict_proba(X), columns=fitted.classes_)
        return chances.reindex(columns=self.classes, fill_value=0.0)

    def out_of_fold(self, model: Any, cases: Cases, n_jobs: int | None = None) -> Any:
        units = pd.Series(cases.rows if cases.groups is None else cases.groups)
        in_every_fold = (
            bool(self.classes) and units.groupby(cases.y).nunique().min() >= self.design.folds
        )
        found = pe.cross_validate(
            model, cases.X, cases.y, folds=self.design.folds, stratify=in_every_fold,
            groups=cases.groups, loss=self.loss, rng=self.seed, n_jobs=n_jobs,
        ).predictions.sort_values("row", ignore_index=True)  # fmt: skip
        if not self.classes:
            return found["predicted"].to_numpy()
        return found[[f"p_{label}" for label in self.classes]].set_axis(self.classes, axis=1)


def _fit(shared: Any, choice: Any, cases: Cases) -> tuple[Any, Pipeline]:
    """The choice made on these rows, and the chosen model with the step that comes before it."""
    prepare = clone(shared)
    tuned = clone(choice).fit(prepare.fit_transform(cases.X), cases.y, **cases.for_folds)
    return tuned, Pipeline([("prepare", prepare), ("model", tuned.model_["model"])])


def outcomes(y: Any, classes: list[Any]) -> Floats:
    """The response as a column of numbers, or as a column of 0 and 1 for each class."""
    values = np.asarray(y)[:, None]
    return (values == np.array(classes, values.dtype) if classes else values).astype(float)
