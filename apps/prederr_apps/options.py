"""What the subcommands share. It loads no library, so that ``--help`` answers at once."""

import argparse
import math
import re
import sys
from collections.abc import Callable

Command = Callable[[argparse.Namespace], int]


def explained(command: Command) -> Command:
    """The command, with a sentence in place of a traceback when the user can mend the fault."""

    def run(options: argparse.Namespace) -> int:
        from prederr.course.errors import CourseError

        try:
            return command(options)
        except (CourseError, OSError) as error:
            print(f"prederr: {error}", file=sys.stderr)
        except ModuleNotFoundError as error:
            print(f"prederr: {error}. Install prederr with its extra `course`.", file=sys.stderr)
        return 1

    return run


def at_least(least: float, kind: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be {least:g} or more, not {text}")
        return kind(text)

    return number


def site_address(text: str) -> str:
    """The address of a copy of the book's site, with no final slash. It may be empty."""
    address = text.strip().removesuffix("/index.html").rstrip("/")
    if address and not re.fullmatch(r"https?://[\w.:-]+(/[\w./~%+-]*)?", address):
        raise argparse.ArgumentTypeError("must look like https://HOST/FOLDER, with %20 for a space")
    return address
