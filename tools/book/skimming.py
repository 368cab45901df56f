"""Let a reader of the site pass over what goes deeper: marked sections, and long proofs."""

from docutils import nodes
from sphinx.application import Sphinx

from .doctrees import html, with_class

MARK = "(going deeper)"
LONG_PROOF = 60  # words. A formula in a sentence counts as one, and a displayed one as ten.


def length(proof: nodes.Element) -> int:
    weights: dict[type, int] = {nodes.math: 1, nodes.math_block: 10}
    return sum(
        weights.get(type(text.parent), len(text.split())) for text in proof.findall(nodes.Text)
    )


def fold_proofs(app: Sphinx, doctree: nodes.document) -> None:
    """Only the site takes any notice of raw HTML, so the PDF shows each proof whole."""
    for proof in with_class(doctree, "proof-body"):
        if length(proof) > LONG_PROOF:
            opening = html('<details class="book-proof"><summary>The proof</summary>')
            proof.parent.insert(proof.parent.index(proof), opening)
            proof.parent.insert(proof.parent.index(proof) + 1, html("</details>"))


def goes_deeper(node: nodes.Node | None) -> bool:
    """Whether a section, or one that holds it, is marked."""
    return isinstance(node, nodes.section) and (
        node[0].astext().endswith(MARK) or goes_deeper(node.parent)
    )


def mark_sections(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html":
        return
    sections = [(section, goes_deeper(section)) for section in doctree.findall(nodes.section)]
    for place, (section, _) in enumerate(sections):
        if not section[0].astext().endswith(MARK):
            continue
        end = list(section[0].findall(nodes.Text))[-1]
        end.parent.replace(end, nodes.Text(end.removesuffix(MARK).rstrip()))
        note = nodes.paragraph("", "", nodes.strong(text="Going deeper"), classes=["book-deeper"])
        if core := next((later for later, deep in sections[place:] if not deep), None):
            heading = [child.deepcopy() for child in core[0].children]
            note += nodes.Text(" ")
            note += nodes.reference(
                "", "Skip to “", *heading, nodes.Text("”"), refid=core["ids"][0]
            )
        section.insert(1, note)


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", fold_proofs)
    app.connect("doctree-resolved", mark_sections)
