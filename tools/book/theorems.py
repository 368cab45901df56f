"""Adapt sphinx-proof to a parallel build and to valid HTML."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx_proof.domain import ProofDomain


class Theorems(ProofDomain):
    def merge_domaindata(self, *args: Any) -> None:
        """Nothing to merge: sphinx-proof keeps its data on the environment, and merges that."""

    def resolve_any_xref(self, *args: Any) -> list[tuple[str, nodes.Element]]:
        """Theorems are reached by ``{prf:ref}``, or by a link that names their page."""
        return []


def tidy_boxes(app: Sphinx, doctree: nodes.document) -> None:
    """Drop the ids that every box shares, mend titles, and set each proof's first word apart."""
    for body in list(doctree.findall(nodes.section)):
        if body["ids"] == ["proof-content"]:
            body.parent.replace(body, body.children)
    for title in doctree.findall(nodes.title):
        if "realtype" in title.parent and title.children and isinstance(title[-1], nodes.Text):
            # The title is in brackets already: "(James and Stein, cited)".
            title[-1] = nodes.Text(re.sub(r" \(([^()]+)\)\)$", r", \1)", title[-1]))
    for proof in doctree.findall(nodes.admonition):
        if proof["ids"] == ["proof"]:
            proof["ids"], proof["classes"] = [], ["proof-body"]
            opening = next(proof.findall(nodes.Text))
            rest = nodes.Text(opening.removeprefix("Proof."))
            opening.parent.replace(opening, [nodes.emphasis(text="Proof."), rest])


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx_proof")
    app.add_domain(Theorems, override=True)
    app.connect("doctree-read", tidy_boxes, priority=400)
