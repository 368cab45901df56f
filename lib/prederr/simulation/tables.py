"""A simulation's means and their Monte Carlo standard errors, as a table and as a figure."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from prederr import plots
from prederr.inputs import Floats
from prederr.resampling import Grid, with_settings
from prederr.results import Result, frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The label and colour of each column that is drawn
CURVES = {
    "total": ("total", "test"),
    "bias2": ("squared bias", "bias"),
    "variance": ("variance", "variance"),
    "noise": ("noise", "noise"),
    "risk": ("test error", "test"),
    "in_sample": ("in-sample error", "test"),
    "training": ("training error", "training"),
    "optimism": ("optimism", "other"),
}


@np.errstate(invalid="ignore")
def standard_error(values: Floats) -> Floats:
    """The Monte Carlo standard error of the mean along the last axis. NaN if that is infinite."""
    return values.std(axis=-1, ddof=1) / values.shape[-1] ** 0.5


def tabulate(grid: Grid, **values: Floats) -> pd.DataFrame:
    """A row for each setting, with the mean and standard error of each named quantity."""
    means = {name: value.mean(axis=1) for name, value in values.items()}
    errors = {f"{name}_se": standard_error(value) for name, value in values.items()}
    return with_settings(grid, pd.DataFrame(means | errors))


@frozen
class Simulation(Result):
    """A table with a row for each setting of the `parameters`, from `reps` training sets."""

    table: pd.DataFrame
    parameters: tuple[str, ...]
    loss: str
    reps: int

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the errors ± 2 SE against the first parameter, with a line style for the others."""
        ax, table = plots.axes(ax), self.table
        along, *others = self.parameters or [""]
        x = table.get(along, pd.Series([""]))
        numeric = x.dtype.kind in "iuf"
        lines = [", ".join(f"{name} = {table[name][i]}" for name in others) for i in table.index]
        for style, (line, part) in enumerate(table.groupby(np.array(lines), sort=False)):
            part = part.sort_values(along) if numeric else part
            at = x[part.index] if numeric else x[part.index].map(str)
            for column, (label, colour) in CURVES.items():
                if f"{column}_se" not in table:
                    continue
                y, margin = part[column], 2 * part[f"{column}_se"]
                colour = plots.COLOURS[colour]
                label = f"{label} ({line})" if line else label
                if numeric and len(part) > 1:
                    ax.plot(at, y, ["-", "--", ":", "-."][style % 4], color=colour, label=label)
                    ax.fill_between(at, y - margin, y + margin, color=colour, alpha=0.2, lw=0)
                else:
                    ax.errorbar(at, y, margin, fmt="osD^"[style % 4], color=colour, label=label)
        if numeric and 0 < 100 * x.min() <= x.max():
            ax.set_xscale("log")
        elif x.dtype.kind in "iu":
            ax.locator_params(axis="x", integer=True)
        ax.set(xlabel=along, ylabel=f"mean loss ({self.loss})")
        ax.legend()
        return ax
