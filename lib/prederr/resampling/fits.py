"""Fit a model to many sets of rows: by its fast route where it has one, else by refitting."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from prederr import inputs
from prederr.inputs import Rows
from prederr.resampling.data import Data, codes
from prederr.resampling.fitting import FitFailed, Recipe, failure
from prederr.resampling.folds import Folds, check_size, others
from prederr.resampling.routes import BATCH_SIZE, Grid, NoBestFit, Split, route
from prederr.resampling.scoring import Scorer
from prederr.resampling.workers import one_thread, ordered_map

Predictions = NDArray[Any]
Numbered = dict[int, Split]


class Outcome(NamedTuple):
    """A split's predictions (settings by test rows), and whether a fit met separation."""

    split: Split
    predictions: Predictions
    separated: bool = False


@dataclass(eq=False)
class Fits:
    """A model, ready to be fitted to splits of the data. Leaving a loop over it stops all work.

    Attributes
    ----------
    grid
        The settings to fit. Predictions then have a line for each; with None, they have no lines.
    seed
        With a split's number, it seeds a model that has no seed of its own.
    name
        What an error message calls a split.
    separated
        How many of the splits so far had a fit that improves without end, as under separation.
        Such a fit predicts its limit if the loss is bounded, and is otherwise refused.
    """

    model: Any
    data: Data
    loss: Scorer
    grid: Grid | None = None
    seed: int = 0
    n_jobs: int | None = None
    name: str = "fold"

    def __post_init__(self) -> None:
        self.separated = 0
        self._settings = self.grid or [{}]
        self._lines = slice(None) if self.grid else 0
        # A route sees a class as its place among the sorted classes, and gives the second's chance.
        classes = self.loss.classes
        self._y = inputs.places(self.data.y, classes) if classes else self.data.y
        self._routable = not classes or (len(classes) == 2 and self.loss.metric.takes != "decision")
        self._route = route(self.model) if self._routable else None
        self._pairwise = get_tags(self.model).input_tags.pairwise

    def over(self, splits: Iterable[Split], total: int) -> Iterator[tuple[Split, Predictions]]:
        """Yield each of `total` (train, test) splits with the predictions of its test rows."""
        for outcome in self._run(enumerate(splits, 1), total):
            yield outcome.split, outcome.predictions[self._lines]

    def held_out(self, folds: Folds) -> Iterator[tuple[Rows, Predictions]]:
        """Yield each fold's rows with their predictions. Lone rows may come all in one step."""
        check_size(len(folds), len(folds.rows) * len(self._settings))
        if folds.leaves_one_out:
            yield folds.rows, self._left_out()[:, folds.rows][self._lines]
        else:
            for (_, test), predicted in self.over(folds, len(folds)):
                yield test, predicted

    def fitted_values(self) -> Predictions:
        """The predictions of the fit to all the rows, which may not be a limit."""
        everyone = np.arange(self.data.n)
        with one_thread():
            (outcome,) = self.batch({0: (everyone, everyone)})
        return outcome.predictions[self._lines]

    def _run(self, numbered: Iterator[tuple[int, Split]], total: int) -> Iterator[Outcome]:
        """Share the splits among the workers: in batches for a route, and otherwise one by one."""
        work = self.data.n * len(self._settings) + min(self.data.X.shape) ** 2
        size = min(BATCH_SIZE // work + 1, 256) if self._route else 1
        batches = iter(lambda: dict(islice(numbered, size)), {})
        for outcomes in ordered_map(self._checked_batch, batches, self.n_jobs, ceil(total / size)):
            self.separated += sum(outcome.separated for outcome in outcomes)
            yield from outcomes

    def _checked_batch(self, splits: Numbered) -> list[Outcome]:
        """Refuse training rows that lack a class which the loss needs, and fit the rest."""
        if classes := self.loss.classes:
            for train, _ in splits.values():
                seen = np.bincount(self._y[train], minlength=len(classes)) > 0
                if seen.sum() < (2 if self.loss.bounded else len(classes)):
                    raise ValueError(
                        f"The class {classes[seen.argmin()]!r} is too rare: one of the fits would "
                        f"train on none of its {sum(self._y == seen.argmin())} rows. Merge it with "
                        "another class, or split the rows another way."
                    )
        return self.batch(splits, limits=self.loss.bounded)

    def batch(self, splits: Numbered, limits: bool = False) -> list[Outcome]:
        """Fit these splits here and now. Any that the route declines is refitted.

        With `limits`, a fit that improves without end predicts its limit.
        """
        try:
            fast = self._predictor([*splits.values()]) if self._predictor else [None] * len(splits)
        except ValueError:
            for number, split in splits.items():  # refitting can say which split is at fault
                self._refit(number, split, limits)
            raise
        outcomes = []
        for found, (number, split) in zip(fast, splits.items(), strict=True):
            if found is None or not _finite(found):
                outcomes.append(
                    self._share_steps(number, split) or self._refit(number, split, limits)
                )
            elif self.loss.classes:
                probabilities = np.dstack([1 - found, found])
                outcomes.append(Outcome(split, self.loss.from_probabilities(probabilities)))
            else:
                outcomes.append(Outcome(split, found))
        return outcomes

    def _refit(self, number: int, split: Split, limits: bool) -> Outcome:
        """Fit a copy of the model at each setting, and predict the test rows."""
        predictions, separated = [], False
        for recipe in self._recipes:
            training, X_test = self._rows(split, recipe)  # afresh: a step may overwrite them
            try:
                try:
                    fitted = recipe.fit(training, [self.seed, number])
                except NoBestFit as error:
                    if not limits or error.limit is None:
                        raise
                    fitted, separated = error.limit, True
                predictions.append(self.loss.predict(fitted, X_test))
                if not _finite(predictions[-1]):
                    raise ValueError("It predicted NaN or infinity.")
            except Exception as error:
                raise failure(recipe, f"{self.name} {number}", training.X, X_test, error) from error
        return Outcome(split, np.array(predictions), separated)

    def _rows(self, split: Split, recipe: Recipe) -> tuple[Data, Any]:
        """A split's training data, and the predictors of its test rows."""
        (train, test), data = split, self.data
        if not recipe.splits_rows:
            data = Data(data.X, data.y)  # it is quicker to take rows without their groups
        training, X_test = data.take(train), inputs.take(data.X, test)
        if self._pairwise:  # its columns are rows too
            training, X_test = replace(training, X=training.X[:, train]), X_test[:, train]
        if recipe.splits_rows and data.independent:
            resampled = len(train) == data.n or np.bincount(train).max() > 1
            if resampled:  # inner folds must keep the copies of a row together
                training = replace(training, groups=codes(train))
        return training, X_test

    def _share_steps(self, number: int, split: Split) -> Outcome | None:
        """If a pipeline's last step has a route and all the settings, fit its other steps once."""
        if type(self.model) is not Pipeline or len(self.model) < 2 or not self._routable:
            return None
        name, last = self.model.steps[-1]
        prefix = f"{name}__"
        if not route(last) or not all(key.startswith(prefix) for key in self._settings[0]):
            return None
        recipe = self._recipes[0]
        training, X_test = self._rows(split, recipe)
        try:
            steps = recipe.copy(training, [self.seed, number])[:-1]
            old, new = (inputs.as_read_by(steps, X) for X in (training.X, X_test))
            X = inputs.stacked(steps.fit_transform(old, training.y), steps.transform(new))
        except Exception as error:
            raise failure(recipe, f"{self.name} {number}", training.X, X_test, error) from error
        grid = [{k.removeprefix(prefix): v for k, v in each.items()} for each in self._settings]
        rest = Fits(last, Data(X, np.resize(training.y, X.shape[0])), self.loss, grid, self.seed)
        train, test = np.split(np.arange(X.shape[0]), [training.n])
        try:
            return Outcome(split, rest.batch({number: (train, test)})[0].predictions)
        except FitFailed:  # the whole pipeline is refitted, to take the limit or name the fault
            return None

    def _left_out(self) -> Predictions:
        """Each row's prediction from all the other rows: settings by rows."""
        n, found = self.data.n, None
        self.name = "leaving out the row at position"
        if self._route and self._route.left_out:
            with one_thread():
                found = self._ask(self._route.left_out)
        rows: Any = range(n) if found is None else np.flatnonzero(~np.isfinite(found).all(axis=0))
        outcomes = self._run(((i, (others(n, i), np.array([i]))) for i in rows), len(rows))
        if found is None:
            return np.hstack([outcome.predictions for outcome in outcomes])
        for (_, test), predictions, _ in outcomes:
            found[:, test] = predictions
        return found

    @cached_property
    def _predictor(self) -> Any:
        return self._route and self._ask(self._route.predictor)

    def _ask(self, function: Any) -> Any:
        """Call one of the route's functions."""
        own = self.model.get_params()
        return function(self.model, [own | each for each in self._settings], self.data.X, self._y)

    @cached_property
    def _recipes(self) -> list[Recipe]:
        return [Recipe(self.model, setting) for setting in self._settings]


def _finite(predictions: Predictions) -> Any:
    return predictions.dtype.kind != "f" or np.isfinite(predictions).all()
