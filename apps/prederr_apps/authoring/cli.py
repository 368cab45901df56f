"""The commands that make sets: ``release``, ``exam`` and ``challenge``."""

import argparse
import os
import secrets
from pathlib import Path

from prederr_apps.options import at_least, explained, site_address


def _release(options: argparse.Namespace) -> int:
    from prederr_apps.authoring.release import release
    from prederr_apps.authoring.sets import ExerciseSet

    for path in options.solutions:
        exercises = ExerciseSet(path)
        contents = ", ".join(release(exercises, options.book))
        print(f"Wrote {exercises.student_copy}\nHand out {exercises.handout}: {contents}")
    return 0


def _exam(options: argparse.Namespace) -> int:
    from prederr_apps.authoring.exam import write_exam

    chapters = options.chapters.replace(",", " ").split()
    solutions = write_exam(options.out, chapters, options.questions, options.seed, options.bank)
    print(
        f"To set it on paper, print {options.out / 'paper.html'}.\n"
        f"To set it as a notebook, run: prederr release {solutions}\n"
        f"Keep the rest from students: {options.out / 'key.html'} has the answers and the seed."
    )
    return 0


def _challenge(options: argparse.Namespace) -> int:
    from prederr_apps.authoring.challenge import write_challenge

    solutions = write_challenge(options.out, options.trap, options.seed, options.book)
    print(
        f"To make the handout, run: prederr release {solutions}\n"
        "Keep the rest from students: that file has the trap and the seed, and the checks have "
        "the outcomes."
    )
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add a parser for each command. Its default `run` takes the options and gives the status."""
    release = commands.add_parser("release", help="check a set and write its handout")
    release.add_argument("solutions", type=Path, nargs="+", help="solutions/NAME.md")
    release.set_defaults(run=explained(_release))

    exam = commands.add_parser("exam", help="draw a fresh exam from a bank of questions")
    exam.add_argument("--chapters", default="", help="such as roc-curves,tuning (default: all)")
    exam.add_argument("--questions", type=at_least(1, int), default=8, help="default: 8")
    exam.add_argument("--bank", type=Path, metavar="FOLDER", help="default: the book's")
    exam.set_defaults(run=explained(_exam))

    challenge = commands.add_parser("challenge", help="draw a project that marks honesty")
    challenge.add_argument(
        "--trap", choices=["subjects", "drift", "leak", "noise"], help="default: any one of them"
    )
    challenge.set_defaults(run=explained(_challenge))

    for command in (exam, challenge):
        command.add_argument("--out", type=Path, required=True, help="a new folder")
        command.add_argument(
            "--seed",
            type=at_least(0, int),
            default=secrets.randbits(128),
            help="to draw the same one again (default: random, and too long to guess)",
        )
    for command in (release, challenge):
        command.add_argument(
            "--book",
            type=site_address,
            default=os.environ.get("BOOK_SITE_URL", ""),
            metavar="URL",
            help="the address of your copy of the book's site (default: $BOOK_SITE_URL)",
        )
