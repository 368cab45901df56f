"""The optimism of the training error: how far it falls short of the in-sample error."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from prederr.inputs import Floats, Rng
from prederr.resampling import METRICS, Loss, Over
from prederr.results import frozen
from prederr.simulation.experiment import Experiment
from prederr.simulation.populations import Population
from prederr.simulation.tables import Simulation, tabulate
from prederr.simulation.truth import expected_losses


@frozen
class Optimism(Simulation):
    """What `optimism` returns. `plot()` draws its table.

    Attributes
    ----------
    table
        A row for each setting: the means of the training error, the in-sample error R_in and
        their difference, the optimism ω, with standard errors. Under squared loss it also has
        covariance, (2/n) Σ Cov(f̂(xᵢ), Yᵢ), and edf, Σ Cov(f̂(xᵢ), Yᵢ)/σ², where σ² is the mean
        noise. (If edf is one of the parameters, the latter is called edf_measured.)
    training_errors, in_sample_errors
        Each fit's errors: settings by reps.
    X
        The fixed predictors.
    """

    training_errors: Floats
    in_sample_errors: Floats
    X: Floats


def optimism(
    model: Any,
    population: Population,
    n: int | None = None,
    *,
    X: ArrayLike | None = None,
    over: Over = None,
    loss: Loss = None,
    reps: int = 500,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Optimism:
    """Simulate ω: how far the training error falls short of the error on new y at the same X.

    The predictors are held fixed: they are `X`, or n rows drawn once. The other parameters are
    those of `risk`.

    Examples
    --------
    For a quadratic, ω = 2σ² · 3/n:

    >>> from prederr import Polynomial, populations
    >>> result = optimism(Polynomial(degree=2), populations.smooth(sd=1), n=30, reps=2000, rng=0)
    >>> result.table["optimism"].round(1).item()
    0.2
    """
    experiment = Experiment(model, population, n, X, over, loss, reps, rng)
    if experiment.X is None:
        experiment.X = population.sample_X(experiment.n, experiment.seed)
    X, L, f = experiment.X, experiment.loss, population.mean(experiment.X)

    # Each of these has a line for each setting, and a column for each training set.
    training, in_sample, covariance = np.zeros((3, len(experiment.grid), experiment.reps))
    squared = L.metric is METRICS["squared"]
    for r, (y, _, fitted, stream) in enumerate(experiment.trials(n_jobs)):
        training[:, r] = L.by_setting(y, fitted).mean(axis=1)
        in_sample[:, r] = expected_losses(L, population, X, fitted, stream).mean(axis=1)
        if squared:  # E[Y − f] = 0, so the mean of this product is (1/n) Σ Cov(f̂(xᵢ), Yᵢ)
            covariance[:, r] = ((fitted - f) * (y - f)).mean(axis=1)

    columns = {"training": training, "in_sample": in_sample, "optimism": in_sample - training}
    if squared and (noise := population.noise(X).mean()) > 0:
        columns |= {"covariance": 2 * covariance, "edf": len(X) * covariance / noise}
    table = tabulate(experiment.grid, **columns)
    return Optimism(table, experiment.parameters, L.name, experiment.reps, training, in_sample, X)
