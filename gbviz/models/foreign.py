"""Other libraries' boosters, fitted and read round by round like ours."""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import xgboost
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor

from gbviz.arrays import Floats
from gbviz.core.losses import Huber, Loss
from gbviz.core.scale import Scale
from gbviz.errors import FitWarning, InputError
from gbviz.models.encoding import Encoder, Features
from gbviz.models.estimators import BoostingRegressor, XGBoostRegressor
from gbviz.models.fitting import fit
from gbviz.models.model import Staged
from gbviz.models.settings import Settings

_OUR_NAMES = {
    **{name: name for name in ("squared_error", "absolute_error", "huber", "quantile")},
    "reg:squarederror": "squared_error",
    "reg:absoluteerror": "absolute_error",
    "reg:pseudohubererror": "pseudo_huber",
    "reg:quantileerror": "quantile",
}


@dataclass(frozen=True, eq=False)
class Foreign(Staged):
    name: str
    read_stages: Callable[[Features], Iterator[Floats]]

    @property
    def engine(self) -> str:
        return self.name

    def stages(self, X: Features) -> Iterator[Floats]:
        return (np.array(stage, dtype=float).reshape(-1) for stage in self.read_stages(X))

    def predict(self, X: Features, rounds: int | None = None) -> Floats:
        return next(islice(self.stages(X), self.rounds if rounds is None else rounds, None))


def fit_copy(estimator: Any, X: pd.DataFrame, y: Floats) -> Staged:
    """Fits a model with the estimator's parameters, and leaves the estimator as it was."""
    if isinstance(estimator, BoostingRegressor | XGBoostRegressor):
        model = fit(clone(estimator)._settings(), X, y)
        for message in model.warnings:
            warnings.warn(message, FitWarning, stacklevel=4)
        return model
    if isinstance(estimator, xgboost.XGBRegressor):
        settings, read_stages = _fit_xgboost(clone(estimator), X, y)
    elif isinstance(estimator, GradientBoostingRegressor | HistGradientBoostingRegressor):
        settings, read_stages = _fit_sklearn(clone(estimator), X, y)
    else:
        raise InputError(
            f"gbviz cannot replay a {type(estimator).__name__}. It takes its own two regressors, "
            "scikit-learn's GradientBoostingRegressor and HistGradientBoostingRegressor, and "
            "xgboost.XGBRegressor."
        )
    losses: list[Loss] = [settings.make_loss()] * settings.n_estimators
    if settings.loss == Huber.name:  # scikit-learn's δ is a quantile of each round's residuals
        deltas = [np.quantile(np.abs(y - stage), estimator.alpha) for stage in read_stages(X)]
        losses = [Huber(float(delta) or 1.0, auto=False) for delta in deltas[:-1]]
    name = type(estimator).__name__
    return Foreign(settings, Encoder.fit(X), Scale(0.0, 1.0), tuple(losses), name, read_stages)


_Fitted = tuple[Settings, Callable[[Features], Iterator[Floats]]]


def _fit_sklearn(estimator: Any, X: pd.DataFrame, y: Floats) -> _Fitted:
    loss = _our_name(estimator.loss)
    estimator.fit(X, y)
    is_hist = isinstance(estimator, HistGradientBoostingRegressor)
    settings = Settings(
        loss=loss,
        quantile=(estimator.quantile or 0.5) if is_hist else estimator.alpha,
        n_estimators=estimator.n_iter_ if is_hist else estimator.n_estimators_,
        learning_rate=estimator.learning_rate,
        max_depth=estimator.max_depth,
    )
    return settings, partial(_sklearn_stages, estimator)


def _sklearn_stages(estimator: Any, X: Features) -> Iterator[Floats]:
    if isinstance(estimator, HistGradientBoostingRegressor):
        yield np.full(len(X), estimator._baseline_prediction.item())  # it has no public name
    elif estimator.init_ == "zero":
        yield np.zeros(len(X))
    else:
        yield estimator.init_.predict(np.asarray(X))
    yield from estimator.staged_predict(X)


def _fit_xgboost(estimator: Any, X: pd.DataFrame, y: Floats) -> _Fitted:
    loss = _our_name(estimator.objective)
    given = {name: value for name, value in estimator.get_params().items() if value is not None}
    if given.get("booster", "gbtree") != "gbtree" or np.size(given.get("quantile_alpha", 0)) > 1:
        raise InputError("gbviz replays XGBoost with booster='gbtree' and one output only.")
    # Every round is wanted, and the replay marks the best one itself.
    booster = estimator.set_params(early_stopping_rounds=None).fit(X, y).get_booster()
    learner = json.loads(booster.save_config())["learner"]
    trees = learner["gradient_booster"]["tree_train_param"]
    settings = Settings(
        engine="xgboost",
        loss=loss,
        delta=given.get("huber_slope", 1.0),
        quantile=float(np.ravel(given.get("quantile_alpha", 0.5))[0]),
        n_estimators=booster.num_boosted_rounds(),
        learning_rate=round(float(trees["learning_rate"]), 6),
        max_depth=int(trees["max_depth"]) or None,
    )
    start = float(np.ravel(json.loads(learner["learner_model_param"]["base_score"]))[0])
    return settings, partial(_xgboost_stages, booster, start, estimator.missing)


def _xgboost_stages(
    booster: xgboost.Booster, start: float, missing: float, X: Features
) -> Iterator[Floats]:
    """Each round starts from the last one's margin. `iteration_range=(0, 0)` means all rounds."""
    matrix = xgboost.DMatrix(X, missing=missing, enable_categorical=True)
    scores = np.full(len(X), start)
    yield scores
    for index in range(booster.num_boosted_rounds()):
        matrix.set_base_margin(scores)
        scores = booster.predict(matrix, output_margin=True, iteration_range=(index, index + 1))
        yield scores


def _our_name(loss: object) -> str:
    if not isinstance(loss, str) or loss not in _OUR_NAMES:
        raise InputError(f"gbviz cannot replay the loss {loss!r}, only {', '.join(_OUR_NAMES)}.")
    return _OUR_NAMES[loss]
