"""Load a checks file, an instructor's or one of the book's."""

import runpy
import traceback
from pathlib import Path

from prederr.course.errors import CourseError
from prederr.course.exercise import Exercise

_HERE = Path(__file__).resolve().parent
BOOK_CHECKS = _HERE / "book" if (_HERE / "book").is_dir() else _HERE.parents[2] / "exercises/checks"


def is_the_books(checks: Path) -> bool:
    """Whether a checks file is one of the book's, or a copy of one."""
    ours = BOOK_CHECKS / checks.name
    return ours.is_file() and ours.read_text("utf-8") == checks.read_text("utf-8", "replace")


def load_checks(path: Path) -> list[Exercise]:
    """Run a checks file and return its list ``exercises``."""
    try:
        exercises = runpy.run_path(str(path)).get("exercises")
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        where = f"{path}, line {lines[-1]}" if lines else path
        raise CourseError(f"{where}: {type(error).__name__}: {error}") from error
    if not exercises or not all(isinstance(item, Exercise) for item in exercises):
        raise CourseError(f"{path} must define `exercises`, a list of Exercise objects.")
    names = [exercise.name for exercise in exercises]
    parts = [part.name for exercise in exercises for part in exercise.parts]
    for group in (["student", "student_id", "status", "total", "possible", *names], parts):
        if repeated := sorted({name for name in group if group.count(name) > 1}):
            raise CourseError(f"{path}: the name {repeated[0]!r} is already taken.")
    return exercises
