"""One run of each experiment. It gives the truth, the library's interval and the textbook's."""

from functools import cache
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal, stats
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone

import prederr as pe
from benchmarks.coverage import populations as real
from prederr.inputs import Floats
from prederr.resampling.routes import ROUTES, Route, route

Trial = tuple[float, float, float, float, float]
Z = stats.norm.ppf(0.975)


def _beside(truth: float, found: Any, centre: float, se: float, quantile: float = Z) -> Trial:
    return truth, found.low, found.high, centre - quantile * se, centre + quantile * se


@cache
def _t(df: int) -> float:
    return stats.t.ppf(0.975, df)


def _scored(y: Any, predicted: Any, truth: float, **options: Any) -> Trial:
    """The textbook's is the t interval. It counts groups if there are any, and ignores time."""
    found, groups = pe.evaluate(y, predicted, **options), options.get("groups")
    plain = pe.evaluate(y, predicted, **options | {"time": None}) if "time" in options else found
    units = len(y) if groups is None else groups.max() + 1
    return _beside(truth, found, plain.estimate, plain.se, _t(units - 1))


def _for_loss(p: Floats, loss: str) -> Any:
    return p > 0.3 if loss in ("zero_one", "f1") else p


@cache
def _truth(name: str, loss: str, columns: int | None = None) -> float:
    predicted = _for_loss(real.predictions(name, columns), loss)
    return pe.evaluate(real.table(name)[1], predicted, loss=loss).estimate


def held_out(rng: Generator, name: str, size: int, loss: str, grouped: bool = False) -> Trial:
    """A fixed model, scored on rows or groups drawn from a table."""
    rows, groups = real.draw(name, size, grouped, rng)
    y, predicted = real.table(name)[1][rows], _for_loss(real.predictions(name)[rows], loss)
    return _scored(y, predicted, _truth(name, loss), loss=loss, groups=groups)


def paired(rng: Generator, name: str, size: int, loss: str, grouped: bool = False) -> Trial:
    """That model against the one with only two of its predictors."""
    rows, groups = real.draw(name, size, grouped, rng)
    a, b = (_for_loss(real.predictions(name, columns)[rows], loss) for columns in (None, 2))
    found = pe.difference(real.table(name)[1][rows], a, b, loss=loss, groups=groups)
    truth = _truth(name, loss) - _truth(name, loss, 2)
    return _beside(truth, found, found.difference, found.se, _t(size - 1))


@cache
def _articles(first: str, second: str) -> list[Floats]:
    return [part[[first, second]].to_numpy() for _, part in pe.datasets.squad().groupby("article")]


def by_article(rng: Generator, first: str, second: str, size: int) -> Trial:
    """Two systems on articles drawn from SQuAD, against their difference on all of them."""
    articles = _articles(first, second)
    drawn = [articles[i] for i in rng.integers(len(articles), size=size)]
    (a, b), groups = np.vstack(drawn).T, np.repeat(np.arange(size), [*map(len, drawn)])
    found = pe.difference(np.ones_like(a), a, b, loss="accuracy", groups=groups)
    truth = np.vstack(articles).mean(axis=0) @ [1, -1]
    return _beside(truth, found, found.difference, found.se, _t(size - 1))


def refitted(
    rng: Generator, model: Any, name: str, size: int, loss: str, grouped: bool = False, **more: Any
) -> Trial:
    """`cv_interval` on a sample, against the error of the sample's fit on the whole table."""
    (X, y), (rows, groups) = real.table(name), real.draw(name, size, grouped, rng)
    found = pe.cv_interval(model, X[rows], y[rows], groups=groups, loss=loss, rng=rng, **more)
    truth = pe.holdout_error(clone(model).fit(X[rows], y[rows]), X, y, loss=loss).estimate
    return _beside(truth, found, found.naive_estimate, found.naive_se)


def normal(rng: Generator, size: int) -> Trial:
    """Squared normal errors."""
    return _scored(rng.normal(size=size), 0, 1)


def normal_refitted(rng: Generator, n: int, p: int) -> Trial:
    """`cv_interval` for least squares, with normal predictors and noise."""
    X, y = rng.normal(size=(n, p)), rng.normal(size=n)
    found = pe.cv_interval(pe.LeastSquares(), X, y, rng=rng)
    truth = 1 + np.sum(np.linalg.lstsq(np.column_stack([np.ones(n), X]), y)[0] ** 2)
    return _beside(truth, found, found.naive_estimate, found.naive_se)


def binormal(rng: Generator, events: int, auc: float) -> Trial:
    """A normal score in each class, on 300 rows."""
    y = np.arange(300) < events
    return _scored(y, rng.normal(size=300) + y * 2**0.5 * stats.norm.ppf(auc), auc, loss="auc")


def _runs(rng: Generator, size: int, rho: float) -> Floats:
    """A stationary normal series of variance 1, whose autocorrelation is rho."""
    shocks = rng.normal(size=size) * np.append(1, np.full(size - 1, np.sqrt(1 - rho**2)))
    return signal.lfilter([1], [1, -rho], shocks)


def in_runs(rng: Generator, rho: float) -> Trial:
    """Squared errors in runs, on 250 rows."""
    return _scored(_runs(rng, 250, rho), 0, 1, time=np.arange(250))


def backtest(rng: Generator, rho: float) -> Trial:
    """`cv_interval` for a line on 275 rows, of which it predicts 250."""
    x, y = rng.normal(size=275), _runs(rng, 275, rho)
    found = pe.cv_interval(pe.LeastSquares(), x, y, time=np.arange(275))
    return _beside(
        1 + np.sum(np.polyfit(x, y, 1) ** 2), found, found.naive_estimate, found.naive_se
    )


def panel(rng: Generator, subjects: int, times: int) -> Trial:
    """Each error is a subject's, plus a time's, plus its own."""
    groups, time = np.divmod(np.arange(subjects * times), times)
    errors = rng.normal(size=subjects)[groups] + _runs(rng, times, 0.5)[time]
    return _scored(errors + rng.normal(size=len(time)), 0, 3, groups=groups, time=time)


def window(rng: Generator, name: str) -> Trial:
    """250 consecutive errors of a real series, against the mean loss of the whole series."""
    errors = real.forecast_errors(name)
    start = rng.integers(len(errors) - 250)
    return _scored(errors[start : start + 250], 0, np.mean(errors**2), time=np.arange(250))


class Half(RegressorMixin, BaseEstimator):
    """A model that sees the first or the last half of the columns, and keeps its fast route."""

    def __init__(self, model: Any, half: int) -> None:
        self.model, self.half = model, half

    def fit(self, X: Floats, y: Floats) -> "Half":
        self.fitted_ = clone(self.model).fit(np.hsplit(X, 2)[self.half], y)
        return self

    def predict(self, X: Floats) -> Floats:
        return self.fitted_.predict(np.hsplit(X, 2)[self.half])


class HalfClassifier(ClassifierMixin, Half):
    """The same, for a classifier."""

    def predict_proba(self, X: Floats) -> Floats:
        return self.fitted_.predict_proba(np.hsplit(X, 2)[self.half])


def _predictor(half: Half, grid: Any, X: Floats, y: Floats) -> Any:
    """The fast route of the model inside. A tree has none, but can skip its slow checks."""
    X, model = np.hsplit(X, 2)[half.half], clone(half.model)
    if fast := route(model):
        return fast.predictor(model, [model.get_params()], X, y)
    X = X.astype(np.float32)

    def predict(splits: Any) -> list[Floats]:
        with config_context(skip_parameter_validation=True):
            return [
                model.fit(X[train], y[train], check_input=False).predict(X[test], False)[None]
                for train, test in splits
            ]

    return predict


ROUTES[Half] = ROUTES[HalfClassifier] = Route(_predictor)


def halves(rng: Generator, model: Any, second: float, seeds: int = 1) -> Trial:
    """A model on ten predictors with coefficients 0.3, against the same on ten with `second`.

    The textbook's is Nadeau and Bengio's interval from one partition. The "truth" is 0. With two
    `seeds`, each "interval" holds 0 only if both seeds give the same verdict.
    """
    X, verdicts = rng.normal(size=(100, 20)), []
    y = X @ np.repeat([0.3, second], 10) + rng.normal(size=100)
    for _ in range(seeds):
        found = pe.compare(Half(model, 0), Half(model, 1), X, y, rng=rng)
        D = (found.first.fold_errors - found.second.fold_errors)[:10]
        trial = _beside(0, found, D.mean(), D.std(ddof=1) * np.sqrt(1 / 10 + 1 / 9), _t(9))
        verdicts.append([trial[1] <= 0 <= trial[2], trial[3] <= 0 <= trial[4]])
    ours, theirs = np.ptp(np.array(verdicts, dtype=float), axis=0)
    return trial if seeds == 1 else (0, ours, 1, theirs, 1)


def halves_classified(rng: Generator, loss: str) -> Trial:
    """Logistic regressions on two equally useful pairs of predictors. The truth is 0."""
    X = rng.normal(size=(100, 4))
    y, model = X.sum(axis=1) / 2 + rng.logistic(size=100) > 0, pe.GLM(family="binomial")
    found = pe.compare(HalfClassifier(model, 0), HalfClassifier(model, 1), X, y, loss=loss, rng=rng)
    return _beside(0, found, found.difference, found.corrected_se, _t(9))


def summarise(trials: list[Trial]) -> dict[str, float]:
    """The share of each interval that covers, and the median ratio of their widths."""
    truth, low, high, their_low, their_high = np.transpose(trials)
    with np.errstate(divide="ignore", invalid="ignore"):
        width = np.nanmedian((high - low) / (their_high - their_low))
    return {
        "ours": np.mean((low <= truth) & (truth <= high)),
        "textbook": np.mean((their_low <= truth) & (truth <= their_high)),
        "width": width,
        "runs": len(truth),
    }
