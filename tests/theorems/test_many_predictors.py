"""The theorems of chapter 14. A simulated mean may miss by 4.5 Monte Carlo standard errors."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import Lasso, LassoCV, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline

import prederr as pe
from tests.theorems.tolerance import Z, assert_mean

seeds = st.integers(0, 2**32 - 1)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def orthonormal(rng, n, p):
    return np.linalg.qr(rng.standard_normal((n, p))).Q


def rss(X, y):
    return np.sum((y - X @ np.linalg.lstsq(X, y)[0]) ** 2)


def forward(X, y, steps):
    order = []
    for _ in range(steps):
        left = [j for j in range(X.shape[1]) if j not in order]
        order.append(min(left, key=lambda j: rss(X[:, [*order, j]], y)))
    return order


@pytest.mark.parametrize(("n", "p", "correlation"), [(40, 3, 0), (40, 20, 0), (40, 20, 0.9)])
def test_gaussian_risk_depends_on_neither_coefficients_nor_correlation(n, p, correlation, rng):
    population = pe.populations.linear(beta=rng.normal(size=p), sd=2, correlation=correlation)
    found = pe.risk(pe.LeastSquares(intercept=False), population, n, reps=600, rng=rng)
    assert_mean(found.risks[0], 4 * (1 + p / (n - p - 1)))


def test_gaussian_risk_does_not_need_normal_noise(rng):
    X, e = rng.standard_normal((5_000, 20, 8)), rng.exponential(size=(5_000, 20, 1)) - 1
    miss = np.linalg.solve(X.mT @ X, X.mT @ e)
    assert_mean((miss**2).sum(axis=(1, 2)), 8 / (20 - 8 - 1))


@pytest.mark.parametrize("method", ["ridge", "pcr"])
@pytest.mark.slow
def test_ridge_and_pcr_shrink_each_direction_by_its_own_factor(method, rng):
    beta = rng.normal(size=6) / 2
    population = pe.populations.linear(beta=beta, sd=2, correlation=0.6)
    X = population.sample_X(25, rng)
    X -= X.mean(axis=0)
    U, root, _ = np.linalg.svd(X, full_matrices=False)
    if method == "ridge":
        model, alpha = pe.Ridge(10, intercept=False), root**2 / (root**2 + 10)
    else:
        model, alpha = make_pipeline(PCA(2), pe.LeastSquares(intercept=False)), np.arange(6) < 2

    y = population.sample_y(X, rng)
    assert model.fit(X, y).predict(X) == pytest.approx(U @ (alpha * (y @ U)))
    brackets = (1.0 - alpha) ** 2 * (U.T @ X @ beta) ** 2 + 4 * alpha**2
    found = pe.optimism(model, population, X=X, reps=400, rng=rng)
    assert_mean(found.in_sample_errors[0], 4 + brackets.sum() / 25)


@given(seeds, st.floats(0.05, 3), st.integers(1, 4))
def test_orthonormal_predictors_give_scaling_and_soft_and_hard_thresholding(seed, penalty, d):
    rng = np.random.default_rng(seed)
    X, y = orthonormal(rng, 12, 5), 2 * rng.normal(size=12)
    z = X.T @ y
    assert pe.Ridge(penalty, intercept=False).fit(X, y).coef_ == pytest.approx(z / (1 + penalty))
    lasso = Lasso(penalty / 12, fit_intercept=False, tol=1e-12).fit(X, y)
    assert lasso.coef_ == pytest.approx(np.sign(z) * np.maximum(abs(z) - penalty, 0), abs=1e-8)
    best = min(combinations(range(5), d), key=lambda subset: rss(X[:, subset], y))
    assert set(best) == set(forward(X, y, d)) == set(np.argsort(-abs(z))[:d])


@pytest.mark.parametrize("p", [2, 10, 50])
def test_the_winners_p_value_is_too_small(p, rng):
    z = rng.standard_normal((10_000, 60)) @ orthonormal(rng, 60, p)
    winner = 2 * stats.norm.sf(abs(z).max(axis=1))
    assert_mean(winner > 0.05, 0.95**p)
    assert stats.kstest(1 - (1 - winner) ** p, "uniform").pvalue > 1e-5


@pytest.mark.slow
def test_splitting_covers_the_chosen_models_own_coefficient_and_reusing_rows_does_not(rng):
    beta, Sigma = np.full(12, 0.05), 0.3 + 0.7 * np.eye(12)
    population = pe.populations.linear(beta=beta, correlation=0.3)

    def covers(choose, measure):
        X, y = population.sample(40, rng)
        (j,) = forward(X[choose], y[choose], 1)
        ((low, high),) = sm.OLS(y[measure], X[measure, j]).fit().conf_int()
        return low <= Sigma[j] @ beta <= high

    assert_mean([covers(slice(20), slice(20, 40)) for _ in range(800)], 0.95)
    reused = np.array([covers(slice(40), slice(40)) for _ in range(800)], dtype=float)
    assert reused.mean() < 0.95 - Z * stats.sem(reused)


def test_ridgecv_and_lassocv_are_grid_searches(rng):
    X, y = pe.populations.linear(12).sample(40, rng)
    penalties, folds = np.geomspace(100, 1, 6), KFold(5)

    ridge = RidgeCV(alphas=penalties).fit(X, y)
    ours = pe.cv_curve(pe.Ridge(), X, y, over={"penalty": penalties}, folds="loo")
    assert ridge.alpha_ == ours.best["penalty"]
    assert -ridge.best_score_ == pytest.approx(ours.table["estimate"].min())

    lasso = LassoCV(alphas=penalties / 40, cv=folds, tol=1e-10).fit(X, y)
    ours = pe.cv_curve(Lasso(tol=1e-10), X, y, over={"alpha": penalties / 40}, folds=folds)
    assert lasso.mse_path_.mean(axis=1) == pytest.approx(ours.table["estimate"].to_numpy())
    assert lasso.alpha_ == ours.best["alpha"]
    assert RidgeCV().alphas == (0.1, 1, 10)
