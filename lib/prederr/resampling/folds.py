"""Which rows each fit of a cross-validation trains on, and which it holds out."""

import warnings
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
from sklearn import model_selection

from prederr import inputs
from prederr.inputs import Rows
from prederr.resampling.data import Data, codes
from prederr.resampling.routes import Split

MOST_FITS = 10_000_000
MOST_REPEATS = 100_000

STRATIFIED = (
    model_selection.StratifiedKFold,
    model_selection.StratifiedGroupKFold,
    model_selection.RepeatedStratifiedKFold,
    model_selection.StratifiedShuffleSplit,
)


@dataclass(frozen=True, eq=False)
class Partition:
    """One repeat of a cross-validation of n rows, in which no row is held out twice.

    Attributes
    ----------
    rows, sizes
        The held-out rows of every fold, end to end, and how many each fold has.
    training
        The training rows of those folds that do not train on all the other rows.
    stratified
        Whether the folds were drawn at random within each class.
    """

    n: int
    rows: Rows
    sizes: Rows
    training: dict[int, Rows] = field(default_factory=dict)
    stratified: bool = False

    @classmethod
    def from_labels(cls, fold: Rows, stratified: bool = False) -> "Partition":
        """The folds 0, 1, 2, ... that a label for each row describes."""
        return cls(len(fold), fold.argsort(kind="stable"), np.bincount(fold), {}, stratified)

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[Split]:
        for k, test in enumerate(np.split(self.rows, self.sizes.cumsum()[:-1])):
            yield self.training[k] if k in self.training else others(self.n, test), test

    @property
    def fold(self) -> Rows:
        """The fold of each of `rows`."""
        return np.arange(len(self)).repeat(self.sizes)

    @property
    def training_sizes(self) -> Rows:
        """How many rows each fold's fit trains on."""
        sizes = self.n - self.sizes
        for k, train in self.training.items():
            sizes[k] = len(train)
        return sizes


class Folds:
    """The (training rows, held-out rows) of every fold of every repeat.

    Attributes
    ----------
    partitions, first
        Each repeat, and the first of them.
    rows, sizes
        The held-out rows of all their folds, end to end, and how many each fold has.
    """

    def __init__(self, *partitions: Partition) -> None:
        self.partitions = partitions
        self.first = first = partitions[0]
        self.rows = np.concatenate([each.rows for each in partitions])
        self.sizes = np.concatenate([each.sizes for each in partitions])
        self.leaves_one_out = len(self) == len(first) == first.n and not first.training

    def __len__(self) -> int:
        return len(self.sizes)

    def __iter__(self) -> Iterator[Split]:
        return chain(*self.partitions)


def make_folds(data: Data, folds: Any, repeats: int, stratify: bool, rng: Any) -> Folds:
    """Read any form of ``folds=``. The folds respect the groups, time and gap, or are refused."""
    repeats = inputs.count(repeats, "repeats", most=MOST_REPEATS)
    if isinstance(folds, model_selection.LeaveOneOut) and data.independent:
        folds = "loo"
    is_splitter = hasattr(folds, "get_n_splits") and not isinstance(folds, type)
    if not is_splitter and not np.iterable(folds):
        K = inputs.count(folds, "folds", least=2)
        _check_enough(data, K)
        if data.time is None:
            check_size(K * repeats, data.n * repeats)
            return _at_random(data, K, repeats, stratify, rng)
    if repeats > 1:
        raise ValueError(
            "Only folds drawn at random can be repeated. Give folds= a number and no time=, "
            "or leave repeats at 1."
        )
    if isinstance(folds, str):
        if folds != "loo":
            raise ValueError(f"folds is a number, 'loo', fold labels or a splitter, not {folds!r}.")
        _check_enough(data, 2)
        if data.time is None:
            return Folds(Partition.from_labels(data.units))
        folds = data.time.max() - data.gap
    if np.isscalar(folds):
        return _in_time_order(data, inputs.count(folds, "folds"))
    pairs = isinstance(folds, list | tuple) and {list, tuple} & set(map(type, folds))
    if pairs or isinstance(folds, Iterator) or is_splitter:
        return _from_splitter(data, model_selection.check_cv(folds), rng)
    return _from_labels(data, folds)


def check_size(fits: int, predictions: int) -> None:
    """Refuse, before it starts, work that is past the library's limits."""
    inputs.count(fits, "The number of fits", 0, MOST_FITS)
    inputs.count(predictions, "The number of predictions", 0, inputs.MOST_NUMBERS)


def others(n: int, rows: Any) -> Rows:
    """All of the n rows but these."""
    return np.delete(np.arange(n), rows)


# Folds that the library draws


def _check_enough(data: Data, K: int) -> None:
    available = data.units.max() + 1
    needed = K if data.time is None else K + 1 + data.gap
    if needed > available:
        gap = f" and a gap of {data.gap}" if data.gap else ""
        raise ValueError(
            f"{K} folds{gap} need at least {needed} {data.unit_name}, but there are "
            f"only {available}. Use fewer folds."
        )


def _at_random(data: Data, K: int, repeats: int, stratify: bool, rng: Any) -> Folds:
    strata = codes(data.y) if stratify else None
    partitions = []
    for repeat in range(repeats):
        if repeat == 1:  # with a stream of their own, more repeats leave the fits' seeds unchanged
            rng = np.random.default_rng(rng.integers(2**63))
        partitions.append(Partition.from_labels(assign_folds(data.units, K, strata, rng), stratify))
    return Folds(*partitions)


def assign_folds(units: Rows, K: int, strata: Rows | None, rng: np.random.Generator) -> Rows:
    """A fold for each row: shuffle the units, and give them to the K folds in turn."""
    order = shuffle(units, strata, rng)
    fold = np.empty_like(order)
    fold[order] = np.arange(len(order)) % K
    return fold[units]


def shuffle(units: Rows, strata: Rows | None, rng: np.random.Generator) -> Rows:
    """The units in random order, class by class. A group counts under its rarest class."""
    order = rng.permutation(units.max() + 1)
    if strata is None:
        return order
    rarity = np.bincount(strata).argsort(kind="stable").argsort()
    stratum = np.full(len(order), rarity.max())
    np.minimum.at(stratum, units, rarity[strata])
    return order[stratum[order].argsort(kind="stable")]


def _in_time_order(data: Data, K: int) -> Folds:
    """Of K + 1 blocks of time, predict each but the first from the rows before its gap."""
    time = data.units
    rows = time.argsort(kind="stable")
    starts = np.ceil(np.arange(1, K + 2) * (time.max() + 1 - data.gap) / (K + 1))
    training_ends, test_starts = time[rows].searchsorted([starts, starts + data.gap])
    training = {k: rows[: training_ends[k]] for k in range(K)}
    return Folds(Partition(data.n, rows[test_starts[0] :], np.diff(test_starts), training))


# Folds that the caller made


def _from_labels(data: Data, labels: Any) -> Folds:
    labels = inputs.labels(labels, "folds")
    inputs.check_spelling(labels, "folds")
    inputs.same_rows(y=data.y, folds=labels)
    folds = Folds(Partition.from_labels(codes(labels)))
    if len(folds) < 2:
        raise ValueError("folds gives every row the same label, which leaves none to train on.")
    if not data.independent:
        for train, test in folds:
            _kept_apart(data, train, test)
    return folds


def _from_splitter(data: Data, splitter: Any, rng: Any) -> Folds:
    """A splitter's splits, with a new repeat wherever a row is held out a second time."""
    splitter = seeded(splitter, rng)
    check_size(splitter.get_n_splits(data.X, data.y, data.groups), 0)
    with warnings.catch_warnings():  # a splitter that ignores the groups is refused below
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        splits = splitter.split(data.X, data.y, data.groups)

    partitions, everyone = [], np.arange(data.n)
    tests: list[Rows] = []
    training: dict[int, Rows] = {}
    used, held_out = np.zeros((2, data.n), dtype=bool)

    def end_repeat() -> None:
        sizes, stratified = (
            np.array([len(test) for test in tests]),
            isinstance(splitter, STRATIFIED),
        )
        partitions.append(Partition(data.n, np.concatenate(tests), sizes, training, stratified))

    for train, test in splits:
        try:
            train, test = everyone[train], everyone[test]
        except IndexError as error:
            raise _for_other_rows(data, f"do not fit them ({error})") from error
        train = _kept_apart(data, train, test)
        if held_out[test].any():
            end_repeat()
            tests, training, held_out[:] = [], {}, False
        if not np.array_equal(train, others(data.n, test)):
            training[len(tests)] = train
        tests.append(test)
        used[train] = used[test] = held_out[test] = True
    if not tests:
        raise ValueError("The splitter in folds= gives no splits.")
    end_repeat()

    # Folds for a shorter table leave its last rows unused. A random splitter may do so by chance.
    end = everyone[used][-1] + 1
    if (
        data.n - end > end - used.sum()
        and data.time is None
        and not hasattr(splitter, "random_state")
    ):
        raise _for_other_rows(data, f"use none after the first {end}")
    return Folds(*partitions)


def seeded(splitter: Any, rng: np.random.Generator) -> Any:
    """The splitter, or a copy with a seed if it would draw on numpy's global random state."""
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter = copy(splitter)
        splitter.random_state = rng.integers(2**31)
    return splitter


def _for_other_rows(data: Data, problem: str) -> ValueError:
    return ValueError(
        f"There are {data.n} rows, but these folds {problem}, so they were made for other rows. "
        "Make them again for this table, or pass only the rows that they are for."
    )


def _kept_apart(data: Data, train: Rows, test: Rows) -> Rows:
    """The training rows, less any in the gap. Refuses a split that leaks."""
    time, units = data.time, data.units
    if len(train) and len(test) and time is not None:
        if time[train].max() >= time[test].min():
            raise _unusable("train on rows that are no earlier than the rows they predict")
        train = train[time[train] < time[test].min() - data.gap]
    if not len(train) or not len(test):
        raise _unusable("leave no rows to train on, or hold none out")
    if np.isin(units[test], units[train]).any():
        unit = "a row" if data.groups is None else "a group (or copies of a resampled row)"
        raise _unusable(f"put {unit} on both sides of a split")
    return train


def _unusable(problem: str) -> ValueError:
    return ValueError(f"These folds {problem}. Give a number of folds to have them drawn for you.")


def ordered_by(data: Data, folds: Folds) -> Data:
    """The data with the order and the gap that the folds keep, as TimeSeriesSplit's do."""
    if not folds.first.training or (data.time is None and data.groups is not None):
        return data
    time = data.units
    gap = min(time[test].min() - time[train].max() - 1 for train, test in folds.first)
    return data if gap < 0 else replace(data, time=time, gap=int(gap))
