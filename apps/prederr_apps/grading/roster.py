"""The class list, and the student to whom a file with a plain name belongs."""

import contextlib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.grading import sheets
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.handins import HandIn, plain_name
from prederr_apps.grading.records import NOBODY, Graded

# The headings by which each export is known. A course system's ID comes first.
_EXPORTS = [
    ("canvas", ["ID", "SIS Login ID"]),
    ("moodle", ["Identifier", "Grade"]),
    *(("", [heading]) for heading in ["First name", "Full name", "Name", "Student"]),
]
_NAMES = [
    "Student",
    "Name",
    "Full name",
    "FirstName",
    "LastName",
    "First name",
    "Last name",
    "Surname",
]
_LOGINS = ["SIS Login ID", "SIS User ID", "Email address", "Email", "Username", "ID number", "ID"]


@dataclass(eq=False)
class Person:
    """Somebody, and the ways in which a file may name them."""

    who: Who
    spellings: set[str]


def _person(who: Who, *logins: str) -> Person:
    """A name may be written from any word on, without accents, case or punctuation."""
    spellings = set()
    for text in [who.student.removesuffix(f"({who.id})"), who.id, *logins]:
        plain = unicodedata.normalize("NFKD", text.partition("@")[0].casefold())
        words = re.findall(r"[^\W_]+", plain)
        spellings |= {"".join(words[i:] + words[:i]) for i in range(len(words))}
    return Person(who, spellings)


def _people(path: Path) -> Iterator[Person]:
    for system, headings in _EXPORTS:
        with contextlib.suppress(sheets.NoHeadings):
            for line in sheets.read(path, headings, _NAMES + _LOGINS).values():
                name = " ".join(line.get(heading, "") for heading in _NAMES).strip()
                id = re.sub(r"^Participant |\.0$", "", line[headings[0]]) if system else ""
                if (id if system else name) and name not in ("Student, Test", "Test Student"):
                    logins = [line.get(heading, "") for heading in _LOGINS]
                    yield _person(Who(name or id, system, id), *logins)
            return
    for at, text in enumerate(sheets.text_of(path).splitlines(), 1):
        if re.search(r"[;\t]|,\S|,.*,", name := text.strip(' \t",;')):
            raise CourseError(
                f"{path}, line {at} is not one name. Give a CSV file with a column `Name`."
            )
        if name:
            yield _person(Who(name))


def read_roster(path: Path) -> list[Person]:
    """The students in Canvas's gradebook, Moodle's worksheet or participants, or a plain list."""
    if roster := list(_people(path)):
        return roster
    raise CourseError(f"There are no students in {path}.")


def _candidates(who: Who, people: Sequence[Person]) -> list[Person]:
    """Those whom this could be: by a course system's ID, by the very name, or by a spelling."""
    if who.id and any(person.who.system == who.system for person in people):
        return [person for person in people if person.who.id == who.id]
    spellings = _person(who).spellings
    found = [person for person in people if person.spellings & spellings]
    return [person for person in found if person.who.student == who.student] or found


def identify(handins: list[HandIn], lines: Sequence[Graded], roster: list[Person]) -> list[HandIn]:
    """Give each hand-in with a plain name to its student, and flag those that match nobody.

    Without a roster the class is those whom a course system has named, if it has named any.
    """
    everyone = [line.who for line in lines if line.reason != NOBODY]
    everyone += [handin.who for handin in handins if handin.who.id]
    known = {who.id or who.student: who for who in everyone}
    people = roster or [_person(who) for who in known.values() if who.id]
    in_gradebook: dict[Person, list[Who]] = {}
    for who in known.values():
        for person in _candidates(who, people):
            in_gradebook.setdefault(person, []).append(who)

    def owners(who: Who) -> list[Who]:
        if who.id:
            return [who] if _candidates(who, people) else []
        if who.student in known and known[who.student].id:  # it is named after an ID
            return [known[who.student]]
        found = _candidates(who, people) or _candidates(Who(plain_name(who.student)), people)
        return [each for person in found for each in in_gradebook.get(person, [person.who])]

    if not people:
        return handins
    matched: dict[Who, HandIn] = {}
    unknown = []
    for handin in handins:
        match owners(handin.who):
            case [who]:
                matched.setdefault(who, HandIn(who, [], identified=True)).files += handin.files
            case _:
                handin.unknown = True
                unknown.append(handin)
    return [*matched.values(), *unknown]


def unaccounted(lines: Sequence[Graded], roster: list[Person]) -> Iterator[str]:
    """Who is on the roster but has no line, and who has marks but is not on it."""
    missing, extra = list(roster), []
    for line in lines:
        if line.reason != NOBODY:
            if found := _candidates(line.who, missing):
                missing.remove(found[0])
            else:
                extra.append(line.who.student)
    if missing:
        names = (f"{person.who.student} {person.who.id}".strip() for person in missing)
        yield f"Handed in nothing: {'; '.join(names)}"
    if roster and extra:
        yield f"Graded, but not on the roster: {', '.join(extra)}"
