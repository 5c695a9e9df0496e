"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from collections.abc import Sequence
from pprint import pformat

from gbviz.core.links import Log
from gbviz.core.losses import Exponential, LogLoss, RobustLogLoss
from gbviz.models.encoding import Column
from gbviz.models.engine import engine_named
from gbviz.models.objective import objective_code, tree_parameters
from gbviz.models.settings import Settings
from gbviz.studies.inputs import tree_arguments

_OF_THE_SEARCH = "engine", "random_state"
_BY_NAME = """\
def features(X):
    X = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)
    return X.set_axis([str(name) for name in X], axis=1)[names].infer_objects()"""

_SPELLED = r'''def spelled(cells):
    """1, 1.0 and "1" are one category, and a list goes by its text."""
    texts = cells.astype(object).map(str, na_action="ignore").astype("string")
    return texts.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)'''

# What makes numbers of the column `name`, for each kind that needs it.
_AS_NUMBERS = {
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
        X[name] = np.where(codes < 0, np.nan, codes)""",
}

# Each class loss's gradient and curvature, where `own` is the probability of the row's own class.
_NEWTON_TERMS = {
    LogLoss.name: "p - target, p * (1 - p)",
    Exponential.name: "np.sqrt(1 / own - 1) * np.array([0.5 - target, np.full(p.shape, 0.25)])",
    RobustLogLoss.name: f"(len(classes) * own) ** {RobustLogLoss.q}"
    " * np.array([p - target, p * (1 - p)])",
}


def gbviz_code(
    settings: Settings, columns: Sequence[Column], without_suspects: bool = False
) -> str:
    """Defines `model` and `predict(X)`."""
    arguments: dict[str, object] = {"loss": settings.loss}
    loss = settings.make_loss()
    arguments |= {
        name: getattr(settings, name) for name in (*loss.takes, *["delta"] * loss.uses_delta)
    }
    arguments |= {"n_estimators": settings.n_estimators} | tree_arguments(settings)
    # A model that is fitted to named columns would warn of every array that it is given.
    is_array = all(column.name == str(at) for at, column in enumerate(columns))
    taken = "features(X)" + ".rename(columns=int)" * is_array
    estimator = engine_named(settings.engine).estimator
    if settings.task.classes:
        estimator = estimator.replace("Regressor", "Classifier")
    return _joined(
        ["import pandas as pd", "", "import gbviz"],
        *_feature_blocks(columns),
        _leaving_out(settings) * without_suspects,
        [
            f"model = gbviz.{estimator}(",
            *(f"    {name}={value!r}," for name, value in arguments.items()),
            f").fit({taken}[kept], suspects.observed[kept])"
            if without_suspects
            else f").fit({taken}, y)",
        ],
        ["def predict(X):", f"    return model.predict({taken})"],
    )


def xgboost_code(
    settings: Settings, ends_at: float, columns: Sequence[Column], without_suspects: bool = False
) -> str:
    """Defines `booster` and `predict(X)` without gbviz. δ, or λ for classes, `ends_at` that."""
    parameters: dict[str, object] = {**tree_parameters(settings)}
    if has_text := any(column.kind == "category" for column in columns):
        parameters["max_cat_to_onehot"] = 1  # splits on subsets, whatever the version's default
    return _joined(
        ["import warnings"] * has_text,
        ["import numpy as np", "import pandas as pd", "import xgboost"],
        ["import gbviz"] * without_suspects,
        *_feature_blocks(columns),
        _leaving_out(settings) * without_suspects,
        *_matrix_blocks(columns),
        *(
            _class_blocks(settings, parameters | {"reg_lambda": round(ends_at, 1)})
            if settings.task.classes
            else _amount_blocks(settings, parameters, ends_at, without_suspects)
        ),
    )


def _class_blocks(settings: Settings, trees: dict[str, object]) -> list[list[str]]:
    count = len(settings.task.classes)
    labels = "places, classes = pd.factorize(np.ravel(y), sort=True)"
    train = f"booster = xgboost.train(parameters, matrix(X, places), {settings.n_estimators}"
    predict = ["def predict(X):", "    return classes[predict_proba(X).argmax(axis=1)]"]
    if count == 2 and settings.loss == LogLoss.name:
        parameters = {"objective": "binary:logistic", **trees}
        both = "    p = booster.predict(matrix(X))", "    return np.column_stack([1 - p, p])"
        training = [labels, f"parameters = {parameters!r}", f"{train})"]
        return [training, ["def predict_proba(X):", *both], predict]
    several = {"objective": "multi:softprob", "num_class": count} if count > 2 else {}
    scored = "[:, 1]" * (count == 2)
    return [
        [labels, "target = np.eye(len(classes))[places]"],
        [
            "def probabilities(scores):",
            *["    scores = np.column_stack([0 * scores, scores])"] * (count == 2),
            "    odds = target.mean(axis=0) * np.exp(scores - scores.max(axis=1, keepdims=True))",
            "    return odds / odds.sum(axis=1, keepdims=True)",
        ],
        [
            "def objective(scores, _):",
            "    p = probabilities(scores)",
            "    own = (target * p).sum(axis=1, keepdims=True)",
            f"    gradient, curvature = {_NEWTON_TERMS[settings.loss]}",
            f"    return gradient{scored}, curvature{scored}",
        ],
        [f"parameters = { {**several, 'base_score': 0.0, **trees}!r}", f"{train}, obj=objective)"],
        [
            "def predict_proba(X):",
            "    return probabilities(booster.predict(matrix(X), output_margin=True))",
        ],
        predict,
    ]


def _amount_blocks(
    settings: Settings, trees: dict[str, object], delta: float, without_suspects: bool
) -> list[list[str]]:
    loss = settings.make_loss()
    objective = objective_code(loss, delta)
    parameters: dict[str, object] = (
        {"base_score": 0.0} if objective else {"objective": loss.xgboost_name}
    )
    scaling = ["centre = np.median(own)", "spread = np.median(np.abs(own[own != centre] - centre))"]
    if loss.link is Log:
        scaling, parameters["base_score"] = ["centre, spread = 0, own.mean()"], 1.0
    if "power" in loss.takes:
        parameters["tweedie_variance_power"] = settings.power
    parameters |= trees
    rows = "features(X)[kept]" if without_suspects else "X"
    rest = f"{settings.n_estimators}" + ", obj=objective" * bool(objective)
    return [
        [
            "# XGBoost's defaults assume a target of size 1.",
            "own = np.ravel(y).astype(float)" + "[kept]" * without_suspects,
            *scaling,
            "target = (own - centre) / spread",
        ],
        objective,
        [
            f"parameters = {parameters!r}",
            f"booster = xgboost.train(parameters, matrix({rows}, target), {rest})",
        ],
        [
            "def predict(X):",
            "    return centre + spread * booster.predict(matrix(X)).astype(float)",
        ],
    ]


def _leaving_out(settings: Settings) -> list[str]:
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


def _matrix_blocks(columns: Sequence[Column]) -> list[list[str]]:
    named = {kind: [each.name for each in columns if each.kind == kind] for kind in _AS_NUMBERS}
    labels = [
        _SPELLED,
        "",
        f"text = features(X)[{named['category']!r}]",
        "labels = {name: pd.Index(spelled(text[name]).dropna().unique()) for name in text}",
        'types = ["c" if name in labels else "q" for name in names]',
    ]
    numbers = ["def numbers(X):", "    X = features(X)"]
    for kind, lines in _AS_NUMBERS.items():
        if named[kind]:
            numbers += [f"    for name in {named[kind]!r}:", lines]
    numbers += [
        "    columns = [X[name].to_numpy(float, na_value=np.nan) for name in names]",
        "    return np.column_stack(columns).clip(-1e38, 1e38)",
    ]
    typed = ", feature_types=types, enable_categorical=True" if named["category"] else ""
    matrix = [
        "# XGBoost works in float32, which cannot tell 20240311 from 20240312.",
        "origin = np.fmax(0, np.fmin.reduce(numbers(X)))",
        "",
        "def matrix(X, y=None):",
        f"    return xgboost.DMatrix(numbers(X) - origin, y{typed})",
    ]
    return [labels if named["category"] else [], numbers, matrix]


def _joined(*blocks: list[str]) -> str:
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
