"""The HTML pages: feedback for each student, and two pages for the instructor."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from prederr.course.replies import as_html, inline_html
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.output import STATE, write_whole
from prederr_apps.grading.prose import model_answers, picture, prose
from prederr_apps.grading.records import GRADED
from prederr_apps.grading.scores import Score, usual_possible
from prederr_apps.grading.sheets import shown

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {
    "verdict": lambda verdict: Markup(as_html(verdict)),
    "message": lambda message: Markup(inline_html(message)),
    "prose": lambda text: Markup(prose(text)),
    "picture": lambda data: Markup(picture(data)),
    "mark": shown,
}
_RESERVED = {"con", "prn", "aux", "nul", *(f"{p}{n}" for p in ["com", "lpt"] for n in range(10))}


def _page_names(class_: Sequence[Score]) -> list[str]:
    """A file name for each line that is safe, and distinct, on any system."""
    taken, names = set(_RESERVED), []
    for score in class_:
        stem = name = re.sub(r"[^\w-]+", "_", score.who.student)[:50].strip("_-") or "student"
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        names.append(f"feedback/{name}.html")
    return names


def _render(template: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


def feedback_pages(class_: Sequence[Score]) -> dict[str, bytes]:
    """Each student's page, in order, by its path in the results folder."""
    pages = (_render("feedback.html", score=score, graded=score.graded) for score in class_)
    return dict(zip(_page_names(class_), pages, strict=True))


def summary_page(assignment: Assignment, class_: Sequence[Score]) -> bytes:
    """How the class did, and who needs a look."""
    verdicts = [v for score in class_ for each in score.graded.verdicts.values() for v in each]
    totals = [score.total for score in class_ if score.total is not None]
    return _render(
        "summary.html",
        assignment=assignment,
        lines=list(zip(class_, _page_names(class_), strict=True)),
        stuck=[score for score in class_ if score.graded.state != GRADED and score.total is None],
        totals=totals,
        possible=usual_possible(class_),
        outcomes=Counter((verdict.name, verdict.outcome) for verdict in verdicts),
        mistakes=Counter((v.name, v.message) for v in verdicts if v.outcome == "mistake"),
        errors=Counter(e for s in class_ for e in sorted({e for _, e in s.graded.accidents})),
    )


def kept_models(assignment: Assignment, out: Path) -> dict[str, dict[str, str]]:
    """The model answers, which are computed once for each edition of the set."""
    kept = out / STATE / "models.json"
    models = json.loads(kept.read_bytes()) if kept.exists() else {}
    if assignment.edition not in models:
        models = {assignment.edition: model_answers(assignment.set)}
        write_whole(kept, json.dumps(models).encode())
    return models[assignment.edition]


def marking_page(assignment: Assignment, class_: Sequence[Score], models: dict) -> bytes:
    """Everyone's answers, by question."""
    return _render("written.html", assignment=assignment, scores=class_, models=models)
