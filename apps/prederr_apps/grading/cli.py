"""The commands for instructors: ``grade`` and ``gradescope``."""

import argparse
import sys
import warnings
from pathlib import Path

from prederr_apps.options import at_least, explained


def _grade(options: argparse.Namespace) -> int:
    from prederr_apps.authoring.sets import ExerciseSet
    from prederr_apps.grading import launchers
    from prederr_apps.grading.batch import Options, grade_class
    from prederr_apps.grading.limits import Limits
    from prederr_apps.grading.output import give_to_owner

    warnings.filterwarnings("ignore", module="<submission>")
    start = launchers.Sandbox if options.sandbox else launchers.Launcher
    how = Options(
        Limits(options.timeout, options.memory),
        options.jobs,
        launchers.OtherUser if options.container else start,
        options.regrade,
        options.groups,
        options.system,
        options.roster,
        options.marks,
    )
    try:
        report, all_graded = grade_class(
            ExerciseSet(options.solutions), options.submissions, options.out, how
        )
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command to carry on from here.", file=sys.stderr)
        return 130
    finally:
        if options.container:
            give_to_owner(options.out, Path.cwd())
    encoding = sys.stdout.encoding or "utf-8"  # which may lack the letters of a name
    print(report.encode(encoding, "replace").decode(encoding))
    return 0 if all_graded else 1


def _gradescope(options: argparse.Namespace) -> int:
    from prederr.course.errors import CourseError
    from prederr_apps.authoring.release import solution_faults
    from prederr_apps.authoring.sets import ExerciseSet
    from prederr_apps.grading.gradescope import write_autograder
    from prederr_apps.grading.limits import Limits

    exercises = ExerciseSet(options.solutions)
    if faults := list(solution_faults(exercises)):
        raise CourseError("No autograder was written:", *faults)
    out = options.out or Path(f"{exercises.name}-autograder.zip")
    limits = Limits(options.timeout, options.memory)
    write_autograder(exercises, limits, out, options.minutes, options.visible)
    print(f"Wrote {out}")
    return 0


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    """Add a parser for each command. Its default `run` takes the options and gives the status."""
    grade = commands.add_parser("grade", help="grade a class")
    gradescope = commands.add_parser("gradescope", help="write an autograder for Gradescope")
    for command in [grade, gradescope]:
        add = command.add_argument
        add("solutions", type=Path, help="solutions/NAME.md")
        add(
            "--timeout",
            type=at_least(0.1),
            default=30.0,
            metavar="SECONDS",
            help="for each statement and each call (default: 30)",
        )
        add(
            "--memory",
            type=at_least(1),
            default=2.0,
            metavar="GB",
            help="for each submission (default: 2)",
        )
    grade.add_argument("submissions", type=Path, help="a folder or a zip")
    grade.add_argument("--out", type=Path, default=Path("graded"), help="default: graded")
    grade.add_argument("--jobs", type=at_least(1, int), help="default: one for each core")
    grade.add_argument(
        "--regrade", action="store_true", help="mark these files again, and list what changes"
    )
    grade.add_argument(
        "--groups",
        action=argparse.BooleanOptionalAction,
        help="whether a Moodle download is of groups (default: it asks if a name suggests so)",
    )
    grade.add_argument(
        "--from",
        dest="system",
        choices=["canvas", "moodle", "files"],
        help="who named the files, where their names leave a doubt",
    )
    grade.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="the class list: Canvas's, Moodle's or a plain one",
    )
    grade.add_argument(
        "--marks",
        type=Path,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="markers' sheets to merge, from written.html or a spreadsheet",
    )
    where = grade.add_mutually_exclusive_group()
    where.add_argument(
        "--container",
        action="store_true",
        help="as root in a container, run each submission as a user who cannot read the set",
    )
    where.add_argument(
        "--no-sandbox",
        dest="sandbox",
        action="store_false",
        help="let submissions read, change and send whatever you can",
    )
    grade.set_defaults(run=explained(_grade))
    gradescope.add_argument("--out", type=Path, help="default: NAME-autograder.zip")
    gradescope.add_argument(
        "--minutes",
        type=at_least(1),
        default=10.0,
        help="the assignment's autograder timeout on Gradescope (default: 10)",
    )
    gradescope.add_argument(
        "--visible", action="store_true", help="show marks at each upload, for practice"
    )
    gradescope.set_defaults(run=explained(_gradescope))
