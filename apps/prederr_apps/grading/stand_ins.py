"""Make a kernel enough like the student's own machine. This runs on the students' side."""

import builtins
import contextlib
import functools
import io
import os
import re
import sys
from collections.abc import Callable, Collection
from operator import eq
from pathlib import Path
from typing import Any
from unittest.mock import MagicMock

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

# A download that fails leaves an empty file, which would be read in place of the set's.
_FETCH = re.compile(r"\b(pip3?|conda|mamba|apt|apt-get)\b.*\b(un)?install\b|\b(wget|curl|gdown)\s")
_COLAB = re.compile(r"^from google\.colab import (\w+(?:, *\w+)*)(?= *(?:[;#]|$))")
_SKIPPED = ["pip", "conda", "mamba", "micromamba", "uv", "matplotlib", "load_ext", "reload_ext"]
_READERS: dict[Any, list[str]] = {
    np: ["loadtxt", "genfromtxt", "fromfile"],
    pd: [name for name in dir(pd) if name.startswith("read_") and "sql" not in name],
    os.path: ["exists", "isfile"],
    Path: ["exists", "is_file"],
}


def _steps(path: str) -> list[str]:
    """The parts of a path or a URL from any system, last first, without a copy's number."""
    path = re.sub(r" ?\(\d+\)(?=\.\w+$)", "", path.partition("?")[0].casefold())
    return re.split(r"[\\/]+", path)[::-1]


def find_data(shell: Any, files: Collection[str]) -> None:
    """Let a read of a path that does not exist reach the one of `files` that has its name."""
    by_name: dict[str, list[str]] = {}
    for file in files:
        if not file.endswith(".py"):  # Python's own searches must not be answered
            by_name.setdefault(_steps(file)[0], []).append(os.path.abspath(file))

    def located(path: Any) -> Any:
        if not isinstance(path, str | Path) or len(str(path)) > 1000:
            return path
        steps = _steps(str(path))
        if steps[0] not in by_name or os.access(path, os.F_OK):
            return path
        # Of namesakes, the one whose folders agree furthest.
        best = max(by_name[steps[0]], key=lambda file: list(map(eq, _steps(file), steps)))
        return type(path)(best)

    def reading(function: Callable, has_mode: bool = False) -> Callable:
        @functools.wraps(function)
        def read(*arguments: Any, **options: Any) -> Any:
            mode = [*arguments[1:2], options.get("mode", "r")][0] if has_mode else "r"
            if arguments and "r" in mode:
                arguments = (located(arguments[0]), *arguments[1:])
            elif "r" in mode:
                options = {key: located(value) for key, value in options.items()}
            return function(*arguments, **options)

        return read

    if by_name:
        shell.user_ns["open"] = builtins.open = io.open = reading(io.open, has_mode=True)
        for owner, names in _READERS.items():
            for name in names:
                setattr(owner, name, reading(getattr(owner, name)))


def colab_tool() -> MagicMock:
    """A stand-in that does nothing, except that ``upload()`` gives the data that is here."""
    paths = [path for path in sorted(Path().rglob("*")) if path.is_file() and path.suffix != ".py"]
    return MagicMock(upload=lambda *_, **__: {path.name: path.read_bytes() for path in paths})


def _without_colab(lines: list[str]) -> list[str]:
    """Stand in for Colab's tools. An indented import is the notebook's own test for Colab."""
    stand_in = f" = __import__('sys').modules[{__name__!r}].colab_tool()"
    return [_COLAB.sub(lambda names: names[1].replace(",", "=") + stand_in, line) for line in lines]


def _mend_output(*_: object) -> None:
    for name in ["stdout", "stderr"]:
        stream = getattr(sys, name, None)
        if not hasattr(stream, "flush") or getattr(stream, "closed", False):
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115


def forgive(shell: Any) -> None:
    """Make harmless what only suits another machine: installs, folders, backends and outputs."""
    for magic in _SKIPPED:
        shell.register_magic_function(lambda line: None, magic_name=magic)
    system, chdir, switch = shell.system, os.chdir, plt.switch_backend
    shell.system = lambda command: None if _FETCH.search(command) else system(command)
    shell.input_transformers_post.append(_without_colab)
    shell.events.register("post_execute", _mend_output)

    def chdir_if_there(path: Any) -> None:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            chdir(path)

    os.chdir = chdir_if_there
    matplotlib.use = lambda *_, **__: None
    plt.switch_backend = lambda newbackend: switch("agg")
