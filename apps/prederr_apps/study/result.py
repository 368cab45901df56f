"""What a study found."""

from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.findings import HeldOut
from prederr_apps.study.fitted import Fitted
from prederr_apps.study.reading import Source


@dataclass(frozen=True, repr=False, eq=False)
class Study:
    """A chosen model, an honest estimate of its error, and the report on both.

    It prints as the report's summary.

    Attributes
    ----------
    estimate, low, high
        The error of the delivered model, with its 95% interval.
    loss
        What that error is: "squared" (the mean squared error) or "brier".
    baseline, baseline_error, skill
        The best rule that uses no predictor, its error, and 1 − estimate / baseline_error.
    versus
        The model against the baseline on the same held-out rows, as `difference` gives it.
    winner, model
        The name of the chosen candidate, and its fit.
    candidates, baselines
        The errors that the choice was made by, and each simple rule's held-out error.
    alone
        Each predictor's skill by itself.
    predictions
        The held-out rows: `y`, and `predicted` or a column such as `p_Yes` for each class.
    calibration, subgroups, misses, classes, thresholds
        The report's other tables. `subgroups` has one for each column shown. `misses` is for a
        number, the last two are for classes, and those that do not apply are None.
    data
        The table that was studied.
    """

    loss: str
    estimate: float
    low: float
    high: float
    baseline: str
    baseline_error: float
    skill: float
    versus: Any
    winner: str
    model: Any
    candidates: pd.Series
    baselines: pd.Series
    alone: pd.Series
    predictions: pd.DataFrame
    calibration: pd.DataFrame
    subgroups: dict[str, pd.DataFrame]
    misses: pd.DataFrame | None
    classes: pd.DataFrame | None
    thresholds: pd.DataFrame | None
    data: CheckedTable
    _held_out: HeldOut = field(repr=False)
    _fitted: Fitted = field(repr=False)
    _trained_on: int = field(repr=False)
    _standard: bool = field(repr=False)  # whether the candidates were our own

    def predict(self, new: Source) -> pd.Series:
        """A number, or the likeliest class, for each row of a data frame or a file.

        For a forecast the rows need their time, and their subject in a panel. Each is predicted
        from the outcomes before it: the table's, any that `new` holds, and else earlier forecasts.
        """
        found = self._fitted.predict(new)
        best = found.iloc[:, 0] if self.data.task == "regression" else found.idxmax(axis=1)
        return best.rename(self.data.y.name)

    def predict_proba(self, new: Source) -> pd.DataFrame:
        """The probabilities for new rows, with a column for each class."""
        if self.data.task == "regression":
            raise ValueError("This study predicts a number, so it has no probabilities.")
        return self._fitted.predict(new)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report, as one HTML file that needs nothing else."""
        from prederr_apps.study import page

        path = Path(path).expanduser()
        page.check_path(path)
        path.write_text(page.report(self), encoding="utf-8")

    def __repr__(self) -> str:
        from prederr_apps.study import wording

        return wording.as_plain_text(self)

    def _repr_html_(self) -> str:
        from prederr_apps.study import page

        return page.summary(self)
