"""A study as HTML. The templates escape everything, so a table's names and values stay text."""

from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from prederr_apps.study import wording
from prederr_apps.study.findings import Findings

_templates = Environment(
    loader=PackageLoader("prederr_apps.study"), autoescape=True, undefined=StrictUndefined,
    trim_blocks=True, lstrip_blocks=True,
)  # fmt: skip
_templates.filters |= {"number": wording.number, "percent": wording.percent, "plain": wording.plain}
_templates.filters["count"] = lambda n: f"{int(n):,}"


def summary(found: Findings) -> str:
    return _templates.get_template("summary.html").render(found=found, wording=wording)


def report(found: Findings) -> str:
    from prederr_apps.study import figures

    return _templates.get_template("report.html").render(
        found=found,
        wording=wording,
        figures=figures.drawn(found),
        most_points=figures.MOST_POINTS,
        standard=found._standard,
        history=found._fitted.history,
        seed=found._fitted.judge.seed,
        version=version("prederr"),
    )


def check_path(path: Path) -> None:
    """Refuse a place where a report cannot go, or where it could replace the data."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html: {path}")
    if not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent} to put the report in.")
