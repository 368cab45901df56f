"""Put the grader's marks and a person's together, into one final mark for each student."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from prederr_apps.grading.records import GRADED, Graded

TOTAL = "total"


@dataclass
class Entry:
    """What a person has entered for one student and one question, or for their total."""

    mark: float | None = None
    override: float | None = None
    penalty: float | None = None
    comment: str = ""
    others: dict[str, str] = field(default_factory=dict)
    """What is in any columns that the instructor has added."""
    unit: str = ""
    """``%`` if the penalty is a share of the mark. Otherwise it is in points."""
    excused: bool = False
    """Whether the student is marked out of the other questions only."""

    @property
    def entered(self) -> float | None:
        return self.mark if self.override is None else self.override

    def applied_to(self, given: float | None) -> float | None:
        """The mark that counts, where `given` is what it would be without this entry."""
        mark = given if self.entered is None else self.entered
        if mark is None:
            return None
        penalty = self.penalty or 0
        return max(0, mark - (mark * penalty / 100 if self.unit else penalty))


Entries = dict[tuple[str, str], Entry]
"""By student and question."""


@dataclass
class Score:
    """A student's final marks. Every file and page is made from these."""

    graded: Graded
    entries: Mapping[str, Entry]
    copies: Sequence[str] = ()
    """The other students whose answers are the same, word for word."""

    def __post_init__(self) -> None:
        asked = {n: p for n, p in self.graded.possible.items() if not self.entries[n].excused}
        self.who, self.possible = self.graded.who, sum(asked.values())
        self.too_high: list[str] = []
        self.marks = {n: self._counted(n) if n in asked else None for n in self.graded.possible}
        self.unmarked = [n for n, mark in self.marks.items() if mark is None and asked.get(n)]
        added = None if self.unmarked else sum(mark or 0 for mark in self.marks.values())
        self.total = self.entries[TOTAL].applied_to(added)

    def _counted(self, name: str) -> float | None:
        """The mark that counts. There is none if a regrade has left a person's out of range."""
        entry, possible = self.entries[name], self.graded.possible[name]
        # Format 1, which has no edition, allowed a bonus.
        if self.graded.edition and (entry.entered or 0) > possible + 1e-6:
            self.too_high.append(f"your mark for {name} is more than it is now worth")
            return None
        return entry.applied_to(self.graded.marks.get(name))

    @property
    def remarks(self) -> list[str]:
        """What the instructor should know, and the student is not shown."""
        remarks = ["late"] if self.who.late else []
        remarks += self.graded.notes
        if self.copies:
            remarks.append(f"word for word the same as {', '.join(self.copies[:5])}")
        return remarks + self.too_high

    @property
    def status(self) -> str:
        status = self.graded.status
        if self.graded.state != GRADED and self.total is not None:
            status += "; marked by a person"
        elif self.graded.state == GRADED and self.total is None:
            status += f"; {len(self.unmarked)} to mark"
        return "; ".join([status, *self.remarks])


def scores(lines: Sequence[Graded], entries: Entries) -> list[Score]:
    """The final marks of a class."""
    alike: dict[str, list[str]] = {}
    for graded in (graded for graded in lines if graded.wording):
        alike.setdefault(graded.wording, []).append(graded.who.student)
    return [
        Score(
            graded,
            {n: entries.get((graded.who.student, n), Entry()) for n in [*graded.possible, TOTAL]},
            [name for name in alike.get(graded.wording, []) if name != graded.who.student],
        )
        for graded in lines
    ]


def questions(class_: Sequence[Score]) -> list[str]:
    """The exercises and questions that anyone was handed, in order."""
    fullest = sorted(class_, key=lambda score: -len(score.marks))
    return list(dict.fromkeys(name for score in fullest for name in score.marks))


def standing(class_: Sequence[Score]) -> str:
    """How many have a total, and the mean of their shares of what each was marked out of."""
    shares = [score.total / (score.possible or 1) for score in class_ if score.total is not None]
    mean = f" The mean is {fmean(shares):.0%}." if shares else ""
    return f"{len(shares)} of {len(class_)} students have a total.{mean}"


def usual_possible(class_: Sequence[Score]) -> float:
    """What most of the totals are out of."""
    counts = Counter(score.possible for score in class_ if score.graded.has_work)
    return max(counts or [class_[0].possible], key=lambda possible: (counts[possible], possible))
