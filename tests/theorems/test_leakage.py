"""The theorems of the chapter on leakage."""

from itertools import product

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import prederr as pe
from tests.theorems.tolerance import assert_above, assert_mean


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_the_pencil_example():
    genes, diagnoses = np.array(list(product([-1, 1], repeat=4))), np.array([1, -1, 1, -1])

    def error_of_the_best_genes(selectors, patient):
        matches = genes[:, selectors] @ diagnoses[selectors]
        return np.mean(genes[matches == matches.max(), patient] != diagnoses[patient])

    everyone = np.arange(4)
    for patient in everyone:
        assert error_of_the_best_genes(everyone, patient) == 0
        assert error_of_the_best_genes(everyone != patient, patient) == 1 / 2


def test_a_pipeline_selects_inside_each_fold(rng):
    X, y = rng.normal(size=(30, 200)), rng.integers(2, size=30)
    by_hand = []
    for train, test in KFold(5).split(X):
        kept = np.argsort(f_classif(X[train], y[train])[0])[-10:]
        predicted = pe.KNN(1).fit(X[train][:, kept], y[train]).predict(X[test][:, kept])
        by_hand.append(np.mean(predicted == y[test]))
    pipeline = make_pipeline(SelectKBest(k=10), KNeighborsClassifier(1))
    assert cross_val_score(pipeline, X, y, cv=KFold(5)) == pytest.approx(by_hand)


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
def test_scikit_learn_honours_groups_only_with_a_splitter_for_them(rng):
    X, y, subject = rng.normal(size=(24, 2)), rng.normal(size=24), np.arange(24) % 6

    def error(**folds):
        return -cross_val_score(pe.KNN(1), X, y, scoring="neg_mean_squared_error", **folds).mean()

    ours = pe.cross_validate(pe.KNN(1), X, y, folds=6, groups=subject, rng=rng).estimate
    assert error(cv=GroupKFold(6), groups=subject) == pytest.approx(ours)
    assert error(cv=6, groups=subject) == error(cv=6)


def test_time_series_split_is_the_backtest_with_a_gap():
    found = TimeSeriesSplit(3, test_size=1, gap=3).split(np.arange(101))
    assert [(train.tolist(), test.tolist()) for train, test in found] == [
        (list(range(t - 4 + 1)), [t]) for t in (98, 99, 100)
    ]


@pytest.mark.slow
def test_over_all_coin_tosses_only_a_leak_beats_one_half(rng):
    X, fold = rng.normal(size=(8, 30)), np.arange(8) % 4
    X = (X - X.mean(axis=0)) / X.std(axis=0)  # an unsupervised step, on all the rows

    def error(y, leaky):
        wrong = []
        for k in range(4):
            out = fold == k
            seen = ~out | leaky
            best = X[:, np.argmax(abs(y[seen] @ X[seen]))]
            wrong.extend(pe.KNN(1).fit(best[~out], y[~out]).predict(best[out]) != y[out])
        return np.mean(wrong)

    tosses = np.array(list(product([-1, 1], repeat=8)))
    assert np.mean([error(y, leaky=False) for y in tosses]) == pytest.approx(0.5)
    assert np.mean([error(y, leaky=True) for y in tosses]) < 0.4


def test_with_fixed_class_totals_leave_one_out_can_always_be_wrong():
    y = np.arange(20) % 2
    found = pe.cross_validate(DummyClassifier(), np.zeros(20), y, folds="loo", loss="zero_one")
    assert found.estimate == 1


@pytest.mark.parametrize(("tau", "sigma"), [(2, 0.5), (0.5, 1)])
@pytest.mark.slow
def test_rows_and_subjects_left_out_differ_by_twice_the_subjects_variance(tau, sigma, rng):
    subject, rows, subjects = np.repeat(np.arange(12), 3), [], []
    for _ in range(200):
        x = subject + rng.uniform(0, 0.1, 36)
        y = rng.normal(0, tau, 12)[subject] + rng.normal(0, sigma, 36)
        for found, groups in ((rows, None), (subjects, subject)):
            found.append(pe.cross_validate(pe.KNN(1), x, y, folds="loo", groups=groups).estimate)
    assert_mean(rows, 2 * sigma**2)
    assert_mean(subjects, 2 * sigma**2 + 2 * tau**2)


@pytest.mark.parametrize("h", [1, 8])
@pytest.mark.slow
def test_a_gap_in_a_walk_is_easier_than_a_forecast(h, rng):
    day, gaps, forecasts = np.arange(4 * h), [], []
    for _ in range(300):
        walk = np.cumsum(rng.choice([-2.0, 0, 2], size=4 * h, p=[0.25, 0.5, 0.25]))  # variance 2
        left_out = pe.cross_validate(pe.KNN(1), day, walk, folds="loo")
        gaps.append(left_out.fold_errors[1:-1].mean())
        forecasts.append(pe.cross_validate(pe.KNN(1), day, walk, folds=3, time=day).estimate)
    assert_mean(gaps, 2 / 2)
    assert_mean(forecasts, 2 * (h + 1) / 2)


@pytest.mark.slow
def test_screening_outside_the_folds_finds_signal_in_noise(rng):
    outside, inside = [], []
    screen, neighbour = SelectKBest(f_classif, k=100), KNeighborsClassifier(1)
    options = {"folds": 5, "loss": "zero_one", "rng": rng}
    for _ in range(20):
        X, y = rng.normal(size=(50, 5000)), np.arange(50) % 2
        outside.append(
            pe.cross_validate(neighbour, screen.fit_transform(X, y), y, **options).estimate
        )
        inside.append(pe.cross_validate(make_pipeline(screen, neighbour), X, y, **options).estimate)
    assert np.mean(outside) < 0.06
    assert_mean(inside, 0.5)


def test_a_step_that_never_sees_y_can_leak(rng):
    def widest(X):
        return X[:, np.argsort(X.var(axis=0))[-5:]], np.argsort(X.var(axis=0))[-5:]

    before, truth = [], []
    for _ in range(300):
        X, y = rng.standard_t(4, size=(20, 200)), rng.normal(size=20)
        before.append(pe.cross_validate(pe.LeastSquares(), widest(X)[0], y, folds="loo").estimate)
        fit, new = pe.LeastSquares().fit(widest(X[1:])[0], y[1:]), rng.standard_t(4, size=(200, 5))
        truth.append(1 + np.mean(fit.predict(new) ** 2))
    assert_above(np.log(before) - np.log(truth), 0)


@pytest.mark.slow
def test_oversampling_before_the_split_leaks(rng):
    wrong, right = [], []
    rows = np.concatenate([np.arange(100), np.tile(np.arange(20), 3)])
    for _ in range(100):
        x, y = rng.normal(size=(100, 2))[rows], rows < 20
        for groups, found in ((None, wrong), (rows, right)):
            found.append(pe.cross_validate(pe.KNN(1), x, y, groups=groups, rng=rng).estimate)
    assert np.mean(wrong) < 0.15
    assert_mean(right, 0.5)


@pytest.mark.parametrize(("gap", "steps_unknown"), [(0, 1), (3, 4)])
@pytest.mark.slow
def test_without_a_gap_a_forecast_four_steps_ahead_is_scored_as_one_step(gap, steps_unknown, rng):
    day, folds, found = np.arange(30), TimeSeriesSplit(20, test_size=1, gap=gap), []
    for _ in range(60):
        later = np.cumsum(rng.normal(size=34))[4:]
        found.append(pe.cross_validate(pe.KNN(1), day, later, folds=folds).estimate)
    assert_mean(found, steps_unknown)
