"""Fast routes: ways to get the same predictions as refitting, for less work."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from prederr.inputs import Floats, Rows

Setting = dict[str, Any]
Grid = Sequence[Setting]
Split = tuple[Rows, Rows]  # the positions of the training rows, which may repeat, and the test rows
Splits = Sequence[Split]

# For each split, the predictions (settings by test rows), or None to have it refitted.
Predictor = Callable[[Splits], Sequence[Floats | None]]

BATCH_SIZE = 2**21  # how many numbers a batch of splits may hold, roughly


class Route(NamedTuple):
    """Two functions of (model, grid, X, y), where each setting lists all the model's parameters.

    Either may return None where it does not apply, and raises only what `fit` would raise.
    A classifier of two classes is given y as 0 or 1, and predicts P(Y = 1).

    Attributes
    ----------
    predictor
        Does the work that all splits share, and returns a function of the splits.
    left_out
        Gives each row's prediction from all the others: settings by rows, with NaN to refit.
    """

    predictor: Callable[..., Predictor | None]
    left_out: Callable[..., Floats | None] | None = None


ROUTES: dict[type, Route] = {}  # filled in by prederr.models


def route(model: Any) -> Route | None:
    """The model's fast route. A subclass has none, because it may fit in its own way."""
    return ROUTES.get(type(model))


class NoBestFit(ValueError):
    """The fit improves without end, as under separation. `limit` predicts as it would there."""

    def __init__(self, message: str, limit: Any = None) -> None:
        super().__init__(message)
        self.limit = limit
