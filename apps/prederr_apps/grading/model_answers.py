"""The model answers and marking guides as HTML, with their numbers and figures computed."""

import contextlib
import html
import json
import re
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.authoring.source import Block
from prederr_apps.authoring.worked import Workspace, as_pictures, workspace
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.output import STATE, write_all
from prederr_apps.grading.prose import picture, prose

_EVAL = re.compile(r"\{eval\}`([^`]+)`")


def _rendered(block: Block, space: Workspace) -> str:
    def value(role: re.Match) -> str:
        try:
            return str(eval(role[1], space.names))
        except Exception as error:
            return f"`{role[1]}` (not computed: {type(error).__name__})"

    if block.is_code:
        figures = []
        with contextlib.suppress(CourseError):  # it stops no marking, and what needed it says so
            figures = space.run(block.text)
        pictures = as_pictures(figures) if block.section else []
        return f"<pre>{html.escape(block.text)}</pre>" + "".join(map(picture, pictures))
    text = block.text if block.opens is None else block.text.partition("\n")[2]
    return prose(re.sub(r"\{[\w:]+\}(?=`)", "", _EVAL.sub(value, text)))


def _computed(assignment: Assignment) -> dict[str, dict[str, str]]:
    """Run the solutions only as far as the last model answer or guide that needs them."""
    pending = [block for q in assignment.questions for block in [*q.model, *q.guide]]
    rendered = {}
    with workspace(assignment.set) as space:
        for block in assignment.blocks:
            needed = any(later.is_code or _EVAL.search(later.text) for later in pending)
            if block in pending or (block.is_code and needed):
                rendered[id(block)] = _rendered(block, space)
                pending = [later for later in pending if later is not block]
    return {
        question.label: {
            "model": "".join(rendered[id(block)] for block in question.model),
            "guide": "".join(rendered[id(block)] for block in question.guide),
        }
        for question in assignment.questions
    }


def model_answers(assignment: Assignment, out: Path) -> dict[str, dict[str, str]]:
    """Each question's ``model`` and ``guide``, computed once for each edition of the set."""
    kept = out / STATE / "models.json"
    models = json.loads(kept.read_bytes()) if kept.exists() else {}
    if assignment.edition not in models:
        models = {assignment.edition: _computed(assignment)}
        write_all({kept: json.dumps(models).encode()})
    return models[assignment.edition]
