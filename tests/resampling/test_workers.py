"""The same results from any number of workers, and a progress bar that knows its place."""

import io
import os
import threading
import time

import joblib
import nbformat
import numpy as np
import pytest
from distributed import Client, LocalCluster
from nbclient import NotebookClient
from numpy.testing import assert_array_equal
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from threadpoolctl import threadpool_info, threadpool_limits
from traitlets.config import Config

import prederr as pe
from prederr.resampling import workers

pytestmark = pytest.mark.slow


def study(n_jobs=None):
    population = pe.Population(np.sin, lambda n, rng: rng.normal(size=n), sd=0.3)
    forest, spline = ExtraTreesRegressor(2), pe.SmoothingSpline(edf=4)
    options = {"rng": 0, "n_jobs": n_jobs}
    (X, y), depths = population.sample(30, 0), {"max_depth": [1, 3]}
    parts = [
        pe.bias_variance(spline, population, 20, at=0, reps=120, **options).predictions,
        pe.risk(forest, population, 20, loss="absolute", reps=12, **options).risks,
        pe.optimism(forest, population, 20, reps=12, **options).in_sample_errors,
        pe.learning_curve(spline, population, [10, 20], reps=60, test_size=9, **options).risks,
        pe.cross_validate(forest, X[:8], y[:8], folds="loo", **options).fold_errors,
        pe.cv_curve(forest, X, y, over=depths, folds=3, **options).fold_errors,
        pe.cross_validate(pe.Tuned(forest, depths, folds=2), X, y, folds=3, **options).se,
        pe.compare(forest, spline, X, y, folds=3, **options).se,
        pe.bootstrap(forest, X, y, resamples=6, **options).e632plus,
        pe.cv_interval(pe.Ridge(), X, y, repeats=10, **options).high,
    ]
    return np.concatenate([np.ravel(part) for part in parts])


def blas_threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_any_number_of_workers_gives_the_same_result(backend):
    with joblib.parallel_config(backend=backend):
        assert_array_equal(study(n_jobs=2), study(n_jobs=1))


def test_a_dask_cluster_gives_the_same_result(tmp_path):
    expected = study()
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        local_directory=str(tmp_path),
    )
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask"):
        assert_array_equal(study(), expected)
        with pytest.raises(ValueError, match=r"KNN failed on sample \d+ .*from 1 to 4"):
            pe.risk(pe.KNN(5), pe.populations.smooth(), 4, reps=2)
        processes = set(client.run(os.getpid).values())
        assert set(workers.ordered_map(lambda _: os.getpid(), range(4))) <= processes


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_jobs_get_one_blas_thread_and_the_caller_keeps_its_own(n_jobs):
    with threadpool_limits(2), joblib.parallel_config(backend="threading"):
        before = blas_threads()
        assert set().union(*workers.ordered_map(blas_threads, range(6), n_jobs)) <= {1}
        with pytest.raises(ZeroDivisionError):
            list(workers.ordered_map(lambda x: 1 / x, [0], n_jobs))
        assert blas_threads() == before


@pytest.mark.parametrize("stage", ["fit", "scoring"])
def test_work_stops_at_an_error_that_is_kept(stage):
    started, go = [], threading.Event()

    class Slow(DummyRegressor):
        def fit(self, X, y):
            started.append(len(y))
            if len(started) > 4:
                go.wait(20)
                go.set()  # so that a fault fails the test, and does not hang it
            if stage == "fit":
                raise ZeroDivisionError
            return super().fit(X, y)

    def interrupted(y, predicted):
        if started:
            raise KeyboardInterrupt
        return abs(y - predicted)

    with threadpool_limits(2), joblib.parallel_config(backend="threading"):
        before, x = blas_threads(), np.arange(50)
        with pytest.raises((ValueError, KeyboardInterrupt)) as kept:
            if stage == "fit":
                pe.cross_validate(Slow(), x, x, repeats=100, n_jobs=2)
            else:  # the bootstrap scores each fit as it comes
                pe.bootstrap(Slow(), x, x, resamples=1000, loss=interrupted, n_jobs=2)
        after = blas_threads()
        go.set()
    time.sleep(0.3)  # long enough for workers that ran on to start hundreds of fits
    assert after == before
    assert len(started) < 20
    assert kept.traceback


@pytest.mark.parametrize(
    ("terminal", "patience", "shown"),
    [(True, 0.01, True), (True, 600, False), (False, 0.01, False)],
)
def test_progress_shows_only_on_a_long_run_in_a_terminal(terminal, patience, shown, monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr(workers, "PATIENCE", patience)
    list(workers.ordered_map(time.sleep, [0.12] * 2, total=2))
    assert ("1/2" in screen.getvalue()) == shown
    assert not screen.getvalue().rstrip("\r").rpartition("\r")[2].strip()


def test_progress_leaves_nothing_to_see_in_a_notebook(tmp_path):
    run = "_ = list(workers.ordered_map(time.sleep, [0.12] * 2, total=2))"
    cells = [
        "import time; from prederr.resampling import workers; workers.PATIENCE = 0.01",
        run,
        # This cell makes its request look like one from a live front end.
        "kernel = get_ipython().kernel\n"
        "kernel.get_parent()['content']['allow_stdin'] = True\n" + run,
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    sockets = Config({"KernelManager": {"transport": "ipc", "ip": str(tmp_path / "kernel")}})
    NotebookClient(notebook, kernel_name="python3", config=sockets).execute()
    assert notebook.cells[1].outputs == []
    assert [output["data"] for output in notebook.cells[2].outputs] == [{}]
