"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pprint import pformat
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader
from pandas.api.types import infer_dtype

from gbviz.core.links import Log
from gbviz.core.losses import Gamma
from gbviz.core.weights import MAD_TO_SD
from gbviz.models import objective
from gbviz.models.encoding import Column
from gbviz.models.engine import engine_named
from gbviz.models.settings import Settings
from gbviz.studies.inputs import other_arguments, tree_arguments
from gbviz.studies.verdict.ranges import Range

LEAST_GAIN = 1e-4  # of a usual row; XGBoost makes no split that gains under 1e-6
_TEMPLATES = Environment(loader=PackageLoader(__package__, ""), trim_blocks=True)
_TEMPLATES.filters.update(literal=repr, wrapped=partial(pformat, compact=True))
_TEMPLATES.globals.update(MAD_TO_SD=MAD_TO_SD, LEAST_STIFFNESS=objective.LEAST_STIFFNESS)


class Search(NamedTuple):
    """How to find the mistakes again."""

    settings: Settings
    names: list[str]  # of the columns that it saw
    cleaned_rows: int  # how many are left without them

    @property
    def arguments(self) -> dict[str, Any]:
        """For `find_suspects`."""
        settings = self.settings
        task = "classification" if settings.task.classes else "regression"
        rest = {"task": task, "engine": settings.engine, "random_state": settings.random_state}
        return tree_arguments(settings) | rest


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    columns: Sequence[Column]
    ends_at: float = 1.0  # δ, or λ for classes
    unit: float = 1.0  # what gbviz divides the labels by
    search: Search | None = None  # if it leaves the mistakes out
    log_target: bool = False
    interval: Range | None = None
    is_weighted: bool = False  # by `sample_weight`

    def gbviz_code(self) -> str:
        """Defines `model`, `predict(X)`, and `predict_proba(X)` or `predict_range(X)`."""
        settings, task = self.settings, self.settings.task
        if settings.native:  # which gbviz's estimators do not take
            return "# Only `xgboost_code` can keep all of your model's settings.\n"
        loss = settings.make_loss()
        names = ["loss", *loss.takes, *(["delta"] if loss.uses_delta else []), "n_estimators"]
        if settings.subsample < 1 or settings.n_iter_no_change:
            names.append("random_state")
        given = {name: getattr(settings, name) for name in names}
        given |= tree_arguments(settings) | other_arguments(settings)
        if own := getattr(task, "class_weight", None):
            labelled = dict(zip(task.classes, own, strict=False))
            given["class_weight"] = own if own == "balanced" else labelled
        return self._render(estimator=engine_named(settings.engine).estimator, arguments=given)

    def xgboost_code(self) -> str:
        """Defines the same functions, and a `booster` that needs no other code."""
        settings, count = self.settings, len(self.settings.task.classes)
        loss = settings.make_loss()
        gradient, hessian = objective.term_units(loss, self.unit)
        trees = dict(settings.native) or objective.rescaled(self._trees(), gradient, hessian)
        # From XGBoost 3.4, absolute error's gains shrink with the unit too.
        least = gradient if loss.link is Log else min(gradient, self.unit)
        gain = max(least * least / hessian, 1e-30)
        heft = float(f"{1 / gain:.0e}") if gain < LEAST_GAIN else 1.0
        own = {} if self.log_target else objective.own_objective(loss)
        is_custom = not (own or (count == 2 and loss.name == settings.task.baseline))
        if count:
            several = {"objective": "multi:softprob", "num_class": count}
            own = several if count > 2 else {"objective": "binary:logistic"}
        if self.log_target:  # only for its link, so that the booster predicts exp(score)
            own = {"objective": Gamma.xgboost_name}
        trees = own | objective.rescaled(trees, heft, heft)
        return self._render(parameters=trees, heft=heft, loss=loss, plain=True, is_custom=is_custom)

    def _trees(self) -> dict[str, Any]:
        """Our settings under XGBoost's names."""
        settings = self.settings
        penalty = round(self.ends_at, 1) if settings.task.classes else 1
        return objective.tree_parameters(settings) | {
            "max_cat_to_onehot": 1,
            "gamma": settings.min_split_gain,
            "subsample": settings.subsample,
            "reg_lambda": other_arguments(settings).get("l2_regularization", penalty),
        }

    def _render(self, **values: Any) -> str:
        columns, task = self.columns, self.settings.task
        names, kinds = [c.name for c in columns], sorted({c.kind for c in columns})
        return _TEMPLATES.get_template("recipes.py.jinja").render(
            vars(self) | values,
            names=names,
            named={kind: [c.name for c in columns if c.kind == kind] for kind in kinds},
            whole=[c.name for c in columns if infer_dtype(c.categories) == "integer"],
            is_odd=set("[]<") & set("".join(names)),  # XGBoost refuses these
            count=len(task.classes),
            by_class=getattr(task, "class_weight", None),
        )
