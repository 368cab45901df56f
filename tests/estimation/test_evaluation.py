"""Errors and differences from saved predictions, and the hold-out functions that call them."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit
from sklearn.naive_bayes import GaussianNB

import prederr as pe

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 2))
Y = X[:, 0] + rng.normal(size=300)
YES = np.where(Y > 0.5, "yes", "no")
THREE = np.array(["a", "b", "c"])[np.digitize(Y, [-0.5, 0.5])]
P, Q = stats.norm.cdf(X[:, 0] - 0.5), stats.norm.cdf(X.sum(axis=1) / 2 - 0.5)
SAID, GROUPS = np.where(P > 0.5, "yes", "no"), np.arange(300) % 20
FIT = GaussianNB().fit(X, THREE)
TABLE = FIT.predict_proba(X)


def ends(found):
    return [found.se, found.low, found.high]


CASES = {
    "squared": (Y, X[:, 0], metrics.mean_squared_error),
    "rmse": (Y, X[:, 0], metrics.root_mean_squared_error),
    "r2": (Y, X[:, 0], metrics.r2_score),
    "accuracy": (THREE, FIT.predict(X), metrics.accuracy_score),
    "log_loss": (THREE, TABLE, metrics.log_loss),
    "brier": (Y > 0.5, P, metrics.brier_score_loss),
    "f1": (Y > 0.5, P > 0.5, metrics.f1_score),
    "macro_f1": (THREE, FIT.predict(X), lambda *a: metrics.f1_score(*a, average="macro")),
    "auc": (THREE, TABLE, lambda *a: metrics.roc_auc_score(*a, multi_class="ovr")),
    "average_precision": (Y > 0.5, P.round(2), metrics.average_precision_score),
}


@pytest.mark.parametrize("loss", CASES)
def test_the_estimate_is_scikit_learns_and_the_standard_error_the_jackknifes(loss):
    y, predicted, theirs = (v[:100] if np.ndim(v) else v for v in CASES[loss])
    found = pe.evaluate(y, predicted, loss=loss)
    without = [theirs(np.delete(y, i), np.delete(predicted, i, axis=0)) for i in range(100)]
    assert found.estimate == approx(theirs(y, predicted))
    assert found.se == approx(np.sqrt(99 * np.var(without)), rel=0.07)
    assert found.low < found.estimate - found.se and found.estimate + found.se < found.high


@pytest.mark.parametrize("loss", CASES)
def test_copies_in_a_group_or_at_one_time_add_no_certainty(loss):
    y, predicted, _ = CASES[loss]
    rows = np.tile(np.arange(300), 4)
    for name in ("groups", "time"):
        once = pe.evaluate(y, predicted, loss=loss, **{name: np.arange(300)})
        copied = pe.evaluate(y[rows], predicted[rows], loss=loss, **{name: rows})
        assert copied.se == approx(once.se, rel=0.01)
        assert name == "time" or ends(copied) == approx(ends(once), abs=0.3 * once.se)


def test_a_scorer_gets_the_jackknife_over_its_groups():
    kept = [g != GROUPS for g in range(20)]
    found = pe.evaluate(Y, X[:, 0], loss="explained_variance", groups=GROUPS)
    without = [metrics.explained_variance_score(Y[k], X[k, 0]) for k in kept]
    assert found.se == approx(np.sqrt(19 * np.var(without)))
    for loss in ("balanced_accuracy", metrics.get_scorer("balanced_accuracy")):
        found = pe.evaluate(YES, SAID, loss=loss, groups=GROUPS)
        without = [metrics.balanced_accuracy_score(YES[k], SAID[k]) for k in kept]
        assert found.se == approx(np.sqrt(19 * np.var(without)), rel=0.02)
    perfect = pe.evaluate([1] * 10 + [0] * 90, [1] * 10 + [0] * 90, loss="recall")
    assert perfect.low < 0.75 and perfect.high == 1


def test_every_function_gives_the_same_interval():
    y, auc = YES == "yes", pe.evaluate(YES, P, loss="auc", positive="yes")
    assert ends(pe.roc(y, P)) == approx(ends(auc))
    assert ends(pe.compare_auc(y, P, Q)) == approx(ends(pe.difference(y, P, Q, loss="auc")))
    accuracy = pe.evaluate(YES, SAID, loss="accuracy")
    assert pe.confusion(y, P > 0.5).interval("accuracy") == approx(ends(accuracy)[1:])
    own = pe.evaluate(YES, SAID, loss=lambda y, said: y != said)
    assert [1 - own.high, 1 - own.low] == approx(ends(accuracy)[1:])
    assert pe.evaluate(Y, 0, loss="rmse").high == approx(pe.evaluate(Y, 0).high ** 0.5)


def test_the_hold_out_functions_predict_and_then_evaluate():
    a, b = pe.LeastSquares().fit(X, Y), pe.KNN(9).fit(X, Y)
    options = {"groups": GROUPS, "time": np.arange(300) // 20, "level": 0.9, "loss": "r2"}
    found = pe.holdout_compare(a, b, X, Y, **options)
    assert ends(found) == ends(pe.difference(Y, a.predict(X), b.predict(X), **options))
    assert ends(found.first) == ends(pe.holdout_error(a, X, Y, **options))
    assert found.second.predictions["loss"].to_numpy() == approx((Y - b.predict(X)) ** 2)


def test_fits_that_know_different_classes_are_scored_alike():
    two, three = (DummyClassifier().fit(np.zeros((len(y), 1)), list(y)) for y in ("ab", "abc"))
    found = pe.holdout_compare(two, three, [0, 0], ["a", "b"], loss="brier")
    assert found.difference == approx(1 / 2 - 2 / 3)
    assert list(found.first.predictions) == ["y", "p_a", "p_b", "p_c", "loss"]


@pytest.mark.parametrize("index", [None, np.arange(300) % 7])
def test_repeated_cross_validation_counts_each_row_once(index):
    frame = pd.DataFrame(X, index=index)
    ten = pe.cross_validate(GaussianNB(), frame, Y > 0.5, loss="brier", repeats=10, rng=0)
    tables = ten.predictions, ten.predictions.query("repeat == 0")
    for width in [
        lambda y, p: pe.roc(y, p).se,
        lambda y, p: pe.roc(y, p).auc - pe.roc(y, p).low,
        lambda y, p: np.ptp(ends(pe.evaluate(y, p, loss="brier"))[1:]),
        lambda y, p: np.ptp(pe.confusion(y, p > 0.5).interval("tpr")),
        lambda y, p: np.ptp(pe.calibration(y, p, bins=1).table[["low", "high"]].to_numpy()),
        lambda y, p: pe.compare_auc(y, p, p > 0.5).se,
    ]:
        many, one = (width(t["y"], t["p_True"]) for t in tables)
        assert many == approx(one, rel=0.15)


def test_rows_that_are_held_out_unequally_often_count_once_too():
    folds = ShuffleSplit(20, test_size=0.2, random_state=0)
    held = pe.cross_validate(GaussianNB(), X, Y > 0.5, loss="brier", folds=folds).predictions
    assert held["row"].value_counts().min() == 1
    by_row = pe.evaluate(held["y"], held["p_True"], loss="auc", groups=held["row"])
    assert pe.evaluate(held["y"], held["p_True"], loss="auc").se == approx(by_row.se)
    assert pe.roc(held["y"], held["p_True"]).se == approx(by_row.se)


@pytest.mark.parametrize("loss", ["zero_one", "f1"])
def test_five_disagreements_prove_nothing_however_often_they_are_repeated(loss):
    y = pd.Series(np.arange(200) % 10 == 0)
    y, worse = pd.concat([y] * 10), pd.concat([y & (y.index >= 50)] * 10)
    assert pe.difference(y, worse, y, loss=loss).pvalue >= 2 / 2**5


def test_frames_that_were_merely_stacked_are_not_repeats():
    y = pd.Series(Y, index=np.arange(300) % 100)
    assert ends(pe.evaluate(y, 0)) == ends(pe.evaluate(Y, 0))


@pytest.mark.parametrize("loss", ["zero_one", "accuracy", "f1", lambda y, p: 3.0 * (y != p)])
@pytest.mark.parametrize("k", range(6))
def test_five_disagreements_prove_nothing(k, loss):
    y = np.arange(200) % 10 == 0
    worse = y & (np.arange(200) >= 10 * k)
    found = pe.difference(y, worse, y, loss=loss)
    assert found.pvalue >= min(2 / 2**k, 1) - 1e-12
    assert found.low <= 0 <= found.high


def test_the_difference_has_the_paired_standard_error():
    found = pe.difference(Y, X[:, 0], 0)
    gaps = (Y - X[:, 0]) ** 2 - Y**2
    assert [found.difference, found.se] == approx([gaps.mean(), stats.sem(gaps)])
    swapped = pe.difference(Y, 0, X[:, 0])
    assert [swapped.low, swapped.pvalue] == approx([-found.high, found.pvalue])
    assert pe.difference(YES, SAID, "no", loss="accuracy").low > 0


def test_a_table_by_subgroup():
    by = pd.Series(pd.cut(np.arange(300), [-1, 0, 150, 300], labels=["lone", "early", "a late"]))
    table = pe.evaluate(Y, X[:, 0], by=by.rename("when"), groups=GROUPS).table
    assert list(table.index) == ["lone", "early", "a late"] and table.index.name == "when"
    late = pe.evaluate(Y[151:], X[151:, 0], groups=GROUPS[151:])
    assert table.loc["a late"].tolist() == approx([149, late.estimate, *ends(late)])
    assert table.loc["lone"].isna().tolist() == [False, False, True, True, True]
    gaps = pe.difference(Y > 0.5, P, Q, loss="auc", by=np.digitize(Y, [-1])).table
    assert gaps["pvalue"].isna().tolist() == [True, False]


def test_probabilities_in_any_usual_form():
    table = pd.DataFrame({"yes": P, "no": 1 - P})
    for loss in ("brier", "auc", "calibration_slope"):
        right = ends(pe.evaluate(Y > 0.5, P, loss=loss))
        for p in (P, list(P), table, table.add_prefix("p_"), table[["no", "yes"]].to_numpy()):
            assert ends(pe.evaluate(YES, p, loss=loss, positive="yes")) == approx(right)
        assert ends(pe.evaluate(YES, 1 - P, loss=loss, positive="no")) == approx(right)


def test_a_test_set_that_lacks_a_class():
    assert pe.evaluate([1, 1], [0.9, 0.7], loss="brier").estimate == approx(0.05)
    assert pe.evaluate(["no"] * 2, [0.1, 0.3], loss="brier", positive="yes").estimate == approx(
        0.05
    )
    assert pe.evaluate([0, 2], np.full((2, 3), 1 / 3), loss="log_loss").estimate == approx(
        np.log(3)
    )
    assert pe.evaluate(["no"] * 30, ["no"] * 30, loss="zero_one").high == approx(0.1135, abs=1e-4)


def test_a_certain_mistake_costs_infinity():
    found = pe.evaluate([1, 0, 1], [0, 0.5, 0.5], loss="log_loss")
    assert (found.estimate, found.low, found.high) == (np.inf, 0, np.inf)


REFUSALS = {
    "Name the loss": lambda: pe.evaluate(YES, SAID),
    "loss is a function": lambda: pe.evaluate(Y, Y, loss="mse"),
    "must hold numbers": lambda: pe.evaluate(["1", "2,5"], [1, 2]),
    "which class is positive": lambda: pe.evaluate(YES, P, loss="brier"),
    "apply a threshold": lambda: pe.evaluate(Y > 0, P, loss="zero_one"),
    "between 0 and 1": lambda: pe.evaluate(Y > 0, 100 * P, loss="brier"),
    "same way": lambda: pe.evaluate(YES, P > 0.5, loss="zero_one"),
    "has the columns": lambda: pe.evaluate(THREE, TABLE[:, :2], loss="brier"),
    "one class": lambda: pe.evaluate([1, 1], [0.2, 0.3], loss="auc"),
    "numbers of rows differ": lambda: pe.difference(Y, Y, Y[1:]),
    "different pandas indexes": lambda: pe.evaluate(pd.Series(Y), Y, by=pd.Series(YES)[::-1]),
    "y is missing": lambda: pe.evaluate(
        pd.Series(["a", None, "b"] * 2, [0, 1, 2] * 2, "string"), "a", loss="zero_one"
    ),
    "by is missing": lambda: pe.evaluate([1, 2], [1, 3], by=["a", None]),
    "two distinct times": lambda: pe.evaluate(Y, 0, time=[2020] * 300),
    "but not both": lambda: pe.evaluate(Y, 0, loss="explained_variance", groups=GROUPS, time=Y),
    "is infinite": lambda: pe.difference([1, 0], [0, 0], [0.5, 0.5], loss="log_loss"),
    "neither high nor low": lambda: pe.cv_curve(
        LogisticRegression(), X, Y > 0, over={"max_iter": [50, 99]}, loss="calibration_slope"
    ),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals(message):
    with pytest.raises(ValueError, match=message):
        REFUSALS[message]()


def test_a_split_leaves_its_gaps_and_keeps_subjects_on_both_sides():
    day = np.arange(300) // 3
    parts = pe.split(X, Y, test=0.2, validation=0.2, time=day, gap=5, groups=np.arange(300) % 3)
    assert [(p.time.min(), p.time.max()) for p in parts] == [(0, 49), (55, 74), (80, 99)]
    assert all(set(p.groups) == {0, 1, 2} for p in parts)
    with pytest.raises(ValueError, match="gap of 80"):
        pe.split(X, Y, time=day, gap=80)


@pytest.mark.parametrize("loss", ["brier", "log_loss"])
def test_rows_without_an_event_allow_for_the_events_that_they_missed(loss):
    n, p = 500, np.full(500, 1e-4)
    q = stats.binomtest(0, n).proportion_ci(method="exact").high
    cost = getattr(pe.losses, loss)([0, 1], 1e-4)
    assert pe.evaluate(np.zeros(n), p, loss=loss).high == pytest.approx(cost @ [1 - q, q])
    found = pe.difference(np.zeros(n), p, 50 * p, loss=loss)
    assert found.low < 0 < found.high
    assert found.pvalue > 0.05


def test_the_interval_of_a_scorer_is_below_0_only_if_the_score_can_be():
    y, said = np.arange(20) < 5, np.isin(np.arange(20), [0, 8, 9])
    assert pe.evaluate(y, said, loss="jaccard").low == 0
    assert pe.evaluate(y, said, loss="matthews_corrcoef").low < 0
