"""The theorems of the chapter on linear smoothers."""

import numpy as np
import pytest
from scipy import optimize
from scipy.interpolate import CubicSpline
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import prederr as pe
from tests.theorems.tolerance import assert_lands

SEEDS = range(3)
SEED = 0
WAVE = pe.populations.smooth(sd=0.5)
GRID = np.linspace(0, 1, 30)


def spaced(n, rng):
    return (np.arange(n) + rng.uniform(0.1, 0.9, n)) / n


def quadrature(knots):
    """Nodes and weights that integrate a polynomial of degree 9 exactly between the knots."""
    nodes, weights = np.polynomial.legendre.leggauss(5)
    half = np.diff(knots)[:, None] / 2
    return (knots[:-1, None] + half * (1 + nodes)).ravel(), (half * weights).ravel()


@pytest.mark.parametrize("seed", SEEDS)
def test_penalised_least_squares_has_the_stated_weights(seed):
    rng = np.random.default_rng(seed)
    Phi, phi, y = rng.normal(size=(12, 4)), rng.normal(size=4), rng.normal(size=12)
    root, penalty = rng.normal(size=(2, 4)), rng.uniform(0.5, 5)
    search = optimize.least_squares(
        lambda beta: np.concatenate([y - Phi @ beta, np.sqrt(penalty) * root @ beta]), np.zeros(4)
    )
    weights = Phi @ np.linalg.solve(Phi.T @ Phi + penalty * root.T @ root, phi)
    assert weights @ y == pytest.approx(phi @ search.x, abs=1e-6)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_natural_spline_is_the_smoothest_curve_through_its_points(seed):
    rng = np.random.default_rng(seed)
    knots, g = spaced(5, rng), np.polynomial.Polynomial(rng.normal(size=7))
    at, weights = quadrature(knots)
    bend, spline_bend = g.deriv(2)(at), CubicSpline(knots, g(knots), bc_type="natural")(at, 2)
    parts = weights @ spline_bend**2 + weights @ (bend - spline_bend) ** 2
    assert weights @ bend**2 == pytest.approx(parts)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_splines_edf_follows_from_the_eigenvalues_of_its_roughness(seed):
    x = spaced(12, np.random.default_rng(seed))
    at, weights = quadrature(x)
    bends = CubicSpline(x, np.eye(12), bc_type="natural")(at, 2)
    gamma = np.linalg.eigvalsh(bends.T @ (weights[:, None] * bends))
    assert np.sum(abs(gamma) < 1e-6) == 2

    for penalty in np.geomspace(1e-8, 10, 10):
        edf = pe.SmoothingSpline(penalty=penalty).fit(x, x).edf_
        assert edf == pytest.approx(np.sum(1 / (1 + penalty * gamma)))
        assert pe.SmoothingSpline(edf=edf).fit(x, x).penalty_ == pytest.approx(penalty, rel=1e-3)


@pytest.mark.parametrize(
    ("model", "edf"),
    [
        (pe.LeastSquares(), 2),
        (pe.Polynomial(5), 6),
        (pe.KNN(3), 10),
        (pe.SmoothingSpline(edf=7.5), 7.5),
        (pe.Ridge(30 * GRID.var()), 1.5),
    ],
    ids=repr,
)
@pytest.mark.slow
def test_edf_is_the_trace_and_sets_the_optimism(model, edf):
    assert clone(model).fit(GRID, GRID).edf_ == pytest.approx(edf)
    table = pe.optimism(model, WAVE, X=GRID, reps=1500, rng=SEED).table
    assert_lands(table, "edf", edf)
    assert_lands(table, "optimism", 2 * 0.25 * edf / 30)


def test_one_neighbour_on_tied_values_has_a_degree_of_freedom_for_each_value():
    cars = pe.datasets.auto()
    fit = pe.KNN(1).fit(cars["horsepower"], cars["mpg"])
    assert fit.edf_ == pytest.approx(cars["horsepower"].nunique())


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [(Ridge(alpha=3), pe.Ridge(penalty=3)), (KNeighborsRegressor(n_neighbors=5), pe.KNN(k=5))],
)
def test_scikit_learn_predicts_with_the_same_weights(theirs, ours):
    X, y = WAVE.sample(40, SEED)
    at = np.linspace(0, 1, 7)[:, None]
    assert theirs.fit(X, y).predict(at) == pytest.approx(ours.fit(X, y).weights(at) @ y)


def test_scikit_learns_tied_neighbours_depend_on_the_order_of_the_rows():
    X, y = np.zeros((2, 1)), np.array([0.0, 10.0])
    nearest = KNeighborsRegressor(n_neighbors=1)
    assert nearest.fit(X, y).predict([[0]]) != nearest.fit(X, y[::-1]).predict([[0]])
    assert pe.KNN(k=1).fit(X, y).predict([[0]]) == pytest.approx([5])
