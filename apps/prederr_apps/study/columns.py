"""Take each column of a table as numbers or categories, or leave it out, and keep the notes."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study import dates, dependence, layout, response
from prederr_apps.study.cells import FEW, alike, as_words, is_whole, is_words, matches
from prederr_apps.study.reading import Reader

# id, owner_id, customerID or patient, but not paid or lipid.
_NAMES_A_CASE = r"(?i:(.*[\W_])?(p|u|uu)?id|id[\W_].*|subject|patient|participant)|.*[a-z]I[dD]"
# The name that a saved index gets, or one such as order_no.
_NAMES_A_ROW = r"(?i)unnamed: \d+|rownames|index|(.*[\W_])?(no|nr|number)\.?"


@dataclass
class Columns:
    """The columns so far. `kept` are predictors whatever they look like, and `coded` categories.

    `split_by` holds "groups" and "time" if the analyst has named them.
    """

    reader: Reader
    notes: list[str]
    kept: set[str]
    coded: set[str]
    split_by: set[str]
    predictors: dict[str, pd.Series] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)
    facts: dict[str, tuple[str, int, int]] = field(default_factory=dict)

    def typed(self, column: pd.Series, *, surely: bool = False) -> pd.Series:
        """The column as numbers if it holds numbers, and otherwise as it is."""
        found, name = self.reader.numbers(column, surely=surely), str(column.name)
        if found is None:
            return column
        layout.check_no_sum(found.values)
        self.reader.spelling.units[name] = found.unit
        if found.unknown:
            self.notes.append(f"In {name!r}, {inputs.listing(found.unknown)} is taken as missing.")
        return found.values

    def typed_response(self, y: pd.Series, task: response.Task | None) -> pd.Series:
        given = self.reader.table[y.name]
        if task == "regression" and given.dtype.kind == "b":
            return y.eq("True").astype(float).mask(y.isna())
        if task != "classification" or not is_words(y):
            return self.typed(y, surely=task == "regression")
        if is_words(given) and given.cat.categories.dtype.kind == "O":  # labels, and meant as such
            return y
        known = y.mask(response.unknown(y)).cat.remove_unused_categories()
        whole = matches(known.cat.categories, r"-?(0|[1-9]\d*)(\.0*)?").all()
        return self.typed(known) if whole else y

    def record(self, column: pd.Series, role: str, least: int = 0) -> int:
        """Note a column's role, and return its number of distinct values."""
        distinct = len(column.cat.categories) if is_words(column) else column.nunique()
        if distinct < least:
            raise ValueError(
                f"A study needs {least} different values of its {role} or more, and "
                f"{column.name!r} has {distinct}."
            )
        self.facts[str(column.name)] = role, distinct, len(column) - column.count()
        return distinct

    def omit(self, column: pd.Series, reason: str) -> None:
        self.record(column, "left out")
        self.notes.append(f"{column.name!r} is left out: {reason}.")

    def consider(self, column: pd.Series) -> None:
        """Take a column as a predictor, or leave it out."""
        name = str(column.name)
        is_label = is_words(column) and (
            re.fullmatch(_NAMES_A_CASE, name) or dates.look_like(column)
        )
        if name not in self.coded and not is_label:
            column = self.typed(column)
        if name in self.kept and column.dtype.kind == "M":
            column = as_words(column)
        distinct = self.record(column, "category" if is_words(column) else "number")
        if distinct + column.hasnans == 1:
            return self.omit(column, "it never varies" if distinct else "it is empty")
        if name not in self.kept:
            if not self.split_by and (question := dependence.about_order(column, distinct)):
                self.questions.append(question)
            if reason := self._reason_to_omit(column, distinct):
                return self.omit(column, reason)
        if is_words(column) or name not in self.kept:
            self.notes += doubts(column)
        self.predictors[name] = column

    def _reason_to_omit(self, column: pd.Series, distinct: int) -> str | None:
        """Why a column is no predictor, if it is none. Refuses one that could decide the split."""
        name, count = str(column.name), column.count()
        if column.dtype.kind == "M" or (is_words(column) and dates.look_like(column, dates.DAYS)):
            if self.split_by:
                return "it holds dates"
            raise ValueError(
                f"Column {name!r} holds dates. To predict later cases from earlier ones, say "
                f"time={name!r}. If the order does not matter, say drop={name!r}."
            )
        if not is_words(column) and not is_whole(column):
            return None
        if re.fullmatch(_NAMES_A_CASE, name):
            if distinct == count:
                return "it identifies the row"
            if not self.split_by:
                raise ValueError(
                    f"Column {name!r} looks like an identifier, and its values repeat. To predict "
                    f"for new subjects, say groups={name!r}. To use it as a predictor, say "
                    f"categories={name!r} if it holds codes, or else keep={name!r}."
                )
            if "groups" not in self.split_by:
                self.questions.append(dependence.own_series(name, "drop"))
            return "it is an identifier"
        if is_words(column):
            once = np.sum(column.value_counts(sort=False) == 1)
            return "most of its values occur once" if once > max(FEW, count / 2) else None
        if distinct == len(column) and (
            column.is_monotonic_increasing
            or column.max() - column.min() == distinct - 1
            or re.fullmatch(_NAMES_A_ROW, name)
        ):
            return f"it seems to number the rows (to use it, say keep={name!r})"
        return None

    def ask_about_subjects(self, time: pd.Series | None) -> None:
        distinct = {name: facts[1] for name, facts in self.facts.items()}
        if time is None:
            question = dependence.about_subjects(self.predictors, distinct, self.kept, self.notes)
        else:
            open_ = {name: c for name, c in self.predictors.items() if name not in self.kept}
            question = dependence.about_series(open_, distinct, time)
        if question:
            self.questions.append(question)


def doubts(column: pd.Series) -> list[str]:
    """A note on labels that seem to be one label, or on a number that seems to mean unknown."""
    if is_words(column):
        twins = alike(column.cat.categories)
        return [f"{column.name!r} counts {inputs.listing(twins)} as different."] if twins else []
    least = column.min()
    if least in (-99, -999, -9999) and not column.between(least, 0, inclusive="neither").any():
        return [
            f"{column.name!r} has {least:g} and no other value below 0. If that means unknown, say "
            f"missing='{least:g}'. If it is a real value, say keep={column.name!r}."
        ]
    return []
