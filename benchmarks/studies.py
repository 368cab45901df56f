"""How often a study's headline covers the truth: ``python -m benchmarks.studies``."""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import signal

import prederr as pe
from benchmarks.coverage import populations as real

RIDGE, RIDGES = pe.Ridge(), [pe.Ridge(1), pe.Ridge(300)]


def _covers(found: Any, truth: float) -> bool:
    return bool(found.low <= truth <= found.high)


def sampled(rng: Generator, size: int, models: Any, name: str, grouped: bool = False) -> bool:
    """A study of a sample, against the error of the model that it delivers on the whole table."""
    (X, y), (rows, groups) = real.table(name), real.draw(name, size, grouped, rng)
    X = pd.DataFrame(X).add_prefix("x")
    table = X.iloc[rows].assign(y=y[rows]).reset_index(drop=True)
    options: dict[str, Any] = {"keep": list(X), "task": None if y.dtype == bool else "regression"}
    options["independent"] = True  # the rows were drawn at random
    if grouped:
        table, options = table.assign(group=groups), options | {"groups": "group"}
    found = pe.study(pe.check_table(table, "y", **options), models, rng=rng)
    predicted = found.predict_proba(X)[True] if y.dtype == bool else found.predict(X)
    return _covers(found, np.mean((y - predicted) ** 2))


def skewed(size: int, models: Any) -> Callable[[Generator, int], bool]:
    names = list(real.SKEWED)
    return lambda rng, run: sampled(rng, size, models, names[run % len(names)])


def rare(rng: Generator, run: int) -> bool:
    """About 20 events, in a population whose events are thinned to one row in a hundred."""
    X, y = real.table("Default")
    weights = np.where(y, 0.01 / y.sum(), 0.99 / (~y).sum())
    while y[rows := rng.choice(len(y), 2_000, p=weights)].sum() < 15:
        pass
    X = pd.DataFrame(X).add_prefix("x")
    data = pe.check_table(X.iloc[rows].assign(y=y[rows]), "y", independent=True)
    found = pe.study(data, pe.GLM(family="binomial"), rng=rng)
    return _covers(found, weights @ (y - found.predict_proba(X)[True]) ** 2)


def in_runs(rng: Generator, run: int) -> bool:
    """A line, with errors whose autocorrelation is 0.5, tested on the last 250 of 1,000 times."""
    x = rng.normal(size=1_000)
    y = x + signal.lfilter([0.75**0.5], [1, -0.5], rng.normal(size=1_000))
    table = pd.DataFrame({"t": range(1_000), "x": x, "y": y})
    found = pe.study(pe.check_table(table, "y", time="t"), RIDGE)
    at_zero, at_one = found.predict(pd.DataFrame({"t": 1_000, "x": [0.0, 1.0]}))
    return _covers(found, 1 + at_zero**2 + (at_one - at_zero - 1) ** 2)


def random_walk(rng: Generator, run: int) -> bool:
    y = rng.normal(size=300).cumsum()
    table = pd.DataFrame({"t": range(300), "y": y, "lag": np.append(0, y[:-1])})
    return bool(pe.study(pe.check_table(table, "y", time="t")).versus.high >= 0)


CASES: dict[str, tuple[int, Callable[[Generator, int], bool]]] = {
    "200 rows, ridge": (680, skewed(200, RIDGE)),
    "200 rows, a choice of two ridges": (170, skewed(200, RIDGES)),
    "200 rows, the standard candidates": (34, skewed(200, None)),
    "2,000 rows, a choice of two ridges": (340, skewed(2_000, RIDGES)),
    "10,000 rows, a choice of two ridges": (170, skewed(10_000, RIDGES)),
    "20 schools, ridge": (150, lambda rng, _: sampled(rng, 20, RIDGE, "Hsb82", grouped=True)),
    "20 events in 2,000 rows, logistic": (200, rare),
    "A forecast with errors in runs, ridge": (150, in_runs),
    "A random walk, not said to be beaten": (50, random_walk),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(10**6)))
    parser.add_argument("--share", type=float, default=1, help="multiply the numbers of runs")
    options = parser.parse_args()
    print(
        f"Seed {options.seed}.\n\n| Case | Runs | Per cent ± SE | CPU seconds |\n|---|---|---|---|"
    )
    for place, (name, (runs, trial)) in enumerate(CASES.items()):
        rng, start = np.random.default_rng([options.seed, place]), time.process_time()
        runs = max(round(runs * options.share), 2)
        share = np.mean([trial(rng, run) for run in range(runs)])
        figure = f"{100 * share:.1f} ± {100 * np.sqrt(share * (1 - share) / runs):.1f}"
        print(f"| {name} | {runs} | {figure} | {time.process_time() - start:.0f} |", flush=True)


if __name__ == "__main__":
    main()
