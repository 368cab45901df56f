"""Check a table for a study, and say what was left out."""

import codecs
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from prederr import inputs
from prederr.results import Result
from prederr_apps.study import dependence, layout, new_rows
from prederr_apps.study import response as responses
from prederr_apps.study.cells import as_objects, as_text, as_words, is_words
from prederr_apps.study.columns import Columns, doubts
from prederr_apps.study.dates import Order, check_year_is_given
from prederr_apps.study.reading import LOCAL, Reader, Source, Spelling
from prederr_apps.study.response import Task

# Below these, some fit of a nested cross-validation would be left with nothing to learn from.
LEAST_ROWS, LEAST_TIMES = 40, 6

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
    questions: tuple[str, ...]
    file: str | None
    _spelling: Spelling
    _rows: pd.Index  # as the file numbers them
    _local: pd.Series | None  # the times on the local clock, which seasons follow
    _independent: bool  # whether the analyst has said how adjacent rows are related

    @cached_property
    def _classes(self) -> list[Any]:
        return [] if self.task == "regression" else sorted(self.y.unique().tolist())

    def predictors(self, new: Source) -> pd.DataFrame:
        """The same predictors from a data frame or a file of new rows, in the form that `X` has."""
        return self._like(self._reader(new), forecast=False)

    def _reader(self, new: Source) -> Reader:
        names = [column.name for column in (self.time, self.groups) if column is not None]
        reader = Reader(new, [*self.X, *names], replace(self._spelling))
        if reader.file:
            reader.table = reader.table.loc[layout.cases(reader.columns(), from_file=True)[0].index]
        return reader

    def _like(self, reader: Reader, forecast: bool) -> pd.DataFrame:
        """New rows' predictors. A forecast also needs their times, subjects and any outcomes."""
        studied, time = dict(self.X.items()), None
        if forecast and self.time is not None:
            studied[time := self.time.name] = self.time
            if self.groups is not None:
                studied[self.groups.name] = as_objects(as_words(self.groups))
            if reader.find(self.y.name) in reader.table:
                studied[self.y.name] = self.y
        rows = new_rows.like(reader, studied, time)
        new_rows.check_filled(rows, self.X)
        return rows

    def _summary(self) -> dict[str, Any]:
        return {"task": self.task, "rows": len(self.y), "predictors": self.X.shape[1]}

    def _heading(self) -> str:
        return "\n".join([super()._heading(), *self.notes])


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
    encoding: str | None = None,
    independent: bool = False,
) -> CheckedTable:
    """Sort a table's columns into response, numbers and categories, or say what is wrong with it.

    Nothing is learnt from the rows: imputing and encoding belong in the model's pipeline.
    Identifiers and constant columns are left out, each with a note.

    Parameters
    ----------
    table
        The path of a CSV, TSV or Parquet file (up to 100 MB) or of a workbook (20 MB), or a data
        frame. It has a row for each case.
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
    encoding
        The code page of a text file that is not Unicode, such as "cp1251".
    independent
        Whether to take the rows as separate cases even if adjacent ones are alike. Otherwise
        `study` asks.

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
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"encoding={encoding!r} is no known code page.") from None
    spelling = Spelling(tuple(map(as_text, several(missing))), decimal, dates, encoding)
    reader = Reader(table, [as_text(response)], spelling, sheet)

    # Find the columns that the analyst has named.
    reader.take_from_index([groups, time, *several(drop)])
    response = reader.find(response)
    kept, dropped, coded = (set(_found(reader, names)) for names in (keep, drop, categories))
    if not reader.file:
        layout.check_frame(reader.table, response, dropped)
    given = {"response": response, "groups": groups, "time": time}
    named = {role: _found(reader, [name])[0] for role, name in given.items() if name is not None}
    if len(set(named.values())) < len(named) or response in dropped:
        raise ValueError("The response, the groups and the time must be different columns.")
    labelled = coded | {name for name, column in reader.table.items() if is_words(column)}
    if response in labelled:
        task = task or "classification"

    # Keep the rows that are cases, and that have a response, a group and a time.
    rows, notes = layout.cases(reader.columns(coded), bool(reader.file))
    notes = reader.notes + notes
    columns = Columns(reader, notes, kept | labelled, labelled, named.keys() - {"response"})
    rows[response] = columns.typed_response(rows[response], task)
    if time is not None:
        if is_words(written := rows[named["time"]]):
            check_year_is_given(written)
        rows[written.name], rows[LOCAL] = reader.times(written)
    rows = _complete(rows, named, coded, drop_missing, notes)
    local = rows.pop(LOCAL) if time is not None else None

    # Give each column its role.
    task, y, positive = responses.checked(rows[response], task, positive)
    if task == "regression" and response not in kept:
        columns.questions += doubts(y)
    least = {
        "response": 2,
        "groups": dependence.LEAST_GROUPS if time is None else 2,
        "time": LEAST_TIMES,
    }
    for role, name in named.items():
        columns.record(rows[name], role, least[role])
    subjects, times = (rows.get(named.get(role)) for role in ("groups", "time"))
    if subjects is not None and is_words(subjects):
        notes += doubts(subjects)
        subjects = as_objects(subjects)
    for name in rows.columns.drop(list(named.values())):
        if name in dropped:
            columns.omit(rows[name], "you asked for that")
        else:
            columns.consider(rows[name])
    if not columns.predictors and time is None:
        raise ValueError(" ".join(["No predictor is left.", *notes]))

    # Ask about whatever could make the split unfair.
    if groups is None:
        columns.ask_about_subjects(times)
    facts = pd.DataFrame.from_dict(columns.facts, "index", columns=["role", "distinct", "missing"])
    notes += _about_rare_classes(y, task) + _about_copies(rows, facts["distinct"])
    settled = independent or any(dependence.in_runs(rows[name]) for name in kept | coded)

    index = pd.RangeIndex(len(rows)) if reader.file else rows.index
    X = {
        n: as_objects(c) if is_words(c) else c.astype(float) for n, c in columns.predictors.items()
    }
    return CheckedTable(
        task,
        pd.DataFrame(X, rows.index, copy=False).set_axis(index),
        y.set_axis(index),
        positive,
        None if subjects is None else subjects.set_axis(index),
        None if times is None else times.set_axis(index),
        facts.loc[rows.columns],
        (*notes, *columns.questions),
        tuple(columns.questions),
        reader.file,
        spelling,
        rows.index,
        local,
        settled or bool(columns.split_by),
    )


def _about_rare_classes(y: pd.Series, task: Task) -> list[str]:
    if task == "regression" or not len(
        rare := y.value_counts().loc[lambda n: n < responses.LEAST_IN_CLASS]
    ):
        return []
    return [f"Too rare to learn or judge well, but kept: {inputs.listing(rare.index)}."]


def _about_copies(rows: pd.DataFrame, distinct: pd.Series) -> list[str]:
    """Rows that agree in every column, if some column is too varied for that to be chance."""
    if not len(rows) / 3 < distinct.max() < len(rows):
        return []
    copies = rows[rows[distinct.idxmax()].duplicated(keep=False)].duplicated().sum()
    note = (
        f"Rows that repeat an earlier row in every column: {copies}. They are kept, and flatter a "
        "model if they record the same case twice."
    )
    return [note] if copies else []


def _check_choice(name: str, value: str | None, *choices: str) -> None:
    if value not in (None, *choices):
        raise ValueError(f"{name} is {' or '.join(map(repr, choices))}, not {value!r}.")


def several(names: Names) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]


def _found(reader: Reader, names: Names) -> list[str]:
    """The columns of these names, as the table spells them."""
    found = list(map(reader.find, several(names)))
    if absent := [name for name in found if name not in reader.table]:
        raise ValueError(
            f"{absent[0]!r} is not one of the columns: {inputs.listing(reader.table, 40)}."
        )
    return found


def _complete(
    rows: pd.DataFrame, named: dict[str, str], coded: set[str], drop_missing: bool, notes: list[str]
) -> pd.DataFrame:
    """The rows that have a response, and a group and a time if those are used."""
    for role, name in named.items():
        by_marks = role == "response" and name not in coded
        missing = responses.unknown(rows[name]) if by_marks else rows[name].isna()
        if missing.any() and not drop_missing:
            first = rows[name][missing].head(1)
            cell = "is blank or NA" if first.hasnans else f"has {inputs.listing(first)}"
            raise ValueError(
                f"The {role.removesuffix('s')} {name!r} is missing in {missing.sum()} of "
                f"{len(rows)} rows: row {first.index[0]} {cell}. Fill such cells in, or say "
                "drop_missing=True to study the other rows, which may not be like them."
                + (f" If it is a real label, say categories={name!r}." if is_words(first) else "")
            )
        if missing.any():
            notes.append(f"Rows without {name!r} are left out: {missing.sum()} of {len(rows)}.")
            rows = layout.only(rows, ~missing.to_numpy())
    if len(rows) < LEAST_ROWS:
        raise ValueError(f"A study needs {LEAST_ROWS} rows or more, and there are {len(rows)}.")
    return rows
