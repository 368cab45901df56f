"""Each row of the table of metrics against scikit-learn, and the caller's own losses."""

import pickle
from functools import partial, wraps

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import (
    KFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB

import prederr as pe
from tests.resampling.sample import CLASS, X, Y

WINE, GRAPE = load_wine(return_X_y=True)
WINE, GRAPE = WINE[:, :3], np.array(["b", "a", "c"])[GRAPE]
SPLITTER = ms.StratifiedKFold(3)


@pytest.mark.parametrize("loss", ["auc", "f1", "brier"])
def test_a_result_can_be_saved(loss):
    found = pe.cross_validate(LogisticRegression(), X, CLASS, folds=3, loss=loss, rng=0)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(found)).predictions, found.predictions)


@pytest.mark.parametrize(
    ("loss", "scoring"),
    [
        ("accuracy", "accuracy"),
        ("macro_f1", "f1_macro"),
        ("auc", "roc_auc_ovr"),
        ("average_precision", "average_precision"),
        *((name, name) for name in ["balanced_accuracy", "neg_log_loss", "top_k_accuracy"]),
        (metrics.make_scorer(metrics.cohen_kappa_score),) * 2,
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
def test_metrics_for_classes(loss, scoring, classes):
    x, y = (WINE, GRAPE) if classes == 3 else (X, CLASS)
    if classes == 2 and loss == "top_k_accuracy":
        loss = scoring = "roc_auc"
    found = pe.cross_validate(GaussianNB(), x, y, folds=SPLITTER, loss=loss)
    assert_allclose(
        found.fold_errors, cross_val_score(GaussianNB(), x, y, cv=SPLITTER, scoring=scoring)
    )
    fitted = GaussianNB().fit(x, y)
    held = pe.holdout_error(fitted, x, y, loss=loss)
    assert held.estimate == approx(metrics.get_scorer(scoring)(fitted, x, y))
    assert held.low < held.estimate < held.high


@pytest.mark.parametrize("folds", [KFold(5), ms.LeaveOneOut()])
@pytest.mark.parametrize(
    ("loss", "peer"), [("rmse", metrics.root_mean_squared_error), ("r2", metrics.r2_score)]
)
def test_rmse_and_r2_come_from_all_the_rows(loss, peer, folds):
    found = pe.cross_validate(pe.Ridge(), X, Y, folds=folds, loss=loss)
    assert found.estimate == approx(peer(Y, cross_val_predict(Ridge(), X, Y, cv=folds)))
    if loss == "rmse":
        mse = pe.cross_validate(pe.Ridge(), X, Y, folds=folds)
        assert found.se == approx(mse.se / (2 * found.estimate), rel=1e-4)


@pytest.mark.parametrize("loss", ["rmse", "r2", "neg_median_absolute_error"])
def test_tuning_follows_a_metrics_direction(loss):
    assert pe.Tuned(pe.Ridge(), {"penalty": [1e6, 1]}, loss=loss, folds=3).fit(X, Y).params_ == {
        "penalty": 1
    }


def test_accuracy_is_one_less_the_error_rate_everywhere():
    def run(loss):
        options = {"loss": loss, "rng": 0}
        interval = pe.cv_interval(GaussianNB(), X, CLASS, folds=3, repeats=1, **options)
        boot = pe.bootstrap(GaussianNB(), X, CLASS, resamples=5, **options)
        return np.array([boot.e632plus, interval.estimate, interval.low + interval.high - 0.5])

    assert_allclose(run("accuracy"), 1 - run("zero_one"))


def brier(y, predicted, cost=1):
    return cost * (y != predicted)


@wraps(pe.losses.brier)
def wrapped(y, predicted):
    return brier(y, predicted, 10)


@pytest.mark.parametrize("loss", [partial(brier, cost=10), wrapped])
def test_the_callers_loss_is_never_taken_for_ours(loss):
    own, ours = (
        pe.cross_validate(GaussianNB(), X, CLASS, loss=each, folds=3, rng=0)
        for each in (loss, "zero_one")
    )
    assert own.estimate == approx(10 * ours.estimate)


@pytest.mark.parametrize(
    ("model", "y", "loss"),
    [
        (GaussianNB(), CLASS, lambda y, p: y == p),
        (GaussianNB(), CLASS, lambda y, p: (y == 1) & (p == 1)),
        (GaussianNB(), CLASS, pe.losses.OnProbability(lambda y, p: y * p + (1 - y) * (1 - p))),
        (Ridge(), Y, lambda y, p: abs(y - p) < 1),
        (Ridge(), Y, lambda y, p: -((y - p) ** 2)),
    ],
)
def test_a_reward_is_refused_as_a_loss(model, y, loss):
    with pytest.raises(ValueError, match="'accuracy'"):
        pe.cross_validate(model, X, y, loss=loss)


def test_auc_takes_the_decision_function():
    class Rounded(LogisticRegression):
        def predict_proba(self, X):
            return super().predict_proba(X).round()

    found = pe.cross_validate(Rounded(), X, CLASS, folds=SPLITTER, loss="auc")
    assert_allclose(
        found.fold_errors, cross_val_score(Rounded(), X, CLASS, cv=SPLITTER, scoring="roc_auc")
    )


def test_a_fold_of_wrong_predictions_is_no_fault():
    class Next(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return (X[:, 0] + 2) % 4

    y = np.arange(20) % 4
    for loss in ("zero_one", lambda y, p: pe.losses.zero_one(y, p)):
        assert pe.cross_validate(Next(), y, y, folds=np.arange(20) // 2, loss=loss).estimate == 1
    with pytest.raises(ValueError, match="Code both"):
        pe.cross_validate(Next(), y, y + 10, folds=2, loss="zero_one")
