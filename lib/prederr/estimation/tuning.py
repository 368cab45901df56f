"""Choose a model's settings by cross-validation, in a way that can itself be assessed."""

from collections.abc import Hashable, Mapping
from copy import deepcopy
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from prederr import inputs
from prederr.estimation.curves import Simpler, cv_curve
from prederr.inputs import Rng
from prederr.resampling import Loss, classifies, configured, fit, prepare, settings


def _offers(method: str) -> Any:
    """Give a Tuned a method only if its choice has it or, before fitting, all its candidates."""

    def check(tuned: "Tuned") -> bool:
        models = [tuned.model_] if hasattr(tuned, "model_") else tuned.candidates()
        return all(hasattr(model, method) for model in models)

    return available_if(check)


class Tuned(BaseEstimator):
    """A model together with its tuning: `fit` chooses a setting by cross-validation, then refits.

    It is a regressor or a classifier as its model is. Because the tuning happens inside `fit`,
    ``cross_validate(Tuned(...), X, y)`` is nested cross-validation, and `bootstrap` repeats the
    tuning in each resample. Their groups, time order and gap reach the folds in here.

    To choose among whole models, each perhaps a Tuned itself, vary a pipeline's step:
    ``Tuned(Pipeline([("model", a)]), over={"model": [a, b]})``.

    Parameters
    ----------
    model
        Any scikit-learn estimator or pipeline.
    over
        The values of each parameter, such as ``{"degree": range(1, 11)}``.
    rule
        "min" takes the best estimate, and "one_se" the simplest setting within one standard
        error of it.
    simpler
        Which values make the model simpler: "smaller", "larger" or "first" (as listed), or a dict
        of those by parameter. The book's models know.
    folds, repeats, stratify
        The inner folds: their number, how often they are drawn, and whether each gets the same
        mix of classes. `folds` takes every form that it does in `cross_validate`.
    loss, positive
        The loss to tune by, which need not be the one that the result is judged by, and the
        positive class if it needs one.
    rng, n_jobs
        A seed or a Generator for the inner folds, and the number of workers.

    Attributes
    ----------
    params_
        The chosen setting.
    model_
        The model with that setting, fitted to all the rows.
    curve_
        The `Curve` that it was chosen from.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> auto = datasets.auto()
    >>> tuned = Tuned(Polynomial(), over={"degree": range(1, 11)}, rule="one_se", rng=0)
    >>> tuned.fit(auto["horsepower"], auto["mpg"]).params_
    {'degree': 2}
    """

    def __init__(
        self,
        model: Any,
        over: Mapping[str, Any],
        *,
        rule: str = "min",
        simpler: Simpler = None,
        folds: Any = 10,
        repeats: int = 1,
        stratify: bool = True,
        loss: Loss = None,
        positive: Hashable = None,
        rng: Rng = None,
        n_jobs: int | None = None,
    ) -> None:
        self.model, self.over, self.rule, self.simpler = model, over, rule, simpler
        self.folds, self.repeats, self.stratify = folds, repeats, stratify
        self.loss, self.positive, self.rng, self.n_jobs = loss, positive, rng, n_jobs

    def candidates(self) -> list[Any]:
        """An unfitted model for each setting."""
        return [configured(self.model, setting) for setting in settings(self.model, self.over)]

    def fit(self, X: Any, y: Any, groups: Any = None, time: Any = None, gap: int = 0) -> "Tuned":
        """Choose a setting, with `groups`, `time` and `gap` as in `cross_validate`, and fit it."""
        if self.rule not in ("min", "one_se"):
            raise ValueError(f"rule is 'min' or 'one_se', not {self.rule!r}.")
        task = prepare(
            self.model, X, y, folds=self.folds, repeats=self.repeats, stratify=self.stratify,
            groups=groups, time=time, gap=gap, loss=self.loss, positive=self.positive,
            rng=deepcopy(self.rng), tuning_only=True,
        )  # fmt: skip
        self.curve_ = cv_curve(
            self.model, X, y, over=self.over, simpler=self.simpler, folds=task, n_jobs=self.n_jobs
        )
        self.params_ = self.curve_.best if self.rule == "min" else self.curve_.one_se
        self.model_ = fit(self.model, task.data, self.params_, task.seed)
        inputs.remember_columns(self, task.data.X)
        if classifies(self.model):
            self.classes_ = self.model_.classes_
        return self

    def _call(self, method: str, X: Any, *y: Any) -> Any:
        check_is_fitted(self, "model_")
        X = inputs.as_read_by(self.model_, inputs.in_fitted_order(self, inputs.predictors(X)))
        return getattr(self.model_, method)(X, *y)

    def predict(self, X: Any) -> Any:
        """The chosen model's predictions."""
        return self._call("predict", X)

    @_offers("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        """The chosen model's probabilities, with a column for each of `classes_`."""
        return self._call("predict_proba", X)

    @_offers("decision_function")
    def decision_function(self, X: Any) -> Any:
        """The chosen model's scores."""
        return self._call("decision_function", X)

    def score(self, X: Any, y: Any) -> float:
        """The chosen model's own score, for scikit-learn's tools."""
        return self._call("score", X, y)

    def __sklearn_tags__(self) -> Tags:
        return deepcopy(get_tags(self.model))
