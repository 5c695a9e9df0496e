"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pprint import pformat
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader
from pandas.api.types import infer_dtype

from gbviz.core.balance import LARGEST_SHARE
from gbviz.core.categories import FEW_CATEGORIES
from gbviz.core.links import Log
from gbviz.core.losses import LeafRule, Loss
from gbviz.core.losses.residual import NARROWING_PER_SHARE, OUTLYING, PENALTY_PER_SHARE
from gbviz.core.objective import WARM_UP_DELTA, loss_of_round
from gbviz.core.weights import MAD_TO_SD
from gbviz.models import xgboost_parameters
from gbviz.models.encoding import Column
from gbviz.models.engine import engine_named
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import Classification, Regression
from gbviz.studies.inputs import other_arguments, tree_arguments
from gbviz.studies.verdict.ranges import Range

LEAST_GAIN = 1e-4  # of a usual row; XGBoost makes no split that gains under 1e-6
LEAST_USE = 0.1  # of the trees; a column of noise gets into fewer by chance
_TEMPLATES = Environment(loader=PackageLoader(__package__, ""), trim_blocks=True)
_TEMPLATES.filters.update(literal=repr, wrapped=partial(pformat, compact=True))
_TEMPLATES.globals.update(
    MAD_TO_SD=MAD_TO_SD,
    LARGEST_SHARE=LARGEST_SHARE,
    WARM_UP_DELTA=WARM_UP_DELTA,
    STEP_HESSIAN_CODE=xgboost_parameters.STEP_HESSIAN_CODE,
)
_TEMPLATES.globals.update(
    NARROWING_PER_SHARE=NARROWING_PER_SHARE, OUTLYING=OUTLYING, PENALTY_PER_SHARE=PENALTY_PER_SHARE
)


def noise_columns(settings: Settings, examples: Examples) -> tuple[str, ...]:
    """The columns with many categories that a fit hardly uses. Plain XGBoost would overfit them."""
    columns = examples.encoder.columns
    if settings.native or all(len(column.categories) <= FEW_CATEGORIES for column in columns):
        return ()
    trees = Fit(replace(settings, engine="gbviz"), examples).model().trees
    uses = np.zeros(len(columns))
    for nodes in (trees[index].nodes for index in range(len(trees))):
        uses[nodes["feature"][nodes["left"] > 0]] += 1
    names = tuple(
        column.name
        for column, count in zip(columns, uses, strict=True)
        if len(column.categories) > FEW_CATEGORIES and count < LEAST_USE * len(trees)
    )
    return names if len(names) < len(columns) else ()


class SuspectSearch(NamedTuple):
    """What the printed code needs to find the mistakes again, and leave them out."""

    settings: Settings
    names: list[str]  # of the columns that it saw

    @property
    def arguments(self) -> dict[str, Any]:
        """The keyword arguments of the printed call of `find_suspects`."""
        settings = self.settings
        return tree_arguments(settings) | {
            "task": settings.task.name,
            "engine": settings.engine,
            "random_state": settings.random_state,
        }


class XGBoostObjective(NamedTuple):
    """What stands for a loss in plain XGBoost."""

    parameters: dict[str, Any]
    is_custom: bool  # whether the code must also define the gradient and Hessian


@dataclass(frozen=True)
class Recipe(ABC):
    """Prints the code that trains one model. Each kind of target has a subclass and a template."""

    settings: Settings
    columns: Sequence[Column]
    delta: float = 1.0  # δ at the last round
    penalty: float = 1.0  # λ at the last round
    unit: float = 1.0  # what gbviz divides the labels by
    left_out: tuple[int, ...] = ()  # the positions of the rows that it does not train on
    row_count: int = 0  # of the table, with those
    search: SuspectSearch | None = None  # if those are the mistakes, which the code finds again
    log_target: bool = False
    interval: Range | None = None
    is_weighted: bool = False  # by `sample_weight`
    noise_columns: tuple[str, ...] = ()  # which plain XGBoost must not see

    def gbviz_code(self) -> str:
        """Code that fits a gbviz estimator as `model`, and defines `predict(X)` and the like."""
        settings, task = self.settings, self.settings.task
        if settings.native:  # which gbviz's estimators do not take
            return "# Only `xgboost_code` can keep all of your model's settings.\n"
        loss = settings.make_loss()
        names = ["loss", *loss.takes, *(["delta"] if loss.uses_delta else []), "n_estimators"]
        if settings.subsample < 1 or settings.n_iter_no_change:
            names.append("random_state")
        given = {name: getattr(settings, name) for name in names}
        given |= tree_arguments(settings) | other_arguments(settings)
        if task.class_weight_argument:
            given["class_weight"] = task.class_weight_argument
        return self._render(estimator=engine_named(settings.engine).estimator, arguments=given)

    def xgboost_code(self) -> str:
        """Code that trains a plain XGBoost `booster`, and defines the same functions."""
        settings = self.settings
        loss = settings.make_loss()
        gradient, hessian = xgboost_parameters.term_units(loss, self.unit)
        trees = dict(settings.native) or xgboost_parameters.rescaled(
            self._trees(), gradient, hessian
        )
        # From XGBoost 3.4, absolute error's gains shrink with the unit too.
        least = gradient if loss.link is Log else min(gradient, self.unit)
        gain = max(least * least / hessian, 1e-30)
        weight_factor = float(f"{1 / gain:.0e}") if gain < LEAST_GAIN else 1.0
        objective = self._objective(loss)
        trees = objective.parameters | xgboost_parameters.rescaled(
            trees, weight_factor, weight_factor
        )
        columns = [column for column in self.columns if column.name not in self.noise_columns]
        has_many = any(len(column.categories) > FEW_CATEGORIES for column in columns)
        return replace(self, columns=columns)._render(
            parameters=trees,
            weight_factor=weight_factor,
            loss=loss,
            # XGBoost cannot rank a category that is lighter than a leaf must be.
            leaf_rows=1 if has_many else settings.min_samples_leaf,
            warm_up=sum(
                loss_of_round(loss, done, settings.learning_rate) is not loss
                for done in range(settings.n_estimators)
            ),
            is_balanced=settings.leaf_rule is LeafRule.BALANCED_NEWTON and not settings.native,
            for_xgboost=True,
            is_custom=objective.is_custom,
        )

    def _trees(self) -> dict[str, Any]:
        """Our settings under XGBoost's names."""
        settings = self.settings
        return xgboost_parameters.tree_parameters(settings) | {
            "max_cat_to_onehot": 1,
            "max_cat_threshold": max(64, *(len(column.categories) for column in self.columns)),
            "gamma": settings.min_split_gain,
            "subsample": settings.subsample,
            "reg_lambda": other_arguments(settings).get("l2_regularization", self._usual_lambda()),
        }

    def _render(self, **values: Any) -> str:
        """Fills in the task's template with this recipe's fields and these values."""
        columns, task = self.columns, self.settings.task
        names, kinds = [c.name for c in columns], sorted({c.kind for c in columns})
        return _TEMPLATES.get_template(f"recipe_{task.name}.py.jinja").render(
            vars(self) | values,
            names=names,
            names_by_kind={kind: [c.name for c in columns if c.kind == kind] for kind in kinds},
            integer_categories=[c.name for c in columns if infer_dtype(c.categories) == "integer"],
            has_refused_characters=set("[]<") & set("".join(names)),  # XGBoost refuses these
            task=task,
            spellings={
                " ".join(c.split()).casefold(): c for c in task.classes if isinstance(c, str)
            },
        )

    @abstractmethod
    def _objective(self, loss: Loss) -> XGBoostObjective:
        """How plain XGBoost is told to minimise this loss."""

    @abstractmethod
    def _usual_lambda(self) -> float:
        """XGBoost's `reg_lambda`, unless the settings give one."""


class RegressionRecipe(Recipe):
    """The code for a target of amounts."""

    def _objective(self, loss: Loss) -> XGBoostObjective:
        """XGBoost's objective parameters for the loss, and whether it needs custom code."""
        if self.log_target:  # gamma only for its link, so that the booster predicts exp(score)
            link = {"objective": xgboost_parameters.OBJECTIVE_NAMES["gamma"]}
            return XGBoostObjective(link, is_custom=True)
        built_in = xgboost_parameters.built_in_objective(loss)
        return XGBoostObjective(built_in, is_custom=not built_in)

    def _usual_lambda(self) -> float:
        """XGBoost's `reg_lambda` if the settings give none: its own default of 1."""
        return 1


class ClassificationRecipe(Recipe):
    """The code for a target of classes."""

    def _objective(self, loss: Loss) -> XGBoostObjective:
        """XGBoost's logistic or softmax parameters, and whether the loss needs custom code."""
        task = self.settings.task
        if len(task.classes) == 2:
            link = {"objective": "binary:logistic"}
            return XGBoostObjective(link, is_custom=loss.name != task.baseline)
        softmax = {"objective": "multi:softprob", "num_class": len(task.classes)}
        return XGBoostObjective(softmax, is_custom=True)

    def _usual_lambda(self) -> float:
        """XGBoost's `reg_lambda` if the settings give none: our penalty, rounded."""
        return round(self.penalty, 1)


RECIPES: dict[str, type[RegressionRecipe] | type[ClassificationRecipe]] = {
    Regression.name: RegressionRecipe,
    Classification.name: ClassificationRecipe,
}
