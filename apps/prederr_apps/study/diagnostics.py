"""How the model goes wrong, as tables made from its held-out predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import prederr as pe
from prederr.inputs import Flags, Floats
from prederr_apps.study.judging import Cases, Judge

MOST_LEVELS, LEAST_FOR_INTERVAL = 8, 10
_INTERVAL = ["estimate", "low", "high"]
_THRESHOLDS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that were judged, with the model's and the baseline's predictions of them."""

    cases: Cases
    predicted: Any
    baseline: Any
    loss: str
    classes: list[Any]
    positive: Any

    def _by(self, part: Any, y: Any, predicted: Any, loss: Any) -> pd.DataFrame:
        """A line for each part of the rows: `n`, and an `estimate` from `low` to `high`."""
        found = pe.evaluate(y, predicted, loss=loss, by=part, **self.cases.for_intervals)
        return found.table.drop(columns="se")  # type: ignore[union-attr]

    def _shares(self, part: Any, flags: Flags) -> pd.DataFrame:
        return self._by(part, flags.astype(int), np.ones(len(flags), int), "accuracy")

    def share(self, flags: Flags, among: Flags) -> list[float]:
        """The share of some rows that are flagged, with its interval."""
        return self._shares(among.astype(int), flags).reindex([1]).loc[1, _INTERVAL].tolist()

    def event(self) -> tuple[Flags, Floats]:
        """The positive class and its probability or, with many, whether the likeliest was right."""
        if self.positive is not None:
            return self.cases.y == self.positive, self.predicted[self.positive].to_numpy()
        likeliest = self.predicted.idxmax(axis=1).to_numpy()
        return self.cases.y == likeliest, self.predicted.max(axis=1).to_numpy()

    def calibration(self) -> pd.DataFrame:
        """What happened in groups of similar predictions."""
        y, forecast = self.event() if self.classes else (self.cases.y, self.predicted)
        room = min(y.sum(), (~y).sum()) // 4 if self.classes else len(y) // 15
        # Probabilities near 0 or 1 need many rows to show a fault, so their groups are larger.
        weights = forecast * (1 - forecast) + 1e-9 if self.classes else None
        group = _in_parts(forecast, int(np.clip(room, 3, 10)), weights)
        mean = pd.Series(forecast).groupby(group).mean()
        if self.classes:
            table = self._shares(group, y)
        else:  # an interval for the mean miss is free of the spread of the group's predictions
            table = self._by(group, y, forecast, _miss)
            table[_INTERVAL] = table[_INTERVAL].add(mean, axis=0)
        table.insert(1, "predicted", mean)
        return table.rename(columns={"estimate": "observed"}).reset_index(drop=True)

    def subgroups(self, column: pd.Series) -> pd.DataFrame:
        """The model's error, the baseline's and the mean outcome, at each level of a column."""
        y, levels = self.cases.y, _levels(column)
        happened, forecast = self.event() if self.classes else (y, self.predicted)
        table = self._by(levels.codes, y, self.predicted, self.loss)
        table["baseline"] = self._by(levels.codes, y, self.baseline, self.loss)["estimate"]
        means = pd.DataFrame({"predicted": forecast, "observed": happened}).groupby(levels.codes)
        table = table.join(means.mean()).set_axis(levels.categories)
        # Where the rarer outcome never came, the losses show nothing of what it would cost.
        one_sided = table["observed"].isin([0, 1]) & bool(self.classes)
        table.loc[one_sided | (table["n"] < LEAST_FOR_INTERVAL), ["low", "high"]] = np.nan
        return table

    def misses(self) -> pd.DataFrame:
        """The size of miss that a share of rows stay within, overall and by thirds."""
        size, third = abs(self.cases.y - self.predicted), _in_parts(self.predicted, 3)
        parts = {"all": np.ones(len(size), bool)}
        if len(size) >= 90 and len(set(third)) == 3:
            parts |= {name: third == k for k, name in enumerate(["lowest", "middle", "highest"])}
        shares = {"half": 0.5, "8 in 10": 0.8, "9 in 10": 0.9, "19 in 20": 0.95}
        lines = {}
        for name, rows in parts.items():
            # As in a conformal interval: a new miss is as likely to take any of m + 1 ranks.
            ordered = np.append(np.sort(size[rows]), np.nan)
            ranks = np.ceil(np.round(np.array(list(shares.values())) * len(ordered), 9)).astype(int)
            lines[name] = [self.predicted[rows].min(), self.predicted[rows].max()]
            lines[name] += [*ordered[ranks - 1], ordered[-2]]
        return pd.DataFrame.from_dict(lines, "index", columns=["from", "to", *shares, "worst"])

    def by_class(self) -> pd.DataFrame:
        """For each class against the rest: its held-out rows, and the AUC."""
        lines = {}
        for label in self.classes if self.positive is None else [self.positive]:
            actual = self.cases.y == label
            lines[label] = [actual.sum(), np.nan, np.nan, np.nan]
            if min(actual.sum(), (~actual).sum()) >= 2:
                score = self.predicted[label].to_numpy()
                auc = pe.evaluate(actual, score, loss="auc", **self.cases.for_intervals)
                lines[label][1:] = auc.estimate, auc.low, auc.high
        return pd.DataFrame.from_dict(lines, "index", columns=["events", "auc", "low", "high"])

    def thresholds(self) -> pd.DataFrame:
        """Sensitivity, PPV and specificity if rows are flagged from each probability upwards."""
        lines = []
        for label in self.classes if self.positive is None else [self.positive]:
            actual, chance = self.cases.y == label, self.predicted[label].to_numpy()
            cuts = _THRESHOLDS[actual.mean() / 4 <= _THRESHOLDS]
            cuts = cuts if self.positive is not None else np.array([0.2, 0.5, 0.8])
            for cut in cuts if actual.any() else []:
                flagged = chance >= cut
                lines.append([
                    label, cut, flagged.sum(), (flagged & actual).sum(),
                    *self.share(flagged, actual), *self.share(actual, flagged),
                    *self.share(~flagged, ~actual),
                ])  # fmt: skip
                if not flagged.any():
                    break
        rates = [
            r + end for r in ("sensitivity", "ppv", "specificity") for end in ("", "_low", "_high")
        ]
        return pd.DataFrame(lines, columns=["class", "threshold", "flagged", "found", *rates])


def _miss(y: Floats, predicted: Floats) -> Floats:
    return y - predicted


def _in_parts(values: Floats, count: int, weights: Floats | None = None) -> Any:
    """For each value, which of `count` parts of about equal weight it is in. Ties stay together."""
    place = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(place, weights)
    return ((sizes.cumsum() - sizes / 2) * count // sizes.sum()).astype(int)[place]


def _levels(column: pd.Series) -> pd.Categorical:
    """A column's commonest categories, its few numbers, or its quarters."""
    known = column.dropna()
    if column.dtype == object:
        common = known.value_counts().index[:MOST_LEVELS]
        names, order = known.where(known.isin(common), "(the others)"), [*common, "(the others)"]
    else:
        few = known.nunique() <= MOST_LEVELS
        parts = known.groupby(known if few else _in_parts(known.to_numpy(), 4))
        order = _spans(parts.agg(["min", "max"]).to_numpy())
        names = pd.Series(np.array(order, object)[parts.ngroup()], known.index)
    every = list(dict.fromkeys([*order, "(missing)"]))
    return pd.Categorical(
        names.reindex(column.index, fill_value="(missing)"), every
    ).remove_unused_categories()


def _spans(ends: Floats) -> list[str]:
    """Ranges in words, with as few digits as tell them apart."""
    for digits in (3, 5, 8, 17, 400):
        places = max(digits - len(f"{abs(ends).max(initial=0):.0f}".lstrip("0")), 0)
        shown = [[np.format_float_positional(x, places, trim="-") for x in pair] for pair in ends]
        if len({low for low, _ in shown}) == len(shown):
            break
    return [" to ".join(dict.fromkeys(pair)) for pair in shown]


def alone(cases: Cases, names: list[str], known: list[str], judge: Judge) -> pd.Series:
    """The skill of each predictor by itself: of a small tree or, for a number, of a line.

    In a forecast the `known` history is given too, and the skill is over that of the history.
    """
    rarer = pd.Series(cases.y).value_counts(normalize=True).iloc[1] if judge.classes else 1
    enough = max(5_000, round(200 / rarer))  # a sample will do, if it holds enough events
    cases = cases.take(
        np.sort(np.random.default_rng(judge.seed).permutation(len(cases.y))[:enough])
    )
    y = pd.factorize(cases.y)[0] if judge.classes else cases.y
    Tree = DecisionTreeClassifier if judge.classes else DecisionTreeRegressor
    tree = Tree(max_leaf_nodes=16, min_samples_leaf=5, random_state=0)
    history = cases.X[known].to_numpy(float)

    def error(columns: Floats, straight: bool) -> float:
        X = np.column_stack([columns, history])
        models = [tree, LinearRegression()] if straight and not judge.classes else [tree]
        return min(
            pe.cross_validate(
                model, X, y, folds=min(3, judge.design.inner), loss=judge.loss, rng=judge.seed,
                stratify=False, **cases.for_folds,
            ).estimate
            for model in models
        )  # fmt: skip

    without, skills = error(np.zeros(len(y)), straight=True), {}
    for name, column in cases.X[names].items():
        if column.dtype == object:
            common = column.value_counts().index[:30]
            columns = np.column_stack([column.isna(), *(column == level for level in common)])
        else:
            columns = np.column_stack([column.isna(), column.fillna(0)])
        skills[name] = 1 - error(columns, column.dtype != object) / without if without else np.nan
    return pd.Series(skills, dtype=float, name="skill").sort_values(ascending=False, kind="stable")
