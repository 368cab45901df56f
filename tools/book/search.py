"""An index of passages, not of pages, so that a hit opens at its place. search.js reads it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bs4 import Tag
from docutils import nodes
from sphinx.application import Sphinx

from .contents import title_of
from .terms import GLOSSARY, entries

# The outermost of these are the passages. Each kind has its weight, and the first that fits counts.
WEIGHTS = {
    "div.definition": 6,
    "div.proof": 4,
    "dl.py > dt": 3,
    "h1, h2, h3": 3,
    "div.proof-body": 0,
    "div.admonition, figure, table, dl.simple > dt, div.citation, p, li": 1,
}
UNSEARCHED = """.pe-form, .book-answers, .book-deeper, .book-route, .toctree-wrapper, .eqno,
    .viewcode-link, .pe-slider"""


def anchor_passages(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format == "html":
        kinds = (nodes.paragraph, nodes.admonition, nodes.table)
        passages = (node for node in doctree.findall(nodes.Element) if isinstance(node, kinds))
        for place, node in enumerate(passages):
            if isinstance(node.parent, nodes.section | nodes.list_item) and not node["ids"]:
                node["ids"].append(f"p{place}")


def words(element: Tag | None) -> str:
    """Its text, with each formula between ``\\(`` and ``\\)``."""
    text = " ".join(element.get_text().split()) if element else ""
    return re.sub(r"\\\[(.*?)\\\]", r"\\(\1\\)", text).replace("{split}", "{aligned}")


def passages(element: Tag) -> Iterator[tuple[Tag, int]]:
    for child in element.find_all(recursive=False):
        if child.css.match(UNSEARCHED):
            continue
        weight = next((weight for kind, weight in WEIGHTS.items() if child.css.match(kind)), None)
        if weight is not None:
            yield child, weight
        elif not child.css.match("dd, .math, .cell_input, .highlight"):
            yield from passages(child)
        elif child.name == "dd":
            for member in child.select(":scope > dl.py"):
                yield from passages(member)


def describe(passage: Tag, section: str) -> tuple[str, str]:
    """A passage's heading and its text."""
    if passage.name == "dt":
        meaning = passage.find_next_sibling("dd")
        name = str(passage["id"]) if passage.css.match(".sig[id]") else words(passage)
        return name, words(meaning.p if meaning and meaning.p else meaning)
    if passage.name in ("h1", "h2", "h3"):
        return section, words(passage.find_next_sibling("p", class_=False))
    pieces = [
        piece
        for piece in passage.select("p, div.math") or [passage]
        if not piece.css.closest(UNSEARCHED)
    ]
    titled = bool(pieces) and pieces[0].css.match(".admonition-title")
    text = re.sub(r"(?<!\S)\(\d+\.\d+\)(?=\\\()", "", " ".join(map(words, pieces[titled:])))
    return words(pieces[0]) if titled else section, text


def write_index(app: Sphinx, articles: dict[str, Tag]) -> None:
    terms = defaultdict(list)
    for entry in entries(app.env):
        anchor = entry.passage(app.env)
        terms[(entry.page, anchor) if anchor else (GLOSSARY, entry.anchor)].append(entry.names)
    index: list[dict[str, Any]] = []
    seen = set()
    for page, article in articles.items():
        section, found = "", []
        for passage, weight in passages(article):
            heading = passage.name in ("h1", "h2", "h3")
            section = words(passage) if heading else section
            holder = passage.find_parent("section") if heading else passage
            anchors = [
                tag["id"] for tag in [holder, *passage.select("[id]")] if tag and tag.get("id")
            ]
            names = [[at, names] for at in anchors for names in terms.get((page, str(at)), [])]
            title, text = describe(passage, section)
            # Solutions repeat their exercises.
            if not (heading or text) or ((title, text) in seen and not names):
                continue
            seen.add((title, text))
            nearest = passage.find_parent(id=True)
            anchor = str(anchors[0] if anchors else nearest["id"] if nearest else "")
            found.append([anchor, title, text, weight, names])
        index.append({"page": page, "title": title_of(app.env, page), "passages": found})
    # A script, since a page on disk may not fetch data.
    data = json.dumps(index, ensure_ascii=False, separators=(",", ":"))
    (app.outdir / "passages.js").write_text(f"const PASSAGES = {data};\n", encoding="utf-8")


def drop_sphinx_search(app: Sphinx) -> None:
    app.builder.search = False  # type: ignore[attr-defined]


def setup(app: Sphinx) -> None:
    app.connect("builder-inited", drop_sphinx_search)
    app.connect("doctree-resolved", anchor_passages, priority=900)
    app.connect("book-written", write_index)
