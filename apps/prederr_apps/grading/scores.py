"""Put the grader's marks and a person's together, into one final mark for each student."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from prederr_apps.grading.records import Graded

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

    def applied_to(self, given: float | None) -> float | None:
        """The mark that counts, where `given` is what it would be without this entry."""
        mark = next((m for m in [self.override, self.mark, given] if m is not None), None)
        return None if mark is None else max(0, mark - (self.penalty or 0))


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
        self.who, self.possible = self.graded.who, sum(self.graded.possible.values())
        self.too_high: list[str] = []
        self.marks = {name: self._counted(name) for name in self.graded.possible}
        self.unmarked = [n for n, m in self.marks.items() if m is None and self.graded.possible[n]]
        added = None if self.unmarked else sum(mark or 0 for mark in self.marks.values())
        self.total = self.entries[TOTAL].applied_to(added)

    def _counted(self, name: str) -> float | None:
        """The mark that counts. There is none if a regrade has left a person's out of range."""
        entry, possible = self.entries[name], self.graded.possible[name]
        entered = entry.mark if entry.override is None else entry.override
        if self.graded.edition and (entered or 0) > possible + 1e-6:  # format 1 allowed a bonus
            self.too_high.append(f"your mark for {name} is more than it is now worth")
            return None
        return entry.applied_to(self.graded.marks.get(name))

    @property
    def remarks(self) -> list[str]:
        """What the instructor should know, and the student is not shown."""
        same = [f"word for word the same as {', '.join(self.copies[:5])}"] * bool(self.copies)
        return [*["late"] * self.who.late, *self.graded.notes, *same, *self.too_high]

    @property
    def status(self) -> str:
        settled = self.graded.state != "graded" and self.total is not None
        waiting = self.graded.state == "graded" and self.total is None
        progress = ["marked by a person"] * settled + [f"{len(self.unmarked)} to mark"] * waiting
        return "; ".join([self.graded.status, *progress, *self.remarks])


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


def usual_possible(class_: Sequence[Score]) -> float:
    """What most of the totals are out of."""
    counts = Counter(
        score.possible for score in class_ if score.graded.verdicts or score.graded.marks
    )
    return max(counts or [class_[0].possible], key=lambda possible: (counts[possible], possible))
