"""The theorems of the chapter on optimism."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, stats
from sklearn.base import clone
from sklearn.tree import DecisionTreeRegressor

import prederr as pe
from tests.theorems.tolerance import assert_lands, assert_mean

SEED = 0
WAVE = pe.populations.smooth(sd=0.5)
GRID = np.linspace(0, 1, 30)


@pytest.mark.parametrize("d", [1, 3, 6])
def test_best_subset_of_noise_spends_the_largest_chi_squares(d):
    rng, n, p = np.random.default_rng(SEED), 10, 6
    X = np.linalg.qr(rng.normal(size=(n, p))).Q
    Y, Y_new = rng.normal(size=(2, n, 5000))
    subsets = [X[:, list(columns)] for columns in combinations(range(p), d)]
    fits = np.array([Z @ np.linalg.lstsq(Z, Y)[0] for Z in subsets])
    winner = ((Y - fits) ** 2).sum(axis=1).argmin(axis=0)
    best = fits[winner, :, np.arange(5000)].T

    def how_many_exceed(t):  # of the d largest
        return stats.binom.sf(np.arange(d), p, stats.chi2.sf(t, 1)).sum()

    largest = integrate.quad(how_many_exceed, 0, np.inf)[0]
    assert_mean(((Y_new - best) ** 2 - (Y - best) ** 2).sum(axis=0) / 2, largest)
    assert largest > d if d < p else largest == pytest.approx(p)


@pytest.mark.parametrize("dispersion", [1, 3])
@pytest.mark.slow
def test_both_halves_of_the_deviance_optimism_are_chi_squared(dispersion):
    rng, family, n = np.random.default_rng(SEED), sm.families.Poisson(), 400
    everyone = sm.add_constant(rng.uniform(-1, 1, (500, 2)))
    means = np.exp(everyone @ [1.5, 0.5, 0])
    halves = []
    for rows in rng.integers(500, size=(300, n)):
        y = dispersion * rng.poisson(means[rows] / dispersion)
        fit = sm.GLM(y, everyone[rows], family).fit()
        lost = n * family.deviance(means, fit.predict(everyone)) / 500
        halves.append((lost, family.deviance(y, means[rows]) - fit.deviance))
    for half in np.transpose(halves) / dispersion:
        assert_mean(half, 3)
        assert_mean(half < stats.chi2.median(3), 0.5)


@pytest.mark.parametrize(("a", "b"), [(10, 1), (15, 5), (30, 20)])
def test_mean_trace_of_an_inverse_cross_product(a, b):
    G = np.random.default_rng(SEED).normal(size=(3000, a, b))
    assert_mean(np.linalg.trace(np.linalg.inv(G.mT @ G)), b / (a - b - 1))


@pytest.mark.parametrize("a", [4, 5, 9])
def test_a_diagonal_entry_of_the_inverse_is_one_over_a_chi_square(a):
    G = np.random.default_rng(SEED).normal(size=(5000, a, 4))
    reciprocal = 1 / np.linalg.inv(G.mT @ G)[:, 0, 0]
    for level in (0.02, 0.5, 0.9):
        assert_mean(reciprocal < stats.chi2.ppf(level, a - 4 + 1), level)


def test_three_errors_of_least_squares_with_correlated_predictors():
    model = pe.LeastSquares(intercept=False)
    population = pe.populations.linear(20, sd=2, correlation=0.6)
    same_x = pe.optimism(model, population, 40, rng=SEED)
    new_x = pe.risk(model, population, 40, reps=500, test_size=100, rng=SEED)
    assert_mean(new_x.training_errors[0], 4 * (1 - 20 / 40))
    assert_mean(same_x.in_sample_errors[0], 4 * (1 + 20 / 40))
    assert_mean(new_x.risks[0], 4 * (1 + 20 / 19))


@pytest.mark.slow
def test_covariance_theorem_needs_neither_linearity_nor_constant_noise():
    population, tree = (
        pe.populations.smooth(sd=lambda X: 0.1 + X),
        DecisionTreeRegressor(max_depth=2),
    )
    table = pe.optimism(tree, population, X=GRID, reps=400, rng=SEED).table
    other = pe.optimism(tree, population, X=GRID, reps=400, rng=SEED + 1).table
    assert_lands(table, "optimism", other["covariance"].item(), 4.5 * other["covariance_se"].item())

    leverage = pe.Polynomial(3).fit(GRID, GRID).leverage_
    table = pe.optimism(pe.Polynomial(3), population, X=GRID, reps=1500, rng=SEED).table
    assert_lands(table, "covariance", 2 * np.mean(leverage * (0.1 + GRID) ** 2))
    assert_lands(table, "optimism", 2 * np.mean(leverage * (0.1 + GRID) ** 2))


@pytest.mark.slow
def test_optimism_of_a_polynomial_whether_right_or_wrong():
    degree = np.arange(9)
    table = pe.optimism(
        pe.Polynomial(), WAVE, 30, over={"degree": degree}, reps=1500, rng=SEED
    ).table
    assert_lands(table, "optimism", 2 * 0.25 * (degree + 1) / 30)


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.slow
def test_optimism_of_the_deviance(family):
    def mean(X):
        rate = np.exp(X[:, 0] / 2)
        return rate / (1 + rate) if family == "binomial" else rate

    population = pe.Population(mean, lambda n, rng: rng.normal(size=(n, 19)), family=family)
    loss = f"{family}_deviance"
    table = pe.optimism(pe.GLM(family=family), population, 500, loss=loss, reps=250, rng=SEED).table
    assert_lands(table, "optimism", 2 * 20 / 500, slack=4 * (20 / 500) ** 2)  # the next order


@pytest.mark.slow
def test_cp_is_unbiased_for_the_in_sample_error():
    rng, model = np.random.default_rng(SEED), pe.Polynomial(2)
    fitted = clone(model).fit(GRID, WAVE.mean(GRID))
    truth = 0.25 * (1 + 3 / 30) + np.mean((fitted.predict(GRID) - WAVE.mean(GRID)) ** 2)
    runs = [
        pe.criteria(model, GRID, WAVE.sample_y(GRID, rng), noise_variance=0.25) for _ in range(400)
    ]
    assert_mean([run.table["cp"].item() for run in runs], truth)


def test_a_search_spends_more_degrees_of_freedom_than_it_keeps():
    # A stump keeps two means, but chooses where to cut.
    flat = pe.Population(lambda X: 0, lambda n, rng: rng.random(n), sd=1)
    row = pe.optimism(DecisionTreeRegressor(max_depth=1), flat, 30, reps=150, rng=SEED).table.iloc[
        0
    ]
    assert row["edf"] > 2 + 4.5 * row["edf_se"]


def test_aic_counts_the_noise_variance_and_statsmodels_does_not():
    y, n = WAVE.sample_y(GRID, SEED), len(GRID)
    cubic = sm.OLS(y, np.vander(GRID, 4)).fit()
    by_hand = n * np.log(2 * np.pi * cubic.ssr / n) + n + 2 * 5
    ours = pe.criteria(pe.Polynomial(), GRID, y, over={"degree": [3]}).table["aic"][0]
    assert [ours, cubic.aic + 2] == pytest.approx([by_hand, by_hand])
