"""The result of a study: its findings, its predictions for new rows, and its report."""

from os import PathLike
from pathlib import Path

import pandas as pd

from prederr_apps.study import page, saving
from prederr_apps.study.cases import predict
from prederr_apps.study.findings import Findings
from prederr_apps.study.forecasting import forecast
from prederr_apps.study.reading import Source


class Study(Findings):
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
    importance
        Permutation importance. For each predictor, the rise in held-out loss when its column is
        shuffled: an `estimate`, with its 95% interval from `low` to `high`. Largest first.
    alone
        Each predictor's skill by itself, which can reveal leakage. Only the 100 most important
        are tried.
    predictions
        The held-out rows: `y`, and `predicted` or a column such as `p_Yes` for each class.
    calibration, subgroups, misses, classes, thresholds
        The report's other tables. `subgroups` has one for each column shown. `misses`, the sizes
        of the errors, is for a number, and the last two are for classes. The others are None.
    data
        The table that was studied.
    """

    def predict(self, new: Source) -> pd.Series:
        """A number, or the likeliest class, for each row of a data frame or a file.

        For a forecast the rows need their time, and their subject in a panel. Each is predicted
        from the outcomes before it: the table's, any that `new` holds, and else earlier forecasts.
        """
        found = self._predict(new)
        best = found.iloc[:, 0] if self.data.task == "regression" else found.idxmax(axis=1)
        return best.rename(self.data.y.name)

    def predict_proba(self, new: Source) -> pd.DataFrame:
        """The probabilities for new rows, with a column for each class."""
        if self.data.task == "regression":
            raise ValueError("This study predicts a number, so it has no probabilities.")
        return self._predict(new)

    def _predict(self, new: Source) -> pd.DataFrame:
        if self._history:
            return forecast(self.model, self.data, self._history, new)
        return predict(self.model, self.data.predictors(new), self.data._classes)

    def to_frame(self) -> pd.DataFrame:
        """The error, the baseline and the winner, as one row."""
        names = ["loss", "estimate", "low", "high", "baseline", "baseline_error", "skill", "winner"]
        return pd.DataFrame({name: [getattr(self, name)] for name in names})

    def save(self, path: str | PathLike[str]) -> None:
        """Write the report, as one HTML file that needs nothing else."""
        path = Path(path).expanduser()
        saving.check_report(path)
        saving.write(path, page.report(self))

    def __repr__(self) -> str:
        return page.summary(self)
