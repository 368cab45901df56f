"""The command ``prederr study``."""

import argparse
import ast
import io
import logging
import os
import re
import shlex
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from prederr_apps.options import at_least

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
    "encoding": {"metavar": "NAME", "help": "the code page of a file that is not Unicode"},
    "independent": {"action": "store_true", "help": "adjacent rows are separate cases"},
}
_SEVERAL = {"keep", "drop", "categories", "missing"}


def add_commands(commands: Any) -> None:
    """Add the subcommand to argparse's subparsers."""
    about = "choose a model for a table, and write a report on its error"
    parser = commands.add_parser("study", help=about, description=f"{about.capitalize()}.")
    add, several = parser.add_argument, {"action": "extend", "nargs": "+", "default": []}
    add("table", type=Path, help="a CSV, TSV or Parquet file, or a workbook")
    add("--response", required=True, metavar="COLUMN", help="the column to predict")
    add("--out", type=Path, help="the report (default: NAME-report.html, in this folder)")
    add("--predict", type=Path, metavar="FILE", help="new rows to write predictions for")
    for name, how in _TABLE_OPTIONS.items():
        add(f"--{name.replace('_', '-')}", **how, **(several if name in _SEVERAL else {}))
    add("--by", metavar="COLUMN", help="show the error in its subgroups", **several)
    add("--unit", help="what the response is measured in, such as dollars")
    add("--seed", type=at_least(0, int), default=0, help="default: 0")
    add(
        "--jobs",
        type=at_least(0, int),
        default=0,
        help="default: up to four for a large table, else one",
    )
    parser.set_defaults(run=_run)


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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    log, progress = logging.getLogger("prederr.study"), logging.StreamHandler()
    log.addHandler(progress)
    log.setLevel(logging.INFO)
    try:
        _study(options)
    except (ValueError, OSError) as error:
        print(f"prederr: {_as_typed_here(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130
    finally:
        log.removeHandler(progress)
    return 0


def _study(options: argparse.Namespace) -> None:
    from joblib import cpu_count, parallel_config

    import prederr as pe
    from prederr_apps.study import exports, saving

    report = (options.out or Path(f"{options.table.stem}-report.html")).expanduser()
    sources = [path.expanduser() for path in (options.table, options.predict) if path]
    saving.check_report(report)
    held_out, predictions = (
        report.with_name(f"{report.stem}-{name}.csv") for name in ("held-out", "predictions")
    )
    outputs = [report, held_out, predictions][: len(sources) + 1]
    for path in outputs:
        saving.check_place(path, sources)

    given = {name: getattr(options, name) for name in _TABLE_OPTIONS}
    data = pe.check_table(options.table, options.response, **given)
    data = replace(data, notes=tuple(map(_as_typed_here, data.notes)))
    if options.predict:  # a fault in the new rows should not wait for the study
        data._like(data._reader(options.predict), forecast=True)
    # On a small table, workers take longer to start than they save.
    jobs = options.jobs or (min(cpu_count(), 4) if data.X.size > 30_000 else 1)
    with parallel_config("loky", initializer=_end_with, initargs=(os.getpid(),)):
        found = pe.study(data, by=options.by, unit=options.unit, rng=options.seed, n_jobs=jobs)
    print(f"{found}\n")
    found.save(report)
    saving.write(held_out, exports.held_out(found, options.table, options.sheet))
    if options.predict:
        saving.write(predictions, exports.new(found, options.predict))
    print("Wrote", ", ".join(map(str, outputs)))


def _end_with(parent: int) -> None:
    """Have this worker end when the command does, even if that is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
