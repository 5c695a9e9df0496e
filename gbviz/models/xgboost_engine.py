"""Running real XGBoost on our losses.

XGBoost is given bin numbers rather than the features themselves. It holds features as float32,
which cannot tell 20240311 from 20240312, and it refuses some column names.
"""

from dataclasses import dataclass

import numpy as np
import xgboost

from gbviz.arrays import Floats, Ints
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING
from gbviz.core.links import Log
from gbviz.core.losses import LeafRule, Loss
from gbviz.core.objective import RoundTerms, loss_of_round
from gbviz.core.tree import TreeGrower
from gbviz.models.engine import Engine, Rows
from gbviz.models.xgboost_parameters import (
    DECIMALS,
    OBJECTIVE_NAMES,
    in_our_units,
    lightest_hessian,
    tree_parameters,
)
from gbviz.models.xgboost_trees import engine_trees

NO_SPLIT = 1e30  # a γ that no gain reaches
CERTAIN = 1e9  # the feature weight with which XGBoost's sample of columns always holds a column
TRAINING, VALIDATION = 0, 1  # their places in the engine's lists of matrices and scores


@dataclass(eq=False)
class XGBoostEngine(Engine):
    """XGBoost grows the trees. Under any rule but Newton's step, their leaves are then set here."""

    estimator = "XGBoostRegressor"

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._width = len(np.atleast_2d(rows.start))  # trees in a round
        self._matrices = [self.matrix(each) for each in (rows, self.validation) if each]
        self._native = in_our_units(dict(settings.native), self.loss, rows.unit)
        # A user's own parameters ask for XGBoost as it comes.
        self._grower = None
        if rows.binned.binning.has_many_categories.any() and not self._native:
            self._grower = TreeGrower(rows.binned, settings.max_depth, settings.min_samples_leaf)
        self._is_built_in = "objective" in self._native or (
            self.loss.hessian_is_one and not self._grower
        )
        self._sets_leaves = settings.leaf_rule is not LeafRule.NEWTON and not self._is_built_in
        # To set a tree's leaves, we must know its sample of the rows, and so draw that ourselves.
        self._objective = self.objective(settings.subsample if self._sets_leaves else 1)
        first = self.loss.adapted(rows.target, rows.start, rows.weight)
        first = loss_of_round(first, 0, settings.learning_rate)
        self._lightest_row = lightest_hessian(first, settings.leaf_rule, rows.target, rows.start)
        self._kept_scores = [each.start.copy() for each in (rows, self.validation) if each]
        self._leaf_values: list[Floats] = []  # each tree's, by XGBoost's numbers for its nodes
        self._penalties: list[float] = []  # each round's λ
        self.booster = xgboost.Booster(self._parameters(), self._matrices)

    def _parameters(self) -> dict[str, object]:
        """Returns the parameters with which the XGBoost booster is created."""
        settings, rows = self.settings, self.rows
        n_bins = int(rows.binned.binning.n_bins.max())
        parameters: dict[str, object] = {
            "tree_method": "hist",
            "max_cat_to_onehot": 1,
            "max_cat_threshold": n_bins,
            **tree_parameters(settings),
            "subsample": 1 if self._sets_leaves else settings.subsample,
            "gamma": round(settings.min_split_gain, DECIMALS),
            "base_score": float(self.loss.link is Log),  # of no effect, but it must be valid
            "seed": int(self.rng.integers(2**31)),
            "nthread": settings.threads,
        }
        if self._is_built_in:  # which spares a trip through Python
            parameters["objective"] = OBJECTIVE_NAMES[self.loss.name]
        else:
            parameters["min_child_weight"] = self._min_child_weight(settings.min_samples_leaf)
            if np.isfinite(self.loss.longest_step) and settings.leaf_rule != LeafRule.LINE_SEARCH:
                parameters["max_delta_step"] = self.loss.longest_step
        return parameters | self._native | {"max_bin": n_bins}

    def _min_child_weight(self, rows: int) -> float:
        """Returns the `min_child_weight` that lets a leaf have as few as so many rows."""
        return round(rows * self._lightest_row * (1 - 1e-4), DECIMALS)  # XGBoost sums in float32

    def matrix(self, rows: Rows) -> xgboost.DMatrix:
        """Returns the rows as XGBoost takes them, with missing as one more category.

        Where it saw none, XGBoost would send a missing category to the same extreme in every tree.
        """
        categorical = rows.binned.binning.categorical
        types = ["c" if is_categorical else "q" for is_categorical in categorical]
        bins = np.ascontiguousarray(rows.binned.columns.T, dtype=np.float32)
        bins[(bins == MISSING) & ~categorical] = np.nan
        return xgboost.DMatrix(
            bins,
            label=rows.target.T,
            weight=rows.weight if len(rows.weight) else None,
            base_margin=rows.start.T,
            feature_types=types if "c" in types else None,  # XGBoost would check them every round
            enable_categorical=True,
            nthread=self.settings.threads,
        )

    def add_round(self) -> Loss:
        matrix, done = self._matrices[TRAINING], len(self._penalties)
        if self._is_built_in:
            self._set_penalty(self.settings.penalty(self.loss))
            self.booster.update(matrix, done)
            return self.loss

        scores = self._scores(TRAINING)
        terms = self._objective.next_round(scores)
        self._set_penalty(terms.penalty)
        hessian = terms.hessian if len(terms.hessian) else np.ones_like(scores)
        if self._grower:
            self._hide_noise_columns(self._grower, terms.negative_gradient, hessian, terms.weight)
        weight = terms.weight if len(terms.weight) else 1.0
        gradient = -weight * terms.negative_gradient
        self.booster.boost(matrix, done, grad=gradient.T, hess=(weight * hessian).T)
        if self._sets_leaves:
            self._set_leaves(terms._replace(penalty=self._penalties[-1]))
        return terms.loss

    def _set_penalty(self, automatic: float) -> None:
        """Sets XGBoost's λ for the next round, to the user's own or else to `automatic`."""
        penalty = self._native.get("reg_lambda", automatic)
        if self._penalties[-1:] != [penalty]:  # each change has XGBoost configure itself anew
            self.booster.set_param({"reg_lambda": round(penalty, DECIMALS)})
        self._penalties.append(penalty)

    def _hide_noise_columns(
        self, grower: TreeGrower, negative_gradient: Floats, hessian: Floats, weight: Floats
    ) -> None:
        """Offers this round a column with many categories only if our own tree relies on it.

        XGBoost has no parameter that keeps it from fitting their noise.
        """
        settings, has_many = self.settings, self.rows.binned.binning.has_many_categories
        offered = ~has_many
        for g, h in zip(*np.atleast_2d(negative_gradient, hessian), strict=True):
            nodes = grower.grow(g, weight, h, self._penalties[-1]).nodes
            gains = np.bincount(nodes["feature"], nodes["gain"], len(offered))
            offered[gains.argmax()] |= gains.any()
        self._matrices[TRAINING].set_info(feature_weights=1 + CERTAIN * offered)
        # XGBoost cannot rank a category that is lighter than a leaf must be.
        leaf_rows = 1 if (offered & has_many).any() else settings.min_samples_leaf
        self.booster.set_param(
            {
                "colsample_bytree": min(1.0, (offered.sum() + 0.5) / len(offered)),  # rounds down
                "gamma": round(settings.min_split_gain, DECIMALS) if offered.any() else NO_SPLIT,
                "min_child_weight": self._min_child_weight(leaf_rows),
            }
        )

    def _set_leaves(self, terms: RoundTerms) -> None:
        """Gives the newest tree its leaf values, and adds it to the scores."""
        done = len(self._leaf_values)
        tree = self.booster[done : done + 1]
        all_leaves: list[Ints] = [
            tree.predict(matrix, pred_leaf=True, validate_features=False).astype(np.uint32).ravel()
            for matrix in self._matrices
        ]
        leaves, size = all_leaves[0], int(all_leaves[0].max()) + 1
        values = self._objective.leaf_values(terms, self._kept_scores[TRAINING], leaves, size)
        self._leaf_values.append(values)
        for scores, leaves in zip(self._kept_scores, all_leaves, strict=True):
            scores += self.settings.learning_rate * values[leaves]

    def validation_scores(self) -> Floats:
        return self._scores(VALIDATION)

    def _scores(self, which: int) -> Floats:
        """Returns the scores so far of the `TRAINING` rows or the `VALIDATION` rows."""
        if self._sets_leaves:
            return self._kept_scores[which]
        if not self._penalties:  # from 3.5, XGBoost refuses to predict before its first tree
            return self._kept_scores[which].astype(np.float32).astype(float)
        matrix = self._matrices[which]
        scores = self.booster.predict(matrix, output_margin=True, validate_features=False)
        return scores.T.astype(float, order="C")

    def trees(self, rounds: int) -> Ensemble:
        binning, rate = self.rows.binned.binning, self.settings.learning_rate
        penalties = np.repeat(self._penalties[:rounds], self._width)
        return engine_trees(self.booster, binning, rate, penalties, self._leaf_values)


ENGINE = XGBoostEngine
