"""The true error of one fit to a known population."""

from typing import Any

import numpy as np

from prederr import inputs
from prederr.inputs import Floats, Rng
from prederr.resampling import METRICS, Loss, Scorer, classifies, draw_seed, settle
from prederr.results import Result, frozen
from prederr.simulation.populations import Population
from prederr.simulation.tables import standard_error


def true_scorer(model: Any, population: Population, loss: Loss) -> Scorer:
    """Settle the loss for a model of this population, in which the positive class is 1."""
    if not isinstance(population, Population):
        raise ValueError(
            "population must be a Population, such as populations.doppler() with its brackets, "
            f"not {population!r}."
        )
    classifier = classifies(model)
    if classifier and population.family != "binomial":
        raise ValueError("A classifier needs a binomial population, such as logistic(p=5).")
    score = settle(loss, np.array([0, 1]), classifier)
    if not score.per_row or score.metric.of_mean is not None:
        raise ValueError(
            f"A risk is the mean of a loss for each row, and {score.name} has none. Use a loss "
            "such as 'squared', 'zero_one' or 'brier'."
        )
    return score


def expected_losses(
    score: Scorer, population: Population, X: Floats, predictions: Any, rng: Rng
) -> Floats:
    """Each prediction's loss on a new Y: averaged over Y exactly where a formula allows."""
    if score.metric is METRICS["squared"]:
        return population.noise(X) + (population.mean(X) - predictions) ** 2
    if population.family != "binomial":
        return score.by_setting(population.sample_y(X, rng), predictions)
    p = population.mean(X)
    if_0, if_1 = (score.by_setting(np.full(len(X), y), predictions) for y in (0, 1))
    return (1 - p) * np.where(p < 1, if_0, 0) + p * np.where(p > 0, if_1, 0)  # 0 × ∞ counts as 0


@frozen
class TrueRisk(Result):
    """What `true_risk` returns: R_𝒯, and its Monte Carlo standard error."""

    risk: float
    se: float


def true_risk(
    fitted: Any,
    population: Population,
    *,
    loss: Loss = None,
    test_size: int = 20_000,
    rng: Rng = None,
) -> TrueRisk:
    """The generalization error R_𝒯 of one fitted model, from `test_size` fresh rows.

    Examples
    --------
    >>> from prederr import LeastSquares, populations
    >>> population = populations.linear(p=2, sd=1)
    >>> fitted = LeastSquares().fit(*population.sample(5000, rng=0))
    >>> round(true_risk(fitted, population, rng=1).risk, 1)
    1.0
    """
    score = true_scorer(fitted, population, loss)
    # A stream of its own, or the seed that drew the training set would draw its rows again.
    rng = np.random.default_rng(draw_seed(rng))
    X = population.sample_X(inputs.count(test_size, "test_size", least=2), rng)
    predicted = score.predict(fitted, X)
    inputs.numbers(predicted.ravel(), "The prediction")
    losses = expected_losses(score, population, X, predicted[None], rng)[0]
    return TrueRisk(float(losses.mean()), float(standard_error(losses)))
