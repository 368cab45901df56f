"""Folds that the caller made: labels, pairs and scikit-learn's splitters."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from scipy import stats
from sklearn import model_selection as ms
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    KFold,
    ShuffleSplit,
    cross_val_score,
)

import prederr as pe
from tests.resampling.sample import X, Y

LINE, THIRDS = pe.LeastSquares(), KFold(3)


@pytest.mark.parametrize("container", [list, iter])
def test_folds_as_pairs_of_rows(container):
    splitter = KFold(7, shuffle=True, random_state=0)
    expected = cross_val_score(pe.Ridge(), X, Y, cv=splitter, scoring="neg_mean_squared_error")
    found = pe.cross_validate(pe.Ridge(), X, Y, folds=container(splitter.split(X)))
    assert_allclose(found.fold_errors, -expected)


@pytest.mark.parametrize("outer, inner", [(tuple, tuple), (list, list)])
def test_pairs_of_rows_may_be_lists_or_tuples(outer, inner):
    found = pe.cross_validate(LINE, X, Y, folds=outer(map(inner, THIRDS.split(X))))
    assert found.estimate == pe.cross_validate(LINE, X, Y, folds=THIRDS).estimate


@pytest.mark.parametrize("splitter", [KFold(3, shuffle=True), ShuffleSplit(3)])
def test_a_splitter_without_a_seed_follows_rng(splitter):
    first, again, other = (
        pe.cross_validate(pe.Ridge(), X, Y, folds=splitter, rng=seed).estimate for seed in (1, 1, 2)
    )
    assert first == again != other
    assert splitter.random_state is None


def test_a_frame_of_fold_labels_must_line_up():
    labels = pd.DataFrame({"fold": np.arange(36) % 3})[::-1]
    with pytest.raises(ValueError, match="different pandas indexes"):
        pe.cross_validate(LINE, pd.DataFrame(X), Y, folds=labels)


@pytest.mark.parametrize("form", [lambda site: site, ms.PredefinedSplit])
@pytest.mark.parametrize("balanced", [False, True])
def test_the_callers_folds_show_their_spread(form, balanced):
    site, rng = np.repeat(np.arange(5), 40), np.random.default_rng(1)
    y = np.arange(200) % 2 if balanced else rng.integers(2, size=200)
    x = (2 * y - 1) * np.array([3, 2, 1, 0, -1])[site] + rng.normal(size=200)
    options = {"folds": form(site), "loss": "zero_one"}
    found = pe.cross_validate(LogisticRegression(), x, y, **options)
    assert found.se == approx(stats.sem(found.fold_errors))
    curve = pe.cv_curve(LogisticRegression(), x, y, over={"fit_intercept": [True]}, **options)
    assert curve.table["se"].item() == approx(found.se)


def test_stratified_folds_given_as_pairs_do_not_hide_the_spread_between_rows():
    y, splitter = np.arange(36) < 12, ms.StratifiedKFold(4)
    for folds in (splitter, list(splitter.split(X, y))):
        found = pe.cross_validate(DummyClassifier(), X, y, folds=folds, loss="brier")
        assert found.se == approx(stats.sem(found.predictions["loss"]))


@pytest.mark.parametrize("n", [18, 35, 50])
@pytest.mark.parametrize(
    "folds",
    [
        lambda n: ms.PredefinedSplit(np.arange(n) % 3),
        lambda n: list(KFold(3).split(np.zeros(n))),
        lambda n: list(ms.TimeSeriesSplit(2).split(np.zeros(n))),
        lambda n: [(np.arange(n) % 2 == 0, np.arange(n) % 2 == 1)],
    ],
)
def test_folds_made_for_other_rows_are_refused(folds, n):
    assert pe.cross_validate(LINE, X, Y, folds=folds(36)).estimate > 0
    with pytest.raises(ValueError, match="made for other rows"):
        pe.cross_validate(LINE, X, Y, folds=folds(n))


@pytest.mark.parametrize(
    "run",
    [
        lambda: pe.cross_validate(LINE, X, Y, repeats=10**9),
        lambda: pe.cross_validate(LINE, X, Y, folds=ms.RepeatedKFold(n_repeats=10**9)),
        lambda: pe.cross_validate(LINE, X, Y, folds=ShuffleSplit(10**9)),
        lambda: pe.compare(LINE, LINE, X, Y, repeats=10**9),
        lambda: pe.cv_interval(LINE, X, Y, repeats=10**9),
        lambda: pe.bootstrap(LINE, X, Y, resamples=10**9),
        lambda: pe.cv_curve(pe.Ridge(), X, Y, over={"penalty": range(10**12)}),
        lambda: pe.risk(LINE, pe.populations.smooth(), 10, reps=10**9),
        lambda: pe.risk(LINE, pe.populations.smooth(), 10, test_size=10**10),
        lambda: pe.optimism(LINE, pe.populations.smooth(), 10**10),
        lambda: pe.bias_variance(LINE, pe.populations.smooth(), 10, reps=10**7),
        lambda: pe.populations.linear(10**10),
    ],
)
def test_an_absurd_count_is_refused(run):
    with pytest.raises(ValueError, match="limit of"):
        run()


def test_too_many_predictions_are_refused_before_the_folds_are_drawn():
    x = np.arange(20_000.0)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"predictions .* limit of"):
            pe.cross_validate(LINE, x, x, repeats=100_000)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()
