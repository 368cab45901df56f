"""The work that benchmarks/run.py times: ours, and the tools that people would use instead.

A workload takes a scale, which multiplies its number of rows. It returns our call and its peers.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_less
from scipy.interpolate import make_smoothing_spline
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Lasso, LassoCV, LinearRegression, Ridge, RidgeCV
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

import prederr as pe
from benchmarks.peers_in_r import GLMNET, SMOOTH_SPLINE, run_in_r

Timed = Callable[[], tuple[float, Any]]  # returns the CPU seconds and the answer
MSE = "neg_mean_squared_error"
LEVEL = 0.67  # within 1.5 times


@dataclass(frozen=True)
class Peer:
    """Another tool on the same work. `check` takes our answer and its own, and asserts."""

    name: str
    run: Timed
    check: Callable[[Any, Any], None]
    least: float
    aim: float


Work = tuple[Timed, list[Peer]]


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> Timed:
    def run() -> tuple[float, Any]:
        start = process_time()
        answer = function(*arguments, **options)
        return process_time() - start, answer

    return run


def regression(n: int, p: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    return X, X @ rng.normal(size=p) / np.sqrt(p) + rng.normal(size=n)


def same_folds(ours: Any, scores: np.ndarray) -> None:
    assert_allclose(ours.fold_errors, -scores, rtol=1e-6, atol=1e-9)


def doppler(scale: int) -> Work:
    """Doppler, 20 edf × 500 samples"""
    population, edf, at = pe.populations.doppler(), np.arange(5, 25), 0.2
    study = partial(pe.bias_variance, population=population, n=50, at=at, reps=500 * scale, rng=0)
    samples = []

    class Recorder(DummyRegressor):
        """The seed alone settles the training sets, so this model sees those that R must fit."""

        def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
            samples.append((X[:, 0], y))
            return super().fit(X, y)

    def smooth_spline() -> tuple[float, np.ndarray]:
        samples.clear()
        study(Recorder())
        x, y = np.stack(samples, axis=1)
        return run_in_r(SMOOTH_SPLINE, x=x, y=y, edf=edf, at=at)

    def same_fits(ours: Any, predictions: np.ndarray) -> None:
        # R's search for the edf is approximate, and now and then stops well short.
        gaps = np.abs(ours.predictions.ravel() - predictions)
        assert_array_less(np.quantile(gaps, [0.5, 0.99]), [1e-4, 2e-3])

    ours = timed(study, pe.SmoothingSpline(), over={"edf": edf})
    return ours, [Peer("R smooth.spline", smooth_spline, same_fits, 15, 50)]


def loo(scale: int) -> Work:
    """Leave-one-out, least squares, n = 2,000, p = 20"""
    X, y = regression(2000 * scale, 20)
    refits = timed(cross_val_score, LinearRegression(), X, y, cv=LeaveOneOut(), scoring=MSE)
    shortcut = timed(RidgeCV(alphas=[1e-6]).fit, X, y)

    def same_mean(ours: Any, ridge: RidgeCV) -> None:
        assert_allclose(ours.estimate, -ridge.best_score_, rtol=1e-6)

    return timed(pe.cross_validate, pe.LeastSquares(), X, y, folds="loo"), [
        Peer("cross_val_score", refits, same_folds, 1000, 10_000),
        Peer("RidgeCV's shortcut", shortcut, same_mean, LEVEL, 2),
    ]


def ridge(scale: int) -> Work:
    """10-fold ridge, 50 penalties, n = 5,000, p = 100"""
    X, y = regression(5000 * scale, 100)
    fold, penalties = np.arange(len(y)) % 10, np.logspace(5, -1, 50)
    search = RidgeCV(alphas=penalties, cv=PredefinedSplit(fold), scoring=MSE)

    # glmnet's penalty is lambda × (training rows) / (the standard deviation of their y).
    lambdas = penalties * y.std() / (0.9 * len(y))
    glmnet = partial(run_in_r, GLMNET, X=X, y=y, fold=fold + 1, penalty=lambdas)

    def same_choice(ours: Any, theirs: RidgeCV) -> None:
        assert_allclose(ours.best["penalty"], theirs.alpha_)
        assert_allclose(ours.table["estimate"].min(), -theirs.best_score_, rtol=1e-9)

    def same_curve(ours: Any, errors: np.ndarray) -> None:
        assert_allclose(ours.table["estimate"], errors, rtol=1e-3)  # y's spread varies by fold

    return timed(pe.cv_curve, pe.Ridge(), X, y, over={"penalty": penalties}, folds=fold), [
        Peer("RidgeCV(cv=10)", timed(search.fit, X, y), same_choice, 50, 200),
        Peer("R cv.glmnet", glmnet, same_curve, 3, 10),
    ]


def knn(scale: int) -> Work:
    """10-fold kNN, k = 1…50, n = 5,000, p = 5"""
    X, y = regression(5000 * scale, 5)
    fold, ks = np.arange(len(y)) % 10, range(1, 51)
    search = GridSearchCV(
        KNeighborsRegressor(),
        {"n_neighbors": ks},
        cv=PredefinedSplit(fold),
        scoring=MSE,
        refit=False,
    )

    def same_curve(ours: Any, theirs: GridSearchCV) -> None:
        assert_allclose(ours.table["estimate"], -theirs.cv_results_["mean_test_score"], rtol=1e-9)

    ours = timed(pe.cv_curve, pe.KNN(), X, y, over={"k": ks}, folds=fold)
    return ours, [Peer("GridSearchCV", timed(search.fit, X, y), same_curve, 40, 80)]


def bootstrap(scale: int) -> Work:
    """.632+, least squares, 200 resamples, n = 200, p = 10"""
    from mlxtend.evaluate import bootstrap_point632_score

    X, y = regression(200 * scale, 10)
    theirs = timed(bootstrap_point632_score, LinearRegression(), X, y, 200, ".632+", random_seed=0)

    def nearby(ours: Any, scores: np.ndarray) -> None:
        # mlxtend blends resample by resample, and with another training error.
        assert_allclose(ours.e632plus, scores.mean(), rtol=0.1)

    ours = timed(pe.bootstrap, pe.LeastSquares(), X, y, resamples=200, rng=0)
    return ours, [Peer("mlxtend", theirs, nearby, 20, 150)]


def auc(scale: int) -> Work:
    """AUC with its standard error, n = 2,000,000"""
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2_000_000 * scale)
    score = y + rng.normal(size=len(y))

    def same_area(ours: Any, area: float) -> None:
        assert_allclose(ours.auc, area, rtol=1e-12)

    peer = Peer("roc_auc_score, AUC alone", timed(roc_auc_score, y, score), same_area, 1.5, 4)
    return timed(pe.roc, y, score), [peer]


def tree(scale: int) -> Work:
    """10-fold decision tree, no fast route, n = 1,000, p = 10"""
    X, y = regression(1000 * scale, 10)
    model, fold = DecisionTreeRegressor(random_state=0), np.arange(len(y)) % 10
    theirs = timed(cross_val_score, model, X, y, cv=PredefinedSplit(fold), scoring=MSE)
    ours = timed(pe.cross_validate, model, X, y, folds=fold)
    return ours, [Peer("cross_val_score", theirs, same_folds, 0.9, 1.1)]


def interval(scale: int) -> Work:
    """Nested interval, least squares, 2,750 fits, n = 100, p = 20"""
    return timed(
        pe.cv_interval, pe.LeastSquares(), *regression(100 * scale, 20), repeats=50, rng=0
    ), []


def clinic(n: int, family: str) -> tuple[pd.DataFrame, np.ndarray]:
    """Five numbers, a column of text and a categorical one."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n, 5)), columns=list("abcde"))
    X["ward"] = rng.choice(["east", "north", "west"], n)
    X["sex"] = pd.Categorical(rng.choice(["f", "m"], n))
    odds = np.exp(X["a"] / 2 - X["b"] / 3 + (X["ward"] == "east") / 2).to_numpy()
    return X, rng.poisson(odds) if family == "poisson" else rng.binomial(1, odds / (1 + odds))


def glm_loop(formula: str, family: str, X: pd.DataFrame, y: np.ndarray, splits: Any) -> np.ndarray:
    """Each split's mean squared error, by statsmodels' formulas."""
    data, errors = X.assign(y=y), []
    for train, test in splits:
        model = sm.GLM.from_formula(
            f"y ~ {formula}", data.iloc[train], family=getattr(sm.families, family.title())()
        )
        errors.append(np.mean((y[test] - model.fit().predict(data.iloc[test])) ** 2))
    return np.array(errors)


def array_loop(family: str, X: pd.DataFrame, y: np.ndarray, splits: Any) -> np.ndarray:
    """The same with one design for all the splits, which is right only for plain columns."""
    D, errors = sm.add_constant(pd.get_dummies(X, drop_first=True).to_numpy(float)), []
    for train, test in splits:
        fit = sm.GLM(y[train], D[train], getattr(sm.families, family.title())()).fit()
        errors.append(np.mean((y[test] - fit.predict(D[test])) ** 2))
    return np.array(errors)


def logistic(scale: int) -> Work:
    """Bootstrap, logistic GLM on a frame, 200 resamples, n = 300, p = 8"""
    X, y = clinic(300 * scale, "binomial")
    draws = np.random.default_rng(1).integers(len(y), size=(200, len(y)))
    splits = [(rows, np.setdiff1d(np.arange(len(y)), rows)) for rows in draws]

    def nearby(ours: Any, errors: np.ndarray) -> None:
        assert_allclose(ours.leave_one_out, errors.mean(), rtol=0.02)  # the resamples differ

    model, by_formula = pe.GLM(family="binomial"), (" + ".join(X), "binomial", X, y, splits)
    return timed(pe.bootstrap, model, X, y, loss="brier", resamples=200, rng=0), [
        Peer("A statsmodels loop, by formula", timed(glm_loop, *by_formula), nearby, 10, 30),
        Peer(
            "A statsmodels loop, on arrays",
            timed(array_loop, "binomial", X, y, splits),
            nearby,
            5,
            30,
        ),
    ]


def poisson(scale: int) -> Work:
    """10-fold Poisson GLM with a formula, n = 300, p = 10"""
    X, y = clinic(300 * scale, "poisson")
    formula, fold = "a * sex + b + I(b**2) + c + d + e + ward", np.arange(len(y)) % 10
    loop = timed(glm_loop, formula, "poisson", X, y, list(PredefinedSplit(fold).split()))
    ours = timed(pe.cross_validate, pe.GLM(formula, "poisson"), X, y, folds=fold)
    return ours, [
        Peer("A statsmodels loop, by formula", loop, lambda a, b: same_folds(a, -b), 10, 30)
    ]


def glm(scale: int) -> Work:
    """One logistic GLM with a formula, fit and predict, n = 300, p = 10"""
    X, y = clinic(300 * scale, "binomial")
    formula, rows = "a * sex + b + I(b**2) + c + d + e + ward", slice(None)
    theirs = timed(glm_loop, formula, "binomial", X, y, [(rows, rows)])
    model = pe.GLM(formula, "binomial")
    ours = timed(lambda: np.mean((y - model.fit(X, y).predict_proba(X)[:, 1]) ** 2))
    return ours, [Peer("statsmodels", theirs, assert_allclose, LEVEL, 1)]


def one_fit(ours: Any, theirs: Any, X: np.ndarray, y: np.ndarray, aim: float) -> Work:
    """Fit to every row, and predict a tenth as many."""

    def run(model: Any) -> np.ndarray:
        return model.fit(X, y).predict(X[::10])

    same = partial(assert_allclose, atol=1e-7)
    return timed(run, ours), [
        Peer(f"scikit-learn's {theirs}", timed(run, theirs), same, LEVEL, aim)
    ]


def wide(scale: int) -> Work:
    """One ridge fit, n = 100, p = 50,000"""
    return one_fit(pe.Ridge(), Ridge(), *regression(100 * scale, 50_000), aim=2)


def tall(scale: int) -> Work:
    """One ridge fit, n = 100,000, p = 100, correlation 0.99"""
    X, y = regression(100_000 * scale, 101)
    return one_fit(pe.Ridge(), Ridge(), X[:, :1] + X[:, 1:] / 10, y, aim=2)


def neighbours(scale: int) -> Work:
    """One kNN fit, n = 20,000, p = 20"""
    return one_fit(pe.KNN(), KNeighborsRegressor(), *regression(20_000 * scale, 20), aim=1)


def pipeline(scale: int) -> Work:
    """5-fold kNN after scaling, n = 5,000, p = 20"""
    X, y = regression(5000 * scale, 20)
    ours, theirs = (make_pipeline(StandardScaler(), m) for m in (pe.KNN(), KNeighborsRegressor()))
    fold = np.arange(len(y)) % 5
    scores = timed(cross_val_score, theirs, X, y, cv=PredefinedSplit(fold), scoring=MSE)
    peer = Peer("cross_val_score", scores, same_folds, LEVEL, 1)
    return timed(pe.cross_validate, ours, X, y, folds=fold), [peer]


def lasso(scale: int) -> Work:
    """10-fold lasso, 50 penalties, n = 1,000, p = 100"""
    X, y = regression(1000 * scale, 100)
    fold, alphas = np.arange(len(y)) % 10, np.logspace(0, -3, 50)

    def same_curve(ours: Any, theirs: LassoCV) -> None:
        assert_allclose(ours.table["estimate"], theirs.mse_path_.mean(axis=1), rtol=1e-4)

    search = timed(LassoCV(alphas=alphas, cv=PredefinedSplit(fold)).fit, X, y)
    ours = timed(pe.cv_curve, Lasso(), X, y, over={"alpha": alphas}, folds=fold)
    return ours, [Peer("LassoCV", search, same_curve, 0.5, LEVEL)]


def spline(scale: int) -> Work:
    """One spline, fit and predict, n = 100,000"""
    x = np.arange(100_000.0 * scale)
    y = np.sin(x / 5000) + np.random.default_rng(0).normal(size=len(x))
    theirs = timed(lambda: make_smoothing_spline(x, y, lam=1e11)(x))
    ours = timed(lambda: pe.SmoothingSpline(penalty=1e11).fit(x, y).predict(x))
    same = partial(assert_allclose, atol=5e-3)  # ours keeps 250 knots
    return ours, [Peer("scipy's make_smoothing_spline", theirs, same, LEVEL, 1)]


WORKLOADS = {
    f.__name__: f
    for f in (
        *(doppler, loo, ridge, knn, bootstrap, auc, tree, interval),
        *(logistic, poisson, glm, wide, tall, neighbours, pipeline, lasso, spline),
    )
}
ALREADY_LARGE = {"wide", "tall", "neighbours"}  # ten times these would take gigabytes or minutes
