"""The one door through which arrays, data frames and labels enter the library.

Each function returns clean numpy data or raises a ValueError that names the cause. None of
them drops a row, reorders rows or guesses which class is positive.
"""

from collections.abc import Hashable, Iterable
from numbers import Integral, Real
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Rows = NDArray[np.intp]
Rng = int | np.random.Generator | None

MOST_NUMBERS = 10**9  # in any one table that the library draws or keeps

_NUMERIC = {"integer", "floating", "mixed-integer-float", "boolean", "decimal"}


def listing(values: Iterable[Any], most: int = 8) -> str:
    """Values for a message, quoted so that a stray space shows."""
    shown = [repr(v.item() if isinstance(v, np.generic) else v) for v in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def _title(values: Any, name: str) -> str:
    """The argument's name, with the column's if it has one."""
    if isinstance(values, pd.DataFrame):
        values = values.squeeze(axis=1)
    column = values.name if isinstance(values, pd.Series) else None
    return name if column is None else f"{name} (column {column!r})"


def _array(values: Any) -> NDArray[Any]:
    """An array with NaN where values are masked, and with any text as Python's strings.

    numpy's own text would make ["Yes", nan] two words, and pad every document to the longest.
    """
    if np.ma.is_masked(values):
        return np.where(values.mask, np.nan, values.astype(object))
    if isinstance(values, list | tuple):
        cells = np.array(values, dtype=object)
        if any(isinstance(cell, str) for cell in cells.flat):
            return cells
    array = np.asarray(values)
    return array.astype(object) if array.dtype.kind in "US" else array


def vector(values: Any, name: str) -> NDArray[Any]:
    """One value a row, none missing. A single column counts as a vector."""
    name = _title(values, name)
    array = _array(values)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one value a row, but its shape is {array.shape}.")
    if len(array) == 0:
        raise ValueError(f"{name} is empty.")
    kind = array.dtype == object and pd.api.types.infer_dtype(array, skipna=False)
    if kind == "string":  # none is missing, and searching text for NaN is slow
        return array
    missing = pd.isna(array)
    if missing.any():
        raise ValueError(
            f"{name} is missing (NaN) in {missing.sum()} of {len(array)} rows, first at position "
            f"{missing.argmax()}. Fill those rows in or remove them; none is dropped for you."
        )
    if kind in _NUMERIC:
        return np.array(array.tolist())
    return array


def numbers(values: Any, name: str) -> Floats:
    """A vector of finite numbers."""
    array = vector(values, name)
    if array.dtype.kind not in "biuf" and pd.api.types.infer_dtype(array) != "decimal":
        unreadable = pd.isna(pd.to_numeric(array.astype(str), errors="coerce"))
        example = listing([array[unreadable.argmax()]])
        raise ValueError(
            f"{_title(values, name)} must hold numbers, but holds values such as {example}. "
            "Convert it first; for decimal commas, read the file with decimal=','."
        )
    array = array.astype(float, copy=False)
    if not np.isfinite(array).all():
        position = np.isinf(array).argmax()
        raise ValueError(f"{_title(values, name)} is infinite at position {position}.")
    return array


def probabilities(values: Any, name: str) -> Floats:
    """A vector of numbers from 0 to 1."""
    array = numbers(values, name)
    if array.min() < 0 or array.max() > 1:
        raise ValueError(
            f"{_title(values, name)} must lie between 0 and 1, but runs from {array.min():g} to "
            f"{array.max():g}. Convert percentages or log-odds to probabilities first."
        )
    return array


def labels(values: Any, name: str) -> NDArray[Any]:
    """A vector of class labels: text, whole numbers or booleans."""
    array = vector(values, name)
    if array.dtype.kind == "f" and (fractional := array != np.round(array)).any():
        raise ValueError(
            f"{_title(values, name)} must hold class labels, but holds numbers such as "
            f"{array[fractional][0]:g}. To turn scores into classes, apply a threshold."
        )
    if array.dtype == object:
        classes(array, name=_title(values, name))
    return array


def classes(*arrays: NDArray[Any], name: str) -> list[Any]:
    """The sorted labels in the arrays.

    Capitals and spaces count, as they must in free text. But labels such as Yes, yes and No, or
    Yes, No and a blank, are two classes with a slip among them, and are refused.
    """
    found = list(dict.fromkeys(label for array in arrays for label in pd.unique(array).tolist()))
    words = [label.strip().casefold() for label in found if isinstance(label, str)]
    if 0 < len(words) < len(found):
        raise ValueError(
            f"The labels in {name} mix text with other values: {listing(found)}. "
            "Code them all the same way."
        )
    if len(set(words) - {""}) == 2:
        check_spelling(np.array(found, dtype=object), name)
    return sorted(found)


def check_spelling(array: NDArray[Any], name: str) -> None:
    """Refuse categories that include a blank, or that differ only in capitals or spaces.

    If all are one word, as the genotypes AA, Aa and aa are, the capitals must be meant.
    """
    if array.dtype != object:
        return
    found = pd.unique(array)
    lowered = {str(label).casefold() for label in found}
    words = {word.strip() for word in lowered}
    if "" in words or (len(words) < len(found) and len(lowered) > 1):
        problem = "include a blank" if "" in words else "differ only in capitals or spaces"
        raise ValueError(f"The labels in {name} {problem}: {listing(found)}. Correct them first.")


def places(array: NDArray[Any], found: list[Any]) -> Rows:
    """The place of each label among the classes `found`, or −1 if it is none of them."""
    codes, distinct = pd.factorize(array)
    place = {label: j for j, label in enumerate(found)}
    return np.array([place.get(label, -1) for label in distinct.tolist()])[codes]


def shared_classes(y: NDArray[Any], *predictions: NDArray[Any]) -> list[Any]:
    """The sorted labels of y and of its predictions, which must code the classes the same way."""
    found = classes(y, *predictions, name="y and the predictions")
    if any(each.dtype == bool for each in (y, *predictions)) and not set(found) <= {0, 1}:
        raise ValueError(
            f"y and the predictions mix booleans with other labels: {listing(found)}. "
            "Code both the same way."
        )
    for predicted in predictions:
        same_coding(y, predicted)
    return found


def same_coding(y: NDArray[Any], predicted: NDArray[Any]) -> None:
    """Refuse predictions that plainly code the classes another way, such as "Y" for "Yes".

    Either no label is in common, or labels have been swapped for as many others, as 0/1 for 1/2.
    A wrong prediction is no fault, and nor is free text, whose answers seldom repeat.
    """
    ours, theirs = pd.unique(y).tolist(), pd.unique(predicted).tolist()
    missed, stray = set(ours) - set(theirs), set(theirs) - set(ours)
    rows_a_class = len(y) / len(ours)
    free_text = y.dtype == object and len(ours) > 3 and rows_a_class < 5
    if len(ours) < 2 or not missed or not stray or free_text:
        return
    if len(missed) == len(ours):
        recoded = len(theirs) > 1 or len(y) >= 10
    else:
        counts = pd.Index(y).isin(missed).sum(), pd.Index(predicted).isin(stray).sum()
        recoded = len(ours) == len(theirs) and min(counts) > 1 and max(counts) >= rows_a_class / 2
    if recoded:
        raise ValueError(
            f"y holds the labels {listing(ours)}, but the predictions hold {listing(theirs)}. "
            "Code both the same way."
        )


def positive_class(found: list[Any], positive: Hashable) -> Any:
    """Which of at most two classes is positive. Only booleans, 0/1 and −1/1 have a default."""
    if len(found) > 2:
        raise ValueError(
            f"This measure needs two classes, but there are {len(found)}: {listing(found)}. "
            "Correct a stray label, or compare one class with the rest."
        )
    if positive is None:
        if set(found) <= {0, 1} or set(found) <= {-1, 1}:
            return 1
        raise ValueError(f"Say which class is positive with positive=, one of {listing(found)}.")
    # With a single class in the data, the positive one may simply not have turned up.
    known = classes(np.array([*found, positive], dtype=object), name="y and positive=")
    if len(known) > min(2, len({str(label).strip().casefold() for label in known})):
        raise ValueError(
            f"positive={positive!r} is not one of the labels {listing(found)}, in which capitals "
            "and spaces count."
        )
    return positive


def is_positive(y: Any, positive: Hashable) -> Flags:
    """Which rows of y belong to the positive class."""
    array = labels(y, "y")
    return array == positive_class(classes(array, name="y"), positive)


def same_rows(**named: Any) -> None:
    """Refuse arguments that differ in length, or pandas objects whose indexes differ."""
    sizes = {
        name: value.shape[0] if hasattr(value, "shape") else len(value)
        for name, value in named.items()
        if getattr(value, "ndim", hasattr(value, "__len__")) and not isinstance(value, str)
    }
    if len(set(sizes.values())) > 1:
        counts = ", ".join(f"{name} has {size}" for name, size in sizes.items())
        raise ValueError(f"The numbers of rows differ: {counts}.")
    indexed = [(k, v.index) for k, v in named.items() if isinstance(v, pd.Series | pd.DataFrame)]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise ValueError(
                f"{indexed[0][0]} and {name} have different pandas indexes, so their rows may not "
                "match. Align them with .loc, or pass .to_numpy() to pair them by position."
            )


def predictors(X: Any) -> Any:
    """A table of predictors for any model. Frames stay frames, and a vector is one column.

    Text and missing values pass, because a pipeline may know what to do with them. Other
    libraries' frames, such as polars', become pandas' and keep their names.
    """
    X = as_pandas(X)
    if isinstance(X, pd.Series):
        X = X.to_frame()
    elif sparse.issparse(X):
        X = X.tocsr()
    elif not isinstance(X, pd.DataFrame):
        array = _array(X)
        X = array[:, None] if array.ndim == 1 else array
    if X.ndim != 2 or X.shape[0] == 0:
        raise ValueError(f"X must be a table with at least one row, but its shape is {X.shape}.")
    return X


def as_pandas(X: Any) -> Any:
    """Another library's frame or series as a pandas frame, and anything else as it is."""
    if isinstance(X, np.ndarray | pd.DataFrame | pd.Series):
        return X
    found = nw.from_native(X, eager_only=True, allow_series=True, pass_through=True)
    if not isinstance(found, nw.DataFrame | nw.Series):
        return X
    columns = {}
    for column in found.iter_columns() if isinstance(found, nw.DataFrame) else [found]:
        values = column.to_numpy()  # narwhals' own to_pandas would need pyarrow
        coded = column.dtype in (nw.Categorical, nw.Enum)
        columns[column.name] = pd.Categorical(values) if coded else values
    return pd.DataFrame(columns)


def column_names(X: Any) -> pd.Index | None:
    """A frame's column labels. An array has none, and nor has a series, whatever its name."""
    frame = as_pandas(X)
    return frame.columns if isinstance(frame, pd.DataFrame) and len(X.shape) == 2 else None


def remember_columns(model: Any, X: Any) -> None:
    """Record the columns that a model is fitted to. scikit-learn does so only for text names."""
    model.n_features_in_, model.columns_ = predictors(X).shape[1], column_names(X)
    vars(model).pop("feature_names_in_", None)
    if model.columns_ is not None and model.columns_.inferred_type == "string":
        model.feature_names_in_ = model.columns_.to_numpy(object)


def check_width(fitted: Any, X: Any) -> None:
    """Refuse a table that is not as wide as the training rows."""
    if X.shape[1] != fitted.n_features_in_:
        raise ValueError(
            f"X has {X.shape[1]} features, but {type(fitted).__name__} is expecting "
            f"{fitted.n_features_in_} features as input. A vector counts as one column."
        )


def in_fitted_order(fitted: Any, X: Any) -> Any:
    """X with its columns in the order of the fit. Some models would read them by position."""
    if not isinstance(X, pd.DataFrame):
        return X
    known = getattr(fitted, "feature_names_in_", getattr(fitted, "columns_", None))
    if known is None:
        if X.columns.inferred_type != "string" and not X.columns.is_monotonic_increasing:
            raise ValueError(
                f"X has the columns {listing(X)}, out of order, and the model kept no record of "
                "their names. Name them with text before fitting, as by X.rename(columns=str); "
                "or if the order is that of the fit, pass X.to_numpy()."
            )
        return X
    # LightGBM records each name as text, with an underscore for a space.
    given, known = ([str(name).replace(" ", "_") for name in names] for names in (X, known))
    if given == known or sorted(given) != sorted(set(known)):
        return X
    return X.iloc[:, pd.Index(given).get_indexer(known)]


def stacked(top: Any, bottom: Any) -> Any:
    """One table of predictors on top of another."""
    top, bottom = predictors(top), predictors(bottom)
    if isinstance(top, pd.DataFrame):
        return pd.concat([top, bottom], ignore_index=True)
    return sparse.vstack([top, bottom], "csr") if sparse.issparse(top) else np.vstack([top, bottom])


def as_read_by(model: Any, X: Any) -> Any:
    """A table of `predictors`, with a lone column as a vector if the model starts by reading one.

    A text vectoriser that is given a data frame takes the column names for its documents.
    """
    lone = X.shape[1:] == (1,) and not sparse.issparse(X)
    return np.asarray(X)[:, 0] if lone and _reads_a_vector(model) else X


def _reads_a_vector(model: Any) -> bool:
    if isinstance(model, Pipeline):
        return _reads_a_vector(model[0])
    if isinstance(model, FeatureUnion):
        return _reads_a_vector(model.transformer_list[0][1])
    if hasattr(model, "estimator"):  # a wrapper, such as a grid search
        return _reads_a_vector(model.estimator)
    return isinstance(model, BaseEstimator) and not get_tags(model).input_tags.two_d_array


def matrix(X: Any) -> Floats:
    """A table of finite numbers, n rows by p columns. A vector is one column."""
    if sparse.issparse(X):
        raise ValueError("X is sparse, and this model needs a dense table. Use X.toarray().")
    X = predictors(X)
    array = np.asarray(X)
    if array.dtype.kind in "biuf" and np.isfinite(array).all():
        return array.astype(float, copy=False)
    return np.column_stack([numbers(column, "X") for _, column in pd.DataFrame(X).items()])


def take(X: Any, rows: ArrayLike) -> Any:
    """The rows of a frame or an array, by position."""
    return X.iloc[rows] if isinstance(X, pd.DataFrame | pd.Series) else X[rows]


def count(value: Any, name: str, least: int = 1, most: int | None = None) -> int:
    """A whole number, from `least` to `most`."""
    whole = isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer())
    if isinstance(value, bool) or not whole or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    if most is not None and value > most:
        raise ValueError(f"{name} is {int(value):,}, which is past the limit of {most:,}.")
    return int(value)


def fraction(value: Any, name: str) -> float:
    """A number strictly between 0 and 1, such as a confidence level."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}.")
    return float(value)
