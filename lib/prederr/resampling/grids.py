"""Grids of settings: what ``over=`` means, and how a table shows it."""

from collections.abc import Iterable, Mapping
from itertools import islice, product
from math import prod
from typing import Any, Literal

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.resampling.kinds import check_model, check_refittable
from prederr.resampling.routes import Grid, Setting

Over = Mapping[str, Iterable[Any]] | None

MOST_SETTINGS = 100_000


def _list(values: Iterable[Any]) -> list[Any]:
    """The values, or one more than the limit of them. Anything but a collection has none."""
    if isinstance(values, str) or not np.iterable(values):
        return []
    return [v.item() if isinstance(v, np.generic) else v for v in islice(values, MOST_SETTINGS + 1)]


def settings(model: Any, over: Over) -> list[Setting]:
    """Every combination of the values in `over`. Without a grid, the model as it is.

    Examples
    --------
    >>> from sklearn.linear_model import Lasso
    >>> settings(Lasso(), {"alpha": [0.1, 1]})
    [{'alpha': 0.1}, {'alpha': 1}]
    """
    check_model(model)
    if over is None:
        return [{}]
    if not isinstance(over, Mapping) or not over:
        raise ValueError(f"over must map parameters to values, as {{'k': [1, 5]}}, not {over!r}.")
    known, columns = model.get_params(), []
    for name, values in over.items():
        if name not in known:
            close = [key for key in known if key.endswith(f"__{name}")]
            raise ValueError(
                f"{type(model).__name__} has no parameter {name!r}. "
                f"Choose from {inputs.listing(close or known, most=40)}."
            )
        column = _list(values)
        if not column:
            raise ValueError(f"over[{name!r}] must list one or more values, not {values!r}.")
        columns.append(column)
        for value in column:
            if hasattr(value, "predict"):
                check_refittable(value)
    if prod(map(len, columns)) > MOST_SETTINGS:
        raise ValueError(f"over has more settings than the limit of {MOST_SETTINGS:,}.")
    return [dict(zip(over, values, strict=True)) for values in product(*columns)]


def simpler(model: Any, name: str) -> Literal["smaller", "larger"] | None:
    """Which values of a parameter make the model simpler, or None if its class does not say."""
    path, _, parameter = name.rpartition("__")
    part = model.get_params()[path] if path else model
    return getattr(type(part), "simpler", {}).get(parameter)


def label(value: Any) -> str:
    """A short name for a value, which may be a whole model."""
    if hasattr(value, "get_params"):
        inner = value.steps[-1][1] if hasattr(value, "steps") else getattr(value, "model", None)
        text = str(value)
        return text if len(text) <= 30 else type(value).__name__ if inner is None else label(inner)
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def as_columns(grid: Grid) -> dict[str, Any]:
    """A table's column for each parameter, with a line for each setting. Models go by name."""
    columns = {}
    for name in grid[0]:
        values = [label(s[name]) if hasattr(s[name], "get_params") else s[name] for s in grid]
        has_none = any(value is None for value in values)  # which pandas would show as NaN
        columns[name] = pd.Series(values, dtype=object) if has_none else values
    return columns


def with_settings(grid: Grid, table: pd.DataFrame) -> pd.DataFrame:
    """Put the settings' columns first. A measured column gives up its name to a parameter's."""
    taken = {f"{name}{se}": f"{name}_measured{se}" for name in grid[0] for se in ("", "_se")}
    return pd.DataFrame(as_columns(grid) | {taken.get(k, k): column for k, column in table.items()})
