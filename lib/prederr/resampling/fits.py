"""Fit a model to many sets of rows: by its fast route where it offers one, else by refitting."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from prederr import inputs
from prederr.inputs import Rows
from prederr.resampling.data import Data, codes
from prederr.resampling.failures import FitFailed, failure
from prederr.resampling.fitting import Recipe
from prederr.resampling.folds import Folds, others
from prederr.resampling.kinds import configured
from prederr.resampling.routes import BATCH_SIZE, Grid, NoBestFit, Split, route
from prederr.resampling.scoring import Scorer
from prederr.resampling.workers import one_thread, ordered_map

MOST_FITS = 10_000_000

Predictions = NDArray[Any]


@dataclass(eq=False)
class Fits:
    """A model, ready to be fitted to splits of the data. Leaving its ``with`` stops all work.

    Attributes
    ----------
    grid
        The settings to fit. Predictions then have a line for each; with None, they have no lines.
    seed
        With a split's number, it seeds a model that has no seed of its own.
    name
        What an error message calls a split.
    limits
        Whether a fit that improves without end, as under separation, may predict its limit.
    separated
        How many of the splits so far have done so.
    """

    model: Any
    data: Data
    loss: Scorer
    grid: Grid | None = None
    seed: int = 0
    n_jobs: int | None = None
    name: str = "fold"
    limits: bool = False
    separated: int = field(default=0, init=False)
    _runs: ExitStack = field(default_factory=ExitStack, init=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runs.close()

    def over(
        self, splits: Iterable[Split], total: int | None = None, first: int = 1
    ) -> Iterator[tuple[Split, Predictions]]:
        """Yield each (train, test) with the predictions of its test rows, reading as needed.

        `total` is how many there are, and `first` is the number of the first.
        """
        return self._runs.enter_context(closing(self._run(enumerate(splits, first), total)))

    def fitted_values(self) -> Predictions:
        """The predictions of the fit to all the rows, which inner folds treat as a resample."""
        data, everyone = replace(self.data, groups=self.data.units), np.arange(self.data.n)
        return replace(self, data=data, limits=False).batch({0: (everyone, everyone)})[0][0]

    def held_out(self, folds: Folds) -> Iterator[tuple[Rows, Predictions]]:
        """Yield each fold's rows with their predictions. Lone rows may come all in one step."""
        if folds.leaves_one_out and self.loss.per_row:
            self.name = "leaving out the row at position"
            return iter([(folds.first.rows, self._left_out(folds.first.rows))])
        return ((test, predicted) for (_, test), predicted in self.over(folds, len(folds)))

    def _run(
        self, numbered: Iterator[tuple[int, Split]], total: int | None
    ) -> Generator[tuple[Split, Predictions], None, None]:
        inputs.count(total or 1, "The number of fits", most=MOST_FITS)
        if (start := next(numbered, None)) is None:
            return
        (train, test), waiting = start[1], chain([start], numbered)
        work = len(train) + len(test) * len(self._grid) + min(self.data.X.shape) ** 2
        size = min(max(BATCH_SIZE // work, 1), 256) if self.route is not None else 1
        batches = iter(lambda: dict(islice(waiting, size)), {})
        job = replace(self)._counted  # a copy, which has no open runs and so can travel
        with closing(ordered_map(job, batches, self.n_jobs, total and -(-total // size))) as run:
            for splits, predictions, separated in run:
                self.separated += separated
                for split, predicted in zip(splits, predictions, strict=True):
                    yield split, predicted[0] if self.grid is None else predicted

    def _counted(self, splits: Mapping[int, Split]) -> tuple[list[Split], list[Predictions], int]:
        for train, _ in splits.values() if self.loss.classes else ():
            self._check_classes(train)
        limits: set[int] = set()
        return list(splits.values()), self.batch(splits, limits), len(limits)

    def batch(self, splits: Mapping[int, Split], limits: Any = None) -> list[Predictions]:
        """For each numbered split, here and now, the predictions: settings by test rows."""
        fast = [None] * len(splits)
        if self.route is not None:
            try:
                fast = self.route.predict_splits(
                    self._grid, self.data.X, self._y, [*splits.values()]
                )
            except ValueError:
                for number, split in splits.items():  # refitting can say which split is at fault
                    self._refit(number, *split, set())
                raise
        return [
            self._from_route(found) if _finite(found) else self._refit(number, *split, limits)
            for found, (number, split) in zip(fast, splits.items(), strict=True)
        ]

    def _refit(self, number: int, train: Rows, test: Rows, limits: Any) -> Predictions:
        data, X_test = self._source.take(train), inputs.take(self.data.X, test)
        if self._pairwise:  # its columns are rows too
            X, X_test = (inputs.take(part.T, train).T for part in (data.X, X_test))
            data = replace(data, X=X)
        if self._splits_rows and data.independent and np.bincount(train).max() > 1:
            data = replace(data, groups=codes(train))  # inner folds must keep copies together

        seed, predictions = [self.seed, number], []
        if (shared := self._after_shared_steps(number, data, X_test)) is not None:
            return shared
        for setting, recipe in zip(self._grid, self._recipes, strict=True):
            try:
                own, new = data, X_test
                if len(self._grid) > 1:  # a step with copy=False overwrites its rows
                    own, new = replace(data, X=data.X.copy(), y=data.y.copy()), X_test.copy()
                try:
                    fitted = recipe.fit(own, seed)
                except NoBestFit as error:
                    if not self.limits or error.limit is None:
                        raise
                    fitted = error.limit
                    limits.add(number)
                predictions.append(self.loss.predict(fitted, new))
                if not _finite(predictions[-1]):
                    raise ValueError("It predicted NaN or infinity.")
            except Exception as error:
                raise self._failure(number, setting, data, X_test, error) from error
        return np.stack(predictions)

    def _after_shared_steps(self, number: int, data: Data, X_test: Any) -> Predictions | None:
        """For a pipeline whose last step has a route and all the settings, that route's answer."""
        if type(self.model) is not Pipeline or len(self.model) < 2:
            return None
        name, last = self.model.steps[-1]
        if self._route_of(last) is None or not all(
            k.startswith(f"{name}__") for k in self._grid[0]
        ):
            return None
        try:
            steps = self._recipe.copy(data, [self.seed, number])[:-1]
            old, new = (inputs.as_read_by(steps, X.copy()) for X in (data.X, X_test))
            X = inputs.stacked(steps.fit_transform(old, data.y), steps.transform(new))
        except Exception as error:
            raise self._failure(number, {}, data, X_test, error) from error
        grid = [{k.removeprefix(f"{name}__"): v for k, v in each.items()} for each in self._grid]
        rows = np.arange(X.shape[0])
        both = Data(X, np.resize(data.y, len(rows)))
        tail = replace(self, model=last, data=both, grid=grid, limits=False)
        try:
            return tail.batch({number: (rows[: data.n], rows[data.n :])})[0]
        except FitFailed:  # the whole pipeline is refitted, to take the limit or name the fault
            return None

    def _left_out(self, rows: Rows) -> Predictions:
        """Each row's prediction from all the other rows."""
        n, found = self.data.n, None
        if self.loss.classes is None and hasattr(self.route, "predict_left_out"):
            with one_thread():
                found = self.route.predict_left_out(self._grid, self.data.X, self._y)
        left = np.arange(n) if found is None else np.flatnonzero(~np.isfinite(found).all(axis=0))
        if len(left):
            splits = ((i, (others(n, np.array([i])), np.array([i]))) for i in left.tolist())
            with closing(self._run(splits, len(left))) as run:
                refitted = np.hstack([p if self.grid else p[None] for _, p in run])
            if found is None:
                found = refitted
            else:
                found[:, left] = refitted
        assert found is not None
        return found[0, rows] if self.grid is None else found[:, rows]

    @property
    def _grid(self) -> Grid:
        return self.grid or [{}]

    @cached_property
    def _recipe(self) -> Recipe:
        return Recipe(self.model)

    @cached_property
    def _recipes(self) -> list[Recipe]:
        return [
            Recipe(configured(self.model, each)) if each else self._recipe for each in self._grid
        ]

    @cached_property
    def _splits_rows(self) -> bool:
        """Whether any fit makes folds of its own, or asks for the groups and times."""
        swaps = any(not np.isscalar(value) for setting in self._grid for value in setting.values())
        return self._recipe.splits_rows or swaps

    @cached_property
    def _source(self) -> Data:
        return self.data if self._splits_rows else Data(self.data.X, self.data.y)

    @cached_property
    def route(self) -> Any:
        """The model's fast route, or None."""
        return self._route_of(self.model)

    def _route_of(self, model: Any) -> Any:
        classes = self.loss.classes
        served = classes is None or (len(classes) == 2 and self.loss.metric.takes != "decision")
        return route(model) if served else None

    @cached_property
    def _y(self) -> NDArray[Any]:
        """The response as numbers: a class is its place among the sorted classes."""
        return (
            self.data.y
            if self.loss.classes is None
            else inputs.places(self.data.y, self.loss.classes)
        )

    def _from_route(self, found: Any) -> Predictions:
        if self.loss.classes is None:
            return found
        return self.loss.from_probabilities(np.array([1 - found, found]).transpose(1, 2, 0))

    @cached_property
    def _pairwise(self) -> bool:
        return bool(get_tags(self.model).input_tags.pairwise)

    def _check_classes(self, train: Rows) -> None:
        classes = self.loss.classes or []
        seen = np.bincount(self._y[train], minlength=len(classes)) > 0
        if seen.sum() < (2 if self.loss.bounded else len(classes)):
            raise ValueError(
                f"The class {classes[seen.argmin()]!r} is too rare: one of the fits would train on "
                f"none of its {(self._y == seen.argmin()).sum()} rows. Merge it with another "
                "class, or split the rows another way."
            )

    def _failure(self, number: int, setting: Any, data: Data, X_test: Any, error: Any) -> FitFailed:
        return failure(self.model, f"{self.name} {number}", setting, data.X, X_test, error)


def _finite(predictions: Predictions | None) -> bool:
    return predictions is not None and (
        predictions.dtype.kind != "f" or bool(np.isfinite(predictions).all())
    )
