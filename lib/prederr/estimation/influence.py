"""One value a row for any metric, so that one standard error and one interval serve them all.

For a loss the values are the losses. A metric of a whole set has none, so a row gets the set's
score plus its own influence on that score, as in the delta method. Either way the mean of the
values is the estimate, and their spread gives its standard error.
"""

from functools import partial
from typing import Any

import numpy as np

from prederr.inputs import Floats, Rows
from prederr.metrics.dependence import batches, members
from prederr.resampling import Scorer, codes

BLOCKS = 50  # how many times the jackknife calls a metric of which nothing else is known
CELLS = 400  # how many cells of a confusion matrix it will take one by one


def row_values(
    L: Scorer,
    y: Any,
    predictions: Any,
    fold: Rows | None = None,
    groups: Rows | None = None,
    time: Rows | None = None,
) -> Floats:
    """The value of each row, with a line for each set of predictions.

    Give each row's `fold` if different fits predicted them.
    """
    metric = L.metric
    if metric.influence:
        function = partial(metric.influence, fold=fold) if metric.by_fold else metric.influence
        return np.array([L.apply(function, y, predicted) for predicted in predictions])
    if metric.per_row:
        return np.array([L(y, predicted) for predicted in predictions])

    lines = []
    for predicted in predictions:
        influence = _by_cell(L, y, predicted)
        if influence is None:
            influence = _by_block(L, y, predicted, _blocks(L, y, predictions, groups, time))
        if metric.averaged and fold is not None:
            estimate = np.mean([L(y[rows], predicted[rows]) for rows in members(fold)])
        else:
            estimate = L(y, predicted)
        lines.append(estimate + influence)
    return np.array(lines)


def _by_cell(L: Scorer, y: Any, predicted: Any) -> Floats | None:
    """The jackknife for labels: the rows of one cell of the confusion matrix have one influence."""
    if L.metric.takes != "labels":
        return None
    pair = codes(y) * len(y) + codes(predicted)
    _, first, cell = np.unique(pair, return_index=True, return_inverse=True)
    if len(first) > CELLS:
        return None
    without = _without(L, y, predicted, first)[cell]
    return (len(y) - 1) * (without.mean() - without)


def _by_block(L: Scorer, y: Any, predicted: Any, blocks: list[Rows]) -> Floats:
    """The jackknife over blocks of rows. A block's first row carries all of its influence."""
    influence, B = np.zeros(len(y)), len(blocks)
    if B > 1:
        without = _without(L, y, predicted, blocks)
        influence[[rows[0] for rows in blocks]] = (without.mean() - without) * (B - 1) / B * len(y)
    return influence


def _without(L: Scorer, y: Any, predicted: Any, parts: Any) -> Floats:
    """The metric without each of these parts in turn."""
    values = np.array([L(np.delete(y, rows), np.delete(predicted, rows, 0)) for rows in parts])
    if np.isinf(values).any():
        raise ValueError(f"{L.name} is infinite on these rows, or on most of them.")
    return values


def _blocks(
    L: Scorer, y: Any, predictions: Any, groups: Rows | None, time: Rows | None
) -> list[Rows]:
    """Share the independent units among the blocks, in a way that ignores the rows' order."""
    if groups is not None and time is not None:
        raise ValueError(
            f"{L.name} has no value for each row, so its interval can allow for groups= or "
            "time=, but not both. Name a metric from the library's table."
        )
    units = groups if time is None else batches(time)
    if units is None:  # number the rows by what they hold
        values: Any = np.reshape(predictions, (len(predictions), len(y), -1))
        keys = [y, *np.hstack(values).T]
        if L.metric.takes != "labels":  # first by a key that no coding of the classes changes
            keys.append(np.abs(values).max(axis=2).sum(axis=0))
        units = np.lexsort(list(map(codes, keys))).argsort()
    units = codes(units)
    return members(np.random.default_rng(0).permutation(units.max() + 1)[units] % BLOCKS)
