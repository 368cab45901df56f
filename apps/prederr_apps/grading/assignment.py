"""An exercise set, made ready to grade one hand-in at a time."""

import contextlib
import os
import re
from threading import Event

from prederr.course.errors import CourseError
from prederr.course.marking import Verdict
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, unnumbered, written_questions
from prederr_apps.authoring.student_copy import CLOSING, blank_code, student_notebook
from prederr_apps.authoring.worked import MAX_FIGURES
from prederr_apps.grading import identical_answers
from prederr_apps.grading.choice import choose, files_beside
from prederr_apps.grading.examination import Examination, Result
from prederr_apps.grading.files import Unreadable, opened
from prederr_apps.grading.handins import HandIn
from prederr_apps.grading.identical_answers import own_lines
from prederr_apps.grading.launchers import LIBRARIES, PACKAGES, Launcher
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.notebooks import Cell, Notebook
from prederr_apps.grading.records import GRADED, HELD, Graded, digest
from prederr_apps.grading.sections import Outline, Step


def _bare(line: str) -> str:
    """A line of text, whether it stands in a text cell or in a comment."""
    return line.strip("# \t")


class Assignment:
    """A set under given limits."""

    def __init__(self, exercises: ExerciseSet, limits: Limits) -> None:
        self.set, self.name, self.exercises = exercises, exercises.name, exercises.exercises
        self.parts = {part.name: part for each in self.exercises for part in each.parts}
        self.cancelled = Event()
        self.blocks = blocks = read_blocks(exercises.solutions)
        self.outline = Outline(blocks, self.exercises)
        self.answers = set().union(*self.outline.answers.values())
        self.questions = written_questions(blocks)
        self.points = {exercise.name: exercise.points for exercise in self.exercises}
        self.points |= {question.label: question.points for question in self.questions}
        self.headings = self._headings()
        self.solution = [Cell(block.text, block.is_code) for block in blocks if not block.section]
        opening = [b.text for b in blocks if b.is_code and not b.section and not b.exercise]
        self.set_up = [Cell(blank_code(code, [])) for code in opening]
        cells = student_notebook(exercises).cells
        self.given = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        stubs = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        comments = re.findall(r"(?m)^#.*", stubs)
        self.printed = set(map(_bare, [*self.given.split("\n"), *comments])) - {""}
        self.stubs = set(own_lines(stubs))
        self.published = own_lines(Notebook(self.solution).code, self.stubs)
        sources = [exercises.solutions, exercises.checks]
        self.edition = digest([exercises.data_files, [path.read_bytes() for path in sources]])
        installed = [sorted(set(os.listdir(folder)) - {"__pycache__"}) for folder in LIBRARIES]
        program = [path.read_bytes() for top in PACKAGES for path in sorted(top.rglob("*.py"))]
        self.conditions = digest([self.edition, limits, installed, program])

    def _headings(self) -> dict[str, str]:
        """What the feedback calls each exercise and written question, in the notebook's order."""
        headings: dict[str, str] = {}
        for title in self.outline.order:
            headings |= {name: title for name, home in self.outline.home.items() if home == title}
            for question in self.questions:
                if question.exercise == title:
                    kind = "" if question.is_plot else ", written answer"
                    headings[question.label] = question.label + kind
        return headings

    def rehearse(self, launcher: Launcher) -> None:
        """Refuse to grade anyone unless the solutions get full marks in the same conditions."""
        with contextlib.chdir(self.set.student_copy.parent):
            for part in self.parts.values():
                _ = part.accepted, part.mistaken, part.forbidden  # once, before threads need them
        examination = Examination(self.parts, launcher, self.set.data_files, self.cancelled)
        result = examination.run(self.outline.steps(self.solution))
        faults = [
            f"{v.name}: {v.message}" for v in result.verdicts.values() if v.outcome != "right"
        ]
        if faults:
            faults += [f"A line {error}" for _, error in result.accidents]
            raise CourseError(
                "Nobody was graded, because the solutions do not get full marks here. Files that "
                "the notebook reads belong in exercises/data/. See also --timeout.",
                *faults,
            )

    def unmarked(self, handin: HandIn, state: str, reason: str = "") -> Graded:
        """A line with no marks."""
        first = next((file for file in handin.files if file.is_work), handin.files[0])
        graded = Graded(handin.who, self.name, first.name, first.path, first.upload, state, reason)
        graded.possible, graded.content = dict(self.points), handin.content
        graded.edition, graded.conditions = self.edition, self.conditions
        if handin.repeated:
            graded.notes.append(f"repeated ({first.path})")
        return graded

    def grade(self, handin: HandIn, launcher: Launcher) -> Graded:
        """Choose, read, run and mark one of a student's files."""
        try:
            files = opened(handin.files)
            file, notebook, rivals = choose(files, self.name, self.answers, self.stubs)
            has_set_up = all(cell.source in notebook.code for cell in self.set_up)
            steps = self.outline.steps(
                notebook.cells if has_set_up else self.set_up + notebook.cells
            )
        except Unreadable as reason:
            return self.unmarked(handin, "unreadable", str(reason))
        if not notebook.is_for(self.name, self.answers):
            return self.unmarked(handin, "wrong assignment")
        graded = self.unmarked(handin, GRADED)
        graded.file = file.name
        if file.upload or not graded.upload:  # Canvas takes feedback only on a file that it has
            graded.path, graded.upload = file.path, file.upload
        if rivals:
            graded.notes.append(f"marked {file.name}, not {', '.join(rivals)}")
        found = {section for section, _, _ in self.outline.walk(notebook.cells)}
        # Where a question's section cannot be found, the marker is shown them all.
        everywhere = found | {step.section for step in steps}
        shown = {q.label: {q.exercise} & found or everywhere for q in self.questions}
        beside = files_beside(file, files) | self.set.data_files
        illustrated = set().union(*shown.values())
        result = Examination(self.parts, launcher, beside, self.cancelled, illustrated).run(steps)
        self._enter_marks(graded, result, self._absent(notebook, steps, found))
        self._enter_work(graded, notebook, shown, result)
        self._look_for_copying(graded, notebook)
        return graded

    def _absent(self, notebook: Notebook, steps: list[Step], sections: set[str]) -> list[str]:
        """The exercises and questions that a student copy neither lists nor has any trace of.

        It is of an earlier edition, or the student took them out. Only a person can tell which.
        """
        of_first_release = "# Exercises" in notebook.text and CLOSING not in sections
        if notebook.stamp.get("set") != self.name and not of_first_release:
            return []
        listed = notebook.stamp.get("questions")
        present = list(map(str, listed)) if isinstance(listed, list) else []
        for name, answers in self.outline.answers.items():
            if any(name in step.checks or step.binds >= answers for step in steps):
                present.append(name)
        for question in self.questions:
            if notebook.written_answer(question, self.given) is not None:
                present.append(question.label)
        return [name for name in self.points if unnumbered(name) not in map(unnumbered, present)]

    def _enter_marks(self, graded: Graded, result: Result, absent: list[str]) -> None:
        graded.accidents, graded.causes = result.accidents, result.causes
        graded.notes += result.notes
        if {v.outcome for v in result.verdicts.values()} == {"blank"} and not result.causes:
            graded.notes.append("no answers found")
        if any(self.points[name] for name in absent):
            graded.state, graded.reason = HELD, f"the notebook lacks {', '.join(absent)}"
        for exercise in self.exercises:
            if exercise.name not in absent:
                verdicts = [result.verdicts[part.name] for part in exercise.parts]
                graded.verdicts[exercise.name] = verdicts
                if result.causes and any(verdict.outcome != "right" for verdict in verdicts):
                    graded.state = HELD  # the loss may be this machine's doing
                    graded.reason = graded.reason or result.causes[0]
                else:
                    graded.marks[exercise.name] = sum(map(Verdict.earned, verdicts, exercise.parts))

    def _enter_work(
        self, graded: Graded, notebook: Notebook, shown: dict[str, set[str]], result: Result
    ) -> None:
        """Set out what a person will mark."""
        pieces = list(self.outline.walk(notebook.cells))
        for question in self.questions:
            label, sections = question.label, shown[question.label]
            answer = "" if question.is_plot else notebook.written_answer(question, self.given)
            graded.written[label] = answer
            if question.is_plot:
                graded.plots.append(label)
            inside = [(cell, code) for section, cell, code in pieces if section in sections]
            cells = [cell for cell, code in inside if not code]
            own = [code for _, code in inside if own_lines(code, self.stubs)]
            if not answer and not question.is_plot:  # it may be anywhere but under its prompt
                own += [c.source for c in cells if not c.is_code or not own_lines(c.source)]
                own += [re.sub(r"(?m)^[^#\n].*", "", code) for _, code in inside if code not in own]
            # In a script, the question is among the comments.
            kept = [line for line in "\n".join(own).split("\n") if _bare(line) not in self.printed]
            graded.code[label] = re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()[:20_000]
            drawn = [p for section in sorted(sections) for p in result.figures.get(section, [])]
            whole = drawn and not sections & result.stumbled
            saved = [p for cell in cells if not (cell.is_code and whole) for p in cell.pictures]
            graded.pictures[label] = [*saved, *drawn][:MAX_FIGURES]

    def _look_for_copying(self, graded: Graded, notebook: Notebook) -> None:
        lines = own_lines(notebook.code, self.stubs)
        graded.wording = identical_answers.wording(lines, graded.written, self.answers)
        if identical_answers.is_published(lines, notebook.text, self.published, self.questions):
            graded.notes.append("word for word the solutions")
