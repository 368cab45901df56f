"""Every public function as users call it, beside the plain way to do the same work.

A case takes a size and returns our call and the plain one. `CASES` gives its small and large size.
"""

from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from scipy.interpolate import make_smoothing_spline
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.calibration import calibration_curve
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import prederr as pe
from benchmarks.workloads import MSE, regression

Pair = tuple[Callable[[], Any], Callable[[], Any]]
CASES: dict[str, tuple[Callable[[int], Pair], str, int, int]] = {}

FOLDER = TemporaryDirectory()
TREE = DecisionTreeRegressor(max_depth=4, random_state=0)
ENCODE = make_column_transformer((OneHotEncoder(), ["town"]), remainder=StandardScaler())
PIPELINE = make_pipeline(ENCODE, LogisticRegression())


def case(name: str, small: int, large: int, unit: str = "rows") -> Callable[[Any], Any]:
    def register(make: Callable[[int], Pair]) -> Callable[[int], Pair]:
        CASES[name] = make, unit, small, large
        return make

    return register


def table(n: int, classes: int = 2) -> tuple[pd.DataFrame, pd.Series]:
    """A frame with numbers and a column of text, and a response of text labels."""
    X, y = regression(n, 5)
    frame = pd.DataFrame(X, columns=list("abcde"))
    frame["town"] = np.array(["Leeds", "York", "Hull"])[np.arange(n) % 3]
    names = ["No", "Yes"] if classes == 2 else [f"class {j:03}" for j in range(classes)]
    return frame, pd.qcut(pd.Series(y), classes, labels=names).astype(str)


def forecasts(n: int) -> tuple[pd.Series, np.ndarray, np.ndarray]:
    """Text labels, and two forecasts of "Yes"."""
    frame, y = table(n)
    return y, *(stats.norm.cdf(frame[column] / 2 + (y == "Yes") - 0.5) for column in "ab")


def subjects(n: int, count: int | None = None) -> pd.Series:
    return pd.Series(np.arange(n) % (count or n // 10)).map("P{}".format)


def days(n: int) -> pd.Series:
    return pd.Series(pd.date_range("2000-01-01", periods=n, freq="min"))


# Scoring saved predictions

for name, peer in [
    ("squared", metrics.mean_squared_error),
    ("absolute", metrics.mean_absolute_error),
    ("poisson_deviance", metrics.mean_poisson_deviance),
]:

    @case(f"losses.{name}", 100, 100_000)
    def _(n: int, name: str = name, peer: Any = peer) -> Pair:
        y, predicted = np.exp(regression(n, 2)[0].T).copy()
        return partial(getattr(pe.losses, name), y, predicted), partial(peer, y, predicted)


@case("losses.pinball", 100, 100_000)
def _(n: int) -> Pair:
    y, predicted = regression(n, 2)[0].T.copy()
    ours = partial(pe.losses.pinball, y, predicted, quantile=0.9)
    return ours, partial(metrics.mean_pinball_loss, y, predicted, alpha=0.9)


for name, peer in [
    ("log_loss", metrics.log_loss),
    ("binomial_deviance", metrics.log_loss),
    ("brier", partial(metrics.brier_score_loss, pos_label="Yes")),
]:

    @case(f"losses.{name}, text labels", 100, 100_000)
    def _(n: int, name: str = name, peer: Any = peer) -> Pair:
        y, p, _ = forecasts(n)
        return partial(getattr(pe.losses, name), y, p, positive="Yes"), partial(peer, y, p)


@case("losses.zero_one, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y = table(n)[1]
    both = y, y.to_numpy()[::-1]
    return partial(pe.losses.zero_one, *both), partial(metrics.zero_one_loss, *both)


@case("confusion with rates, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y = table(n)[1]
    both = y, y.to_numpy()[::-1]
    plain = partial(metrics.classification_report, *both)
    return lambda: pe.confusion(*both, positive="Yes").rates(), plain


@case("confusion", 5, 50, "classes")
def _(classes: int) -> Pair:
    y = table(20_000, classes)[1]
    both = y, y.to_numpy()[::-1]
    return partial(pe.confusion, *both), partial(metrics.confusion_matrix, *both)


@case("roc, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y, p, _ = forecasts(n)
    return partial(pe.roc, y, p, positive="Yes"), partial(metrics.roc_auc_score, y, p)


@case("compare_auc, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y, p, q = forecasts(n)
    ours = partial(pe.compare_auc, y, p, q, positive="Yes")
    return ours, lambda: metrics.roc_auc_score(y, p) - metrics.roc_auc_score(y, q)


@case("calibration, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y, p, _ = forecasts(n)

    def plain() -> Any:
        line = sm.Logit(y == "Yes", sm.add_constant(np.log(p / (1 - p)))).fit(disp=False)
        return line, calibration_curve(y, p, pos_label="Yes", n_bins=10, strategy="quantile")

    return partial(pe.calibration, y, p, positive="Yes"), plain


def t_interval(losses: Any, **dependence: Any) -> Any:
    """A mean with its textbook interval: scipy's, or for dependent rows statsmodels'."""
    if not dependence:
        return stats.ttest_1samp(losses, 0).confidence_interval()
    return sm.OLS(np.asarray(losses), np.ones(len(losses))).fit(**dependence).conf_int()


def clustered(groups: Any) -> dict[str, Any]:
    return {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(groups)[0]}}


@case("evaluate", 100, 100_000)
def _(n: int) -> Pair:
    y, predicted = regression(n, 2)[0].T.copy()
    return partial(pe.evaluate, y, predicted), lambda: t_interval((y - predicted) ** 2)


@case("evaluate, groups=", 20, 2_000, "groups")
def _(count: int) -> Pair:
    (y, predicted), groups = regression(100_000, 2)[0].T.copy(), subjects(100_000, count)
    ours = partial(pe.evaluate, y, predicted, groups=groups)
    return ours, lambda: t_interval((y - predicted) ** 2, **clustered(groups))


@case("evaluate, time=", 100, 100_000)
def _(n: int) -> Pair:
    y, predicted = regression(n, 2)[0].T.copy()
    lags = {"cov_type": "HAC", "cov_kwds": {"maxlags": int(n ** (1 / 3))}}
    ours = partial(pe.evaluate, y, predicted, time=days(n))
    return ours, lambda: t_interval((y - predicted) ** 2, **lags)


@case("evaluate, by=", 5, 200, "subgroups")
def _(count: int) -> Pair:
    (y, predicted), by = regression(100_000, 2)[0].T.copy(), subjects(100_000, count)
    ours = partial(pe.evaluate, y, predicted, by=by)
    return ours, lambda: pd.Series((y - predicted) ** 2).groupby(by).apply(t_interval)


for loss, scoring in [("auc", metrics.roc_auc_score), ("brier", metrics.brier_score_loss)]:

    @case(f"evaluate, {loss}, text labels", 100, 100_000)
    def _(n: int, loss: str = loss, scoring: Any = scoring) -> Pair:
        y, p, _ = forecasts(n)
        ours = partial(pe.evaluate, y, p, loss=loss, positive="Yes")
        return ours, lambda: (scoring(y == "Yes", p), t_interval(p))


@case("evaluate, macro F1, beside 200 resamples", 100, 10_000)
def _(n: int) -> Pair:
    y = pd.factorize(table(n, 4)[1])[0]
    predicted, rng = np.where(np.arange(n) % 3, y, y[::-1]), np.random.default_rng(0)
    f1 = partial(metrics.f1_score, average="macro")
    ours = partial(pe.evaluate, y, predicted, loss="macro_f1")
    return ours, lambda: [f1(y[rows], predicted[rows]) for rows in rng.integers(n, size=(200, n))]


@case("difference, 0-1 loss, text labels", 100, 100_000)
def _(n: int) -> Pair:
    y, *both = forecasts(n)
    a, b = (pd.Series(np.where(p > 0.5, "Yes", "No")) for p in both)

    def plain() -> Any:
        rates = [metrics.zero_one_loss(y, predicted) for predicted in (a, b)]
        return rates, sm.stats.mcnemar(pd.crosstab(y == a, y == b))

    return partial(pe.difference, y, a, b, loss="zero_one"), plain


@case("leaderboard of 20 systems", 500, 100_000, "items")
def _(n: int) -> Pair:
    rng = np.random.default_rng(0)
    chance = rng.uniform(0.2, 1, (n, 1)) * np.linspace(0.9, 1, 20)
    scores = pd.DataFrame(rng.uniform(size=(n, 20)) < chance).astype(int)

    def plain() -> Any:
        pairs = (
            np.bincount(2 * scores[a] + scores[b], minlength=4) for a, b in combinations(scores, 2)
        )
        pvalues = [mcnemar(counts.reshape(2, 2)).pvalue for counts in pairs]
        return proportion_confint(scores.sum(), n, method="wilson"), multipletests(
            pvalues, method="holm"
        )

    return partial(pe.leaderboard, scores), plain


@case("holdout_error, pipeline on a frame", 100, 100_000)
def _(n: int) -> Pair:
    X, y = table(n)
    fitted = clone(PIPELINE).fit(X, y)
    ours = partial(pe.holdout_error, fitted, X, y, loss="log_loss")
    return ours, lambda: metrics.log_loss(y, fitted.predict_proba(X))


@case("holdout_compare", 100, 100_000)
def _(n: int) -> Pair:
    X, y = regression(n, 10)
    fits = [clone(model).fit(X[:100], y[:100]) for model in (TREE, Ridge())]

    def plain() -> Any:
        a, b = ((y - fit.predict(X)) ** 2 for fit in fits)
        return [t_interval(losses) for losses in (a, b, a - b)]

    return partial(pe.holdout_compare, *fits, X, y), plain


# Fitting one model

for name, model, peer, p in [
    ("LeastSquares", pe.LeastSquares(), LinearRegression(), 20),
    ("Ridge", pe.Ridge(), Ridge(), 20),
    ("KNN", pe.KNN(), KNeighborsRegressor(), 3),
]:

    @case(f"{name}, fit and predict", 100, 20_000)
    def _(n: int, model: Any = model, peer: Any = peer, p: int = p) -> Pair:
        X, y = regression(n, p)
        return lambda: model.fit(X, y).predict(X), lambda: peer.fit(X, y).predict(X)


@case("Polynomial, fit and predict", 100, 100_000)
def _(n: int) -> Pair:
    x, y = regression(n, 2)[0].T.copy()
    return lambda: pe.Polynomial(6).fit(x, y).predict(x), lambda: np.polynomial.Polynomial.fit(
        x, y, 6
    )(x)


@case("SmoothingSpline, fit and predict", 100, 20_000)
def _(n: int) -> Pair:
    x, y = np.linspace(0, 1, n), regression(n, 1)[1]
    ours = pe.SmoothingSpline(penalty=0.01)
    return lambda: ours.fit(x, y).predict(x), lambda: make_smoothing_spline(x, y, lam=0.01)(x)


@case("GLM, fit and predict on a frame", 200, 20_000)
def _(n: int) -> Pair:
    X, y = table(n)
    ours, data = pe.GLM("a + b + town", "binomial"), X.assign(y=1.0 * (y == "Yes"))
    plain = partial(smf.glm, "y ~ a + b + town", data, family=sm.families.Binomial())
    return lambda: ours.fit(X, y).predict_proba(X), lambda: plain().fit().predict(X)


@case("criteria, 8 degrees", 100, 20_000)
def _(n: int) -> Pair:
    x, y = regression(n, 2)[0].T.copy()
    ours = partial(pe.criteria, pe.Polynomial(), x, y, over={"degree": range(1, 9)})

    def plain() -> Any:
        fits = [sm.OLS(y, np.vander(x, d + 1)).fit() for d in range(1, 9)]
        return pd.DataFrame([{"rss": fit.ssr, "aic": fit.aic, "bic": fit.bic} for fit in fits])

    return ours, plain


# Resampling


@case("split, a frame by class", 100, 100_000)
def _(n: int) -> Pair:
    X, y = table(n)
    return partial(pe.split, X, y, rng=0), partial(ms.train_test_split, X, y, stratify=y)


@case("split, groups=", 200, 100_000)
def _(n: int) -> Pair:
    (X, y), groups = regression(n, 5), subjects(n)

    def plain() -> Any:
        parts = next(ms.GroupShuffleSplit(1).split(X, y, groups))
        return [(X[rows], y[rows], groups.iloc[rows]) for rows in parts]

    return partial(pe.split, X, y, groups=groups, rng=0), plain


def crossed(model: Any, X: Any, y: Any, cv: Any, scoring: str = MSE, **options: Any) -> Pair:
    plain = partial(ms.cross_val_score, cv=cv, scoring=scoring, groups=options.get("groups"))
    return partial(pe.cross_validate, model, X, y, rng=0, **options), partial(plain, model, X, y)


@case("cross_validate, scikit-learn's ridge", 100, 20_000)
def _(n: int) -> Pair:
    return crossed(Ridge(), *regression(n, 10), ms.KFold(10, shuffle=True))


@case("cross_validate, pipeline on a frame, AUC", 200, 20_000)
def _(n: int) -> Pair:
    return crossed(PIPELINE, *table(n), 10, "roc_auc", loss="auc", positive="Yes")


@case("cross_validate, a scorer", 200, 20_000)
def _(n: int) -> Pair:
    X, y = table(n)
    return crossed(
        GaussianNB(), X[list("abc")], y, 10, "balanced_accuracy", loss="balanced_accuracy"
    )


for loss, scoring in [
    ("log_loss", "neg_log_loss"),
    ("auc", "roc_auc_ovr"),
    ("macro_f1", "f1_macro"),
]:

    @case(f"cross_validate, {loss}", 3, 30, "classes")
    def _(classes: int, loss: str = loss, scoring: str = scoring) -> Pair:
        X, y = table(5_000, classes)
        return crossed(GaussianNB(), X[list("abc")], y, 10, scoring, loss=loss)


@case("cross_validate, groups=", 20, 2_000, "groups")
def _(count: int) -> Pair:
    return crossed(
        Ridge(), *regression(20_000, 10), ms.GroupKFold(10), groups=subjects(20_000, count)
    )


@case("cross_validate, time=", 100, 20_000)
def _(n: int) -> Pair:
    return crossed(Ridge(), *regression(n, 10), ms.TimeSeriesSplit(10), time=days(n))


@case("cross_validate, a splitter", 100, 20_000)
def _(n: int) -> Pair:
    splitter = ms.RepeatedKFold(n_repeats=4, random_state=0)
    return crossed(Ridge(), *regression(n, 10), splitter, folds=splitter)


@case("cross_validate, LeaveOneOut() beside 'loo'", 100, 10_000)
def _(n: int) -> Pair:
    run = partial(pe.cross_validate, pe.LeastSquares(), *regression(n, 10))
    return partial(run, folds=ms.LeaveOneOut()), partial(run, folds="loo")


for name, model, peer, key in [
    ("the book's ridge", pe.Ridge(), Ridge(), "penalty"),
    ("scikit-learn's ridge", Ridge(), Ridge(), "alpha"),
]:

    @case(f"cv_curve, {name}", 5, 20, "settings")
    def _(size: int, model: Any = model, peer: Any = peer, key: str = key) -> Pair:
        (X, y), values = regression(300, 10), np.geomspace(0.01, 1000, size)
        search = ms.GridSearchCV(peer, {"alpha": values}, cv=5, scoring=MSE, refit=False)
        return partial(pe.cv_curve, model, X, y, over={key: values}, folds=5), partial(
            search.fit, X, y
        )


@case("cv_curve, a long grid, beside numpy", 200, 2_000, "settings")
def _(size: int) -> Pair:
    (X, y), values = regression(300, 10), np.geomspace(0.01, 1000, size)

    def plain() -> Any:
        for a, b in ms.KFold(5).split(X):
            XtX, Xty = X[a].T @ X[a], X[a].T @ y[a]
            yield [
                np.mean((y[b] - X[b] @ np.linalg.solve(XtX + v * np.eye(10), Xty)) ** 2)
                for v in values
            ]

    return partial(pe.cv_curve, pe.Ridge(), X, y, over={"penalty": values}, folds=5), lambda: list(
        plain()
    )


@case("Tuned, pipeline on a frame, groups=", 200, 5_000)
def _(n: int) -> Pair:
    (X, y), groups, over = table(n), subjects(n), {"logisticregression__tol": [0.01, 0.0001]}
    tuned = pe.Tuned(PIPELINE, over, folds=3, loss="log_loss", rng=0)
    search = ms.GridSearchCV(PIPELINE, over, cv=ms.GroupKFold(3), scoring="neg_log_loss")
    return partial(tuned.fit, X, y, groups), partial(search.fit, X, y, groups=groups)


def refits(model: Any, X: Any, y: Any, splits: Any, score: Any) -> list[Any]:
    take = (
        (lambda A, rows: A.iloc[rows]) if isinstance(X, pd.DataFrame) else (lambda A, rows: A[rows])
    )
    return [
        score(clone(model).fit(take(X, a), take(y, a)), take(X, b), take(y, b)) for a, b in splits
    ]


def squared(fitted: Any, X: Any, y: Any) -> Any:
    return (y - fitted.predict(X)) ** 2


def resamples(n: int, count: int) -> Any:
    return ((rows, np.arange(n)) for rows in np.random.default_rng(0).integers(n, size=(count, n)))


@case("bootstrap, scikit-learn's ridge", 100, 10_000)
def _(n: int) -> Pair:
    X, y = regression(n, 10)
    ours = partial(pe.bootstrap, Ridge(), X, y, resamples=50, rng=0)
    return ours, lambda: refits(Ridge(), X, y, resamples(n, 51), squared)


@case("bootstrap, the caller's loss", 100, 10_000)
def _(n: int) -> Pair:
    X, y = regression(n, 10)
    ours = partial(pe.bootstrap, Ridge(), X, y, loss=lambda y, p: (y - p) ** 2, rng=0)
    return ours, lambda: refits(Ridge(), X, y, resamples(n, 201), squared)


@case("bootstrap, pipeline on a frame, AUC", 200, 5_000)
def _(n: int) -> Pair:
    X, y = table(n)
    ours = partial(pe.bootstrap, PIPELINE, X, y, resamples=10, loss="auc", positive="Yes", rng=0)
    return ours, lambda: refits(PIPELINE, X, y, resamples(n, 11), metrics.get_scorer("roc_auc"))


def pairs_of_folds(n: int, repeats: int) -> Any:
    """The 15 fits a repeat that leave out one or two of five folds."""
    for seed in range(repeats):
        fold = np.random.default_rng(seed).permutation(n) % 5
        for j, k in zip(*np.triu_indices(5), strict=True):
            held = (fold == j) | (fold == k)
            yield np.flatnonzero(~held), np.flatnonzero(held)


for label, grouped in [("", False), (", groups=", True)]:

    @case(f"cv_interval, scikit-learn's ridge{label}", 200, 10_000)
    def _(n: int, grouped: bool = grouped) -> Pair:
        (X, y), options = regression(n, 10), {"groups": subjects(n)} if grouped else {}
        ours = partial(pe.cv_interval, Ridge(), X, y, folds=5, repeats=4, rng=0, **options)
        return ours, lambda: refits(Ridge(), X, y, pairs_of_folds(n, 4), squared)


@case("compare, a tree and a ridge", 100, 5_000)
def _(n: int) -> Pair:
    X, y = regression(n, 5)
    ours = partial(pe.compare, TREE, Ridge(), X, y, folds=5, repeats=2, rng=0)
    return ours, lambda: [refits(m, X, y, pairs_of_folds(n, 2), squared) for m in (TREE, Ridge())]


# Tables and studies


@case("check_table, a frame", 200, 100_000)
def _(n: int) -> Pair:
    X, y = table(n)
    frame = X.assign(y=y)
    ours = partial(pe.check_table, frame, "y", positive="Yes")
    return ours, lambda: (frame.describe(include="all"), frame.duplicated().sum())


@case("check_table, a CSV file", 200, 50_000)
def _(n: int) -> Pair:
    X, y = table(n)
    X.assign(y=y).round(4).to_csv(path := Path(FOLDER.name, f"{n}.csv"), index=False)

    def plain() -> Any:
        frame = pd.read_csv(path)
        return frame.describe(include="all"), frame.duplicated().sum()

    return partial(pe.check_table, path, "y", positive="Yes"), plain


@case("study of one model, with the report's numbers", 200, 10_000)
def _(n: int) -> Pair:
    X, y = table(n)
    data = pe.check_table(X.assign(y=y), "y", positive="Yes")

    def plain() -> Any:
        score = metrics.get_scorer("roc_auc")
        splits = pairs_of_folds(n, 10) if n < 10_000 else ms.KFold(5).split(X)
        errors, fitted = refits(PIPELINE, X, y, splits, score), clone(PIPELINE).fit(X, y)
        return errors, permutation_importance(fitted, X, y, scoring=score)

    return partial(pe.study, data, PIPELINE), plain


# Simulation

LINEAR = pe.populations.linear(5)


def simulated(n: int, new: int, fixed: bool = False) -> list[Any]:
    """Fifty ridge fits, with their errors on the training rows and on `new` others."""
    rng, found = np.random.default_rng(0), []
    X = rng.normal(size=(n, 5))
    for _ in range(50):
        X = X if fixed else rng.normal(size=(n, 5))
        y, at = X.sum(axis=1) + rng.normal(size=n), np.vstack([X, rng.normal(size=(new, 5))])
        found.append(np.mean((Ridge().fit(X, y).predict(at) - at.sum(axis=1)) ** 2))
    return found


for function, new in [(pe.risk, 1000), (pe.bias_variance, 500), (pe.optimism, 0)]:

    @case(f"{function.__name__}, scikit-learn's ridge", 50, 5_000)
    def _(n: int, function: Any = function, new: int = new) -> Pair:
        return partial(function, Ridge(), LINEAR, n, reps=50, rng=0), partial(
            simulated, n, new, new == 0
        )


@case("learning_curve, the book's ridge", 50, 5_000)
def _(n: int) -> Pair:
    ours = partial(pe.learning_curve, pe.Ridge(), LINEAR, [n // 2, n], reps=50, rng=0)
    return ours, lambda: [simulated(size, 1000) for size in (n // 2, n)]


@case("true_risk and Population.sample", 1_000, 100_000)
def _(n: int) -> Pair:
    fitted, rng = Ridge().fit(*LINEAR.sample(50, 0)), np.random.default_rng(0)

    def plain() -> Any:
        X = rng.normal(size=(n, 5))
        return stats.sem((X.sum(axis=1) + rng.normal(size=n) - fitted.predict(X)) ** 2)

    return partial(pe.true_risk, fitted, LINEAR, test_size=n, rng=0), plain
