"""Markdown and maths as HTML that runs nothing and fetches nothing, whoever wrote them."""

import html
import re
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_FORMULA = 2_000
MAX_PICTURE = 8 * 10**6

_LAYOUT = re.compile("display|mathvariant|stretchy|accent|form|linethickness|columnalign|width")
_TIMES = re.compile(r"(?<=[\w)\]])\*+(?=[\w(\[]|[-.]\d)")
_BITMAP = re.compile(r"(iVBOR|/9j/|R0lGO|UklGR)[A-Za-z0-9+/]+=*")  # PNG, JPEG, GIF or WebP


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


def _times(state: Any, silent: bool) -> bool:
    """Keep stars that stand between two operands, as in ``2*3*4``."""
    if stars := _TIMES.match(state.src, state.pos):
        state.pending += "" if silent else stars[0]
        state.pos = stars.end()
    return bool(stars)


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "autolink", "image"])
)
_MARKDOWN.use(
    dollarmath_plugin,
    double_inline=True,
    allow_labels=False,
    allow_digits=False,  # so that $5 and $6 are prices
    renderer=lambda tex, options: _formula(tex, options["display_mode"]),
)
_MARKDOWN.inline.ruler.before("emphasis", "times", _times)
_MARKDOWN.use(amsmath_plugin, renderer=lambda tex: _formula(tex, True))


def prose(text: str) -> str:
    """Render text. Links stay as they were typed, and headings rank below the page's own."""
    return re.sub(r"<(/?)h[1-6]>", r"<\1h4>", _MARKDOWN.render(text))


def picture(data: str) -> str:
    """An image element for a bitmap in base 64. Anything else, such as an SVG, is left out."""
    data = "".join(data.split())
    if len(data) <= MAX_PICTURE and _BITMAP.fullmatch(data):
        # A browser tells one kind of bitmap from another by its first bytes.
        return f'<img alt="A figure" src="data:image/png;base64,{data}">'
    return "<p><em>A picture is too large, or of a kind that is not shown. See the file.</em></p>"
