"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from collections.abc import Sequence
from dataclasses import dataclass
from pprint import pformat
from typing import Any

from pandas.api.types import infer_dtype

from gbviz.core.losses import Exponential, LogLoss, PseudoHuber, ResidualLoss, RobustLogLoss
from gbviz.models.encoding import Column
from gbviz.models.engine import engine_named
from gbviz.models.objective import (
    objective_code,
    own_objective,
    rescaled,
    term_units,
    tree_parameters,
)
from gbviz.models.settings import Settings
from gbviz.studies.inputs import other_arguments, tree_arguments

LEAST_GAIN = 1e-4  # of a usual row; XGBoost makes no split that gains under 1e-6
_OF_THE_SEARCH = "engine", "random_state"
_BY_NAME = """\
def features(X):
    X = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)
    return X.set_axis([str(name) for name in X], axis=1)[names].infer_objects()"""

_SPELLED = r'''def spelled(cells):
    """1, 1.0 and "1" are one category, and a list goes by its text."""
    texts = cells.astype(object).map(str, na_action="ignore").astype("string")
    return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)'''

# What makes the column `name` fit for XGBoost, for each kind.
_FOR_XGBOOST = {
    "date": """\
        if isinstance(X[name].dtype, pd.PeriodDtype):
            X[name] = X[name].dt.start_time
        since = pd.to_datetime(X[name], utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
        X[name] = since.dt.total_seconds()""",
    "duration": """\
        X[name] = pd.to_timedelta(X[name]).dt.total_seconds()""",
    "category": """\
        codes = labels[name].get_indexer(spelled(X[name]))
        if (codes >= 0).sum() < X[name].count() / 2:
            warnings.warn(f"Most categories of {name!r} are new, and count as missing.")
        X[name] = pd.Categorical.from_codes(codes, labels[name])""",
    "whole": """\
        X[name] = X[name].cat.rename_categories(int)""",
}

# Each class loss's gradient and curvature, where `own` is the probability of the row's own class.
_NEWTON_TERMS = {
    LogLoss.name: "[p - truth, p * (1 - p)]",
    Exponential.name: "[0.5 - truth, 0 * p + 0.25] * np.sqrt(1 / own - 1)",
    RobustLogLoss.name: f"[p - truth, p * (1 - p)] * (len(classes) * own) ** {RobustLogLoss.q}",
}


@dataclass(frozen=True)
class Recipe:
    settings: Settings
    columns: Sequence[Column]
    ends_at: float = 1.0  # δ, or λ for classes
    unit: float = 1.0  # what gbviz divides the labels by
    search: Settings | None = None  # those that find the suspects, to leave them out
    is_weighted: bool = False  # by `sample_weight`

    def gbviz_code(self) -> str:
        """Defines `model` and `predict(X)`."""
        settings, loss = self.settings, self.settings.make_loss()
        if settings.native:  # which gbviz's estimators do not take
            return "# Only `xgboost_code` can keep all of your model's settings.\n"
        names = ["loss", *loss.takes, *["delta"] * loss.uses_delta, "n_estimators"]
        names += ["random_state"] * bool(settings.subsample < 1 or settings.n_iter_no_change)
        arguments = {name: getattr(settings, name) for name in names}
        arguments |= tree_arguments(settings) | other_arguments(settings)
        if by_class := getattr(settings.task, "class_weight", None):
            pairs = zip(settings.task.classes, by_class, strict=False)
            arguments["class_weight"] = by_class if by_class == "balanced" else dict(pairs)
        # A model that is fitted to named columns would warn of every array that it is given.
        is_array = all(column.name == str(at) for at, column in enumerate(self.columns))
        taken = "features(X)" + ".rename(columns=int)" * is_array
        estimator = engine_named(settings.engine).estimator
        if settings.task.classes:
            estimator = estimator.replace("Regressor", "Classifier")
        given = [taken, "suspects.observed" if self.search else "y"]
        given += ["pd.Series(sample_weight)"] * self.is_weighted
        return _joined(
            ["import pandas as pd", "", "import gbviz"],
            *_feature_blocks(self.columns),
            _leaving_out(self.search),
            [
                f"model = gbviz.{estimator}(",
                *(f"    {name}={value!r}," for name, value in arguments.items()),
                f").fit({', '.join(each + self._kept for each in given)})",
            ],
            ["def predict(X):", f"    return model.predict({taken})"],
        )

    def xgboost_code(self, slope: float | None = None) -> str:
        """Defines `booster`, which needs no other code, and `predict(X)`.

        With a `slope`, XGBoost's own pseudo-Huber stands in for the loss.
        """
        settings, loss, count = (
            self.settings,
            self.settings.make_loss(),
            len(self.settings.task.classes),
        )
        has_text = any(column.kind == "category" for column in self.columns)
        trees, heft = self._trees(has_text)
        weighing, own = self._weighing(heft), own_objective(loss)
        target = f"target = np.ravel(y).astype(float){self._kept}"
        start, objective = "np.median(target)", []
        predicting = ["def predict(X):", "    return booster.inplace_predict(table(X))"]
        if count:
            target = "target, classes = pd.factorize(np.ravel(y), sort=True)"
            own, start, objective, predicting = _for_classes(settings.loss, count, bool(weighing))
        elif slope:
            own = {"objective": PseudoHuber.xgboost_name, "huber_slope": slope}
        elif isinstance(loss, ResidualLoss) and not own:
            objective = objective_code(loss, self.ends_at, bool(weighing))
        elif not loss.robust:
            start = f"np.average(target{', weights=weight' * bool(weighing)})"
        rows = f"table(X){self._kept}, target" + ", weight=weight" * bool(weighing)
        rest = f"{settings.n_estimators}" + ", obj=objective" * bool(objective)
        return _joined(
            ["import warnings"] * has_text,
            ["import numpy as np", "import pandas as pd", "import xgboost"],
            ["import gbviz"] * bool(self.search),
            *_feature_blocks(self.columns),
            _leaving_out(self.search),
            *_table_blocks(self.columns),
            [target, *weighing, f"centre = {start}"],
            objective,
            [
                f"parameters = {own | trees!r}",
                'parameters["base_score"] = centre.tolist()',
                f"matrix = xgboost.DMatrix({rows}{', enable_categorical=True' * has_text})",
                f"booster = xgboost.train(parameters, matrix, {rest})",
            ],
            predicting,
        )

    @property
    def _kept(self) -> str:
        return "[kept]" * bool(self.search)

    def _trees(self, has_text: bool) -> tuple[dict[str, Any], float]:
        """The parameters, for rows that all weigh so many times as much."""
        settings, trees = self.settings, dict(self.settings.native)
        gradient, hessian = term_units(loss := settings.make_loss(), self.unit)
        if not trees:
            penalty = round(self.ends_at, 1) if settings.task.classes else settings.penalty(loss)
            trees = {**tree_parameters(settings), "max_cat_to_onehot": 1}
            trees["reg_lambda"] = (
                1 if settings.l2_regularization == "auto" and not settings.task.classes else penalty
            )
            trees |= {"gamma": settings.min_split_gain} if settings.min_split_gain else {}
            trees |= {"subsample": settings.subsample} if settings.subsample < 1 else {}
            trees = rescaled(trees, gradient, hessian)
        if not has_text:
            del trees["max_cat_to_onehot"]
        gain = max(gradient * gradient / hessian, 1e-30)
        heft = float(f"{1 / gain:.0e}") if gain < LEAST_GAIN else 1.0
        return rescaled(trees, heft, heft), heft

    def _weighing(self, heft: float) -> list[str]:
        lines = [f"weight = np.ravel(sample_weight){self._kept} * 1.0"] * self.is_weighted
        if lines and not self.settings.native:
            lines.append("weight /= min(1, weight[weight > 0].mean())")
        first = lines or ["weight = np.ones(len(target))"]
        if by_class := getattr(self.settings.task, "class_weight", None):
            even = "(weight.sum() / len(classes) / np.bincount(target, weight))"
            lines = [
                *first,
                f"weight *= {even if by_class == 'balanced' else f'np.array({by_class})'}[target]",
            ]
        if heft != 1:
            lines = [*first, f"weight *= {heft:g}  # or XGBoost would find every gain too small"]
        return lines


def _for_classes(
    loss: str, count: int, is_weighted: bool
) -> tuple[dict[str, Any], str, list[str], list[str]]:
    """The booster's link, its start, our objective if it needs one, and how to predict."""
    shares = f"np.bincount(target{', weight' * is_weighted}) / {'weight.sum()' if is_weighted else 'len(target)'}"
    link: dict[str, Any] = {"objective": "multi:softprob", "num_class": count}
    start, scored, p = f"np.log({shares})", "", "p"
    if count == 2:
        link, start = {"objective": "binary:logistic"}, f"({shares})[1]"
        scored, p = "[:, 1]", "np.column_stack([1 - p, p])"
    times = " * weight[:, None]" * is_weighted
    objective = [
        "def objective(scores, _):",
        *["    scores = np.column_stack([0 * scores, scores])"] * (count == 2),
        "    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=float)",
        "    p, truth = odds / odds.sum(axis=1, keepdims=True), np.eye(len(classes))[target]",
        "    own = (truth * p).sum(axis=1, keepdims=True)",
        f"    gradient, curvature = np.array({_NEWTON_TERMS[loss]}){times}",
        f"    return gradient{scored}, curvature{scored}",
    ]
    predicting = [
        "def predict_proba(X):", "    p = booster.inplace_predict(table(X))", f"    return {p}", "",
        "def predict(X):", "    return classes[predict_proba(X).argmax(axis=1)]",
    ]  # fmt: skip
    return link, start, objective * (count > 2 or loss != LogLoss.name), predicting


def _leaving_out(settings: Settings | None) -> list[str]:
    if not settings:
        return []
    given = tree_arguments(settings) | {name: getattr(settings, name) for name in _OF_THE_SEARCH}
    return [
        "suspects = gbviz.find_suspects(",
        "    features(X), y,",
        *(f"    {name}={value!r}," for name, value in given.items()),
        ")",
        'kept = ~suspects["suspect"].to_numpy()',
    ]


def _feature_blocks(columns: Sequence[Column]) -> list[list[str]]:
    names = pformat([column.name for column in columns], compact=True)
    return [["names = " + names.replace("\n", "\n        ")], [_BY_NAME]]


def _table_blocks(columns: Sequence[Column]) -> list[list[str]]:
    named = {kind: [each.name for each in columns if each.kind == kind] for kind in _FOR_XGBOOST}
    # The booster knows categories by their labels, which must keep their type.
    named["whole"] = [c.name for c in columns if infer_dtype(c.categories) == "integer"]
    labels = [
        _SPELLED,
        "",
        f"text = features(X)[{named['category']!r}]",
        "labels = {name: pd.Index(spelled(text[name]).dropna().unique()) for name in text}",
    ]
    table = ["def table(X):", "    X = features(X)"]
    for kind, lines in _FOR_XGBOOST.items():
        table += [f"    for name in {named[kind]!r}:", lines] * bool(named[kind])
    table += [
        '    for name in X.select_dtypes(exclude="category"):'
        if named["category"]
        else "    for name in X:",
        "        X[name] = X[name].to_numpy(float, na_value=np.nan).clip(-1e38, 1e38)",
    ]
    if any(set(column.name) & set("[]<") for column in columns):
        table.append('    X.columns = X.columns.str.translate(str.maketrans("[]<", "()_"))')
    return [labels if named["category"] else [], [*table, "    return X"]]


def _joined(*blocks: list[str]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
