"""A chapter's questions: a form on the site, and in the PDF a box with its answer at the back."""

from docutils import nodes
from markdown_it.tree import SyntaxTreeNode
from myst_nb.sphinx_ import SphinxNbRenderer
from sphinx.application import Sphinx

from prederr.course.questions.asking import MIME_TYPE, Question

from .contents import number_of
from .doctrees import html, tex, with_class


def render_question(renderer: SphinxNbRenderer, token: SyntaxTreeNode) -> bool:
    """If a cell asks a question, put that in its place. The cell's code would give it away."""
    _, outputs = renderer.nb_client.code_cell_outputs(token.meta["index"])
    asked = [output for output in outputs if MIME_TYPE in output.get("data", {})]
    if not asked:
        return False
    line = token.map[0] if token.map else 0
    if len(outputs) > 1:
        renderer.nb_renderer.logger.warning("a question must be its cell's only result", line=line)

    def markdown(text: str) -> list[nodes.Node]:
        holder = nodes.inline()
        with renderer.current_node_context(holder):
            renderer.nested_render_text(text, line, inline=True)
        return list(holder.children)

    def paragraph(text: str) -> nodes.paragraph:
        return nodes.paragraph("", "", *markdown(text))

    question = Question.from_json(asked[0]["data"][MIME_TYPE])
    screen = nodes.container(classes=["book-asked"])
    # The form's own HTML and the author's Markdown take turns.
    for turn, piece in enumerate(question.html(lambda text: f"\0{text}\0").split("\0")):
        screen += markdown(piece) if turn % 2 else html(piece)
    printed = nodes.container("", paragraph(question.prompt))
    if question.choices:
        items = [nodes.list_item("", paragraph(text)) for text in question.choices.values()]
        printed += nodes.enumerated_list("", *items, enumtype="loweralpha", prefix="(", suffix=")")
    letter = f"**{question.letter}** " if question.letter else ""
    back = nodes.container("", paragraph(letter + question.explanation))
    hints = nodes.container(
        "", *(paragraph(f"**If they say {a}:** {h}") for a, h in question.hints)
    )
    box = nodes.admonition(classes=["question"], names=[question.label], ids=[question.label])
    box += [nodes.title(text="Question"), screen, printed, back, hints]
    box["page"], box["place"] = renderer.sphinx_env.docname, renderer.sphinx_env.new_serialno("q")
    cell = nodes.container("", box, classes=["cell"])
    renderer.add_line_and_source_path_r([cell], token)
    renderer.document.note_explicit_target(box)
    renderer.current_node.append(cell)
    return True


def parts(box: nodes.Element) -> list[nodes.container]:
    """A question's form, its words for print, its answer and its hints."""
    return [child for child in box.children if isinstance(child, nodes.container)]


def for_the_room(box: nodes.Element) -> list[nodes.Element]:
    """A slide's question, the answer that follows it, and the hints as the speaker's notes."""
    roles = zip(["ask", "later", "notes"], parts(box)[1:], strict=True)
    return [nodes.container("", *part.children, classes=[role]) for role, part in roles]


def finish(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Number the questions, keep the form that this builder needs, and gather the answers."""
    answers: list[nodes.Node] = []
    for box in with_class(doctree, "question"):
        chapter = number_of(app.env, box["page"])
        name = f"Question {chapter}{'.' if chapter else ''}{box['place'] + 1}"
        screen, printed, back, _ = parts(box)
        if app.builder.format != "latex":
            box[:] = [nodes.title(text=name), screen]
            continue
        label = box["ids"][0]
        where = (
            rf"\label{{asked:{label}}}\emph{{The answer is on page~\pageref{{answer:{label}}}.}}"
        )
        box[:] = [nodes.title(text=name), *printed.children, nodes.paragraph("", "", tex(where))]
        lead = rf"\phantomsection\label{{answer:{label}}}\textbf{{{name}}}"
        next(back.findall(nodes.paragraph)).insert(
            0, tex(rf"{lead} (page~\pageref{{asked:{label}}}). ")
        )
        answers += back.children
    if answers:
        front = next(doctree.findall(nodes.section))
        last_part = [node for node in front.children if isinstance(node, nodes.compound)][-1]
        last_part += nodes.section("", nodes.title(text="Answers to the questions"), *answers)


def setup(app: Sphinx) -> None:
    app.connect("doctree-resolved", finish, priority=400)
