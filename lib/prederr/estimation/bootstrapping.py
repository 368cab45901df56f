"""Bootstrap estimates of prediction error (Efron and Tibshirani, 1997)."""

from collections.abc import Hashable, Iterator
from dataclasses import field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prederr import inputs
from prederr.inputs import Rng, Rows
from prederr.metrics.losses import absolute, poisson_deviance, squared
from prederr.resampling import MOST_FITS, Data, Loss, Scorer, prepare
from prederr.results import Result, frozen

PAIRS = 4_000_000  # how many pairs of a response and a prediction are worth scoring


def bootstrap(
    model: Any,
    X: Any,
    y: Any,
    *,
    resamples: Any = 200,
    groups: Any = None,
    loss: Loss = None,
    positive: Hashable = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> "Bootstrap":
    """Estimate a procedure's error by refitting it to rows drawn with replacement.

    With f̂ᵦ fitted to resample b, and Cᵢ the resamples that leave out row i,

        leave_one_out = (1/n) Σᵢ mean over b in Cᵢ of L(yᵢ, f̂ᵦ(xᵢ)),

        e632 = 0.368 training + 0.632 leave_one_out.

    With E(f, rows) the loss or metric of a fit on some rows, the optimism-corrected estimate
    (Efron, 1983) is what R's ``rms::validate`` calls index.corrected:

        corrected = training + mean over b of [E(f̂ᵦ, all rows) − E(f̂ᵦ, resample b)].

    A `Tuned` model repeats its tuning in each resample, with the copies of a row in one fold.

    Parameters not listed here are those of `cross_validate`. Clinical studies often report
    ``loss="auc"`` and ``loss="calibration_slope"``.

    Parameters
    ----------
    resamples
        How many resamples to draw, or a table of row numbers with one resample a line.
    groups
        A label for each row. Whole groups are then resampled.

    Returns
    -------
    Bootstrap
        With `training`, `naive`, `optimism`, `corrected`, `leave_one_out`, `no_information`,
        `overfitting`, `e632` and `e632plus`.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> auto = datasets.auto()
    >>> found = bootstrap(Polynomial(2), auto["horsepower"], auto["mpg"], rng=0)
    >>> found.training < found.e632 < found.e632plus < found.leave_one_out
    True
    """
    task = prepare(model, X, y, groups=groups, loss=loss, positive=positive, rng=rng)
    y, L, n = task.data.y, task.loss, task.data.n
    B, drawn = _resamples(task.data, resamples, task.rng)

    on_all, on_resample, on_omitted = [], [], []  # each fit's score on three sets of rows
    omitted_loss, times_omitted, everyone = np.zeros(n), np.zeros(n), np.arange(n)
    fits = task.fits(model, n_jobs, name="resample")
    fitted = fits.fitted_values()
    L.check_coding(y, fitted)
    for (rows, _), predicted in fits.over(((rows, everyone) for rows in drawn), B):
        losses, omitted = L(y, predicted), np.bincount(rows, minlength=n) == 0
        on_all.append(losses.mean())
        times_omitted += omitted
        if L.per_row:
            omitted_loss += np.where(omitted, losses, 0)
            on_resample.append(_metric(L, losses[rows], y[rows]))
        else:
            on_resample.append(_score(L, y[rows], predicted[rows]))
            on_omitted.append(_score(L, y[omitted], predicted[omitted]))
    seen = times_omitted > 0
    if not seen.any():
        units = task.data.unit_name
        raise ValueError(f"No resample leaves out any of the {units}. Use more of either.")

    training, naive = float(L(y, fitted).mean()), np.mean(on_all)
    if L.per_row:
        leave_one_out = float(np.mean(omitted_loss[seen] / times_omitted[seen]))
        gamma, sign = no_information(L, y, fitted), 1
    else:  # higher is better, so the blend is of the negatives
        leave_one_out = _mean(on_omitted)
        gamma, sign = _mean([L(task.rng.permutation(y), fitted) for _ in range(50)]), -1
    e632, e632plus, rho = blend(sign * training, sign * leave_one_out, sign * gamma)

    means = np.array([training, naive, leave_one_out, gamma, sign * e632, sign * e632plus])
    training, naive, leave_one_out, gamma, e632, e632plus = L.report(means, y).tolist()
    change = naive if np.isinf(naive) else _mean(L.report(np.array(on_all), y) - on_resample)
    optimism = change if L.metric.sign > 0 else -change
    return Bootstrap(
        L.name, training, naive, optimism, training + change, leave_one_out, gamma, e632,
        e632plus, float(rho), fits.separated,
    )  # fmt: skip


def blend(training: float, leave_one_out: float, no_information: float) -> tuple[float, ...]:
    """The .632 and .632+ estimates, and the relative overfitting ρ."""
    e632 = 0.368 * training + 0.632 * leave_one_out
    excess = min(leave_one_out, no_information) - training
    if not 0 < excess < np.inf:
        return e632, e632, 0
    rho = excess / (no_information - training)
    w = 0.632 / (1 - 0.368 * rho)  # the weight on the leave-one-out bootstrap, in place of 0.632
    return e632, e632 + (w - 0.632) * excess, rho


def no_information(L: Scorer, y: NDArray[Any], predicted: NDArray[Any]) -> float:
    """The mean loss over all n² pairs of a response and a prediction, without forming them."""
    n, function = len(y), L.metric.function
    if function in (squared, poisson_deviance):  # both split at the mean of y
        centre = np.full(n, y.mean())
        return float(L(y, centre).mean() + L(centre, predicted).mean())
    if function is absolute:
        ordered, predicted = np.sort(y) - y.mean(), predicted - y.mean()
        below, sums = np.searchsorted(ordered, predicted), np.append(0, np.cumsum(ordered))
        return float(np.mean((2 * below - n) * predicted + sums[-1] - 2 * sums[below]) / n)
    values, counts = np.unique(y, return_counts=True)
    if L.classes is None and len(values) > (most := max(PAIRS // n, 200)):
        # Too many pairs: slide the sorted responses along the predictions in even steps.
        ordered, steps = np.sort(y), (np.arange(most) + 0.5) * n // most
        return float(np.mean([L(np.roll(ordered, int(s)), predicted).mean() for s in steps]))
    means = [L(np.full(n, value, dtype=y.dtype), predicted).mean() for value in values]
    return float(counts @ means / n)


def _resamples(data: Data, resamples: Any, rng: np.random.Generator) -> tuple[int, Iterator[Rows]]:
    """How many resamples there are, and the rows of each."""
    if np.ndim(resamples) == 0:
        B, units = inputs.count(resamples, "resamples", most=MOST_FITS), data.units
        size = int(units.max()) + 1
        draws = (rng.integers(size, size=size) for _ in range(B))
        if data.groups is None:
            return B, draws
        times = (np.bincount(draw, minlength=size)[units] for draw in draws)
        return B, (np.repeat(np.arange(data.n), each) for each in times)
    if data.groups is not None:
        raise ValueError("To resample whole groups, give resamples= a number.")
    given = np.asarray(resamples)
    shaped = given.ndim == 2 and given.size > 0 and given.shape[1] == data.n
    if not (shaped and given.dtype.kind in "iu" and given.min() >= 0 and given.max() < data.n):
        raise ValueError(
            f"resamples must be a number, or a table with one resample a line: {data.n} whole "
            f"numbers from 0 to {data.n - 1}."
        )
    return len(given), iter(given.astype(np.intp))


def _metric(L: Scorer, losses: Any, y: Any) -> float:
    """The metric from some rows' losses. NaN where it needs a spread in y that they lack."""
    try:
        return L.report(losses.mean(), y)
    except ValueError:
        return np.nan


def _score(L: Scorer, y: Any, predicted: Any) -> float:
    """A metric of a whole set on some rows. NaN where they lack a class."""
    return L.value(y, predicted) if len(pd.unique(y)) >= len(L.classes or []) else np.nan


def _mean(values: Any) -> float:
    """The mean of those that are finite."""
    finite = np.asarray(values)[np.isfinite(values)]
    return float(finite.mean()) if len(finite) else np.nan


@frozen
class Bootstrap(Result):
    """The bootstrap's estimates of error.

    Attributes
    ----------
    training
        The training error of the fit to all the rows.
    naive
        The mean loss of the resamples' fits on all the rows, most of which they trained on.
    optimism
        How much better a resample's fit scores on its own rows than on all the rows, on average.
    corrected
        `training`, made worse by `optimism`. It flatters a model that can memorise its rows.
    leave_one_out
        Each row's mean loss over the resamples that leave it out, averaged over the rows.
        A row that no resample leaves out is skipped. For a metric of a whole set, the mean of
        the resamples' scores on the rows that they leave out, where those hold every class.
    no_information
        The mean loss when every response is paired with every fitted value. For a metric of a
        whole set, its mean over 50 random pairings.
    overfitting
        How far the error lies from the training error (0) towards no information (1).
    e632
        A blend of the training error, which is too low, and `leave_one_out`, too high.
    e632plus
        `e632`, moved towards `leave_one_out` as far as the model overfits.
    separated
        How many resamples met separation. Their fits predict its limit, probabilities of 0 or 1,
        as R's do. Under a loss with no bound, such as log loss, that is refused.
    """

    loss: str
    training: float
    naive: float
    optimism: float
    corrected: float
    leave_one_out: float
    no_information: float
    e632: float
    e632plus: float
    overfitting: float = field(repr=False)
    separated: int
