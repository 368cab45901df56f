"""Whether probabilities mean what they say: calibration, and the split of the Brier score."""

from collections.abc import Hashable
from dataclasses import field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, special

from prederr import inputs, plots
from prederr.inputs import Floats
from prederr.metrics.dependence import repeats
from prederr.metrics.forecasts import by_class, is_table
from prederr.metrics.intervals import t_quantile, wilson
from prederr.results import Result, frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@frozen
class Calibration(Result):
    """Forecasts against outcomes: brier = reliability − resolution + uncertainty + remainder.

    Attributes
    ----------
    table
        A row for each group of forecasts: its size `n`, its mean `forecast`, the `observed`
        share of positives, and the `low` and `high` ends of that share's 95% Wilson interval.
    reliability
        The mean squared difference between a group's forecast and its observed share.
    resolution
        The mean squared difference between a group's observed share and the base rate.
    uncertainty
        The Brier score of always forecasting the base rate.
    remainder
        What binning leaves over. It is 0 when each group holds a single forecast.
    """

    table: pd.DataFrame
    brier: float
    reliability: float
    resolution: float
    uncertainty: float
    remainder: float
    _rows: tuple[Floats, Floats] = field(repr=False)

    @cached_property
    def _line(self) -> tuple[float, float]:
        return calibration_line(*self._rows)

    @property
    def intercept(self) -> float:
        """The a of the logistic regression logit P(Y = 1) = a + b logit(forecast); ideally 0."""
        return self._line[0]

    @property
    def slope(self) -> float:
        """The b of that regression; ideally 1. Below 1, the forecasts are too extreme.

        It is infinite if the forecasts separate the classes. It is NaN if they are all the same,
        or if one was certain and wrong.
        """
        return self._line[1]

    def _summary(self) -> dict[str, Any]:
        return {**super()._summary(), "intercept": self.intercept, "slope": self.slope}

    def plot(self, ax: "Axes | None" = None, **line: Any) -> "Axes":
        """Draw observed against forecast, with intervals. Keywords go to ``errorbar``."""
        ax = plots.unit_square(ax, "Forecast probability", "Observed share of positives")
        t = self.table
        bars = np.abs([t["observed"] - t["low"], t["high"] - t["observed"]])
        ax.errorbar(t["forecast"], t["observed"], bars, **{"fmt": "o-", "elinewidth": 1, **line})
        if "label" in line:
            ax.legend(loc="upper left")
        return ax


def calibration_line(occurred: Floats, p: Floats) -> tuple[float, float]:
    """The intercept and slope of the logistic regression of the outcome on logit p."""
    unsure = (p > 0) & (p < 1)  # a forecast that is certain and right adds nothing
    x, y = special.logit(p[unsure]), occurred[unsure]
    events, others = x[y == 1], x[y == 0]
    if (p != occurred)[~unsure].any() or not (len(events) and len(others)) or np.ptp(x) < 1e-9:
        return np.nan, np.nan
    if events.min() >= others.max() or events.max() <= others.min():
        return np.nan, np.inf if events.min() >= others.max() else -np.inf

    Z = np.array([np.ones(len(x)), (x - x.mean()) / x.std()])
    # The likelihood is greatest where its gradient is 0. statsmodels is too slow for a bootstrap.
    line = optimize.root(lambda line: Z @ (y - special.expit(line @ Z)), [0, 0], tol=1e-12).x
    slope = line[1] / x.std()
    return float(line[0] - slope * x.mean()), float(slope)


def calibration(
    y: ArrayLike, probability: ArrayLike, *, positive: Hashable = None, bins: int | None = 10
) -> Calibration:
    """Group the forecasts, and compare each group with how often the event happened.

    Parameters
    ----------
    y
        The actual classes.
    probability
        The forecast probability of the positive class, or a table with a column for each class,
        as in `evaluate`. With more than two classes, the forecast is the probability of the
        likeliest class, and the event is that this class is right.
    positive
        The positive class. Only booleans, 0/1 and −1/1 have a default.
    bins
        The most groups to make, of about equal size; equal forecasts stay together. With None,
        or with no more distinct forecasts than bins, each distinct forecast is a group.

    Examples
    --------
    >>> calibration([0, 1, 1, 1], [0.5, 0.5, 0.9, 0.9]).table[["n", "forecast", "observed"]]
       n  forecast  observed
    0  2       0.5       0.5
    1  2       0.9       1.0
    """
    inputs.same_rows(y=y, probability=probability)
    occurred, p = _events(y, probability, positive)
    _, group, sizes = np.unique(p, return_inverse=True, return_counts=True)
    if bins is not None and len(sizes) > inputs.count(bins, "bins"):
        middle_rank = np.cumsum(sizes) - sizes / 2
        group = np.unique(middle_rank * bins // len(p), return_inverse=True)[1][group]

    n, base_rate = np.bincount(group), occurred.mean()
    forecast, observed = np.bincount(group, p) / n, np.bincount(group, occurred) / n
    low, high = wilson(observed, n / repeats(y), t_quantile(0.95))
    table = pd.DataFrame(dict(n=n, forecast=forecast, observed=observed, low=low, high=high))

    brier = float(np.mean((occurred - p) ** 2))
    reliability = float(np.average((forecast - observed) ** 2, weights=n))
    resolution = float(np.average((observed - base_rate) ** 2, weights=n))
    uncertainty = float(base_rate * (1 - base_rate))
    remainder = brier - (reliability - resolution + uncertainty) if len(n) < len(sizes) else 0.0
    return Calibration(table, brier, reliability, resolution, uncertainty, remainder, (occurred, p))


def _events(y: Any, probability: Any, positive: Hashable) -> tuple[Any, Floats]:
    """Whether each forecast event occurred, as 0 or 1, and its probability."""
    if not is_table(probability):
        occurred = inputs.is_positive(y, positive)
        return 1.0 * occurred, inputs.probabilities(probability, "probability")
    y = inputs.labels(y, "y")
    table = by_class(probability, inputs.classes(y, name="y"), "probability")
    classes, p = list(table), table.to_numpy()
    if len(classes) > 2 and positive is None:
        return 1.0 * (inputs.places(y, classes) == p.argmax(axis=1)), p.max(axis=1)
    positive = inputs.positive_class(classes, positive)
    return 1.0 * (y == positive), p[:, classes.index(positive)]
