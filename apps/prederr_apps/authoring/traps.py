"""The populations of a challenge. Each has one trap; its story is in ``templates/traps``.

Each function draws the training rows and the new rows, with the outcome in the last column.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.signal import lfilter

Rows = tuple[pd.DataFrame, pd.DataFrame]
Ranges = Mapping[str, tuple[float, float]]


def _uniform(rng: np.random.Generator, n: int, ranges: Ranges) -> pd.DataFrame:
    return pd.DataFrame({name: rng.uniform(*ends, n) for name, ends in ranges.items()})


def _signal(rng: np.random.Generator, X: pd.DataFrame, sd: float) -> np.ndarray:
    """A rising linear function of the columns, with fresh weights, mean 0 and the given spread."""
    f = ((X - X.mean()) / X.std()).to_numpy() @ rng.uniform(0.3, 1, X.shape[1])
    return sd * f / f.std()


def subjects(rng: np.random.Generator) -> Rows:
    """Five recordings of each patient, alike in their voice and in their unexplained score."""
    known, new, visits = 240, 600, 5
    voice = {"jitter": (2, 9), "shimmer": (15, 60), "breathiness": (10, 35), "pauses": (5, 25)}
    patients = _uniform(rng, known + new, voice | {"age": (45, 85), "pitch": (100, 240)})
    level = _signal(rng, patients[[*voice, "age"]], 8) + rng.normal(40, 6, known + new)
    patient = np.repeat(np.arange(known + new), visits)
    rows = patients.iloc[patient].reset_index(drop=True)
    rows[[*voice, "pitch"]] *= rng.normal(1, 0.02, (len(rows), len(voice) + 1))
    rows["age"] = rows["age"].astype(int)
    rows.insert(0, "patient", rng.permutation(known + new)[patient] + 1001)
    rows["score"] = np.maximum(level[patient] + rng.normal(0, 2, len(rows)), 0)
    rows = rows.iloc[rng.permutation(len(rows))]
    is_known = patient[rows.index] < known
    return rows[is_known], rows[~is_known]


def drift(rng: np.random.Generator) -> Rows:
    """Prices rise steadily, and the market wanders about that trend from week to week."""
    known, new, weekly = 200, 100, 6
    week = np.repeat(np.arange(known + new), weekly)
    ranges = {"area": (35, 140), "floor": (0, 12), "condition": (1, 10), "year_built": (1950, 2015)}
    rows = _uniform(rng, len(week), ranges).round().astype(int)
    market = lfilter([1], [1, -0.3], rng.normal(0, 13, known + new))
    trend = rng.uniform(0.35, 0.5) * week
    price = _signal(rng, rows, 25) + trend + market[week] + rng.normal(220, 10, len(week))
    rows.insert(0, "week", week + 1)
    rows["price"] = price
    return rows[week < known], rows[week >= known]


def leak(rng: np.random.Generator) -> Rows:
    """A quoted cost is corrected when the job is done. New jobs have only the quote."""
    known, new = 800, 2000
    ranges = {
        "age": (1, 15),
        "mileage": (10, 200),
        "faults": (1, 5),
        "months_since_service": (1, 30),
    }
    rows = _uniform(rng, known + new, ranges).round().astype(int)
    expected = 240 + _signal(rng, rows, 45)
    surprise = rng.normal(0, 35, known + new)
    parts = 1.5 * expected + rng.normal(0, 25, known + new)
    parts[:known] += 1.5 * surprise[:known]
    rows.insert(int(rng.integers(5)), "parts_cost", np.maximum(parts, 0))
    rows["minutes"] = np.maximum(expected + surprise, 5)
    return rows[:known], rows[known:]


def noise(rng: np.random.Generator) -> Rows:
    """Five of a thousand markers matter."""
    known, new, p = 300, 1000, 1000
    copies = rng.binomial(2, rng.uniform(0.2, 0.8, p), (known + new, p))
    rows = pd.DataFrame(copies, columns=[f"m{j + 1}" for j in range(p)])
    effects = rng.choice([-1, 1], 5) * rng.uniform(5, 7, 5)
    genetic = copies[:, rng.choice(p, 5, replace=False)] @ effects
    rows["grain"] = genetic - genetic.mean() + rng.normal(70, 8, known + new)
    return rows[:known], rows[known:]


@dataclass(frozen=True)
class Trap:
    """A population, and what the feedback says of it."""

    draw: Callable[[np.random.Generator], Rows]
    outcome: str
    lesson: str


TRAPS = {
    "subjects": Trap(
        subjects,
        "score",
        "The trap was repeated subjects. Each patient had several rows, and the new patients were "
        "strangers, so each patient's rows belonged in one fold.",
    ),
    "drift": Trap(
        drift,
        "price",
        "The trap was drift. Prices moved over time and the new sales came later, so each fold "
        "had to be predicted from earlier weeks alone.",
    ),
    "leak": Trap(
        leak,
        "minutes",
        "The trap was a column recorded after the outcome. In closed jobs `parts_cost` had been "
        "corrected, but a new job has only the quote, so the column had to be left out.",
    ),
    "noise": Trap(
        noise,
        "grain",
        "The trap was many noise predictors. Some of a thousand markers fit the outcome by "
        "chance, so the choice of markers had to be made again inside each fold.",
    ),
}
