"""A verdict as text: for people and for programs."""

import json
import textwrap
from typing import Any

import pandas as pd

from gbviz.studies.verdict.comparison import Verdict
from gbviz.studies.verdict.sentences import readable_scores

WIDTH = 78


def as_table(verdict: Verdict) -> str:
    advice, method = (textwrap.fill(text, WIDTH) for text in (verdict.verdict, verdict.method))
    return "\n\n".join((advice, readable_scores(verdict.scores).to_string(index=False), method))


def as_json(verdict: Verdict) -> str:
    result = {
        "best": verdict.best,
        "verdict": verdict.verdict,
        "notes": verdict.notes,
        "method": verdict.method,
        "scores": _records(verdict.scores),
        "gbviz_code": verdict.gbviz_code,
        "xgboost_code": verdict.xgboost_code,
        "curves": _records(verdict.curves),
    }
    return json.dumps(result, indent=2)


def _records(frame: pd.DataFrame) -> Any:
    """With None for NaN, which JSON lacks."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


FORMATS = {"table": as_table, "json": as_json}
