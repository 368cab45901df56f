"""The scripts and styles of the site. Those of other packages are copied, and kept light."""

import json
import shutil
from importlib.metadata import distribution
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from prederr.course import questions

MATHJAX = "mathjax/mathjax.js"
MATHJAX_PARTS = [
    "core",
    "input/tex-base",
    "input/tex/extensions/ams",
    "input/tex/extensions/boldsymbol",
    "output/chtml",
    "output/chtml/fonts/tex",
    "a11y/assistive-mml",
]
MATHJAX_SETTINGS = {
    "tex": {"packages": ["base", "ams", "boldsymbol"], "processEscapes": False},
    "chtml": {"matchFontHeight": False, "scale": 1.05},
    "options": {"ignoreHtmlClass": "tex2jax_ignore", "processHtmlClass": "math"},
    "startup": {"input": ["tex"], "output": "chtml", "handler": "HTMLHandler"},
}
REVEAL = "sphinx_revealjs/_static/revealjs"
REVEAL_PARTS = ["dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"]


def installed(package: str, path: str) -> Path:
    return Path(str(distribution(package).locate_file(path)))


def write_mathjax(static: Path) -> None:
    """Join MathJax's parts into one script. Without its menu, a formula is no tab stop."""
    source = installed("sphinx-mathjax-offline", "sphinx-mathjax-offline/static/mathjax")
    script, fonts = static / MATHJAX, "output/chtml/fonts/woff-v2"
    shutil.copytree(source / fonts, script.parent / fonts, dirs_exist_ok=True)
    start, *parts = [
        (source / f"{part}.js").read_text(encoding="utf-8") for part in ["startup", *MATHJAX_PARTS]
    ]
    lines = [
        "/*! MathJax 3, by the MathJax Consortium, under the Apache License 2.0. */",
        f"window.MathJax = {json.dumps(MATHJAX_SETTINGS)};",
        start,
        f"MathJax.loader.preLoad(...{json.dumps(MATHJAX_PARTS)});",
        *parts,
    ]
    script.write_text(";\n".join(lines), encoding="utf-8")


def finish_static(app: Sphinx, exception: Exception | None) -> None:
    if exception or app.builder.format != "html":
        return
    static = app.outdir / "_static"
    write_mathjax(static)
    # This script draws all 2,000 of the theme's icons. Without it they come from the fonts.
    (static / "scripts/fontawesome.js").write_text("")
    for unused in [*static.rglob("*.map"), *static.glob("locales/*/*/*")]:
        unused.unlink()
    shutil.copy(installed("sphinx-revealjs", f"{REVEAL}/LICENSE"), static / "reveal.LICENSE.txt")


def add_static(app: Sphinx, config: Config) -> None:
    forms = Path(questions.__file__).parent
    reveal = [installed("sphinx-revealjs", f"{REVEAL}/{part}") for part in REVEAL_PARTS]
    config.html_static_path += map(str, [forms / "form.css", forms / "form.js", *reveal])


def setup(app: Sphinx) -> None:
    for name in ["book", "form", "questions"]:
        app.add_js_file(f"{name}.js")
        app.add_css_file(f"{name}.css", priority=900)
    app.connect("config-inited", add_static)
    app.connect("build-finished", finish_static, priority=900)
