"""The engine that refits models. It holds no statistics, so a reader of the book may skip it.

`prepare` checks a caller's arguments and gives a `Task`: the data, the loss and the folds. The
task's `fits` then yield each split's predictions, and the caller does the arithmetic::

    task = prepare(model, X, y, folds=10)
    for test, predicted in task.fits(model).held_out(task.folds):
        losses.append(task.loss(task.data.y[test], predicted))

The rest of the library uses only the names below, but for the models, which offer `routes`.
"""

# ruff: noqa: F401
from prederr.resampling.data import Data, codes, gather
from prederr.resampling.fits import Fits
from prederr.resampling.fitting import draw_seed, fit
from prederr.resampling.folds import MOST_FITS, Folds, Partition, assign_folds, check_size, shuffle
from prederr.resampling.grids import (
    Over,
    as_columns,
    label,
    settings,
    simpler,
    with_settings,
)
from prederr.resampling.kinds import check_refittable, classifies, configured, response
from prederr.resampling.routes import BATCH_SIZE, Grid, Setting, route
from prederr.resampling.saved import prepare_saved
from prederr.resampling.scoring import Loss, Scorer, settle
from prederr.resampling.table import METRICS, Metric
from prederr.resampling.task import Task, prepare, prepare_fitted
from prederr.resampling.workers import one_thread, ordered_map
