"""Pages of exercises and solutions: link them, and drop what serves only a student's notebook."""

import re

from docutils import nodes
from sphinx.application import Sphinx

from prederr_apps.authoring.student_copy import PLACEHOLDER

from .doctrees import exercises_in, html, link

OTHER_PAGE = {
    "exercises": ("solutions", "Solution to exercise"),
    "solutions": ("exercises", "Back to exercise"),
}
MARKER = re.compile(
    r"^[ \t]*#+ *(BEGIN|END) SOLUTION[ \t]*\n|[ \t]+#+ *SOLUTION[ \t]*$", re.M | re.I
)
INSTRUCTION = re.compile(r" ?(Run this cell first\.|(Then r|R)eplace each `\.\.\.`[^.\n]*\.)")


def strip_markers(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname.startswith("solutions/"):
        source[0] = INSTRUCTION.sub("", MARKER.sub("", source[0]))
    elif docname.startswith("exercises/"):
        source[0] = INSTRUCTION.sub("", source[0]).replace(
            PLACEHOLDER, "*Write it in the notebook.*"
        )


def link_each_exercise(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Both pages come from one file, so their sections have the same anchors."""
    folder, _, name = page.partition("/")
    other, words = OTHER_PAGE.get(folder, ("", ""))
    if f"{other}/{name}" in app.env.found_docs:
        for number, section in exercises_in(doctree).items():
            href = f"../{other}/{name}.html#{section['ids'][0]}"
            section += html(f'<p class="book-actions">{link(href, f"{words} {number}")}</p>')


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", link_each_exercise, priority=400)
    app.connect("source-read", strip_markers)
