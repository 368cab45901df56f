"""The model that a study delivers, with what it needs to read new rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.history import History
from prederr_apps.study.judging import Judge, outcomes
from prederr_apps.study.reading import Source


def with_history(
    X: pd.DataFrame, history: History, time: pd.Series, groups: pd.Series | None
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The predictors and what was known before each row, and the columns of each simple rule."""
    columns: dict[str, Any] = {}
    rules = {}
    for rule, values in history.before(time, groups).items():
        # A table's own names never start with a space, so these cannot clash with them.
        rules[rule] = [f" {rule} {k}" for k in range(values.shape[1])]
        columns.update(zip(rules[rule], values.T, strict=True))
    return X.assign(**columns), rules


@dataclass(frozen=True, eq=False)
class Fitted:
    model: Any
    data: CheckedTable
    judge: Judge
    history: History | None

    def predict(self, new: Source) -> pd.DataFrame:
        """A column of predictions, or of probabilities for each class."""
        if self.history is None:
            return self._apply(self.data.predictors(new))
        data, history = self.data, self.history
        rows = data._series(new)
        time = rows[data.time.name]  # type: ignore[union-attr]
        groups = None if data.groups is None else rows[data.groups.name]
        inputs.vector(time, "The time")
        if groups is not None:
            inputs.vector(groups, "The group")

        def part(flags: Any) -> tuple[pd.Series, pd.Series | None]:
            return time[flags], None if groups is None else groups[flags]

        def forecast(flags: Any) -> pd.DataFrame:
            return self._apply(
                with_history(rows.loc[flags, list(data.X)], history, *part(flags))[0]
            )

        y = rows.get(data.y.name, pd.Series(np.nan, rows.index))
        later = (time > data.time.max()).to_numpy()  # type: ignore[union-attr]
        if (known := later & y.notna().to_numpy()).any():
            history = history.plus(outcomes(y[known], self.judge.classes), *part(known))
        # Where an outcome is not known yet, its forecast stands in for it at the times after.
        for when in np.unique(time[later & ~known & (time < time.max())]):
            unknown = ~known & (time == when).to_numpy()
            history = history.plus(forecast(unknown).to_numpy(), *part(unknown))
        return forecast(np.ones(len(rows), bool))

    def _apply(self, X: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(self.judge.predict(self.model, X)).set_axis(X.index)
