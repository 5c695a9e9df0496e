"""The report's tables, as plain text. The template escapes it."""

import platform
from contextlib import suppress
from importlib import metadata
from typing import Any, NamedTuple

import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.export.report.study import Results
from gbviz.export.report.subject import Subject
from gbviz.models.parameters import ABOUT
from gbviz.models.tasks import task_for
from gbviz.studies import wording
from gbviz.studies.inputs import other_arguments, tree_arguments
from gbviz.studies.sweep.curves import sweep_curves
from gbviz.studies.verdict.aims import goal_for
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.scores import summary_for
from gbviz.studies.verdict.sentences import readable_scores

LISTED_COLUMNS = 30
FEATURES_OF_A_SUSPECT = 2  # enough to recognise the row, and to fit on paper
COMMON_VALUES = 3
LONGEST_CELL = 48
PACKAGES = (
    "gbviz", "numpy", "pandas", "scipy", "scikit-learn", "numba", "xgboost", "xgboost-cpu", "plotly"
)  # fmt: skip


def columns(data: Dataset) -> pd.DataFrame:
    """A table of what the target and the first features hold, and how many cells are missing."""
    target = pd.Series(data.labels, dtype=task_for(data.classes).label_dtype)
    named = [(data.target_name, target), *data.features.items()]
    rows = [(str(name), *_summarise(column)) for name, column in named[: 1 + LISTED_COLUMNS]]
    return pd.DataFrame(rows, columns=["Column", "Holds", "Values", "Missing"])


class _ColumnSummary(NamedTuple):
    holds: str
    values: str
    missing: str


def _summarise(column: "pd.Series[Any]") -> _ColumnSummary:
    """A column's type, its range or commonest values, and its count of missing cells."""
    present, missing = column.dropna(), f"{column.isna().sum():,}"
    if present.empty:
        return _ColumnSummary("nothing", "", missing)
    if column.dtype.kind in "iufM":
        kind = "dates" if column.dtype.kind == "M" else "numbers"
        low, middle, high = map(_cell, (present.min(), present.median(), present.max()))
        return _ColumnSummary(kind, f"{low} to {high}, median {middle}", missing)
    counts = present.value_counts()
    common = ", ".join(map(_cell, counts.index[:COMMON_VALUES]))
    more = ", …" if len(counts) > COMMON_VALUES else ""
    return _ColumnSummary(wording.counted(len(counts), "label"), common + more, missing)


def scores(verdict: Verdict) -> pd.DataFrame:
    """The verdict's scores as text, without empty columns."""
    texts = readable_scores(verdict.scores, verdict.settings.task, verdict.baseline)
    return texts.loc[:, (texts != "").any()].replace("", "–")


def sweep_means(table: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    """A table of each loss's mean score at each count of bad labels."""
    means = {
        wording.loss_label(curve.loss): pd.Series(curve.mean, curve.counts.astype(int))
        for curve in sweep_curves(table)
    }
    by_count = pd.DataFrame(means).map("{:.3f}".format).rename(index="{:,}".format)
    task = task_for(data.classes)
    metric = wording.capitalised(task.metrics[task.main_metric].name)
    heading = f"{metric} at this many {task.phrases.bad_labels}"
    return by_count.T.rename_axis(heading).reset_index()


def suspects(results: Results) -> pd.DataFrame:
    """A table of every row that is suspect or left out, the worst first."""
    found = results.verdict.suspects.assign(left_out=results.verdict.left_out)
    worst = found.query("suspect or left_out").sort_values("score", ascending=False, kind="stable")
    names = results.subject.row_names.iloc[worst.index]
    data = results.subject.dataset
    summary = summary_for(results.verdict.settings.task)
    features = data.features.iloc[worst.index, :FEATURES_OF_A_SUSPECT]
    parts = [
        *(column.astype(object).map(_name).rename(_cell(name)) for name, column in names.items()),
        *(column.map(_cell).rename(_cell(name)) for name, column in features.items()),
        worst["observed"].map(_cell).rename("Observed"),
        worst["expected"].map(summary.format_expected).map(_cell).rename("Expected"),
        worst["score"].map("{:.1f}".format).rename("Score"),
        worst["left_out"].map({True: "Leave out", False: "Keep"}).rename("Advice"),
    ]
    if (worst["hint"] != "").any():
        parts.append(worst["hint"].rename("Hint"))
    return pd.concat(parts, axis="columns")


def settings(subject: Subject, verdict: Verdict) -> dict[str, object]:
    """The settings behind a report, by their labels."""
    chosen, split = subject.settings, subject.split
    trees = tree_arguments(chosen) | other_arguments(verdict.settings)
    by = "" if split.column is None else f", by {split.column}"
    if split.values is not None:
        by += " (not a feature)"
    goal = goal_for(verdict.aim, chosen.task)
    of_the_task = {name.capitalize(): value for name, value in goal.arguments.items()}
    if any(loss.uses_delta for loss in chosen.task.losses.values()):
        of_the_task["δ"] = "automatic" if chosen.delta == "auto" else f"{chosen.delta:g}"
    return {
        **of_the_task,
        "Engine": wording.engine_name(chosen.engine),
        **{ABOUT[name].label: "unlimited" if v is None else f"{v:g}" for name, v in trees.items()},
        "Most rounds tried": f"{subject.max_rounds:,}",
        "Split": split.kind + by,
        "Seed": subject.seed,
        **{name.replace("_", " ").capitalize(): repr(v) for name, v in subject.reading.items()},
    }


def versions() -> dict[str, str]:
    """The installed version of Python and of each package that affects the numbers."""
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


def _cell(value: Any) -> str:
    """Any value as the text of a table's cell, shortened if it is long."""
    if pd.isna(value):
        return "–"
    if isinstance(value, pd.Timestamp):
        return str(value.round("s")).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:,.6g}"
    text = str(value)
    return text if len(text) <= LONGEST_CELL else text[: LONGEST_CELL - 1] + "…"
