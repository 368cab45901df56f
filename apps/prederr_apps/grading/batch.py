"""Grade a class: the hand-ins that need it, on every core, and then the reports."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue

from joblib import cpu_count
from tqdm import tqdm

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading import records, reruns
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.course_systems import system_of
from prederr_apps.grading.handins import HandIn, download, find_handins
from prederr_apps.grading.launchers import Launcher, Sandbox
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.marks_csv import read_entries
from prederr_apps.grading.output import STATE, write_all
from prederr_apps.grading.records import FAILED, HELD, NOBODY, Graded
from prederr_apps.grading.results import open_results, write_results
from prederr_apps.grading.roster import Person, identify, read_roster, unaccounted


@dataclass(frozen=True)
class Options:
    """How to grade a class. See docs/grading.md."""

    limits: Limits = Limits()  # noqa: RUF009 (frozen)
    jobs: int | None = None
    start: Callable[[Limits, Sequence[Path]], Launcher] = Sandbox
    """Makes a launcher, given the limits and the paths that a submission must not read."""
    regrade: bool = False
    groups: bool | None = None
    system: str | None = None
    roster: Path | None = None
    marks: Sequence[Path] = ()


def grade_all(
    assignment: Assignment,
    handins: Sequence[HandIn],
    launchers: Sequence[Launcher],
    keep: Callable[[HandIn, Graded], None],
) -> None:
    """Grade the hand-ins, one for each launcher at a time, and keep each line as it is done."""
    free: SimpleQueue[Launcher] = SimpleQueue()
    for launcher in launchers:
        free.put(launcher)

    def grade(handin: HandIn) -> Graded:
        launcher = free.get()
        try:
            return assignment.grade(handin, launcher)
        except Exception as error:  # no fault of the student's, so no mark
            return assignment.unmarked(handin, FAILED, f"{type(error).__name__}: {error}"[:200])
        finally:
            free.put(launcher)

    with ThreadPoolExecutor(len(launchers)) as pool:
        try:
            jobs = {pool.submit(grade, handin): handin for handin in handins}
            for job in tqdm(as_completed(jobs), "Grading", len(jobs), unit="file", mininterval=1):
                keep(jobs[job], job.result())
        except BaseException:
            assignment.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def _grade_new(
    assignment: Assignment,
    submissions: Path,
    out: Path,
    lines: list[Graded],
    roster: list[Person],
    options: Options,
) -> None:
    """Grade and keep the hand-ins that need it."""
    exercises = assignment.set
    # Until a regrade, a late file's written answers are worth what the class's are.
    written = {n: g.possible[n] for g in lines if not options.regrade for n in g.written}

    def keep(handin: HandIn, graded: Graded) -> None:
        graded.possible = {n: written.get(n, points) for n, points in graded.possible.items()}
        reruns.keep(out, handin, graded)

    with contextlib.ExitStack() as stack:
        files = stack.enter_context(download(submissions, assignment.name, out))
        system = options.system or records.system_of(lines) or system_of(files)
        handins = find_handins(files, system, assignment.name)
        if not handins:
            raise CourseError(f"There are no submissions in {submissions}.")
        if system == "moodle":
            reruns.settle_groups(handins, lines, options.groups)
        lines = reruns.forget_unmatched(out, handins, lines)
        handins = identify(handins, lines, roster)
        reruns.match_up(handins, lines)
        if len(handins) > 1:  # the first download, given again, must not undo a replacement
            handins = [handin for handin in handins if not reruns.is_replaced(handin)]
        waiting = []
        for handin in handins:
            if handin.unknown and not (handin.earlier and handin.earlier.has_work):
                keep(handin, assignment.unmarked(handin, HELD, NOBODY))
            elif reruns.needs_grading(handin, assignment.conditions, options.regrade):
                waiting.append(handin)
            elif handin.earlier:
                reruns.leave_standing(out, handin, handin.earlier)
        private = [exercises.solutions.parent, exercises.student_copy.parent, submissions, out]
        launchers = [
            stack.enter_context(contextlib.closing(options.start(options.limits, private)))
            for _ in waiting[: options.jobs or cpu_count()]
        ]
        if waiting:
            assignment.rehearse(launchers[0])
            grade_all(assignment, waiting, launchers, keep)


def grade_class(
    exercises: ExerciseSet, submissions: Path, out: Path, options: Options
) -> tuple[str, bool]:
    """Add a folder or zip to the results in `out`. Give the report, and whether all was graded."""
    if submissions.resolve() == out.resolve() or out.is_file():
        raise CourseError(f"--out must be a folder of its own, and {out} is not.")
    assignment = Assignment(exercises, options.limits)
    before = open_results(out, assignment)
    entries = read_entries(out, assignment.points, options.marks)  # refused before any work
    kept = out / STATE / "roster.csv"
    roster = read_roster(options.roster or kept) if options.roster or kept.exists() else []
    _grade_new(assignment, submissions, out, before, roster, options)
    if options.roster:
        write_all({kept: options.roster.read_bytes()})
    lines = records.load(out, assignment.points)
    notices = [*unaccounted(lines, roster), *reruns.overridden(before, lines, entries)]
    if outdated := sum(line.edition != assignment.edition for line in lines if line.has_work):
        notices.append(
            f"The marks of {outdated} were given by an earlier version of the set or of prederr. "
            "They stand until you give their files with --regrade."
        )
    report = write_results(assignment, lines, out, options.marks, notices)
    return report, all(line.state != FAILED for line in lines)
