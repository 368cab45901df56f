"""Shape the book for LaTeX: a preface, parts, appendices and boxes, and no plotting code."""

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.texescape import escape
from sphinx_proof.nodes import NODE_TYPES

from .doctrees import cell_parts, tex

BOX_COLOURS = {"proof-body": "proof", "warning": "mistake", "definition": "definition"}


def page_of(node: nodes.Element) -> str:
    while "docname" not in node:
        node = node.parent
    return node["docname"]


def arrange_parts(app: Sphinx, book: nodes.document) -> None:
    """Leave the first page unnumbered, so that chapters have the numbers they have on the site."""
    front = next(book.findall(nodes.section))
    parts = [node for node in front.children if isinstance(node, nodes.compound)]
    preface = [node for node in front.children[1:] if not isinstance(node, nodes.compound)]
    front[1:] = [tex(r"\bookpreface"), nodes.section("", nodes.title(text="Preface"), *preface)]
    lettered = False
    for part, listed in zip(parts, app.config.external_site_map.root.subtrees, strict=True):
        if not listed.numbered and not lettered:
            front += tex(r"\appendix")
            lettered = True
        depth = 1 if listed.numbered else 0
        front += [tex(rf"\bookpart{{{depth}}}{{{escape(listed.caption)}}}"), part]


def draw_boxes(app: Sphinx, book: nodes.document) -> None:
    kinds = (nodes.admonition, *NODE_TYPES.values())
    for box in list(book.findall(nodes.Element)):
        if not isinstance(box, kinds):
            continue
        body = list(box.children)
        if isinstance(body[0], nodes.title):
            heading = nodes.strong("", "", *body[0].children)
            if "countertype" in box:
                number = app.env.toc_fignumbers[page_of(box)][box["countertype"]][box["label"]]
                name = f"{box['realtype'].title()} {'.'.join(map(str, number))}"
                heading.insert(0, nodes.Text(name))
            body[0] = nodes.paragraph("", "", tex(r"\booktitle{"), heading, tex("}"))
        colour = next((BOX_COLOURS[c] for c in box["classes"] if c in BOX_COLOURS), "theorem")
        if colour == "proof":
            last = body[-1]
            (last if isinstance(last, nodes.paragraph) else body).append(tex(r"\bookqed"))
        start, end = tex(rf"\begin{{bookbox}}{{{colour}}}"), tex(r"\end{bookbox}")
        box.parent.replace(box, [start, nodes.target(ids=box["ids"]), *body, end])


def trim_cells(book: nodes.document) -> None:
    """Drop what only a screen needs: folded code, and the replies to unanswered exercises."""
    for cell in cell_parts(book):
        if "tag_hide-input" in cell["classes"]:
            for code in cell_parts(cell, "cell_code_source"):
                code.parent.remove(code)
        for output in cell_parts(cell, "cell_code_output"):
            if page_of(cell).startswith("exercises/") and not any(output.findall(nodes.image)):
                output.parent.remove(output)


def caption_stills(book: nodes.document) -> None:
    for figure in book.findall(nodes.figure):
        if "still" in figure:
            next(figure.findall(nodes.caption)).append(
                nodes.Text(f" (Shown at {figure['still']}.)")
            )


def mend_bibliography(book: nodes.document) -> None:
    """Sphinx moves the entries to the end. Label them for links, and drop the page they left."""
    for entry in book.findall(nodes.citation):
        label = rf"\label{{\detokenize{{{entry['docname']}:{entry['ids'][0]}}}}}"
        next(entry.findall(nodes.paragraph)).insert(0, tex(label))
    for page in book.findall(addnodes.start_of_file):
        if page["docname"] == "appendix/bibliography":
            page.clear()


def shape(app: Sphinx, book: nodes.document, docname: str) -> None:
    if app.builder.format == "latex":
        trim_cells(book)
        caption_stills(book)
        mend_bibliography(book)
        draw_boxes(app, book)
        arrange_parts(app, book)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", shape)
