"""Find the passage that defines a term, so that nobody has to label it.

A chapter defines a term where it sets it in bold. A link that names the term and the chapter, and
each entry of the glossary, goes to that passage.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.nodes import make_refnode

GLOSSARY = "appendix/glossary"


@dataclass(frozen=True)
class Entry:
    """An entry of the glossary: ``term (other name, other name)``, a meaning and a link."""

    names: list[str]
    anchor: str
    page: str
    label: str | None

    def passage(self, env: BuildEnvironment) -> str:
        """Its place in its chapter, or nothing if the chapter does not define it."""
        if self.page not in env.found_docs:
            return ""
        if self.label:
            _, anchor = env.domaindata["std"]["anonlabels"].get(self.label, ("", self.label))
            return anchor
        return defined_at(env, self.page, self.names)


def key(name: str) -> str:
    """The same for a term's plural, verb and other spelling, and with or without its hyphens."""
    name = re.sub(r"^(the|an?) |\\[a-z]+|\(.*?\)", "", name.casefold()).replace("iz", "is")
    name = re.sub(r"[^\w+]|_", "", name).removesuffix("s")
    return re.sub(r"(.)\1$", r"\1", re.sub(r"(?<=.{4})(ation|ate|age|ing|e)$", "", name))


def defined_at(env: BuildEnvironment, page: str, names: list[str]) -> str:
    terms = env.metadata.get(page, {}).get("terms", {})
    return min((terms[key(name)] for name in names if key(name) in terms), default=(0, ""))[1]


def entries(env: BuildEnvironment) -> list[Entry]:
    return env.metadata.get(GLOSSARY, {}).get("entries", [])


def around(node: nodes.Node) -> Iterator[nodes.Element]:
    while node := node.parent:
        yield node


def add_anchor(holder: nodes.Element, name: str, document: nodes.document) -> str:
    anchor = f"term-{nodes.make_id('x ' + name.replace('+', ' plus'))[2:]}"
    while anchor in document.ids:
        anchor += "-1"
    document.ids[anchor] = target = nodes.target(ids=[anchor])
    holder.insert(0, target)
    return anchor


def note_terms(app: Sphinx, doctree: nodes.document) -> None:
    """Rank the places: in bold in a definition, a definition's title, in bold, any other title."""
    if not app.env.docname.startswith("chapters/"):
        return
    terms: dict[str, tuple[int, str]] = {}
    for node in list(doctree.findall(lambda node: isinstance(node, nodes.strong | nodes.title))):
        box = next((holder for holder in around(node) if "realtype" in holder), None)
        bold, definition = isinstance(node, nodes.strong), box and box["realtype"] == "definition"
        rank, words = (0 if definition else 2) + (not bold), node.astext().strip(" ()")
        listed = re.split(", | and ", words) if box and not bold else []  # "AIC and BIC"
        for name in [words, *listed]:
            if not key(name) or terms.get(key(name), (4,))[0] <= rank:
                continue
            if box is not None:
                terms[key(name)] = rank, box["label"]
            elif bold:
                terms[key(name)] = rank, add_anchor(node.parent, name, doctree)
            elif isinstance(node.parent, nodes.section):
                terms[key(name)] = rank, node.parent["ids"][0]
    app.env.metadata[app.env.docname]["terms"] = terms


def note_entries(app: Sphinx, doctree: nodes.document) -> None:
    if app.env.docname != GLOSSARY:
        return
    found = app.env.metadata[GLOSSARY]["entries"] = []
    for item in doctree.findall(nodes.definition_list_item):
        names = [name.strip() for name in re.split(r"[(),]", item[0].astext()) if name.strip()]
        *_, xref = None, *item.findall(addnodes.pending_xref)
        if xref is not None:
            xref["terms"] = names
            anchor = add_anchor(next(item.findall(nodes.term)), names[0], doctree)
            found.append(Entry(names, anchor, xref["reftarget"], xref.get("reftargetid")))


class TermLinks(SphinxPostTransform):
    default_priority = 7  # once chapters have their numbers

    def run(self, **kwargs: Any) -> None:
        glossary = {(e.page, key(name)): e for e in entries(self.env) for name in e.names}
        for xref in list(self.document.findall(addnodes.pending_xref)):
            page, words = xref["reftarget"], xref.astext()
            if xref["refdomain"] != "doc" or xref.get("reftargetid") or page not in self.env.titles:
                continue
            if key(words) in (key(self.env.titles[page].astext()), key(page.split("/")[-1])):
                continue  # it names the whole chapter
            entry = glossary.get((page, key(words)))
            names = xref.get("terms", [words])
            if anchor := entry.passage(self.env) if entry else defined_at(self.env, page, names):
                builder = self.app.builder
                xref.replace_self(make_refnode(builder, xref["refdoc"], page, anchor, xref[0]))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", note_terms)
    app.connect("doctree-read", note_entries)
    app.add_post_transform(TermLinks)
