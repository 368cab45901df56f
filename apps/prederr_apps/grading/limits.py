"""The limits on a student's code, and the meter that holds it to them."""

import contextlib
import math
import time
from dataclasses import dataclass

import psutil

MAX_PROCESSES = 64


@dataclass(frozen=True)
class Limits:
    """Seconds for each statement and each call, and gigabytes for the whole notebook."""

    seconds: float = 30
    gigabytes: float = 2
    deadline: float = math.inf
    """The value of `time.monotonic` at which all work must stop."""

    @property
    def memory(self) -> int:
        return int(self.gigabytes * 2**30)


class Stopped(Exception):
    """The kernel is lost. The message completes the sentence "This line ..."."""


class OutOfTime(Exception):
    """The deadline has passed."""


class Meter:
    """Times one request, leaving out the time spent waiting for a busy processor.

    It charges the processor time used, and the intervals in which nothing wanted to run. The
    first reading sets the zero, so a quick request is never metered.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.charged = 0.0
        self.started = self.last = time.monotonic()
        self.used: dict[int, float] | None = None

    def read(self, processes: list[psutil.Process]) -> None:
        """Take a reading, and raise `Stopped` if a limit is passed or no process is left."""
        if len(processes) > MAX_PROCESSES:
            raise Stopped(f"started more than {MAX_PROCESSES} processes")
        used, memory, waiting = {}, 0, False
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess), process.oneshot():
                if (status := process.status()) != psutil.STATUS_ZOMBIE:
                    used[process.pid] = sum(process.cpu_times()[:4])
                    # Forked processes share most of their pages, which `pss` counts once.
                    memory += _memory(process, shared=len(processes) > 1)
                    waiting |= psutil.LINUX and status in ("running", "disk-sleep")
        if not used:
            raise Stopped("ended the kernel")
        if memory > self.limits.memory:
            raise out_of_memory(self.limits)
        now = time.monotonic()
        if self.used is not None:
            work = sum(max(0, total - self.used.get(pid, 0)) for pid, total in used.items())
            self.charged += work if work or waiting else min(now - self.last, 1)
        self.used, self.last = used, now
        if self.charged > self.limits.seconds or now - self.started > 50 * self.limits.seconds + 60:
            raise Stopped(f"ran for more than {self.limits.seconds:g} seconds")


def _memory(process: psutil.Process, shared: bool) -> int:
    with contextlib.suppress(psutil.AccessDenied):
        if shared and psutil.LINUX:
            return process.memory_full_info().pss
    return process.memory_info().rss


def out_of_memory(limits: Limits) -> Stopped:
    return Stopped(f"needed more than {limits.gigabytes:g} GB of memory")
