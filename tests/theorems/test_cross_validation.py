"""The theorems of the chapter on cross-validation."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.model_selection import KFold, cross_val_score, train_test_split

import prederr as pe
from tests.theorems.least_squares import error_of_fit, expected_error, linear
from tests.theorems.tolerance import Z, assert_above, assert_mean


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def cv_of_mean(y, **options):
    return pe.cross_validate(pe.Polynomial(0), np.arange(len(y)), y, **options)


def every_sample(n):
    """All equally likely samples of n responses, each −1 or 1, so that expectations are exact."""
    return [np.array(y) for y in itertools.product([-1.0, 1.0], repeat=n)]


def test_the_pencil_example():
    y = np.array([1, 3, 2, 6, 5, 7])
    run = cv_of_mean(y, folds=[0, 0, 1, 1, 2, 2])
    assert_allclose(run.predictions["predicted"], [5, 5, 4, 4, 3, 3])
    assert_allclose(run.fold_errors, [10, 4, 10])
    assert (run.estimate, y.var()) == pytest.approx((8, 28 / 6))


@pytest.mark.parametrize(("n", "K"), [(50, 10), (50, 3), (25, 10), (25, 3)])
def test_the_chapters_formulas_hold_for_any_rows_and_folds(n, K, rng):
    run = cv_of_mean(rng.normal(size=n), folds=np.arange(n) % K)
    weights = np.bincount(np.arange(n) % K) / n
    assert run.estimate == pytest.approx(weights @ run.fold_errors)
    assert run.se**2 == pytest.approx(weights @ (run.fold_errors - run.estimate) ** 2 / (K - 1))


def test_scikit_learn_gets_the_same_test_error_but_scores_r_squared():
    cars = pe.datasets.auto()
    train, test = train_test_split(cars, test_size=0.25, random_state=0)
    line = LinearRegression().fit(train[["horsepower"]], train["mpg"])
    by_hand = np.polyval(np.polyfit(train["horsepower"], train["mpg"], 1), test["horsepower"])
    X, y = test[["horsepower"]], test["mpg"]
    assert mean_squared_error(y, line.predict(X)) == pytest.approx(np.mean((y - by_hand) ** 2))
    assert line.score(X, y) == pytest.approx(r2_score(y, by_hand))


def test_scikit_learn_gets_the_same_cv_error_but_does_not_shuffle_unasked():
    cars = pe.datasets.auto()
    task = LinearRegression(), cars[["horsepower"]], cars["mpg"]
    shuffled, blocks = KFold(8, shuffle=True, random_state=0), np.arange(392) // 49
    for theirs, ours in [(shuffled, shuffled), (8, blocks)]:
        scores = cross_val_score(*task, cv=theirs, scoring="neg_mean_squared_error")
        assert -scores.mean() == pytest.approx(pe.cross_validate(*task, folds=ours).estimate)
    assert cars["year"].is_monotonic_increasing


@pytest.mark.slow
def test_stratified_folds_vary_too_little_for_a_standard_error(rng):
    rare, model = pe.populations.logistic(beta=[0.5], intercept=-2), pe.GLM(family="binomial")
    runs = [
        pe.cross_validate(model, *rare.sample(500, rng), folds=5, loss="log_loss", rng=rng)
        for _ in range(150)
    ]
    estimates = np.array([run.estimate for run in runs])
    squares = (estimates - estimates.mean()) ** 2
    assert_above(squares, np.mean([stats.sem(run.fold_errors) ** 2 for run in runs]))
    assert_mean(squares, np.mean([run.se**2 for run in runs]))


def test_unequal_folds_estimate_a_weighted_mean_of_expected_errors():
    estimates = [cv_of_mean(y, folds=[0, 1, 1, 2, 2, 2]).estimate for y in every_sample(6)]
    sizes = np.array([1, 2, 3])
    assert np.mean(estimates) == pytest.approx(sizes @ (1 + 1 / (6 - sizes)) / 6)


@pytest.mark.parametrize("K", [2, 3, 6])
def test_the_squared_standard_error_falls_short_by_the_covariance(K):
    runs = [cv_of_mean(y, folds=np.arange(6) % K) for y in every_sample(6)]
    v, c = np.cov([run.fold_errors for run in runs], rowvar=False, ddof=0)[0, :2]
    assert np.mean([run.se**2 for run in runs]) == pytest.approx((v - c) / K)
    assert np.var([run.estimate for run in runs]) == pytest.approx((v - c) / K + c)


@pytest.mark.parametrize("repeats", [1, 2, 8])
@pytest.mark.slow
def test_repeats_remove_the_variance_over_shuffles_and_leave_that_over_samples(repeats):
    rng, samples = np.random.default_rng(0), every_sample(4)
    halvings = [[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]]
    exact = np.array([[cv_of_mean(y, folds=fold).estimate for fold in halvings] for y in samples])
    found = np.array(
        [cv_of_mean(y, folds=2, repeats=repeats, rng=rng).estimate for y in 30 * samples]
    )
    variance = exact.mean(axis=1).var() + exact.var(axis=1).mean() / repeats
    assert_mean((found - exact.mean()) ** 2, variance)


@pytest.mark.slow
def test_leave_one_out_varies_most_for_a_majority_vote():
    def vote(y, share):
        return (share > 0.5) != y

    rng, x = np.random.default_rng(0), np.arange(40)
    assert cv_of_mean(x % 2, folds="loo", loss=vote).estimate == 1
    squares = [
        [(cv_of_mean(y, folds=K, loss=vote, rng=rng).estimate - 0.5) ** 2 for K in (40, 5)]
        for y in rng.integers(2, size=(600, 40))
    ]
    excess = np.subtract(*np.transpose(squares))
    assert excess.mean() > Z * stats.sem(excess)


def test_pooling_the_folds_gives_a_blind_classifier_an_auc_below_a_half():
    y, fold = np.array([1, 1, 1, 0, 1, 0, 0, 0]), np.arange(8) // 4
    run = pe.cross_validate(DummyClassifier(), np.zeros(8), y, folds=fold, loss="auc")
    assert run.estimate == 0.5
    assert pe.roc(y, run.predictions["predicted"]).auc == pytest.approx(1 / 4)


@given(st.lists(st.integers(-50, 50), min_size=3, max_size=12))
def test_leave_one_out_for_a_mean_is_a_multiple_of_the_sample_variance(y):
    n = len(y)
    found = pe.cross_validate(DummyRegressor(), np.zeros(n), y, folds="loo")
    assert found.estimate == pytest.approx(n / (n - 1) * np.var(y, ddof=1))


def refit_without_each_row(model, x, y):
    fits = (clone(model).fit(np.delete(x, i), np.delete(y, i)) for i in range(len(y)))
    return np.array([y[i] - fit.predict(x[[i]])[0] for i, fit in enumerate(fits)])


def shortcut(model, x, y):
    fit = clone(model).fit(x, y)
    return (y - fit.predict(x)) / (1 - fit.leverage_)


@pytest.mark.parametrize(
    "model", [pe.Polynomial(3), pe.Ridge(2.0), pe.SmoothingSpline(penalty=1e-3)], ids=repr
)
def test_the_leverage_shortcut_is_exact_at_a_fixed_penalty(model, rng):
    x, y = rng.uniform(size=25), rng.normal(size=25)
    assert_allclose(shortcut(model, x, y), refit_without_each_row(model, x, y), atol=1e-6)


def test_the_shortcut_is_not_exact_at_a_fixed_edf_but_the_library_is(rng):
    x, y, model = rng.uniform(size=25), rng.normal(size=25), pe.SmoothingSpline(edf=6)
    residuals = refit_without_each_row(model, x, y)
    assert np.abs(shortcut(model, x, y) - residuals).max() > 1e-3
    found = pe.cross_validate(model, x, y, folds="loo")
    assert_allclose(found.predictions["loss"], residuals**2, atol=1e-6)


def test_for_neighbours_the_shortcut_loses_one(rng):
    x, y = rng.uniform(size=25), rng.normal(size=25)
    assert_allclose(shortcut(pe.KNN(5), x, y), refit_without_each_row(pe.KNN(4), x, y))


def test_gcv_is_leave_one_out_when_the_leverages_are_equal(rng):
    angle = np.arange(24) * np.pi / 12
    X, y = np.column_stack([np.sin(angle), np.cos(angle)]), rng.normal(size=24)
    training = np.mean((y - pe.LeastSquares().fit(X, y).predict(X)) ** 2)
    found = pe.cross_validate(pe.LeastSquares(), X, y, folds="loo")
    assert found.estimate == pytest.approx(training / (1 - 3 / 24) ** 2)


@pytest.fixture(scope="module")
def study():
    """Least squares at n = 40, p = 20: each sample's true error, and its CV for each K."""
    rng = np.random.default_rng(1)
    samples = [linear(rng, 40, 20) for _ in range(800)]
    runs = {
        K: [pe.cross_validate(pe.LeastSquares(), *sample, folds=K, rng=rng) for sample in samples]
        for K in (5, 10, 40)
    }
    estimates = {K: np.array([run.estimate for run in runs[K]]) for K in runs}
    se = np.array([run.se for run in runs[5]])
    return np.array([error_of_fit(*sample) for sample in samples]), estimates, se


@pytest.mark.parametrize("K", [5, 10, 40])
@pytest.mark.slow
def test_k_fold_estimates_the_expected_error_with_fewer_rows(study, K):
    assert_mean(study[1][K], expected_error(40 - 40 // K, 20))


@pytest.mark.slow
def test_few_folds_are_biased_upwards(study):
    assert_above(study[1][5], expected_error(40, 20))


@pytest.mark.slow
def test_leave_one_out_need_not_vary_most(study):
    squares = {K: (each - each.mean()) ** 2 for K, each in study[1].items()}
    assert_above(squares[5] - squares[40], 0)
    assert_above(squares[10] - squares[40], 0)


@pytest.mark.slow
def test_the_usual_interval_covers_too_seldom(study):
    truth, estimates, se = study
    assert_above(np.abs(estimates[5] - truth) > 1.96 * se, 0.1)
