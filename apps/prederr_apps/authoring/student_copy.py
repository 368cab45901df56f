"""Make the student's notebook from a solutions file."""

import ast
import re
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

import nbformat
from nbformat import NotebookNode, v4

from prederr.course.errors import CourseError
from prederr.course.exercise import Function, Part, Scored
from prederr.course.sets import BOOK_CHECKS, is_the_books
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import Block, Written, read_blocks, written_questions

FORMAT = 1
PLACEHOLDER = "*Double-click here, and replace this line with your answer.*"
CLOSING = "Your total"

_PRECISION = (
    "Unless a question says otherwise, give each number to at least three significant figures, "
    "and give a rate or a probability as a decimal between 0 and 1, not as a percentage."
)
_HOW_IT_IS_MARKED = (
    "Each answer is marked as you leave it at the end of its own exercise, so correct it there. "
    "The last cell shows your total on the checked exercises, and what is still blank."
)
_HOW_TO_HAND_IN = (
    "**To hand this in**, restart the kernel and run all the cells. Then save the notebook, "
    "download it as an `.ipynb` file, and send what your instructor asks for."
)
_UPLOAD_THE_WHEEL = (
    "\n# First put the library's file, prederr-....whl, beside this notebook. It is on the book's"
    "\n# page of exercises, or your instructor has it."
)
_INSTALL = """\
# This installs the book's library where it is missing, as it is in Colab.{advice}
import importlib.util

if importlib.util.find_spec("prederr") is None:
    %pip install --quiet {wheel}"""

_BLOCK = re.compile(
    r"^([ \t]*)#+ *BEGIN SOLUTION[ \t]*\n(.*?)^[ \t]*#+ *END SOLUTION[ \t]*$",
    re.MULTILINE | re.DOTALL | re.IGNORECASE,
)
_LINE = re.compile(r"^([ \t]*)(\S.*?)[ \t]*#+ *SOLUTION[ \t]*$", re.MULTILINE | re.IGNORECASE)
_STRAY = re.compile(r"#+ *((?i:(BEGIN|END)[ _-]*(SOLUTION|HIDDEN))|SOLUTION).*")
_MYST = re.compile(r"(?<![\w`])\{[a-z][\w:-]*\}`|^ *(```+|:::+) *\{[\w:-]+\}", re.MULTILINE)
_LITERAL = r"(^ *```.*?^ *```|`[^`\n]*`)"
_COMMENT = {".ipynb": r"<!--.*?-->", ".md": r"<!--.*?-->|^ {0,3}%[^\n]*\n?"}
_TARGET = re.compile(r"^\([\w:.-]+\)=[ \t]*$\n?", re.MULTILINE)


def _blank_line(match: re.Match) -> str:
    indent, code = match.groups()
    try:
        (statement,) = ast.parse(code).body
    except (SyntaxError, ValueError):
        statement = None
    if isinstance(statement, ast.Return):
        return f"{indent}return ..."
    if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
        return f"{indent}{statement.targets[0].id} = ..."
    raise CourseError(
        f"`# SOLUTION` goes after a one-line `name = value` or `return value`, not after `{code}`. "
        "Use `# BEGIN SOLUTION` and `# END SOLUTION`."
    )


def blank_code(code: str, answers: Collection[str]) -> str:
    """Take the solutions out of a cell, leaving ``name = ...`` for each answer they assigned."""

    def blank_block(match: re.Match) -> str:
        indent, body = match.groups()
        targets = " ".join(re.findall(r"^([\w, ]+)=", body, re.MULTILINE))
        names = [] if indent else [name for name in re.findall(r"\w+", targets) if name in answers]
        stubs = [f"{name} = ..." for name in dict.fromkeys(names)] or ["..." if indent else ""]
        return "\n".join(indent + line for line in ["# Your code here", *stubs] if line)

    code = _LINE.sub(_blank_line, _BLOCK.sub(blank_block, code))
    if stray := _STRAY.search(code):
        raise CourseError(f"The marker `{stray[0]}` has no partner, or is misspelt.")
    return code


def _plain_text(text: str, suffix: str) -> str:
    # The author does not see a comment on the page, but a student who edits the cell would.
    comment = _COMMENT.get(suffix, _COMMENT[".md"])
    text = re.sub(f"{_LITERAL}|{comment}", lambda match: match[1] or "", text, flags=re.M | re.S)
    if myst := _MYST.search(text):
        raise CourseError(
            f"Students' editors cannot show {myst[0].strip()}. "
            "Outside the solution sections, keep to plain Markdown and $ maths."
        )
    text = _TARGET.sub("", text).strip("\n")
    if text.startswith("# "):
        title, newline, rest = text.partition("\n")
        return re.sub(r"\b(Worked s|S)olutions\b", "Exercises", title) + newline + rest
    return text


def _figure_settings(block: Block) -> dict[str, Any]:
    """A cell's caption and alt text, without the label, which must be unique in a book."""
    settings = dict(block.metadata.get("mystnb", {}))
    if "figure" in settings:
        settings["figure"] = {k: v for k, v in settings["figure"].items() if k != "name"}
    return {"mystnb": settings} if settings else {}


def _place_for(question: Written) -> NotebookNode:
    if question.is_plot:
        return v4.new_code_cell(f"{question.prompt}\n")
    text = f"{question.prompt}\n\n{PLACEHOLDER}"
    return v4.new_markdown_cell(text, metadata={"written_answer": question.label})


def _closing(questions: list[Written], is_checked: bool) -> list[NotebookNode]:
    lines = [f"## {CLOSING}", ""]
    if is_checked:
        lines += [_HOW_IT_IS_MARKED, ""]
    if questions:
        lines += ["A person marks these:", ""]
        for question in questions:
            label = question.label.replace(".", "\\.", 1)  # or it would start a list of its own
            unit = "point" if question.points == 1 else "points"
            lines.append(
                f"- {label} ({question.points:g} {unit})" if question.points else f"- {label}"
            )
        lines.append("")
    text = v4.new_markdown_cell("\n".join([*lines, _HOW_TO_HAND_IN]))
    return [text, v4.new_code_cell("check()")] if is_checked else [text]


def _install(book: str) -> NotebookNode:
    """For a set that is not the book's. The book's site gives its own sets such a cell."""
    wheel = f"{book}/notebooks/prederr-{version('prederr')}-py3-none-any.whl"
    advice = "" if book else _UPLOAD_THE_WHEEL
    return v4.new_code_cell(
        _INSTALL.format(advice=advice, wheel=wheel if book else "prederr-*.whl")
    )


def _opening(
    exercises: ExerciseSet, parts: list[Part], source: str, book: str
) -> list[NotebookNode]:
    """The precision and the install cell, where the set needs them and its `source` lacks them."""
    cells = []
    is_exact = any(not isinstance(part, Scored) for part in parts)
    if is_exact and "three significant figures" not in source.partition("\n## ")[0]:
        cells.append(v4.new_markdown_cell(_PRECISION))
    if "prederr" in source and "pip install" not in source and not is_the_books(exercises.checks):
        cells.append(_install(book))
    return cells


def student_notebook(exercises: ExerciseSet, book: str = "") -> NotebookNode:
    """The student copy of a set. The same source always gives the same notebook."""
    parts = [part for exercise in exercises.exercises for part in exercise.parts]
    answers = [name for part in parts for name in part.names if not isinstance(part, Function)]
    blocks = read_blocks(exercises.solutions)
    questions = written_questions(blocks)
    namesake = (BOOK_CHECKS / exercises.checks.name).exists() and not is_the_books(exercises.checks)
    cells = []
    for block in blocks:
        if block.section:
            cells += [_place_for(question) for question in questions if question.model[0] is block]
        elif block.is_code:
            code = blank_code(block.text, answers)
            if namesake:
                code = re.sub(r"""\b(checker\(["'][^"']+["'])\)""", r"\1, book=False)", code)
            cells.append(v4.new_code_cell(code, metadata=_figure_settings(block)))
        elif text := _plain_text(block.text, exercises.solutions.suffix):
            pictures = {"attachments": block.metadata} if block.metadata else {}
            cells.append(v4.new_markdown_cell(text, **pictures))
    first_code = next((i for i, cell in enumerate(cells) if cell.cell_type == "code"), None)
    if first_code is not None:
        source = "\n".join(cell.source for cell in cells)
        cells[first_code:first_code] = _opening(exercises, parts, source, book)
    cells += _closing(questions, is_checked=bool(parts))
    for number, cell in enumerate(cells, start=1):
        cell.id = f"cell-{number}"
    asked = [exercise.name for exercise in exercises.exercises] + [q.label for q in questions]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        "prederr": {"format": FORMAT, "set": exercises.name, "questions": asked},
    }
    return v4.new_notebook(cells=cells, metadata=metadata)


def student_text(exercises: ExerciseSet, book: str = "") -> str:
    """The contents of the student copy's file."""
    return nbformat.writes(student_notebook(exercises, book)) + "\n"
