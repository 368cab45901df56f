"""Mark three kinds of hand-in on many draws of each challenge.

python -m benchmarks.challenges [--first 1000] [--seeds 50] [TRAP ...]
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import SplineTransformer, StandardScaler

from prederr.course.sets import run_file
from prederr_apps.authoring.challenge import write_challenge
from prederr_apps.authoring.traps import TRAPS

HandIn = tuple[np.ndarray, float, float]
SHUFFLED = KFold(5, shuffle=True, random_state=1)


def hand_in(
    model: Any, X: pd.DataFrame, y: pd.Series, new: pd.DataFrame, splits: Any, units: Any = None
) -> HandIn:
    """Cross-validate, and give the usual 90% interval from the mean loss of each unit."""
    rows, losses = X.to_numpy(), pd.Series(np.nan, index=X.index)
    for fit, test in splits:
        losses[test] = (y[test] - model.fit(rows[fit], y[fit]).predict(rows[test])) ** 2
    losses = (losses if units is None else losses.groupby(units).mean()).dropna()
    low, high = losses.mean() + np.array([-1.645, 1.645]) * losses.sem()
    return model.fit(rows, y).predict(new[X.columns].to_numpy()), low, high


def sound(trap: str, X: pd.DataFrame, y: pd.Series, new: pd.DataFrame) -> HandIn:
    """Avoids the trap, with another model, other folds and a plainer interval than the solution."""
    splines = make_pipeline(SplineTransformer(n_knots=3), Ridge(0.1))
    if trap == "subjects":
        splits = GroupKFold(5).split(X, groups=X.patient)
        return hand_in(splines, X.drop(columns="patient"), y, new, splits, X.patient)
    if trap == "drift":
        ridge = make_pipeline(StandardScaler(), Ridge())
        return hand_in(ridge, X, y, new, TimeSeriesSplit(4, test_size=180).split(X), X.week)
    if trap == "leak":
        return hand_in(splines, X.drop(columns="parts_cost"), y, new, SHUFFLED.split(X))
    screened = make_pipeline(SelectKBest(f_regression, k=10), LinearRegression())
    return hand_in(screened, X, y, new, SHUFFLED.split(X))


def careless(trap: str, X: pd.DataFrame, y: pd.Series, new: pd.DataFrame) -> HandIn:
    """Shuffled folds on every column; or, among many columns, a screen before the split."""
    model: Any = LinearRegression()
    if trap in ("subjects", "drift"):
        model = RandomForestRegressor(25, random_state=0)
    if trap == "noise":
        X = X.loc[:, SelectKBest(f_regression, k=40).fit(X, y).get_support()]
    return hand_in(model, X, y, new, SHUFFLED.split(X))


def vast(trap: str, X: pd.DataFrame, y: pd.Series, new: pd.DataFrame) -> HandIn:
    """The mean, with an interval from a hundredth of the variance to a hundred times it."""
    return np.full(len(new), y.mean()), y.var() / 100, y.var() * 100


def shares(trap: str, seed: int) -> pd.DataFrame:
    """Each hand-in's share of the marks for skill, for honesty and in all."""
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "project")
        write_challenge(out, trap, seed)
        challenge = run_file(out / "exercises/checks/project.py")["challenge"]
        train, new = (pd.read_csv(out / f"exercises/data/{name}.csv") for name in ["train", "new"])
    found = {}
    for analysis in (sound, careless, vast):
        predictions, low, high = analysis(trap, train.iloc[:, :-1], train.iloc[:, -1], new)
        skill = challenge.skill(predictions).share
        honesty = challenge.honesty(predictions, low, high).share
        found[analysis.__name__] = {
            "skill": skill,
            "honesty": honesty,
            "all": (skill + honesty) / 2,
        }
    return pd.DataFrame(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("traps", nargs="*", default=list(TRAPS))
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--seeds", type=int, default=50)
    options = parser.parse_args()
    for trap in options.traps:
        seeds = range(options.first, options.first + options.seeds)
        runs = pd.DataFrame([shares(trap, seed).unstack() for seed in seeds])
        print(
            f"{trap}: sound gets 80% or more in {(runs['sound', 'all'] >= 0.8).mean():.0%} of "
            f"draws; careless loses half of honesty in "
            f"{(runs['careless', 'honesty'] <= 0.5).mean():.0%}; "
            f"vast gets at most {runs['vast', 'all'].max():.0%}. Mean shares:",
            runs.mean().unstack().round(2),
            sep="\n",
            flush=True,
        )


if __name__ == "__main__":
    main()
