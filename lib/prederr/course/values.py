"""The few types in which answers are compared, and how they are shown."""

import json
import textwrap
from typing import Any

import numpy as np
import pandas as pd

from prederr.course.probe import encode


class Fields(dict):
    """What is left of a result object, such as that of ``cross_validate``."""


def decode(data: Any) -> Any:
    """Undo `probe.encode`. Rectangular lists of numbers become arrays."""
    if isinstance(data, list):
        items = [decode(item) if isinstance(item, list | dict) else item for item in data]
        if all(isinstance(item, int | float) for item in items):
            return np.array(items)
        if all(isinstance(item, np.ndarray) and item.shape == items[0].shape for item in items):
            return np.array(items)
        return items
    if not isinstance(data, dict):
        return data
    if "table" in data:
        table = pd.DataFrame({name: list(column) for name, column in data["table"]})
        table.attrs["labels"] = int(data["labels"])  # leading columns that were the index
        return table
    if "series" in data:
        return pd.Series(data["series"], index=data["index"])
    kind = Fields if data.get("fields") else dict
    return kind((key, decode(item)) for key, item in data["dict"])


def plain(value: Any) -> Any:
    """A value as it would arrive from a student."""
    return decode(json.loads(json.dumps(encode(value))))


def brief(value: Any) -> str:
    """A value on one short line."""
    if isinstance(value, pd.DataFrame):
        return f"<table of {len(value)} rows>"
    if isinstance(value, np.ndarray | pd.Series | list | tuple):
        items = list(value) if getattr(value, "ndim", 1) else [np.asarray(value).item()]
        if getattr(value, "ndim", 1) > 1 and np.size(value) > 12:
            return f"<array of shape {np.shape(value)}>"
        shown = [brief(item) for item in items[:6]] + ["…"] * (len(items) > 6)
        return f"[{', '.join(shown)}]"
    if isinstance(value, dict):
        return textwrap.shorten(
            "{" + ", ".join(f"{key!r}: {brief(item)}" for key, item in value.items()) + "}", 120
        )
    if isinstance(value, np.generic):
        value = value.item()
    return f"{value:.6g}" if isinstance(value, float) else repr(value)[:80]
