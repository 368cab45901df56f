"""Forecast new rows, each from the outcomes before it."""

from typing import Any

import numpy as np
import pandas as pd

from prederr_apps.study.cases import predict
from prederr_apps.study.history import History, occasions
from prederr_apps.study.preparing import outcomes
from prederr_apps.study.reading import LOCAL, Source


def forecast(model: Any, data: Any, history: History, new: Source) -> pd.DataFrame:
    """The predictions for new rows of `data`, a checked table with a time."""
    classes = data._classes
    rows = data._like(data._reader(new), forecast=True)
    X, time = rows[list(data.X)], rows[data.time.name]
    when = occasions(time, rows[LOCAL], None if data.groups is None else rows[data.groups.name])
    if when.to_frame().isna().any(axis=None):
        raise ValueError("Each new row needs its time, and in a panel its subject.")

    y = rows.get(data.y.name, pd.Series(np.nan, rows.index))
    later = (time > data.time.max()).to_numpy()
    if (known := later & y.notna().to_numpy()).any():
        history = history.plus(outcomes(y[known], classes), when[known])
    # Where an outcome is not known yet, its forecast stands in for it at the times after.
    for moment in np.unique(time[later & ~known & (time < time.max())]):
        now = ~known & (time == moment).to_numpy()
        predicted = predict(model, history.added_to(X[now], when[now])[0], classes)
        history = history.plus(predicted.to_numpy(), when[now])
    return predict(model, history.added_to(X, when)[0], classes)
