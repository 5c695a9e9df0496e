"""Results as text: a table for people, CSV for spreadsheets, or JSON for programs."""

import json
import textwrap
from typing import Any

import pandas as pd

from gbviz.data.phrases import counted
from gbviz.export.spreadsheet import to_csv
from gbviz.studies.suspects.flags import without_repeats
from gbviz.studies.sweep.curves import sweep_curves, sweep_finding
from gbviz.studies.sweep.plan import Sweep
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import (
    CONFUSION_KEY,
    readable_confusion,
    readable_scores,
    scores_key,
)

WIDTH = 78
LISTED_ROWS = 20
SCORE_COLUMNS = 6  # as many as fit
KEYS = (
    "best", "without_suspects", "verdict", "notes", "method", "scores", "gbviz_code",
    "xgboost_code", "curves",
)  # fmt: skip


def sweep_text(sweep: Sweep, table: pd.DataFrame, form: str) -> str:
    if form == "csv":
        return to_csv(sweep.public(table))
    if form == "json":
        return json.dumps(sweep.public(table).to_dict("records"), indent=2) + "\n"
    means = {curve.name: curve.mean for curve in sweep_curves(table)}
    bad, score = ("flips", "Accuracy") if sweep.dataset.classes else ("outliers", "R²")
    columns = pd.DataFrame({bad: sorted(sweep.counts), **means})
    shown = columns.to_string(index=False, float_format="%.4f")
    heading = f"{score} on clean test labels"
    if sweep.repeats > 1:
        heading += f", mean of {sweep.repeats} repeats"
    return f"{sweep.describe()}\n\n{heading}:\n{shown}\n\n{sweep_finding(table)}\n"


def verdict_text(verdict: Verdict, form: str) -> str:
    task, confusion = verdict.settings.task, verdict.confusion
    if form == "json":
        result = {key: vars(verdict)[key] for key in KEYS}
        if confusion is not None:
            result |= {"classes": task.classes, "confusion": confusion.to_numpy().tolist()}
        return json.dumps(result, indent=2, default=_rows)
    tables = [readable_scores(verdict.scores, task).iloc[:, :SCORE_COLUMNS].to_string(index=False)]
    if confusion is not None:
        matrix = readable_confusion(confusion).to_string(index=False)
        tables.insert(0, f"{CONFUSION_KEY}\n{matrix}")
    *lines, method = (
        textwrap.fill(text, WIDTH)
        for text in (*verdict.verdict.splitlines(), f"{scores_key(task)} {verdict.method}")
    )
    return "\n\n".join((*lines, *tables, method))


def suspects_text(suspects: pd.DataFrame, as_json: bool) -> str:
    flagged = suspects[suspects["suspect"]].sort_values("score", ascending=False, kind="stable")
    flagged = flagged.drop(columns="suspect")
    causes = suspects.attrs["causes"]
    finding = f"Found {counted(len(flagged), 'suspect')} in {counted(len(suspects), 'row')}."
    if as_json:
        result = {"rows": len(suspects), "causes": causes, "notes": suspects.attrs["notes"]}
        return json.dumps(result | {"suspects": flagged}, indent=2, default=_rows)
    worst = without_repeats(flagged).head(LISTED_ROWS).round({"score": 1})
    table = worst.drop(columns="residual").to_string(index=False, float_format="{:.7g}".format)
    parts = [textwrap.fill(text, WIDTH) for text in (finding, *causes)]
    if len(worst):
        parts.append(table)
    if unlisted := len(flagged) - len(worst):
        parts.append(f"And {unlisted:,} more, which --json lists.")
    return "\n\n".join(parts)


def _rows(frame: pd.DataFrame) -> Any:
    """With None for NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
