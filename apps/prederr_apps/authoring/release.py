"""Prove that a set is fit to hand out, and write its student copy and its handout."""

import contextlib
import json
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from prederr.course import probe
from prederr.course.errors import CourseError
from prederr.course.exercise import Function, Part
from prederr.course.marking import Verdict, mark
from prederr_apps.authoring.headings import text_faults
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, written_questions
from prederr_apps.authoring.student_copy import student_notebook, student_text
from prederr_apps.authoring.worked import workspace


def _run(exercises: ExerciseSet, cells: list[str]) -> list[Verdict]:
    with workspace(exercises) as space:
        for cell in cells:
            space.run(cell)
        ask = partial(probe.ask, space.names)
        return [mark(part, ask) for exercise in exercises.exercises for part in exercise.parts]


def solution_faults(exercises: ExerciseSet) -> Iterator[str]:
    """The cells that students see, with the solutions left in, must earn full marks."""
    blocks = read_blocks(exercises.solutions)
    written_questions(blocks)  # refuses two of one name
    for verdict in _run(exercises, [b.text for b in blocks if b.is_code and not b.section]):
        if verdict.outcome != "right":
            yield f"The solution for `{verdict.name}` fails: {verdict.message}"


def blank_faults(exercises: ExerciseSet) -> Iterator[str]:
    """The student copy must run cleanly, check every exercise and earn nothing."""
    cells = [cell.source for cell in student_notebook(exercises).cells if cell.cell_type == "code"]
    code = "\n".join(cells).replace("'", '"').replace(", book=False", "")
    calls = [f'check("{exercise.name}")' for exercise in exercises.exercises]
    for call in [f'checker("{exercises.name}")', *calls] if calls else []:
        if call not in code:
            yield f"No cell of the student copy calls {call}."
    for verdict in _run(exercises, cells):
        if verdict.outcome != "blank":
            yield f"In the student copy `{verdict.name}` is not blank: {verdict.message}"


def _try(part: Part, answer: Any) -> Verdict:
    """Mark one of the author's own answers."""
    replies = (json.dumps({"value": probe.encode(output)}) for output in part.outputs(answer))
    return mark(part, lambda *_: next(replies, "{}"))


def _zero_passes_for_tiny(part: Part) -> bool:
    """Whether the answer could be rounding error, or a small number such as a p-value."""
    outputs = part.accepted[0] if part.accepted else []
    tiny = outputs and all(isinstance(value, float) and abs(value) < 1e-9 for value in outputs)
    return bool(tiny) and any(outputs) and _try(part, 0.0).outcome == "right"


def mistake_faults(exercises: ExerciseSet) -> Iterator[str]:
    """Each known mistake must fail, and with its own hint."""
    for part in (part for exercise in exercises.exercises for part in exercise.parts):
        if isinstance(part, Function) and not part.calls:
            yield f"`{part.name}` is never tried: it has no trials and no cases."
        if _zero_passes_for_tiny(part):
            yield (
                f"`{part.name}` is so small that 0 would pass. If 0 is right, make that the "
                "answer. If not, give it `compare=Figures(zero=0)`."
            )
        for mistake in part.mistakes:
            verdict = _try(part, mistake.answer)
            if verdict.message != mistake.hint:
                yield f"`{part.name}`: the mistake {mistake.hint!r} gets {verdict.message!r}"


def data_to_hand_out(exercises: ExerciseSet) -> dict[str, bytes]:
    """The data files, but for those that only the checks, a hidden section or another set name."""
    seen = "\n".join(block.text for block in read_blocks(exercises.solutions) if not block.section)
    sources = [*exercises.solutions.parent.iterdir(), *exercises.checks.parent.iterdir()]
    sources = [path for path in sources if path.suffix in (".md", ".ipynb", ".py")]
    anywhere = "\n".join(path.read_text("utf-8", "replace") for path in sources)

    def named(path: str, text: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(PurePosixPath(path).name)}", text))

    return {
        path: content
        for path, content in exercises.data_files.items()
        if "/." not in path and (named(path, seen) or not named(path, anywhere))
    }


def release(exercises: ExerciseSet, book: str = "") -> list[str]:
    """Write the student copy and the handout, unless the set has a fault. List the handout.

    `book` is the address of a copy of the book's site, from which students install the library.
    """
    with contextlib.chdir(exercises.student_copy.parent):
        tests = [mistake_faults, solution_faults, blank_faults]
        faults = [*text_faults(exercises)] or [fault for test in tests for fault in test(exercises)]
    if faults:
        raise CourseError(f"{exercises.solutions} was not released:", *faults)
    files = {exercises.student_copy.name: student_text(exercises, book).encode()}
    exercises.student_copy.write_bytes(files[exercises.student_copy.name])
    files |= data_to_hand_out(exercises)
    exercises.handout.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(exercises.handout, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return list(files)
