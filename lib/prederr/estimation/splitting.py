"""Set rows aside for a test set, and perhaps a validation set."""

from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.inputs import Rng, Rows
from prederr.resampling import codes, gather, shuffle
from prederr.results import Result, frozen


@frozen
class Part(Result):
    """One part of a split: the positions of its rows, and their share of each argument."""

    rows: Rows
    X: Any
    y: Any
    groups: Any
    time: Any

    def _summary(self) -> dict[str, Any]:
        return {"n": len(self.rows)}


def split(
    X: Any,
    y: Any,
    *,
    test: float = 0.25,
    validation: float | None = None,
    stratify: bool | None = None,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    rng: Rng = None,
) -> tuple[Part, ...]:
    """Split the rows into a training set and a test set, with a validation set if asked for.

    Parameters
    ----------
    test, validation
        The share of the rows that each part gets; with `groups` or `time`, the share of the
        groups or of the distinct times.
    stratify
        Whether every part gets the same mix of the classes in y. By default it does if y is
        text, categorical or has two values. For more classes coded as numbers, pass True.
    groups
        A label for each row. Rows with the same label stay in one part.
    time
        A number or date for each row. The test set is then the latest rows, and the validation
        set those just before. With `groups` too, it is the same subjects' future. Pass the test
        set's `time` and `groups` on to `holdout_error`, whose interval must allow for them.
    gap
        How many distinct times to leave unused before the test set, and before the validation
        set. They come out of the training set's share.

    Returns
    -------
    tuple of Part
        (training, test) or (training, validation, test), each with `X`, `y`, `groups`, `time`
        and `rows`. `X` is always a table, even if it was given as a vector.

    Examples
    --------
    >>> parts = split(np.arange(100), np.arange(100), test=0.25, validation=0.25, rng=0)
    >>> parts
    (Part(n=50), Part(n=25), Part(n=25))
    """
    data = gather(X, y, groups, time, gap)
    shares = [] if validation is None else [inputs.fraction(validation, "validation")]
    shares.append(inputs.fraction(test, "test"))
    units = data.units
    available = int(units.max()) + 1
    sizes = [round(share * available) for share in shares]
    sizes.insert(0, available - sum(sizes) - data.gap * len(sizes))
    if min(sizes) < 1:
        with_gap = f" and a gap of {gap}" if gap else ""
        raise ValueError(
            f"These shares of {available} {data.unit_name}{with_gap} leave a part empty."
        )
    if stratify and time is not None:
        raise ValueError("A split in time order cannot also be stratified.")
    if stratify:
        inputs.labels(y, "y")
    elif stratify is None:
        categorical = isinstance(getattr(y, "dtype", None), pd.CategoricalDtype)
        two_valued = len(pd.unique(data.y)) == 2
        stratify = time is None and (categorical or data.y.dtype == object or two_valued)
    if stratify:
        inputs.classes(data.y, name="y")  # refuses text among numbers
        inputs.check_spelling(data.y, "y")

    part = np.repeat(np.arange(len(sizes)), sizes)
    part = np.insert(part, np.cumsum(sizes[:-1]).repeat(data.gap), -1)  # a gap is in no part
    if time is None:
        # Space each part evenly along the shuffled units, so that it gets its share of each class.
        spacing = np.concatenate([(np.arange(size) + 0.5) / size for size in sizes])
        strata = codes(data.y) if stratify else None
        order = shuffle(units, strata, np.random.default_rng(rng))
        part = part[np.argsort(spacing, kind="stable")][np.argsort(order)]
    parts = [np.flatnonzero(part[units] == k) for k in range(len(sizes))]
    for rows in parts:
        if stratify and (absent := set(data.y.tolist()) - set(data.y[rows].tolist())):
            raise ValueError(
                f"The class {inputs.listing(sorted(absent))} is too rare to appear in every part. "
                "Merge it with another, hold out more rows, or pass stratify=False."
            )
    return tuple(
        Part(rows, inputs.take(data.X, rows), *(_take(v, rows) for v in (y, groups, time)))
        for rows in parts
    )


def _take(values: Any, rows: Rows) -> Any:
    if values is None:
        return None
    is_pandas = isinstance(values, pd.Series | pd.DataFrame)
    return inputs.take(values if is_pandas else inputs.vector(values, "y"), rows)
