"""Print the tables behind docs/coverage.md: ``python -m benchmarks.coverage``."""

import argparse
from functools import partial as of
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.tree import DecisionTreeRegressor

import prederr as pe
from benchmarks.coverage import populations as real
from benchmarks.coverage import trials as t

RIDGE, LOGISTIC = pe.Ridge(), pe.GLM(family="binomial")
TUNED = pe.Tuned(RIDGE, over={"penalty": [1, 30, 1000]}, folds=5, rng=0)
FOR_CLASSES = ["auc", "zero_one", "brier", "log_loss", "f1", "average_precision"]
EVENTS = {"Default": 30, "nwtco": 7, "mlc_churn": 7}  # rows for each event

TESTS = ("clusters", "comparisons")  # their tables show how often a test rejects

# A section maps (line, column) to its number of runs and its trial.
Section = dict[tuple[str, str], tuple[int, Any]]


def _tables(names: Any, refits: int) -> Section:
    found: Section = {}
    for name in names:
        for size in (100, 500):
            found[name, f"Test {size}"] = 2000, of(t.held_out, name=name, size=size, loss="squared")
        trial = of(t.refitted, model=RIDGE, name=name, size=200, loss="squared")
        found[name, "`cv_interval`"] = refits, trial
    return found


def skewed() -> Section:
    return _tables(real.SKEWED, 400)


def unseen() -> Section:
    return _tables(real.UNSEEN, 200)


def other() -> Section:
    cheap = of(t.refitted, name="Ames", size=200, loss="squared", folds=5, repeats=10)
    hundred = of(t.held_out, name="Ames", size=100)
    lines = {
        "Normal noise, test 100": (4000, of(t.normal, size=100)),
        "Normal noise, test 500": (4000, of(t.normal, size=500)),
        "Normal noise, `cv_interval`, n = 200, p = 5": (600, of(t.normal_refitted, n=200, p=5)),
        "Normal noise, `cv_interval`, n = 100, p = 20": (600, of(t.normal_refitted, n=100, p=20)),
        "Ames, `cv_interval`, 150 fits": (400, of(cheap, model=RIDGE)),
        "The same, `Tuned`": (100, of(cheap, model=TUNED)),
        "Ames, test 100, absolute loss": (2000, of(hundred, loss="absolute")),
        "Ames, test 100, R²": (2000, of(hundred, loss="r2")),
        "AUC 0.95, 10 events, normal scores": (2000, of(t.binormal, events=10, auc=0.95)),
    }
    return {(line, "Coverage"): case for line, case in lines.items()}


def runs() -> Section:
    lines = {f"Autocorrelation {r}": (2000, of(t.in_runs, rho=r)) for r in (0, 0.5, 0.9)}
    lines |= {f"The same at {r}, `cv_interval`": (600, of(t.backtest, rho=r)) for r in (0.5, 0.9)}
    lines["18 subjects at 7 times"] = 1000, of(t.panel, subjects=18, times=7)
    lines["50 subjects at 40 times"] = 1000, of(t.panel, subjects=50, times=40)
    lines |= {name: (1000, of(t.window, name=name)) for name in real.SERIES}
    return {(line, "Coverage"): case for line, case in lines.items()}


def events() -> Section:
    found: Section = {}
    for loss in FOR_CLASSES:
        for name, rows in EVENTS.items():
            for count in (10, 20):
                trial = of(t.held_out, name=name, size=rows * count, loss=loss)
                found[f"{name}, {count} events", loss] = 1000, trial
    for loss in FOR_CLASSES[:4]:
        trial = of(t.refitted, model=LOGISTIC, name="mlc_churn", size=140, loss=loss)
        found["mlc_churn, 20 events, `cv_interval`", loss] = 200, trial
    return found


def groups() -> Section:
    found: Section = {}
    for size in (10, 20):
        for name in real.GROUPS:
            for loss in FOR_CLASSES[:4] if name in real.CLASSES else ["squared"]:
                trial = of(t.held_out, name=name, size=size, loss=loss, grouped=True)
                found[f"{name}, {loss}", f"{size} groups"] = 1000, trial
        for name in ("Hsb82", "airfare"):
            trial = of(t.refitted, model=RIDGE, name=name, size=size, loss="squared", grouped=True)
            found[f"{name}, `cv_interval`", f"{size} groups"] = 300, trial
    return found


def differences() -> Section:
    cases = [(name, 100, "squared") for name in ("gpa2", "Computers", "Ames", "NMES1988")]
    cases += [("mlc_churn", 105, loss) for loss in FOR_CLASSES[:5]]
    return {
        (f"{name}, {loss}", "Coverage"): (1000, of(t.paired, name=name, size=size, loss=loss))
        for name, size, loss in cases
    }


def clusters() -> Section:
    found: Section = {}
    for size in (10, 20):
        for first, second in [("r_net", "slqa"), ("bert", "r_net")]:
            trial = of(t.by_article, first=first, second=second, size=size)
            found[f"SQuAD, {first} and {second}", f"{size} groups"] = 1000, trial
        for name in ("Contraception", "mlc_churn"):
            for loss in ("zero_one", "brier"):
                trial = of(t.paired, name=name, size=size, loss=loss, grouped=True)
                found[f"{name}, {loss}", f"{size} groups"] = 1000, trial
    return found


def comparisons() -> Section:
    models = {"Least squares": pe.LeastSquares()}
    models |= {f"Ridge, penalty {p:,}": pe.Ridge(p) for p in (100, 1000, 10_000)}
    models |= {"1 neighbour": pe.KNN(1), "10 neighbours": pe.KNN(10)}
    found: Section = {}
    for name, model in models.items():
        found[name, "Type I errors"] = 500, of(t.halves, model=model, second=0.3)
        found[name, "Power"] = 200, of(t.halves, model=model, second=0.1)
        found[name, "Two seeds disagree"] = 100, of(t.halves, model=model, second=0.1, seeds=2)
    tree = DecisionTreeRegressor(random_state=0)
    found["Tree", "Type I errors"] = 150, of(t.halves, model=tree, second=0.3)
    found["Tree", "Power"] = 100, of(t.halves, model=tree, second=0.1)
    for loss in ("zero_one", "brier"):
        found[f"Logistic, {loss}", "Type I errors"] = 200, of(t.halves_classified, loss=loss)
    return found


SECTIONS = {
    f.__name__: f
    for f in (skewed, unseen, other, runs, events, groups, differences, clusters, comparisons)
}


def measure(key: tuple[str, str], count: int, trial: Any, seed: int) -> dict[str, float]:
    """Run one case. A sample that the library refuses is drawn again, and counted."""
    rng = np.random.default_rng([seed, crc32(repr(key).encode())])
    found, refused = [], 0
    while len(found) < count:
        try:
            found.append(trial(rng))
        except ValueError:
            if (refused := refused + 1) > count:
                raise
    return t.summarise(found) | {"refused": refused}


def report(found: pd.DataFrame, rejections: bool, with_mean: bool) -> str:
    """A Markdown table of "ours ± its Monte Carlo error (the textbook's), the width's ratio"."""
    if rejections:
        found[["ours", "textbook"]] = 1 - found[["ours", "textbook"]]
    found["error"] = np.sqrt(found["ours"] * (1 - found["ours"]) / found["runs"])
    for column, part in found.groupby(level=1, sort=False) if with_mean else ():
        error = np.linalg.norm(part["error"]) / len(part)
        mean = part.mean().to_dict() | {"error": error, "width": part["width"].median()}
        found.loc[("**Mean**", column), :] = pd.Series(mean)
    cells = {
        key: f"{100 * c.ours:.1f} ± {100 * c.error:.1f} ({100 * c.textbook:.0f})"
        + f" {c.width:.1f}×" * (not rejections)
        + f", {c.refused:.0f} refused" * bool(c.refused >= 1)
        for key, c in found.iterrows()
    }
    lines, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    rows = [[line, *(cells.get((line, column), "") for column in columns)] for line in lines]
    return "\n".join(
        f"| {' | '.join(r)} |" for r in [["", *columns], ["---"] * len(rows[0]), *rows]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=SECTIONS)
    parser.add_argument("--seed", type=int, default=int(np.random.default_rng().integers(10**6)))
    parser.add_argument("--share", type=float, default=1, help="multiply the numbers of runs")
    parser.add_argument("--jobs", type=int, default=1, help="the number of workers")
    options = parser.parse_args()
    print(f"Seed {options.seed}. Percentages: ours ± SE (the textbook's), and the ratio of widths.")
    for name in options.only:
        cases = SECTIONS[name]()
        found = Parallel(options.jobs)(
            delayed(measure)(key, max(round(count * options.share), 5), trial, options.seed)
            for key, (count, trial) in cases.items()
        )
        frame = pd.DataFrame(found, pd.MultiIndex.from_tuples(cases), dtype=float)
        table = report(frame, name in TESTS, name in ("skewed", "unseen", *TESTS))
        print(f"\n## {name}\n\n{table}", flush=True)


if __name__ == "__main__":
    main()
