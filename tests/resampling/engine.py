"""Ways to see, from outside, what the engine predicts and how often it refits."""

from contextlib import contextmanager
from unittest import mock

import numpy as np

import prederr as pe
from prederr.resampling import prepare


def scorer(model, y, loss=None, positive=None):
    """The loss, as the engine settles it for this model and response."""
    return prepare(model, np.zeros(len(y)), y, loss=loss, positive=positive).loss


def predictions(model, X, y, folds, **options):
    """The held-out predictions, in the order of the rows."""
    found = pe.cross_validate(model, X, y, folds=folds, **options)
    return found.predictions["predicted"].to_numpy()


def on_new_rows(model, x, y, new):
    """Predictions at new values of one predictor, by way of a cross-validation."""
    both = np.append(x, new)
    split = tuple(np.split(np.arange(len(both)), [len(x)]))
    return predictions(model, both, np.resize(y, len(both)), [split])


@contextmanager
def counting_fits(model):
    """Yields a mock whose `call_count` is the number of calls of this class's `fit`."""
    kind = type(model)
    with mock.patch.object(kind, "fit", autospec=True, side_effect=kind.fit) as fit:
        yield fit
