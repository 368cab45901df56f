"""Split the expected squared error into noise, squared bias and variance."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prederr.inputs import Floats, Rng
from prederr.resampling import Over, check_size, classifies, one_thread, with_settings
from prederr.results import frozen
from prederr.simulation.experiment import Experiment
from prederr.simulation.populations import Population
from prederr.simulation.tables import Simulation, standard_error

POINTS = 500  # how many X are drawn to average over


@frozen
class BiasVariance(Simulation):
    """What `bias_variance` returns. `plot()` draws its table.

    Attributes
    ----------
    table
        A row for each setting: bias2, variance, noise and their total, with standard errors.
    predictions
        Every prediction: settings by reps by points.
    at, truth
        The points, and f at each.
    """

    predictions: Floats
    at: Floats
    truth: Floats
    n: int


def bias_variance(
    model: Any,
    population: Population,
    n: int | None = None,
    *,
    X: ArrayLike | None = None,
    at: ArrayLike | None = None,
    over: Over = None,
    reps: int = 500,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> BiasVariance:
    """Simulate R(x) = noise + bias² + variance, at a point or averaged over several.

    Over many training sets, bias(x) = E f̂(x) − f(x) and variance(x) = E (f̂(x) − E f̂(x))².
    The square of a simulated bias overshoots by variance/reps, so that much is taken off. Where
    the true bias is 0, bias2 may therefore fall just below 0.

    Parameters
    ----------
    model
        Any scikit-learn regressor. For a classifier, its probability of 1 is the prediction.
    n, X
        The size of each training set; or its predictors, held fixed while y is drawn afresh.
    at
        A point, or several to average over. By default, 500 drawn from the population, and the
        standard errors then allow for that draw too.
    over
        Parameters and their values, such as ``{"k": [1, 5, 20]}``. All share the training sets.
    reps
        The number of training sets.
    rng, n_jobs
        A seed or a generator, and the number of workers, which does not change the result.

    Examples
    --------
    With fixed X, the variance of k nearest neighbours is σ²/k:

    >>> from prederr import KNN, populations
    >>> x = np.linspace(0, 1, 21)
    >>> result = bias_variance(KNN(k=5), populations.smooth(sd=1), X=x, at=0.5, reps=2000, rng=0)
    >>> result.table["variance"].round(1).item()
    0.2
    """
    loss = "brier" if classifies(model) else "squared"
    experiment = Experiment(model, population, n, X, over, loss, reps, rng)
    grid, reps = experiment.grid, experiment.reps
    x = population.sample_X(POINTS, experiment.seed) if at is None else population.points(at)
    check_size(reps, len(grid) * reps * len(x))

    # f_hat[r, s, i] is the prediction at the point xᵢ, of setting s fitted to training set r.
    f_hat = np.array([trial.predictions for trial in experiment.trials(n_jobs, at=x)])
    if loss == "brier":
        f_hat = f_hat[..., 1]  # the probability of a 1
    f = population.mean(x)

    bias = f_hat.mean(axis=0) - f
    variance = f_hat.var(axis=0, ddof=1)
    noise = np.broadcast_to(population.noise(x), bias.shape)
    bias2 = bias**2 - variance / reps
    parts = {
        "bias2": bias2,
        "variance": variance,
        "noise": noise,
        "total": noise + bias2 + variance,
    }

    predictions = f_hat.swapaxes(0, 1)
    table = pd.DataFrame({name: part.mean(axis=1) for name, part in parts.items()})
    with one_thread():
        errors = _standard_errors(predictions, bias)
    for name, se in errors.items():
        if at is None:  # the points were drawn too. Less its first, a constant has no spread.
            se = np.hypot(se, standard_error(parts[name] - parts[name][:, :1]))
        table[f"{name}_se"] = se
    table = with_settings(grid, table)
    return BiasVariance(table, experiment.parameters, loss, reps, predictions, x, f, experiment.n)


def _standard_errors(predictions: Floats, bias: Floats) -> dict[str, Any]:
    """The Monte Carlo error of each part that comes from drawing the training sets."""
    _, reps, points = predictions.shape
    spread = predictions - predictions.mean(axis=1, keepdims=True)
    # To first order, each estimate is a mean over the training sets of these terms.
    of_bias2 = 2 * np.vecdot(spread, bias[:, None]) / points
    of_variance = np.vecdot(spread, spread) / points
    # Where the bias is near 0, so is its first-order term, and the second takes over.
    products = spread.mT @ spread if points < reps else spread @ spread.mT
    second_order = 2**0.5 * np.linalg.matrix_norm(products) / (points * reps * (reps - 1))
    return {
        "bias2": np.hypot(standard_error(of_bias2), second_order),
        "variance": standard_error(of_variance),
        "noise": 0.0,
        "total": standard_error(of_bias2 + of_variance),
    }
