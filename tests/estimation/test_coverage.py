"""How often the intervals cover a known truth, within their Monte Carlo error."""

import numpy as np
import pytest
from scipy import special, stats
from sklearn.base import BaseEstimator, ClassifierMixin

import prederr as pe
from tests.theorems.tolerance import assert_covers

pytestmark = pytest.mark.slow

RUNS = 450


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_tolerance_fails_an_interval_that_covers_89_in_100():
    assert_covers(np.arange(RUNS) < 0.94 * RUNS, 0.95)
    with pytest.raises(AssertionError):
        assert_covers(np.arange(RUNS) < 0.91 * RUNS, 0.95)
    with pytest.raises(AssertionError, match="too few"):
        assert_covers(np.ones(100), 0.95)


class Discriminant(ClassifierMixin, BaseEstimator):
    """Linear discriminant analysis on one column of variance 1: a quick, stable classifier."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        x, self.classes_ = X[:, self.column], np.array([False, True])
        low, high = x[~y].mean(), x[y].mean()
        self.line_ = high - low, special.logit(y.mean()) - (high**2 - low**2) / 2
        return self

    def predict_proba(self, X):
        p = special.expit(np.polyval(self.line_, X[:, self.column]))
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.predict_proba(X)[:, 1] > 0.5


def rare(rng, n, shift=0.5):
    """13% positive, with two predictors that are equally useful."""
    y = rng.uniform(size=n) < 0.13
    return rng.normal(size=(n, 2)) + shift * y[:, None], y


def true_log_loss(fit, shift=0.5):
    x, weights = special.roots_hermitenorm(40)
    sides = (0.87, np.polyval(fit.line_, x)), (0.13, -np.polyval(fit.line_, x + shift))
    return sum(share * weights @ np.logaddexp(0, z) for share, z in sides) / weights.sum()


@pytest.mark.parametrize("repeats", [1, 3])
def test_stratified_and_repeated_folds(repeats, rng):
    ours, from_folds = [], []
    for _ in range(RUNS):
        X, y = rare(rng, 500)
        found = pe.cross_validate(
            Discriminant(), X, y, folds=5, repeats=repeats, loss="log_loss", rng=rng
        )
        error = abs(found.estimate - true_log_loss(Discriminant().fit(X, y)))
        ours.append(error <= 1.96 * found.se)
        from_folds.append(error <= 1.96 * stats.sem(found.fold_errors))
    assert_covers(ours, 0.95, 0.95)
    assert np.mean(from_folds) < 0.6


def test_repeats_do_not_shrink_the_standard_error(rng):
    hits = []
    for _ in range(RUNS):
        x, y = rng.normal(size=(2, 300))
        found = pe.cross_validate(pe.LeastSquares(), x, y, repeats=10, rng=rng)
        hits.append(abs(found.estimate - 1 - np.sum(np.polyfit(x, y, 1) ** 2)) <= 1.96 * found.se)
    assert_covers(hits, 0.95, 0.95)


def test_the_auc_over_stratified_folds(rng):
    hits = []
    for _ in range(RUNS):
        found = pe.cross_validate(Discriminant(), *rare(rng, 400, 1), folds=5, loss="auc", rng=rng)
        hits.append(abs(found.estimate - stats.norm.cdf(0.5**0.5)) <= 1.96 * found.se)
    assert_covers(hits, 0.95, 0.97)


class Columns(pe.LeastSquares):
    """Least squares on the first or the second half of the columns."""

    def __init__(self, half=0):
        self.half = half

    def fit(self, X, y):
        self.slopes_ = np.linalg.lstsq(np.hsplit(X, 2)[self.half], y)[0]
        return self

    def predict(self, X):
        return np.hsplit(X, 2)[self.half] @ self.slopes_


def test_comparing_equally_good_regressors(rng):
    ours, naive = [], []
    for _ in range(RUNS):  # on noise all of the difference comes from the fits: the hard case
        X, y = rng.normal(size=(60, 10)), rng.normal(size=60)
        found = pe.compare(Columns(0), Columns(1), X, y, folds=5, repeats=1, rng=rng)
        ours.append(found.low <= 0 <= found.high)
        naive.append(abs(found.difference) <= 1.96 * found.naive_se)
    assert_covers(ours, 0.95)
    assert np.mean(naive) < np.mean(ours)


@pytest.mark.parametrize("shift", [0, 1])
def test_comparing_equally_good_classifiers_on_stratified_folds(shift, rng):
    models = Discriminant(0), Discriminant(1)
    runs = [
        pe.compare(*models, *rare(rng, 300, shift), folds=5, repeats=1, loss="brier", rng=rng)
        for _ in range(RUNS)
    ]
    assert_covers([run.pvalue > 0.05 for run in runs], 0.95)


def test_the_comparison_still_finds_a_real_difference(rng):
    samples = [rng.normal(size=(2, 100)) for _ in range(100)]
    runs = [
        pe.compare(pe.Polynomial(2), pe.Polynomial(0), x, 1.5 * x + e, repeats=1, rng=rng)
        for x, e in samples
    ]
    assert np.mean([run.high < 0 for run in runs]) > 0.8


@pytest.mark.parametrize("loss", ["zero_one", "log_loss", "auc", "f1"])
def test_the_interval_from_a_test_set(loss, rng):
    fitted = Discriminant().fit(*rare(rng, 200, 2))
    truth = pe.holdout_error(fitted, *rare(rng, 400_000, 2), loss=loss).estimate
    runs = [pe.holdout_error(fitted, *rare(rng, 300, 2), loss=loss) for _ in range(RUNS)]
    assert_covers([run.low <= truth <= run.high for run in runs], 0.95, 0.98)


def test_intervals_count_groups_and_not_rows(rng):
    groups, hits = np.repeat(np.arange(60), 5), {"holdout": [], "nested": []}
    for _ in range(650):
        x, y, new_x, new_y = rng.normal(size=(4, 60))[:, groups]
        fitted, truth = pe.LeastSquares().fit(x, y), 1 + np.sum(np.polyfit(x, y, 1) ** 2)
        options = {"groups": groups, "level": 0.9}
        for name, found in {
            "holdout": pe.holdout_error(fitted, new_x, new_y, **options),
            "nested": pe.cv_interval(fitted, x, y, folds=5, repeats=5, rng=rng, **options),
        }.items():
            hits[name].append(found.low <= truth <= found.high)
    for each in hits.values():
        assert_covers(each, 0.9, 0.94)
