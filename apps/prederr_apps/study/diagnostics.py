"""How the model goes wrong, as tables made from its held-out predictions."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from prederr.inputs import Flags, Floats
from prederr_apps.study.cases import Cases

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
        """Whether the positive class came, or of many the likeliest, and its probability."""
        y, predicted = self.cases.y, self.predicted
        if self.positive is not None:
            return y == self.positive, predicted[self.positive].to_numpy()
        return y == predicted.idxmax(axis=1).to_numpy(), predicted.max(axis=1).to_numpy()

    def calibration(self) -> pd.DataFrame:
        """How often the class came, in bins of similar probabilities."""
        happened, chance = self.outcome()
        bins = _in_parts(chance, np.clip(len(chance) // 30, 3, 10))
        table = self._shares(bins, happened).rename(columns={"estimate": "observed"})
        return table.assign(predicted=pd.Series(chance).groupby(bins).mean())

    def subgroups(self, name: str) -> pd.DataFrame:
        """The model's error and the baseline's, at each level of a column."""
        y, loss, levels = self.cases.y, self.cases.loss, _levels(self.cases.X[name])
        table = self._by(levels.codes, y, self.predicted, loss)
        table["baseline"] = self._by(levels.codes, y, self.baseline, loss)["estimate"]
        # Where the rarer outcome never came, the losses show nothing of what it would cost.
        happened = self.outcome()[0] if self.cases.classes else y
        one_sided = pd.Series(happened).groupby(levels.codes).nunique() == 1
        table.loc[one_sided | (table["n"] < LEAST_IN_SUBGROUP), ["low", "high"]] = np.nan
        return table.set_axis(levels.categories)

    def error_sizes(self) -> pd.DataFrame:
        """The absolute error that each share of the rows stays within."""
        shares = {"half": 10, "8 in 10": 16, "9 in 10": 18, "19 in 20": 19}  # in twentieths
        # As in a conformal interval: a new error is as likely to take any of m + 1 ranks.
        ordered = [*np.sort(abs(self.cases.y - self.predicted)), np.nan]
        bounds = {name: ordered[ceil(k * len(ordered) / 20) - 1] for name, k in shares.items()}
        return pd.DataFrame(bounds, ["all"]).assign(worst=ordered[-2])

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


def _in_parts(values: Any, count: int) -> Any:
    """For each value, which of `count` parts of about equal size it is in. Ties stay together."""
    return ((rankdata(values) - 0.5) * count // len(values)).astype(int)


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
