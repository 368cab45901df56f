"""The first process of a sandbox. It imports the libraries once, and forks a kernel for each run.

It never holds a submission. Being process 1 and not dumpable, it cannot be signalled or traced
by one. After each run it ends every other process and empties the writable folders. If anything
else has changed it exits, and the grader starts a new sandbox.
"""

import contextlib
import ctypes
import gc
import importlib
import json
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import Any

WRITABLE = ["/tmp", "/dev/shm"]
_PRELOAD = [
    "matplotlib.backends.backend_agg",
    "ipykernel.debugger",
    "IPython.core.completerlib",
    "IPython.core.debugger",
    "IPython.core.logger",
    "IPython.core.oinspect",
    "pygments.formatters.terminal256",
    "tornado.platform.asyncio",
    "IPython.extensions.storemagic",
    "sklearn.metrics",
]


def _set_dumpable(dumpable: bool) -> None:
    if ctypes.CDLL(None).prctl(4, int(dumpable), 0, 0, 0):  # PR_SET_DUMPABLE
        raise OSError("prctl failed")


def _state() -> list[Any]:
    """What a run could leave behind for the next, other than processes and files."""
    tables = [Path("/proc/self/limits"), *sorted(Path("/proc/sysvipc").glob("*"))]
    return [
        [table.read_text() for table in tables],
        [(os.stat(folder).st_mode, os.listxattr(folder)) for folder in WRITABLE],
        (os.nice(0), os.sched_getaffinity(0), os.sched_getscheduler(0)),
    ]


def _clean() -> None:
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)  # every other process of this sandbox
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    for path in [path for folder in WRITABLE for path in Path(folder).iterdir()]:
        if path.is_symlink() or not path.is_dir():
            path.unlink()
        elif not path.is_mount():
            shutil.rmtree(path)
    Path.home().mkdir()


def main() -> None:
    """Fork a kernel on one byte of input and clean up on the next, writing a byte after each."""
    if os.getpid() != 1:
        sys.exit("This runs only as the first process of a sandbox.")
    _set_dumpable(False)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    from prederr_apps.grading.kernel import serve

    for module in _PRELOAD:
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    gc.freeze()
    fresh = _state()
    while True:
        _clean()
        if _state() != fresh or not os.write(1, b".") or not os.read(0, 1):
            return
        if os.fork() == 0:
            try:
                _set_dumpable(True)
                order = json.loads(Path("/door/order.json").read_bytes())
                for descriptor in [0, 1]:
                    os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
                serve(order)
            except Exception:
                sys.excepthook(*sys.exc_info())
            finally:
                os._exit(1)
        os.write(1, b".")
        os.read(0, 1)


if __name__ == "__main__":
    main()
