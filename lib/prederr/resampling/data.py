"""A data set, with the groups and the time order that every split of it must respect."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from prederr import inputs
from prederr.inputs import Rows


def codes(values: Any) -> Rows:
    """Number the distinct values 0, 1, 2, ... in increasing order."""
    if values.dtype.kind in "fMmiu" and (values[1:] >= values[:-1]).all():  # as times mostly are
        return np.append(0, np.cumsum(values[1:] != values[:-1]))[: len(values)]
    return pd.factorize(values, sort=True)[0]


@dataclass(frozen=True, eq=False)
class Data:
    """Predictors and response.

    Attributes
    ----------
    groups, time
        Each row's group and moment, numbered from 0, if there are any.
    gap
        How many moments must lie between a fit's training rows and the rows that it predicts.
    index
        The caller's pandas index, if there was one.
    """

    X: Any
    y: NDArray[Any]
    groups: Rows | None = None
    time: Rows | None = None
    gap: int = 0
    index: pd.Index | None = None

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def independent(self) -> bool:
        return self.groups is None and self.time is None

    @property
    def units(self) -> Rows:
        """What a split must keep whole: a row's moment, or else its group, or else the row."""
        together = self.groups if self.time is None else self.time
        return np.arange(self.n) if together is None else together

    @property
    def unit_name(self) -> str:
        if self.time is not None:
            return "distinct times"
        return "rows" if self.groups is None else "groups"

    def take(self, rows: Rows) -> "Data":
        """Some of the rows, as a data set of their own."""
        groups, time = (None if v is None else codes(v[rows]) for v in (self.groups, self.time))
        return Data(inputs.take(self.X, rows), self.y[rows], groups, time, self.gap)


def gather(X: Any, y: Any, groups: Any = None, time: Any = None, gap: int = 0, **also: Any) -> Data:
    """Check the caller's arguments. pandas objects in `also` must line up with the rows too."""
    indexed = [v.index for v in (X, y, groups, time) if isinstance(v, pd.Series | pd.DataFrame)]
    also = {k: v for k, v in also.items() if isinstance(v, pd.Series | pd.DataFrame)}
    table = inputs.predictors(X)
    inputs.same_rows(X=X if hasattr(X, "shape") else table, y=y, groups=groups, time=time, **also)
    if groups is not None:
        groups = inputs.vector(groups, "groups")
        inputs.check_spelling(groups, "groups")  # "A7" and "a7 " would land in different folds
        groups = codes(groups)
    gap = inputs.count(gap, "gap", least=0)
    if time is not None:
        time = _time_order(time)
    elif gap:
        raise ValueError("gap= counts distinct times, so it needs time=.")
    return Data(table, inputs.vector(y, "y"), groups, time, gap, indexed[0] if indexed else None)


def _time_order(time: Any) -> Rows:
    """Number the moments from the earliest. Ordered categories keep the order they were given."""
    moments = inputs.vector(time, "time")
    column = time.iloc[:, 0] if isinstance(time, pd.DataFrame) else time
    if getattr(getattr(column, "dtype", None), "ordered", False):
        return codes(pd.Categorical(column).codes)
    if moments.dtype == object and any(isinstance(moment, str) for moment in pd.unique(moments)):
        raise ValueError(
            "time holds text, which does not sort as dates do. Convert it to numbers, "
            "or to dates with pandas.to_datetime."
        )
    return codes(moments)
