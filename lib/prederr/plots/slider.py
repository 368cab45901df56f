"""A figure to play with: frames drawn beforehand, shown one at a time by a slider."""

import base64
import html
import io
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_FRAMES = 60
FRAME_DPI = 200

# The style and the script travel with each slider, so that it needs nothing from its page. A
# notebook that is not yet trusted drops both, and what is marked HIDDEN then leaves one still.
HIDDEN = ' style="display: none"'
STYLE = """
.pe-slider { max-width: 100%; margin: 0 auto; }
.pe-slider .pe-frames { display: grid; }
.pe-slider .pe-frames img { grid-area: 1 / 1; width: 100%; height: auto; margin: 0; }
@media screen {
  .pe-slider .pe-frames img { display: block !important; }
  .pe-slider label { display: flex !important; }
}
.pe-slider .pe-frames img:not(.pe-shown) { visibility: hidden; }
.pe-slider label { align-items: center; gap: 0.75em; margin: 0.5em 0 0; }
.pe-slider input { flex: 1; min-width: 6em; height: 2em; cursor: pointer; }
.pe-slider .pe-value { font-weight: 600; font-variant-numeric: tabular-nums; text-align: left; }
.pe-slider .pe-printed { display: none; }
@media print {
  .pe-slider .pe-frames img.pe-start { visibility: visible; }
  .pe-slider .pe-printed { display: block; text-align: center; }
}
"""
ON_INPUT = """
const box = this.closest('.pe-slider'), frames = box.querySelectorAll('.pe-frames img');
frames.forEach((frame, i) => frame.classList.toggle('pe-shown', i === this.valueAsNumber));
const value = frames[this.valueAsNumber].dataset.value;
box.querySelector('.pe-value').textContent = value;
this.setAttribute('aria-valuetext', value);
"""


@dataclass(frozen=True)
class Slider:
    """Frames behind a range input. Shows as HTML, or as a still where there is none."""

    label: str
    values: tuple[str, ...]
    start: int
    size: tuple[int, int]
    frames: tuple[str, ...]
    still: bytes

    def __repr__(self) -> str:
        return f"{self.label}: {self.values[self.start]}"

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.still, {"width": self.size[0], "height": self.size[1]}

    def _repr_html_(self) -> str:
        label, values = html.escape(self.label), [html.escape(value) for value in self.values]
        (width, height), shown = self.size, values[self.start]
        images = "".join(
            f'<img class="{"pe-start pe-shown" if i == self.start else ""}" data-value="{value}"'
            f' alt="({label}: {value})" width="{width}" height="{height}"'
            f'{"" if i == self.start else HIDDEN} src="data:image/webp;base64,{frame}">'
            for i, (value, frame) in enumerate(zip(values, self.frames, strict=True))
        )
        return (
            f'<div class="pe-slider" style="width: {width}px"><style>{STYLE}</style>'
            f'<div class="pe-frames">{images}</div>'
            f'<label{HIDDEN}><span>{label}</span><input type="range" min="0"'
            f' max="{len(values) - 1}"'
            f' value="{self.start}" aria-valuetext="{shown}" autocomplete="off"'
            # JupyterLab would otherwise take the arrow keys to move between cells.
            f' data-lm-suppress-shortcuts="true" oninput="{ON_INPUT}">'
            f'<span class="pe-value" aria-hidden="true"'
            f' style="flex: 0 0 {max(map(len, self.values)) + 1}ch">{shown}</span>'
            f'</label><div class="pe-printed">{label}: {shown}</div></div>'
        )


def slider(
    draw: Callable[[Any], "Figure"], values: Iterable[Any], *, label: str, start: Any = None
) -> Slider:
    """Draw a figure for each value, and put the figures behind a slider.

    As the last expression of a notebook cell, the result needs no kernel and no network to move.
    In print it is the figure at `start`.

    Parameters
    ----------
    draw : callable
        Takes one value and returns a new matplotlib figure, always of the same size. Fix its axis
        limits, so that only the data move.
    values : iterable
        The slider's positions, from 2 to 60 numbers or strings.
    label : str
        The slider's name, in plain text.
    start : optional
        The value shown first, and in print. The default is the first of `values`.

    Returns
    -------
    Slider

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> def draw(power):
    ...     figure, ax = plt.subplots(figsize=(3, 2))
    ...     ax.plot(np.linspace(0, 1) ** power)
    ...     return figure
    >>> slider(draw, [1, 2, 3], label="Power", start=2)
    Power: 2
    """
    values = list(itertools.islice(values, MAX_FRAMES + 1))
    if not 2 <= len(values) <= MAX_FRAMES:
        raise ValueError(f"values must hold from 2 to {MAX_FRAMES} items")
    texts = tuple(map(_text, values))
    if start is not None and _text(start) not in texts:
        raise ValueError(f"start must be one of the values {list(texts)}, got {start!r}")
    position = 0 if start is None else texts.index(_text(start))
    images = [_render(draw(value)) for value in values]
    if len({image.size for image in images}) > 1:
        raise ValueError("draw must return figures of one size, or the page would jump")
    scale = mpl.rcParams["figure.dpi"] / FRAME_DPI  # as large on the page as any other figure
    width, height = (round(side * scale) for side in images[0].size)
    frames = tuple(map(_frame, images))
    return Slider(label, texts, position, (width, height), frames, _encode(images[position], "png"))


def _text(value: Any) -> str:
    if isinstance(value, float | np.floating):
        digits = max(4, len(f"{abs(value):.0f}"))  # never round the whole part
        return np.format_float_positional(value + 0, digits, fractional=False, trim="-")
    return str(value)


def _render(figure: "Figure") -> Image.Image:
    import matplotlib.pyplot as plt  # slow to import, and most users of the library never draw

    if not isinstance(figure, plt.Figure):
        raise TypeError(f"draw must return a matplotlib Figure, got {type(figure).__name__}")
    buffer = io.BytesIO()
    # The whole canvas, never a tight box: that would differ from frame to frame.
    with plt.rc_context({"savefig.bbox": "standard"}):
        figure.savefig(buffer, format="tiff", dpi=FRAME_DPI, facecolor="white", transparent=False)
    plt.close(figure)
    return Image.open(buffer).convert("RGB")


def _frame(image: Image.Image) -> str:
    """Keep 256 colours: a plot looks the same, at a third of the size."""
    palette = image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    return base64.b64encode(_encode(palette, "webp", lossless=True, method=1)).decode()


def _encode(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
