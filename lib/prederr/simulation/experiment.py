"""What every simulation does: draw many training sets, and fit the model to each."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from prederr import inputs
from prederr.inputs import Floats
from prederr.resampling import (
    BATCH_SIZE,
    MOST_FITS,
    Data,
    Fits,
    Grid,
    Scorer,
    check_refittable,
    one_thread,
    ordered_map,
    route,
)
from prederr.simulation.populations import Population, check_population


@dataclass(frozen=True)
class Trial:
    """One training set, and its fits' predictions (settings by rows) at the rows `X_new`."""

    X: Floats
    y: NDArray[Any]
    X_new: Floats
    predictions: NDArray[Any]
    rng: np.random.Generator


def design(population: Population, n: int | None, X: ArrayLike | None) -> tuple[int, Floats | None]:
    """The size of a training set, and its predictors if they are fixed."""
    check_population(population)
    if X is None:
        return inputs.count(n, "n (or give X, to hold the predictors fixed)"), None
    fixed = population.points(X)
    if n not in (None, len(fixed)):
        raise ValueError(f"n is {n}, but X has {len(fixed)} rows. Give one or the other.")
    return len(fixed), fixed


@contextmanager
def training_sets(
    model: Any,
    grid: Grid,
    loss: Scorer,
    population: Population,
    n: int,
    X: Floats | None,
    at: Floats | int,
    reps: int,
    seed: int,
    n_jobs: int | None,
) -> Iterator[Iterator[Trial]]:
    """`reps` trials, made as they are needed. Leaving the ``with`` stops any workers.

    The fits predict at the points `at`. If `at` is a count, they predict at their own training
    rows and then at that many fresh ones. Each trial has a random stream of its own, so neither
    the model nor the number of workers changes the training sets.
    """
    check_refittable(model)
    reps = inputs.count(reps, "reps", least=2, most=MOST_FITS)
    m = n + at if isinstance(at, int) else len(at)
    work = (n + m) * (population.p + len(grid))
    inputs.count(work, "The size of one sample with its predictions", most=inputs.MOST_NUMBERS)
    size = int(
        np.clip(BATCH_SIZE // (work + population.p**2), 1, 10 if route(model) is None else 50)
    )

    def run(first: int) -> list[Trial]:
        numbers = range(first + 1, min(first + size, reps) + 1)
        streams = [np.random.default_rng([seed, number, 1]) for number in numbers]
        samples = []
        for rng in streams:
            X_train = population.sample_X(n, rng) if X is None else X
            y = population.sample_y(X_train, rng)
            if isinstance(at, int):
                X_new = np.vstack([X_train, population.sample_X(at, rng)]) if at else X_train
            samples.append((X_train, y, X_new if isinstance(at, int) else at))

        # Stacked in one table, the samples are splits like any others.
        all_X = np.vstack([part for X_train, _, X_new in samples for part in (X_train, X_new)])
        all_y = np.zeros((len(samples), n + m), dtype=y.dtype)
        all_y[:, :n] = [y for _, y, _ in samples]
        rows = np.arange(all_y.size).reshape(all_y.shape)
        splits = dict(zip(numbers, zip(rows[:, :n], rows[:, n:], strict=True), strict=True))
        fits = Fits(model, Data(all_X, all_y.ravel()), loss, grid, seed, name="sample")
        return [
            Trial(*s, p.predictions, rng)
            for s, p, rng in zip(samples, fits.batch(splits), streams, strict=True)
        ]

    firsts = range(0, reps, size)
    with one_thread(), closing(ordered_map(run, firsts, n_jobs, len(firsts))) as batches:
        yield chain.from_iterable(batches)
