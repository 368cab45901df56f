"""What must hold for every metric, in every function that takes ``loss=``.

A metric that is added to the table joins by itself.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

import prederr as pe
from prederr.resampling.table import METRICS, OTHER_NAMES
from tests.resampling.engine import scorer

# Beside the table: scikit-learn's own metrics by name and as objects, and a caller's losses.
OTHERS = {
    "jaccard": ("jaccard", "labels", (0, 1)),
    "matthews": ("matthews_corrcoef", "labels", (-1, 1)),
    "explained_variance": ("explained_variance", "numbers", (-np.inf, 1)),
    "scorer": (metrics.get_scorer("f1"), "labels", (0, 1)),
    "own": (lambda y, predicted: np.abs(y - predicted) / y, "numbers", (0, np.inf)),
    "own_count": (lambda y, predicted: y != predicted, "labels", (0, 1)),
}
N = 72


def described(metric):
    y = np.array([0.0, 1.0])
    limits = np.array([metric.low, metric.high], dtype=float)
    return (
        metric.name,
        metric.takes,
        sorted(metric.of_mean(limits, y) if metric.of_mean else limits),
    )


CASES = {name: described(metric) for name, metric in METRICS.items()} | OTHERS
SLOW = {"jaccard", "matthews", "explained_variance", "scorer"}
every_metric = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in CASES]
)


class Slope(RegressorMixin, BaseEstimator):
    """A quick regressor: least squares through the origin, on one column."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.slope_ = X[:, self.column] @ y / (X[:, self.column] ** 2).sum()
        return self

    def predict(self, X):
        return self.slope_ * X[:, self.column]


class Midpoint(ClassifierMixin, BaseEstimator):
    """A quick classifier: linear discriminant analysis on one column, with equal priors."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.means_ = [X[y == c, self.column].mean() for c in self.classes_]
        return self

    def predict_proba(self, X):
        a, b = self.means_
        p = special.expit((b - a) * (X[:, self.column] - (a + b) / 2))
        return np.column_stack([1 - p, p])

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def sample(takes, rng, n=N):
    """Two predictors, of which the first is the more useful, and a response."""
    if takes == "numbers":
        X = rng.uniform(1, 3, size=(n, 2))
        return X, X[:, 0] * rng.lognormal(sigma=0.3, size=n)
    y = 1 * (rng.uniform(size=n) < 0.4)
    return rng.normal(size=(n, 2)) + np.outer(y, [1.5, 0.7]), y


def saved(takes, X, column, labels=(0, 1)):
    """The predictions of a fixed rule."""
    if takes == "numbers":
        return X[:, column]
    p = special.expit(1.5 * X[:, column] - 1.4)
    return np.array(labels)[1 * (p > 0.5)] if takes == "labels" else p


def run_all(loss, takes, order=slice(None), labels=None):
    """Every function's result, on the same rows in some order and with some coding."""
    X, y = sample(takes, np.random.default_rng(0))
    fold, time = np.arange(N) % 4, np.arange(N) // 2
    resamples = np.random.default_rng(1).integers(N, size=(8, N))
    resamples = np.argsort(np.arange(N)[order])[resamples]
    X, y, fold, time = X[order], y[order], fold[order], time[order]
    model, options = Slope if takes == "numbers" else Midpoint, {"loss": loss}
    if labels:
        y, options["positive"] = np.array(labels)[y], labels[1]
    a, b = (saved(takes, X, column, labels or (0, 1)) for column in (0, 1))
    fits = model(0).fit(X, y), model(1).fit(X, y)
    found = {
        "evaluate": pe.evaluate(y, a, **options),
        "evaluate by group": pe.evaluate(y, a, groups=time, **options),
        "difference": pe.difference(y, a, b, **options),
        "difference by group": pe.difference(y, a, b, groups=time, **options),
        "difference in time": pe.difference(y, a, b, time=time, **options),
        "holdout_error": pe.holdout_error(fits[0], X, y, **options),
        "holdout_compare": pe.holdout_compare(*fits, X, y, **options),
        "cross_validate": pe.cross_validate(model(), X, y, folds=fold, **options),
        "cross_validate in time": pe.cross_validate(model(), X, y, folds=2, time=time, **options),
        "cv_interval in time": pe.cv_interval(model(), X, y, folds=2, time=time, **options),
        "cv_interval": pe.cv_interval(
            model(), X, y, folds=3, repeats=1, groups=time, rng=0, **options
        ),
        "compare": pe.compare(model(0), model(1), X, y, folds=fold, **options),
        "bootstrap": pe.bootstrap(model(), X, y, resamples=resamples, rng=0, **options),
    }
    if scorer(model(), y, **options).metric.sign:
        over = {"column": [0, 1]}
        found["cv_curve"] = pe.cv_curve(model(), X, y, over=over, folds=fold, **options)
        found["Tuned"] = pe.Tuned(model(), over, folds=fold, **options).fit(X, y).curve_
    return found


@cache
def results(name):
    return run_all(*CASES[name][:2])


def numbers(result):
    frame = result.to_frame().select_dtypes("number")
    # For a metric of a whole set, these two rest on random pairings.
    return frame.drop(columns=["no_information", "e632plus"], errors="ignore").to_numpy()


def assert_same(found, expected, skip=()):
    for function in expected.keys() - set(skip):
        assert numbers(found[function]) == approx(
            numbers(expected[function]), rel=1e-5, abs=1e-8, nan_ok=True
        ), function


@every_metric
def test_the_order_of_the_rows_changes_nothing(name):
    order = np.random.default_rng(2).permutation(N)
    assert_same(run_all(*CASES[name][:2], order), results(name))


@every_metric
def test_the_coding_of_the_classes_changes_nothing(name):
    loss, takes, _ = CASES[name]
    if takes != "numbers":  # here the positive class sorts first
        assert_same(run_all(loss, takes, labels=("well", "ill")), results(name))


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ("roc_auc", "auc"),
        ("roc_auc_ovr", "auc"),
        ("f1_macro", "macro_f1"),
        (pe.losses.brier, "brier"),
        (pe.losses.zero_one, "zero_one"),
        (OTHERS["own_count"][0], "zero_one"),
        (lambda y, predicted: (y - predicted) ** 2, "squared"),
    ],
)
def test_a_metrics_names_agree(other, name):
    assert_same(run_all(other, CASES[name][1]), results(name))


@pytest.mark.parametrize(
    ("other", "name", "offset"),
    [
        ("accuracy", "zero_one", 1),
        ("neg_mean_squared_error", "squared", 0),
        ("neg_root_mean_squared_error", "rmse", 0),
        ("neg_mean_absolute_error", "absolute", 0),
        ("neg_mean_poisson_deviance", "poisson_deviance", 0),
        ("neg_brier_score", "brier", 0),
        ("neg_log_loss", "log_loss", 0),
    ],
)
def test_a_metric_that_is_turned_round_keeps_its_interval(other, name, offset):
    for function, found in run_all(other, CASES[name][1]).items():
        loss = results(name)[function]
        if hasattr(loss, "pvalue"):
            assert [found.pvalue, found.se, -found.high] == approx([loss.pvalue, loss.se, loss.low])
        elif hasattr(loss, "low"):
            assert [found.se, offset - found.high] == approx([loss.se, loss.low])


@pytest.mark.parametrize("name", sorted({*METRICS, *OTHER_NAMES} & {*metrics.get_scorer_names()}))
def test_a_name_that_scikit_learn_has_too_means_the_same(name):
    takes = (METRICS | OTHER_NAMES)[name].takes
    X, y = sample(takes, np.random.default_rng(0))
    fit = (Slope() if takes == "numbers" else Midpoint()).fit(X, y)
    theirs = metrics.get_scorer(name)(fit, X, y)
    assert pe.holdout_error(fit, X, y, loss=name).estimate == approx(theirs)


@every_metric
def test_the_functions_share_one_definition(name):
    found = results(name)
    assert numbers(found["difference"].first) == approx(numbers(found["evaluate"]))
    assert numbers(found["holdout_compare"].first) == approx(numbers(found["holdout_error"]))
    cv = found["cross_validate"]
    assert numbers(found["compare"].first) == approx(numbers(cv))
    if "cv_curve" in found:
        assert found["cv_curve"].table.iloc[0, 1:].tolist() == approx([cv.estimate, cv.se])
    backtest = found["cross_validate in time"].estimate
    assert found["cv_interval in time"].estimate == approx(backtest)


@every_metric
def test_an_interval_holds_its_estimate_stays_in_range_and_has_width(name):
    least, most = CASES[name][2]
    for function, found in results(name).items():
        if hasattr(found, "pvalue"):
            assert least - most <= found.low < found.difference < found.high <= most - least
            assert (found.pvalue < 0.05) == (not found.low <= 0 <= found.high), function
        elif hasattr(found, "low"):
            assert least <= found.low < found.estimate < found.high <= most, function


@every_metric
@pytest.mark.parametrize("groups", [None, np.arange(30) // 2], ids=["rows", "groups"])
def test_a_bounded_metric_has_width_when_the_sample_shows_no_spread(name, groups):
    loss, _, (least, most) = CASES[name]
    if most - least == np.inf:
        return
    y = 1 * (np.arange(30) % 3 == 0)
    for predicted in (y, 1 - y):
        found = pe.difference(y, predicted, predicted, loss=loss, groups=groups)
        assert found.low < -0.05 and found.high > 0.05 and found.pvalue == 1
        one = found.first
        assert least <= one.low <= one.estimate <= one.high <= most and one.high - one.low > 0.01


@every_metric
@pytest.mark.parametrize("units", ["rows", "groups", "time"])
def test_the_interval_just_reaches_0_at_the_level_of_its_p_value(name, units):
    loss, takes, _ = CASES[name]
    options = {"loss": loss} | ({} if units == "rows" else {units: np.arange(40) // 2})
    for seed in range(1 if name in SLOW else 4):
        X, y = sample(takes, np.random.default_rng(seed), 40)
        arguments = y, saved(takes, X, 0), saved(takes, X, 1)
        pvalue = pe.difference(*arguments, **options).pvalue
        for alpha in (0.99 * pvalue, 1.01 * pvalue) if 1e-8 < pvalue < 0.99 else ():
            found = pe.difference(*arguments, level=1 - alpha, **options)
            assert (found.low <= 0 <= found.high) == (alpha < pvalue)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_standard_error_is_near_the_spread_over_samples(name):
    loss, takes, _ = CASES[name]
    rng, runs, found = np.random.default_rng(0), 40 if name in SLOW else 150, []
    for _ in range(runs):
        X, y = sample(takes, rng, 400)
        gain = pe.difference(y, saved(takes, X, 0), saved(takes, X, 1), loss=loss)
        found.append([[gain.first.estimate, gain.first.se], [gain.difference, gain.se]])
    estimates, ses = np.transpose(found)
    ratio = np.sqrt(np.mean(ses**2, axis=1) / np.var(estimates, axis=1, ddof=1))
    assert np.abs(np.log(ratio)).max() < 4 / np.sqrt(2 * runs)  # a log SD has SE 1/√(2 runs)


def test_results_stack_and_save(tmp_path):
    X, y = sample("labels", np.random.default_rng(0))
    p, population = saved("score", X, 0), pe.populations.smooth()
    found = [
        *results("brier").values(),
        pe.evaluate(y, p, loss="brier", by=np.arange(N) % 2),
        pe.roc(y, p),
        pe.compare_auc(y, p, X[:, 1]),
        pe.confusion(y, p > 0.5),
        pe.calibration(y, p),
        pe.criteria(pe.LeastSquares(), X, p),
        pe.risk(pe.Polynomial(), population, n=20, reps=5, rng=0),
        pe.optimism(pe.Polynomial(), population, n=20, reps=5, rng=0),
        pe.bias_variance(pe.Polynomial(), population, n=20, reps=5, rng=0),
        pe.true_risk(pe.Polynomial().fit(*population.sample(20, 0)), population, rng=0),
    ]
    frames = [each.to_frame() for each in found]
    stacked = pd.concat(frames, ignore_index=True)
    stacked.to_csv(tmp_path / "results.csv", index=False)
    again = pd.read_csv(tmp_path / "results.csv")
    assert all(map(len, frames)) and again.shape == stacked.shape
    assert again.loc[0, ["estimate", "low", "high"]].tolist() == approx(
        [found[0].estimate, found[0].low, found[0].high]
    )
    assert frames[len(results("brier"))]["subgroup"].tolist() == [0, 1]
