"""Write a deck as a page of reveal.js: a slide for each heading, with its notes and timing."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from ..doctrees import html, with_class

logger = logging.getLogger(__name__)


def is_deck(docname: str) -> bool:
    return docname.startswith("slides/")


def keep_apart(app: Sphinx, doctree: nodes.document) -> None:
    """A deck is in no table of contents."""
    if is_deck(app.env.docname):
        app.env.metadata[app.env.docname]["orphan"] = ""


def slide(section: nodes.section, level: int, start: float) -> tuple[list[nodes.Node], float]:
    """One slide's nodes, and its minutes."""
    title, *body = [child for child in section.children if not isinstance(child, nodes.section)]
    notes = [node for node in with_class(section, "notes") if node in body]
    stage = [node for node in body if node not in notes]
    minutes = sum(note.get("minutes", 0) for note in notes)
    if not minutes:
        logger.warning("a slide needs {notes} with its minutes", location=section)
    return [
        html(f'<section data-timing="{minutes * 60:.0f}"><div class="stage"><h{level}>'),
        nodes.inline("", "", *title.children),
        html(f"</h{level}>"),
        *stage,
        html("</div>"),
        html(f'<aside class="notes"><p><b>Minutes {start:g} to {start + minutes:g}</b></p>'),
        *(child for note in sorted(notes, key=lambda n: "minutes" not in n) for child in note),
        html("</aside></section>"),
    ], minutes


def lay_out(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if is_deck(docname):
        for block in with_class(doctree, "later"):
            block["classes"].append("fragment")
        deck, clock = nodes.container(classes=["slides"]), 0.0
        for place, section in enumerate(list(doctree.findall(nodes.section))):
            parts, minutes = slide(section, 2 if place else 1, clock)
            deck += parts
            clock += minutes
        doctree[:] = [deck]


def choose_template(app: Sphinx, page: str, *_: Any) -> str | None:
    return "deck.html" if is_deck(page) else None


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", keep_apart)
    app.connect("doctree-resolved", lay_out, priority=900)
    app.connect("html-page-context", choose_template)
