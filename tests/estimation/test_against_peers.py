"""Each estimate against scikit-learn, statsmodels, scipy or a plain loop."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from statsmodels.stats.proportion import proportion_confint

import prederr as pe
from prederr.estimation.bootstrapping import blend, no_information
from tests.resampling.engine import scorer

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))
Y = X[:, 0] + rng.normal(size=60)
CLASS = np.where(Y > 0.3, "case", "control")
GROUPS = rng.integers(15, size=60)
MSE = "neg_mean_squared_error"


@pytest.mark.parametrize("model", [pe.LeastSquares(), LinearRegression()])
@pytest.mark.parametrize(
    ("splitter", "groups", "repeats"),
    [
        (ms.KFold(7, shuffle=True, random_state=0), None, 1),
        (ms.RepeatedKFold(n_splits=4, n_repeats=3, random_state=0), None, 3),
        (ms.ShuffleSplit(4, test_size=0.4, train_size=0.5, random_state=0), None, 4),
        (ms.TimeSeriesSplit(4, gap=2), None, 1),
        (ms.LeaveOneOut(), None, 1),
        (ms.GroupKFold(4), GROUPS, 1),
    ],
)
def test_splitters(model, splitter, groups, repeats):
    found = pe.cross_validate(model, X, Y, folds=splitter, groups=groups)
    peer = ms.cross_val_score(LinearRegression(), X, Y, cv=splitter, groups=groups, scoring=MSE)
    assert_allclose(found.fold_errors, -peer)
    assert found.predictions["repeat"].nunique() == repeats
    assert found.estimate == pytest.approx(found.predictions["loss"].mean())
    assert 0 < found.se < found.estimate


@pytest.mark.parametrize(
    ("model", "loss", "scoring", "offset", "sign"),
    [
        (LogisticRegression(), "zero_one", "accuracy", 1, -1),
        (LogisticRegression(), "log_loss", "neg_log_loss", 0, -1),
        (LogisticRegression(), "brier", "neg_brier_score", 0, -1),
        (LogisticRegression(), "f1", "f1", 0, 1),
        (LogisticRegression(), "auc", "roc_auc", 0, 1),
        (LinearSVC(), "auc", "roc_auc", 0, 1),
    ],
)
def test_classification_losses(model, loss, scoring, offset, sign):
    splitter = ms.PredefinedSplit(np.arange(60) % 4)
    found = pe.cross_validate(model, X, CLASS, folds=splitter, loss=loss, positive="case")
    peer = offset + sign * ms.cross_val_score(
        model, X, CLASS == "case", cv=splitter, scoring=scoring
    )
    assert_allclose(found.fold_errors, peer, 1e-4)
    labels = ms.cross_val_predict(model, X, CLASS == "case", cv=splitter)
    pooled = metrics.f1_score(CLASS == "case", labels)
    assert_allclose(found.estimate, pooled if loss == "f1" else peer.mean(), 1e-4)


def test_three_classes_and_their_probabilities():
    y, labels = np.array(["a", "b", "c"])[np.digitize(Y, [-0.5, 0.5])], np.arange(60) % 5
    found = pe.cross_validate(GaussianNB(), X, y, folds=labels, loss="log_loss")
    p = ms.cross_val_predict(
        GaussianNB(), X, y, cv=ms.PredefinedSplit(labels), method="predict_proba"
    )
    assert_allclose(found.predictions[["p_a", "p_b", "p_c"]], p)
    assert found.predictions["fold"].tolist() == labels.tolist()
    assert found.estimate == pytest.approx(metrics.log_loss(y, p))
    assert found.se == pytest.approx(stats.sem(found.fold_errors))


def test_a_frame_with_categories_missing_values_and_its_own_index():
    frame = pd.DataFrame({"x": X[:, 0], "kind": pd.Categorical(CLASS), "word": CLASS[::-1]})
    frame.loc[3, "x"], frame.index = np.nan, np.arange(60)[::-1] * 2
    encode = make_column_transformer((OneHotEncoder(), ["kind", "word"]), (SimpleImputer(), ["x"]))
    y, splitter = pd.Series(Y, frame.index), ms.KFold(5)
    ours, theirs = make_pipeline(encode, pe.Ridge(2)), make_pipeline(encode, Ridge(2))
    found = pe.cross_validate(ours, frame, y, folds=splitter)
    assert_allclose(
        found.predictions["predicted"], ms.cross_val_predict(theirs, frame, y, cv=splitter)
    )
    small = pe.bootstrap(ours, frame, y, resamples=5, rng=0)
    assert small.e632plus == pytest.approx(
        pe.bootstrap(theirs, frame, y, resamples=5, rng=0).e632plus
    )
    assert pe.cv_interval(ours, frame, y, folds=3, repeats=1, rng=0).se > 0


def test_sparse_predictors():
    dense = pe.cross_validate(KNeighborsRegressor(), X, Y, rng=0)
    found = pe.cross_validate(KNeighborsRegressor(), sparse.coo_matrix(X), Y, rng=0)
    assert_allclose(found.fold_errors, dense.fold_errors)


def test_nested_cross_validation():
    inner, outer, ks = ms.KFold(4), ms.KFold(5), [1, 3, 9, 27]
    search = ms.GridSearchCV(KNeighborsRegressor(), {"n_neighbors": ks}, cv=inner, scoring=MSE)
    found = pe.cross_validate(pe.Tuned(pe.KNN(), {"k": ks}, folds=inner), X, Y, folds=outer)
    assert_allclose(found.fold_errors, -ms.cross_val_score(search, X, Y, cv=outer, scoring=MSE))


def test_tuning_by_auc_takes_the_largest():
    over, cv = {"var_smoothing": [1e-9, 1, 1e3]}, ms.PredefinedSplit(np.arange(60) % 3)
    search = ms.GridSearchCV(GaussianNB(), over, cv=cv, scoring="roc_auc").fit(X * [1, 9, 9], Y > 0)
    tuned = pe.Tuned(GaussianNB(), over, folds=cv, loss="auc").fit(X * [1, 9, 9], Y > 0)
    assert_allclose(tuned.curve_.table["estimate"], search.cv_results_["mean_test_score"])
    assert tuned.params_ == search.best_params_
    assert_allclose(tuned.predict_proba(X), search.predict_proba(X))


def test_repeats_average_their_variances():
    found = pe.cross_validate(pe.LeastSquares(), X, Y, folds=5, repeats=4, rng=0)
    variances = stats.sem(found.fold_errors.reshape(4, 5), axis=1) ** 2
    assert found.se == pytest.approx(variances.mean() ** 0.5)
    assert len(set(variances)) == 4


def test_stratified_groups_get_the_cluster_standard_error():
    found = pe.cross_validate(GaussianNB(), X, CLASS, folds=3, groups=GROUPS, loss="brier", rng=0)
    mean = sm.OLS(found.predictions["loss"].to_numpy(), np.ones(60))
    assert_allclose(found.se, mean.fit(cov_type="cluster", cov_kwds={"groups": GROUPS}).bse[0])


def test_a_test_set_with_one_class_and_no_mistakes_is_not_certain():
    fitted = DummyClassifier().fit(X[:3], ["no", "no", "yes"])
    found = pe.holdout_error(fitted, X[:30], ["no"] * 30, loss="zero_one")
    assert found.estimate == found.low == 0
    assert found.high == pytest.approx(proportion_confint(0, 30, method="wilson")[1], abs=0.01)
    assert pe.holdout_error(fitted, X[:2], ["no"] * 2, loss="brier").estimate == pytest.approx(
        1 / 9
    )


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(1, 20)), min_size=1, max_size=12),
    st.sampled_from(["squared", "absolute", "poisson_deviance", lambda y, p: (y > p) * y]),
)
def test_no_information_is_the_mean_over_all_pairs(pairs, loss):
    y, predicted = np.array(pairs).T / [[1], [2]]
    score = scorer(LinearRegression(), y, loss)
    expected = score(np.repeat(y, len(y)), np.tile(predicted, len(y))).mean()
    assert no_information(score, y, predicted) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("loss", ["zero_one", "log_loss", "brier"])
def test_no_information_for_classes(loss):
    score = scorer(GaussianNB(), CLASS, loss)
    predicted = score.predict(GaussianNB().fit(X, CLASS), X)
    expected = score(np.repeat(CLASS, 60), np.concatenate([predicted] * 60)).mean()
    found = pe.bootstrap(GaussianNB(), X, CLASS, resamples=3, loss=loss, rng=0)
    assert found.no_information == pytest.approx(expected)


@pytest.mark.parametrize(
    ("training", "leave_one_out", "no_info", "expected"),
    [(1, 4, 2, 3.264), (2, 1, 3, 1.368), (1, 2, 1, 1.632), (1, 2, np.inf, 1.632)],
)
def test_632_plus_out_of_range(training, leave_one_out, no_info, expected):
    assert blend(training, leave_one_out, no_info)[1] == pytest.approx(expected)
