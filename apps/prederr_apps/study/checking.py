"""Sort a table's columns for a study, and say what was left out."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from prederr import inputs
from prederr.results import Result
from prederr_apps.study import layout, roles, structure
from prederr_apps.study.cells import as_objects, as_text, as_words, is_words
from prederr_apps.study.dates import Order
from prederr_apps.study.reading import Reader, Source, Spelling
from prederr_apps.study.roles import LEAST_GROUPS, LEAST_IN_CLASS, LEAST_ROWS, Task
from prederr_apps.study.sorting import Sorter

Names = Hashable | Collection[Hashable]


@dataclass(frozen=True, repr=False, eq=False)
class CheckedTable(Result):
    """A table that is ready for a study.

    Attributes
    ----------
    X
        The predictors: floats for numbers, and text for categories. Missing values stay missing.
    y, groups, time
        The response, and the columns that a split must respect, if any were named.
    positive
        The positive class when there are two, and otherwise None.
    table
        A line for each column: its `role`, and how many values are `distinct` and `missing`.
    notes
        Everything that was left out, and anything else that the analyst should know.
    questions
        Those of the notes that must be answered before `study` will run, such as whether a
        column of numbers stands for subjects.
    file
        The name of the file, if the table came from one.
    """

    task: Task
    X: pd.DataFrame
    y: pd.Series
    positive: Any
    groups: pd.Series | None
    time: pd.Series | None
    table: pd.DataFrame
    notes: tuple[str, ...]
    questions: tuple[str, ...] = ()
    file: str | None = None
    _spelling: Spelling = field(default_factory=Spelling)

    def predictors(self, new: Source) -> pd.DataFrame:
        """The same predictors from a data frame or a file of new rows, in the form that `X` has."""
        return Reader(new, list(self.X), self._spelling).like(dict(self.X.items()))

    def _series(self, new: Source) -> pd.DataFrame:
        """New rows' predictors, times and subjects, and their responses if they have them."""
        subjects = None if self.groups is None else as_objects(as_words(self.groups))
        ours = dict(self.X.items()) | {c.name: c for c in (self.time, subjects) if c is not None}
        reader = Reader(new, list(ours), self._spelling)
        if reader.find(self.y.name) in reader.table:
            ours[self.y.name] = self.y
        return reader.like(ours)

    def _summary(self) -> dict[str, Any]:
        return {"task": self.task, "rows": len(self.y), "predictors": self.X.shape[1]}

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *self.notes])

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f'<div class="tex2jax_ignore mathjax_ignore">{super()._repr_html_()}{notes}</div>'


def check_table(
    table: Source,
    response: Hashable,
    *,
    positive: Hashable = None,
    task: Task | None = None,
    groups: Hashable = None,
    time: Hashable = None,
    keep: Names = (),
    drop: Names = (),
    categories: Names = (),
    missing: Names = (),
    drop_missing: bool = False,
    decimal: str | None = None,
    dates: Order | None = None,
    sheet: str | None = None,
) -> CheckedTable:
    """Sort a table's columns into response, numbers and categories, or say what is wrong with it.

    Nothing is learnt from the rows: imputing and encoding belong in the model's pipeline.
    Identifiers and constant columns are left out, each with a note.

    Parameters
    ----------
    table
        The path of a CSV or TSV file (up to 100 MB) or of a workbook (20 MB), or a data frame.
        It has a row for each case.
    response
        The name of the column to predict.
    positive
        The positive one of two classes. Only booleans, 0/1 and −1/1 have a default.
    task
        "regression" or "classification". Needed only if the response is a few whole numbers.
    groups, time
        The name of a column of subjects that have several rows, and of a column of dates or
        numbers that put the rows in time order. With both, each subject has its own series.
    keep, drop
        A column, or several, to use as predictors whatever they look like, or to leave out.
    categories
        Columns of codes, such as postcodes. The dtype "category" says the same.
    missing
        What else the table writes for an unknown value, such as −999 or "refused".
    drop_missing
        Whether to leave out the rows that lack the response, the group or the time.
    decimal, dates, sheet
        Needed only where the table leaves a doubt: "." or "," for cells such as 1,234;
        "day-first" or "month-first" for 01/02/2024; and the name of a workbook's sheet.

    Examples
    --------
    >>> from prederr import datasets
    >>> data = check_table(datasets.ames(), "SalePrice")
    >>> data.task, data.X.shape, data.notes[0]
    ('regression', (2930, 16), "'PID' is left out: it identifies the row.")
    """
    _check_choice("task", task, "regression", "classification")
    _check_choice("decimal", decimal, ".", ",")
    _check_choice("dates", dates, "day-first", "month-first")
    spelling = Spelling(tuple(map(as_text, several(missing))), decimal, dates)
    reader = Reader(table, [as_text(response)], spelling, sheet)
    reader.take_from_index([name for name in (groups, time, *several(drop)) if name is not None])
    response = reader.find(response)
    if not reader.from_file or response not in reader.table:
        layout.check_frame(reader.table, response)
    kept, dropped = (_others(reader, response, names) for names in (keep, drop))
    coded = _others(reader, None, categories)
    typed_so = {name for name, column in reader.table.items() if is_words(column)}
    named = {"response": response}
    for role, name in {"groups": groups, "time": time}.items():
        if name is not None:
            (named[role],) = _others(reader, response, [name])
    if len(set(named.values())) < len(named):
        raise ValueError("The subjects and the times must be in different columns.")
    if response in coded | typed_so:
        task = task or "classification"

    cells = {name: reader.column(name, as_codes=name in coded) for name in reader.table}
    rows, notes = layout.cases(pd.DataFrame(cells, copy=False), response, reader.from_file)
    sorter = Sorter(reader, notes, kept | coded | typed_so, coded | typed_so)
    rows[response] = sorter.response(rows[response], task)
    if time is not None:
        rows[named["time"]] = reader.times(rows[named["time"]])
    rows = _complete(rows, named, coded, drop_missing, notes)

    task, y, positive = roles.checked_response(rows[response], task, positive)
    sorter.record(rows[response], "response")
    times = None if time is None else sorter.times(rows[named["time"]])
    least = LEAST_GROUPS if time is None else 2
    subjects = None if groups is None else sorter.subjects(rows[named["groups"]], least)
    for name in rows.columns.drop(list(named.values())):
        if name in dropped:
            sorter.record(rows[name], "left out")
            sorter.omit(name, "you asked for that")
        else:
            sorter.sort(rows[name], split_is_settled=len(named) > 1)
    if not sorter.predictors and time is None:
        raise ValueError(" ".join(["No predictor is left.", *notes]))
    if groups is None:
        sorter.ask_about_subjects(times)
    if len(named) == 1:
        sorter.questions += structure.about_an_index(reader.levels())
    if not reader.from_file and rows.columns[-1] not in dropped:
        sorter.questions += layout.about_a_shift(reader.table)
    if task == "classification" and len(rare := y.value_counts().loc[lambda n: n < LEAST_IN_CLASS]):
        notes.append(f"Too rare to learn or judge well, but kept: {inputs.listing(rare.index)}.")
    if copies := sorter.copies([rows[name] for name in named.values()]):
        notes.append(
            f"Rows that repeat an earlier row: {copies}. They are kept, and flatter a model if "
            "they record the same case twice."
        )

    index = pd.RangeIndex(len(rows)) if reader.from_file else rows.index
    X = {n: as_objects(c) if is_words(c) else c.astype(float) for n, c in sorter.predictors.items()}
    return CheckedTable(
        task,
        pd.DataFrame(X, rows.index, copy=False).set_axis(index),
        y.set_axis(index),
        positive,
        None if subjects is None else subjects.set_axis(index),
        None if times is None else times.set_axis(index),
        sorter.summary(rows.columns),
        (*notes, *sorter.questions),
        tuple(sorter.questions),
        Path(table).name if isinstance(table, str | PathLike) else None,
        replace(spelling, decimal=reader.decimal, dates=reader.order, units=sorter.units),
    )


def _check_choice(name: str, value: str | None, *choices: str) -> None:
    if value not in (None, *choices):
        raise ValueError(f"{name} is {' or '.join(map(repr, choices))}, not {value!r}.")


def several(names: Names) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _others(reader: Reader, response: str | None, names: Names) -> set[str]:
    """Columns other than the response, as the table spells them."""
    found = set(map(reader.find, several(names)))
    others = [name for name in reader.table if name != response]
    for name in found - set(others):
        raise ValueError(f"{name!r} is not one of the other columns: {inputs.listing(others, 40)}.")
    return found


def _complete(
    rows: pd.DataFrame, named: dict[str, str], coded: set[str], drop_missing: bool, notes: list[str]
) -> pd.DataFrame:
    """The rows that have a response, and a group and a time if those are used."""
    for role, name in named.items():
        by_marks = role == "response" and name not in coded
        missing = roles.unknown_responses(rows[name]) if by_marks else rows[name].isna()
        if drop_missing and missing.any():
            notes.append(f"Rows without {name!r} are left out: {missing.sum()} of {len(rows)}.")
            rows = layout.only(rows, ~missing.to_numpy())
        else:
            roles.check_complete(rows[name], missing, role.replace("groups", "group"))
    if len(rows) < LEAST_ROWS:
        raise ValueError(f"A study needs {LEAST_ROWS} rows or more, and there are {len(rows)}.")
    return rows
