"""Rows that depend on each other: clusters, batches of time, and repeats of one case."""

from typing import Any

import numpy as np
import pandas as pd

from prederr.inputs import Floats, Rows
from prederr.metrics.intervals import Sample

BATCHES = 10  # more would gain little precision (Schmeiser, 1982), and miss long autocorrelation


def members(labels: Rows) -> list[Rows]:
    """The rows of each label that occurs, for labels that are numbered from 0."""
    sizes = np.bincount(labels)
    return np.split(labels.argsort(kind="stable"), sizes[sizes > 0].cumsum()[:-1])


def batches(time: Rows) -> Rows:
    """Cut the distinct times into ten consecutive batches, which are nearly independent."""
    rank = np.cumsum(np.bincount(time) > 0) - 1
    count = int(rank[-1]) + 1
    return (rank * min(BATCHES, count) // count)[time]


def clustered(rows: Sample, cluster: Rows) -> Sample:
    """The G clusters as units. With T a cluster's total deviation, SE² = G/(G − 1) × Σ T²/rows²."""
    T = np.bincount(cluster, rows.deviations)[np.bincount(cluster) > 0]
    G = len(T)
    return Sample(rows.mean, T * G / rows.m, rows.m)


def as_sample(values: Floats, groups: Rows | None = None, time: Rows | None = None) -> Sample:
    """One value a row, as a sample of independent units."""
    return in_units(Sample.of(values), groups, time)


def in_units(rows: Sample, groups: Rows | None, time: Rows | None) -> Sample:
    """Count groups, or batches of time, in place of rows. With neither, nothing changes.

    Groups and times are numbered from 0. With both, the variance is that of the groups plus that
    of the batches, less that of their cells, which both count (Cameron, Gelbach and Miller,
    2011); but never less than either alone.
    """
    mean, n = rows.mean, rows.m
    ways = [way for way in (groups, None if time is None else batches(time)) if way is not None]
    if not ways:
        return rows

    samples = [clustered(rows, way) for way in ways]
    wider, *narrower = sorted(samples, key=lambda sample: -sample.se * sample.t(0.95))
    if not 0 < rows.se < np.inf or wider.se == np.inf:  # nothing to go by: a unit counts once
        return Sample(mean, wider.deviations, n, n / wider.m)
    variance = wider.se**2
    if narrower and variance > 0:
        cells = pd.factorize(ways[0] * BATCHES + ways[1])[0]
        variance += max(narrower[0].se ** 2 - clustered(rows, cells).se ** 2, 0)
    deviations = wider.deviations * (variance**0.5 / wider.se if wider.se else 1)
    return Sample(mean, deviations, n, max(variance / rows.se**2, 1))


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
