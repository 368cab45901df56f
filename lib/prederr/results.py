"""How results print, in a terminal and in a notebook, and how they become data frames."""

from dataclasses import dataclass, field, fields
from html import escape
from typing import Any, TypeVar, dataclass_transform

import pandas as pd

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """Make a result a frozen dataclass, which leaves its printing to `Result`."""
    return dataclass(frozen=True, repr=False, eq=False)(cls)


def _text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _has_labels(table: pd.DataFrame) -> bool:
    return table.index.name is not None or not isinstance(table.index, pd.RangeIndex)


class Result:
    """The base of every result. It prints its numbers, and its `table` if it has one."""

    _note = ""  # a caution to print after the numbers

    def to_frame(self) -> pd.DataFrame:
        """The result as a data frame, to stack with ``pd.concat`` or to save with ``to_csv``.

        It has one row, or one for each row of the result's `table`.
        """
        values = {k: v for k, v in self._summary().items() if not isinstance(v, dict)}
        table = getattr(self, "table", None)
        if table is None:
            return pd.DataFrame([values])
        table = table.reset_index(drop=not _has_labels(table))
        return table.assign(**{k: v for k, v in values.items() if k not in table})

    def _summary(self) -> dict[str, Any]:
        """What to print by name: the fields that are single values, unless marked repr=False."""
        values = {f.name: getattr(self, f.name) for f in fields(self) if f.repr}  # type: ignore[arg-type]
        if not values.get("separated"):  # a count that is worth showing only when it is not 0
            values.pop("separated", None)
        return {k: v for k, v in values.items() if isinstance(v, float | int | str | dict)}

    def _heading(self) -> str:
        summary = ", ".join(f"{name}={_text(value)}" for name, value in self._summary().items())
        return f"{type(self).__name__}({summary}){self._note}"

    def __repr__(self) -> str:
        table = getattr(self, "table", None)
        if table is None:
            return self._heading()
        return f"{self._heading()}\n{table.to_string(float_format=_text, index=_has_labels(table))}"

    def _repr_html_(self) -> str | None:
        table = getattr(self, "table", None)
        if table is None:
            return None
        cells = table.to_html(float_format=_text, index=_has_labels(table), border=0)
        return f"<p><code>{escape(self._heading())}</code></p>{cells}"
