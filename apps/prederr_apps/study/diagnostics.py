"""How the model goes wrong, as tables made from its held-out predictions."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from prederr.inputs import Flags, Floats
from prederr_apps.study.cases import Cases, residual

MOST_LEVELS, LEAST_IN_SUBGROUP = 8, 20
_INTERVAL = ["estimate", "low", "high"]
_THRESHOLDS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9])


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The rows that were judged, with the model's and the baseline's predictions of them.

    Predictions are numbers, or a frame with a column for each class.
    """

    cases: Cases
    predicted: Any
    baseline: Any
    positive: Any

    @property
    def _labels(self) -> list[Any]:
        return self.cases.classes if self.positive is None else [self.positive]

    def _by(self, part: Any, y: Any, predicted: Any, loss: Any) -> pd.DataFrame:
        """A line for each part of the rows: `n`, and an `estimate` from `low` to `high`."""
        return self.cases.evaluate(y, predicted, loss, part).table[["n", *_INTERVAL]]

    def _shares(self, part: Any, flags: Flags) -> pd.DataFrame:
        return self._by(part, flags.astype(int), np.ones(len(flags), int), "accuracy")

    def share(self, flags: Flags, among: Flags) -> list[float]:
        """The share of some rows that are flagged, with its interval."""
        return self._shares(among.astype(int), flags).reindex([1]).loc[1, _INTERVAL].tolist()

    def outcome(self) -> tuple[Any, Floats]:
        """What happened and what was predicted. With many classes: whether the likeliest came."""
        y, predicted = self.cases.y, self.predicted
        if not self.cases.classes:
            return y, predicted
        if self.positive is not None:
            return y == self.positive, predicted[self.positive].to_numpy()
        return y == predicted.idxmax(axis=1).to_numpy(), predicted.max(axis=1).to_numpy()

    def calibration(self) -> pd.DataFrame:
        """What happened in groups of similar predictions."""
        y, forecast = self.outcome()
        if self.cases.classes:  # probabilities near 0 or 1 need many rows to show a fault
            parts = np.clip(min(y.sum(), (~y).sum()) // 4, 3, 10)
            group = _in_parts(forecast, parts, forecast * (1 - forecast) + 1e-9)
        else:
            group = _in_parts(forecast, np.clip(len(y) // 15, 3, 10))
        mean = pd.Series(forecast).groupby(group).mean()
        if self.cases.classes:
            table = self._shares(group, y)
        else:  # an interval for the mean residual is free of the spread of the group's predictions
            table = self._by(group, y, forecast, residual)
            table[_INTERVAL] = table[_INTERVAL].add(mean, axis=0)
        table.insert(1, "predicted", mean)
        return table.rename(columns={"estimate": "observed"}).reset_index(drop=True)

    def subgroups(self, name: str) -> pd.DataFrame:
        """The model's error, the baseline's and the mean outcome, at each level of a column."""
        y, loss, levels = self.cases.y, self.cases.loss, _levels(self.cases.X[name])
        happened, forecast = self.outcome()
        table = self._by(levels.codes, y, self.predicted, loss)
        table["baseline"] = self._by(levels.codes, y, self.baseline, loss)["estimate"]
        means = pd.DataFrame({"predicted": forecast, "observed": happened}).groupby(levels.codes)
        table = table.join(means.mean()).set_axis(levels.categories)
        # Where the rarer outcome never came, the losses show nothing of what it would cost.
        one_sided = table["observed"].isin([0, 1]) & bool(self.cases.classes)
        table.loc[one_sided | (table["n"] < LEAST_IN_SUBGROUP), ["low", "high"]] = np.nan
        return table

    def error_sizes(self) -> pd.DataFrame:
        """The absolute error that a share of rows stay within, overall and by thirds."""
        size, third = abs(self.cases.y - self.predicted), _in_parts(self.predicted, 3)
        parts = {"all": np.ones(len(size), bool)}
        if len(size) >= 90 and len(set(third)) == 3:
            parts |= {name: third == k for k, name in enumerate(["lowest", "middle", "highest"])}
        shares = {"half": 10, "8 in 10": 16, "9 in 10": 18, "19 in 20": 19}  # in twentieths
        lines = {}
        for name, rows in parts.items():
            # As in a conformal interval: a new error is as likely to take any of m + 1 ranks.
            ordered = [*np.sort(size[rows]), np.nan]
            bounds = [ordered[ceil(share * len(ordered) / 20) - 1] for share in shares.values()]
            lines[name] = [
                min(self.predicted[rows]),
                max(self.predicted[rows]),
                *bounds,
                ordered[-2],
            ]
        return pd.DataFrame.from_dict(lines, "index", columns=["from", "to", *shares, "worst"])

    def by_class(self) -> pd.DataFrame:
        """For each class against the rest: its held-out rows, and the AUC."""
        lines = {}
        for label in self._labels:
            actual = self.cases.y == label
            lines[label] = [actual.sum(), np.nan, np.nan, np.nan]
            if min(actual.sum(), (~actual).sum()) >= 2:
                auc = self.cases.evaluate(actual, self.predicted[label].to_numpy(), "auc")
                lines[label][1:] = auc.estimate, auc.low, auc.high
        return pd.DataFrame.from_dict(lines, "index", columns=["events", "auc", "low", "high"])

    def thresholds(self) -> pd.DataFrame:
        """Sensitivity, PPV and specificity if rows are flagged from each probability upwards."""
        lines = []
        for label in self._labels:
            actual, chance = self.cases.y == label, self.predicted[label].to_numpy()
            useful = _THRESHOLDS[actual.mean() / 4 <= _THRESHOLDS]
            for cut in [0.2, 0.5, 0.8] if self.positive is None else useful:
                if actual.any() and (flagged := chance >= cut).any():
                    lines.append([
                        label, cut, flagged.sum(), (flagged & actual).sum(),
                        *self.share(flagged, actual), *self.share(actual, flagged),
                        *self.share(~flagged, ~actual),
                    ])  # fmt: skip
        rates = [
            r + end for r in ("sensitivity", "ppv", "specificity") for end in ("", "_low", "_high")
        ]
        return pd.DataFrame(lines, columns=["class", "threshold", "flagged", "found", *rates])


def _in_parts(values: Floats, count: int, weights: Floats | None = None) -> Any:
    """For each value, which of `count` parts of about equal weight it is in. Ties stay together."""
    place = np.unique(values, return_inverse=True)[1]
    sizes = np.bincount(place, weights)
    return ((sizes.cumsum() - sizes / 2) * count // sizes.sum()).astype(int)[place]


def _levels(column: pd.Series) -> pd.Categorical:
    """A column's commonest categories, its few numbers, or its quarters."""
    known = column.dropna().sort_values()
    if column.dtype == object:
        names = known.where(known.isin(known.value_counts().index[:MOST_LEVELS]), "(the others)")
    else:
        parts = known if known.nunique() <= MOST_LEVELS else _in_parts(known, 4)
        names = known.groupby(parts).transform(_span).astype(object)
    order = dict.fromkeys([*names.unique(), "(missing)"])
    names = names.reindex(column.index, fill_value="(missing)")
    return pd.Categorical(names, list(order)).remove_unused_categories()


def _span(values: pd.Series) -> str:
    ends = (f"{end:.0f}" if abs(end) >= 1_000 else f"{end:.4g}" for end in values.iloc[[0, -1]])
    return " to ".join(dict.fromkeys(ends))
