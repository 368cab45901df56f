"""A whole study, from a checked table to a model and its error."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import prederr as pe
from prederr import inputs
from prederr_apps.study import adjacency, candidates, design, importance, judging
from prederr_apps.study.cases import Cases
from prederr_apps.study.cells import as_text
from prederr_apps.study.checking import CheckedTable, Names, several
from prederr_apps.study.diagnostics import HeldOut
from prederr_apps.study.history import History, occasions
from prederr_apps.study.preparing import outcomes
from prederr_apps.study.result import Study


def study(
    data: CheckedTable,
    models: Any = None,
    *,
    by: Names = (),
    unit: str | None = None,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
) -> Study:
    """Choose a model for a table, and estimate its error with model selection included.

    1. Choose the design from the counts of rows, events, groups and times.
    2. Choose among the candidates by cross-validation, under squared loss or the Brier score.
    3. Judge that whole procedure on rows that took no part in it.
    4. Compare it with the best rule that uses no predictor, on the same rows.
    5. Shuffle each predictor in those rows, to see how much the model relies on it.

    Parameters
    ----------
    data
        A table from `check_table`.
    models
        Your own candidates: a scikit-learn estimator, a list of them, or a dict by name. By
        default they are the baselines, linear models and boosted trees. A model that cannot take
        the table's text or missing values gets them encoded and imputed first.
    by
        The predictors whose subgroups the report shows. By default, the three most important.
    unit
        What the response is measured in, such as "dollars", if its cells do not say.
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

    # Step 1, and the candidates.
    plan, large = design.choose(data), len(data.y) >= design.MANY_ROWS
    cases, history, rules = _cases(data, plan, seed)
    baselines = candidates.baselines(data, rules)
    if models is None:
        prepare, named = candidates.standard(data, plan, rules)
    else:
        prepare, named = candidates.own(data, models, rules)
    if not data._independent:
        adjacency.check(data)

    # Steps 2 and 3. Each held-out set is also shuffled here, while its model is at hand.
    procedure = judging.Procedure(prepare, named, cases, plan, seed)
    pairs = judging.splits(cases, plan, seed)
    # Boosting's own threads pay on a large table, and only get in each other's way on a small one.
    with threadpool_limits(None if large else 1):
        verdict = procedure.judge(pairs, baselines, 1 if large and models is None else n_jobs)
        nested = procedure.nested_interval(n_jobs) if plan.method == "nested interval" else None

    # Steps 4 and 5, and the tables of the report.
    classes, loss = cases.classes, cases.loss
    training, test = pairs[0] if len(pairs) == 1 else (cases, cases)
    predicted = {
        name: frame.reset_index(drop=True) if classes else frame["predicted"].to_numpy()
        for name, frame in verdict.predicted.items()
    }
    errors = {name: test.evaluate(test.y, p, loss) for name, p in predicted.items()}
    error = nested or errors[judging.MODEL]
    # The baseline is picked after seeing the test, so to beat it is to beat them all.
    by_rule = pd.Series({name: errors[name].estimate for name in baselines})
    baseline, least = str(by_rule.idxmin()), float(by_rule.min())
    held_out = HeldOut(test, predicted[judging.MODEL], predicted[baseline], data.positive)
    ranking = importance.table(verdict.rises, test)
    predictions = verdict.predicted[judging.MODEL].add_prefix("p_" if classes else "")
    predictions.insert(0, "y", test.y)
    return Study(
        loss=loss,
        estimate=error.estimate,
        low=error.low,
        high=error.high,
        baseline=baseline,
        baseline_error=least,
        skill=1 - error.estimate / least if least else np.nan,
        versus=pe.difference(
            test.y,
            held_out.predicted,
            held_out.baseline,
            loss=loss,
            groups=test.groups,
            time=test.time,
        ),
        winner=verdict.scores.idxmin(),
        model=verdict.model,
        candidates=verdict.scores,
        baselines=by_rule,
        importance=ranking,
        alone=importance.alone(training, ranking.index[:100], plan.inner, seed),
        predictions=predictions.set_axis(data.y.index[test.rows]),
        calibration=held_out.calibration(),
        subgroups={name: held_out.subgroups(name) for name in shown or ranking.index[:3]},
        misses=None if classes else held_out.error_sizes(),
        classes=held_out.by_class() if classes else None,
        thresholds=held_out.thresholds() if classes else None,
        data=data,
        _held_out=held_out,
        _design=plan,
        _history=history,
        _unit=unit or data._spelling.units.get(str(data.y.name), ""),
        _seed=seed,
    )


def _cases(
    data: CheckedTable, plan: design.Design, seed: int
) -> tuple[Cases, History | None, candidates.Rules]:
    """The rows to study. A forecast's have their history, so those of the first time go."""
    groups = None if data.groups is None else pd.factorize(data.groups)[0]
    # A copy holds its numbers in one block, which is faster to take rows from.
    X = data.X.reset_index(drop=True).copy()
    cases = Cases(X, data.y.to_numpy(), groups, None, data._classes)
    if data.time is None:
        return cases, None, {}
    cases = replace(cases, time=data.time.to_numpy())
    later, when = cases.time > cases.time.min(), occasions(data.time, data._local, data.groups)
    ((training, _),) = judging.splits(cases.take(later), plan, seed)
    dated = data.time.dtype.kind == "M"
    history = History.of(outcomes(data.y, cases.classes), when, dated, training.rows)
    X, rules = history.added_to(X, when)
    return replace(cases, X=X).take(later), history, rules
