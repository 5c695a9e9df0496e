"""Results as text: a table for people, CSV for spreadsheets, or JSON for programs."""

import json
import textwrap
from typing import Any

import pandas as pd

from gbviz.data.phrases import counted
from gbviz.export.spreadsheet import to_csv
from gbviz.studies.sweep.curves import sweep_curves, sweep_finding
from gbviz.studies.sweep.plan import Sweep
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import (
    CONFUSION_KEY,
    readable_confusion,
    readable_scores,
    scores_key,
)
from gbviz.studies.wording import capitalised

WIDTH = 78
SCORE_COLUMNS = 6  # as many as fit
KEYS = (
    "best", "log_target", "without_suspects", "verdict", "expected_error", "notes", "method",
    "scores", "gbviz_code", "xgboost_code", "curves",
)  # fmt: skip


def sweep_text(sweep: Sweep, table: pd.DataFrame, form: str) -> str:
    """A sweep's results as "csv", "json", or a table of mean scores with its finding."""
    if form == "csv":
        return to_csv(sweep.public(table))
    if form == "json":
        return json.dumps(sweep.public(table).to_dict("records"), indent=2) + "\n"
    means = {curve.name: curve.mean for curve in sweep_curves(table)}
    task = sweep.settings.task
    columns = pd.DataFrame({task.phrases.bad_labels: sorted(sweep.counts), **means})
    shown = columns.to_string(index=False, float_format="%.4f")
    heading = f"{capitalised(task.metrics[task.main_metric].name)} on clean test labels"
    if sweep.repeats > 1:
        heading += f", mean of {sweep.repeats} repeats"
    return f"{sweep.describe()}\n\n{heading}:\n{shown}\n\n{sweep_finding(table)}\n"


def verdict_text(verdict: Verdict, form: str) -> str:
    """A verdict as "json", or as its three lines, its tables and its method."""
    task, confusion = verdict.settings.task, verdict.confusion
    if form == "json":
        result = {key: getattr(verdict, key) for key in KEYS}
        result["left_out"] = verdict.suspects["line"][verdict.left_out].tolist()
        if confusion is not None:
            result |= {"classes": task.classes, "confusion": confusion.to_numpy().tolist()}
        return json.dumps(result, indent=2, default=_json_records)
    scores = readable_scores(verdict.scores, task, verdict.baseline)
    tables = [scores.iloc[:, :SCORE_COLUMNS].to_string(index=False)]
    if confusion is not None:
        matrix = readable_confusion(confusion).to_string(index=False)
        tables.insert(0, f"{CONFUSION_KEY}\n{matrix}")
    *lines, method = (
        textwrap.fill(text, WIDTH)
        for text in (*verdict.verdict.splitlines(), f"{scores_key(task)} {verdict.method}")
    )
    return "\n\n".join((*lines, *tables, method))


def suspects_text(suspects: pd.DataFrame, as_json: bool, names: pd.DataFrame) -> str:
    """Lists every suspect, the worst first, after the `names` by which it is found."""
    flagged = suspects[suspects["suspect"]].sort_values("score", ascending=False, kind="stable")
    flagged = flagged.drop(columns="suspect")
    causes = suspects.attrs["causes"]
    finding = f"Found {counted(len(flagged), 'suspect')} in {counted(len(suspects), 'row')}."
    if as_json:
        result = {"rows": len(suspects), "causes": causes, "notes": suspects.attrs["notes"]}
        return json.dumps(result | {"suspects": flagged}, indent=2, default=_json_records)
    parts = [textwrap.fill(text, WIDTH) for text in (finding, *causes)]
    if len(flagged):
        columns = flagged.drop(columns=["line", "residual"], errors="ignore").round({"score": 1})
        listing = pd.concat([names.loc[flagged.index], columns], axis="columns")
        parts.append(listing.to_string(index=False, float_format="{:.7g}".format))
    return "\n\n".join(parts)


def _json_records(frame: pd.DataFrame) -> Any:
    """A table as a list of dicts, with None for NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
