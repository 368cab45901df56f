"""Read a solutions file into blocks, each knowing which exercise and section it belongs to."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jupytext
from markdown_it import MarkdownIt

from prederr.course.errors import CourseError

_HIDDEN = {
    "solution": r"(?:worked |sample |suggested |reference |model )?solutions?|answer keys?"
    r"|(?:notes? )?(?:for|to) (?:the )?(?:instructor|teacher|marker|grader|TA)s?"
    r"|(?:instructor|teacher|marker|grader|TA)s?['’]?s? (?:notes?|only)",
    "model answer": r"model answers?|(?:sample|suggested|expected) answers?(?! +\w\w)",
    "model plot": r"model plots?",
    "marking guide": r"(?:mark|marking|grading) (?:guide|scheme|rubric|criteria|note)s?"
    r"|rubrics?",
}
HIDDEN = "|".join(_HIDDEN.values())
"""How the heading of a section that students do not get may begin."""

POINTS = r"(\d*[.,]?\d+) *(?:point|mark|pt)s?\b"


@dataclass(frozen=True)
class Block:
    """A code cell, or a stretch of text with at most one heading, at its start."""

    is_code: bool
    text: str
    exercise: str
    """The ``##`` heading above it."""
    section: str
    """``solution``, ``model answer``, ``model plot``, ``marking guide``, or empty if it is seen."""
    opens: str | None = None
    """On the heading of such a section, what follows those words, such as ``(b)``."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """A code cell's own metadata, or the pictures that are attached to text."""


def _hidden(heading: str) -> tuple[str, str] | None:
    """The kind of section that a heading hides, and the rest of the heading."""
    for kind, words in _HIDDEN.items():
        if match := re.match(rf"[*_]*(?:{words})\b[*_.:]*(.*)", heading, re.IGNORECASE):
            return kind, match[1].strip()
    return None


def _split(text: str) -> Iterator[tuple[int, str, str]]:
    """Cut Markdown at its headings, into level (0 for none), heading and text."""
    # A heading typed with a no-break space must still hide its solution.
    text = re.sub(r"(?m)^#.*", lambda line: line[0].replace("\N{NO-BREAK SPACE}", " "), text)
    lines, tokens = text.split("\n"), MarkdownIt().parse(text)
    starts = {0: (0, "")} | {
        token.map[0]: (len(token.markup), tokens[i + 1].content)
        for i, token in enumerate(tokens)
        if token.type == "heading_open" and token.markup[0] == "#" and token.map
    }
    for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=True):
        if piece := "\n".join(lines[start:end]).strip("\n"):
            yield *starts[start], piece


def read_markdown(text: str, flavour: str = "md:myst") -> Any:
    """Parse a Markdown notebook. Its YAML reader refuses control codes, even far from any YAML."""
    text = re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", "", text)
    return jupytext.reads(text.lstrip(), fmt=flavour)


def read_blocks(path: Path) -> list[Block]:
    """Parse a solutions file."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        notebook = jupytext.reads(text, "ipynb") if path.suffix == ".ipynb" else read_markdown(text)
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook in UTF-8: {error}") from error
    blocks = []
    exercise, section, depth = "", "", 0
    for cell in notebook.cells:
        if cell.cell_type == "code":
            blocks.append(Block(True, cell.source, exercise, section, metadata=cell.metadata))
            continue
        for level, heading, text in _split(cell.source):
            opens = None
            if 0 < level <= depth:
                section, depth = "", 0
            if level > 1 and (hidden := _hidden(heading)):
                (section, opens), depth = hidden, depth or level
            elif level == 2:
                exercise = heading
            pictures = {k: v for k, v in cell.get("attachments", {}).items() if k in text}
            blocks.append(Block(False, text, exercise, section, opens, pictures))
    return blocks


@dataclass
class Written:
    """A question that a person marks: an answer in words, or a plot."""

    label: str
    exercise: str = ""
    is_plot: bool = False
    points: float = 0
    asked: str = ""
    """What students read between the last such question, or the heading, and this one."""
    model: list[Block] = field(default_factory=list)
    guide: list[Block] = field(default_factory=list)

    @property
    def prompt(self) -> str:
        """The line of the student copy under which the answer goes."""
        return f"# Your plot ({self.label})" if self.is_plot else f"**Your answer** ({self.label})"


def unnumbered(title: str) -> str:
    """An exercise's title without its number, which may change from one edition to the next."""
    return re.sub(r"^[\d.]+\)? +", "", title)


def renumbered(labels: Collection[str], current: Collection[str]) -> dict[str, str]:
    """What each label is among the `current` ones, where only its number has changed."""
    old, new = list(map(unnumbered, labels)), list(map(unnumbered, current))
    now = {unnumbered(n): n for n in current if new.count(unnumbered(n)) == 1}
    return {
        label: now.get(bare, label) if old.count(bare) == 1 else label
        for label, bare in zip(labels, old, strict=True)
    }


def points_in(block: Block) -> float:
    """What the heading of a marking guide says that its question is worth."""
    found = re.search(POINTS, block.opens or "", re.IGNORECASE)
    return float(found[1].replace(",", ".")) if found and block.section == "marking guide" else 0


def written_questions(blocks: list[Block]) -> list[Written]:
    """One question for each model answer or plot, with the marking guide that follows it."""
    questions: list[Written] = []
    asked: list[Block] = []
    for block in blocks:
        if block.section in ("model answer", "model plot"):
            if block.opens is not None:
                is_plot = block.section == "model plot"
                label = f"{block.exercise}{': plot' * is_plot} {block.opens}".strip()
                if any(question.label == label for question in questions):
                    heading = block.section.capitalize()
                    raise CourseError(
                        f"{block.exercise!r} has two {block.section}s. "
                        f"Head them `{heading} (a)` and `{heading} (b)`."
                    )
                text = "\n\n".join(b.text for b in asked if b.exercise == block.exercise)
                text = re.sub(r"\A## .*", "", text)
                questions.append(Written(label, block.exercise, is_plot, asked=text))
                asked = []
            questions[-1].model.append(block)
        elif block.section == "marking guide":
            if questions and questions[-1].exercise == block.exercise:
                questions[-1].guide.append(block)
                questions[-1].points += points_in(block)
        elif not block.section and not block.is_code:
            asked.append(block)
    return questions
