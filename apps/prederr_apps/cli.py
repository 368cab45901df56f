"""The ``prederr`` command. Each application adds its subcommands, and loads only when one runs."""

import argparse
from collections.abc import Sequence
from importlib.metadata import version

from prederr_apps.authoring import cli as authoring
from prederr_apps.grading import cli as grading
from prederr_apps.study import cli as study


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="prederr", description="Study a table, or set and grade exercises and exams."
    )
    parser.add_argument("--version", action="version", version=f"prederr {version('prederr')}")
    commands = parser.add_subparsers(required=True)
    for application in (study, authoring, grading):
        application.add_commands(commands)
    options = parser.parse_args(arguments)
    return options.run(options)
