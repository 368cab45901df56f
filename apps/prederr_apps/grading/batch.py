"""Grade a class: the hand-ins that need it, on every core, and then the reports."""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from queue import SimpleQueue

from joblib import cpu_count
from tqdm import tqdm

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading import gradebooks, marks, pages, records, released, sheets
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.handins import HandIn, find_handins
from prederr_apps.grading.launchers import Launcher, Sandbox
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.output import STATE, publish
from prederr_apps.grading.records import FAILED, Graded
from prederr_apps.grading.report import Outcome
from prederr_apps.grading.roster import left_standing, match_up
from prederr_apps.grading.scores import scores

Start = Callable[[Limits, Sequence[Path]], Launcher]
"""Makes a launcher, given the limits and the paths that a submission must not read."""


@dataclass(frozen=True)
class Options:
    """How to grade a class. See docs/grading.md."""

    limits: Limits = Limits()  # noqa: RUF009 (frozen)
    jobs: int | None = None
    start: Start = Sandbox
    regrade: bool = False
    groups: bool | None = None


def grade_all(
    assignment: Assignment,
    handins: Sequence[HandIn],
    launchers: Sequence[Launcher],
    keep: Callable[[Graded], None],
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
            jobs = [pool.submit(grade, handin) for handin in handins]
            for job in tqdm(as_completed(jobs), "Grading", len(jobs), unit="file", mininterval=1):
                keep(job.result())
        except BaseException:
            assignment.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def _open(out: Path, assignment: Assignment) -> list[Graded]:
    """The lines that a folder holds, unless they are another set's."""
    old = released.is_released_folder(out)
    lines = [] if old else records.load(out, assignment.points)
    name = released.set_of(out) if old else next((line.assignment for line in lines), None)
    asked = released.exercises_of(out) if old else {n for line in lines for n in line.possible}
    if name not in (None, assignment.name) or (asked and not asked & assignment.points.keys()):
        whose = "another set" + f", {name}" * (name not in (None, assignment.name))
        raise CourseError(
            f"{out} holds the marks for {whose}. Give this one a folder of its own, "
            f"such as --out {out}-{assignment.name}."
        )
    if old:
        released.migrate(out, assignment.name, assignment.points)
        return records.load(out, assignment.points)
    if not lines and (out / marks.MARKS).exists():
        raise CourseError(
            f"{out} has a {marks.MARKS}, but not the folder {STATE} that goes with it. "
            "Put that back, or choose another --out."
        )
    return lines


def _grade_new(
    assignment: Assignment, submissions: Path, out: Path, lines: list[Graded], options: Options
) -> set[str]:
    """Grade and keep what needs it. Return the students who were among the submissions."""
    exercises = assignment.set
    # Until a regrade, a late file's written answers are worth what the class's are.
    written = {n: g.possible[n] for g in lines if not options.regrade for n in g.written}
    marked = {line.who.student: line for line in lines if line.marks}
    spare: dict[str, Sequence[Graded]] = {}

    def keep(graded: Graded) -> None:
        graded.possible = {n: written.get(n, p) for n, p in graded.possible.items()}
        earlier = marked.get(graded.who.student)
        if earlier and not graded.verdicts:  # a file that cannot be marked takes no mark away
            note = f"not regraded ({graded.status})"
            graded = replace(earlier, notes=list(dict.fromkeys([*earlier.notes, note])))
        elif earlier and earlier.content not in ("", graded.content):
            graded.notes.append("a later file has replaced the first: see that your own marks fit")
        records.save(out, graded)
        for line in spare[graded.who.student] if graded.edition else []:
            records.forget(out, line)

    with contextlib.ExitStack() as stack:
        found = find_handins(submissions, assignment.name, out, exercises.data_files)
        matches = match_up(stack.enter_context(found), lines)
        waiting = []
        for match in matches:
            if match.needs_grading(assignment, options.regrade):
                waiting.append(match.handin)
                spare[match.handin.who.student] = match.spare
            else:
                for line in left_standing(match):
                    records.save(out, line)
        private = [exercises.solutions.parent, exercises.student_copy.parent, submissions, out]
        launchers = []
        for _ in range(min(options.jobs or cpu_count(), len(waiting))):
            launchers.append(options.start(options.limits, private))
            stack.callback(launchers[-1].close)
        if waiting:
            assignment.rehearse(launchers[0])
            grade_all(assignment, waiting, launchers, keep)
    return {match.handin.who.student for match in matches}


def _settle_groups(out: Path, lines: list[Graded], groups: bool | None) -> list[Graded]:
    """Make all of Moodle's lines groups, or none: as told, or else as most of them are."""
    moodle = [line for line in lines if line.who.system == "moodle"]
    if groups is None:
        groups = 2 * sum(line.who.group for line in moodle) >= len(moodle)
    for line in moodle:
        if line.who.group != groups:
            line.who = replace(line.who, group=groups)
            records.save(out, line)
    return lines


def write_reports(assignment: Assignment, lines: Sequence[Graded], out: Path) -> Outcome:
    """Write every file of the results folder, from the lines and what a person has entered."""
    models = pages.kept_models(assignment, out) if assignment.questions else {}
    entries = marks.read_entries(out, assignment.points)  # they may have been saved meanwhile
    class_ = scores(lines, entries)
    before = sheets.read(out / STATE / marks.GRADES, ["student"]).lines.values()
    files = {}
    for name, data in [
        (marks.MARKS, marks.marks_file(out, class_, entries)),
        (marks.GRADES, gradebooks.gradebook(class_)),
    ]:
        files[name] = files[f"{STATE}/{name}"] = data
    feedback = pages.feedback_pages(class_)
    files |= gradebooks.import_files(assignment.name, class_)
    files |= gradebooks.feedback_zips(class_, list(feedback.values()))
    files["summary.html"] = pages.summary_page(assignment, class_)
    if assignment.questions:
        files["written.html"] = pages.marking_page(assignment, class_, models)
    merged = [marks.MARKS, f"{STATE}/{marks.MARKS}", f"{STATE}/{marks.GRADES}"]
    kept = publish(out, files | feedback, merged)
    written = [name for name in files if "/" not in name]
    return Outcome(out, class_, list(before), written, kept, marks.unused(class_, entries))


def grade_class(exercises: ExerciseSet, submissions: Path, out: Path, options: Options) -> Outcome:
    """Add a folder or zip to the results in `out`."""
    if submissions.resolve() == out.resolve() or out.is_file():
        raise CourseError(f"--out must be a folder of its own, and {out} is not.")
    assignment = Assignment(exercises, options.limits)
    lines = _open(out, assignment)
    marks.read_entries(out, assignment.points)  # so that a fault is found before any work
    given = _grade_new(assignment, submissions, out, lines, options)
    lines = _settle_groups(out, records.load(out, assignment.points), options.groups)
    outcome = write_reports(assignment, lines, out)
    outdated = [g.who.student for g in lines if g.marks and g.edition != assignment.edition]
    absent = [g.who.student for g in lines if options.regrade and g.who.student not in given]
    return replace(outcome, outdated=outdated, absent=absent, regraded=options.regrade)
