"""Load a checks file, an instructor's or one of the book's."""

import contextlib
import runpy
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from prederr.course.errors import CourseError
from prederr.course.exercise import Exercise

_HERE = Path(__file__).resolve().parent
BOOK_CHECKS = _HERE / "book" if (_HERE / "book").is_dir() else _HERE.parents[2] / "exercises/checks"
BOOK_BANK = BOOK_CHECKS.with_name("bank")


def is_the_books(checks: Path) -> bool:
    """Whether a checks file is one of the book's, or a copy of one."""
    ours = BOOK_CHECKS / checks.name
    return ours.is_file() and ours.read_text("utf-8") == checks.read_text("utf-8", "replace")


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Report an error in an instructor's code by its line in that file."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error


def run_file(path: Path) -> dict[str, Any]:
    """Run a Python file, and give the names that it defines."""
    with blamed_on(path):
        return runpy.run_path(str(path))


def load_checks(path: Path) -> list[Exercise]:
    """Run a checks file and return its list ``exercises``."""
    exercises = run_file(path).get("exercises")
    if not isinstance(exercises, list | tuple) or not all(
        isinstance(item, Exercise) for item in exercises
    ):
        raise CourseError(f"{path} must define `exercises`, a list of Exercise objects.")
    names = [exercise.name for exercise in exercises]
    parts = [part.name for exercise in exercises for part in exercise.parts]
    for group in (["student", "student_id", "status", "total", "possible", *names], parts):
        if repeated := sorted({name for name in group if group.count(name) > 1}):
            raise CourseError(f"{path}: the name {repeated[0]!r} is already taken.")
    return list(exercises)
