"""What a deck's source can say. What it borrows stays a placeholder until the chapters have run."""

from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective, SphinxRole
from sphinx.util.typing import OptionSpec


class borrowed(nodes.General, nodes.Element):
    """Stands for something of the chapter ``page``: its ``label``, or the result of ``code``."""


class Take(SphinxDirective):
    """``{take} optimism#fig-label``: a figure, a slider, a theorem or a question.

    ``{draw} optimism`` has no label but code, which draws from the chapter's variables.
    """

    required_arguments = 1
    has_content = True
    option_spec: ClassVar[OptionSpec] = {"at": directives.unchanged, "formula": directives.flag}

    def run(self) -> list[nodes.Node]:
        chapter, _, label = self.arguments[0].partition("#")
        code = "\n".join(self.content).strip()
        node = borrowed(page=f"chapters/{chapter}", label=label, code=code, options=self.options)
        self.set_source_info(node)
        return [node]


class Number(SphinxRole):
    """``{from}`optimism: f"{omega:.2f}"```: an expression in the chapter's variables."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        chapter, _, code = self.text.partition(":")
        node = borrowed(page=f"chapters/{chapter}", code=code.strip())
        self.set_source_info(node)
        return [node], []


class Block(SphinxDirective):
    """``{ask}``, a question for the room, and ``{later}``, which waits for the next key."""

    has_content = True

    def run(self) -> list[nodes.Element]:
        block = nodes.container(classes=[self.name])
        self.state.nested_parse(self.content, self.content_offset, block)
        return [block]


class Notes(Block):
    """``{notes} 3``: what to say, and for how many minutes."""

    required_arguments = 1

    def run(self) -> list[nodes.Element]:
        (block,) = super().run()
        try:
            block["minutes"] = float(self.arguments[0])
        except ValueError:
            raise self.error("give the slide's minutes, as in {notes} 2.5") from None
        return [block]


def setup(app: Sphinx) -> None:
    for name, kind in dict(take=Take, draw=Take, ask=Block, later=Block, notes=Notes).items():
        app.add_directive(name, kind)
    app.add_role("from", Number())
