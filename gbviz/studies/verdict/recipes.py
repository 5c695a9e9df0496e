"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from collections.abc import Sequence

from gbviz.core.losses import LEAST_STIFFNESS, LOSSES
from gbviz.core.weights import MAD_TO_SD
from gbviz.models.encoding import Column
from gbviz.models.settings import Settings

_BUILT_IN = {"squared_error": "reg:squarederror", "absolute_error": "reg:absoluteerror"}
_WEIGHTS = {
    "huber": "delta / np.maximum(np.abs(r), delta)",
    "pseudo_huber": "1 / np.sqrt(1 + (r / delta) ** 2)",
    "tukey": "np.maximum(1 - (r / delta) ** 2, 0) ** 2",
}
_AS_SECONDS = {
    "date": '(pd.to_datetime(X[name], utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()',
    "duration": "pd.to_timedelta(X[name]).dt.total_seconds()",
}


def gbviz_code(settings: Settings, left_out: str | None) -> str:
    """Defines `model`. `left_out` names a column of X that is no feature."""
    estimator = "XGBoostRegressor" if settings.engine == "xgboost" else "BoostingRegressor"
    arguments: dict[str, object] = {"loss": settings.loss}
    if LOSSES[settings.loss].uses_delta:
        arguments["delta"] = "auto" if settings.delta == "auto" else float(settings.delta)
    arguments |= {
        "n_estimators": settings.n_estimators,
        "learning_rate": float(settings.learning_rate),
        "max_depth": settings.max_depth and int(settings.max_depth),
        "min_samples_leaf": int(settings.min_samples_leaf),
    }
    features = "X" if left_out is None else f"X.rename(columns=str).drop(columns={left_out!r})"
    lines = [
        "import gbviz",
        "",
        f"model = gbviz.{estimator}(",
        *(f"    {name}={value!r}," for name, value in arguments.items()),
        f").fit({features}, y)",
    ]
    return "\n".join(lines) + "\n"


def xgboost_code(
    settings: Settings, delta: float, columns: Sequence[Column], left_out: str | None
) -> str:
    """Defines `booster` and `predict(X)`, without gbviz. `delta` is where an automatic δ ends."""
    blocks = [
        ["import numpy as np", "import pandas as pd", "import xgboost"],
        _matrix_lines(columns, left_out),
        [
            "# XGBoost works in float32 and its defaults assume a target of size 1.",
            "y = np.ravel(y).astype(float)",
            "centre = np.median(y)",
            "spread = np.median(np.abs(y[y != centre] - centre))",
            "target = (y - centre) / spread",
        ],
        [] if settings.loss in _BUILT_IN else _objective_lines(settings, delta),
        _training_lines(settings),
        [
            "def predict(X):",
            "    return centre + spread * booster.predict(matrix(X)).astype(float)",
        ],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _matrix_lines(columns: Sequence[Column], left_out: str | None) -> list[str]:
    def named(kind: str) -> list[str]:
        return [column.name for column in columns if column.kind == kind]

    drop = "" if left_out is None else f".drop(columns={left_out!r})"
    lines = ["def matrix(X, y=None):", f"    X = pd.DataFrame(X).rename(columns=str){drop}"]
    for kind, seconds in _AS_SECONDS.items():
        if named(kind):
            lines += [f"    for name in {named(kind)!r}:", f"        X[name] = {seconds}"]
    values = "X.astype('Float64').to_numpy(float, na_value=np.nan).clip(-1e38, 1e38)"
    if not named("category"):
        return [*lines, f"    return xgboost.DMatrix({values}, y)"]
    return [
        "table = pd.DataFrame(X).rename(columns=str)",
        f"text = {named('category')!r}",
        "labels = {name: pd.Index(table[name].dropna().unique()) for name in text}",
        "",
        *lines,
        "    for name in text:",
        "        X[name] = labels[name].get_indexer(X[name]) + 1  # 0: missing or new",
        "    types = ['c' if name in text else 'q' for name in X]",
        f"    values = {values}",
        "    return xgboost.DMatrix(values, y, feature_types=types, enable_categorical=True)",
    ]


def _objective_lines(settings: Settings, delta: float) -> list[str]:
    rule = f"{delta:.4g} / spread"
    loss = LOSSES[settings.loss]
    if settings.delta == "auto" and loss.floor < loss.ceiling:
        # δ starts wide and shrinks. For its ceiling, the target's spread stands in for gbviz's.
        factor, ceiling = loss.tuning * MAD_TO_SD, loss.tuning * loss.ceiling * MAD_TO_SD
        rule = f"max({rule}, min({factor:.3g} * np.median(np.abs(r)), {ceiling:.2g}))"
    return [
        "def objective(scores, _):",
        "    r = target - scores",
        f"    delta = {rule}",
        f"    weight = {_WEIGHTS[settings.loss]}",
        "    weight /= weight.mean() or 1",
        "    # The true curvature vanishes far from the fit, so the weight stands in for it.",
        f"    return -weight * r, np.maximum(weight, {LEAST_STIFFNESS})",
    ]


def _training_lines(settings: Settings) -> list[str]:
    built_in = _BUILT_IN.get(settings.loss)
    parameters = {
        **({"objective": built_in} if built_in else {"base_score": 0.0}),
        "learning_rate": float(settings.learning_rate),
        "max_depth": int(settings.max_depth or 0),
        "min_child_weight": int(settings.min_samples_leaf),
    }
    custom = "" if built_in else ", obj=objective"
    return [
        f"parameters = {parameters!r}",
        f"booster = xgboost.train(parameters, matrix(X, target), {settings.n_estimators}{custom})",
    ]
