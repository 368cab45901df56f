"""A GLM's formula: the columns that it uses, and refusals of terms that would mislead."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd
import patsy
from patsy.infix_parser import ParseNode
from patsy.parse_formula import parse_formula

from prederr import inputs
from prederr.inputs import Floats

# These functions of patsy's learn from the training rows and remember it, as center does the mean.
LEARNERS = {"center", "standardize", "scale", "bs", "cr", "cc", "te"}
SCOPE = {"np": np, "pd": pd}
NUMBER = re.compile(r"\s*[-+]?[.,]?\d[\d.,]*\s*")


class Formula:
    """The right-hand side of a formula, or by default every column, as it meets training rows X.

    Attributes
    ----------
    training
        The columns that it uses, checked.
    """

    def __init__(self, text: str | None, X: Any) -> None:
        frame = _frame(X)
        self.columns = list(frame)
        self.text = text or " + ".join(map(_quoted, frame))
        codes = _factors(text) if text else []
        tree = ast.parse("\n".join(codes))
        used = _names(tree) if text else self.columns
        categories = {name for argument in _arguments(tree, {"C"}) for name in _names(argument)}
        self.training = pd.DataFrame(
            {name: _column(frame[name], name in categories) for name in frame if name in used},
            range(len(frame)),
        )
        self._learns = bool(_arguments(tree, LEARNERS))
        self._only_adds = not text or {name.strip() for name in text.split("+")} == set(
            self.training
        )
        for code in codes:
            if not code.isidentifier():
                _check_row_by_row(code, self.training)

    def model(self, kind: Any, y: Floats, family: Any) -> Any:
        """A statsmodels model of y on this formula."""
        with self._errors():
            data = self.training.assign(_response=y)
            return _from_formula(kind, f"_response ~ {self.text}", data, family)

    def predict(self, results: Any, X: Any) -> Any:
        """That model's means at new rows, whose columns are found by name."""
        frame, columns = _frame(X, self.columns), {}
        for name, kind in self.training.dtypes.items():
            if name not in frame:
                raise ValueError(f"X lacks the column {name!r}, which the model uses.")
            read = inputs.numbers if kind.kind == "f" else inputs.vector
            columns[name] = read(frame[name], "X")
            if getattr(kind, "ordered", False):  # so that `grade > 'B'` keeps its meaning
                if unseen := set(columns[name]) - set(kind.categories):
                    raise ValueError(f"{name!r} was never {inputs.listing(unseen)} in training.")
                columns[name] = pd.Categorical(columns[name], dtype=kind)
        with self._errors():
            return results.predict(pd.DataFrame(columns, range(len(frame))))

    def design(self) -> Floats | None:
        """One design matrix for every split, or None if a term learns from the training rows."""
        if self._learns:
            return None
        if self._only_adds:  # pandas is several times quicker than patsy
            return pd.get_dummies(self.training, drop_first=True).assign(_one=1).to_numpy(float)
        with self._errors():
            scope = patsy.EvalEnvironment([SCOPE])
            return np.asarray(patsy.dmatrix(self.text, self.training, scope, "raise"))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        """Turn the formula library's own errors, such as an unseen category, into ValueErrors."""
        try:
            yield
        except Exception as error:
            raise ValueError(
                f"The formula failed on X, with columns {inputs.listing(self.columns)}. "
                f"{error.__cause__ or error}"
            ) from error


def _from_formula(_kind: Any, _text: str, _data: pd.DataFrame, _family: Any) -> Any:
    """A formula can see its caller's variables, so this caller has none called X or y."""
    return _kind.from_formula(_text, _data, family=_family, missing="raise")


def _frame(X: Any, names: list[str] | None = None) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame):
        return X.set_axis(list(map(str, X)), axis=1)
    names = names or [f"x{j + 1}" for j in range(X.shape[1])]
    return pd.DataFrame(X, columns=names).infer_objects()


def _quoted(name: str) -> str:
    """A column's name in a formula, quoted if Python could not read it, as with "yield"."""
    plain = name.isidentifier() and unicodedata.is_normalized("NFKC", name)
    taken = iskeyword(name) or name.lower() in ("nan", "inf", "infinity")
    return name if plain and not taken else f"Q({name!r})"


def _column(column: pd.Series, categorical: bool) -> Any:
    """A training column, as numbers, booleans or categories."""
    values = inputs.vector(column, "X")
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.remove_unused_categories()
    if values.dtype != object:
        return values if values.dtype == bool else inputs.numbers(column, "X")
    codes, labels = pd.factorize(values)
    numeric = np.array([bool(NUMBER.fullmatch(str(label))) for label in labels])
    if not categorical and numeric[codes].mean() > 0.5:
        return inputs.numbers(column, "X")  # refuses, in place of a level for each number
    inputs.check_spelling(labels, f"X (column {column.name!r})")
    return values


@lru_cache
def _factors(text: str) -> list[str]:
    """Each piece of Python in the formula. Refuses arithmetic that the formula would lose."""
    operators = re.sub(r"""(['"])(\\.|.)*?\1""", "", text)  # all but the quoted text
    if "~" in operators:
        raise ValueError("Give only the part of the formula after ~. The response is y.")
    if "^" in operators:
        raise ValueError(f"In {text!r}, ^ is not a power. Write x squared as I(x**2).")
    try:
        root = parse_formula(text)
        codes = sorted({factor.code for term in _terms(root.args[0]) for factor in term.factors})
        ast.parse("\n".join(codes))
    except (patsy.PatsyError, SyntaxError) as error:
        raise ValueError(f"The formula {text!r} cannot be read. {error}") from error

    # A formula's operators combine terms. One that changes nothing was meant as arithmetic.
    nodes = list(root.args)
    for node in nodes:
        nodes += node.args
        if node.type == "+" or len(node.args) < 2 or node.args[1].type in ("ZERO", "ONE"):
            continue
        if _terms(node) == _terms(node.args[0]):
            raise ValueError(
                f"In {text!r}, a {node.type} does nothing, because a formula's operators combine "
                "terms. Put arithmetic inside I(), as in I(x**2) or I(a - b)."
            )
    return codes


def _terms(node: Any) -> set[Any]:
    """The terms of one part of a parsed formula, apart from the intercept."""
    formula = ParseNode("~", None, [node], node.origin)
    return set(patsy.ModelDesc.from_formula(formula).rhs_termlist) - {patsy.INTERCEPT}


def _arguments(tree: ast.AST, functions: set[str]) -> list[Any]:
    """The first argument of each call of these functions."""
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name(function), [first, *_]) if function in functions:
                found.append(first)
    return found


def _names(tree: ast.AST) -> set[Any]:
    """The names that the code reads as values, bare or as Q('a name')."""
    called = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    bare = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and node not in called}
    return bare | {node.value for node in _arguments(tree, {"Q"}) if isinstance(node, ast.Constant)}


def _check_row_by_row(code: str, data: pd.DataFrame) -> None:
    """Refuse code whose value in a row depends on other rows, as new rows would then change it."""
    used = {name: data[name] for name in _names(ast.parse(code)) if name in data}
    # What a learner or C() adds is remembered, so only its argument needs checking.
    unchanged = dict.fromkeys([*LEARNERS, "C", "I"], lambda x, *_, **__: x)

    def value(rows: slice) -> Any:
        columns = {name: column.iloc[rows] for name, column in used.items()}
        scope = vars(patsy.builtins) | SCOPE | unchanged | columns | {"Q": columns.get}
        try:
            with warnings.catch_warnings(action="ignore"):
                return np.atleast_1d(eval(code, scope))
        except Exception:
            return np.empty(0)

    whole = value(slice(None))
    if len(whole) != len(data):
        return  # the code is broken, and patsy will say how
    # Try the rows where the term is least and greatest, and the last row, each on its own.
    ranks = pd.factorize(whole.reshape(len(data), -1)[:, 0], sort=True)[0]
    for row in {ranks.argmin(), ranks.argmax(), len(data) - 1}:
        alone, among = value(slice(row, row + 1)), whole[row : row + 1]
        if alone.shape == among.shape and alone.dtype == among.dtype == float:
            same = np.allclose(alone, among, 1e-9, 0, equal_nan=True)
        else:
            same = np.array_equal(alone, among)
        if not same:
            raise ValueError(
                f"The term {code} depends on other rows than its own, so it would change on "
                "new rows. Use center(x), standardize(x) or bs(x, df=5), which remember the "
                "training rows; or write in fixed numbers; or use a step in a pipeline."
            )
