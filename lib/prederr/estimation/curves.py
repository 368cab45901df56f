"""The cross-validation error along a grid of settings, and the rules that choose among them."""

from collections.abc import Hashable, Mapping
from dataclasses import field
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from prederr import plots, resampling
from prederr.estimation.crossvalidation import summarise
from prederr.inputs import Floats, Rng
from prederr.resampling import Loss, Setting, label, prepare, settings, with_settings
from prederr.results import Result, frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Simpler = str | Mapping[str, str] | None


def _complexity(model: Any, grid: list[Setting], simpler: Simpler) -> list[Any] | None:
    """For each setting, a key that sorts the simplest first; None if the order is not known."""
    stated = simpler if isinstance(simpler, Mapping) else dict.fromkeys(grid[0], simpler)
    if set(stated) - set(grid[0]) or set(stated.values()) - {"smaller", "larger", "first", None}:
        raise ValueError(
            "simpler is 'smaller', 'larger' or 'first', or a dict of those for the parameters in "
            f"over, not {simpler!r}."
        )
    columns = []
    for name in grid[0]:
        values = [setting[name] for setting in grid]
        seen: dict[int, int] = {}
        place = [seen.setdefault(id(value), len(seen)) for value in values]
        way = stated.get(name) or resampling.simpler(model, name)
        if way == "first" or len(seen) == 1:
            columns.append(place)
        elif way and all(isinstance(value, Real) for value in values):
            columns.append(values if way == "smaller" else [-value for value in values])
        elif stated.get(name):
            raise ValueError(
                f"The values of {name!r} are not all numbers. List them from the simplest, and "
                "pass simpler='first'."
            )
        else:
            return None
    return list(zip(*columns, strict=True))


@frozen
class Curve(Result):
    """The cross-validation error of each setting. It is for choosing, not for reporting.

    The winner won partly by sampling error, so its line in the table flatters it. To learn its
    error, cross-validate a `Tuned` or use a test set.

    Attributes
    ----------
    table
        A line for each setting: its parameters, `estimate` and `se`.
    fold_errors
        The mean loss in each fold: settings by folds.
    best
        The setting with the best estimate. Among ties the simplest, if that is known.
    """

    loss: str
    best: Setting
    table: pd.DataFrame
    fold_errors: Floats
    _grid: list[Setting] = field(repr=False)
    _best: int = field(repr=False)
    _one_se: int | None = field(repr=False)
    _limit: float = field(repr=False)

    _note = " The best estimate flatters the winner: assess it with cross_validate(Tuned(...))."

    @property
    def one_se(self) -> Setting:
        """The simplest setting whose estimate is within one standard error of the best."""
        if self._one_se is None:
            raise ValueError(
                "The one-standard-error rule needs to know which settings are simpler, and this "
                "model does not say. Pass simpler='smaller' or 'larger' for the values, or 'first' "
                "for their order."
            )
        return dict(self._grid[self._one_se])

    def _summary(self) -> dict[str, Any]:
        return super()._summary() | ({} if self._one_se is None else {"one_se": self.one_se})

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each estimate ± one standard error, and mark the choices."""
        ax, names = plots.axes(ax), list(self._grid[0])
        values = [setting[names[0]] for setting in self._grid]
        on_a_line = len(names) == 1 and all(isinstance(v, Real) and v < np.inf for v in values)
        x = np.array(values, dtype=float) if on_a_line else np.arange(len(values))
        if not on_a_line:
            ticks = [", ".join(map(label, setting.values())) for setting in self._grid]
            ax.set_xticks(x, ticks, rotation=30, ha="right", parse_math=False)
        elif x.min() > 0 and x.max() >= 100 * x.min():
            ax.set_xscale("log")
        elif (x == x.round()).all():
            ax.locator_params(axis="x", integer=True)
        estimate, se = self.table.iloc[:, -2:].replace(np.inf, np.nan).to_numpy().T
        order, colour = np.argsort(x), plots.COLOURS["estimate"]
        style = "o-" if on_a_line else "o"
        ax.errorbar(x[order], estimate[order], se[order], fmt=style, color=colour, elinewidth=1)
        best, simplest = self._best, self._one_se
        ring: dict[str, Any] = {"ms": 11, "mfc": "none", "mew": 1.5, "ls": ""}
        ax.plot(x[best], estimate[best], "o", color=plots.COLOURS["fit"], label="Best", **ring)
        if simplest is not None:
            colour = plots.COLOURS["third"]
            ax.axhline(self._limit, color=colour, ls=":", lw=1.2)
            ax.plot(x[simplest], estimate[simplest], "s", color=colour, label="One-SE rule", **ring)
        ax.set(xlabel=", ".join(names), ylabel=f"CV estimate ({self.loss})")
        ax.legend()
        return ax


def cv_curve(
    model: Any,
    X: Any,
    y: Any,
    *,
    over: Mapping[str, Any],
    simpler: Simpler = None,
    folds: Any = 10,
    repeats: int = 1,
    stratify: bool = True,
    groups: Any = None,
    time: Any = None,
    gap: int = 0,
    loss: Loss = None,
    positive: Hashable = None,
    rng: Rng = None,
    n_jobs: int | None = None,
) -> Curve:
    """Cross-validate every setting of a grid on the same folds.

    Parameters not listed here are those of `cross_validate`.

    Parameters
    ----------
    over
        The values of each parameter, such as ``{"degree": range(1, 11)}``. Every combination is
        tried. A pipeline's step is a parameter too, so its values can be whole models.
    simpler
        Which values make the model simpler, for the one-standard-error rule: "smaller", "larger"
        or "first" (as listed), or a dict of those by parameter. The book's models know. With
        several parameters, the earlier one in `over` counts first.

    Returns
    -------
    Curve
        With `table`, `fold_errors`, `best`, `one_se` and `plot()`.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> auto = datasets.auto()
    >>> over = {"degree": range(1, 11)}
    >>> cv_curve(Polynomial(), auto["horsepower"], auto["mpg"], over=over, rng=0).one_se
    {'degree': 2}
    """
    task = prepare(
        model, X, y, folds=folds, repeats=repeats, stratify=stratify,
        groups=groups, time=time, gap=gap, loss=loss, positive=positive, rng=rng,
    )  # fmt: skip
    L, grid = task.loss, settings(model, over or {})
    complexity = _complexity(model, grid, simpler)
    if not L.metric.sign:
        raise ValueError(f"{L.name} is best neither high nor low. Choose by a loss, like 'brier'.")

    fits = task.fits(model, n_jobs, grid)  # a line for each setting
    predictions = np.hstack([predicted for _, predicted in fits.held_out(task.folds)])
    estimate, se, fold_errors, _ = summarise(task, predictions)
    error = L.metric.sign * estimate  # lower is now better
    lowest = np.fmin.reduce(error)  # a setting for which the metric is undefined cannot win
    L.check_finite(lowest)

    def simplest(limit: float) -> int:
        within = np.flatnonzero(error <= limit + 1e-12 * abs(limit)).tolist()
        return min(within, key=complexity.__getitem__) if complexity else within[0]

    best = simplest(lowest)
    limit = error[best] + se[best]
    one_se = simplest(limit) if complexity else None
    table = with_settings(grid, pd.DataFrame({"estimate": estimate, "se": se}))
    return Curve(
        L.name, dict(grid[best]), table, fold_errors, grid, best, one_se, L.metric.sign * limit
    )
