"""Choose which of a student's files is marked, and which go beside it. Nothing is run."""

import contextlib
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from prederr_apps.grading.files import File, Unreadable
from prederr_apps.grading.identical_answers import own_lines
from prederr_apps.grading.notebooks import Notebook, read_notebook

MAX_OTHER_BYTES = 20 * 10**6


def choose(
    files: Sequence[File], assignment: str, answers: Collection[str], stubs: Collection[str]
) -> tuple[File, Notebook, list[str]]:
    """The file to mark, and the names of its rivals. `stubs` are the lines handed out."""
    read, faults = [], {}
    for file in files:
        try:
            if file.is_work:
                read.append((file, read_notebook(file.name, file.read(), bool(answers))))
        except Unreadable as reason:
            faults[file.name] = reason
    if not read and not faults:
        raise Unreadable(
            f"{files[0].name} is not an .ipynb, .md or .py file" if files else "it is empty"
        )

    def rank(candidate: tuple[File, Notebook]) -> tuple:
        file, notebook = candidate
        own = len(set(own_lines(notebook.code, stubs)))
        ours, named = notebook.is_for(assignment, answers), assignment in notebook.named
        return ours, own > 0, named, own, ".ipynb" in file.name.lower(), file.path, file.name

    read.sort(key=rank, reverse=True)
    broken = [name for name in faults if ".ipynb" in name.lower()]
    # A blank copy or a module must not earn a zero in place of a notebook that is damaged.
    if not read or (broken and not all(rank(read[0])[:2])):
        raise faults[[*broken, *faults][0]]
    rivals = [file.name for file, other in read[1:] if other.is_for(assignment, answers)]
    return *read[0], rivals + [f"{name} (unreadable)" for name in broken]


def files_beside(chosen: File, files: Sequence[File]) -> dict[str, bytes]:
    """The student's own modules and data, as far as they fit."""
    beside: dict[str, bytes] = {}
    folder = PurePosixPath(chosen.name).parent
    for other in files:
        path = PurePosixPath(other.name)
        below = path.is_relative_to(folder) and not path.is_absolute() and ".." not in path.parts
        name = str(path.relative_to(folder)) if below else path.name
        with contextlib.suppress(Unreadable):
            if (
                other is not chosen
                and path.suffix not in ("", ".ipynb")
                and len(name.encode()) < 200
            ):
                data = other.read()
                if len(data) + sum(map(len, beside.values())) <= MAX_OTHER_BYTES:
                    beside[name] = data
    return beside
