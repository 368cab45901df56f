"""Rows of the table, with everything that fitting and judging need to know of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import prederr as pe


@dataclass(frozen=True, eq=False)
class Cases:
    """`X` is indexed by the rows' positions in the table. A regression has no `classes`."""

    X: pd.DataFrame
    y: Any
    groups: Any
    time: Any
    classes: list[Any]

    @property
    def rows(self) -> Any:
        return self.X.index.to_numpy()

    @property
    def loss(self) -> str:
        return "brier" if self.classes else "squared"

    @property
    def for_folds(self) -> dict[str, Any]:
        """A panel's folds go by time alone: the forecast is for the subjects that it has."""
        return {"groups": self.groups} if self.time is None else {"time": self.time}

    def take(self, rows: Any) -> "Cases":
        y, groups, time = (None if v is None else v[rows] for v in (self.y, self.groups, self.time))
        return Cases(self.X.iloc[rows], y, groups, time, self.classes)

    def sample(self, size: int, seed: int) -> "Cases":
        """This many rows at random, or up to five times as many if a class is rare."""
        if self.classes:
            others = 1 - pd.Series(self.y).value_counts(normalize=True).max()
            size = round(size / np.clip(20 * others, 0.2, 1))
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self.y))[:size]))

    def evaluate(self, y: Any, predicted: Any, loss: Any, by: Any = None) -> Any:
        """`pe.evaluate`, with an interval that allows for these rows' groups and times."""
        return pe.evaluate(y, predicted, loss=loss, by=by, groups=self.groups, time=self.time)


def residual(y: Any, predicted: Any) -> Any:
    """As a loss, this gives an interval for any mean."""
    return y - predicted


def predict(model: Any, X: pd.DataFrame, classes: list[Any]) -> pd.DataFrame:
    """A column of predictions, or of probabilities for each class."""
    if not classes:
        return pd.DataFrame({"predicted": np.ravel(model.predict(X))}, X.index)
    chances = pd.DataFrame(model.predict_proba(X), X.index, model.classes_)
    return chances.reindex(columns=classes, fill_value=0.0)
