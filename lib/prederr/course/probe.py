"""Fetch an answer from a student's namespace, as JSON text.

This is the only part of marking that runs in the student's process. The in-notebook check
calls it directly and the grader's kernel holds a private copy, so both see the same values.
It therefore imports nothing from ``prederr``.
"""

import contextlib
import dataclasses
import difflib
import inspect
import io
import json
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from types import FrameType
from typing import Any

import numpy as np
import pandas as pd

MAX_CHARACTERS = 8_000_000


class Blank(Exception):
    """The value still holds the ``...`` of the student copy."""


def encode(value: Any) -> Any:
    """Reduce a value to what JSON can hold. Dicts, series and tables carry a tag."""
    if value is Ellipsis:
        raise Blank
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if value is pd.NA:
        return float("nan")
    if isinstance(value, pd.DataFrame):
        if any(name is not None and name not in value.columns for name in value.index.names):
            labelled = value.reset_index(allow_duplicates=True)
        else:
            labelled = value
        columns = [[str(name), encode(column.tolist())] for name, column in labelled.items()]
        return {"table": columns, "labels": labelled.shape[1] - value.shape[1]}
    if isinstance(value, pd.Series):
        return {"series": encode(value.tolist()), "index": [str(label) for label in value.index]}
    if isinstance(value, Mapping):
        return {"dict": [[str(key), encode(item)] for key, item in value.items()]}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return encode(dataclasses.asdict(value)) | {"fields": True}
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return value.tolist()
    if hasattr(value, "tolist"):
        return encode(value.tolist())
    if isinstance(value, Set):
        return sorted((encode(item) for item in value), key=str)
    if isinstance(value, Iterable) and not callable(value):
        return [encode(item) for item in value]
    if hasattr(value, "__float__"):
        return float(value)
    ask = ". Are its brackets missing?" * inspect.isroutine(value)
    raise TypeError(f"a {type(value).__name__} is not a number, text, an array or a table{ask}")


def _names(frame: FrameType) -> list[str]:
    """The dotted names of the function running in a frame, and of the class it is acting for."""
    names = [f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"]
    if frame.f_code.co_varnames[:1] == ("self",):
        owner = type(frame.f_locals.get("self"))
        names.append(f"{owner.__module__}.{owner.__qualname__}")
    return names


def _watch(function: Callable, forbidden: Mapping[str, str], used: list[str]) -> Callable:
    """A profiler that notes the forbidden functions which the student's own code calls."""
    own = getattr(inspect.unwrap(function), "__globals__", None)

    def is_students(frame: FrameType | None) -> bool:
        while frame and frame.f_globals is not own and "<locals>" in frame.f_code.co_qualname:
            frame = frame.f_back  # step over a library's decorators
        return frame is not None and (frame.f_globals is own or frame.f_globals is globals())

    def profiler(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and is_students(frame.f_back):
            for name in _names(frame):
                used.extend(
                    label for prefix, label in forbidden.items() if f"{name}.".startswith(prefix)
                )

    return profiler


def _call(function: Callable, arguments: bytes, forbidden: Mapping[str, str]) -> dict[str, Any]:
    used: list[str] = []
    values = pickle.loads(arguments)  # from the checks file, never from the student
    previous = sys.getprofile()
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()) as printed:
        warnings.simplefilter("ignore")
        try:
            if forbidden:
                sys.setprofile(_watch(function, forbidden, used))
            result = function(*values)
        finally:
            sys.setprofile(previous)
    if used:
        return {"used": used[0]}
    if result is None or result is Ellipsis:
        return {"blank": "prints" if printed.tell() else "" if result else "returns nothing"}
    return {"value": encode(result)}


def _describe(error: BaseException, function: Any) -> str:
    filename = getattr(getattr(function, "__code__", None), "co_filename", None)
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.line for frame in frames if frame.filename == filename and frame.line]
    where = f" at `{lines[-1]}`" if lines else ""
    return f"raised {type(error).__name__}{where}: {str(error)[:300]}"


def _near(name: str, namespace: Mapping[str, Any]) -> list[str]:
    """The names with a value that could be `name`, misspelt."""
    others = {
        other.casefold(): other
        for other, value in namespace.items()
        if value is not Ellipsis and not inspect.ismodule(value) and other != name
    }
    return [others[near] for near in difflib.get_close_matches(name.casefold(), others, 5, 0.8)]


def ask(
    namespace: Mapping[str, Any],
    name: str,
    arguments: bytes | None,
    forbidden: Mapping[str, str],
    on_error: Callable[[BaseException], object] = lambda error: None,
) -> str:
    """Report the value of `name`, or what it returns for the pickled `arguments`.

    The reply has one of the keys ``value``, ``blank``, ``error`` and ``used`` (a forbidden
    function). With ``blank`` may come ``near``, a list of similar names.
    """
    answer = namespace.get(name, ...)
    reply: dict[str, Any]
    try:
        if answer is Ellipsis or answer is None:
            why = "undefined" if name not in namespace else "None" if answer is None else ""
            reply = {"blank": why, "near": _near(name, namespace)}
        elif arguments is None:
            reply = {"value": encode(answer)}
        elif callable(answer):
            reply = _call(answer, arguments, forbidden)
        else:
            reply = {"error": f"should be a function, and is a {type(answer).__name__}"}
    except (Blank, NotImplementedError):
        reply = {"blank": ""}
    except (Exception, SystemExit) as error:
        on_error(error)
        reply = {"error": _describe(error, answer)}
    text = json.dumps(reply)
    return text if len(text) <= MAX_CHARACTERS else json.dumps({"error": "is far too large"})
