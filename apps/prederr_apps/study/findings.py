"""What a study found: the figures and tables that its report shows."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.design import Design
from prederr_apps.study.diagnostics import HeldOut


@dataclass(frozen=True, repr=False, eq=False)
class Findings:
    """The fields of a `Study`, which describes them."""

    loss: str
    estimate: float
    low: float
    high: float
    baseline: str
    baseline_error: float
    skill: float
    versus: Any
    winner: str
    model: Any
    candidates: pd.Series
    baselines: pd.Series
    importance: pd.DataFrame
    alone: pd.Series
    predictions: pd.DataFrame
    calibration: pd.DataFrame
    subgroups: dict[str, pd.DataFrame]
    misses: Any
    classes: Any
    thresholds: Any
    data: CheckedTable
    _held_out: HeldOut
    _design: Design
    _history: Any
    _unit: str
    _seed: int
