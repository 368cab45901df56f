"""The simulations against R, against plain loops, and against their own standard errors."""

import json
import tracemalloc
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, special, stats
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

import prederr as pe

R = json.loads((Path(__file__).parents[1] / "reference" / "smoothers.json").read_text())
EDF = {"edf": range(5, 25)}
ZERO = DummyRegressor(strategy="constant", constant=0)
SMOOTH = pe.populations.smooth()


def assert_within(found, expected, *errors):
    assert (
        np.abs(np.asarray(found) - expected) <= 4.5 * np.sqrt(sum(np.square(e) for e in errors))
    ).all()


@pytest.mark.slow
def test_doppler_against_r():
    doppler, r = pe.populations.doppler(), R["doppler_experiment"]
    table = pe.bias_variance(pe.SmoothingSpline(), doppler, 50, at=0.2, over=EDF, rng=0).table
    table["mse"], table["mse_se"] = table["total"] - 0.04, table["total_se"]
    for name in ("bias2", "variance", "mse"):
        assert_within(table[name], r[name], table[f"{name}_se"], r[f"{name}_se"])
    for name in ("bias2", "mse"):  # one wild fit can double the variance's standard error
        assert_allclose(table[f"{name}_se"], np.sqrt(8) * np.array(r[f"{name}_se"]), 0.4)
    for name, at in (("x0_0.5", 0.5), ("averaged_over_x", None)):
        table = pe.bias_variance(pe.SmoothingSpline(), doppler, 50, at=at, over=EDF, rng=0).table
        there = r["elsewhere"][name]
        assert_within(table["total"] - 0.04, there["mse"], table["total_se"], there["mse_se"])


def test_noise_is_not_counted_as_bias():
    flat = pe.Population(lambda X: 0, lambda n, rng: rng.random(n), sd=2)
    row = pe.bias_variance(ZERO, flat, 10, reps=5, rng=0).table.iloc[0]
    assert list(row[["bias2", "variance", "noise", "total"]]) == [0, 0, 4, 4]


def test_the_table_follows_from_the_raw_predictions():
    population = pe.populations.smooth(sd=lambda X: X)
    result = pe.bias_variance(pe.KNN(), population, 20, at=[0.1, 0.3], over={"k": [1, 4]}, reps=70)
    assert result.predictions.shape == (2, 70, 2)
    mse = ((result.predictions - np.sin(2 * np.pi * np.array([0.1, 0.3]))) ** 2).mean(axis=(1, 2))
    assert_allclose(result.table["total"], mse + (0.01 + 0.09) / 2)
    assert_allclose(result.table["variance"], result.predictions.var(axis=1, ddof=1).mean(axis=1))


@pytest.mark.parametrize("at", [0.25, None])
@pytest.mark.slow
def test_standard_errors_match_the_spread_between_runs(at):
    runs = [
        pe.bias_variance(pe.LeastSquares(), SMOOTH, 30, at=at, reps=40, rng=s) for s in range(80)
    ]
    for name in ("bias2", "variance", "total"):
        spread = np.std([run.table[name] for run in runs], ddof=1)
        stated = np.sqrt(np.mean([run.table[f"{name}_se"] ** 2 for run in runs]))
        assert abs(np.log(spread / stated)) < 0.45  # the log of a spread of 80 has an SE near 0.1


@pytest.mark.slow
def test_zero_bias_is_estimated_as_zero():
    population = pe.populations.linear(1)
    tables = [
        pe.bias_variance(pe.LeastSquares(), population, 20, at=1, reps=20, rng=seed).table
        for seed in range(200)
    ]
    bias2, se = (np.ravel([table[name] for table in tables]) for name in ("bias2", "bias2_se"))
    assert_within(bias2.mean(), 0, stats.sem(bias2))
    assert np.mean(np.abs(bias2) < 2 * se) > 0.9


@pytest.mark.parametrize("simulate", [pe.bias_variance, pe.risk, pe.optimism])
def test_fast_and_plain_models_see_the_same_samples(simulate):
    def table(model, over=None):
        return simulate(model, pe.populations.linear(2), 15, over=over, reps=12, rng=3).table

    assert_allclose(table(pe.LeastSquares()), table(LinearRegression()), atol=1e-10)
    plain = table(KNeighborsRegressor(), {"n_neighbors": [1, 4]})
    assert_allclose(table(pe.KNN(), {"k": [1, 4]}), plain, atol=1e-10)


def test_true_risk_against_closed_forms():
    population = pe.populations.linear(beta=[1, -2], sd=0.5)
    fitted = pe.LeastSquares().fit(*population.sample(8, 0))
    shift, spread = fitted.intercept_, np.sqrt(0.25 + ((fitted.coef_ - [1, -2]) ** 2).sum())
    absolute = stats.foldnorm(abs(shift) / spread, scale=spread).mean()
    for loss, expected in (("squared", shift**2 + spread**2), ("absolute", absolute)):
        found = pe.true_risk(fitted, population, loss=loss, rng=0)
        assert_within(found.risk, expected, found.se)


def test_true_risk_does_not_reuse_the_training_rows():
    population = pe.populations.smooth(sd=0)
    fitted = pe.KNN(1).fit(*population.sample(50, rng=0))
    assert pe.true_risk(fitted, population, test_size=50, rng=0).risk > 0


@pytest.mark.slow
def test_classifiers():
    population = pe.populations.logistic(beta=[1.5], intercept=-1)
    share = integrate.quad(lambda x: special.expit(1.5 * x - 1) * stats.norm.pdf(x), -9, 9)[0]
    never = DummyClassifier(strategy="constant", constant=0)
    table = pe.risk(never, population, 30, loss="zero_one", reps=40, rng=0).table
    assert_within(table["risk"], share, table["risk_se"])
    assert_within(table["training"], share, table["training_se"])
    assert np.isinf(pe.risk(never, population, 30, loss="log_loss", reps=3).table["risk"]).all()

    # The Brier score is the squared error of the probability, so it splits in the same way.
    split = pe.bias_variance(LogisticRegression(), population, 30, reps=60, rng=0).table
    brier = pe.risk(LogisticRegression(), population, 30, loss="brier", reps=60, rng=1).table
    assert_within(split["total"], brier["risk"], split["total_se"], brier["risk_se"])


def test_learning_curve_lines_up_its_rows():
    over = {"k": [1, 5]}
    curve = pe.learning_curve(pe.KNN(), SMOOTH, [10, 40], over=over, reps=8, rng=0)
    assert curve.table[["n", "k"]].to_numpy().tolist() == [[10, 1], [10, 5], [40, 1], [40, 5]]
    assert_allclose(curve.table["risk"], curve.risks.mean(axis=1))
    assert_array_equal(curve.training_errors.max(axis=1) == 0, [True, False, True, False])


@pytest.mark.slow
def test_memory_does_not_grow_with_reps():
    def peak(reps):
        tracemalloc.start()
        pe.risk(pe.Polynomial(), SMOOTH, 50, reps=reps, rng=0)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(600) < 1.5 * peak(100)


@pytest.mark.parametrize(
    "over",
    [None, {"penalty": [9, 1e-3]}, {"intercept": [True]}, {"penalty": [1, 2], "intercept": [1, 0]}],
)
@pytest.mark.slow
def test_plots_and_printing(over):
    options = {"over": over, "reps": 4, "rng": 0}
    for result, column in [
        (pe.bias_variance(pe.Ridge(), SMOOTH, 9, **options), "variance"),
        (pe.optimism(pe.Ridge(), SMOOTH, 9, **options), "optimism"),
        (pe.learning_curve(pe.Ridge(), SMOOTH, [9, 20], **options), "risk"),
    ]:
        ax = result.plot()
        drawn = np.concatenate([line.get_ydata() for line in ax.lines])
        plt.close(ax.figure)
        assert set(result.table[column]) <= set(drawn)
        assert f"{column}_se" in repr(result)


def test_a_failed_fit_stops_the_simulation():
    with pytest.raises(ValueError, match=r"sample \d+ .*Separation"):
        pe.risk(pe.GLM(family="binomial"), pe.populations.logistic(9), 14, loss="brier", rng=0)
    with pytest.raises(ValueError, match=r"sample 1, edf=21 .*from 2 to 20"):
        pe.bias_variance(pe.SmoothingSpline(), SMOOTH, 20, at=0.5, over=EDF)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pe.risk(ZERO, SMOOTH), "or give X"),
        (lambda: pe.risk(ZERO, SMOOTH, 5, X=[0, 1]), "X has 2 rows"),
        (lambda: pe.risk(ZERO, SMOOTH, 5, reps=1), "reps"),
        (lambda: pe.risk(ZERO, pe.populations.smooth, 5), "with its brackets"),
        (lambda: pe.true_risk(ZERO, pe.populations.smooth), "with its brackets"),
        (lambda: pe.risk(DummyClassifier(), SMOOTH, 5, loss="brier"), "binomial population"),
        (lambda: pe.risk(DummyClassifier(), pe.populations.logistic(1), 5, loss="auc"), "has none"),
        (lambda: pe.learning_curve(ZERO, SMOOTH, 50), "list the training sizes"),
        (lambda: pe.bias_variance(ZERO, pe.populations.linear(3), 5, at=0), "3 predictors"),
        (lambda: pe.bias_variance(ZERO, pe.populations.doppler(), 5, at=2), "cannot be nan"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
