"""Results as text: a table for people, CSV for spreadsheets, or JSON for programs."""

import json
import textwrap
from typing import Any

import pandas as pd

from gbviz.export.spreadsheet import to_csv
from gbviz.studies.sweep.curves import sweep_curves, sweep_finding
from gbviz.studies.sweep.plan import Sweep
from gbviz.studies.verdict.comparison import Verdict
from gbviz.studies.verdict.sentences import SCORES_KEY, readable_scores

WIDTH = 78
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
    columns = pd.DataFrame({"outliers": sorted(sweep.counts), **means})
    shown = columns.to_string(index=False, float_format="%.4f")
    heading = "R² on clean test labels" + f", mean of {sweep.repeats} repeats" * (sweep.repeats > 1)
    return f"{sweep.describe()}\n\n{heading}:\n{shown}\n\n{sweep_finding(table)}\n"


def verdict_text(verdict: Verdict, form: str) -> str:
    if form == "json":
        return json.dumps({key: vars(verdict)[key] for key in KEYS}, indent=2, default=_rows)
    scores = readable_scores(verdict.scores).iloc[:, :-2].to_string(index=False)
    *lines, method = (
        textwrap.fill(text, WIDTH)
        for text in (*verdict.verdict.splitlines(), f"{SCORES_KEY} {verdict.method}")
    )
    return "\n\n".join((*lines, scores, method))


def _rows(frame: pd.DataFrame) -> Any:
    """With None for NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
