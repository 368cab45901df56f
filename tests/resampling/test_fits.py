"""The door through which any scikit-learn model is refitted."""

import tracemalloc
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import (
    ExtraTreesRegressor,
)
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import (
    KFold,
    cross_val_predict,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import prederr as pe
from prederr.resampling.routes import ROUTES, Route
from tests.resampling.engine import counting_fits, predictions

X, y = pe.populations.linear(3).sample(24, 0)
FOLDS = list(KFold(3).split(X))


class Echo(RegressorMixin, BaseEstimator):
    """Predicts the total of the groups and times that it was handed."""

    def fit(self, X, y, groups=0, time=0):
        self.total_ = np.sum(groups) + np.sum(time)
        return self

    def predict(self, X):
        return np.full(len(X), float(self.total_))


def test_any_model_is_refitted_and_left_unchanged():
    model = Lasso(0.1)
    assert_allclose(predictions(model, X, y, FOLDS), cross_val_predict(model, X, y, cv=FOLDS))
    pe.cv_curve(model, X, y, over={"alpha": np.array([0.2, 0.5])})
    assert vars(model) == vars(Lasso(0.1))


@pytest.mark.parametrize("last", [Lasso(), Ridge()])
def test_a_step_that_works_in_place_does_not_touch_the_next_setting(last):
    def run(copy):
        model = Pipeline([("scale", StandardScaler(copy=copy)), ("last", last)])
        return pe.cv_curve(model, X, y, over={"last__alpha": [0.1, 0.2]}, folds=FOLDS).fold_errors

    assert_allclose(run(copy=False), run(copy=True))


def test_an_unseeded_model_follows_the_seed_alone():
    model = make_pipeline(StandardScaler(), ExtraTreesRegressor(2))
    first, again, other = (predictions(model, X, y, FOLDS, rng=seed) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert not np.array_equal(first, other)
    seeded = ExtraTreesRegressor(2, random_state=7)
    assert_array_equal(predictions(seeded, X, y, FOLDS), cross_val_predict(seeded, X, y, cv=FOLDS))


@pytest.mark.parametrize("model", [Echo(), make_pipeline(StandardScaler(), Echo())])
def test_groups_and_time_are_handed_on(model):
    def total(train, **labels):
        return predictions(model, X, y, [(train, [0])], **labels).item()

    labels = 10 * np.arange(24)
    assert total([1, 1, 23], groups=labels) == 1  # they are numbered 0, 0, 1
    assert total([1, 1, 23], time=-labels) == 2
    assert total([1, 1, 23]) == 1  # copies of a row form a group


def test_a_failure_names_the_split_the_setting_and_the_cause():
    splits = [(np.arange(20), [23]), (np.arange(10), [22])]
    with pytest.raises(ValueError, match=r"KNN failed on fold 2, k=11 .*from 1 to 10"):
        pe.cv_curve(pe.KNN(), X, y, over={"k": [3, 11]}, folds=splits)


@pytest.mark.slow
@pytest.mark.parametrize(
    "run",
    [
        lambda x, y: pe.cross_validate(pe.LeastSquares(), x, y, folds="loo").estimate,
        lambda x, y: pe.cross_validate(pe.KNN(40), x, y, folds="loo").estimate,
        lambda x, y: pe.bootstrap(pe.LeastSquares(), x, y, rng=0).e632plus,
        lambda x, y: pe.cv_interval(pe.LeastSquares(), x, y, repeats=2, rng=0).estimate,
    ],
    ids=["leverages", "neighbours", "bootstrap", "interval"],
)
def test_no_table_of_n_by_n_is_built(run):
    n = 20_000
    x, y = pe.populations.linear(1).sample(n, 0)
    tracemalloc.start()
    try:
        estimate = run(x, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < n**2 / 4
    assert estimate == pytest.approx(1, abs=0.08)


PIPED = partial(make_pipeline, StandardScaler())
CALLS = [
    lambda m: pe.cross_validate(m, X, y, folds=3, rng=0).estimate,
    lambda m: pe.cross_validate(m, X, y, folds="loo").estimate,
    lambda m: pe.cross_validate(m, X, y, folds=ms.LeaveOneOut()).estimate,
    lambda m: pe.cross_validate(PIPED(m), X, y, folds=3, rng=0).estimate,
    lambda m: pe.cv_curve(
        Pipeline([("s", StandardScaler()), ("m", m)]),
        X,
        y,
        over={"m__k": [1, 2]},
        folds=3,
        rng=0,
    ).table["estimate"],
    lambda m: pe.bootstrap(m, X, y, resamples=3, rng=0).e632,
    lambda m: pe.cv_interval(m, X, y, folds=3, repeats=1, rng=0).estimate,
    lambda m: pe.risk(m, pe.populations.smooth(), 10, reps=3, rng=0).risks,
]


@pytest.mark.parametrize("call", CALLS)
def test_a_route_is_taken_and_equals_refitting(call):
    class Refitted(pe.KNN):
        """A subclass has no fast route."""

    with counting_fits(pe.KNN()) as fits:
        found = call(pe.KNN(3))
        assert fits.call_count == 0
        assert_allclose(found, call(Refitted(3)))
        assert fits.call_count > 0


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("fault", [ValueError, KeyError])
def test_a_routes_exception_is_never_hidden(call, fault, monkeypatch):
    def broken(*_):
        raise fault("A fault in the route")

    monkeypatch.setitem(ROUTES, pe.KNN, Route(broken, broken))
    with pytest.raises(fault, match="A fault in the route"):
        call(pe.KNN(3))


def test_a_long_setting_does_not_bury_the_cause_of_a_failure():
    long = pe.GLM(" + ".join(["absent"] * 200))
    with pytest.raises(ValueError, match=r"^.{,200} training rows"):
        pe.cv_curve(pe.Tuned(long, over={}), np.arange(20), np.arange(20), over={"model": [long]})
