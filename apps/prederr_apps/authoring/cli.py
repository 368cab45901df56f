"""The command ``prederr release``."""

import argparse
from pathlib import Path

from prederr_apps.options import explained


def _release(options: argparse.Namespace) -> int:
    from prederr_apps.authoring.release import release
    from prederr_apps.authoring.sets import ExerciseSet

    for path in options.solutions:
        exercises = ExerciseSet(path)
        contents = ", ".join(release(exercises))
        print(f"Wrote {exercises.student_copy}\nHand out {exercises.handout}: {contents}")
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add a parser for each command. Its default `run` takes the options and gives the status."""
    release = commands.add_parser("release", help="check a set and write its handout")
    release.add_argument("solutions", type=Path, nargs="+", help="solutions/NAME.md")
    release.set_defaults(run=explained(_release))
