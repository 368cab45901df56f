"""What ``over=`` means."""

import pytest
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import (
    ExtraTreesRegressor,
)
from sklearn.linear_model import Lasso
from sklearn.pipeline import make_pipeline

import prederr as pe
from prederr.resampling import grids

X, y = pe.populations.linear(3).sample(24, 0)


def test_settings():
    grid = grids.settings(pe.Ridge(), {"penalty": range(2), "intercept": [True, False]})
    assert [tuple(s.values()) for s in grid] == [(0, True), (0, False), (1, True), (1, False)]


@pytest.mark.parametrize(
    ("model", "over", "message"),
    [
        (pe.KNN(), {"n_neighbors": [1]}, "Choose from 'k'"),
        (make_pipeline(pe.KNN()), {"k": [1]}, "Choose from 'knn__k'"),
        (pe.KNN(), {"k": 5}, "one or more values"),
        (pe.KNN(), {"k": []}, "one or more values"),
        (pe.GLM(), {"formula": "a + b"}, "one or more values"),
        (pe.KNN(), [1, 2], "map parameters to values"),
        (pe.KNN, None, "with its brackets"),
    ],
)
def test_bad_grids(model, over, message):
    with pytest.raises(ValueError, match=message):
        grids.settings(model, over)


@pytest.mark.parametrize(
    ("model", "name", "values"),
    [
        (pe.KNN(), "k", [2, 5]),
        (pe.Polynomial(), "degree", [2, 5]),
        (pe.SmoothingSpline(), "edf", [3, 5]),
        (pe.SmoothingSpline(), "penalty", [2, 5]),
        (make_pipeline(pe.Ridge()), "ridge__penalty", [2, 5]),
    ],
)
def test_simpler_means_fewer_degrees_of_freedom(model, name, values):
    small, large = pe.criteria(model, X[:, 0], y, over={name: values}).table["edf"]
    assert grids.simpler(model, name) == ("smaller" if small < large else "larger")
    assert grids.simpler(Lasso(), "alpha") is None


def test_a_setting_of_none_is_shown_as_none():
    over, population = {"max_depth": [2, None]}, pe.populations.linear(3)
    for found in (
        pe.cv_curve(ExtraTreesRegressor(1), X, y, over=over, folds=2),
        pe.risk(ExtraTreesRegressor(1), population, 9, over=over, reps=2),
    ):
        assert found.table["max_depth"].tolist() == [2, None]


def test_a_parameter_may_have_any_name():
    tuned = pe.Tuned(pe.KNN(), {"k": [1, 5, 9]}, folds=3, rng=0)
    curve = pe.cv_curve(tuned, X, y, over={"rule": ["min", "one_se"]}, folds=3, rng=0)
    assert curve.table["rule"].tolist() == ["min", "one_se"]

    class Constant(DummyRegressor):
        def __init__(self, estimate=0, n=0):
            super().__init__()
            self.estimate, self.n = estimate, n

    assert pe.cv_curve(Constant(), X, y, over={"estimate": [7]}).table["estimate"].item() == 7
    curve = pe.learning_curve(Constant(), pe.populations.smooth(), [5], over={"n": [7]}, reps=2)
    assert curve.table[["n_rows", "n"]].to_numpy().tolist() == [[5, 7]]
