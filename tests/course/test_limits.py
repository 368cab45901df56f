"""The meter, on a made-up clock and made-up processes."""

import contextlib
from types import SimpleNamespace

import psutil
import pytest

from prederr_apps.grading import limits
from prederr_apps.grading.limits import Limits, Meter, Stopped


def seconds_until_stopped(monkeypatch, share, status, memory=0):
    """The wall time allowed to a process that gets this share of a processor."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(limits, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(psutil, "LINUX", True)
    process = SimpleNamespace(
        pid=1,
        oneshot=contextlib.nullcontext,
        status=lambda: status,
        cpu_times=lambda: (round(share * clock.now, 2), 0, 0, 0),
        memory_info=lambda: SimpleNamespace(rss=memory),
    )
    meter = Meter(Limits(seconds=10, gigabytes=1))
    with pytest.raises(Stopped):
        while True:
            clock.now += 0.2
            meter.read([process])
    return clock.now


@pytest.mark.parametrize("share", [1, 0.25, 0.02])
def test_a_busy_machine_takes_no_time_from_a_student(monkeypatch, share):
    assert share * seconds_until_stopped(monkeypatch, share, "running") == pytest.approx(
        10, abs=0.5
    )


def test_time_asleep_counts(monkeypatch):
    assert seconds_until_stopped(monkeypatch, 0, "sleeping") == pytest.approx(10, abs=0.5)


def test_a_process_that_never_gets_to_run_is_stopped_in_the_end(monkeypatch):
    assert 500 < seconds_until_stopped(monkeypatch, 0, "running") < 600


def test_death_and_too_much_memory_are_noticed_at_once(monkeypatch):
    assert seconds_until_stopped(monkeypatch, 1, "zombie") == 0.2
    assert seconds_until_stopped(monkeypatch, 1, "running", memory=2**31) == 0.2
