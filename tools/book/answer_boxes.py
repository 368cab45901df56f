"""On a page of exercises, give each number and choice a box that marks it."""

import contextlib
import re

from docutils import nodes
from sphinx.application import Sphinx

from prederr.course.questions.form import form
from prederr.course.questions.key import answer_key
from prederr.course.replies import inline_html
from prederr.course.sets import load_checks

from .doctrees import cell_parts, html

CHECK = re.compile(r"""check\(["']([^"']+)["']\)""")
BLANK = re.compile(r"(\w+) = \.\.\.")


def answers(source: str) -> nodes.raw:
    return html(f'<div class="book-answers">{source}</div>')


def add_boxes(app: Sphinx, doctree: nodes.document) -> None:
    """A box goes where the notebook has ``name = ...``, and ``check`` speaks only of the rest."""
    folder, _, name = app.env.docname.partition("/")
    checks = app.srcdir / f"exercises/checks/{name}.py"
    if folder != "exercises" or not checks.is_file():
        return
    with contextlib.chdir(checks.parents[1]):  # where the notebook runs, and finds its data
        parts = {exercise.name: exercise.parts for exercise in load_checks(checks)}
    keys = {part.name: key for each in parts.values() for part in each if (key := answer_key(part))}
    placed: set[str] = set()

    def boxes(names: list[str]) -> str:
        names = [name for name in names if name in keys and name not in placed]
        placed.update(names)
        return "".join(form(name, keys[name], inline_html, label=f"`{name}`") for name in names)

    for cell in cell_parts(doctree):
        code = next(cell.findall(nodes.literal_block)).astext().strip()
        if code == "check()":  # the notebook's last section, which adds up its marks
            cell.parent.parent.remove(cell.parent)
            continue
        if call := CHECK.fullmatch(code):
            names = [part.name for part in parts[call[1]]]
            rest = ", ".join(f"`{name}`" for name in names if name not in keys)
            note = inline_html(f"In the notebook, `{code}` marks {rest}.")
            left = boxes(names) + (f'<p class="book-in-notebook">{note}</p>' if rest else "")
            cell.parent.replace(cell, [answers(left)] if left else [])
            continue
        lines = [line for line in code.splitlines() if line and line != "# Your code here"]
        blanks = [blank[1] for line in lines if (blank := BLANK.match(line)) and blank[1] in keys]
        if forms := boxes(blanks):
            cell.parent.insert(cell.parent.index(cell) + 1, answers(forms))
            if len(blanks) == len(lines) and "#" not in "".join(lines):
                cell["classes"].append("book-answered-below")  # hidden on the site, but printed


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", add_boxes, priority=400)  # before the contents are listed
