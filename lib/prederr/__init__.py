"""Measure prediction error: the library of the textbook *Prediction Error*."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from prederr import datasets, plots
from prederr.estimation.bootstrapping import bootstrap
from prederr.estimation.comparison import compare
from prederr.estimation.criteria import criteria
from prederr.estimation.crossvalidation import cross_validate
from prederr.estimation.curves import cv_curve
from prederr.estimation.evaluation import compare_auc, difference, evaluate
from prederr.estimation.holdout import holdout_compare, holdout_error
from prederr.estimation.intervals import cv_interval
from prederr.estimation.leaderboards import leaderboard
from prederr.estimation.splitting import split
from prederr.estimation.tuning import Tuned
from prederr.metrics import losses
from prederr.metrics.classification import Confusion, confusion
from prederr.metrics.ranking import roc
from prederr.metrics.reliability import calibration
from prederr.models.glm import GLM
from prederr.models.linear import LeastSquares, Ridge
from prederr.models.neighbours import KNN
from prederr.models.polynomial import Polynomial
from prederr.models.spline import SmoothingSpline
from prederr.simulation import populations
from prederr.simulation.decomposition import bias_variance
from prederr.simulation.insample import optimism
from prederr.simulation.populations import Population
from prederr.simulation.risks import learning_curve, risk
from prederr.simulation.truth import true_risk

if TYPE_CHECKING:
    from prederr_apps.study.checking import CheckedTable, check_table
    from prederr_apps.study.result import Study
    from prederr_apps.study.running import study

# The study is an application built on this library. Its four names load on first use.
_STUDY_MODULES = {
    "CheckedTable": "checking",
    "check_table": "checking",
    "Study": "result",
    "study": "running",
}


def __getattr__(name: str) -> Any:
    if name not in _STUDY_MODULES:
        raise AttributeError(f"module 'prederr' has no attribute {name!r}")
    return getattr(import_module(f"prederr_apps.study.{_STUDY_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "GLM",
    "KNN",
    "CheckedTable",
    "Confusion",
    "LeastSquares",
    "Polynomial",
    "Population",
    "Ridge",
    "SmoothingSpline",
    "Study",
    "Tuned",
    "bias_variance",
    "bootstrap",
    "calibration",
    "check_table",
    "compare",
    "compare_auc",
    "confusion",
    "criteria",
    "cross_validate",
    "cv_curve",
    "cv_interval",
    "datasets",
    "difference",
    "evaluate",
    "holdout_compare",
    "holdout_error",
    "leaderboard",
    "learning_curve",
    "losses",
    "optimism",
    "plots",
    "populations",
    "risk",
    "roc",
    "split",
    "study",
    "true_risk",
]
