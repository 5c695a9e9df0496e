"""Running real XGBoost on our losses.

XGBoost is given bin numbers rather than the features themselves. It holds features as float32,
which cannot tell 20240311 from 20240312, and it refuses some column names.
"""

from dataclasses import dataclass

import numpy as np
import xgboost

from gbviz.arrays import Floats
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MAX_CATEGORIES, MISSING
from gbviz.core.links import Log
from gbviz.core.losses import Loss
from gbviz.core.weights import UNWEIGHTED
from gbviz.models.engine import Engine, Rows
from gbviz.models.objective import DECIMALS, in_our_units, objective, tree_parameters
from gbviz.models.readers.from_xgboost import engine_trees


@dataclass(eq=False)
class XGBoostEngine(Engine):
    estimator, counts_rows = "XGBoostRegressor", False

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._width = len(np.atleast_2d(rows.start))  # trees in a round
        self._matrices = [self.matrix(each) for each in (rows, self.watched) if each]
        native = in_our_units(dict(settings.native), self.loss, rows.unit)
        self._native, self._is_built_in = native, self.loss.xgboost_matches or "objective" in native
        parameters = {
            "tree_method": "hist",
            "max_cat_to_onehot": 1,
            "max_cat_threshold": MAX_CATEGORIES + 1,
            **tree_parameters(settings),
            "subsample": settings.subsample,
            "gamma": round(settings.min_split_gain, DECIMALS),
            "base_score": float(self.loss.link is Log),  # of no effect, but it must be valid
            "seed": int(self.rng.integers(2**31)),
            "nthread": settings.threads,
        }
        if np.isfinite(self.loss.longest_step) and not self._is_built_in:
            parameters["max_delta_step"] = self.loss.longest_step
        if self.loss.xgboost_matches:  # which spares a trip through Python
            parameters["objective"] = self.loss.xgboost_name
        parameters |= native | {"max_bin": int(rows.binned.binning.n_bins.max())}
        self.booster = xgboost.Booster(parameters, self._matrices)
        self._penalties: list[float] = []  # each round's λ

    def matrix(self, rows: Rows) -> xgboost.DMatrix:
        types = ["c" if categorical else "q" for categorical in rows.binned.binning.categorical]
        return xgboost.DMatrix(
            np.ascontiguousarray(rows.binned.columns.T, dtype=np.float32),
            label=rows.target.T,
            weight=rows.weight if len(rows.weight) else None,
            base_margin=rows.start.T,
            missing=MISSING,
            feature_types=types if "c" in types else None,  # XGBoost would check them every round
            enable_categorical=True,
            nthread=self.settings.threads,
        )

    def add_round(self) -> Loss:
        matrix, rows, done = self._matrices[0], self.rows, len(self._penalties)
        if self._is_built_in:
            self._set_penalty()
            self.booster.update(matrix, done)
        else:
            # From 3.5, XGBoost refuses to predict before its first tree.
            scores = self._scores(matrix) if done else _as_held(rows.start)
            self.loss = self.loss.adapted(rows.target, scores, rows.weight)
            gradient, hessian = objective(self.loss, rows.target, scores, rows.weight)
            self._set_penalty()
            self.booster.boost(matrix, done, grad=gradient.T, hess=hessian.T)
        return self.loss

    def _set_penalty(self) -> None:
        penalty = self._native.get("reg_lambda", self.settings.penalty(self.loss))
        if self._penalties[-1:] != [penalty]:  # each change has XGBoost configure itself anew
            self.booster.set_param({"reg_lambda": round(penalty, DECIMALS)})
        self._penalties.append(penalty)

    def watched_scores(self) -> Floats:
        return self._scores(self._matrices[1])

    def trees(self, rounds: int) -> Ensemble:
        binning, rate = self.rows.binned.binning, self.settings.learning_rate
        penalties = np.repeat(self._penalties[:rounds], self._width)
        return engine_trees(self.booster, binning, rate, penalties)

    @staticmethod
    def terms(loss: Loss, target: Floats, score: Floats) -> tuple[Floats, Floats]:
        gradient, hessian = objective(loss, target, score, UNWEIGHTED)
        return -gradient, hessian

    def _scores(self, matrix: xgboost.DMatrix) -> Floats:
        scores = self.booster.predict(matrix, output_margin=True, validate_features=False)
        return scores.T.astype(float, order="C")


def _as_held(scores: Floats) -> Floats:
    return scores.astype(np.float32).astype(float)


ENGINE = XGBoostEngine
