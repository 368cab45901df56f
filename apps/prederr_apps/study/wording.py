"""Numbers and names as a report writes them."""

from typing import Any

import numpy as np


def number(x: float) -> str:
    """Three significant figures, and all of a whole part."""
    if np.isnan(x):
        return "–"
    places = 2 - int(np.floor(np.log10(float(f"{abs(x):.2e}")))) if x else 0
    return f"{x:,.{max(places, 0)}f}".replace("-", "−")


def percent(x: float) -> str:
    """A share, with a decimal where it would otherwise pass for none or all."""
    if np.isnan(x):
        return "–"
    if 0.9995 <= x < 1:
        return "over 99.9%"
    places = 1 if 0.0005 <= abs(x) < 0.0995 or 0.99 < x < 1 else 0
    return f"{x:z.{places}%}".replace("-", "−")


def span(low: float, high: float, show: Any = number) -> str:
    """An interval in words, or nothing if there is none or it has no width to show."""
    return "" if np.isnan(low) or show(low) == show(high) else f"{show(low)} to {show(high)}"


def plain(value: Any) -> str:
    """A table's name or value, with any character that a terminal would obey made visible."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))
