"""What a study found: the figures and tables that its report shows."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from prederr_apps.study.checking import CheckedTable
from prederr_apps.study.diagnostics import HeldOut
from prederr_apps.study.fitted import Fitted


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
    alone: pd.Series
    predictions: pd.DataFrame
    calibration: pd.DataFrame
    subgroups: dict[str, pd.DataFrame]
    misses: pd.DataFrame | None
    classes: pd.DataFrame | None
    thresholds: pd.DataFrame | None
    data: CheckedTable
    _held_out: HeldOut = field(repr=False)
    _fitted: Fitted = field(repr=False)
    _trained_on: int = field(repr=False)
    _standard: bool = field(repr=False)  # whether the candidates were our own
