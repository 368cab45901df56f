"""Fit many small samples in one numpy call, by stacking those that have the same size."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from prederr.inputs import Floats
from prederr.resampling.routes import Splits

STACK_SIZE = 2**18  # numbers, which is few enough to stay in the processor's cache


def in_stacks(
    predict: Callable[..., Floats], X: Floats, y: Floats, width: int, splits: Splits
) -> list[Floats]:
    """Each split's predictions, from ``predict(training X, training y, test X)``.

    Its arguments and its result have a first axis for the samples. It needs about `width`
    numbers of memory for each row.
    """
    by_size = defaultdict(list)
    predictions: dict[int, Floats] = {}
    for i, (train, test) in enumerate(splits):
        by_size[len(train), len(test)].append(i)
    for sizes, places in by_size.items():
        step = STACK_SIZE // (sum(sizes) * width) + 1
        for start in range(0, len(places), step):
            stack = places[start : start + step]
            train, test = map(np.array, zip(*(splits[i] for i in stack), strict=True))
            found = predict(X.take(train, axis=0), y[train], X.take(test, axis=0))
            predictions.update(zip(stack, found, strict=True))
    return [predictions[i] for i in range(len(splits))]
