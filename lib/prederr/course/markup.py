"""An author's Markdown as HTML that needs no script: maths becomes MathML."""

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _mathml(tex: str, options: dict[str, bool]) -> str:
    return convert(tex, display="block" if options["display_mode"] else "inline")


MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
MARKDOWN.use(dollarmath_plugin, allow_digits=False, renderer=_mathml)
