"""statsmodels' generalized linear models, as scikit-learn estimators."""

from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from prederr import inputs
from prederr.inputs import Floats
from prederr.models.batched import newton
from prederr.models.formula import Formula
from prederr.resampling.routes import Grid, NoBestFit, Predictor, Splits

FAMILIES = ("gaussian", "binomial", "poisson")


class GLM(BaseEstimator):
    """Linear, logistic or Poisson regression, fitted by statsmodels.

    Parameters
    ----------
    formula
        The right-hand side of a formula, such as ``"age + np.log(dose)"``. It is run as code.
        The columns of an array are called x1, x2 and so on. By default, every column is used.
        Arithmetic goes inside ``I()``, as in ``I(x**2)``. A term may depend on other rows only
        through functions that remember the training rows, such as ``center`` and ``bs``.
    family
        "gaussian", "binomial" or "poisson", each with its usual link. With "binomial" the model
        is a classifier: y holds any two labels, and the log-odds are those of ``classes_[1]``.

    Attributes
    ----------
    results_
        statsmodels' results, with ``params``, ``pvalues``, ``deviance``, ``aic``, ``summary()``
        and the rest. Its Gaussian AIC does not count σ; that of `prederr.criteria` does, as in R.
    edf_
        The number of coefficients that the data can tell apart.

    Raises
    ------
    ValueError
        From ``fit``, under separation: the likelihood then has no maximum.

    Examples
    --------
    >>> doses = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6]})
    >>> cured = ["No", "No", "Yes", "No", "Yes", "Yes"]
    >>> model = GLM("dose", family="binomial").fit(doses, cured)
    >>> model.predict_proba(doses)[:, 1].round(2)
    array([0.05, 0.14, 0.35, 0.65, 0.86, 0.95])
    """

    def __init__(self, formula: str | None = None, family: str = "gaussian") -> None:
        self.formula = formula
        self.family = family

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.family == "binomial":
            tags.estimator_type = "classifier"
            tags.classifier_tags = ClassifierTags(multi_class=False)
        else:
            tags.estimator_type = "regressor"
            tags.regressor_tags = RegressorTags()
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Fit by maximum likelihood."""
        from prederr.models import likelihood  # statsmodels is slow to import

        check_family(self.family)
        self.__dict__.pop("results_", None)
        response, table = self._response(y), inputs.predictors(X)
        inputs.same_rows(X=X, y=y)
        inputs.remember_columns(self, X)
        self._formula, family = _read(self.formula, table), likelihood.FAMILIES[self.family]()
        if self._formula is None:
            model = likelihood.GLM(response, _with_ones(table), family)
        else:
            model = self._formula.model(likelihood.GLM, response, family)

        results, separated = likelihood.maximise(model, self.family)
        self.edf_ = results.df_model + 1.0
        if separated:
            limit = copy(self)
            limit.results_ = results
            raise NoBestFit(
                "Separation: the predictors fit some responses perfectly, so a coefficient is "
                "infinite. Use fewer predictors, merge rare categories, or use a penalised model.",
                limit,
            )
        self.results_: Any = results
        return self

    def _response(self, y: Any) -> Floats:
        if self.family == "binomial":
            labels = inputs.labels(y, "y")
            found = inputs.classes(labels, name="y")
            if len(found) != 2:
                raise ValueError(f"y needs exactly two classes, but has {inputs.listing(found)}.")
            self.classes_ = np.array(found, dtype=labels.dtype)
            return (labels == found[1]).astype(float)
        response = inputs.numbers(y, "y")
        if self.family == "poisson" and (response.min() < 0 or response.max() == 0):
            raise ValueError("Poisson counts cannot be negative, nor all 0.")
        return response

    def _mean(self, X: Any) -> Floats:
        check_is_fitted(self, "results_")
        X = inputs.predictors(X)
        if self._formula is None or not isinstance(X, pd.DataFrame):
            inputs.check_width(self, X)
        with np.errstate(over="ignore"):
            if self._formula is None:
                mean = self.results_.predict(_with_ones(X))
            else:
                mean = self._formula.predict(self.results_, X)
        return inputs.numbers(mean, "The prediction")

    def predict(self, X: Any) -> Any:
        """The fitted mean at each row of X. For the binomial family, the likelier class."""
        mean = self._mean(X)
        return self.classes_[(mean >= 0.5).astype(int)] if self.family == "binomial" else mean

    @available_if(lambda model: model.family == "binomial")
    def predict_proba(self, X: Any) -> Floats:
        """The probabilities of the two `classes_`, a column each."""
        p = self._mean(X)
        return np.column_stack([1 - p, p])

    def score(self, X: Any, y: Any) -> float:
        """scikit-learn's default score: accuracy for the binomial family, otherwise R²."""
        return (ClassifierMixin if self.family == "binomial" else RegressorMixin).score(self, X, y)

    def _predictor(self, grid: Grid, X: Any, y: Floats) -> Predictor | None:
        """The fast route: Newton's method, with one design for all the splits."""
        by_setting: list[Any] = []
        for setting in grid:
            formula = _read(setting["formula"], X)
            design = _with_ones(X) if formula is None else formula.design()
            by_setting.append(newton.predictor(design, y, setting["family"]))

        def predict(splits: Splits) -> list[Floats]:
            by_split = zip(*(each(splits) for each in by_setting), strict=True)
            return list(map(np.array, by_split))

        return predict if all(by_setting) else None


def check_family(family: str) -> None:
    """Refuse a family that the library does not have."""
    if family not in FAMILIES:
        raise ValueError(f"family is one of {inputs.listing(FAMILIES)}, not {family!r}.")


def _read(text: str | None, X: Any) -> Formula | None:
    """The formula for these training rows. An array whose every column is used needs none."""
    return Formula(text, X) if text or isinstance(X, pd.DataFrame) else None


def _with_ones(X: Any) -> Floats:
    return np.column_stack([np.ones(X.shape[0]), inputs.matrix(X)])
