"""The theorems of the chapter on the curse of dimensionality."""

from itertools import product
from math import comb

import numpy as np
import pytest
from scipy import stats
from sklearn.preprocessing import PolynomialFeatures

import prederr as pe
from tests.theorems.tolerance import assert_mean

SEED = 0


def cone(p, sd):
    def ball(n, rng):
        Z = rng.normal(size=(n, p))
        return Z / np.linalg.norm(Z, axis=1, keepdims=True) * rng.random((n, 1)) ** (1 / p)

    return pe.Population(lambda X: np.linalg.norm(X, axis=1), ball, sd=sd)


def squared_errors(n, k, p, sd=0.5):
    run = pe.bias_variance(pe.KNN(k), cone(p, sd), n, at=np.zeros(p), reps=500, rng=SEED)
    return run.predictions.ravel() ** 2


@pytest.mark.parametrize(("p", "degree"), [(1, 4), (3, 0), (2, 2), (4, 3), (6, 2)])
def test_the_number_of_terms_in_a_polynomial(p, degree):
    terms = sum(sum(powers) <= degree for powers in product(range(degree + 1), repeat=p))
    assert terms == comb(p + degree, degree)
    assert PolynomialFeatures(degree).fit_transform(np.ones((1, p))).size == terms


@pytest.mark.parametrize(("k", "p"), [(1, 5), (10, 2), (5, 5), (3, 20)])
def test_the_error_of_neighbours_is_within_its_bound(k, p):
    errors, bound = squared_errors(100, k, p), (k / 101) ** (2 / p) + 0.25 / k
    assert errors.mean() <= bound + 4.5 * stats.sem(errors)


def test_the_bound_is_exact_for_one_neighbour_in_the_plane():
    errors = squared_errors(30, k=1, p=2, sd=0)
    assert abs(errors.mean() - 1 / 31) <= 4.5 * stats.sem(errors)


@pytest.mark.slow
def test_neighbours_achieve_the_rate():
    # With p = 2 and k = √n, sixteen times the data leaves a quarter of the error.
    small, large = squared_errors(100, 10, p=2), 4 * squared_errors(1600, 40, p=2)
    assert abs(small.mean() - large.mean()) <= 4.5 * np.hypot(stats.sem(small), stats.sem(large))


@pytest.mark.parametrize("p", [1, 3, 10])
@pytest.mark.slow
def test_neighbourhoods_stop_being_local(p):
    rng = np.random.default_rng(SEED)
    assert_mean((rng.random((20_000, p)) < 0.1 ** (1 / p)).all(axis=1), 0.1)

    def ball(n, rng):  # dropping two coordinates of a point on a sphere leaves one in a ball
        Z = rng.normal(size=(n, p + 2))
        return (Z / np.linalg.norm(Z, axis=1, keepdims=True))[:, :p]

    radius = pe.Population(lambda X: np.linalg.norm(X, axis=1), ball, sd=0)
    nearest = pe.bias_variance(pe.KNN(1), radius, 50, at=np.zeros(p), reps=1000, rng=SEED)
    assert_mean(nearest.predictions.ravel() < (1 - 0.5 ** (1 / 50)) ** (1 / p), 0.5)


@pytest.mark.parametrize(("n", "p"), [(30, 2), (60, 10)])
def test_a_correct_linear_model_has_a_mean_mse_of_sigma2_d_over_n(n, p):
    population = pe.populations.linear(p=p, sd=2)
    X = population.sample_X(n, SEED)
    run = pe.bias_variance(pe.LeastSquares(), population, X=X, at=X, reps=1000, rng=SEED)
    errors = np.mean((run.predictions[0] - run.truth) ** 2, axis=1)
    assert abs(errors.mean() - 2**2 * (p + 1) / n) <= 4.5 * stats.sem(errors)
