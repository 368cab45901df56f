"""What a forecaster knows at each time: the subject's last value, last season's, and its mean."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from prederr.inputs import Floats, Rows
from prederr_apps.study.cells import as_objects, as_words

LAST, SEASON, MEAN = "the last value", "the value a season earlier", "the subject's own mean"
_DAYS = {"second": 1 / 86_400, "minute": 1 / 1_440, "hour": 1 / 24, "day": 1.0, "week": 7.0}
_DAYS |= {"month": 30.44, "quarter": 91.31, "year": 365.25}
_LEVELS = ["time", "subject", "local"]
_USUAL_SEASONS = (4, 7, 12, 24, 52)  # in steps, for times that are plain numbers


def _clock(time: pd.Series) -> Floats:
    """Times as numbers, and dates as days."""
    if time.dtype.kind == "M":
        time = (time - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return time.to_numpy(float)


def occasions(time: pd.Series, local: pd.Series, groups: pd.Series | None) -> pd.MultiIndex:
    """Each row's time, its subject, and its time on the local clock."""
    subject = np.zeros(len(time)) if groups is None else as_objects(as_words(groups)).to_numpy()
    return pd.MultiIndex.from_arrays([_clock(time), subject, _clock(local)], names=_LEVELS)


@dataclass(frozen=True, eq=False)
class History:
    """The outcomes so far, with a row for each time and subject.

    An outcome is a number, or a 0 or 1 for each class. Rows that share a time and a subject count
    by their mean. `step` and `season` are in days if the times are dates.
    """

    outcomes: pd.DataFrame
    dated: bool
    step: float = 1.0
    season: float | None = None

    @classmethod
    def of(cls, outcomes: Floats, rows: pd.Index, dated: bool, training: Rows) -> "History":
        """The history of these `occasions`, with its season chosen from the `training` rows."""
        known = pd.DataFrame(outcomes, rows).groupby(_LEVELS).mean()
        when = known.index.to_frame(index=False)
        steps = when.groupby("subject")["time"].diff().dropna()
        step = np.median(steps if len(steps) else np.diff(when["time"].unique()))
        early = cls(known.loc[: rows[training].get_level_values("time").max()], dated, step)
        return cls(known, dated, step, early._best_season())

    def plus(self, outcomes: Floats, rows: pd.Index) -> "History":
        both = pd.concat([self.outcomes, pd.DataFrame(outcomes, rows)])
        return replace(self, outcomes=both.groupby(_LEVELS).mean())

    def before(self, rows: pd.Index) -> dict[str, Floats]:
        """What each simple rule says for each row, from strictly earlier times alone."""
        known = self.outcomes
        by_time = known.groupby("time").agg("sum").cumsum()
        running = by_time.div(known.groupby("time").size().cumsum(), axis=0).to_numpy()
        # A subject with no past gets the mean of everyone's.
        earlier = np.searchsorted(by_time.index, rows.get_level_values("time")) - 1
        everyone = running[np.maximum(earlier, 0)]
        rules = {LAST: _or(self._look_up(known, rows), everyone)}
        if self.season is not None:
            rules[SEASON] = _or(self._look_up(known, rows, self.season), rules[LAST])
        if (by_subject := known.groupby("subject")).ngroups > 1:
            means = by_subject.cumsum().div(by_subject.cumcount() + 1, axis=0)
            rules[MEAN] = _or(self._look_up(means, rows), everyone)
        return rules

    def added_to(
        self, X: pd.DataFrame, rows: pd.Index
    ) -> tuple[pd.DataFrame, dict[str, list[str]]]:
        """The predictors and what was known before each row, and the columns of each rule."""
        X, rules = X.copy(), {}
        for rule, values in self.before(rows).items():
            # A table's own names never start with a space, so these cannot clash with them.
            rules[rule] = [f" {rule} {k}" for k in range(values.shape[1])]
            X[rules[rule]] = values
        return X, rules

    def _look_up(self, values: pd.DataFrame, rows: pd.Index, lag: float = 0) -> Floats:
        """The same subject's values `lag` before each row or, with no lag, the latest before it."""
        asked, on = rows.to_frame(index=False), "time"
        how: dict[str, Any] = {"allow_exact_matches": False}
        if lag:  # seasons follow the local clock and the calendar
            on, how = "local", {"direction": "nearest", "tolerance": self.step / 2}
            if self.dated and lag == _DAYS["year"]:
                asked[on] = _clock(pd.to_datetime(asked[on], unit="D") - pd.DateOffset(years=1))
            else:
                asked[on] -= lag
        asked = asked.sort_values(on)
        found = pd.merge_asof(
            asked, values.reset_index().sort_values(on), on=on, by="subject", **how
        )
        return found[values.columns].to_numpy(float)[np.argsort(asked.index)]

    def _best_season(self) -> float | None:
        """Of the usual seasons that have come round twice, the one that repeats best."""
        known = self.outcomes
        span = np.ptp(known.index.get_level_values("time"))

        def error(lag: float) -> float:
            squares = (known.to_numpy() - self._look_up(known, known.index, lag)) ** 2
            return np.inf if np.isnan(squares).mean() > 0.6 else float(np.nanmean(squares))

        if self.dated:
            seasons = [_DAYS[unit] for unit in ("day", "week", "year")]
        else:  # nothing says what a step is, so a season has to show itself
            seasons = [steps * self.step for steps in _USUAL_SEASONS]
            seasons = [lag for lag in seasons if error(lag) < 0.9 * error(lag - self.step)]
        errors = {lag: error(lag) for lag in seasons if 1.5 * self.step < lag <= span / 2}
        return min(
            (lag for lag in errors if errors[lag] < np.inf), key=errors.__getitem__, default=None
        )

    def in_words(self, length: float) -> str:
        """A length of time, such as "1 month" or "12 steps"."""
        count, unit = length / self.step, "step"
        if self.dated:
            fitting = [name for name, days in _DAYS.items() if length >= 0.9 * days]
            unit = fitting[-1] if fitting else "second"
            count = round(length / _DAYS[unit], 0 if _DAYS[unit] > 7 else 1)
        return f"{count:.3g} {unit}{'' if np.isclose(count, 1) else 's'}"


def _or(values: Floats, otherwise: Floats) -> Floats:
    return np.where(np.isnan(values), otherwise, values)
