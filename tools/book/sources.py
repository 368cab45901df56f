"""Link each entry of the library's reference to its source, on a page of the site itself."""

import inspect
import pkgutil
from collections.abc import Iterator
from importlib import import_module
from operator import attrgetter
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx.application import Sphinx
from sphinx.config import Config


def page_of(module: str) -> str:
    return f"_source/{module}"


def locate(app: Sphinx, entry: dict[str, str]) -> str | None:
    """The address of a definition, wherever it was imported from. A plain value has none."""
    try:
        # In two steps: `prederr.populations` is no module's name, and `prederr.study` is one.
        found = attrgetter(entry["fullname"])(pkgutil.resolve_name(entry["module"]))
        found = inspect.unwrap(getattr(found, "fget", found))  # a property has its function there
        _, line = inspect.getsourcelines(found)
    except (AttributeError, OSError, TypeError, ValueError):
        return None
    if not found.__module__.startswith(("prederr.", "prederr_apps.")):
        return None
    app.env.metadata[app.env.docname].setdefault("sources", set()).add(found.__module__)
    return f"{'../' * app.env.docname.count('/')}{page_of(found.__module__)}.html#line-{line}"


def source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    for module in {name for page in app.env.metadata.values() for name in page.get("sources", ())}:
        source = inspect.getsource(import_module(module))
        code = highlight(source, PythonLexer(stripnl=False), HtmlFormatter(linespans="line"))
        body = f'<h1>{module}</h1><div class="book-source">{code}</div>'
        yield page_of(module), {"title": module, "body": body}, "page.html"


def configure(app: Sphinx, config: Config) -> None:
    config.linkcode_resolve = lambda domain, entry: locate(app, entry)


def setup(app: Sphinx) -> None:
    app.setup_extension("sphinx.ext.linkcode")
    app.connect("config-inited", configure)
    app.connect("html-collect-pages", source_pages)
