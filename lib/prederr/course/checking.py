"""The ``check`` function that students call in their notebooks."""

import contextlib
import inspect
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from prederr.course import probe
from prederr.course.exercise import Part
from prederr.course.marking import Verdict, mark
from prederr.course.replies import show
from prederr.course.sets import BOOK_CHECKS, is_the_books, load_checks

_REUSED = "It was right at its own check. Using the name again in a later exercise costs nothing."
_AFTER_A_RESTART = (
    "This total holds only once you have restarted the kernel and run all the cells, because "
    "until then an old value can stand in for a missing answer. Written answers are not in it."
)


def _total(parts: Sequence[Part], verdicts: Sequence[Verdict]) -> Verdict:
    earned = sum(verdict.earned(part) for part, verdict in zip(parts, verdicts, strict=True))
    message = f"{earned:g} of {sum(part.points for part in parts):g} on the checked exercises."
    blank = [f"`{v.name}`" for v in verdicts if v.outcome == "blank"]
    wrong = [f"`{v.name}`" for v in verdicts if v.outcome in ("mistake", "wrong", "error")]
    for words, names in [("Not right yet", wrong), ("Still blank", blank)]:
        message += f" {words}: {', '.join(names)}." if names else ""
    all_right = all(verdict.outcome == "right" for verdict in verdicts)
    return Verdict("Total", "right" if all_right else "blank", f"{message} {_AFTER_A_RESTART}")


def _is_stub(value: object) -> bool:
    """Whether a value, or a line of a function, is still the ``...`` of the student copy."""
    if inspect.isfunction(value) and value.__module__ == "__main__":
        with contextlib.suppress(OSError):
            return bool(re.search(r"(?m)^\s+(return )?\.\.\.$", inspect.getsource(value)))
    return value is ...


def _unchecked(name: str, namespace: dict) -> Verdict:
    """What can be said at the end of a set without its checks: which answers are still ``...``."""
    blank = [f"`{key}`" for key, value in namespace.items() if _is_stub(value) and key[0] != "_"]
    message = f"Not checked here: there is no `checks/{name}.py` beside this notebook."
    still = f" Still blank: {', '.join(blank)}." if blank else ""
    return Verdict(name, "blank", f"{message} It is marked when handed in.{still}")


def checker(name: str, *, book: bool = True) -> Callable[..., None]:
    """Make the ``check`` function for a set of exercises.

    The checks are looked for in a folder ``checks`` beside the notebook, then in
    ``../exercises/checks``, then among the book's own.

    Parameters
    ----------
    name
        The set, such as ``"classification-metrics"``.
    book
        False for a set that only shares its name with one of the book's, whose checks are then
        never used. ``prederr release`` writes this into the student copy.

    Returns
    -------
    callable
        ``check("ppv")`` says how the answers to that exercise stand. ``check()`` does them all,
        and gives the total.
    """
    folders = [Path("checks"), Path("../exercises/checks"), BOOK_CHECKS]
    paths = [path for folder in folders if (path := folder / f"{name}.py").is_file()]
    paths = [path for path in paths if book or not is_the_books(path)]
    exercises = {exercise.name: exercise for exercise in load_checks(paths[0])} if paths else {}
    parts = {part.name: part for exercise in exercises.values() for part in exercise.parts}
    earlier: dict[str, str] = {}

    def check(exercise: str | None = None) -> None:
        namespace = sys._getframe(1).f_globals
        ask = partial(probe.ask, namespace)
        if not paths:
            show([_unchecked(name, namespace if exercise is None else {})])
        elif exercise is None:
            verdicts = [mark(part, ask, parts) for part in parts.values()]
            for i, verdict in enumerate(verdicts):
                if verdict.outcome != "right" and earlier.get(verdict.name) == "right":
                    verdicts[i] = replace(verdict, message=f"{verdict.message} {_REUSED}")
            show([*verdicts, _total(list(parts.values()), verdicts)])
        elif isinstance(exercise, str) and exercise in exercises:
            verdicts = [mark(part, ask, parts) for part in exercises[exercise].parts]
            earlier.update({verdict.name: verdict.outcome for verdict in verdicts})
            show(verdicts)
        else:
            calls = ", ".join(f'`check("{known}")`' for known in exercises)
            whose = "The book's set" if is_the_books(paths[0]) else "The set"
            message = f"{whose} `{name}` has no such exercise. Try {calls}."
            show([Verdict("check", "error", message)])

    return check
