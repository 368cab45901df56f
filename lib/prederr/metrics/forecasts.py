"""Read a table of probabilities, with a column for each class."""

from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.inputs import Floats


def is_table(predicted: Any) -> bool:
    """Whether there are several predictions for each row."""
    return np.shape(predicted)[1:] > (1,)


def probability_table(probability: Any, name: str) -> Floats:
    """The table as an array. Each row must be a distribution."""
    table = inputs.matrix(probability)
    inputs.probabilities(table.ravel(), name)
    rounding = min(0.005 * table.shape[1], 0.05)  # a saved file may keep only two decimals
    if np.abs(table @ np.ones(table.shape[1]) - 1).max() > rounding + 1e-9:
        raise ValueError(f"Each row of {name} must sum to 1, with a column for every class.")
    return table


def by_class(probability: Any, classes: list[Any], name: str) -> pd.DataFrame:
    """The table with its columns named for the `classes` of y, and for any others, in order.

    An array's columns are taken to be in sorted order. A frame's are named as Yes or as p_Yes.
    """
    names = given = list(getattr(probability, "columns", range(np.shape(probability)[1])))
    if given == list(range(len(classes))):
        names = classes
    elif isinstance(classes[0], str):
        names = [c if c in classes else str(c).removeprefix("p_") for c in given]
    else:
        texts = [str(c).removeprefix("p_") for c in given]
        spellings = {str(c): c for c in classes}
        names = [spellings.get(text, pd.to_numeric(text, errors="coerce")) for text in texts]
    if not set(classes) <= set(names) or pd.Series(names).nunique() < len(given):
        raise ValueError(
            f"{name} has the columns {inputs.listing(given)}, but y holds "
            f"{inputs.listing(classes)}. Pass a data frame with a column for each class, named "
            "for it."
        )
    return pd.DataFrame(probability_table(probability, name), columns=names).sort_index(axis=1)
