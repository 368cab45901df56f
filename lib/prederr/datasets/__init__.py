"""The book's data sets. They ship with the package, each under its own licence (CREDITS.md)."""

from importlib.resources import files

import pandas as pd


def _read(name: str) -> pd.DataFrame:
    with files(__name__).joinpath(f"{name}.csv").open("rb") as file:
        return pd.read_csv(file)


def pima() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Diabetes in women of Pima heritage: a training set of 200 rows and a test set of 332.

    The columns are `npreg` (pregnancies), `glu` (plasma glucose), `bp` (diastolic blood
    pressure, mm Hg), `skin` (triceps skin fold, mm), `bmi`, `ped` (a score of family history),
    `age`, `type` ("Yes" for diabetes, or "No") and `pregnancy` (1 if `npreg` > 0).
    From the R package MASS; GPL-2 or GPL-3.

    Examples
    --------
    >>> train, test = pima()
    >>> len(train), len(test)
    (200, 332)
    """
    train, test = _read("pima_train"), _read("pima_test")
    for part in (train, test):
        part["pregnancy"] = (part["npreg"] > 0).astype(int)
    return train, test


def auto() -> pd.DataFrame:
    """Fuel economy of 392 cars from 1970 to 1982.

    The columns are `mpg`, `cylinders`, `displacement` (cubic inches), `horsepower`, `weight`
    (pounds), `acceleration` (seconds to 60 mph) and `year`. From the R package ISLR; GPL-2.
    """
    return _read("auto")


def mcycle() -> pd.DataFrame:
    """Head acceleration in a simulated motorcycle crash, 133 rows.

    The columns are `times` (milliseconds after impact) and `accel` (g).
    From the R package MASS; GPL-2 or GPL-3.
    """
    return _read("mcycle")


def ames() -> pd.DataFrame:
    """Sales of 2,930 homes in Ames, Iowa, from 2006 to 2010.

    `SalePrice` is in thousands of dollars, areas are in square feet, and `Lot Frontage` is in
    feet. `PID` is the parcel's number. `Overall Qual` and `Overall Cond` are the assessor's
    ratings, from 1 to 10, and `Gr Liv Area` is the living area above ground. A home without a
    garage has no `Garage Type`. From the R package AmesHousing; GPL-2.
    """
    sales = _read("ames")
    sales["SalePrice"] /= 1000
    return sales


def squad() -> pd.DataFrame:
    """Five published systems on the 10,570 questions of SQuAD 1.1's development set.

    Each question is about one `passage` of one Wikipedia `article`, and `word` is its question
    word. The columns `logistic`, `match_lstm`, `slqa`, `r_net` and `bert` are 1 where that
    system's answer is an exact match, and 0 otherwise. CC BY-SA 4.0.
    """
    return _read("squad")
