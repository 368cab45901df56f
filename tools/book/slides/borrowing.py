"""Put the chapters' figures, theorems, questions and numbers in place of a deck's placeholders."""

import ast
import contextlib
from html import escape
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from ..chapters import fill
from ..contents import number_of
from ..doctrees import html
from ..questions import for_the_room
from .computed import results
from .markup import borrowed

logger = logging.getLogger(__name__)


class Missing(Exception):
    """The chapter does not have what the deck asks of it."""


def slide_of(node: nodes.Element) -> nodes.Element:
    return node if isinstance(node, nodes.section) else slide_of(node.parent)


def picture(data: dict[str, str], alt: str, at: str | None = None) -> nodes.Element:
    """A figure or a slider. The slide's headline does a caption's work."""
    still = f'<img alt="" src="data:image/png;base64,{data["image/png"]}">'
    shown = data.get("text/html", still).replace(' alt="', f' alt="{escape(alt)} ')
    if at is not None:
        if f'data-value="{escape(at)}"' not in shown:
            raise Missing(f"the figure has no slider that stops at {at}")
        shown += f'<data hidden value="{escape(at)}"></data>'
    return nodes.container("", html(shown), classes=["picture"])


def statement(found: nodes.Element) -> nodes.Element:
    """A theorem or a definition, in a box that needs no number of its own."""
    title, *body = found.children
    name = nodes.paragraph("", found["realtype"].title(), *title.children, classes=["name"])
    return nodes.container("", name, *body, classes=["statement"])


class Borrow(SphinxPostTransform):
    default_priority = 1  # so that all the others treat what is borrowed as the deck's own

    def run(self, **kwargs: Any) -> None:
        for place in list(self.document.findall(borrowed)):
            try:
                if place["page"] in self.env.found_docs:
                    place.replace_self(self.compute(place) if place["code"] else self.take(place))
                    continue
                if not (self.env.srcdir / f"{place['page']}.md").exists():
                    raise Missing("there is no such chapter")
                slide_of(place)["left_out"] = True  # of _toc.yml
            except Missing as missing:
                logger.warning("%s: %s", place["page"], missing, location=place)
            place.parent.remove(place)
        for slide in list(self.document.findall(nodes.section)):
            if slide.get("left_out") and slide.parent is not self.document:
                slide.parent.remove(slide)

    def result(self, page: str, code: str) -> dict[str, str]:
        data = results(self.env, page).get(code) or {"error": "it was not run"}
        if "error" in data:
            raise Missing(f"{data['error']}, in {code}")
        return data

    def compute(self, place: borrowed) -> nodes.Node:
        data = self.result(place["page"], place["code"])
        if "image/png" in data:
            return picture(data, f"A figure: {slide_of(place)[0].astext()}")
        with contextlib.suppress(ValueError, SyntaxError):
            return nodes.Text(str(ast.literal_eval(data["text/plain"])))
        raise Missing(f"{place['code']} is neither a figure nor text: write it as an f-string")

    def take(self, place: borrowed) -> list[nodes.Element]:
        page, label, options = place["page"], place["label"], place["options"]
        elements = self.env.get_doctree(page).findall(nodes.Element)
        found = next(
            (node for node in elements if label in [*node["ids"], node.get("label")]), None
        )
        if found is None:
            raise Missing(f"there is no label {label}")
        if "formula" in options:
            taken: list[nodes.Element] = list(found.findall(nodes.math_block))
        elif isinstance(found, nodes.figure):
            alt = next(found.findall(nodes.image))["alt"]
            taken = [picture(self.result(page, label), alt, options.get("at"))]
        elif "realtype" in found:
            taken = [statement(found)]
        else:
            taken = for_the_room(found) if "question" in found["classes"] else []
        if not taken:
            raise Missing(f"{label} is not a figure, a theorem or a question, or has no formula")
        for node in taken:
            self.uproot(node)
        return taken

    def uproot(self, taken: nodes.Element) -> None:
        """Drop what tied it to its page: anchors, equation numbers and links."""
        for node in list(taken.findall(nodes.Element)):
            node["ids"] = []
            if isinstance(node, nodes.math_block):
                node["label"] = node["number"] = None
            elif isinstance(node, addnodes.pending_xref) and not node.get("refexplicit"):
                node["refdoc"] = self.env.docname  # the link supplies its own text
            elif isinstance(node, addnodes.pending_xref | nodes.reference):
                fill(node, number_of(self.env, node.get("reftarget", "")))
                node.parent.replace(node, node.children)


def setup(app: Sphinx) -> None:
    app.add_post_transform(Borrow)
