"""Markdown and maths as HTML that runs nothing and fetches nothing, whoever wrote them."""

import base64
import html
import re
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import Block, read_blocks, written_questions
from prederr_apps.authoring.worked import as_pictures, workspace

MAX_FORMULA = 2_000
MAX_PICTURE = 8 * 10**6

_LAYOUT = re.compile("display|mathvariant|stretchy|accent|form|linethickness|columnalign|width")
_SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
_EVAL = re.compile(r"\{eval\}`([^`]+)`")


def _mathml(element: ElementTree.Element) -> str:
    """Write a formula out afresh, with no attribute that could be a link, a style or a script."""
    tag = element.tag if re.fullmatch(r"m[a-z]+", element.tag) else "mrow"
    kept = "".join(f' {k}="{html.escape(v)}"' for k, v in element.items() if _LAYOUT.fullmatch(k))
    text = html.escape(html.unescape(element.text or ""))
    return f"<{tag}{kept}>{text}{''.join(map(_mathml, element))}</{tag}>"


def _formula(tex: str, display: bool) -> str:
    tex = re.sub(r"(\\(?:begin|end))\{(?:aligned|align|gather|equation)\*?\}", r"\1{align*}", tex)
    if len(tex) <= MAX_FORMULA and not re.search(r"\\(newcommand|def|newenvironment)", tex):
        try:
            return _mathml(convert_to_element(tex, display="block" if display else "inline"))
        except Exception:  # the converter's errors have no common class
            pass
    return f"<code>{html.escape(tex)}</code>"


def _link(self: Any, tokens: Any, index: int, *_: Any) -> str:
    return ""


def _image(self: Any, tokens: Any, index: int, *_: Any) -> str:
    return f"<em>[picture: {html.escape(tokens[index].content)}]</em>"


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(
    dollarmath_plugin,
    double_inline=True,
    allow_labels=False,
    allow_digits=False,  # so that $5 and $6 are prices
    renderer=lambda tex, options: _formula(tex, options["display_mode"]),
)
_MARKDOWN.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("link_close", _link)
_MARKDOWN.add_render_rule("image", _image)


def prose(text: str) -> str:
    """Render text. Links lose their addresses, and headings rank below the page's own."""
    return re.sub(r"<(/?)h[1-6]>", r"<\1h4>", _MARKDOWN.render(text))


def picture(data: str) -> str:
    """An image element for a bitmap in base 64. Anything else, such as an SVG, is left out."""
    data = "".join(data.split())
    if len(data) <= MAX_PICTURE and re.fullmatch(r"[A-Za-z0-9+/]{16,}=*", data):
        for start, kind in _SIGNATURES.items():
            if base64.b64decode(data[:16]).startswith(start):
                return f'<img alt="A figure" src="data:image/{kind};base64,{data}">'
    return "<p><em>A picture is too large, or of a kind that is not shown. See the file.</em></p>"


def _needs_running(block: Block) -> bool:
    return block.is_code or bool(_EVAL.search(block.text))


def model_answers(exercises: ExerciseSet) -> dict[str, dict[str, str]]:
    """For each question, the HTML of its ``model`` and ``guide``, with numbers and figures."""
    blocks = read_blocks(exercises.solutions)
    questions = written_questions(blocks)
    wanted = {id(block) for question in questions for block in [*question.model, *question.guide]}
    last = max(
        (i for i, b in enumerate(blocks) if id(b) in wanted and _needs_running(b)), default=-1
    )
    rendered: dict[int, str] = {}
    with workspace(exercises) as space:

        def value(role: re.Match) -> str:
            try:
                return str(eval(role[1], space.names))
            except Exception as error:
                return f"`{role[1]}` (not computed: {type(error).__name__})"

        for number, block in enumerate(blocks):
            if block.is_code and number <= last:
                try:
                    figures = space.run(block.text)
                except CourseError:  # it stops no marking, and what needed it says so
                    figures = []
                if id(block) in wanted:
                    code = f"<pre>{html.escape(block.text)}</pre>"
                    rendered[id(block)] = code + "".join(map(picture, as_pictures(figures)))
            elif id(block) in wanted:
                text = block.text if block.opens is None else block.text.partition("\n")[2]
                rendered[id(block)] = prose(re.sub(r"\{[\w:]+\}(?=`)", "", _EVAL.sub(value, text)))

    def joined(blocks: Sequence[Block]) -> str:
        return "".join(rendered[id(block)] for block in blocks)

    return {q.label: {"model": joined(q.model), "guide": joined(q.guide)} for q in questions}
