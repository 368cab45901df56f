"""A built page's HTML as Markdown that JupyterLab, VS Code and Colab all understand."""

import html
import re
from collections.abc import Callable
from typing import Any

from bs4 import Tag
from markdownify import MarkdownConverter

# Characters that no page uses mark where a cell goes, where text is cut, and a computed number.
CELL, CUT, NUMBER = "\ue000", "\ue001", "\ue002"

INSTALL = """\
import importlib.util

if importlib.util.find_spec("prederr") is None:
    %pip install --quiet "{requirement}\""""


def classes(element: Tag) -> list[str]:
    return element.get_attribute_list("class")


def place(element: Tag, kind: str) -> str:
    """The 7 of class ``cell-7``."""
    return next(c.split("-")[1] for c in classes(element) if re.fullmatch(rf"{kind}-\d+", c))


def anchor(name: object) -> str:
    """Colab looks for the name, and the others for the id."""
    name = html.escape(str(name))
    return f'<a id="{name}" name="{name}"></a>'


def anchors(*elements: Tag | None) -> str:
    """All but those that the search gives each paragraph."""
    names = [element.get("id") for element in elements if element]
    return "".join(anchor(name) for name in names if name and not re.fullmatch(r"p\d+", str(name)))


def tex(element: Tag) -> str:
    """A formula on one line, with no bar that a table would take for its own."""
    source = "".join(element.find_all(string=True, recursive=False)).strip()[2:-2]
    source = source.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    return " ".join(source.replace("{split}", "{aligned}").split())


class Markdown(MarkdownConverter):
    def __init__(self, follow: Callable[[str], str | None]) -> None:
        super().__init__(heading_style="atx", bullets="-", autolinks=False, table_infer_header=True)
        self.follow = follow

    def process_tag(self, node: Tag, parent_tags: Any = None) -> str:
        if "on-site" in classes(node) or node.name == "summary":
            return ""
        if "book-cell" in classes(node):
            return self.cell(node)
        if "math" in classes(node):
            if node.name == "span":
                return f"${tex(node)}$"
            number = node.select_one(".eqno")
            tag = rf" \tag{{{number.get_text().strip('()')}}}" if number else ""
            return f"\n\n{anchors(node)}\n\n$${tex(node)}{tag}$$\n\n"
        if "book-number" in classes(node):
            return f"{NUMBER}{place(node, 'number')}:{self.escape(node.get_text(), ())}{NUMBER}"
        text = super().process_tag(node, parent_tags)  # type: ignore[misc]
        # What a link may lead to starts a cell, since a link between notebooks names a cell.
        if node.name in ("div", "p") and node.parent and node.parent.name == "section":
            return f"\n\n{CUT}{text}" if 'name="' in text else text
        return text

    def cell(self, node: Tag) -> str:
        """The cell's place and any question's number, and below it any figure's caption."""
        title = node.select_one(".question > .admonition-title")
        where = f"{CELL}{place(node, 'cell')}:{title.get_text() if title else ''}{CELL}"
        labels = anchors(*node.select("figure, .question"))
        captions = "".join(map(self.process_tag, node.select("figcaption")))
        return f"\n\n{labels}\n\n{where}\n\n{captions}{CUT}\n\n"

    def escape(self, text: str, parent_tags: Any) -> str:
        text = re.sub(r"([\\*_`\[\]|~])", r"\\\1", html.escape(text, quote=False))
        # In an element of its own, a dollar sign cannot pair with another to make a formula.
        return text.replace("$", r"<span>\$</span>")

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        href = None if "_noformat" in parent_tags else self.follow(str(el.get("href", "")))
        if not href or not text.strip():
            return text
        return f"[{text}]({href.replace('(', '%28').replace(')', '%29')})"

    def convert_span(self, el: Tag, text: str, parent_tags: Any) -> str:
        if "caption-number" in classes(el):
            return f"**{text.strip()}** "
        return text if el.parent and el.parent.name == "section" else anchors(el) + text

    def convert_section(self, el: Tag, text: str, parent_tags: Any) -> str:
        labels = anchors(el, *el.select(":scope > span[id]"))
        return f"\n\n{CUT}{labels}\n\n{text.strip()}\n\n"

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Code to paste into a cell, and a link to the report that it saves."""
        if install := re.match(r'python -m pip install "(.*)"', text):
            text = INSTALL.format(requirement=install[1])
        text, commands = re.subn(r"(?m)^(\$ |(?=prederr ))", "!", text.strip())
        if commands:
            text = f"# In a cell, ! runs a terminal's command.\n{text}"
        report = re.search(r'(?:--out |save\(")([\w-]+\.html)', text)
        then = f"Then open [{report[1]}]({report[1]})." if report else ""
        return f"\n\n```\n{text}\n```\n\n{then}\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: Any) -> str:
        text = " ".join(text.split())
        if "admonition-title" in classes(el) and not el.select_one(".caption-number"):
            text = f"**{text}**"
        return super().convert_p(el, anchors(el) + text, parent_tags)  # type: ignore[misc]

    def convert_dt(self, el: Tag, text: str, parent_tags: Any) -> str:
        if "sig" in classes(el):
            return f"\n\n{anchors(el)}`{el.get_text().replace('[source]', '').strip()}`\n\n"
        return f"\n\n**{text.strip()}**\n\n"

    def convert_dd(self, el: Tag, text: str, parent_tags: Any) -> str:
        return self.convert_blockquote(el, text, parent_tags)  # type: ignore[attr-defined]

    def convert_div(self, el: Tag, text: str, parent_tags: Any) -> str:
        text = text.strip()
        if "proof-body" in classes(el):
            text += "\n\n∎" if text.endswith("$$") else " ∎"
        elif "admonition" in classes(el):
            return "\n" + self.convert_dd(el, anchors(el) + text, parent_tags)
        return f"\n\n{text}\n\n"
