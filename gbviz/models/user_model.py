"""An estimator that the user already runs, and the settings that fit other losses like it."""

import json
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import xgboost
from sklearn import ensemble
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from gbviz.arrays import Floats, Ints
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.estimators import _Estimator
from gbviz.models.readers import from_lightgbm, from_sklearn
from gbviz.models.readers.from_xgboost import DEFAULT_RATE, OBJECTIVES
from gbviz.models.settings import Settings
from gbviz.models.tasks import Classification, task_for

_DEFAULTS = {"learning_rate": DEFAULT_RATE, "max_depth": 6, "min_child_weight": 1, "reg_lambda": 1}
_ALIASES = {
    "eta": "learning_rate", "lambda": "reg_lambda", "alpha": "reg_alpha",
    "min_split_loss": "gamma", "random_state": "seed",
}  # fmt: skip
_ONLY = {"booster": "gbtree", "num_parallel_tree": 1, "multi_strategy": "one_output_per_tree"}
_NOT_OF_TREES = (
    "objective", "base_score", "huber_slope", "tweedie_variance_power", "num_class",
    "scale_pos_weight", "eval_metric", "n_jobs", "nthread", "device", "verbosity",
)  # fmt: skip
_OF_SCIKIT_LEARN = (
    ensemble.GradientBoostingRegressor, ensemble.HistGradientBoostingRegressor,
    ensemble.GradientBoostingClassifier, ensemble.HistGradientBoostingClassifier,
)  # fmt: skip
_SOURCE_LINE = re.compile(r"^\[[\d:]+\] \S+:\d+: ")  # with which XGBoost starts an error
APPROXIMATE = (
    "The other losses were fitted by gbviz, with your model's rounds, learning rate and leaf size, "
    "and trees of about its size. Part of a difference may come from that, and not from the loss."
)


@dataclass(frozen=True, eq=False)
class UserModel:
    """The user's own estimator, with the gbviz settings that come closest to its parameters."""

    estimator: Any  # a copy that is not fitted
    settings: Settings
    notes: tuple[str, ...] = ()
    repeated_loss: str = ""  # the loss of ours that would only repeat it

    def predict(self, data: Dataset, weight: Floats, train: Ints, test: Ints) -> Floats:
        """Fits a copy on the `train` rows, and predicts the `test` rows as a `Model` would."""
        is_numbered = isinstance(_booster_of(self.estimator), xgboost.XGBClassifier)
        y = data.target.astype(int) if is_numbered else data.labels
        step = f"{self.estimator.steps[-1][0]}__" if isinstance(self.estimator, Pipeline) else ""
        given = {f"{step}sample_weight": weight[train]} if len(weight) else {}
        try:
            model = clone(self.estimator).fit(data.features.iloc[train], y[train], **given)
        except Exception as error:  # each library has errors of its own
            cause = _SOURCE_LINE.sub("", str(error).partition("Stack trace")[0]).strip()
            raise InputError(f"model cannot be fitted to a fold of this table: {cause}") from None
        if not data.classes:
            return np.asarray(model.predict(data.features.iloc[test]), dtype=float)
        known = np.unique(data.target[train]).astype(int)
        p = np.zeros((len(data.classes), len(test)))
        p[known] = model.predict_proba(data.features.iloc[test]).T
        return p[1] if len(p) == 2 else p


def task_of(model: Any) -> str:
    """Returns "classification" or "regression". Raises if the model is no booster that refits."""
    booster = _booster_of(model)
    known = _Estimator, xgboost.XGBRegressor, xgboost.XGBClassifier, *_OF_SCIKIT_LEARN
    if not (isinstance(booster, known) or _is_lightgbm(booster)):
        raise InputError(
            "model must be a gradient-boosting estimator of XGBoost, LightGBM, scikit-learn or "
            f"gbviz, not a {type(booster).__name__}. A bare booster or a file cannot be refitted."
        )
    return "classification" if is_classifier(booster) else "regression"


def user_model_of(model: Any, data: Dataset, seed: int | None) -> UserModel:
    """Returns the user's estimator, pipeline or search, prepared for cross-validation.

    `seed` serves a model that leaves its own to chance.
    """
    model = getattr(model, "best_estimator_", model)
    booster = _booster_of(model)
    if isinstance(booster, _Estimator):
        user_model = _of_ours(booster, data, seed)
    elif isinstance(booster, xgboost.XGBModel):
        user_model = _of_xgboost(booster, data)
    else:
        user_model = _of_another_library(booster, data, seed)
    if user_model.settings.loss == "quantile" and user_model.settings.quantile != 0.5:
        raise InputError("model predicts a quantile, and the verdict scores the typical value.")
    if not isinstance(model, Pipeline):
        return user_model
    pipeline = Pipeline([*clone(model).steps[:-1], (model.steps[-1][0], user_model.estimator)])
    note = "The other losses were fitted to the table as it is, without your pipeline's steps."
    return replace(
        user_model, estimator=pipeline, notes=(*user_model.notes, note), repeated_loss=""
    )


def _booster_of(model: Any) -> Any:
    """Returns the estimator at the end of a fitted search or a pipeline."""
    model = getattr(model, "best_estimator_", model)
    return model[-1] if isinstance(model, Pipeline) else model


def _is_lightgbm(model: Any) -> bool:
    """Whether a model is LightGBM's. It goes by name, since LightGBM need not be installed."""
    return any(kind.__name__ in ("LGBMRegressor", "LGBMClassifier") for kind in type(model).__mro__)


def _of_another_library(model: Any, data: Dataset, seed: int | None) -> UserModel:
    """Prepares a LightGBM or scikit-learn estimator, with gbviz settings that approximate it."""
    given, copy = model.get_params(), clone(model)
    if given["random_state"] is None:
        copy.set_params(random_state=seed)
    if _is_lightgbm(model):
        copy.set_params(n_jobs=1, verbose=-1, early_stopping_round=0)
        loss = from_lightgbm.OBJECTIVES.get(str(given["objective"]))
        rounds = getattr(model, "best_iteration_", 0) or given["n_estimators"]
        copy.set_params(n_estimators=rounds)
        leaves, leaf_size = given["num_leaves"], given["min_child_samples"]
    else:
        loss = from_sklearn.OBJECTIVES.get(str(given["loss"]))
        rounds = given.get("n_estimators") or given["max_iter"]
        rounds = getattr(model, "n_iter_", getattr(model, "n_estimators_", rounds))
        leaves, leaf_size = given["max_leaf_nodes"], given["min_samples_leaf"]
    depths = [given["max_depth"], leaves and math.ceil(math.log2(leaves))]
    task = task_for(data.classes)
    if isinstance(task, Classification):
        balanced = "balanced" if given.get("is_unbalance") else None
        task = task.with_weights(given.get("class_weight") or balanced)
        if len(data.classes) == 2 and given.get("scale_pos_weight", 1) != 1:
            task = Classification(data.classes, (1.0, given["scale_pos_weight"]))
    settings = Settings(
        task=task,
        loss=loss if loss in task.losses else task.baseline,
        quantile=(given.get("quantile") or given.get("alpha", 0.9)) if loss == "quantile" else 0.5,
        n_estimators=rounds,
        learning_rate=given["learning_rate"],
        max_depth=min((depth for depth in depths if depth and depth > 0), default=None),
        min_samples_leaf=max(1, math.ceil(leaf_size * len(data)) if leaf_size < 1 else leaf_size),
        random_state=seed,
    )
    return UserModel(copy, settings, (APPROXIMATE,))


def _of_ours(model: Any, data: Dataset, seed: int | None) -> UserModel:
    """Prepares one of gbviz's own estimators, whose settings carry over exactly."""
    copy = clone(model).set_params(n_jobs=1)
    if copy.random_state is None:
        copy.random_state = seed
    task = task_for(data.classes)
    if isinstance(task, Classification):
        task = task.with_weights(copy.class_weight)
    return UserModel(copy, clone(copy)._settings(task), repeated_loss=copy.loss)


def _of_xgboost(model: Any, data: Dataset) -> UserModel:
    """Prepares an XGBoost estimator, with settings that pass its tree parameters on."""
    given = {_ALIASES.get(k, k): v for k, v in model.get_xgb_params().items() if v is not None}
    given = {k: v.item() if isinstance(v, np.generic) else v for k, v in given.items()}
    _check_supported(model, given)
    rounds, notes = model.get_num_boosting_rounds(), []
    if model.__sklearn_is_fitted__():
        rounds = getattr(model, "best_iteration", model.get_booster().num_boosted_rounds() - 1) + 1
    if model.early_stopping_rounds or model.callbacks:
        notes.append(f"Early stopping and callbacks were off: every fit ran for {rounds} rounds.")
    if "base_score" in given:  # which loading sets
        notes.append(
            "Other losses start from their own base_score. If the model comes from a file, it has "
            "lost its depth, rate and other settings, and XGBoost's defaults stood in for them."
        )
    copy = clone(model).set_params(n_jobs=1, early_stopping_rounds=None, callbacks=None)
    task = task_for(data.classes)
    if len(data.classes) == 2 and given.get("scale_pos_weight", 1) != 1:
        task = Classification(data.classes, (1.0, given["scale_pos_weight"]))

    native = _tree_parameters(given, list(data.features.columns))
    loss = OBJECTIVES.get(given.get("objective", ""))
    settings = Settings(
        engine="xgboost",
        task=task,
        loss=loss if loss in task.losses else task.baseline,
        quantile=float(np.max(native.pop("quantile_alpha", 0.5))),
        power=given.get("tweedie_variance_power", Settings.power),
        n_estimators=rounds,
        learning_rate=native["learning_rate"],
        max_depth=native["max_depth"] or None,
        max_bins=None if given.get("tree_method") == "exact" else given.get("max_bin", 255),
        native=tuple((k, v) for k, v in native.items() if k != "seed" or isinstance(v, int)),
    )
    same = "" if loss == "pseudo_huber" else loss or ""  # ours finds δ for itself
    return UserModel(copy.set_params(n_estimators=rounds), settings, tuple(notes), same)


def _check_supported(model: Any, given: dict[str, Any]) -> None:
    """Raises if an XGBoost estimator has a parameter under which we cannot fit other losses."""
    is_set = {name: given.get(name, only) != only for name, only in _ONLY.items()} | {
        "missing": model.missing is not None and not np.isnan(model.missing),
        "feature_weights": model.feature_weights is not None,
        "feature_types": "c" in (model.feature_types or ()) and model.base_score is None,
    }
    if refused := [name for name in is_set if is_set[name]]:
        raise InputError(f"Other losses cannot be fitted with the model's {refused[0]}. Unset it.")


def _category_defaults() -> dict[str, int]:
    """Returns how the installed XGBoost splits categories unless told, which differs by version."""
    booster = xgboost.train({"nthread": 1}, xgboost.DMatrix(np.zeros((1, 1)), [0], nthread=1), 0)
    used = json.loads(booster.save_config())["learner"]["gradient_booster"]["tree_train_param"]
    return {name: int(used[name]) for name in ("max_cat_to_onehot", "max_cat_threshold")}


def _tree_parameters(given: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Returns the parameters of an XGBoost estimator that shape its trees.

    Features in constraints go by position, since the engine gives XGBoost no names.
    """
    native: dict[str, Any] = _DEFAULTS | _category_defaults()
    native |= {k: v for k, v in given.items() if k not in (*_NOT_OF_TREES, *_ONLY)}
    if isinstance(signs := native.get("monotone_constraints"), dict):
        native["monotone_constraints"] = tuple(signs.get(name, 0) for name in names)
    if not isinstance(groups := native.get("interaction_constraints", ""), str):
        places = [[at for at, name in enumerate(names) if name in group] for group in groups]
        native["interaction_constraints"] = json.dumps(places)
    return native
