"""A whole study, from a checked table to a model and its error."""

from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import prederr as pe
from prederr import inputs
from prederr_apps.study import candidates, design, diagnostics
from prederr_apps.study.cells import as_text
from prederr_apps.study.checking import CheckedTable, Names, several
from prederr_apps.study.diagnostics import HeldOut
from prederr_apps.study.fitted import Fitted, with_history
from prederr_apps.study.history import History
from prederr_apps.study.judging import Cases, Judge, Verdict, log, outcomes
from prederr_apps.study.result import Study


def study(
    data: CheckedTable,
    models: Any = None,
    *,
    by: Names = (),
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
) -> Study:
    """Choose a model for a table, and estimate its error with the choosing included.

    1. Choose the design from the counts of rows, events, groups and times.
    2. Choose among the candidates by cross-validation, under squared loss or the Brier score.
    3. Judge that whole procedure on rows that took no part in it.
    4. Compare it with the best rule that uses no predictor, on the same rows.

    Parameters
    ----------
    data
        A table from `check_table`.
    models
        Your own candidates: a scikit-learn estimator, a list of them, or a dict by name. By
        default they are the baselines, linear models and boosted trees. A model that cannot take
        the table's text or gaps gets them coded and filled in first.
    by
        The predictors whose subgroups the report shows. By default, some of the strongest.
    rng
        A seed or a Generator, for the splits and for models without a seed of their own.
    n_jobs
        The number of workers. It does not change the result.

    Examples
    --------
    >>> from prederr import Ridge, check_table, datasets
    >>> found = study(check_table(datasets.auto(), "mpg"), models=Ridge())
    >>> found.low < found.estimate < found.high, round(found.skill, 1)
    (True, 0.8)
    """
    if not isinstance(data, CheckedTable):
        raise ValueError("study takes a checked table: study(check_table(table, response)).")
    if data.questions:
        raise ValueError(" ".join(data.questions))
    shown = [as_text(name) for name in several(by)]
    if absent := [name for name in shown if name not in data.X]:
        raise ValueError(f"by={absent[0]!r} is no predictor: {inputs.listing(data.X, 40)}.")
    seed = int(rng if isinstance(rng, Integral) else np.random.default_rng(rng).integers(2**31))
    classes = [] if data.task == "regression" else sorted(data.y.unique().tolist())
    large = len(data.y) >= design.MANY_ROWS
    loss = "brier" if classes else "squared"
    judge = Judge(
        design.choose(data), loss, classes, seed, 1 if large and models is None else n_jobs
    )

    cases, history, rules = _cases(data, judge)
    baselines = candidates.baselines(data, rules)
    if models is None:
        shared, named = candidates.standard(data, judge.design, rules)
    else:
        shared, named = candidates.own(data, models, rules)
    # Boosting's own threads pay on a large table, and only get in each other's way on a small one.
    with threadpool_limits(None if large else 1, "openmp"):
        verdict = judge.run(cases, shared, named, baselines)
    log.info("Trying each predictor alone, and looking at the misses.")
    known = [column for columns in rules.values() for column in columns]
    alone = diagnostics.alone(verdict.training, list(data.X), known, judge)
    fitted = Fitted(verdict.model, data, judge, history)
    return _gather(
        verdict, fitted, list(named), alone, shown or _strongest(data, alone), models is None
    )


def _cases(data: CheckedTable, judge: Judge) -> tuple[Cases, History | None, candidates.Rules]:
    """The rows to study. A forecast's have their history, so those of the first time go."""
    cases = Cases.of(data, data.X)
    if data.time is None:
        return cases, None, {}
    later = np.flatnonzero(cases.time > cases.time.min())
    until = judge.split(cases.take(later))[0].time.max()
    history = History.of(outcomes(data.y, judge.classes), data.time, data.groups, until)
    X, rules = with_history(data.X, history, data.time, data.groups)
    return Cases.of(data, X).take(later), history, rules


def _strongest(data: CheckedTable, alone: pd.Series) -> list[str]:
    """Columns to show subgroups of. They are picked by strength, never by the errors in them."""
    categories = [name for name in alone.index if data.X[name].dtype == object][:2]
    return [*categories, *(name for name in alone.index if name not in categories)][:3]


def _gather(
    verdict: Verdict,
    fitted: Fitted,
    names: list[str],
    alone: pd.Series,
    shown: list[str],
    standard: bool,
) -> Study:
    data, loss, classes = fitted.data, fitted.judge.loss, fitted.judge.classes
    cases, predicted, error = verdict.held_out, verdict.predicted, verdict.error
    # The sceptic picks a baseline after seeing the test, so to beat it is to beat them all.
    baselines = pd.Series(
        {
            name: pe.evaluate(cases.y, p, loss=loss).estimate
            for name, p in verdict.by_baseline.items()
        }
    )
    baseline, least = str(baselines.idxmin()), float(baselines.min())
    held_out = HeldOut(
        cases, predicted, verdict.by_baseline[baseline], loss, classes, data.positive
    )
    scores = pd.Series(verdict.tuned.curve_.table["estimate"].to_numpy(), names)
    columns = predicted.add_prefix("p_") if classes else pd.DataFrame({"predicted": predicted})
    return Study(
        loss=loss,
        estimate=error.estimate,
        low=error.low,
        high=error.high,
        baseline=baseline,
        baseline_error=least,
        skill=1 - error.estimate / least if least else np.nan,
        versus=pe.difference(
            cases.y, predicted, held_out.baseline, loss=loss, **cases.for_intervals
        ),
        winner=str(scores.idxmin()),
        model=verdict.model,
        candidates=scores,
        baselines=baselines,
        alone=alone,
        predictions=pd.DataFrame({"y": cases.y, **columns}).set_axis(data.y.index[cases.rows]),
        calibration=held_out.calibration(),
        subgroups={name: held_out.subgroups(cases.X[name]) for name in shown},
        misses=None if classes else held_out.misses(),
        classes=held_out.by_class() if classes else None,
        thresholds=held_out.thresholds() if classes else None,
        data=data,
        _held_out=held_out,
        _fitted=fitted,
        _standard=standard,
        _trained_on=len(verdict.training.y),
    )
