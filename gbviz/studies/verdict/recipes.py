"""Code that trains the recommended model on a given X and y. Names enter it only through repr."""

from collections.abc import Sequence

from gbviz.models.encoding import Column
from gbviz.models.engine import engine_named
from gbviz.models.objective import objective_code, tree_parameters
from gbviz.models.settings import Settings
from gbviz.studies.inputs import tree_arguments

_AS_SECONDS = {
    "date": '(pd.to_datetime(X[name], utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()',
    "duration": "pd.to_timedelta(X[name]).dt.total_seconds()",
}


def gbviz_code(settings: Settings, left_out: str | None) -> str:
    """Defines `model`. `left_out` names a column of X that is no feature."""
    arguments: dict[str, object] = {"loss": settings.loss}
    if settings.make_loss().uses_delta:
        arguments["delta"] = settings.delta
    arguments |= {"n_estimators": settings.n_estimators} | tree_arguments(settings)
    features = "X" if left_out is None else f"X.rename(columns=str).drop(columns={left_out!r})"
    lines = [
        "import gbviz",
        "",
        f"model = gbviz.{engine_named(settings.engine).estimator}(",
        *(f"    {name}={value!r}," for name, value in arguments.items()),
        f").fit({features}, y)",
    ]
    return "\n".join(lines) + "\n"


def xgboost_code(
    settings: Settings, delta: float, columns: Sequence[Column], left_out: str | None
) -> str:
    """Defines `booster` and `predict(X)`, without gbviz. `delta` is where an automatic δ ends."""
    loss = settings.make_loss()
    objective = objective_code(loss, delta)
    parameters: dict[str, object] = (
        {"base_score": 0.0} if objective else {"objective": loss.xgboost_name}
    )
    parameters |= tree_parameters(settings)
    rest = f"{settings.n_estimators}" + ", obj=objective" * bool(objective)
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
        objective,
        [
            f"parameters = {parameters!r}",
            f"booster = xgboost.train(parameters, matrix(X, target), {rest})",
        ],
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
