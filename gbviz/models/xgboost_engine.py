"""Running real XGBoost on our losses. Each of the three classes does more of its work for it.

XGBoost is given bin numbers rather than the features themselves. It holds features as float32,
which cannot tell 20240311 from 20240312, and it refuses some column names.
"""

from dataclasses import dataclass

import numpy as np
import xgboost

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.ensemble import Ensemble
from gbviz.core.kernels import MISSING
from gbviz.core.links import Log
from gbviz.core.losses import LeafRule, Loss
from gbviz.core.objective import RoundTerms, loss_of_round
from gbviz.core.tree import TreeGrower
from gbviz.models.engine import Engine, Rows
from gbviz.models.settings import Settings
from gbviz.models.xgboost_parameters import (
    DECIMALS,
    OBJECTIVE_NAMES,
    built_in_objective,
    in_our_units,
    lightest_hessian,
    row_hessian,
    tree_parameters,
)
from gbviz.models.xgboost_trees import Leaves, engine_trees

NO_SPLIT = 1e30  # a γ that no gain reaches
CERTAIN = 1e9  # the feature weight with which XGBoost's sample of columns always holds a column
TRAINING, VALIDATION = 0, 1  # their places in the engine's lists of matrices and scores


@dataclass(eq=False)
class XGBoostEngine(Engine):
    """XGBoost with a built-in objective, which spares a trip through Python in every round."""

    estimator = "XGBoostRegressor"

    @classmethod
    def variant(cls, settings: Settings, rows: Rows, loss: Loss) -> type[Engine]:
        """Returns the class that leaves XGBoost as much of this fit as it can do."""
        # A user's own parameters ask for XGBoost as it comes.
        if settings.native and built_in_objective(loss):
            return XGBoostEngine
        if loss.hessian_is_one and not rows.binned.binning.has_many_categories.any():
            return XGBoostEngine
        # XGBoost keeps no G, and a step that has been cut no longer tells it.
        if settings.leaf_rule is LeafRule.NEWTON and loss.longest_step == np.inf:
            return CustomObjectiveEngine
        return CustomLeavesEngine

    def __post_init__(self) -> None:
        rows = self.rows
        self._matrices = [self.matrix(each) for each in (rows, self.validation) if each]
        self._native = in_our_units(dict(self.settings.native), self.loss, rows.unit)
        self._penalties: list[float] = []  # each round's λ
        n_bins = int(rows.binned.binning.n_bins.max())
        parameters = {
            "tree_method": "hist",
            "max_cat_to_onehot": 1,
            "max_cat_threshold": n_bins,
            **tree_parameters(self.settings),
            "subsample": self.settings.subsample,
            "gamma": round(self.settings.min_split_gain, DECIMALS),
            "base_score": float(self.loss.link is Log),  # of no effect, but it must be valid
            "seed": int(self.rng.integers(2**31)),
            "nthread": self.settings.threads,
            **self._objective_parameters(),
            **self._native,
            "max_bin": n_bins,
        }
        self.booster = xgboost.Booster(parameters, self._matrices)

    def _objective_parameters(self) -> dict[str, object]:
        """Returns the parameters that depend on who computes the gradients and the leaves."""
        return {"objective": OBJECTIVE_NAMES[self.loss.name]}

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
        """Has XGBoost grow one round, and returns the loss used."""
        done = len(self._penalties)
        self._set_penalty(self.settings.penalty(self.loss))
        self.booster.update(self._matrices[TRAINING], done)
        return self.loss

    def _set_penalty(self, automatic: float) -> None:
        """Sets XGBoost's λ for the next round, to the user's own or else to `automatic`."""
        penalty = self._native.get("reg_lambda", automatic)
        if self._penalties[-1:] != [penalty]:  # each change has XGBoost configure itself anew
            self.booster.set_param({"reg_lambda": round(penalty, DECIMALS)})
        self._penalties.append(penalty)

    def validation_scores(self) -> Floats:
        """The validation rows' raw scores after the rounds so far."""
        return self._scores(VALIDATION)

    def _scores(self, which: int) -> Floats:
        """Returns the scores so far of the `TRAINING` rows or the `VALIDATION` rows."""
        matrix = self._matrices[which]
        if self._penalties:
            scores = self.booster.predict(matrix, output_margin=True, validate_features=False)
            return scores.T.astype(float, order="C")
        # From 3.5, XGBoost refuses to predict before its first tree. Only training asks so early.
        return self.rows.start.astype(np.float32).astype(float)

    def trees(self, rounds: int) -> Ensemble:
        """Converts XGBoost's trees of the first `rounds` rounds to our own ensemble."""
        binning, rate = self.rows.binned.binning, self.settings.learning_rate
        penalties = np.repeat(self._penalties[:rounds], len(np.atleast_2d(self.rows.start)))
        return engine_trees(self.booster, binning, rate, penalties, self._custom_leaves())

    def _custom_leaves(self) -> list[Leaves]:
        """Returns the leaves that replace those of XGBoost's trees, if any do."""
        return []


class CustomObjectiveEngine(XGBoostEngine):
    """XGBoost grows its trees on our gradients and Hessians."""

    def __post_init__(self) -> None:
        settings, rows = self.settings, self.rows
        self._objective = self.objective(subsample=1)
        first = self.loss.adapted(rows.target, rows.start, rows.weight)
        first = loss_of_round(first, 0, settings.learning_rate)
        self._lightest_row = lightest_hessian(first, settings.leaf_rule, rows.target, rows.start)
        self._grower = None
        if rows.binned.binning.has_many_categories.any() and not settings.native:
            self._grower = TreeGrower(rows.binned, settings.max_depth, settings.min_samples_leaf)
        super().__post_init__()

    def _objective_parameters(self) -> dict[str, object]:
        return {"min_child_weight": self._min_child_weight(self.settings.min_samples_leaf)}

    def _min_child_weight(self, rows: int) -> float:
        """Returns the `min_child_weight` that lets a leaf have as few as so many rows."""
        return round(rows * self._lightest_row * (1 - 1e-4), DECIMALS)  # XGBoost sums in float32

    def add_round(self) -> Loss:
        return self._grow().loss

    def _grow(self) -> RoundTerms:
        """Has XGBoost grow one round's trees, and returns what they grew on."""
        done, scores = len(self._penalties), self._scores(TRAINING)
        terms = self._objective.next_round(scores)
        self._set_penalty(terms.penalty)
        lightest = row_hessian(terms.loss, self._lightest_row)
        if lightest != self._lightest_row and not self._native:
            self._lightest_row = lightest
            self.booster.set_param(self._objective_parameters())
        hessian = terms.hessian if len(terms.hessian) else np.ones_like(scores)
        if self._grower:
            self._hide_noise_columns(self._grower, terms.negative_gradient, hessian, terms.weight)
        weight = terms.weight if len(terms.weight) else 1.0
        gradient, hessian = -weight * terms.negative_gradient, weight * hessian
        self.booster.boost(self._matrices[TRAINING], done, grad=gradient.T, hess=hessian.T)
        return terms._replace(penalty=self._penalties[-1])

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


class CustomLeavesEngine(CustomObjectiveEngine):
    """XGBoost chooses the splits. The leaves and the scores are computed here."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # To set a tree's leaves, we must know its sample of the rows, and so draw that ourselves.
        self._objective.subsample = self.settings.subsample
        self._kept_scores = [each.start.copy() for each in (self.rows, self.validation) if each]
        self._leaves: list[Leaves] = []

    def _objective_parameters(self) -> dict[str, object]:
        parameters = super()._objective_parameters() | {"subsample": 1}
        if self.settings.leaf_rule is not LeafRule.LINE_SEARCH:
            parameters["max_delta_step"] = self.loss.longest_step
        return parameters

    def add_round(self) -> Loss:
        terms, done = self._grow(), len(self._leaves)
        tree = self.booster[done : done + 1]
        all_leaves: list[Ints] = [
            tree.predict(matrix, pred_leaf=True, validate_features=False).astype(np.uint32).ravel()
            for matrix in self._matrices
        ]
        leaves, size = all_leaves[TRAINING], int(all_leaves[TRAINING].max()) + 1
        values = self._objective.leaf_values(terms, self._kept_scores[TRAINING], leaves, size)
        G = weights.sums(terms.negative_gradient, terms.weight, leaves, size)
        self._leaves.append(Leaves(values, G))
        for scores, leaves in zip(self._kept_scores, all_leaves, strict=True):
            scores += self.settings.learning_rate * values[leaves]
        return terms.loss

    def _scores(self, which: int) -> Floats:
        return self._kept_scores[which]

    def _custom_leaves(self) -> list[Leaves]:
        return self._leaves


ENGINE = XGBoostEngine
