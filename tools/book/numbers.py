"""The numbers in sentences: record each ``{eval}``, so that a notebook can work it out again."""

from docutils import nodes
from myst_nb.ext.eval import EvalRoleAny
from sphinx.application import Sphinx

from prederr.course.sentences import signed

from .doctrees import rewrite


class Number(EvalRoleAny):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        found, messages = super().run()
        env = self.document.settings.env
        expressions = env.metadata[env.docname].setdefault("expressions", [])
        number = nodes.inline("", "", *found, classes=["book-number", f"number-{len(expressions)}"])
        expressions.append(self.text)
        rewrite(number, signed)
        return [number], messages


def setup(app: Sphinx) -> None:
    app.setup_extension("myst_nb")
    app.add_role("eval", Number(), override=True)
