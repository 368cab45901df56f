"""The HTML pages: feedback for each student, and two pages for the instructor."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from prederr.course.replies import as_html, inline_html
from prederr_apps.grading import sheets
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.marks_csv import COLUMNS
from prederr_apps.grading.prose import picture, prose
from prederr_apps.grading.scores import Score, questions, standing

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)
_TEMPLATES.filters |= {
    "verdict": lambda verdict: Markup(as_html(verdict)),
    "prose": lambda text: Markup(prose(text)),
    "picture": lambda data: Markup(picture(data)),
    "mark": sheets.shown,
}


def _page_names(class_: Sequence[Score]) -> list[str]:
    """A file name for each line that is safe, and distinct whatever its case."""
    taken, names = set(), []
    for score in class_:
        stem = name = re.sub(r"[^\w-]+", "_", score.who.student)[:50].strip("_-") or "student"
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        names.append(f"feedback/{name}.html")
    return names


def _render(template: str, title: str, **values: object) -> bytes:
    return _TEMPLATES.get_template(template).render(values, title=title).encode(errors="replace")


def feedback_pages(assignment: Assignment, class_: Sequence[Score]) -> dict[str, bytes]:
    """Each student's page, in order, by its path in the results folder."""
    gone = {name: name for name in questions(class_) if name not in assignment.headings}
    return {
        path: _render(
            "feedback.html",
            f"{assignment.name}: {score.who.student}",
            score=score,
            graded=score.graded,
            headings=assignment.headings | gone,
        )
        for path, score in zip(_page_names(class_), class_, strict=True)
    }


def summary_page(assignment: Assignment, class_: Sequence[Score], to_do: list[str]) -> bytes:
    """What is left to do, and how the class did."""
    verdicts = [v for score in class_ for each in score.graded.verdicts.values() for v in each]
    mistakes = Counter((v.name, v.message) for v in verdicts if v.outcome == "mistake")
    errors = Counter(e for s in class_ for e in sorted({e for _, e in s.graded.accidents}))
    link = Markup('<a href="{}">{}</a>')
    return _render(
        "summary.html",
        f"{assignment.name}: the class",
        to_do=to_do,
        standing=standing(class_),
        mistakes=[
            (n, part, Markup(inline_html(hint))) for (part, hint), n in mistakes.most_common(15)
        ],
        errors=[(count, error) for error, count in errors.most_common(15)],
        students=[
            (link.format(path, score.who.student), sheets.shown(score.total), score.status)
            for score, path in zip(class_, _page_names(class_), strict=True)
        ],
    )


def marking_page(assignment: Assignment, class_: Sequence[Score], models: dict) -> bytes:
    """Everyone's answers, by question. The browser runs our script, known by its hash, alone."""
    script = (Path(__file__).parent / "templates" / "marking.js").read_text("utf-8")
    return _render(
        "written.html",
        f"{assignment.name}: to mark",
        assignment=assignment,
        scores=class_,
        models=models,
        columns=",".join(COLUMNS),
        line=lambda *cells: sheets.write([cells]).decode().strip(),
        script=script,
        script_hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
