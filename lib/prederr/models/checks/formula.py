"""The columns that a formula uses, checked and ready for statsmodels."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.models.checks import terms

NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*\s*")


class Formula:
    """The right-hand side of a formula, or by default every column, as it meets training rows X."""

    def __init__(self, text: str | None, X: Any) -> None:
        frame = _frame(X)
        self.columns = frame.columns.tolist()
        self.text = text or " + ".join(map(_quoted, self.columns))
        codes = terms.factors(text) if text else {}
        named = {name for code in codes.values() for name in terms.columns(code)}
        classed = {name for code in codes.values() for name in terms.classed(code)}
        used = [name for name in self.columns if name in named or not text]
        self.training = pd.DataFrame(
            {name: _column(frame[name], name in classed) for name in used},
            range(len(frame)),
            copy=False,
        )
        for code, tree in codes.items():
            terms.check_row_by_row(code, tree, self.training)

    def new_rows(self, X: Any) -> pd.DataFrame:
        """The columns in use, found by name and read as they were in training."""
        frame, found = _frame(X, self.columns), {}
        for name, kind in self.training.dtypes.items():
            if name not in frame:
                raise ValueError(f"X lacks the column {name!r}, which the model uses.")
            found[name] = (inputs.numbers if kind.kind == "f" else inputs.vector)(frame[name], "X")
            if getattr(kind, "ordered", False):  # so that `grade > 'B'` keeps its meaning
                if unseen := set(found[name]) - set(kind.categories):
                    raise ValueError(f"{name!r} was never {inputs.listing(unseen)} in training.")
                found[name] = pd.Categorical(found[name], dtype=kind)
        return pd.DataFrame(found, range(len(frame)))

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the formula library's own errors, such as an unseen category, into ValueErrors."""
        try:
            yield
        except Exception as error:
            reason = error.__cause__ or error
            columns = inputs.listing(self.columns)
            raise ValueError(
                f"The formula failed on X, with columns {columns}. {reason}"
            ) from error


def _frame(X: Any, names: list[str] | None = None) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.set_axis([str(label) for label in X.columns], axis=1)
    names = names or [f"x{j + 1}" for j in range(X.shape[1])]
    return pd.DataFrame(X, columns=names).infer_objects()


def _quoted(name: str) -> str:
    """A column's name in a formula, quoted if Python could not read it, as with "yield"."""
    plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    taken = iskeyword(name) or name.lower() in ("nan", "inf", "infinity")
    return name if plain and not taken else f"Q({name!r})"


def _column(column: pd.Series, classed: bool) -> Any:
    """A training column, as numbers, booleans or categories."""
    if column.dtype.kind in "iuf":
        return inputs.numbers(column, "X")
    values = inputs.vector(column, "X")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.remove_unused_categories()
    if values.dtype != object:
        return values if values.dtype == bool else inputs.numbers(column, "X")
    codes, labels = pd.factorize(values)
    numeric = np.array([bool(NUMBER.fullmatch(str(label))) for label in labels])
    if not classed and numeric[codes].mean() > 0.5:
        return inputs.numbers(column, "X")  # refuses, in place of a level for each number
    inputs.check_spelling(labels, f"X (column {column.name!r})")
    return values
