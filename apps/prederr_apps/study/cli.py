"""The command ``prederr study``."""

import argparse
import ast
import io
import logging
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

_TABLE_OPTIONS: dict[str, dict[str, Any]] = {
    "positive": {"metavar": "CLASS", "help": "of two classes, the one to look for"},
    "groups": {"metavar": "COLUMN", "help": "subjects that have several rows"},
    "time": {"metavar": "COLUMN", "help": "dates or numbers, to predict later rows from earlier"},
    "task": {"choices": ["regression", "classification"], "help": "for a few whole numbers"},
    "keep": {"metavar": "COLUMN", "help": "use it as a predictor, whatever it looks like"},
    "drop": {"metavar": "COLUMN", "help": "leave it out"},
    "categories": {"metavar": "COLUMN", "help": "it holds codes, such as postcodes"},
    "missing": {"metavar": "TEXT", "help": "this stands for an unknown value"},
    "drop_missing": {"action": "store_true", "help": "leave out rows with no response"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "'.' or ',', if it is in doubt"},
    "dates": {"choices": ["day-first", "month-first"], "help": "if it is in doubt"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
}
_SEVERAL = {"keep", "drop", "categories", "missing"}


def add_commands(commands: Any) -> None:
    """Add the subcommand to argparse's subparsers."""
    about = "choose a model for a table, and write a report on its error"
    parser = commands.add_parser("study", help=about, description=f"{about.capitalize()}.")
    add, several = parser.add_argument, {"action": "extend", "nargs": "+", "default": []}
    add("table", type=Path, help="a CSV or TSV file, or a workbook")
    add("--response", required=True, metavar="COLUMN", help="the column to predict")
    add("--out", type=Path, help="the report (default: NAME-report.html, in this folder)")
    for name, how in _TABLE_OPTIONS.items():
        add(f"--{name.replace('_', '-')}", **how, **(several if name in _SEVERAL else {}))
    add("--by", metavar="COLUMN", help="show the error in its subgroups", **several)
    add("--seed", type=_whole, default=0, help="default: 0")
    add("--jobs", type=_whole, default=0, help="default: one for each core, up to four")
    parser.set_defaults(run=_run)


def _whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 up, not {text}")
    return int(text)


def _as_typed_here(message: str) -> str:
    """A message with its advice in the command's spelling: --time day for time='day'."""

    def option(found: re.Match[str]) -> str:
        flag, value = f"--{found[1].replace('_', '-')}", ast.literal_eval(found[2] or "''")
        if not value or not value.isprintable():
            return found[0] if value else flag
        return f"{flag}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}"

    quoted = r"""'(?:[^'\\]|\\[\\'])*'|"[^"\\]*\""""
    names = "|".join([*_TABLE_OPTIONS, "by"])
    return re.sub(rf"(?<![^ ])({names})=(?:True|({quoted})|(?=[ ,]))", option, message)


def _run(options: argparse.Namespace) -> int:
    from joblib import cpu_count

    import prederr as pe
    from prederr_apps.study.page import check_path

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log, progress = logging.getLogger("prederr.study"), logging.StreamHandler()
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    out = options.out or Path(f"{options.table.stem}-report.html")
    try:
        check_path(out)
        given = {name: getattr(options, name) for name in _TABLE_OPTIONS}
        data = pe.check_table(options.table, options.response, **given)
        data = replace(data, notes=tuple(map(_as_typed_here, data.notes)))
        jobs = options.jobs or min(cpu_count(), 4)
        found = pe.study(data, by=options.by, rng=options.seed, n_jobs=jobs)
        print(f"{found}\n")
        found.save(out)
    except (ValueError, OSError) as error:
        print(f"prederr: {_as_typed_here(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted. No report was written.", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(progress)
    print(f"Wrote {out}")
    return 0
