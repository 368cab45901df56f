"""What every simulation does: draw many training sets, and fit the model to each."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prederr import inputs, resampling
from prederr.inputs import Floats, Rng
from prederr.resampling import BATCH_SIZE, MOST_FITS, Data, Fits, Loss, Over
from prederr.simulation.populations import Population
from prederr.simulation.truth import true_scorer


class Trial(NamedTuple):
    """A training set's responses y, and its fits' predictions (settings by rows) at `X_new`."""

    y: Any
    X_new: Floats
    predictions: Any
    rng: np.random.Generator


class Experiment:
    """The checked arguments of a simulation.

    Attributes
    ----------
    grid, parameters
        The settings to fit, and the names of the parameters that they vary.
    n, X
        The size of a training set, and its predictors if they are fixed.
    """

    def __init__(
        self,
        model: Any,
        population: Population,
        n: int | None,
        X: ArrayLike | None,
        over: Over,
        loss: Loss,
        reps: int,
        rng: Rng,
    ) -> None:
        resampling.check_refittable(model)
        self.model, self.population = model, population
        self.grid, self.loss = (
            resampling.settings(model, over),
            true_scorer(model, population, loss),
        )
        self.parameters = tuple(self.grid[0])
        self.reps, self.seed = inputs.count(reps, "reps", 2, MOST_FITS), resampling.draw_seed(rng)
        self.X = None if X is None else population.points(X)
        if self.X is not None:
            if n not in (None, len(self.X)):
                raise ValueError(f"n is {n}, but X has {len(self.X)} rows. Give one or the other.")
            n = len(self.X)
        self.n = inputs.count(n, "n (or give X, to hold the predictors fixed)")

    def trials(self, n_jobs: int | None, at: Any = None, fresh: int = 0) -> Iterator[Trial]:
        """Draw `reps` training sets, and fit every setting to each.

        The fits predict at the points `at`, by default their own training rows, and then at
        `fresh` new rows. Each trial has a random stream of its own, so neither the model nor the
        number of workers changes the training sets.
        """
        population, n = self.population, self.n
        length = n + (n if at is None else len(at)) + fresh
        work = length * (population.p + len(self.grid))
        inputs.count(work, "The size of one sample with its predictions", most=inputs.MOST_NUMBERS)
        size = min(
            BATCH_SIZE // (work + population.p**2) + 1, 50 if resampling.route(self.model) else 10
        )

        def run(numbers: range) -> list[Trial]:
            # Stacked in one table, the samples are splits like any others.
            X = np.empty((len(numbers), length, population.p))
            y, streams, splits = [], [], {}
            for i, number in enumerate(numbers):
                rng = np.random.default_rng([self.seed, number, 1])
                X[i, :n] = population.sample_X(n, rng) if self.X is None else self.X
                y.append(population.sample_y(X[i, :n], rng))
                X[i, n : length - fresh] = X[i, :n] if at is None else at
                if fresh:
                    X[i, -fresh:] = population.sample_X(fresh, rng)
                rows = i * length + np.arange(length)
                splits[number] = rows[:n], rows[n:]
                streams.append(rng)
            data = Data(np.concat(X), np.pad(y, [(0, 0), (0, length - n)]).ravel())
            fits = Fits(self.model, data, self.loss, self.grid, self.seed, name="sample")
            predictions = [outcome.predictions for outcome in fits.batch(splits)]
            return list(map(Trial, y, X[:, n:], predictions, streams))

        batches = [range(1, self.reps + 1)[i : i + size] for i in range(0, self.reps, size)]
        with resampling.one_thread():
            for trials in resampling.ordered_map(run, batches, n_jobs, len(batches)):
                yield from trials
