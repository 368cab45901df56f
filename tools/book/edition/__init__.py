"""The notebook edition: every page as a plain ``.ipynb``, made from the built page and its run.

``_build/notebooks`` is the whole set, for one folder. ``_build/html/notebooks`` has the downloads,
each of which must stand alone.
"""

import base64
import shutil
import tomllib
from pathlib import Path

import nbformat
from bs4 import Tag
from hatchling.builders.wheel import WheelBuilder
from sphinx.application import Sphinx

from .links import BIBLIOGRAPHY, Links, file_name, is_runnable
from .notebook import aim_at_cells, make_notebook

PROJECT = Path(__file__).resolve().parents[3]


def wheel_name() -> str:
    builder = WheelBuilder(str(PROJECT))
    return f"{builder.artifact_project_id}-{builder.get_default_tag()}.whl"


def write_wheel(app: Sphinx, folder: Path) -> None:
    """The library, with the checks of only those exercises that the site shows."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    project["tool"]["hatch"]["build"]["targets"]["wheel"].setdefault("exclude", []).extend(
        f"/exercises/checks/{file.name}"
        for file in PROJECT.glob("exercises/checks/*.py")
        if f"exercises/{file.stem}" not in app.env.found_docs
    )
    builder = WheelBuilder(str(PROJECT), config=project)
    list(builder.build(directory=str(folder), versions=["standard"]))


def write_edition(app: Sphinx, articles: dict[str, Tag]) -> None:
    folder, downloads = app.outdir.parent / "notebooks", app.outdir / "notebooks"
    for each in (folder, downloads):
        shutil.rmtree(each, ignore_errors=True)
        each.mkdir()
    write_wheel(app, downloads)
    shutil.copy(downloads / wheel_name(), folder)
    addresses = app.config.book_addresses
    requirement = addresses.requirement(wheel_name())
    together = {}
    for page in articles.keys() - {BIBLIOGRAPHY}:
        name = file_name(app.env, page)
        links = Links(app.env, articles, page, addresses.site, together=True)
        together[name] = make_notebook(app, links)
        if is_runnable(app.env, page):
            links = Links(app.env, articles, page, addresses.site, together=False)
            nbformat.write(make_notebook(app, links, requirement), downloads / name)
            # A page on disk may not download a file or fetch one, but it may load a script.
            data = base64.b64encode((downloads / name).read_bytes()).decode()
            (downloads / f"{name}.js").write_text(f'saveNotebook("{name}", "{data}");\n')
    aim_at_cells(together)
    for name, notebook in together.items():
        nbformat.write(notebook, folder / name)
    if (data_files := app.srcdir / "exercises/data").is_dir():
        shutil.copytree(data_files, folder / "data")


def setup(app: Sphinx) -> None:
    app.connect("book-written", write_edition)
