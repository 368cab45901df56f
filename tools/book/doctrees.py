"""Small steps on a page's tree of nodes, which several modules share."""

import re
from collections.abc import Callable
from html import escape

from docutils import nodes


def html(source: str) -> nodes.raw:
    return nodes.raw(text=source, format="html")


def tex(source: str) -> nodes.raw:
    return nodes.raw(text=source, format="latex")


def link(href: str, text: str, attributes: str = "") -> str:
    """A link's HTML, or nothing if there is no address."""
    return f'<a href="{escape(href)}"{attributes}>{escape(text)}</a>' if href else ""


def exercises_in(page: nodes.document) -> dict[str, nodes.section]:
    """The sections whose titles start like "3. ", by that number."""
    return {
        number[0]: section
        for section in page.findall(nodes.section)
        if (number := re.match(r"\d+(?=\. )", section[0].astext()))
    }


def with_class(root: nodes.Element, name: str) -> list[nodes.Element]:
    return [node for node in root.findall(nodes.Element) if name in node["classes"]]


def cell_parts(root: nodes.Element, kind: str = "cell_code") -> list[nodes.container]:
    """The code cells, or their parts of another of myst-nb's kinds."""
    return [node for node in root.findall(nodes.container) if node.get("nb_element") == kind]


def rewrite(root: nodes.Element, change: Callable[[str], str]) -> None:
    """Change each piece of text."""
    for text in list(root.findall(nodes.Text)):
        text.parent.replace(text, nodes.Text(change(text)))
