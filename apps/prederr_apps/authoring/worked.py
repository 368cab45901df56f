"""Run the author's own cells, in this process, for their answers, numbers and figures."""

import base64
import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from prederr.course.errors import CourseError
from prederr_apps.authoring.cells import without_magics
from prederr_apps.authoring.sets import ExerciseSet

MAX_FIGURES = 12


def take_figures() -> list[Any]:
    """Close matplotlib's open figures, and give those that have something in them."""
    import matplotlib.pyplot as plt

    figures = [figure for figure in map(plt.figure, plt.get_fignums()) if figure.axes]
    plt.close("all")
    return figures


def as_pictures(figures: list[Any]) -> list[str]:
    """Each figure as a PNG, in base 64."""
    pictures = []
    for figure in figures[:MAX_FIGURES]:
        with contextlib.suppress(Exception), io.BytesIO() as file:  # such as a bad formula
            dpi = min(90, 1400 / max(figure.get_size_inches()))
            figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
            pictures.append(base64.b64encode(file.getvalue()).decode())
    return pictures


class Workspace:
    """The variables of one run through a solutions file."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "__main__", "display": lambda *_, **__: None}

    def run(self, cell: str) -> list[Any]:
        """Run a cell, and give its figures."""
        try:
            exec(without_magics(cell), self.names)
        except Exception as error:
            raise CourseError(f"This cell raised {error!r}:\n{cell}") from error
        finally:
            figures = take_figures()
        return figures


@contextlib.contextmanager
def workspace_in(folder: Path) -> Iterator[Workspace]:
    """A new workspace in a folder, in which nothing is shown."""
    import matplotlib.pyplot as plt

    plt.switch_backend("Agg")
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        mock.patch("matplotlib.pyplot.show"),
        mock.patch("matplotlib.use"),
        plt.rc_context(),
    ):
        yield Workspace()


def workspace(exercises: ExerciseSet) -> contextlib.AbstractContextManager[Workspace]:
    """A new workspace in the student copy's folder."""
    return workspace_in(exercises.student_copy.parent)
