"""An exercise set, made ready to grade one hand-in at a time."""

import contextlib
import os
import re
from collections.abc import Sequence
from threading import Event

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, unnumbered, written_questions
from prederr_apps.authoring.student_copy import CLOSING, blank_code, student_notebook
from prederr_apps.authoring.worked import MAX_FIGURES
from prederr_apps.grading import copies
from prederr_apps.grading.examination import Examination, Result
from prederr_apps.grading.files import content, files_beside, opened
from prederr_apps.grading.handins import File, HandIn, Unreadable
from prederr_apps.grading.launchers import LIBRARIES, PACKAGES, Launcher
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.notebooks import Cell, Notebook, read_notebook
from prederr_apps.grading.records import HELD, Graded, digest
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
        blocks = read_blocks(exercises.solutions)
        self.outline = Outline(blocks, self.exercises)
        self.questions = written_questions(blocks)
        self.points = {exercise.name: exercise.points for exercise in self.exercises}
        self.points |= {question.label: question.points for question in self.questions}
        self.solution = [Cell(block.text, block.is_code) for block in blocks if not block.section]
        opening = [b.text for b in blocks if b.is_code and not b.section and not b.exercise]
        self.set_up = [Cell(blank_code(code, [])) for code in opening]
        cells = student_notebook(exercises).cells
        self.given = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        stubs = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        comments = re.findall(r"(?m)^#.*", stubs)
        self.printed = set(map(_bare, [*self.given.split("\n"), *comments])) - {""}
        self.stubs = set(copies.own_lines(stubs))
        sources = [exercises.solutions, exercises.checks]
        self.edition = digest([exercises.data_files, [path.read_bytes() for path in sources]])
        installed = [sorted(set(os.listdir(folder)) - {"__pycache__"}) for folder in LIBRARIES]
        program = [path.read_bytes() for top in PACKAGES for path in sorted(top.rglob("*.py"))]
        self.conditions = digest([self.edition, limits, installed, program])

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
            heading = "Nobody was graded, because the solutions do not get full marks here:"
            advice = "Files that the notebook reads belong in exercises/data/. See also --timeout."
            raise CourseError("\n- ".join([heading, *faults]) + f"\n{advice}")

    def unmarked(self, handin: HandIn, state: str, reason: str = "") -> Graded:
        """A line with no marks."""
        first = next((file for file in handin.files if file.is_work), handin.files[0])
        graded = Graded(handin.who, self.name, first.name, first.path, first.upload, state, reason)
        graded.possible, graded.content = dict(self.points), content(handin)
        graded.edition, graded.conditions = self.edition, self.conditions
        graded.notes = [f"repeated ({first.path})"] * handin.repeated
        return graded

    def grade(self, handin: HandIn, launcher: Launcher) -> Graded:
        """Choose, read, run and mark one of a student's files."""
        try:
            files = opened(handin.files)
            file, notebook, rivals = self._choose(files)
            missing = not all(cell.source in notebook.code for cell in self.set_up)
            steps = self.outline.steps(self.set_up * missing + notebook.cells)
        except Unreadable as reason:
            return self.unmarked(handin, "unreadable", str(reason))
        found = {section for section, _, _ in self.outline.walk(notebook.cells)}
        asked = self._handed_out(notebook, steps, found)
        if not notebook.is_for(self.name, self.parts) or not asked & self.outline.parts.keys():
            return self.unmarked(handin, "wrong assignment")
        graded = self.unmarked(handin, "graded")
        graded.file, graded.path, graded.upload = file.name, file.path, file.upload
        graded.possible = {name: points for name, points in self.points.items() if name in asked}
        if absent := [name for name in self.points if name not in asked]:
            graded.notes.append(f"handed out without {', '.join(absent)}")
        if rivals:
            graded.notes.append(f"marked {file.name}, not {', '.join(rivals)}")
        parts = {p.name: p for e in self.exercises if e.name in asked for p in e.parts}
        # Where a question's section cannot be found, the marker is shown them all.
        shown = {
            question.label: {question.exercise} & found or found | {s.section for s in steps}
            for question in self.questions
            if question.label in asked
        }
        beside = files_beside(file, files) | self.set.data_files
        illustrated = set().union(*shown.values())
        result = Examination(parts, launcher, beside, self.cancelled, illustrated).run(steps)
        self._enter_marks(graded, result)
        self._enter_work(graded, notebook, shown, result)
        self._look_for_copying(graded, notebook)
        return graded

    def _choose(self, files: Sequence[File]) -> tuple[File, Notebook, list[str]]:
        """The file to mark, and the names of its rivals. Nothing is run in order to choose."""
        read, faults = [], {}
        for file in (file for file in files if file.is_work):
            try:
                read.append((file, read_notebook(file.name, file.read())))
            except Unreadable as reason:
                faults[file.name] = reason
        if not read and not faults:
            raise Unreadable(
                f"{files[0].name} is not an .ipynb, .md or .py file" if files else "it is empty"
            )

        def rank(candidate: tuple[File, Notebook]) -> tuple:
            file, notebook = candidate
            own = len(set(copies.own_lines(notebook.code, self.stubs)))
            ours = notebook.is_for(self.name, self.parts)
            named = self.name in notebook.named
            return ours, own > 0, named, own, ".ipynb" in file.name.lower(), file.path, file.name

        read.sort(key=rank, reverse=True)
        broken = [name for name in faults if ".ipynb" in name.lower()]
        # A blank copy or a module must not earn a zero in place of a notebook that is damaged.
        if not read or (broken and not all(rank(read[0])[:2])):
            raise faults[[*broken, *faults][0]]
        rivals = [file.name for file, other in read[1:] if other.is_for(self.name, self.parts)]
        return *read[0], rivals + [f"{name} (unreadable)" for name in broken]

    def _handed_out(self, notebook: Notebook, steps: list[Step], sections: set[str]) -> set[str]:
        """The exercises and questions that a file came with, or shows a trace of."""
        ours = notebook.stamp.get("set") == self.name
        listed = notebook.stamp.get("questions") if ours else None
        if isinstance(listed, list):
            stamped, sections = {unnumbered(str(name)) for name in listed}, set()
        elif ours or ("# Exercises" in notebook.text and CLOSING not in sections):
            # From before there was a list. A gap below an exercise that has kept its number is
            # the student's doing.
            titles = self.outline.order
            last = max((i for i, t in enumerate(titles) if f"# {t}" in notebook.text), default=0)
            stamped, sections = set(), sections | {t for t in titles[:last] if t[:1].isdigit()}
        else:
            return set(self.points)
        asked = {name for name in self.points if unnumbered(name) in stamped}
        for name, parts in self.outline.parts.items():
            traced = any(name in step.checks or step.binds >= {*parts} for step in steps)
            if traced or self.outline.home[name] in sections:
                asked.add(name)
        for question in self.questions:
            prompted = notebook.written_answer(question, self.given) is not None
            if prompted or (question.exercise in sections and not question.is_plot):
                asked.add(question.label)
        return asked

    def _enter_marks(self, graded: Graded, result: Result) -> None:
        graded.accidents, graded.causes = result.accidents, result.causes
        graded.notes += result.notes
        if {v.outcome for v in result.verdicts.values()} == {"blank"} and not result.causes:
            graded.notes.append("no answers found")
        for exercise in self.exercises:
            if exercise.name in graded.possible:
                said = graded.verdicts[exercise.name] = [
                    result.verdicts[part.name] for part in exercise.parts
                ]
                right = [
                    p for p, v in zip(exercise.parts, said, strict=True) if v.outcome == "right"
                ]
                if len(right) == len(said) or not result.causes:
                    graded.marks[exercise.name] = sum(part.points for part in right)
                else:  # the loss may be this machine's doing
                    graded.state = HELD
        if graded.state == HELD:
            graded.reason = result.causes[0]

    def _enter_work(
        self, graded: Graded, notebook: Notebook, shown: dict[str, set[str]], result: Result
    ) -> None:
        """Set out what a person will mark."""
        pieces = list(self.outline.walk(notebook.cells))
        for question in (question for question in self.questions if question.label in shown):
            label, sections = question.label, shown[question.label]
            answer = "" if question.is_plot else notebook.written_answer(question, self.given)
            graded.written[label] = answer
            graded.plots += [label] * question.is_plot
            inside = [(cell, code) for section, cell, code in pieces if section in sections]
            cells = [cell for cell, code in inside if not code]
            own = [code for _, code in inside if copies.own_lines(code, self.stubs)]
            if not answer and not question.is_plot:  # it may be anywhere but under its prompt
                own += [c.source for c in cells if not c.is_code or not copies.own_lines(c.source)]
                own += [re.sub(r"(?m)^[^#\n].*", "", code) for _, code in inside if code not in own]
            # In a script, the question is among the comments.
            kept = [line for line in "\n".join(own).split("\n") if _bare(line) not in self.printed]
            graded.code[label] = re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()[:20_000]
            drawn = [p for section in sorted(sections) for p in result.figures.get(section, [])]
            whole = drawn and not sections & result.stumbled
            saved = [p for cell in cells if not (cell.is_code and whole) for p in cell.pictures]
            graded.pictures[label] = [*saved, *drawn][:MAX_FIGURES]

    def _look_for_copying(self, graded: Graded, notebook: Notebook) -> None:
        lines = copies.own_lines(notebook.code, self.stubs)
        graded.wording = copies.wording(lines, graded.written, self.parts)
        asked = {self.outline.home[name] for name in graded.verdicts} | {""}
        solution = [
            code for section, _, code in self.outline.walk(self.solution) if section in asked
        ]
        models = ["\n".join(b.text for b in q.model if not b.is_code) for q in self.questions]
        models = [model.partition("\n")[2] for model in models]  # after the heading
        published = copies.own_lines("\n".join(solution), self.stubs)
        if published and copies.is_published(lines, notebook.text, published, models):
            graded.notes.append("word for word the solutions")
