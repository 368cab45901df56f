"""The theorems of the chapter on uncertainty, and of its appendix."""

import re
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

import prederr as pe
from tests.theorems.least_squares import error_of_fit, linear
from tests.theorems.tolerance import Z, assert_above, assert_mean


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    "estimate",
    [
        lambda *problem: pe.cross_validate(*problem, folds=5, rng=0).estimate,
        lambda *problem: pe.cross_validate(*problem, folds="loo").estimate,
        lambda *problem: pe.bootstrap(*problem, resamples=20, rng=0).leave_one_out,
        lambda *problem: pe.criteria(*problem).table["cp"].item(),
        lambda *problem: pe.criteria(*problem).table["gcv"].item(),
    ],
    ids=["5-fold", "leave-one-out", "bootstrap", "Cp", "GCV"],
)
def test_estimates_for_least_squares_depend_only_on_the_residuals(estimate, rng):
    X, y = pe.populations.linear(4).sample(40, rng)
    model = pe.LeastSquares()
    residuals = y - pe.LeastSquares().fit(X, y).predict(X)
    assert estimate(model, X, residuals) == pytest.approx(estimate(model, X, y))


@pytest.mark.slow
def test_cv_is_further_from_the_fits_error_than_from_its_mean_by_its_variance(rng):
    X, model = rng.normal(size=(20, 8)), pe.LeastSquares(intercept=False)
    responses = rng.normal(size=(1500, 20))
    cv = np.array([pe.cross_validate(model, X, y, folds="loo").estimate for y in responses])
    truth = 1 + np.sum(np.linalg.lstsq(X, responses.T)[0] ** 2, axis=0)
    covariance = np.linalg.inv(X.T @ X)
    mean, variance = 1 + np.trace(covariance), 2 * np.sum(covariance**2)
    assert_mean((cv - truth) ** 2 - (cv - mean) ** 2, variance)


@pytest.mark.parametrize("m", [2, 10])
def test_a_test_set_less_its_own_noise_measures_the_mse_of_any_estimate(m, rng):
    y, new = rng.uniform(-1, 1, size=(2, 200_000, 10))
    fit = y[:, :4].mean(axis=1)
    estimate, truth = y[:, :4].var(axis=1), 1 / 3 + fit**2  # the training error, which is biased
    losses = (new[:, :m] - fit[:, None]) ** 2
    seen = (estimate - losses.mean(axis=1)) ** 2 - losses.var(axis=1, ddof=1) / m
    assert_mean(seen - (estimate - truth) ** 2, 0)


@pytest.mark.slow
def test_the_nested_interval_covers_and_the_naive_one_does_not(rng):
    nested, naive = [], []
    for _ in range(300):
        X, y = linear(rng, 100, 20)
        found = pe.cv_interval(pe.LeastSquares(), X, y, level=0.9, repeats=2, rng=rng)
        nested.append(found.low <= error_of_fit(X, y) <= found.high)
        losses = pe.cross_validate(pe.LeastSquares(), X, y, rng=rng).predictions["loss"]
        naive.append(abs(losses.mean() - error_of_fit(X, y)) <= 1.645 * losses.sem())
    assert np.mean(nested) > 0.9 - Z * np.sqrt(0.9 * 0.1 / 300)
    assert_above(np.subtract(nested, naive, dtype=float), 0)


@pytest.mark.parametrize("m", [2, 20])
def test_the_covariance_of_the_mean_and_the_variance_is_the_third_moment_over_m(m, rng):
    losses = rng.exponential(size=(200_000, m))  # mean 1, variance 1, third central moment 2
    assert_mean((losses.mean(axis=1) - 1) * (losses.var(axis=1, ddof=1) - 1), 2 / m)


@pytest.mark.slow
def test_a_rare_enough_disaster_defeats_the_interval(rng):
    m, delta = 20, 0.05

    def limits(losses):
        return np.array([pe.evaluate(each**0.5, 0).high for each in losses])

    M, chance = np.quantile(limits(rng.exponential(size=(400, m))), 1 - delta), delta / m
    altered = np.where(
        rng.uniform(size=(400, m)) < chance, 2 * M / chance, rng.exponential(size=(400, m))
    )
    covers = limits(altered) >= 2 * M + 1 - chance
    assert covers.mean() <= 2 * delta + Z * np.sqrt(2 * delta / 400)


def test_the_rule_for_the_size_of_a_test_set(rng):
    losses = rng.normal(size=(5_000, 800)) ** 2  # c = √2, so 800 rows give 10%
    assert_mean(abs(losses.mean(axis=1) - 1) <= 0.1, 0.9545)


def clustered_se(losses, cluster):
    totals = np.bincount(cluster, losses - losses.mean())
    return np.sqrt(len(totals) / (len(totals) - 1) * totals @ totals) / len(losses)


def test_the_clustered_standard_error_is_that_of_statsmodels_and_of_the_library():
    squad = pe.datasets.squad()
    wrong, article = 1.0 - squad["bert"].to_numpy(), squad["article"].factorize()[0]
    ones = np.ones(len(wrong))
    theirs = sm.OLS(wrong, ones).fit(cov_type="cluster", cov_kwds={"groups": article}).bse[0]
    ours = pe.evaluate(ones, squad["bert"], loss="zero_one", groups=article).se
    assert [clustered_se(wrong, article), ours] == pytest.approx([theirs, theirs])


def test_for_equal_clusters_it_is_the_standard_error_of_their_means(rng):
    losses, batch = rng.exponential(size=120), np.arange(120) // 12
    expected = stats.sem(losses.reshape(10, 12).mean(axis=1))
    assert clustered_se(losses, batch) == pytest.approx(expected)
    assert pe.evaluate(losses**0.5, 0, time=np.arange(120)).se == pytest.approx(expected)


def test_the_appendixs_formula_solves_halls_cubic_and_gives_the_librarys_ends(rng):
    losses, t = rng.lognormal(size=40), stats.t.ppf(0.975, 39)
    found = pe.evaluate(losses**0.5, 0)
    for end, extra, quantile in [(found.low, losses.min(), -t), (found.high, losses.max(), t)]:
        more = np.append(losses, extra)
        a, T = stats.skew(more) / (3 * np.sqrt(41)), (more.mean() - end) / stats.sem(more)
        assert T + a * T**2 + a**2 * T**3 / 3 + a / 2 == pytest.approx(-quantile)
        multiple = (1 - np.cbrt(1 - 3 * a * (quantile + a / 2))) / a
        assert end == pytest.approx(more.mean() + multiple * stats.sem(more))


def test_pooling_cross_val_predict_gives_our_cv_error(rng):
    X, y = linear(rng, 53, 3)
    folds = KFold(10, shuffle=True, random_state=0)
    pooled = pe.evaluate(y, cross_val_predict(LinearRegression(), X, y, cv=folds))
    ours = pe.cross_validate(pe.LeastSquares(), X, y, folds=folds)
    assert pooled.estimate == pytest.approx(ours.estimate)


def test_the_chapter_quotes_the_benchmarks_coverage_on_unseen_tables():
    root = Path(__file__).parents[2]
    manual = (root / "docs" / "coverage.md").read_text(encoding="utf-8")
    chapter = (root / "chapters" / "uncertainty.md").read_text(encoding="utf-8")
    quoted = np.array(re.findall(r"\| (\d+)% \| (\d+)% \|", chapter), dtype=float)
    for column, name in zip(quoted.T, ["five unseen", "MedExp"], strict=True):
        cells = re.findall(r"([\d.]+) \((\d+)\)", re.search(rf"{name} \|.*", manual)[0])
        (evaluate, t), _, (nested, pooled) = np.array(cells, dtype=float)
        assert column == pytest.approx([t, evaluate, pooled, nested], abs=0.5)
