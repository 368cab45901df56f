"""Lay out a set that a command has drawn."""

import re
from pathlib import Path
from typing import Any

import jinja2

from prederr.course.errors import CourseError
from prederr.course.markup import MARKDOWN

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["markdown"] = MARKDOWN.render


def name_of_new_set(folder: Path) -> str:
    """A set is named after its folder. An earlier draw may be out with students, so it stays."""
    name = folder.resolve().name
    if folder.exists() and any(folder.iterdir()):
        raise CourseError(f"{folder} is not empty. Give --out a new folder.")
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise CourseError(f"The set is named after --out. Keep {name!r} to letters, digits and -.")
    return name


def write(path: Path, template: str, **values: Any) -> Path:
    """Fill in a template, and write it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_TEMPLATES.get_template(template).render(values), encoding="utf-8")
    return path
