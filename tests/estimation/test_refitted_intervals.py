"""`cv_interval` and `compare` against plain loops, and the bootstrap against R's rms."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB

import prederr as pe

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 12))
Y = X[:, 0] + rng.normal(size=60)
CLASS = Y > 0.3


def losses(model, train, test, X=X):
    return (Y[test] - model.fit(X[train], Y[train]).predict(X[test])) ** 2


class Spy(DummyRegressor):
    seen = []  # noqa: RUF012

    def predict(self, rows):
        self.seen.append(rows[:, 0])
        return super().predict(rows)


@pytest.mark.parametrize("model", [pe.LeastSquares(), LinearRegression()])
def test_the_nested_interval_against_a_plain_loop(model):
    K, n, repeats = 4, 58, 6
    found = pe.cv_interval(model, X[:n], Y[:n], folds=K, repeats=repeats, level=0.9, rng=3)
    Spy.seen.clear()
    pe.cv_interval(Spy(), np.arange(n), Y[:n], folds=K, repeats=repeats, rng=3)
    singles = [rows for rows in Spy.seen if len(rows) < n / 3]

    errors, inners, outers = [], [], np.zeros((repeats, n))
    for turn, fold in enumerate(singles):
        rest = [f for f in singles[turn // K * K :][:K] if f is not fold]
        kept = np.concatenate(rest)
        outer = outers[turn // K, fold] = losses(LinearRegression(), kept, fold)
        inner = [losses(LinearRegression(), np.setdiff1d(kept, f), f) for f in rest]
        inners.append(np.concatenate(inner).mean())
        errors.append((inners[-1] - outer.mean()) ** 2 - stats.sem(outer) ** 2)
    v = outers.mean(axis=0)
    fixed = [(np.delete(v, f).mean() - v[f].mean()) ** 2 - stats.sem(v[f]) ** 2 for f in singles]
    variance = stats.sem(v) ** 2 + (np.mean(errors) - np.mean(fixed)) * (K - 1) / K
    naive = np.mean(stats.sem(outers, axis=1) ** 2)
    variance = np.clip(variance, naive, K * naive)
    centre = np.mean(inners) - (np.mean(inners) - v.mean()) * (1 + (K - 2) / K)
    assert [found.estimate, found.se] == approx([centre, variance**0.5])

    arm = pe.evaluate(v**0.5, 0, level=0.9).high - v.mean()
    extra = stats.t.ppf(0.95, n - 1) ** 2 * (variance - stats.sem(v) ** 2)
    assert found.high == approx(centre + np.sqrt(arm**2 + extra))
    assert [found.naive_low, found.naive_high] == approx(
        stats.norm.interval(0.9, v.mean(), naive**0.5)
    )


@pytest.mark.parametrize("groups", [None, np.arange(60) % 10, np.arange(60) % 6])
def test_the_default_takes_at_most_300_fits(groups):
    Spy.seen.clear()
    pe.cv_interval(Spy(), X, Y, groups=groups)
    assert 250 < len(Spy.seen) <= 300


def test_in_time_the_intervals_are_those_of_the_backtests_predictions():
    options = {"time": np.arange(60) // 2, "gap": 2, "folds": 4}
    models = pe.Ridge(), pe.KNN(3)
    a, b = (pe.cross_validate(model, X, Y, **options).predictions for model in models)
    saved = pe.difference(a["y"], a["predicted"], b["predicted"], time=a["row"] // 2)
    found, gap = pe.cv_interval(models[0], X, Y, **options), pe.compare(*models, X, Y, **options)
    assert [found.low, found.high] == approx([saved.first.low, saved.first.high])
    assert [gap.low, gap.high, gap.pvalue] == approx([saved.low, saved.high, saved.pvalue])


def test_the_comparison_against_a_plain_loop():
    K, models, Z = 6, (pe.Ridge(1e4), pe.Ridge(1e3)), np.eye(6)
    fold = np.arange(60) % K
    found = pe.compare(*models, X[:, :1], Y, folds=fold, level=0.9)

    def gap(j, k):
        a, b = (losses(m, (fold != j) & (fold != k), fold == k, X[:, :1]) for m in models)
        return np.mean(a - b)

    D = np.array([gap(k, k) for k in range(K)])
    assert [found.difference, found.naive_se] == approx([D.mean(), stats.sem(D)])
    assert found.corrected_se == approx(np.sqrt((1 / 6 + 1 / 5) * D.var(ddof=1)))
    without = [np.mean([gap(j, k) for k in range(K) if k != j]) for j in range(K)]
    j, k = np.triu_indices(K, 1)
    pairs = [gap(a, b) + gap(b, a) for a, b in zip(j, k, strict=True)]
    noise = np.linalg.lstsq(Z[j] + Z[k], pairs)[1].item() / (len(pairs) - K)
    variance = (K - 1) * (np.var(without) - noise / (2 * K))
    assert variance > found.naive_se**2 and found.se == approx(variance**0.5)
    low, high = stats.t.interval(0.9, K - 1, D.mean(), found.se)
    assert found.low <= low + 1e-12 and found.high >= high - 1e-12


def test_a_procedure_does_not_differ_from_itself():
    same = pe.compare(pe.KNN(3), pe.KNN(3), X, Y, repeats=1)
    assert (same.difference, same.se, same.pvalue) == (0, 0, 1)


def test_leave_one_out_is_compared_without_the_jackknife():
    found = pe.compare(pe.Ridge(), pe.KNN(3), X, Y, folds="loo")
    assert found.se == found.corrected_se and found.method == "corrected t"
    assert pe.compare(pe.Ridge(), pe.KNN(3), X, Y, repeats=1).method == "jackknife"


@pytest.mark.parametrize("loss", ["auc", "average_precision", "f1", "macro_f1", "accuracy"])
def test_whole_set_metrics_work_everywhere(loss):
    Z, options = X[:, :2], {"loss": loss, "rng": 0}
    cv = pe.cross_validate(GaussianNB(), Z, CLASS, folds=4, repeats=3, **options).estimate
    found = pe.cv_interval(GaussianNB(), Z, CLASS, folds=4, repeats=2, **options)
    assert 0 < found.low < cv < found.high <= 1 and abs(found.estimate - cv) < 1.5 * found.se
    blunt = GaussianNB(priors=[0.9, 0.1], var_smoothing=1)
    gap = pe.compare(GaussianNB(), blunt, Z, CLASS, folds=4, repeats=1, **options)
    assert gap.low < gap.difference < gap.high and (gap.pvalue > 0.05) == (gap.low <= 0 <= gap.high)
    boot = pe.bootstrap(GaussianNB(), Z, CLASS, resamples=20, **options)
    assert boot.corrected == approx(boot.training - boot.optimism)
    assert abs(boot.corrected - cv) < 1.5 * found.se and abs(boot.e632plus - cv) < 1.5 * found.se


def test_auc_ranks_only_rows_that_share_a_fit():
    """A heavy penalty leaves scores so close that a fit's intercept would decide a pooled rank."""
    y = X[:, 0] > 0.8
    found = pe.cv_interval(RidgeClassifier(1e8), X[:, 0], y, loss="auc", folds=5, repeats=1, rng=0)
    assert found.estimate == approx(1) and found.low < 0.97


RMS = json.loads((Path(__file__).parents[1] / "reference" / "rms.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("loss", ["auc", "calibration_intercept", "calibration_slope", "brier"])
def test_the_optimism_corrected_bootstrap_is_that_of_rms(loss):
    train, _ = pe.datasets.pima()
    model, rows = pe.GLM("glu + bmi + age", family="binomial"), np.array(RMS["resamples"])
    found = pe.bootstrap(model, train, train["type"], resamples=rows, loss=loss, positive="Yes")
    assert [found.training, found.corrected] == approx(RMS["validate"][loss], abs=2e-4)


def test_the_calibration_line_is_that_of_rms():
    train, test = pe.datasets.pima()
    p = pe.GLM("glu + bmi + age", family="binomial").fit(train, train["type"]).predict_proba(test)
    found = pe.calibration(test["type"], p[:, 1], positive="Yes")
    assert [found.intercept, found.slope] == approx(RMS["val.prob"], abs=1e-5)


def test_with_groups_the_long_arm_grows_in_proportion_to_the_standard_error(monkeypatch):
    from prederr.estimation import intervals

    seen, interval = [], intervals.mean_interval

    def recorded(*arguments):
        seen.append((arguments[-2], interval(*arguments)[:2]))
        return interval(*arguments)

    monkeypatch.setattr(intervals, "mean_interval", recorded)
    rng, groups = np.random.default_rng(0), np.arange(40) // 4
    x = rng.lognormal(size=(10, 4))[groups]  # a fit must extrapolate to reach some groups
    found = pe.cv_interval(pe.Ridge(), x, rng.normal(size=10)[groups], groups=groups, rng=0)
    ((rows, (_, high)),) = seen
    assert found.se > rows.se
    assert found.high - found.estimate == pytest.approx((high - rows.mean) * found.se / rows.se)
