"""The risk of a procedure on a known population, at one training size or along a curve."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from prederr import inputs
from prederr.inputs import Floats, Rng
from prederr.resampling import Loss, Over
from prederr.results import frozen
from prederr.simulation.experiment import Experiment
from prederr.simulation.populations import Population
from prederr.simulation.tables import Simulation, standard_error, tabulate
from prederr.simulation.truth import expected_losses


@frozen
class Risk(Simulation):
    """What `risk` and `learning_curve` return. `plot()` draws its table.

    Attributes
    ----------
    table
        A row for each setting: the mean training error, the risk R, their standard errors, and
        risk_median, the median of R_𝒯, which stays steady when a few wild fits swamp the mean.
    risks, risks_se
        Each fit's R_𝒯 and its standard error: rows of the table by reps.
    training_errors
        Each fit's training error, in the same layout.
    """

    risks: Floats
    risks_se: Floats
    training_errors: Floats


def risk(
    model: Any,
    population: Population,
    n: int | None = None,
    *,
    X: ArrayLike | None = None,
    over: Over = None,
    loss: Loss = None,
    reps: int = 200,
    test_size: int = 1000,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Risk:
    """Simulate the training error, the generalization error R_𝒯 of each fit, and its mean R.

    Parameters
    ----------
    model
        Any scikit-learn estimator.
    n, X
        The size of each training set; or its predictors, held fixed while y is drawn afresh.
    over
        Parameters and their values, such as ``{"k": [1, 5, 20]}``. All share the training sets.
    loss
        A name or a function. The default for a regressor is squared error.
    reps, test_size
        The number of training sets, and of fresh rows on which each one's fits are measured.
    rng, n_jobs
        A seed or a generator, and the number of workers, which does not change the result.

    Examples
    --------
    >>> from prederr import LeastSquares, populations
    >>> result = risk(LeastSquares(), populations.linear(p=9), n=50, reps=1000, rng=0)
    >>> result.table["training"].round(1).item()
    0.8
    """
    experiment = Experiment(model, population, n, X, over, loss, reps, rng)
    L, n, test_size = experiment.loss, experiment.n, inputs.count(test_size, "test_size", least=2)

    # Each of these has a line for each setting, and a column for each training set 𝒯.
    training, risks, risks_se = np.empty((3, len(experiment.grid), experiment.reps))
    for r, trial in enumerate(experiment.trials(n_jobs, fresh=test_size)):
        fitted, predicted = np.split(trial.predictions, [n], axis=1)
        losses = expected_losses(L, population, trial.X_new[n:], predicted, trial.rng)
        training[:, r] = L.by_setting(trial.y, fitted).mean(axis=1)
        risks[:, r] = losses.mean(axis=1)  # R_𝒯, whose mean over the training sets is R
        risks_se[:, r] = standard_error(losses)

    table = tabulate(experiment.grid, training=training, risk=risks)
    table["risk_median"] = np.median(risks, axis=1)
    return Risk(table, experiment.parameters, L.name, experiment.reps, risks, risks_se, training)


def learning_curve(
    model: Any,
    population: Population,
    n: Iterable[int],
    *,
    over: Over = None,
    loss: Loss = None,
    reps: int = 200,
    test_size: int = 1000,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Risk:
    """`risk` at each of the training sizes in `n`. The table's first column is n.

    Examples
    --------
    >>> from prederr import LeastSquares, populations
    >>> curve = learning_curve(LeastSquares(), populations.linear(p=5), n=[10, 30, 100], rng=0)
    >>> curve.table["risk"].is_monotonic_decreasing
    True
    """
    sizes, rng = list(n) if np.iterable(n) else [], np.random.default_rng(rng)
    if not sizes:
        raise ValueError("n must list the training sizes, such as [20, 50, 100].")
    runs = [
        risk(
            model, population, size,
            over=over, loss=loss, reps=reps, test_size=test_size, rng=rng, n_jobs=n_jobs,
        )
        for size in sizes
    ]  # fmt: skip
    first, table = runs[0], pd.concat([run.table for run in runs], ignore_index=True)
    column = "n_rows" if "n" in first.parameters else "n"
    table.insert(0, column, np.repeat(sizes, len(first.table)).astype(int))
    risks, risks_se, training = np.hstack([[r.risks, r.risks_se, r.training_errors] for r in runs])
    return Risk(
        table, (column, *first.parameters), first.loss, first.reps, risks, risks_se, training
    )
