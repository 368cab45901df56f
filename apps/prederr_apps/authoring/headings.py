"""The grammar of headings. One that fits it is held back; one that only comes near is refused.

A held-back heading is one of the names in `source.HIDDEN`, and then at most a label such as
``(a)`` or ``3.1``, and a remark after a colon. A marking guide's may end in ``(2 points)``.
"""

import re
from collections.abc import Iterator

from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import (
    HIDDEN,
    POINTS,
    Block,
    points_in,
    read_blocks,
    written_questions,
)

_LABEL = r"(?:(?:part|exercise|question) +)?(?:\([^()]*\)|[\d.]+[a-z]?\)?|[a-z]\)?)"
_WORTH = rf"(?:{_LABEL} *)?[(\[:–—]? *{POINTS}[)\]]?"
_ENDED = r"(?: *\(.*\))?[*_]*(?::|\.[*_]| *</| *=|$)"
# Lines that are no heading, but read as the start of something private.
_LOOKS_PRIVATE = re.compile(
    rf"^(?:> *|(?:<\w+> *)+|=+ *BEGIN )?(?:# |[*_]+)?(?:{HIDDEN}){_ENDED}.*"
    rf"|^(?:> *)?(?:#+ |[*_]+)answers?{_ENDED}[*_]*+\s*\S",
    re.IGNORECASE | re.MULTILINE,
)
_HOLD_BACK = "To hold it back, use `### Solution`, `### Solution (a)` or `### Marking guide`."


def _fits(pattern: str, text: str) -> bool:
    return bool(re.fullmatch(pattern, text.strip("*_ "), re.IGNORECASE))


def _held_back_fault(block: Block, rest: str) -> str | None:
    """What is wrong with the `rest` of a heading that begins with a held-back name."""
    if block.section == "marking guide" and re.search(r"(?i)(point|mark|pt)s?\b", rest):
        if not _fits(_WORTH, rest):
            return "Give the points as one number, as in `### Marking guide (1.5 points)`."
    elif rest and not _fits(_LABEL, rest) and not re.match(r"#+ [^:\n]*:", block.text):
        return f"Students would not see this. If they should, reword it. {_HOLD_BACK}"
    return None


def _seen_fault(text: str) -> tuple[str, str] | None:
    """A line that students would see and that may be meant for the marker, and the advice."""
    if unspaced := re.search(rf"(?im)^##+(?:{HIDDEN}).*", text):
        return unspaced[0], "Students would see this. Put a space after the #."
    resembles = (
        re.match(rf"(?i) *###+ .*\b(?:{HIDDEN})\b.*", text)
        or re.match(rf"(?im) *##+ [*_]*{_LABEL}[ :–—-]+(?:{HIDDEN}|answers?){_ENDED}", text)
        or _LOOKS_PRIVATE.search(text)
    )
    if resembles:
        return resembles[0], f"Students would see this. If they should, reword it. {_HOLD_BACK}"
    return None


def text_faults(exercises: ExerciseSet) -> Iterator[str]:
    """Nothing meant for the marker may reach students, and nothing meant for them may vanish."""
    blocks = read_blocks(exercises.solutions)
    guides = [block for question in written_questions(blocks) for block in question.guide]
    lines = exercises.solutions.read_text("utf-8-sig").split("\n")

    def by_its_line(text: str, advice: str) -> str:
        line = text.strip().splitlines()[0]
        numbers = [str(n) for n, found in enumerate(lines, 1) if found.strip() == line]
        where = f"Line {', '.join(numbers)}, " if numbers else ""
        return f"{where}{line[:60]!r}: {advice}"

    for number, block in enumerate(blocks):
        if block.opens is not None and (advice := _held_back_fault(block, block.opens)):
            yield by_its_line(block.text, advice)
        elif points_in(block) and block not in guides:
            advice = "This gives points, but follows no `### Model answer` or `### Model plot`."
            yield by_its_line(block.text, advice)
        elif not block.section and not block.is_code:
            text = block.text if number else block.text.partition("\n")[2]  # after the title
            if fault := _seen_fault(text):
                yield by_its_line(*fault)
