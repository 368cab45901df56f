"""What kind of model the caller gave, and whether it can be refitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, clone, is_classifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from prederr import inputs
from prederr.resampling.routes import Setting


def parts(value: Any) -> Iterator[Any]:
    """The estimators directly inside a model: its steps, its members, what it wraps or searches."""
    if _is_estimator(value):
        value = value.get_params(deep=False)
    for each in value.values() if isinstance(value, dict) else value:
        if _is_estimator(each):
            yield each
        elif isinstance(each, list | tuple | dict):
            yield from parts(each)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def predicting(model: Any) -> Iterator[Any]:
    """The model and every part of it that makes its predictions, as opposed to its predictors."""
    yield model
    for part in parts(model.steps[-1:] if isinstance(model, Pipeline) else model):
        yield from predicting(part)


def check_model(model: Any) -> None:
    """Refuse anything but an estimator."""
    if not _is_estimator(model):
        raise ValueError(
            f"model must be a scikit-learn estimator, such as Ridge() with its brackets, "
            f"not {model!r}."
        )


def check_refittable(model: Any) -> None:
    """Refuse a model that would ignore the training rows."""
    check_model(model)
    if any(isinstance(part, FrozenEstimator) for part in predicting(model)):
        raise ValueError(
            "A FrozenEstimator is never refitted, so it would be scored on rows that it may have "
            "seen. Pass the model unfrozen, or score it on new rows with holdout_error."
        )


def classifies(model: Any) -> bool:
    """Whether the model predicts classes, even if it does not tell scikit-learn so."""
    check_model(model)
    kind = get_tags(model).estimator_type
    if kind is not None:
        return bool(kind == "classifier")
    # A ClassifierMixin that is listed after BaseEstimator never gets to set its tag.
    return hasattr(model, "predict_proba") or any(
        isinstance(part, ClassifierMixin) and not is_classifier(part) for part in predicting(model)
    )


def response(y: Any, classifier: bool) -> NDArray[Any]:
    """The response as a model needs it: labels for a classifier, otherwise numbers."""
    if not classifier:
        return inputs.numbers(y, "y")
    y = inputs.labels(y, "y")
    # In a caller's own loss, 0 − 1 must not wrap round to 255.
    return y.astype(np.int64) if y.dtype.kind in "iu" and y.max() < 2**63 else y


def configured(model: Any, setting: Setting) -> Any:
    """An unfitted copy of the model, with this setting."""
    return clone(model).set_params(**clone(setting, safe=False))
