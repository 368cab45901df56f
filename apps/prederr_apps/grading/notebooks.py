"""Read a handed-in file: its code, its text, and whether it is the right assignment."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from prederr_apps.authoring.cells import CODE_LINE
from prederr_apps.authoring.source import Written, read_markdown, unnumbered
from prederr_apps.authoring.student_copy import FORMAT, PLACEHOLDER
from prederr_apps.grading.files import Unreadable

MAX_CELLS = 2_000
MAX_CODE = 2 * 10**6

_MARKER = re.compile(r"^# ?(?:%%(?![a-z])|In ?\[).*$", re.MULTILINE)  # `# %%time` is not one
_TIMED = re.compile(r"^(?:# %%(?:time|capture)\b.*\n)+((?:#.*\n?)*)", re.MULTILINE)
# An export comments out a magic, though it may set an answer, or be all that is under an `if`.
_COMMENTED = re.compile(r"(?m)^([ \t]*)# (?=[ \t]*(%time |%pip |\w+ *= *(%time |![a-z])))")
_TEXT = re.compile(r'(?<=\n\n)"""(.+?)"""$', re.MULTILINE | re.DOTALL)
_NEXT = re.compile(r"## \d+\. |\*\*Your answer\*\* \(|Your plot \(")
_PASTED = re.compile(r"data:image/[\w+.-]+;base64,([^\s)\"']+)")


@dataclass
class Cell:
    """Code or text."""

    source: str
    is_code: bool = True
    pictures: list[str] = field(default_factory=list)
    """In base 64: those pasted into text, or those saved as the output of code."""
    worked: bool = False
    """Whether its saved output shows that it ran without an error on the student's machine."""


@dataclass
class Notebook:
    """What matters of a submission. Its kernel's name does not."""

    cells: list[Cell]
    text: str = ""
    stamp: Mapping[str, Any] = field(default_factory=dict)
    """What ``prederr release`` wrote in its metadata, if that has survived."""

    @cached_property
    def code(self) -> str:
        return "\n".join(cell.source for cell in self.cells if cell.is_code)

    @cached_property
    def named(self) -> set[str]:
        """The sets that it says it is."""
        stamped = [str(self.stamp["set"])] if self.stamp.get("set") else []
        return {*re.findall(r"""checker\(\s*["'](.+?)["']""", self.code), *stamped}

    def is_for(self, assignment: str, answers: Collection[str]) -> bool:
        """Whether it says that it is this assignment, or else defines its answers."""
        bound = set(re.findall(r"\bdef +(\w+)", self.code))
        for targets in re.findall(r"^([\w \t,()]+)(?::[^=\n]+)?=(?!=)", self.code, re.MULTILINE):
            bound.update(re.findall(r"\w+", targets))
        defined = len(bound & set(answers))
        if self.named:
            return assignment in self.named or defined > len(answers) / 2
        return defined > 0 or not answers

    def written_answer(self, question: Written, given: str) -> str | None:
        """The text from a question's prompt to where the student copy's text, `given`, resumes."""
        answers, prompt, given = [], _spaced(question.prompt), _spaced(given)
        # Lines above the prompt end nothing, since an answer may quote the question.
        later = [line for line in given.partition(prompt)[2].split("\n") if len(line) > 20]
        ends = {line.strip() for line in later + re.findall(r"(?m)^#.*|^\*\*Your answer.*", given)}
        text = _PASTED.sub("picture", _spaced(self.text))
        pattern = re.escape(prompt)
        if prompt not in text:  # its exercise may have had another number then
            label = re.escape(unnumbered(_spaced(question.label)))
            renumbered = re.findall(rf"\*\*Your answer\*\* \([\d.]* ?{label}\)", text)
            pattern = re.escape(next((old for old in renumbered if old not in given), prompt))
        for after in re.split(pattern, text)[1:]:
            lines = after.replace(PLACEHOLDER, "").split("\n")
            stops = (i for i, line in enumerate(lines) if line.strip() in ends or _NEXT.match(line))
            answers.append("\n".join(lines[: next(stops, None)]).strip())
        return "\n\n".join(dict.fromkeys(answers)).strip()[:20_000] if answers else None


def _spaced(text: str) -> str:
    return text.replace("\N{NO-BREAK SPACE}", " ")


def _valid(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode())


def _pictures(cell: Mapping[str, Any], source: str) -> Iterator[str]:
    outputs = [output.get("data") or {} for output in cell.get("outputs") or []]
    for bundle in [*outputs, *(cell.get("attachments") or {}).values()]:
        yield from ["".join(data) for kind, data in bundle.items() if kind.startswith("image/")][:1]
    yield from _PASTED.findall(source)


def _from_cells(cells: Sequence[dict[str, Any]], metadata: dict[str, Any]) -> Notebook:
    stamp = metadata.get("prederr") or {}
    if stamp.get("format", FORMAT) > FORMAT:
        raise Unreadable("it was released by a newer prederr than this one")
    kept, text = [], []
    for cell in cells:
        source, is_code = _valid("".join(cell.get("source") or "")), cell.get("cell_type") == "code"
        label = (cell.get("metadata") or {}).get("written_answer")
        if label and Written(label).prompt not in source:
            text += [Written(label).prompt, source]
        elif not is_code:
            text.append(source)
        elif not CODE_LINE.search(source):  # prose, typed as comments
            text.append(re.sub(r"(?m)^# ?", "", source))
        failed = any(output.get("output_type") == "error" for output in cell.get("outputs") or [])
        worked = bool(cell.get("execution_count")) and not failed
        kept.append(Cell(source, is_code, list(_pictures(cell, source)), worked))
    return Notebook(kept, "\n\n".join(text), stamp)


def _from_script(script: str) -> Notebook:
    if "Automatically generated by Colab" in script[:500]:  # text in strings, %%time in comments
        script = _TIMED.sub(lambda cell: re.sub(r"(?m)^# ?", "", cell[1]), script)
        script = _TEXT.sub(lambda text: re.sub(r"(?m)^", "# ", text[1]), script)
    script = _COMMENTED.sub(r"\1", script)
    comments = re.findall(r"^#(?! ?%%| ?In ?\[| [-+]$) ?(.*)", script, re.MULTILINE)
    place = ["__file__ = __import__('os').path.abspath('script.py')"] * ("__file__" in script)
    return Notebook([Cell(code) for code in place + _MARKER.split(script)], "\n".join(comments))


def _parse(name: str, data: bytes) -> Notebook:
    text = _valid(data.decode("utf-8-sig", errors="replace"))
    if ".ipynb" in name.lower()[-11:] or text.lstrip().startswith("{"):
        notebook = json.loads(text)
        return _from_cells(notebook["cells"], notebook.get("metadata") or {})
    if len(text) > MAX_CODE:
        raise Unreadable(f"it has more than {MAX_CODE:,} characters")
    if ".md" in name.lower()[-8:]:
        notebook = read_markdown(text, "md:myst" if "{code-cell}" in text else "md")
        return _from_cells(notebook.cells, notebook.metadata)
    return _from_script(text)


def read_notebook(name: str, data: bytes, needs_code: bool = True) -> Notebook:
    """Parse an ``.ipynb``, ``.md`` or ``.py`` file."""
    if not data.strip():
        raise Unreadable("it is empty")
    if b"\0" in data:
        raise Unreadable("it is not text in UTF-8")
    try:
        notebook = _parse(name, data)
    except Unreadable:
        raise
    except Exception:
        raise Unreadable("it is damaged, or is not a notebook") from None
    if needs_code and not notebook.code.strip():
        raise Unreadable("it has no code cells")
    if len(notebook.cells) > MAX_CELLS or len(notebook.code) > MAX_CODE:
        raise Unreadable(f"it has more than {MAX_CELLS:,} cells or {MAX_CODE:,} characters of code")
    return notebook
