"""Inputs on which a metric or an interval is easy to get wrong, each with its right value."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special, stats
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import prederr as pe

RARE = pe.populations.logistic(3, intercept=-2.5)
X, Y = RARE.sample(200, 1)
LOGISTIC = pe.GLM(family="binomial")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    "model", [LOGISTIC, pytest.param(LogisticRegression(C=1e-4), marks=pytest.mark.slow)]
)
def test_average_precision_with_rare_events_has_one_value_near_the_truth(model):
    options = {"loss": "average_precision", "rng": 0}
    truth = pe.holdout_error(model.fit(X, Y), *RARE.sample(100_000, 2), loss=options["loss"])
    cv = pe.cross_validate(model, X, Y, repeats=5, **options)
    nested = pe.cv_interval(model, X, Y, repeats=2, **options)
    assert [cv.estimate, nested.estimate] == approx([truth.estimate] * 2, abs=0.04)
    assert cv.fold_errors.mean() > truth.estimate + 0.1


def test_a_name_is_pooled_and_a_scorer_is_averaged_as_scikit_learn_does():
    model, folds = LogisticRegression(class_weight="balanced"), ms.StratifiedKFold(3)
    labels = ms.cross_val_predict(model, X, Y, cv=folds)
    for name, metric in [("recall", metrics.recall_score), ("jaccard", metrics.jaccard_score)]:
        named, averaged = (
            pe.cross_validate(model, X, Y, folds=folds, loss=loss).estimate
            for loss in (name, metrics.get_scorer(name))
        )
        assert named == approx(metric(Y, labels))
        assert averaged == approx(ms.cross_val_score(model, X, Y, cv=folds, scoring=name).mean())


def test_a_setting_that_flags_nothing_has_no_precision_and_cannot_win():
    over = {"constant": [0, 1]}
    curve = pe.cv_curve(DummyClassifier(strategy="constant"), X, Y, over=over, loss="precision")
    assert np.isnan(curve.table["estimate"][0]) and curve.best == {"constant": 1}


@pytest.mark.slow
def test_the_standard_error_of_r2_is_its_spread_over_samples(rng):
    population = pe.populations.linear(3, sd=3)
    samples = [population.sample(400, rng) for _ in range(300)]
    runs = [pe.cross_validate(pe.LeastSquares(), *each, loss="r2", rng=rng) for each in samples]
    estimates, ses = np.transpose([(run.estimate, run.se) for run in runs])
    assert np.sqrt(np.mean(ses**2)) == approx(estimates.std(), rel=4 / np.sqrt(600))


def test_a_folds_r2_is_its_own(rng):
    x, y = pe.populations.linear(3, sd=3).sample(60, rng)
    found = pe.cross_validate(pe.LeastSquares(), x, y, folds=ms.KFold(4), loss="r2")
    assert found.fold_errors == approx(ms.cross_val_score(LinearRegression(), x, y, cv=4))


def test_comparing_aucs_gives_one_p_value_that_agrees_with_the_interval(rng):
    y, delong_differs = np.arange(60) < 12, 0
    for _ in range(60):
        a, b = 1.8 * y + rng.normal(size=60), y + rng.normal(size=60)
        found = pe.compare_auc(y, a, b)
        assert found.pvalue == pe.difference(y, a, b, loss="auc").pvalue
        assert (found.pvalue < 0.05) == (not found.low <= 0 <= found.high)
        assert found.delong_pvalue == approx(2 * stats.norm.sf(abs(found.difference) / found.se))
        delong_differs += (found.pvalue < 0.05) != (found.delong_pvalue < 0.05)
    assert delong_differs


@pytest.mark.parametrize(
    ("loss", "rate", "flagged", "whole"),
    [("precision", "ppv", 3, 3), ("precision", "ppv", 1, 1), ("recall", "tpr", 19, 20)],
)
def test_a_rate_counts_its_denominator(loss, rate, flagged, whole):
    y, said = np.arange(100) < 20, np.arange(100) < flagged
    found = pe.evaluate(y, said, loss=loss)
    assert [found.low, found.high] == approx(proportion_confint(flagged, whole, method="wilson"))
    assert [found.low, found.high] == approx(pe.confusion(y, said).interval(rate))


def test_two_recalls_get_mcnemars_test_in_any_order(rng):
    for row in (rng.permutation(200) for _ in range(3)):
        found = pe.difference(row < 40, row <= 33, (row >= 12) & (row <= 35), loss="recall")
        assert found.pvalue == approx(mcnemar([[22, 12], [2, 4]]).pvalue)
        assert (found.method, found.difference) == ("McNemar", approx(0.25))


def test_identical_predictions_may_differ_on_other_rows():
    y, said = np.arange(30) < 12, np.arange(30) % 15 < 8
    f1, accuracy = (pe.difference(y, said, said, loss=loss) for loss in ("f1", "accuracy"))
    assert [accuracy.low, accuracy.high] == approx([-0.11, 0.11], abs=0.01)
    assert f1.low <= accuracy.low and f1.high >= accuracy.high


def test_a_loss_that_is_never_negative_has_a_lower_end_above_0(rng):
    def percentage(y, predicted):
        return 100 * np.abs(y - predicted) / y

    for y in rng.lognormal(sigma=2, size=(30, 12)):
        assert pe.evaluate(y, 1, loss=percentage).low > 0
        assert pe.evaluate(y, 1, loss="rmse").low > 0
    assert pe.evaluate([1, 1, 1, 50], 0, loss=lambda y, p: np.abs(y - p) - 2).low < 0


def test_a_bounded_loss_with_groups_gets_the_clustered_paired_t_test():
    squad = pe.datasets.squad()
    found = pe.difference(
        np.ones(len(squad)), squad["r_net"], squad["slqa"], loss="accuracy", groups=squad["article"]
    )
    assert found.pvalue == approx(2 * stats.t.sf(found.difference / found.se, 47))
    assert found.pvalue == approx(0.13, abs=0.01)


def test_logits_are_not_taken_for_probabilities(rng):
    offset = 3 * rng.normal(size=200)
    with pytest.raises(ValueError, match="log-odds"):
        pe.evaluate(Y, np.column_stack([offset, offset + X[:, 0]]), loss="auc")


def test_a_model_that_ignores_its_columns_names_still_gets_them_in_order():
    class Trusting(LinearRegression):  # as LightGBM's regressor is
        def predict(self, X):
            return np.asarray(X) @ self.coef_ + self.intercept_

    frame = pd.DataFrame(X, columns=list("abc"))
    fit = Trusting().fit(frame, 5 * frame["a"])
    assert pe.holdout_error(fit, frame[list("cba")], 5 * frame["a"]).estimate == approx(0)


@pytest.mark.parametrize(
    ("y", "said"),
    [
        (["AA", "Aa", "aa", "Aa"], ["AA", "aa", "aa", "Aa"]),
        (["Paris", "in 1973", "the US", "The US"], ["Paris", "in 1973", "", "The US"]),
    ],
)
def test_labels_that_differ_only_in_capitals_can_be_real(y, said):
    assert pe.evaluate(y, said, loss="accuracy").estimate == 0.75


def test_probabilities_of_many_classes_predict_the_likeliest(rng):
    P, names = special.softmax(rng.normal(size=(90, 3)), axis=1), np.array(["a", "b", "c"])
    y = names[[rng.choice(3, p=p) for p in P]]
    right = names[P.argmax(axis=1)] == y
    for table in (P, pd.DataFrame(P, columns=names)[["c", "a", "b"]]):
        assert pe.evaluate(y, table, loss="accuracy").estimate == approx(right.mean())
        expected = pe.calibration(right, P.max(axis=1)).table
        pd.testing.assert_frame_equal(pe.calibration(y, table).table, expected)
    two = pe.calibration(right, np.column_stack([1 - P[:, 0], P[:, 0]]))
    assert two.brier == approx(pe.calibration(right, P[:, 0]).brier)


def test_a_result_says_when_the_allowance_for_skewness_is_at_its_limit(rng):
    errors = rng.normal(size=100)
    assert pe.evaluate(errors, 0).method == "Hall"
    assert pe.evaluate([*errors, 30], 0).method == "Hall at its limit"


def test_a_nested_interval_prints_only_itself():
    found = pe.cv_interval(pe.LeastSquares(), X, X[:, 0] ** 2, folds=3, repeats=1, rng=0)
    assert "low=" in repr(found) and "naive" not in repr(found)


def test_dollars_in_a_setting_stay_text():
    y = np.where(Y, "$$", "$")
    over = {"constant": ["$", "$$"]}
    curve = pe.cv_curve(DummyClassifier(strategy="constant"), X, y, over=over, loss="zero_one")
    ax = curve.plot()
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_xticklabels()] == ["$", "$$"]
    plt.close(ax.figure)
