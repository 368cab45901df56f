"""Run many small jobs in order: on one core, on several, or on a cluster."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from functools import cache
from itertools import islice
from typing import Any

from joblib import effective_n_jobs
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

PATIENCE = 3.0  # seconds before a progress bar appears

_inside_job = ContextVar("inside_job", default=False)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")  # the search takes milliseconds


def one_thread() -> AbstractContextManager[Any]:
    """Hold BLAS to one thread. On small matrices and busy cores, more can be 20 times slower."""
    # The limit is the whole process's. A thread that finds it set leaves it for the setter to lift.
    if all(library["num_threads"] == 1 for library in _blas().info()):
        return nullcontext()
    return _blas().limit(limits=1)


def ordered_map(
    function: Any, items: Iterable[Any], n_jobs: int | None = None, total: int | None = None
) -> Iterator[Any]:
    """Give ``function(item)`` for each item in order, reading the items as they are needed.

    Leaving a loop over the results stops the workers.

    Parameters
    ----------
    n_jobs
        The number of workers, or −1 for one a core. None leaves it to
        ``joblib.parallel_config``, which also chooses the backend, such as Dask.
    total
        The number of items, for the progress bar of a long run.

    Examples
    --------
    >>> list(ordered_map(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    outcomes: Iterator[Any]
    nested = _inside_job.get()
    if (nested and n_jobs is None) or effective_n_jobs(n_jobs) == 1:
        outcomes = (_run(function, item) for item in items)
    else:
        outcomes = _on_workers(function, items, n_jobs)
    if nested or (screen := _screen()) is None:
        return outcomes
    return iter(tqdm(outcomes, total=total, file=screen, delay=PATIENCE, leave=False, ncols=72))


def _on_workers(function: Any, items: Iterable[Any], n_jobs: int | None) -> Iterator[Any]:
    jobs = (delayed(_run)(function, item) for item in items)
    with one_thread():  # workers that are threads may not be allowed to set the limit themselves
        outcomes = Parallel(n_jobs, return_as="generator")(jobs)
        try:
            yield from islice(outcomes, None)  # which leaves the stopping to the lines below
        finally:
            with suppress(CancelledError):  # if it were simply closed, joblib would warn
                outcomes.throw(CancelledError())


def _run(function: Callable[[Any], Any], item: Any) -> Any:
    token = _inside_job.set(True)
    try:
        with one_thread():
            return function(item)
    finally:
        _inside_job.reset(token)


def _screen() -> Any:
    """Where somebody is watching: a terminal, a live notebook, or None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(getattr(shell, "kernel", None), "get_parent"):
        # A front end with a person at it accepts input(); a book's build or a grader does not.
        request = shell.kernel.get_parent().get("content", {})  # type: ignore[union-attr]
        return _NotebookLine() if request.get("allow_stdin") else None
    return sys.stderr if sys.stderr and sys.stderr.isatty() else None


class _NotebookLine:
    """One line of a cell's output, rewritten in place. Blanking it removes its content."""

    encoding = "utf-8"
    handle: Any = None

    def write(self, text: str) -> None:
        content = {"text/plain": text.strip()} if text.strip() else {}
        if self.handle is not None:
            self.handle.update(content, raw=True)
        elif content:
            self.handle = sys.modules["IPython.display"].display(content, raw=True, display_id=True)
