"""Each loss is handed the kind of prediction that it needs."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import prederr as pe
from tests.resampling.engine import scorer

TRAIN, _ = pe.datasets.pima()
X, Y = TRAIN[["bmi", "age"]], TRAIN["type"].to_numpy()
MODEL = LogisticRegression().fit(X, Y)
P = MODEL.predict_proba(X)[:, 1]


def score(model, loss, positive=None):
    measure = scorer(model, Y, loss, positive)
    return np.mean(measure(Y, measure.predict(model, X)))


@pytest.mark.parametrize(
    ("loss", "positive", "expected"),
    [
        ("zero_one", None, metrics.zero_one_loss(Y, MODEL.predict(X))),
        ("log_loss", None, metrics.log_loss(Y, P)),
        (pe.losses.log_loss, None, metrics.log_loss(Y, P)),
        ("brier", None, metrics.brier_score_loss(Y == "Yes", P)),
        ("auc", "Yes", metrics.roc_auc_score(Y, P)),
        ("auc", "No", metrics.roc_auc_score(Y, P)),
        ("f1", "No", metrics.f1_score(Y, MODEL.predict(X), pos_label="No")),
        (pe.losses.OnProbability(lambda y, p: y * (1 - p)), "No", np.mean(P * (Y == "No"))),
        (lambda y, predicted: predicted == "No", None, np.mean(P < 0.5)),
    ],
)
def test_classifier_losses(loss, positive, expected):
    assert score(MODEL, loss, positive) == approx(expected)


def test_a_model_without_probabilities():
    model = LinearSVC().fit(X, Y)
    expected = metrics.roc_auc_score(Y, model.decision_function(X))
    assert [score(model, "auc", "No"), score(model, "auc", "Yes")] == approx([expected, expected])
    with pytest.raises(ValueError, match="predict_proba"):
        score(model, "brier")


@pytest.mark.parametrize(
    ("loss", "positive", "message"),
    [
        (None, None, "name the loss"),
        ("squared", None, "brier"),
        ("auc", None, "positive="),
        ("brier", "yes", "not one of"),
        (metrics.accuracy_score, None, "one value for each"),
    ],
)
def test_refusals(loss, positive, message):
    with pytest.raises(ValueError, match=message):
        score(MODEL, loss, positive)


def test_a_regressor_has_squared_loss_by_default():
    assert scorer(LinearRegression(), [1.0, 2.0])([1.0, 2.0], [0.0, 5.0]).tolist() == [1, 9]
    with pytest.raises(ValueError, match="For a regressor"):
        scorer(LinearRegression(), [1.0, 2.0], "log_loss")


@pytest.mark.parametrize("labels", [("No", "Yes"), (0, 1), (1, 2)])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("loss", "function"),
    [
        ("recall", metrics.recall_score),
        ("positive_likelihood_ratio", lambda y, said: said[y].mean() / said[~y].mean()),
        (metrics.make_scorer(metrics.precision_score), metrics.precision_score),
    ],
)
def test_a_scorer_is_told_the_positive_class(labels, side, loss, function):
    y, positive = np.array(labels)[(Y == "Yes").astype(int)], labels[side]
    fit = LogisticRegression().fit(X, y)
    right = approx(function(y == positive, fit.predict(X) == positive))
    assert pe.holdout_error(fit, X, y, loss=loss, positive=positive).estimate == right
    assert pe.evaluate(y, fit.predict(X), loss=loss, positive=positive).estimate == right


def test_a_scorer_of_probabilities_is_told_too_and_none_guesses():
    for positive, p in [("Yes", P), ("No", 1 - P)]:
        found = pe.evaluate(Y, p, loss="neg_brier_score", positive=positive)
        assert found.estimate == approx(-np.mean(((Y == "Yes") - P) ** 2))
    with pytest.raises(ValueError, match="positive="):
        pe.cross_validate(MODEL, X, 1 + (Y == "Yes"), loss="recall")
    with pytest.raises(ValueError, match="positive="):
        pe.cross_validate(MODEL, X, 1 + (Y == "Yes"), loss=metrics.get_scorer("jaccard"))
    own = metrics.make_scorer(metrics.recall_score, pos_label="No")
    assert score(MODEL, own) == approx(own(MODEL, X, Y))


@pytest.mark.parametrize(
    "loss",
    ["explained_variance", "neg_root_mean_squared_error", "neg_median_absolute_error",
     "neg_max_error", "balanced_accuracy", "recall"],
)  # fmt: skip
def test_a_scorer_of_a_set_is_not_averaged_over_single_rows(loss):
    model = MODEL if loss in ("balanced_accuracy", "recall") else pe.LeastSquares()
    x, y = X[:20], 1 * (Y[:20] == "Yes")
    with pytest.raises(ValueError, match="something else on one row"):
        pe.cross_validate(model, x, y, folds="loo", loss=metrics.get_scorer(loss))
    pooled = pe.cross_validate(model, x, y, folds="loo", loss=loss)
    saved = pe.evaluate(y, pooled.predictions["predicted"].to_numpy(), loss=loss)
    assert pooled.estimate == approx(saved.estimate)


def test_a_scorer_that_is_a_mean_may_leave_one_out():
    ours, theirs = (
        pe.cross_validate(pe.LeastSquares(), X[:30], P[:30], folds="loo", loss=loss).estimate
        for loss in ("absolute", metrics.get_scorer("neg_mean_absolute_error"))
    )
    assert ours == approx(-theirs)
