"""A sweep's results as text: for people, for spreadsheets and for programs."""

import json

import pandas as pd

from gbviz.export.spreadsheet import to_csv
from gbviz.studies.sweep.curves import sweep_curves, sweep_finding
from gbviz.studies.sweep.plan import Sweep


def as_table(sweep: Sweep, table: pd.DataFrame) -> str:
    means = {curve.name: curve.mean for curve in sweep_curves(table)}
    columns = pd.DataFrame({"outliers": sorted(sweep.counts), **means})
    shown = columns.to_string(index=False, float_format="%.4f")
    heading = "R² on clean test labels" + f", mean of {sweep.repeats} repeats" * (sweep.repeats > 1)
    return f"{sweep.describe()}\n\n{heading}:\n{shown}\n\n{sweep_finding(table)}\n"


def as_csv(sweep: Sweep, table: pd.DataFrame) -> str:
    return to_csv(sweep.public(table))


def as_json(sweep: Sweep, table: pd.DataFrame) -> str:
    return json.dumps(sweep.public(table).to_dict("records"), indent=2) + "\n"


FORMATS = {"table": as_table, "csv": as_csv, "json": as_json}
