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
from gbviz.core.losses import Loss
from gbviz.core.weights import UNWEIGHTED
from gbviz.models.engine import Engine, Rows
from gbviz.models.objective import objective, tree_parameters
from gbviz.models.xgboost_trees import read_trees


@dataclass(eq=False)
class XGBoostEngine(Engine):
    estimator, counts_rows = "XGBoostRegressor", False

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._width = len(np.atleast_2d(rows.start))  # trees in a round
        self._matrices = [self.matrix(each) for each in (rows, self.watched) if each]
        parameters = {
            "tree_method": "hist",
            "max_bin": int(rows.binned.binning.n_bins.max()),
            "max_cat_to_onehot": 1,
            "max_cat_threshold": MAX_CATEGORIES + 1,
            **tree_parameters(settings),
            "subsample": settings.subsample,
            "reg_lambda": round(settings.penalty, 30),  # it refuses what float32 cannot hold
            "gamma": round(settings.min_split_gain, 30),
            "base_score": 0.0,
            "seed": int(self.rng.integers(2**31)),
            "nthread": settings.threads,
        }
        if np.isfinite(self.loss.longest_step):
            parameters["max_delta_step"] = self.loss.longest_step
        if self.loss.xgboost_matches:  # which spares a trip through Python
            parameters["objective"] = self.loss.xgboost_name
        self.booster, self._round = xgboost.Booster(parameters, self._matrices), 0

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
        matrix, rows = self._matrices[0], self.rows
        if self.loss.xgboost_matches:
            self.booster.update(matrix, self._round)
        else:
            # From 3.5, XGBoost refuses to predict before its first tree.
            scores = self._scores(matrix) if self._round else _as_held(rows.start)
            self.loss = self.loss.adapted(rows.target, scores, rows.weight)
            gradient, hessian = objective(self.loss, rows.target, scores, rows.weight)
            self.booster.boost(matrix, self._round, grad=gradient.T, hess=hessian.T)
        self._round += 1
        return self.loss

    def watched_scores(self) -> Floats:
        return self._scores(self._matrices[1])

    def trees(self, rounds: int) -> Ensemble:
        binning, rate = self.rows.binned.binning, self.settings.learning_rate
        return read_trees(self.booster, rounds * self._width, binning, rate, self.settings.penalty)

    @staticmethod
    def curvatures(loss: Loss, target: Floats, score: Floats) -> Floats:
        return objective(loss, target, score, UNWEIGHTED)[1]

    def _scores(self, matrix: xgboost.DMatrix) -> Floats:
        scores = self.booster.predict(matrix, output_margin=True, validate_features=False)
        return scores.T.astype(float, order="C")


def _as_held(scores: Floats) -> Floats:
    return scores.astype(np.float32).astype(float)


ENGINE = XGBoostEngine
