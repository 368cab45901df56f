"""Tell a student's own words from those that were handed out, and notice when they are not."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping

from prederr_apps.authoring.source import Written
from prederr_apps.grading.records import digest

LEAST_CODE = 200
LEAST_WORDS = 12

_NAME_TAG = re.compile(r"""(\w+)=(["']).*\2""")
_ARITHMETIC = re.compile(r"\w+=[^A-Za-z]*")


def own_lines(code: str, given: Collection[str] = ()) -> list[str]:
    """The lines of code, without spaces or comments, that are not among those `given`."""
    lines = (re.sub(r"(^|\s)#.*|\s", "", line) for line in code.split("\n"))
    return [line for line in lines if line and line not in given and line[0] not in "%!"]


def _words(text: str | None) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"\{\w+\}`[^`]*`", "", text or "").casefold())


def _is_distinctive(lines: Iterable[str], answers: Iterable[str | None]) -> bool:
    code = sum(len(line) for line in lines if not _ARITHMETIC.fullmatch(line))
    return code >= LEAST_CODE or sum(len(_words(answer)) for answer in answers) >= LEAST_WORDS


def wording(lines: list[str], written: Mapping[str, str | None], parts: Collection[str]) -> str:
    """A digest of all the answers, or nothing if anyone might have written them alike."""
    lines = [line for line in lines if not (m := _NAME_TAG.fullmatch(line)) or m[1] in parts]
    words = [" ".join((answer or "").split()) for answer in written.values()]
    return digest([lines, words]) if _is_distinctive(lines, words) else ""


def is_published(
    lines: list[str], text: str, solution: list[str], questions: list[Written]
) -> bool:
    """Whether a hand-in has every line of the solutions, and more than anyone would write alike.

    `text` is all of its prose, in which the model answers may stand with their numbers filled in.
    """
    if not solution or not set(solution) <= set(lines):
        return False
    matcher = difflib.SequenceMatcher(None, [], _words(text)[:20_000], autojunk=False)
    copied = []
    for question in questions:
        model = "\n".join(block.text for block in question.model if not block.is_code)
        model = model.partition("\n")[2]  # after the heading
        matcher.set_seq1(words := _words(model))
        shared = sum(run.size for run in matcher.get_matching_blocks() if run.size > 3)
        if shared > 0.9 * len(words):
            copied.append(model)
    return _is_distinctive(solution, copied)
