"""A small run of `make coverage`, on the cases that need no other tables than Ames."""

from functools import partial

import numpy as np
import pytest
from scipy import stats

import prederr as pe
from benchmarks.coverage import trials

pytestmark = pytest.mark.slow

# Each has its runs, its trial, the least coverage, and whether the textbook's falls far short.
CASES = {
    "Ames, test 100": (
        1000,
        partial(trials.held_out, name="Ames", size=100, loss="squared"),
        0.8,
        True,
    ),
    "Ames, cv_interval": (
        200,
        partial(trials.refitted, model=pe.Ridge(), name="Ames", size=200, loss="squared"),
        0.8,
        True,
    ),
    "normal noise": (1500, partial(trials.normal, size=100), 0.93, False),
    "runs": (800, partial(trials.in_runs, rho=0.9), 0.87, True),
    "backtest": (200, partial(trials.backtest, rho=0.9), 0.87, True),
    "subjects and time": (500, partial(trials.panel, subjects=18, times=7), 0.91, True),
    "ten events": (800, partial(trials.binormal, events=10, auc=0.95), 0.91, True),
    "by article": (
        500,
        partial(trials.by_article, first="r_net", second="slqa", size=10),
        0.93,
        False,
    ),
    "equal procedures": (
        150,
        partial(trials.halves, model=pe.Ridge(10_000), second=0.3),
        0.925,
        False,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_interval_covers(name):
    runs, trial, least, mends = CASES[name]
    rng = np.random.default_rng(0)
    found = trials.summarise([trial(rng) for _ in range(runs)])
    assert found["ours"] >= stats.binom.ppf(0.001, runs, least) / runs
    assert found["ours"] > found["textbook"] + 0.05 if mends else found["width"] < 2


def test_the_comparison_has_power_for_least_squares():
    rng = np.random.default_rng(0)
    found = trials.summarise([trials.halves(rng, pe.LeastSquares(), 0.1) for _ in range(60)])
    assert found["ours"] < found["textbook"] and 1 - found["ours"] > 0.65
