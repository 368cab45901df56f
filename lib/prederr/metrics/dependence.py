"""How many independent pieces a set of rows holds, and how much those pieces vary."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from prederr.inputs import Floats, Rows

STRETCHES = 10  # more would gain little precision (Schmeiser, 1982), and miss long runs


@dataclass(frozen=True, eq=False)
class Spread:
    """The mean of one value a row, and what the independent units say about its error.

    Attributes
    ----------
    deviations
        For each unit (a row, a group or a stretch of time), how far it lies from the mean.
    rows
        The number of rows.
    design_effect
        How many rows are worth one independent row (Kish, 1965). It is at least 1.
    """

    mean: float
    deviations: Floats
    rows: int
    design_effect: float = 1.0

    @property
    def units(self) -> int:
        return len(self.deviations)

    @cached_property
    def se(self) -> float:
        """The usual standard error, s/√m for m units."""
        d, m = self.deviations, self.units
        if m < 2 or not np.isfinite(self.mean):
            return np.inf
        return float(np.sqrt(d @ d / (m * (m - 1))))

    def quantile(self, level: float) -> float:
        """Student's t, with one degree of freedom fewer than there are units."""
        return t_quantile(level, max(self.units - 1, 1))


def t_quantile(level: float, df: float = np.inf) -> float:
    """How many standard errors on each side an interval needs. By default, the normal's z."""
    return float(special.stdtrit(df, (1 + level) / 2))


def members(labels: Rows) -> list[Rows]:
    """The rows of each label that occurs, for labels that are numbered from 0."""
    sizes = np.bincount(labels)
    return np.split(labels.argsort(kind="stable"), sizes[sizes > 0].cumsum()[:-1])


def stretches(time: Rows) -> Rows:
    """Cut the distinct times into ten consecutive stretches, which are nearly independent."""
    rank = np.cumsum(np.bincount(time) > 0) - 1
    count = int(rank[-1]) + 1
    return (rank * min(STRETCHES, count) // count)[time]


def spread(values: Floats, groups: Rows | None = None, time: Rows | None = None) -> Spread:
    """The spread between rows, or between groups, or between stretches of time.

    Groups and times are numbered from 0. With both, the variance is that of the groups plus that
    of the stretches, less that of their cells, which both count (Cameron, Gelbach and Miller,
    2011); but never less than either alone.
    """
    mean, n = float(values.mean()), len(values)
    rows = Spread(mean, values - mean if np.isfinite(mean) else np.zeros(n), n)
    if rows.se < 1e-14 * abs(mean):  # they differ only by rounding
        rows = Spread(mean, np.zeros(n), n)
    ways = [way for way in (groups, None if time is None else stretches(time)) if way is not None]
    if not ways:
        return rows

    def between(labels: Rows) -> Spread:
        totals = np.bincount(labels, rows.deviations)[np.bincount(labels) > 0]
        return Spread(mean, totals * len(totals) / n, n)

    found, *other = sorted(map(between, ways), key=lambda s: -s.se * s.quantile(0.95))
    if not 0 < rows.se < np.inf or found.se == np.inf:  # nothing to go by: a unit counts once
        return Spread(mean, found.deviations, n, n / found.units)
    variance = found.se**2
    if other and variance > 0:
        cells = pd.factorize(ways[0] * STRETCHES + ways[1])[0]
        variance += max(other[0].se ** 2 - between(cells).se ** 2, 0)
    deviations = found.deviations * (variance**0.5 / found.se if found.se else 1)
    return Spread(mean, deviations, n, max(variance / rows.se**2, 1))


def repeated_cases(y: Any) -> Rows | None:
    """Each row's case, if y lists its cases again and again, as repeated cross-validation does.

    That shows in a pandas index whose labels recur, always with the same y.
    """
    if not isinstance(y, pd.Series | pd.DataFrame) or y.index.is_unique:
        return None
    case = pd.factorize(y.index, use_na_sentinel=False)[0]
    response = pd.factorize(np.asarray(y).ravel())[0][: len(y)]  # any fault in y is named later
    first = np.unique(case, return_index=True)[1]
    return case if len(first) > 2 and (response == response[first][case]).all() else None


def repeats(y: Any) -> float:
    """How many times y lists the case of a row, on average."""
    case = repeated_cases(y)
    return 1 if case is None else float(np.bincount(case)[case].mean())
