"""The theorems of the chapter on model complexity."""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import learning_curve, validation_curve
from sklearn.tree import DecisionTreeClassifier

import prederr as pe
from tests.theorems.tolerance import assert_above, assert_lands, assert_mean

SEED = 0
LEAST_SQUARES = pe.LeastSquares(intercept=False)
WAVE = pe.populations.smooth(sd=0.5)


@pytest.mark.parametrize(
    ("model", "population", "loss", "best"),
    [
        (pe.Polynomial(1), pe.populations.smooth(sd=0.5), "squared", 0.75 - 3 / np.pi**2),
        (DummyRegressor(strategy="median"), pe.populations.linear(1), "absolute", 2 / np.pi**0.5),
    ],
    ids=["line", "median"],
)
@pytest.mark.slow
def test_the_best_rule_lies_between_the_two_errors(model, population, loss, best):
    result = pe.risk(model, population, 5, loss=loss, reps=600, test_size=200, rng=SEED)
    assert_above(best - result.training_errors[0], 0)
    assert_above(np.minimum(result.risks[0], 5) - best, 0)  # capping tames the tail, and only hurts


def test_a_rule_that_does_not_minimise_can_have_the_larger_training_error():
    y, y_new = np.random.default_rng(SEED).normal(size=(2, 5, 20_000))
    predicted = -y.mean(axis=0)
    assert_mean(((y - predicted) ** 2).mean(axis=0), 1 + 3 / 5)
    assert_mean(((y_new - predicted) ** 2).mean(axis=0), 1 + 1 / 5)


@pytest.mark.parametrize("p", [3, 10, 30, 40])
def test_predictors_left_out_act_as_noise_on_both_sides_of_the_peak(p):
    rng, n, beta = np.random.default_rng(SEED), 20, np.arange(1, 41) ** -0.5
    X = rng.normal(size=(1000, n, 40))
    y = X @ beta + rng.normal(0, 0.5, (1000, n))
    fitted = (np.linalg.pinv(X[..., :p]) @ y[..., None])[..., 0]
    signal, noise = np.sum(beta[:p] ** 2), 0.25 + np.sum(beta[p:] ** 2)
    excess = noise * p / (n - p - 1) if p < n else signal * (1 - n / p) + noise * n / (p - n - 1)
    assert_mean(((fitted - beta[:p]) ** 2).sum(axis=1), excess)


@pytest.mark.parametrize(("p", "limit"), [(75, 2), (300, 4), (600, 1 + 3 + 1 / 3)])
def test_coin_toss_predictors_follow_the_limiting_risk(p, limit):
    coins = pe.Population(
        lambda X: X.sum(axis=1) * 2 / np.sqrt(p), lambda n, rng: rng.choice([-1, 1], (n, p)), sd=1
    )
    assert_mean(
        pe.risk(LEAST_SQUARES, coins, 150, reps=20, test_size=500, rng=SEED).risks[0], limit
    )


@pytest.mark.parametrize("p", [10, 20, 40])
@pytest.mark.slow
def test_the_best_ridge_penalty_and_its_risk(p):
    n, best = 20, p / 4
    result = pe.risk(
        pe.Ridge(intercept=False),
        pe.populations.linear(p, beta=[2]),
        n,
        over={"penalty": [best, best / 4, best * 4]},
        reps=500,
        test_size=200,
        rng=SEED,
    )
    tuned, *others = result.risks
    X = np.random.default_rng(SEED + 1).normal(size=(500, n, p))
    formula = 1 + np.sum(1 / (np.linalg.eigvalsh(X.mT @ X) + best), axis=1)
    assert_mean(tuned - formula, 0)
    assert_above(1 + 4 - tuned, 0)
    for other in others:
        assert_above(other - tuned, 0)


@pytest.mark.slow
def test_training_error_of_a_risk_minimiser_is_below_its_test_error():
    table = pe.risk(DummyRegressor(), WAVE, 5, reps=1000, test_size=50, rng=SEED).table
    assert_lands(table, "training", 0.75 * (1 - 1 / 5))
    assert_lands(table, "risk", 0.75 * (1 + 1 / 5))
    coin = pe.populations.logistic(beta=[0])
    table = pe.risk(DecisionTreeClassifier(), coin, 20, loss="zero_one", reps=10, rng=SEED).table
    assert (table["training"].item(), table["risk"].item()) == (0, 0.5)


@pytest.mark.slow
def test_learning_curve_of_least_squares_through_double_descent():
    n, p = np.array([5, 10, 35, 40, 80]), 20
    model = pe.LeastSquares(intercept=False)
    table = pe.learning_curve(model, pe.populations.linear(p), n, test_size=200, rng=SEED).table
    wide, tall = 1 + (1 - n / p) + n / (p - n - 1), 1 + p / (n - p - 1)
    assert_lands(table, "risk", np.where(n < p, wide, tall))
    assert_lands(table, "training", np.maximum(1 - p / n, 0))


def test_tuned_ridge_has_no_peak():
    # The best penalty is pσ²/‖β‖², and with it more data never hurts.
    model = pe.Ridge(20, intercept=False)
    table = pe.learning_curve(
        model, pe.populations.linear(20), [10, 20, 30], test_size=200, rng=SEED
    ).table
    assert (np.diff(table["risk"]) < -4.5 * table["risk_se"].max()).all()


def test_with_a_penalty_more_data_can_gain_more_than_the_gap():
    model, population = pe.Ridge(1000, intercept=False), pe.populations.linear(5)
    found = pe.learning_curve(model, population, [100, 3000], reps=60, rng=SEED)
    gap = found.risks[0] - found.training_errors[0]
    assert_above(found.risks[0] - found.risks[1] - gap, 0.3)


@pytest.mark.slow
def test_scikit_learns_curves_estimate_minus_the_risk():
    rng, population = np.random.default_rng(SEED), pe.populations.linear(5)
    model = Ridge(alpha=0, fit_intercept=False)
    options = {"cv": 2, "scoring": "neg_mean_squared_error"}
    at_20, at_100 = [], []
    for _ in range(60):
        X, y = population.sample(200, rng)
        at_20.append(-learning_curve(model, X, y, train_sizes=[20], **options)[2].mean())
        _, scores = validation_curve(model, X, y, param_name="alpha", param_range=[0], **options)
        at_100.append(-scores.mean())
    assert_mean(at_20, 1 + 5 / (20 - 5 - 1))
    assert_mean(at_100, 1 + 5 / (100 - 5 - 1))
