"""Make a Gradescope autograder, and be one."""

import contextlib
import json
import re
import sys
import time
from importlib import metadata
from pathlib import Path
from typing import Any

from prederr.course.replies import as_text
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.files import files_in
from prederr_apps.grading.handins import HandIn
from prederr_apps.grading.launchers import BOOK_ANSWERS, PACKAGES, OtherUser
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.output import write_all, zipped
from prederr_apps.grading.records import Graded

SPARE = 0.15
"""The share of Gradescope's time that is left for starting, stopping and writing the results."""

_SETUP = """\
#!/usr/bin/env bash
# Install Python and the libraries where an unprivileged user can read them.
set -euo pipefail
umask 022
cd /autograder/source
apt-get update
apt-get install -y python3-venv
python3 -m venv /opt/uv
/opt/uv/bin/pip install uv
UV_PYTHON_INSTALL_DIR=/opt/python /opt/uv/bin/uv venv --python {python} /opt/prederr
/opt/uv/bin/uv pip install --python /opt/prederr --compile-bytecode -r requirements.txt
libraries=$(/opt/prederr/bin/python -c 'import site; print(site.getsitepackages()[0])')
cp -r --no-preserve=mode prederr prederr_apps "$libraries"
"""

_RUN = """\
#!/usr/bin/env bash
exec /opt/prederr/bin/python -I -m prederr_apps.grading.gradescope /autograder
"""


def _requirements() -> str:
    """What prederr and its course need, at the versions installed here."""
    wanted = [
        re.split(r"[^\w.-]", line)[0]
        for line in metadata.requires("prederr") or []
        if "extra" not in line or "course" in line
    ]
    return "".join(f"{name}=={metadata.version(name)}\n" for name in wanted)


def write_autograder(
    exercises: ExerciseSet, limits: Limits, out: Path, minutes: float = 10, visible: bool = False
) -> None:
    """Write the zip. It holds the set and this copy of prederr, without the book's answers."""
    texts = {
        "setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": _RUN,
        "requirements.txt": _requirements(),
        "settings.json": json.dumps(
            {
                "set": exercises.solutions.name,
                "seconds": limits.seconds,
                "gigabytes": limits.gigabytes,
                "minutes": minutes,
                "visibility": "visible" if visible else "after_published",
            }
        ),
    }
    own = [exercises.checks, *exercises.data.rglob("*")]
    files = {path.relative_to(exercises.root): path for path in own}
    files[Path("solutions", exercises.solutions.name)] = exercises.solutions
    for package in PACKAGES:
        for path in package.rglob("*"):
            if "__pycache__" not in path.parts and set(BOOK_ANSWERS).isdisjoint(path.parents):
                files[path.relative_to(package.parent)] = path
    contents = {
        name.as_posix(): path.read_bytes() for name, path in files.items() if path.is_file()
    }
    write_all({out: zipped({name: text.encode() for name, text in texts.items()} | contents)})


def _not_graded(reason: str) -> dict[str, Any]:
    """Gradescope insists on a score."""
    return {"score": 0, "output": f"NOT GRADED: {reason}", "output_format": "text"}


def results(graded: Graded, visibility: str) -> dict[str, Any]:
    """The contents of ``results.json``. Only its tests can tell a right answer from a wrong one."""
    if not graded.has_work:
        return _not_graded(f"{graded.file}: {graded.status}. Please hand in your notebook again.")
    tests: list[dict[str, Any]] = [
        {
            "name": name if name in graded.marks else f"{name}: NEEDS A LOOK",
            "score": graded.marks.get(name, 0),
            "max_score": points,
            "output": "\n".join(map(as_text, graded.verdicts.get(name, []))),
        }
        for name, points in graded.possible.items()
        if name not in graded.written
    ]
    if graded.accidents:
        lines = "\n\n".join(f"This {error}\n{code}" for code, error in graded.accidents)
        tests.append({"name": "Lines that did not finish", "output": lines})
    tests = [test | {"output_format": "text", "visibility": visibility} for test in tests]
    return {
        "score": sum(graded.marks.values()),
        "output": f"Received. The file that is marked is {graded.file}.",
        "output_format": "text",
        "visibility": visibility,
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def run_autograder(root: Path) -> None:
    """Grade ``root/submission`` as an unprivileged user, who can reach nothing under `root`."""

    def write(contents: dict[str, Any]) -> None:
        write_all({root / "results" / "results.json": json.dumps(contents).encode()})

    root.chmod(0o700)
    write(_not_graded("the autograder did not finish. Please tell your instructor."))
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    deadline = time.monotonic() + 60 * settings["minutes"] * (1 - SPARE)
    limits = Limits(settings["seconds"], settings["gigabytes"], deadline)
    assignment = Assignment(ExerciseSet(root / "source" / "solutions" / settings["set"]), limits)
    files = files_in(root / "submission")
    if not files:
        return write(_not_graded("nothing was handed in."))
    with contextlib.closing(OtherUser(limits, [root])) as launcher:
        assignment.rehearse(launcher)
        graded = assignment.grade(HandIn(Who("student"), files), launcher)
    # Only staff see what is printed. A hidden test would hide the total from the student too.
    print(graded.status, *graded.notes, sep="\n")
    write(results(graded, settings["visibility"]))


if __name__ == "__main__":
    run_autograder(Path(sys.argv[1]))
