"""Where the files of an exercise set are."""

import contextlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from prederr.course.errors import CourseError
from prederr.course.exercise import Exercise
from prederr.course.sets import load_checks


@dataclass
class ExerciseSet:
    """A file in ``solutions/``, with ``exercises/NAME.ipynb`` and ``exercises/checks/NAME.py``."""

    solutions: Path

    def __post_init__(self) -> None:
        self.solutions = self.solutions.resolve()
        self.name = self.solutions.stem
        self.root = self.solutions.parent.parent
        self.student_copy = self.root / "exercises" / f"{self.name}.ipynb"
        self.checks = self.root / "exercises" / "checks" / f"{self.name}.py"
        self.handout = self.root / "handouts" / f"{self.name}.zip"
        self.data = self.root / "exercises" / "data"
        if not self.solutions.is_file():
            raise CourseError(f"There is no solutions file {self.solutions}.")
        if self.solutions == self.student_copy:
            raise CourseError(f"{self.solutions} is the student copy. Give solutions/{self.name}.")
        if not self.checks.is_file():
            raise CourseError(f"The checks for {self.solutions.name} belong in {self.checks}.")

    @cached_property
    def exercises(self) -> list[Exercise]:
        """The checked exercises, in order."""
        with contextlib.chdir(self.student_copy.parent):
            return load_checks(self.checks)

    @cached_property
    def data_files(self) -> dict[str, bytes]:
        """What is in ``exercises/data``, by the path under which a notebook reads it."""
        paths = [path for path in sorted(self.data.rglob("*")) if path.is_file()]
        return {path.relative_to(self.data.parent).as_posix(): path.read_bytes() for path in paths}
