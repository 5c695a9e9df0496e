"""The report's tables, as plain text. The template escapes it."""

import platform
from contextlib import suppress
from importlib import metadata
from typing import Any

import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.export.report.study import Results
from gbviz.export.report.subject import Subject
from gbviz.models.parameters import ABOUT
from gbviz.studies import wording
from gbviz.studies.inputs import other_arguments, tree_arguments
from gbviz.studies.sweep.curves import sweep_curves
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import readable_scores

LISTED_COLUMNS = 30
FEATURES_OF_A_SUSPECT = 2  # enough to recognise the row, and to fit on paper
COMMON_VALUES = 3
LONGEST_CELL = 48
PACKAGES = (
    "gbviz", "numpy", "pandas", "scipy", "scikit-learn", "numba", "xgboost", "xgboost-cpu", "plotly"
)  # fmt: skip


def columns(data: Dataset) -> pd.DataFrame:
    """The target, and then the first features."""
    target = pd.Series(data.labels, dtype=object if data.classes else None)
    named = [(data.target_name, target), *data.features.items()]
    rows = [(str(name), *_summary(column)) for name, column in named[: 1 + LISTED_COLUMNS]]
    return pd.DataFrame(rows, columns=["Column", "Holds", "Values", "Missing"])


def _summary(column: "pd.Series[Any]") -> tuple[str, str, str]:
    present, missing = column.dropna(), f"{column.isna().sum():,}"
    if present.empty:
        return "nothing", "", missing
    if column.dtype.kind in "iufM":
        kind = "dates" if column.dtype.kind == "M" else "numbers"
        low, middle, high = map(_cell, (present.min(), present.median(), present.max()))
        return kind, f"{low} to {high}, median {middle}", missing
    counts = present.value_counts()
    common = ", ".join(map(_cell, counts.index[:COMMON_VALUES]))
    more = ", …" if len(counts) > COMMON_VALUES else ""
    return wording.counted(len(counts), "label"), common + more, missing


def scores(verdict: Verdict) -> pd.DataFrame:
    texts = readable_scores(verdict.scores, verdict.settings.task, verdict.baseline)
    return texts.loc[:, (texts != "").any()].replace("", "–")


def sweep_means(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    means = {
        wording.loss_label(curve.loss): pd.Series(curve.mean, curve.counts.astype(int))
        for curve in sweep_curves(table)
    }
    by_count = pd.DataFrame(means).map("{:.3f}".format).rename(index="{:,}".format)
    heading = "Accuracy at this many flips" if data.classes else "R² at this many outliers"
    return by_count.T.rename_axis(heading).reset_index()


def suspects(results: Results) -> pd.DataFrame:
    """Every suspect, the worst first, with what the advice does with it."""
    found = results.verdict.suspects.assign(left_out=results.verdict.left_out)
    worst = found[found["suspect"]].sort_values("score", ascending=False, kind="stable")
    names = results.subject.row_names.iloc[worst.index]
    data = results.subject.dataset
    features = data.features.iloc[worst.index, :FEATURES_OF_A_SUSPECT]
    parts = [
        *(column.astype(object).map(_name).rename(_cell(name)) for name, column in names.items()),
        *(column.map(_cell).rename(_cell(name)) for name, column in features.items()),
        worst["observed"].map(_cell).rename("Observed"),
        worst["expected"].map(_cell if data.classes else _estimate).rename("Expected"),
        worst["score"].map("{:.1f}".format).rename("Score"),
        worst["left_out"].map({True: "Leave out", False: "Keep"}).rename("Advice"),
    ]
    if (worst["hint"] != "").any():
        parts.append(worst["hint"].rename("Hint"))
    return pd.concat(parts, axis="columns")


def settings(subject: Subject, verdict: Verdict) -> dict[str, object]:
    chosen, split = subject.settings, subject.split
    trees = tree_arguments(chosen) | other_arguments(verdict.settings)
    by = "" if split.column is None else f", by {split.column}"
    if split.values is not None:
        by += " (not a feature)"
    of_amounts = {
        "Aim": verdict.aim,
        "δ": "automatic" if chosen.delta == "auto" else f"{chosen.delta:g}",
    }
    return {
        **({} if chosen.task.classes else of_amounts),
        "Engine": wording.engine_name(chosen.engine),
        **{ABOUT[name].label: "unlimited" if v is None else f"{v:g}" for name, v in trees.items()},
        "Most rounds tried": f"{subject.max_rounds:,}",
        "Split": split.kind + by,
        "Seed": subject.seed,
        **{name.replace("_", " ").capitalize(): repr(v) for name, v in subject.reading.items()},
    }


def versions() -> dict[str, str]:
    found = {"gbviz": "(not installed)", "Python": platform.python_version()}
    for package in PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def _name(value: Any) -> str:
    """An id in full, so that it can be searched for."""
    return (
        "–" if pd.isna(value) else str(value).removesuffix(".0" if isinstance(value, float) else "")
    )


def _estimate(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:#.4g}"


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, pd.Timestamp):
        return str(value.round("s")).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"
    text = str(value)
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"
