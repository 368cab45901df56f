"""The theorems of the chapter on tuning."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import prederr as pe
from tests.theorems.tolerance import Z, assert_above, assert_mean


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_better_of_two_coins_scores_a_quarter_on_one_patient():
    errors = np.array(list(itertools.product([0, 1], repeat=2)))
    assert errors.mean(axis=0).tolist() == [1 / 2, 1 / 2]
    assert errors.min(axis=1).mean() == 1 / 4


def test_scikit_learn_gets_the_same_grid_search_and_nested_error():
    cars = pe.datasets.auto()
    X, y = cars[["horsepower"]].to_numpy(), cars["mpg"].to_numpy()
    inner, outer = (KFold(K, shuffle=True, random_state=0) for K in (4, 2))
    grid, scoring = {"degree": [1, 2, 5, 7]}, "neg_mean_squared_error"
    search = GridSearchCV(pe.Polynomial(), grid, cv=inner, scoring=scoring).fit(X, y)
    curve = pe.cv_curve(pe.Polynomial(), X, y, over=grid, folds=inner)
    assert search.best_params_ == curve.best
    assert -search.best_score_ == pytest.approx(curve.table["estimate"].min())

    theirs = -cross_val_score(search, X, y, cv=outer, scoring=scoring).mean()
    ours = pe.cross_validate(pe.Tuned(pe.Polynomial(), grid, folds=inner), X, y, folds=outer)
    assert theirs == pytest.approx(ours.estimate)


@given(st.lists(st.floats(0.01, 0.99), min_size=2, max_size=30), st.integers(1, 200))
def test_the_winner_claims_less_and_delivers_more_than_the_least_error(risks, m):
    """Independent binomial scores, with ties going to the earliest, summed exactly."""
    r, mistakes = np.array(risks)[:, None], np.arange(m + 1)
    more, as_many = stats.binom.sf(mistakes, m, r), stats.binom.pmf(mistakes, m, r)
    wins = np.array(
        [
            more[:a].prod(axis=0) * as_many[a] * (more + as_many)[a + 1 :].prod(axis=0)
            for a in range(len(r))
        ]
    )
    assert wins.sum() == pytest.approx(1)
    score, true_error = np.sum(wins * mistakes / m), np.sum(wins * r)
    assert score - 1e-9 <= r.min() <= true_error + 1e-9


@pytest.mark.slow
def test_the_winners_cv_error_is_below_the_best_candidates_expected_error():
    rng, ks = np.random.default_rng(0), [6, 9, 12]  # on noise, k neighbours have error 1 + 1/k
    estimates = []
    for _ in range(200):
        x, y = rng.normal(size=(30, 3)), rng.normal(size=30)
        estimates.append(pe.cv_curve(pe.KNN(), x, y, over={"k": ks}, rng=rng).table["estimate"])
    estimates = np.array(estimates)
    assert abs(estimates[:, -1].mean() - (1 + 1 / 12)) <= Z * stats.sem(estimates[:, -1])
    bias = estimates[:, -1] - estimates.min(axis=1)
    assert bias.mean() > Z * stats.sem(bias)


@pytest.mark.slow
def test_nested_cv_is_unbiased_for_the_tuned_procedure_on_fewer_rows():
    rng, wave = np.random.default_rng(0), pe.populations.smooth()
    tuned = pe.Tuned(pe.KNN(), {"k": [1, 3, 6]}, folds=3)
    nested = [
        pe.cross_validate(tuned, *wave.sample(20, rng), folds=2, rng=rng).estimate
        for _ in range(100)
    ]
    truth = pe.risk(tuned, wave, 10, reps=150, test_size=100, rng=rng).risks[0]
    assert abs(np.mean(nested) - truth.mean()) <= Z * np.hypot(stats.sem(nested), stats.sem(truth))


@pytest.mark.parametrize("seed", range(6))
def test_632_plus_is_below_the_leave_one_out_bootstrap_for_a_memoriser_on_noise(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=40), rng.integers(2, size=40)
    run = pe.bootstrap(pe.KNN(1), x, y, resamples=20, rng=rng)
    assert run.e632 < run.e632plus < run.leave_one_out


def test_632_plus_is_a_mixture_whose_weight_grows_with_the_overfitting():
    run = pe.bootstrap(pe.KNN(2), *pe.populations.smooth().sample(60, rng=0), resamples=20, rng=0)
    assert run.training < run.leave_one_out < run.no_information
    rho = (run.leave_one_out - run.training) / (run.no_information - run.training)
    weight = 0.632 / (1 - 0.368 * rho)
    assert run.e632plus == pytest.approx((1 - weight) * run.training + weight * run.leave_one_out)


class OnePredictor(RegressorMixin, BaseEstimator):
    """Predicts y by one column of X as it stands."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X[:, self.column]


@pytest.mark.slow
def test_selection_bias_grows_with_the_candidates_and_nesting_removes_it(rng):
    winners, nested = [], []
    for _ in range(60):  # coin flips guess coin flips, so every candidate's true error is 1/2
        X, y = rng.integers(2, size=(30, 16)), rng.integers(2, size=30)
        over = {"column": range(16)}
        table = pe.cv_curve(OnePredictor(), X, y, over=over, folds=2, rng=rng).table
        winners.append(table["estimate"].cummin()[[0, 3, 15]])
        tuned = pe.Tuned(OnePredictor(), over, folds=2)
        nested.append(pe.cross_validate(tuned, X, y, folds=3, rng=rng).estimate)
    for estimates, m in zip(np.transpose(winners), [1, 4, 16], strict=True):
        assert_mean(estimates, np.sum(stats.binom.sf(np.arange(30), 30, 0.5) ** m) / 30)
    assert_mean(nested, 0.5)


@pytest.mark.slow
def test_one_neighbour_on_noise_fools_632_but_not_632_plus(rng):
    n, runs = 100, []
    for _ in range(60):  # with y coded 0 and 1, one neighbour's squared loss is its 0-1 loss
        x, y = rng.normal(size=n), rng.integers(2, size=n)
        runs.append(pe.bootstrap(pe.KNN(1), x, y, resamples=30, rng=rng))
    assert max(run.training for run in runs) == 0
    assert_mean([run.naive for run in runs], 0.5 * (1 - 1 / n) ** n)
    assert [run.corrected for run in runs] == pytest.approx([run.naive for run in runs])
    assert_mean([run.leave_one_out for run in runs], 0.5)
    assert_mean([run.e632 for run in runs], 0.316)
    plus = [run.e632plus for run in runs]  # capping the overfitting at 1 costs it about 0.015
    assert abs(np.mean(plus) - 0.5) < 0.015 + Z * stats.sem(plus)


def test_a_resample_holds_632_in_1000_of_the_rows(rng):
    class Count(DummyRegressor):
        def fit(self, X, y):
            shares.append(len(np.unique(X)) / 500)
            return super().fit(X, y)

    shares = []
    pe.bootstrap(Count(), np.arange(500), np.zeros(500), rng=rng)
    assert_mean(shares[1:], 1 - (1 - 1 / 500) ** 500)


@pytest.mark.slow
def test_tuning_in_a_resample_leaks_unless_copies_stay_together(rng):
    class Leaky(pe.Tuned):
        def fit(self, X, y):
            return super().fit(X, y)

    honest, leaky = [], []
    for _ in range(20):  # noise of variance 1: k neighbours have error 1 + 1/k
        x, y = rng.normal(size=(60, 2)), rng.normal(size=60)
        for kind, found in ((pe.Tuned, honest), (Leaky, leaky)):
            model = kind(pe.KNN(), {"k": [1, 20]}, folds=5)
            found.append(
                pe.bootstrap(model, x, y, resamples=8, rng=rng).leave_one_out / y.var(ddof=1)
            )
    assert_above(np.subtract(leaky, honest), 0.2)
    assert abs(np.mean(honest) - 1.1) < 0.03 + Z * stats.sem(honest)  # 20 copies are 12 rows


@pytest.mark.slow
def test_the_optimism_correction_brings_the_auc_and_the_slope_towards_the_truth(rng):
    population, model = pe.populations.logistic(p=10), pe.GLM(family="binomial")
    X_new, y_new = population.sample(5000, rng)
    for loss in ("auc", "calibration_slope"):
        training, corrected = [], []
        for _ in range(40):
            X, y = population.sample(200, rng)
            run = pe.bootstrap(model, X, y, loss=loss, resamples=15, rng=rng)
            forecast = model.fit(X, y).predict_proba(X_new)[:, 1]
            truth = pe.evaluate(y_new, forecast, loss=loss).estimate
            training.append(run.training - truth)
            corrected.append(run.corrected - truth)
        assert_above(training, 0)
        assert_mean(corrected, 0)
