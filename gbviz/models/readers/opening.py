"""From whatever a caller has, an estimator, a pipeline, a booster or a file, to a `Model`."""

import os
import warnings
from contextlib import suppress
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.reading.limits import MOST_MODEL_BYTES as MOST_BYTES
from gbviz.data.reading.source import expanded
from gbviz.errors import FitWarning, InputError
from gbviz.models.encoding import Encoder
from gbviz.models.model import Model
from gbviz.models.readers import from_lightgbm, from_sklearn, from_xgboost
from gbviz.models.readers.booster import Booster, link_of
from gbviz.models.readers.columns import matched, output_names, refusals_of, transformed
from gbviz.models.settings import Settings

CHECKED_ROWS = 200
# By package and class, so that no library is imported to learn that a model is not one of its own.
_READERS = {
    "xgboost.XGBModel": from_xgboost,
    "xgboost.Booster": from_xgboost,
    "lightgbm.LGBMModel": from_lightgbm,
    "lightgbm.Booster": from_lightgbm,
    "sklearn.BaseGradientBoosting": from_sklearn,
    "sklearn.BaseHistGradientBoosting": from_sklearn,
}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_OURS = "gbviz._Estimator"
_TAKEN = "gbviz's estimators, scikit-learn's two gradient boosters, XGBoost's and LightGBM's"
_SAVE = "Save it with XGBoost's save_model, as .json or .ubj, or with LightGBM's, as text."


def read_model(given: Any, X: Any, y: Any, *, loss: str | None = None) -> Model:
    """A fitted model, or the path or bytes of a saved one. It predicts from `features_for`.

    `X` and `y` are any rows of its kind. They tell what a file does not, such as classes' names.
    """
    if not (loss is None or isinstance(loss, str)):
        raise InputError(f"loss must be the name of a loss, or a formula, not {loss!r}.")
    if isinstance(given, str | os.PathLike | bytes | bytearray):
        saved = _read_file(given, X)
        return saved.model(matched(saved.origin, X), y, loss)
    given, steps = _unwrapped(given)
    is_ours, reader = _OURS in _kinds(given), _reader(given)
    if not (is_ours or reader):
        raise InputError(f"gbviz cannot read a {type(given).__name__}. It takes {_TAKEN}.")
    if hasattr(given, "fit") and not _is_fitted(given):
        raise InputError(f"This {type(given).__name__} is not fitted. Fit it, or use gbviz.replay.")
    absent = np.nan if reader is from_xgboost else 0.0
    X = transformed(steps, X, absent)
    if reader:
        booster: Booster = reader.read_object(given, X)
        table = matched(booster.origin, X)
        model = booster.model(table, y, loss)
        if hasattr(given, "fit") and link_of(booster.loss) is type(model.link):
            _check_against(given, model, table)
    elif loss not in (None, given._model.settings.loss):
        raise InputError("gbviz's own estimators know their loss. Leave out loss=.")
    else:
        model = replace(given._model, origin=from_sklearn.origin_of(given, ""), warnings=())
        table = matched(model.origin, X)
    names = zip(model.encoder.columns, output_names(steps) or table.columns, strict=True)
    encoder = Encoder(tuple(replace(column, name=name) for column, name in names))
    return replace(model, encoder=encoder, origin=replace(model.origin, steps=steps, absent=absent))


def features_for(model: Model, X: Any) -> pd.DataFrame:
    """A caller's rows as a model from `read_model` takes them. Other columns are dropped."""
    table = matched(model.origin, transformed(model.origin.steps, X, model.origin.absent))
    return table.set_axis([column.name for column in model.encoder.columns], axis=1)


def fitted_copy(estimator: Any, X: pd.DataFrame, y: Any) -> Any:
    """An estimator with the same parameters, fitted on these rows."""
    from sklearn.base import clone, is_classifier

    name, reader = type(estimator).__name__, _reader(estimator)
    if not (hasattr(estimator, "fit") and (reader or _OURS in _kinds(estimator))):
        raise InputError(
            f"gbviz cannot replay a {name}. It takes {_TAKEN}. For a fitted pipeline, a bare "
            "booster or a model's file, use gbviz.watch."
        )
    if reader and _is_fitted(estimator):
        message = f"replay fits a new {name}. To see the one that you fitted, use gbviz.watch."
        warnings.warn(message, FitWarning, stacklevel=3)
    with refusals_of(name):
        copy = clone(estimator)
        objective = str(getattr(copy, "loss" if reader is from_sklearn else "objective", ""))
        if reader and (loss := reader.OBJECTIVES.get(objective)) and link_of(loss).multiplies:
            Settings(loss).check_suited(y)
        if reader is from_xgboost:  # every round is wanted, and the replay marks the best itself
            copy.set_params(early_stopping_rounds=None)
            y = pd.factorize(y, sort=True)[0] if is_classifier(copy) else y
        return copy.fit(X, y)


def _kinds(given: Any) -> list[str]:
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(given).__mro__]


def _reader(given: Any) -> ModuleType | None:
    return next((_READERS[kind] for kind in _kinds(given) if kind in _READERS), None)


def _is_fitted(estimator: Any) -> bool:
    from sklearn.utils.validation import check_is_fitted

    with suppress(ValueError):
        check_is_fitted(estimator)
        return True
    return False


def _unwrapped(given: Any, steps: tuple[Any, ...] = ()) -> tuple[Any, tuple[Any, ...]]:
    """The estimator at the end of searches and pipelines, and the transformers before it."""
    if "sklearn.BaseSearchCV" in _kinds(given):
        if not hasattr(given, "best_estimator_"):
            raise InputError("The search has no best model. Fit it first, with refit=True.")
        return _unwrapped(given.best_estimator_, steps)
    if "sklearn.Pipeline" in _kinds(given):
        return _unwrapped(given[-1], (*steps, given[:-1]) if len(given) > 1 else steps)
    return given, steps


def _read_file(source: Any, X: Any) -> Booster:
    try:
        if isinstance(source, str | os.PathLike):
            with expanded(source).open("rb") as file:
                source = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror}.") from None
    if len(source) > MOST_BYTES:
        raise InputError(f"The model file is larger than the limit of {MOST_BYTES // MEGABYTE} MB.")
    data = bytes(source).lstrip()
    if data.startswith(b"\x80"):
        raise InputError(f"The model file is a pickle, and opening one can run any code. {_SAVE}")
    try:
        if data.startswith(b"{"):
            return from_xgboost.read_file(data, X)
        if data.startswith(b"tree"):
            return from_lightgbm.read_text(data.decode(), X)
    except InputError:
        raise
    except _DAMAGE as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"The model file is damaged: {fault[:100]}. {_SAVE}") from None
    raise InputError(f"The file holds no model that gbviz can read. {_SAVE}")


def _check_against(estimator: Any, model: Model, X: pd.DataFrame) -> None:
    """A subclass or a later release may predict in a way that the readers do not know."""
    X = X.sample(min(len(X), CHECKED_ROWS), random_state=0)
    ours = model.predict(X).T
    try:
        with warnings.catch_warnings(action="ignore"):  # of columns' names
            theirs = getattr(estimator, "predict_proba", estimator.predict)(X)
    except (TypeError, ValueError):  # it is stricter than gbviz about columns' types
        return
    theirs = theirs[:, -1] if theirs.ndim > ours.ndim else theirs
    if not np.allclose(ours, theirs, rtol=1e-3, atol=1e-3 * np.abs(theirs).max()):
        raise InputError(
            f"gbviz cannot show this {type(estimator).__name__} faithfully: its trees do not give "
            "its own predictions. Check that the columns have the types that they had in training."
        )
