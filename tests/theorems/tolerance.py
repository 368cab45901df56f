"""How near a simulation must land to its theorem."""

import numpy as np
from scipy import stats

Z = 4.5  # Monte Carlo standard errors


def assert_mean(values, truth):
    values = np.asarray(values, dtype=float)
    assert abs(values.mean() - truth) <= Z * stats.sem(values)


def assert_above(values, bound):
    assert np.mean(values) - bound > Z * stats.sem(values)


def assert_lands(table, column, theory, slack=0):
    error = np.abs(table[column].to_numpy() - theory)
    assert (error <= Z * table[f"{column}_se"] + slack + 1e-12).all(), (table, theory)


def assert_covers(hits, least, most=1.0):
    """The share of hits fits a true coverage from `least` to `most`, by exact binomial limits.

    A right interval fails once in a thousand seeds. There must be enough runs that one which
    covers six points too seldom fails nine times in ten.
    """
    runs = len(hits)
    fewest = stats.binom.ppf(0.001, runs, least)
    assert stats.binom.cdf(fewest - 1, runs, least - 0.06) > 0.9, f"{runs} runs are too few"
    assert fewest <= np.sum(hits) <= stats.binom.ppf(0.999, runs, most), np.mean(hits)
