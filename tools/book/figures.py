"""Insist on captions and alt text, give sliders theirs, and make each image small."""

import html
from pathlib import Path

from docutils import nodes
from PIL import Image
from sphinx.application import Sphinx
from sphinx.util import logging

from .doctrees import cell_parts, rewrite

logger = logging.getLogger(__name__)


def describe_slider(figure: nodes.figure, alt: str) -> None:
    """Give every frame the cell's alt text, and note which frame stands for them in the PDF."""
    for raw in figure.findall(nodes.raw):
        if 'class="pe-slider"' in raw.astext():
            rewrite(raw, lambda text: text.replace(' alt="', f' alt="{html.escape(alt)} '))
            figure["still"] = next(figure.findall(nodes.literal_block)).astext()


def shrink(file: Path) -> None:
    """Keep 256 colours: a plot looks the same, at a third of the size."""
    with Image.open(file) as image:
        if image.mode == "P":
            return
        white = Image.new("RGBA", image.size, "white")
        flat = Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
        flat.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
            file, dpi=image.info.get("dpi", (96, 96))
        )


def describe_figures(app: Sphinx, doctree: nodes.document) -> None:
    for cell in cell_parts(doctree):
        if not list(cell.findall(nodes.image)):
            continue
        alt = " ".join(
            cell["cell_metadata"].get("mystnb", {}).get("image", {}).get("alt", "").split()
        )
        figures = list(cell.findall(nodes.figure))
        if not alt or not list(cell.findall(nodes.caption)):
            logger.warning("a figure needs a caption and alt text in its cell", location=cell)
        elif len(figures) > 1:
            logger.warning("a figure must be its cell's only result", location=cell)
        else:
            describe_slider(figures[0], alt)
        for image in cell.findall(nodes.image):
            if image["uri"].endswith(".png"):
                shrink(Path(app.srcdir, image["uri"]))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", describe_figures, priority=600)  # once images have paths
