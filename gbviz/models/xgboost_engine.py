"""Running real XGBoost on our losses.

XGBoost is given bin numbers rather than the features themselves. It holds features as float32,
which cannot tell 20240311 from 20240312, and it refuses some column names.
"""

import json
from dataclasses import dataclass

import numpy as np
import xgboost

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.balance import Balance
from gbviz.core.boosting import loss_of_round, tree_terms
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING
from gbviz.core.links import Log
from gbviz.core.losses import LeafRule, Loss
from gbviz.core.tree import TreeGrower
from gbviz.models.engine import Engine, Rows
from gbviz.models.objective import DECIMALS, in_our_units, lightest_hessian, tree_parameters
from gbviz.models.readers.from_xgboost import _trees as read_trees

NO_SPLIT = 1e30  # a γ that no gain reaches
CERTAIN = 1e9  # the feature weight with which XGBoost's sample of columns always holds a column


@dataclass(eq=False)
class XGBoostEngine(Engine):
    """XGBoost grows the trees. Under any rule but Newton's step, their leaves are then set here."""

    estimator = "XGBoostRegressor"

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._width = len(np.atleast_2d(rows.start))  # trees in a round
        self._matrices = [self.matrix(each) for each in (rows, self.watched) if each]
        self._native = in_our_units(dict(settings.native), self.loss, rows.unit)
        # A user's own parameters ask for XGBoost as it comes.
        self._grower = None
        if rows.binned.binning.has_many_categories.any() and not self._native:
            self._grower = TreeGrower(rows.binned, settings.max_depth, settings.min_samples_leaf)
        self._is_built_in = "objective" in self._native or (
            self.loss.xgboost_matches and not self._grower
        )
        self._sets_leaves = settings.leaf_rule is not LeafRule.NEWTON and not self._is_built_in
        self._balance = None
        if settings.leaf_rule is LeafRule.BALANCED_NEWTON:
            self._balance = Balance(
                rows.target, rows.weight, rows.start, settings.learning_rate, self.loss.longest_step
            )
        self._chosen = self.loss.adapted(rows.target, rows.start, rows.weight)
        first = loss_of_round(self._chosen, 0, settings.learning_rate)
        self._lightest_row = lightest_hessian(first, settings.leaf_rule, rows.target, rows.start)
        self._own_scores = [each.start.copy() for each in (rows, self.watched) if each]
        self._leaf_values: list[Floats] = []  # each tree's, by XGBoost's numbers for its nodes
        self._penalties: list[float] = []  # each round's λ
        self.booster = xgboost.Booster(self._parameters(), self._matrices)

    def _parameters(self) -> dict[str, object]:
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
            parameters["objective"] = self.loss.xgboost_name
        else:
            parameters["min_child_weight"] = self._min_child_weight(settings.min_samples_leaf)
            if np.isfinite(self.loss.longest_step) and settings.leaf_rule != LeafRule.LINE_SEARCH:
                parameters["max_delta_step"] = self.loss.longest_step
        return parameters | self._native | {"max_bin": n_bins}

    def _min_child_weight(self, rows: int) -> float:
        return round(rows * self._lightest_row * (1 - 1e-4), DECIMALS)  # XGBoost sums in float32

    def matrix(self, rows: Rows) -> xgboost.DMatrix:
        """A missing category is one more category, as on our engine.

        Where it saw none, XGBoost would send it to the same extreme in every tree.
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
        settings, rows = self.settings, self.rows
        matrix, done = self._matrices[0], len(self._penalties)
        if self._is_built_in:
            self._set_penalty()
            self.booster.update(matrix, done)
            return self.loss

        scores = self._scores(0)
        self._chosen = self._chosen.adapted(rows.target, scores, rows.weight)
        self.loss = loss_of_round(self._chosen, done, settings.learning_rate)
        self._set_penalty()
        negative_gradient, given = tree_terms(self.loss, settings.leaf_rule, rows.target, scores)
        hessian = np.ones_like(scores) if given is None else given
        weight = rows.weight
        if self._sets_leaves:  # which needs to know the sample
            weight = weights.subsampled(weight, len(scores), settings.subsample, self.rng)
        if self._grower:
            self._hide_noise_columns(self._grower, negative_gradient, hessian, weight)
        factor = weight if len(weight) else 1.0
        self.booster.boost(
            matrix, done, grad=-(factor * negative_gradient).T, hess=(factor * hessian).T
        )
        if self._sets_leaves:
            self._set_leaves(negative_gradient, hessian, weight)
        return self.loss

    def _set_penalty(self) -> None:
        penalty = self._native.get("reg_lambda", self.settings.penalty(self.loss))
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
        self._matrices[0].set_info(feature_weights=1 + CERTAIN * offered)
        # XGBoost cannot rank a category that is lighter than a leaf must be.
        leaf_rows = 1 if (offered & has_many).any() else settings.min_samples_leaf
        self.booster.set_param(
            {
                "colsample_bytree": min(1.0, (offered.sum() + 0.5) / len(offered)),  # rounds down
                "gamma": round(settings.min_split_gain, DECIMALS) if offered.any() else NO_SPLIT,
                "min_child_weight": self._min_child_weight(leaf_rows),
            }
        )

    def _set_leaves(self, negative_gradient: Floats, hessian: Floats, weight: Floats) -> None:
        """Gives the newest tree its leaf values, and adds it to the scores."""
        loss, penalty, done = self.loss, self._penalties[-1], len(self._leaf_values)
        tree = self.booster[done : done + 1]
        all_leaves: list[Ints] = [
            tree.predict(matrix, pred_leaf=True, validate_features=False).astype(np.uint32).ravel()
            for matrix in self._matrices
        ]
        leaves, size = all_leaves[0], int(all_leaves[0].max()) + 1
        if self._balance:
            values = self._balance.leaf_values(
                negative_gradient, hessian, weight, leaves, size, penalty
            )
        else:
            values = loss.leaf_minima(self.rows.target, self._own_scores[0], weight, leaves, size)
            rows = np.bincount(leaves, weights.counts(weight, len(leaves)), size)
            values *= rows / np.where(rows > 0, rows + penalty, 1)
        self._leaf_values.append(values)
        for scores, leaves in zip(self._own_scores, all_leaves, strict=True):
            scores += self.settings.learning_rate * values[leaves]

    def watched_scores(self) -> Floats:
        return self._scores(1)

    def _scores(self, which: int) -> Floats:
        """The scores so far of the training rows (0) or of the watched rows (1)."""
        if self._sets_leaves:
            return self._own_scores[which]
        if not self._penalties:  # from 3.5, XGBoost refuses to predict before its first tree
            return self._own_scores[which].astype(np.float32).astype(float)
        matrix = self._matrices[which]
        scores = self.booster.predict(matrix, output_margin=True, validate_features=False)
        return scores.T.astype(float, order="C")

    def trees(self, rounds: int) -> Ensemble:
        binning, rate = self.rows.binned.binning, self.settings.learning_rate
        penalties = np.repeat(self._penalties[:rounds], self._width)
        model = json.loads(self.booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
        trees = read_trees(model["trees"][: len(penalties)])
        cut = np.clip(np.nan_to_num(trees.threshold), 0, binning.n_bins[trees.feature] - 1)
        bins, sets = np.arange(binning.n_bins[binning.categorical].max(initial=0)), {}
        for index in trees.sets:
            goes_left = trees.goes_left(index, bins)
            trees.missing_left[index], sets[index] = goes_left[MISSING], goes_left[MISSING + 1 :]
        layout = np.arange(len(penalties)), cut.astype(np.int64), sets, rate

        ensemble = trees.laid_out(*layout)
        nodes, penalties = ensemble.nodes, penalties.repeat(np.diff(ensemble.roots))
        nodes["total"] = nodes["value"] * (nodes["curvature"] + penalties)
        if self._sets_leaves:
            for root, values in zip(trees.roots, self._leaf_values, strict=False):
                trees.value[root : root + len(values)] = rate * values
            nodes["value"] = trees.laid_out(*layout).nodes["value"]
        return ensemble


ENGINE = XGBoostEngine
