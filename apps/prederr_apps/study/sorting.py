"""Go through a table's columns, give each its role, and keep the notes that this gives rise to."""

from dataclasses import dataclass, field

import pandas as pd

from prederr import inputs
from prederr_apps.study import dates, layout, roles, structure
from prederr_apps.study.cells import as_objects, as_words, is_words, matches, spread
from prederr_apps.study.reading import Reader
from prederr_apps.study.roles import Task


@dataclass
class Sorter:
    """The columns so far. `kept` are predictors whatever they look like, and `coded` categories."""

    reader: Reader
    notes: list[str]
    kept: set[str]
    coded: set[str]
    predictors: dict[str, pd.Series] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    role: dict[str, str] = field(default_factory=dict)
    distinct: dict[str, int] = field(default_factory=dict)
    missing: dict[str, int] = field(default_factory=dict)

    def typed(self, column: pd.Series, *, surely: bool = False) -> pd.Series:
        """The column as numbers if it holds numbers, and otherwise as it is."""
        found, name = self.reader.numbers(column, surely=surely), str(column.name)
        if found is None:
            return column
        layout.check_no_sum(found.values)
        self.units[name] = found.unit
        if found.unknown:
            self.notes.append(f"In {name!r}, {inputs.listing(found.unknown)} is taken as missing.")
        return found.values

    def response(self, y: pd.Series, task: Task | None) -> pd.Series:
        given = self.reader.table[y.name]
        if task == "regression" and given.dtype.kind == "b":
            return y.eq("True").astype(float).mask(y.isna())
        if task != "classification" or not is_words(y):
            return self.typed(y, surely=task == "regression")
        if is_words(given) and given.cat.categories.dtype.kind == "O":  # labels, and meant as such
            return y
        known = y.mask(roles.unknown_responses(y)).cat.remove_unused_categories()
        whole = matches(known.cat.categories, r"-?(0|[1-9]\d*)(\.0*)?").all()
        return self.typed(known) if whole else y

    def subjects(self, column: pd.Series, least: int) -> pd.Series:
        roles.check_enough(column, least, "groups")
        self.record(column, "groups")
        if not is_words(column):
            return column
        self.notes += roles.label_notes(column)
        return as_objects(column)

    def times(self, column: pd.Series) -> pd.Series:
        roles.check_enough(column, roles.LEAST_TIMES, "distinct times")
        self.record(column, "time")
        return column

    def sort(self, column: pd.Series, split_is_settled: bool) -> None:
        """Take a column as a predictor, or leave it out."""
        name = str(column.name)
        is_label = is_words(column) and (roles.names_a_case(name) or dates.look_like(column))
        if name not in self.coded and not is_label:
            column = self.typed(column)
        if name in self.kept and column.dtype.kind == "M":
            column = as_words(column)
        self.record(column, "category" if is_words(column) else "number")
        distinct = self.distinct[name]
        if distinct + (self.missing[name] > 0) == 1:
            return self.omit(name, "it never varies" if distinct else "it is empty")
        if name not in self.kept | self.coded:
            reason = roles.reason_to_omit(column, distinct, split_is_settled=split_is_settled)
            if not split_is_settled and (question := structure.about_order(column, distinct)):
                self.questions.append(question)
            subjects = roles.names_a_case(name) and distinct < column.count()
            if reason and subjects and "groups" not in self.role.values():
                self.questions.append(structure.own_series(name, "drop"))
            if reason:
                return self.omit(name, reason)
        if not is_words(column):
            self.notes += roles.number_notes(column)
        elif set(column.cat.categories[:9].str.casefold()) == {"true", "false"}:
            column = as_words(spread(column, column.cat.categories.str.title().to_numpy(object)))
        else:
            self.notes += roles.label_notes(column)
        self.predictors[name] = column

    def record(self, column: pd.Series, role: str) -> None:
        name = str(column.name)
        self.role[name], self.missing[name] = role, int(column.isna().sum())
        self.distinct[name] = len(column.cat.categories) if is_words(column) else column.nunique()

    def omit(self, name: str, reason: str) -> None:
        self.role[name] = "left out"
        self.notes.append(f"{name!r} is left out: {reason}.")

    def ask_about_subjects(self, time: pd.Series | None) -> None:
        if time is None:
            question, notes = structure.about_subjects(self.predictors, self.distinct, self.kept)
            self.notes += notes
        else:
            open_ = {name: c for name, c in self.predictors.items() if name not in self.kept}
            question = structure.about_series(open_, self.distinct, time)
        self.questions += [question] if question else []

    def copies(self, others: list[pd.Series]) -> int:
        """How many rows repeat an earlier one. Most are ruled out by the most varied columns."""
        columns = sorted([*self.predictors.values(), *others], key=lambda c: -self.distinct[c.name])
        if self.distinct[columns[0].name] == len(columns[0]):
            return 0
        rows = pd.DataFrame({place: c.array for place, c in enumerate(columns)}, copy=False)
        return int(rows[rows.duplicated(rows.columns[:2], keep=False)].duplicated().sum())

    def summary(self, names: pd.Index) -> pd.DataFrame:
        facts = {"role": self.role, "distinct": self.distinct, "missing": self.missing}
        return pd.DataFrame(facts).loc[names]
