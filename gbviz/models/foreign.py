"""Other libraries' boosters, fitted and read round by round like ours."""

import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from gbviz.core import weights
from gbviz.core.links import Link, Log, Scale
from gbviz.core.losses import LOSSES, Huber, Loss, PseudoHuber
from gbviz.errors import FitWarning, InputError
from gbviz.models.encoding import Encoder, Features
from gbviz.models.estimators import BoostingRegressor, XGBoostRegressor
from gbviz.models.fitting import fit
from gbviz.models.model import Staged
from gbviz.models.settings import Settings

_SKLEARN_NAMES = "squared_error", "absolute_error", "huber", "quantile", "poisson", "gamma"
_OUR_NAMES = {name: name for name in _SKLEARN_NAMES}
_OUR_NAMES |= {loss.xgboost_name: name for name, loss in LOSSES.items() if loss.xgboost_name}


@dataclass(frozen=True, eq=False)
class Foreign(Staged):
    name: str
    read_stages: Callable[[Features], Iterator[Floats]]

    @property
    def engine(self) -> str:
        return self.name

    def stages(self, X: Features) -> Iterator[Floats]:
        with _refusals_of(self.name):
            for stage in self.read_stages(self._as_fitted(X)):
                yield np.array(stage, dtype=float).reshape(-1)

    def predict(self, X: Features, rounds: int | None = None) -> Floats:
        return next(islice(self.stages(X), self.rounds if rounds is None else rounds, None))

    def _as_fitted(self, X: Features) -> pd.DataFrame:
        """The library itself would take a category that changed its type for a new one."""
        table = pd.DataFrame(X).copy()
        for at in np.flatnonzero(self.encoder.categorical).tolist():
            codes = self.encoder.columns[at].encode(table.iloc[:, at])
            labels, known = pd.Series(self.encoder.columns[at].categories), ~np.isnan(codes)
            table.iloc[known, at] = labels.to_numpy(object)[codes[known].astype(np.int64)]
        return table


def fit_copy(estimator: Any, X: pd.DataFrame, y: Floats) -> Staged:
    """Fits a model with the estimator's parameters, and leaves the estimator as it was."""
    if isinstance(estimator, BoostingRegressor | XGBoostRegressor):
        model = fit(clone(estimator)._settings(), X, y)
        for message in model.warnings:
            warnings.warn(message, FitWarning, stacklevel=4)
        return model
    if isinstance(estimator, xgboost.XGBRegressor):
        fit_foreign = _fit_xgboost
    elif isinstance(estimator, GradientBoostingRegressor | HistGradientBoostingRegressor):
        fit_foreign = _fit_sklearn
    else:
        raise InputError(
            f"gbviz cannot replay a {type(estimator).__name__}. It takes its own two regressors, "
            "scikit-learn's GradientBoostingRegressor and HistGradientBoostingRegressor, and "
            "xgboost.XGBRegressor."
        )
    name = type(estimator).__name__
    with _refusals_of(name):
        settings, read_stages = fit_foreign(clone(estimator), X, y)
    # The model has no use for a scale, but an automatic δ on its residuals is bounded by one.
    centre = float(np.median(y))
    scale: Link = Scale(centre, weights.untied_spread(y - centre, weights.UNWEIGHTED) or 1.0)
    if _is_logged(settings.loss):
        scale = Log.fit(y, weights.UNWEIGHTED)
    losses: list[Loss] = [settings.make_loss(scale.spread)] * settings.n_estimators
    if settings.loss == Huber.name:  # scikit-learn's δ is a quantile of each round's residuals
        deltas = [np.quantile(np.abs(y - stage), estimator.alpha) for stage in read_stages(X)]
        losses = [Huber(float(delta) / scale.spread or 1.0, auto=False) for delta in deltas[:-1]]
    return Foreign(settings, Encoder.commonest(X), scale, tuple(losses), name, read_stages)


@contextmanager
def _refusals_of(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(f"{name} refuses this data or its own parameters: {reason}") from error


_Fitted = tuple[Settings, Callable[[Features], Iterator[Floats]]]


def _fit_sklearn(estimator: Any, X: pd.DataFrame, y: Floats) -> _Fitted:
    loss = _our_name(estimator.loss)
    Settings(loss).check_suited(y)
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
        start = estimator._baseline_prediction.item()  # it has no public name
        yield np.full(len(X), np.exp(start) if _is_logged(estimator.loss) else start)
    elif estimator.init_ == "zero":
        yield np.zeros(len(X))
    else:
        yield estimator.init_.predict(np.asarray(X))
    yield from estimator.staged_predict(X)


def _fit_xgboost(estimator: Any, X: pd.DataFrame, y: Floats) -> _Fitted:
    loss = _our_name(estimator.objective)
    Settings(loss).check_suited(y)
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
        delta=given.get("huber_slope", 1.0) if loss == PseudoHuber.name else "auto",
        quantile=float(np.ravel(given.get("quantile_alpha", 0.5))[0]),
        power=float(given.get("tweedie_variance_power", 1.5)),
        n_estimators=booster.num_boosted_rounds(),
        learning_rate=round(float(trees["learning_rate"]), 6),
        max_depth=int(trees["max_depth"]) or None,
    )
    start = float(np.ravel(json.loads(learner["learner_model_param"]["base_score"]))[0])
    return settings, partial(_xgboost_stages, booster, start, estimator.missing, _is_logged(loss))


def _xgboost_stages(
    booster: xgboost.Booster, start: float, missing: float, logged: bool, X: Features
) -> Iterator[Floats]:
    """Each round starts from the last one's margin. `iteration_range=(0, 0)` means all rounds."""
    matrix = xgboost.DMatrix(X, missing=missing, enable_categorical=True)
    scores = np.full(len(X), start)
    yield scores
    scores = np.log(scores) if logged else scores
    for index in range(booster.num_boosted_rounds()):
        matrix.set_base_margin(scores)
        scores = booster.predict(matrix, output_margin=True, iteration_range=(index, index + 1))
        yield np.exp(scores) if logged else scores


def _is_logged(loss: str) -> bool:
    return LOSSES[loss].link.multiplies


def _our_name(loss: object) -> str:
    if not isinstance(loss, str) or loss not in _OUR_NAMES:
        raise InputError(f"gbviz cannot replay the loss {loss!r}, only {', '.join(_OUR_NAMES)}.")
    return _OUR_NAMES[loss]
