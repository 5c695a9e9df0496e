"""From whatever a caller has, an estimator, a pipeline, a booster or a file, to a `Model`."""

import os
import warnings
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.reading.limits import MOST_MODEL_BYTES as MOST_BYTES
from gbviz.data.reading.source import expanded
from gbviz.errors import FitWarning, InputError
from gbviz.models.encoding import Encoder
from gbviz.models.inputs import name_rows, take_rows
from gbviz.models.model import Model
from gbviz.models.readers import from_lightgbm, from_sklearn, from_xgboost
from gbviz.models.readers.booster import Booster, link_of
from gbviz.models.readers.columns import (
    UsedColumns,
    dense,
    is_sparse,
    matched,
    output_names,
    refusals_of,
    transformed,
)
from gbviz.models.readers.training import SET_BASE_MARGIN, Training
from gbviz.models.settings import Settings

CHECKED_ROWS = 200  # on which our predictions must be the library's own
TOLERANCE = 1e-3  # of those predictions: XGBoost adds up its trees in float32
WIDE_SPARSE = 1_000  # columns, beyond which those that no tree uses are left out
# By package and class, so that no library is imported to learn that a model is not one of its own.
_READERS = {
    "xgboost.XGBModel": from_xgboost,
    "xgboost.Booster": from_xgboost,
    "lightgbm.LGBMModel": from_lightgbm,
    "lightgbm.Booster": from_lightgbm,
    "sklearn.GradientBoostingRegressor": from_sklearn,
    "sklearn.GradientBoostingClassifier": from_sklearn,
    "sklearn.HistGradientBoostingRegressor": from_sklearn,
    "sklearn.HistGradientBoostingClassifier": from_sklearn,
}
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
_OURS = "gbviz._Estimator"
_TAKEN = "gbviz's estimators, scikit-learn's two gradient boosters, XGBoost's and LightGBM's"
_SAVE = "Save it with XGBoost's save_model, as .json or .ubj, or with LightGBM's, as text."


@dataclass(frozen=True, eq=False)
class Reading:
    """A model as it was read beside some rows, with what a check of that reading needs."""

    model: Model
    features: pd.DataFrame  # those rows, as the model takes them
    booster: Booster | None  # none for gbviz's own estimators
    training: Training


def read_model(given: Any, X: Any, y: Any) -> Model:
    """Returns a gbviz `Model` for a fitted model, or for the path or bytes of a saved one.

    It predicts rows that have been through `features_for`.
    `X` and `y` are any rows of its kind. They tell what a file does not, such as classes' names.
    """
    return read(given, X, y, Training()).model


def read(given: Any, X: Any, y: Any, training: Training, base_margin: Any = None) -> Reading:
    """Reads a model as `read_model` does, using what the user says of its training.

    It takes a `Booster` too.
    """
    if isinstance(given, str | os.PathLike | bytes | bytearray):
        given = read_file(given)
    given, steps = _unwrapped(given)
    reader = _reader(given)
    if not (reader or isinstance(given, Booster) or _OURS in _class_names(given)):
        raise InputError(f"gbviz cannot read a {type(given).__name__}. It takes {_TAKEN}.")
    if hasattr(given, "fit") and not _is_fitted(given):
        raise InputError(f"This {type(given).__name__} is not fitted. Fit it, or use gbviz.replay.")
    X = whole = transformed(steps, X)
    if _OURS in _class_names(given):
        known = Training(), Training(given._model.settings.loss)
        if training not in known or base_margin is not None:
            raise InputError(
                "gbviz's own estimators know how they were trained. Leave out loss=, missing=, "
                "base_margin= and classes=."
            )
        return _read_ours(given, steps, X)

    booster: Booster = reader.read_object(given, X) if reader else given
    if is_sparse(X) and X.shape[1] == booster.origin.width > WIDE_SPARSE:
        booster, steps = _on_used_features(booster, steps)
        X = transformed(steps[-1:], X)
    if reader is not from_sklearn and not hasattr(X, "columns"):
        booster.find_labels = None  # an array holds the categories' codes
    absent = np.nan if booster.is_xgboost else 0.0
    booster.origin = replace(booster.origin, steps=steps, absent=absent)
    table = matched(booster.origin, dense(X, absent))
    features = table.set_axis(output_names(steps) or table.columns, axis=1)
    features = with_base_margin(features, base_margin)
    model = booster.model(features, y, training)
    predicts_alike = link_of(booster.loss) is type(model.link) and training.missing is None
    if hasattr(given, "fit") and predicts_alike and base_margin is None:
        _check_against(given, model, features, whole.tocsr() if is_sparse(whole) else table)
    return Reading(model, features, booster, training)


def _read_ours(estimator: Any, steps: tuple[Any, ...], X: Any) -> Reading:
    """Returns the reading of one of gbviz's own estimators, which needs no conversion."""
    origin = replace(from_sklearn.origin_of(estimator, ""), steps=steps)
    table = matched(origin, dense(X, origin.absent))
    features = table.set_axis(output_names(steps) or table.columns, axis=1)
    names = zip(estimator._model.encoder.columns, features.columns, strict=True)
    encoder = Encoder(tuple(replace(column, name=name) for column, name in names))
    model = replace(estimator._model, encoder=encoder, origin=origin, warnings=())
    return Reading(model, features, None, Training())


def features_for(model: Model, X: Any) -> pd.DataFrame:
    """Returns a caller's rows as a model from `read_model` takes them, without other columns."""
    origin = model.origin
    table = matched(origin, dense(transformed(origin.steps, X), origin.absent))
    return table.set_axis([column.name for column in model.encoder.columns[: origin.width]], axis=1)


def with_base_margin(features: pd.DataFrame, base_margin: Any) -> pd.DataFrame:
    """Appends any base margin to the features, as columns that only round 0 reads."""
    if base_margin is None:
        return features
    try:
        margins = np.asarray(base_margin, dtype=float)
    except (TypeError, ValueError):
        margins = np.empty(0)
    if margins.ndim not in (1, 2) or len(margins) != len(features) or not margins.size:
        raise InputError(f"{SET_BASE_MARGIN} to a number for each of the {len(features):,} rows.")
    margins = margins.reshape(len(features), -1)
    if (bad := ~np.isfinite(margins).all(axis=1)).any():
        raise InputError(f"The base margin is missing or infinite in {name_rows(bad, features)}.")
    name = "base margin"
    while any(str(column).startswith(name) for column in features):
        name = f"({name})"
    names = [f"{name} {at}" for at in range(margins.shape[1])] if margins.shape[1] > 1 else [name]
    return features.assign(**dict(zip(names, margins.T, strict=True)))


def _on_used_features(booster: Booster, steps: tuple[Any, ...]) -> tuple[Booster, tuple[Any, ...]]:
    """Returns the booster on only the features that it splits on, and steps that select them."""
    trees, origin = booster.trees, booster.origin
    used = np.union1d(trees.feature[trees.splits], [0])
    if callable(booster.start) or used[-1] >= origin.width:  # it needs all, or is refused later
        used = np.arange(origin.width)
    names = output_names(steps) or list(origin.names) or [f"x{at}" for at in range(origin.width)]
    narrow = replace(
        booster,
        trees=replace(trees, feature=used.searchsorted(trees.feature)),
        origin=replace(origin, width=len(used), names=()),
        blanks={
            at: booster.blanks[feature]
            for at, feature in enumerate(used)
            if feature in booster.blanks
        },
        find_labels=None,
        bare_codes={},
    )
    return narrow, (*steps, UsedColumns(used, names))


def fitted_copy(estimator: Any, X: pd.DataFrame, y: Any) -> Any:
    """Returns a new estimator with the same parameters, fitted on these rows."""
    from sklearn.base import clone, is_classifier

    name, reader = type(estimator).__name__, _reader(estimator)
    if not (hasattr(estimator, "fit") and (reader or _OURS in _class_names(estimator))):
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


def _class_names(given: Any) -> list[str]:
    """Returns the names of an object's class and its bases, such as "xgboost.Booster"."""
    return [f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(given).__mro__]


def _reader(given: Any) -> ModuleType | None:
    """Returns the module that reads this library's models, or None if there is none."""
    return next((_READERS[kind] for kind in _class_names(given) if kind in _READERS), None)


def _is_fitted(estimator: Any) -> bool:
    from sklearn.utils.validation import check_is_fitted

    with suppress(ValueError):
        check_is_fitted(estimator)
        return True
    return False


def _unwrapped(given: Any, steps: tuple[Any, ...] = ()) -> tuple[Any, tuple[Any, ...]]:
    """Returns the estimator at the end of searches and pipelines, and the steps before it."""
    if all(hasattr(given, name) for name in ("estimator", "cv", "refit")):  # a parameter search
        if not hasattr(given, "best_estimator_"):
            raise InputError("The search has no best model. Fit it first, with refit=True.")
        return _unwrapped(given.best_estimator_, steps)
    if "sklearn.Pipeline" in _class_names(given):
        return _unwrapped(given[-1], (*steps, given[:-1]) if len(given) > 1 else steps)
    return given, steps


def read_file(source: Any) -> Booster:
    """Reads a model that XGBoost or LightGBM saved, from its path or its bytes."""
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
            return from_xgboost.read_file(data)
        if data.startswith(b"tree"):
            return from_lightgbm.read_text(data.decode())
    except InputError:
        raise
    except _DAMAGE as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(f"The model file is damaged: {fault[:100]}. {_SAVE}") from None
    raise InputError(f"The file holds no model that gbviz can read. {_SAVE}")


def _check_against(estimator: Any, model: Model, features: pd.DataFrame, X: Any) -> None:
    """Raises unless the converted model gives the estimator's own predictions on some rows.

    A subclass or a later release may predict in a way that the readers do not know.
    `features` are the rows as the model takes them, and `X` as the estimator does.
    """
    some = np.random.default_rng(0).permutation(len(features))[:CHECKED_ROWS]
    ours, X = model.predict(features.iloc[some]).T, take_rows(X, some)
    try:
        with warnings.catch_warnings(action="ignore"):  # of columns' names
            theirs = getattr(estimator, "predict_proba", estimator.predict)(X)
    except (TypeError, ValueError):  # it is stricter than gbviz about columns' types
        return
    theirs = theirs[:, -1] if theirs.ndim > ours.ndim else theirs
    if not np.allclose(ours, theirs, rtol=TOLERANCE, atol=TOLERANCE * np.abs(theirs).max()):
        raise InputError(
            f"gbviz cannot show this {type(estimator).__name__} faithfully: its trees do not give "
            "its own predictions. Check that the columns have the types that they had in training."
        )
