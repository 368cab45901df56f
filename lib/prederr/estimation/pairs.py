"""The fits that each leave out two folds, on which `cv_interval` and `compare` both rest."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from prederr.inputs import Rows
from prederr.resampling import Fits


def without_pairs(
    fits: Fits, partitions: list[Rows], K: int, alone: bool
) -> Iterator[NDArray[Any]]:
    """A table of predictions for each partition, which gives each row one of K folds.

    table[j, i] is the prediction of row i by the fit that lacks both its own fold and fold j.
    One fit serves both of its folds. The entries where j is the row's own fold are filled only
    if each fold is also left out `alone`.
    """
    first, second = np.triu_indices(K, 0 if alone else 1)
    pairs = list(zip(first, second, strict=True))
    held_out = ((fold == j) | (fold == k) for fold in partitions for j, k in pairs)
    splits = ((np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out)
    results = fits.over(splits, len(partitions) * len(pairs))
    for fold in partitions:
        done = list(islice(results, len(pairs)))
        tests = [test for (_, test), _ in done]
        rows, predicted = np.concatenate(tests), np.concatenate([each for _, each in done])
        other_fold = np.repeat(first + second, list(map(len, tests))) - fold[rows]
        table = np.empty_like(predicted, shape=(K, len(fold), *predicted.shape[1:]))
        table[other_fold, rows] = predicted
        yield table
