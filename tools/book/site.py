"""The row of buttons under a page's title, and the command that installs the library."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective

from .addresses import Addresses
from .doctrees import html, link
from .edition import wheel_name
from .edition.links import file_name, is_runnable

COMPANIONS = {"chapters": "Chapter", "exercises": "Exercises", "solutions": "Solutions"}


def link_repository(app: Sphinx, config: Config) -> None:
    config.book_addresses = addresses = Addresses.find(app.srcdir)
    config.html_theme_options.update(
        repository_url=addresses.repository,
        use_repository_button=bool(addresses.repository),
        launch_buttons={},
    )


def add_buttons(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if "body" not in context or not is_runnable(app.env, page):
        return
    name, addresses, pathto = file_name(app.env, page), app.config.book_addresses, context["pathto"]
    button = ' class="book-button"'
    links = [
        link(pathto(f"notebooks/{name}", True), "Download the notebook", f"{button} download"),
        link(addresses.binder(name), "Open in Binder", button),
        link(addresses.colab(name), "Open in Colab", button),
    ]
    for folder, text in COMPANIONS.items():
        other = f"{folder}/{page.rpartition('/')[2]}"
        if other != page and other in app.env.found_docs:
            links.append(link(pathto(other), text))
    row = f'<p class="book-actions">{" ".join(filter(None, links))}</p>'
    context["body"] = context["body"].replace("</h1>", f"</h1>{row}", 1)


class Install(SphinxDirective):
    """``{install}``: the command for pip, and a link to the library's file."""

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()  # an address may change
        wheel = wheel_name()
        command = f'python -m pip install "{self.config.book_addresses.requirement(wheel)}"'
        classes = ["book-install", "book-one-line"]
        file = link(f"../notebooks/{wheel}", wheel, " download")
        return [
            nodes.literal_block(command, command, language="text", classes=classes),
            html(f"<p>Or download {file}, and give pip the name of that file.</p>"),
        ]


def setup(app: Sphinx) -> None:
    app.add_config_value("book_addresses", None, "")
    app.add_directive("install", Install)
    app.connect("config-inited", link_repository)
    app.connect("html-page-context", add_buttons)
