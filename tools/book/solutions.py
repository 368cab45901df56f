"""Pages of exercises and solutions are for reading: drop what serves only a student's notebook."""

import re

from sphinx.application import Sphinx

from prederr_apps.authoring.student_copy import PLACEHOLDER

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


def setup(app: Sphinx) -> None:
    app.connect("source-read", strip_markers)
