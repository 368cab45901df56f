"""The book's Sphinx extension, loaded by ``_config.yml``. Each module has one job."""

from importlib import import_module

from sphinx.application import Sphinx
from sphinx.util.typing import ExtensionMetadata

PARTS = [
    "contents",  # first, since others listen for its event
    "answer_boxes",
    "assets",
    "chapters",
    "edition",
    "figures",
    "freshness",
    "kernel",
    "numbers",
    "pdf",
    "questions",
    "references",
    "route",
    "search",
    "site",
    "skimming",
    "slides.borrowing",
    "slides.computed",
    "slides.markup",
    "slides.page",
    "solutions",
    "tables",
    "terms",
    "theorems",
    "typography",
]


def setup(app: Sphinx) -> ExtensionMetadata:
    for part in PARTS:
        import_module(f"{__name__}.{part}").setup(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
