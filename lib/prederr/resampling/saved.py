"""The door for saved predictions, which come with no model to say what they are."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prederr import inputs
from prederr.metrics.dependence import repeated_cases
from prederr.metrics.forecasts import by_class, is_table
from prederr.resampling.data import Data, gather
from prederr.resampling.kinds import response
from prederr.resampling.own_losses import find
from prederr.resampling.scoring import Loss, Scorer, settle
from prederr.resampling.table import Metric

Checked = tuple[NDArray[Any], Scorer, list[NDArray[Any]]]  # y, the loss and the predictions


def prepare_saved(
    y: Any, loss: Loss, positive: Hashable, groups: Any = None, time: Any = None, by: Any = None,
    **saved: Any,
) -> tuple[Data, Scorer, list[NDArray[Any]]]:  # fmt: skip
    """Check y against each named set of predictions. Gives the data, the loss and those sets."""
    inputs.same_rows(y=y, **saved, groups=groups, time=time, by=by)
    if groups is None and time is None:
        groups = repeated_cases(y)
    n = len(inputs.vector(y, "y"))
    data = gather(np.empty((n, 0)), y, groups, time)
    saved = {name: np.full(n, each) if np.ndim(each) == 0 else each for name, each in saved.items()}

    metric = find(loss, None)
    if metric.takes == "numbers" and not _holds_classes(data.y, metric, positive, saved):
        y = inputs.numbers(y, "y")
        score = settle(loss, y, classifier=False)
        predictions = [inputs.numbers(each, name) for name, each in saved.items()]
    elif metric.takes in ("numbers", "labels"):
        y, score, predictions = _labels(response(y, True), saved, loss, positive)
    else:
        y, score, predictions = _forecasts(response(y, True), saved, loss, positive, metric)
    return replace(data, y=y), score, predictions


def _holds_classes(y: NDArray[Any], metric: Metric, positive: Hashable, saved: Any) -> bool:
    """Whether y is to be read as classes, under a metric that could take numbers."""
    said_so = y.dtype == object or positive is not None
    if metric.low < 0:  # the caller's own may be for either kind
        two_valued = not metric.per_row and len(pd.unique(y)) <= 2
        return said_so or (two_valued and all(np.isin(each, y).all() for each in saved.values()))
    # If some of y are numbers, the check for numbers will name the slip among them.
    if positive is not None or (said_so and pd.isna(pd.to_numeric(y, errors="coerce")).all()):
        raise ValueError(
            f"{metric.name} is a loss for numbers, but y holds classes. Name the loss, such as "
            "loss='zero_one' for labels or loss='brier' for probabilities."
        )
    return False


def _labels(y: NDArray[Any], saved: dict[str, Any], loss: Loss, positive: Hashable) -> Checked:
    """Predicted classes. A table of probabilities predicts its likeliest class."""
    predictions = []
    for name, each in saved.items():
        if is_table(each):
            table = by_class(each, inputs.classes(y, name="y"), name)
            each = table.columns[table.to_numpy().argmax(axis=1)]
        predictions.append(inputs.labels(each, name))
    if y.dtype != bool and positive not in (None, 0) and all(p.dtype == bool for p in predictions):
        y, positive = inputs.is_positive(y, positive), None  # as from score >= threshold
    classes = inputs.shared_classes(y, *predictions)
    if len(classes) == 1:  # the other class did not turn up, and any name will do for it
        y = y == 1 if positive is None else inputs.is_positive(y, positive)
        predictions, classes, positive = [y] * len(saved), [False, True], None
    return y, settle(loss, inputs.vector(classes, "y"), True, positive), predictions


def _forecasts(
    y: NDArray[Any], saved: dict[str, Any], loss: Loss, positive: Hashable, metric: Metric
) -> Checked:
    """Probabilities or scores of the positive class, or tables of probabilities."""
    classes = inputs.classes(y, name="y")
    tables = {name: by_class(each, classes, name) for name, each in saved.items() if is_table(each)}
    classes = sorted(set(classes).union(*tables.values()))
    if len(tables) < len(saved):
        positive = inputs.positive_class(classes, positive)
    if len(classes) == 1 or (not tables and (metric.per_row or metric.two_classes)):
        y, classes, positive = y == positive, [False, True], True  # which is quicker to score
    score = settle(loss, inputs.vector(classes, "y"), True, positive)
    positive_is_last = positive == classes[-1]

    predictions = []
    for name, each in saved.items():
        if name in tables:
            table = tables[name].reindex(columns=classes, fill_value=0.0)
            predicted = score.from_probabilities(table.to_numpy())
        elif metric.takes == "probabilities":
            p = inputs.probabilities(each, name)
            predicted = np.column_stack([1 - p, p] if positive_is_last else [p, 1 - p])
        else:
            predicted = inputs.numbers(each, name)
            if not score.metric.two_classes and not positive_is_last:
                predicted = -predicted  # a scorer wants a score that rises with the last class
        predictions.append(predicted)
    return y, score, predictions
