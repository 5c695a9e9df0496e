"""A sweep's long table as one curve for each model, and what the curves show."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.losses import PseudoHuber
from gbviz.models.tasks import METRICS, Classification, Metric, Regression, Task
from gbviz.models.xgboost_parameters import OBJECTIVE_NAMES
from gbviz.studies.sweep.cells import OBSERVED
from gbviz.studies.wording import (
    ORACLE,
    capitalised,
    counted,
    engine_name,
    listed,
    loss_name,
    number,
)

R2_DROP = 0.05
LEAST_LEAD = 0.005  # over the best draw of any other loss, for a mean to count as ahead
STOCK, STOCK_NAME = OBJECTIVE_NAMES[PseudoHuber.name], "XGBoost's built-in pseudo-Huber as it comes"


@dataclass(frozen=True, eq=False)
class Curve:
    name: str  # mentions only what tells this model from the others
    engine: str
    loss: str
    delta: float  # NaN if it is automatic, or the loss has none
    counts: Floats
    mean: Floats  # over the repeats, as are the next two
    low: Floats
    high: Floats
    repeats: Floats


def task_of(table: pd.DataFrame) -> type[Task]:
    """Tells from its metric columns whether a sweep is of classification or regression."""
    return Classification if any(name in table for name in Classification.metrics) else Regression


def usual_measure(table: pd.DataFrame) -> str:
    """The name of the default metric for this table of sweep results."""
    return next(iter(task_of(table).metrics))


def metric_of(measure: str) -> Metric:
    """The metric behind a column of sweep results, whichever labels it was scored on."""
    return METRICS[measure.removesuffix(OBSERVED)]


def measure_label(measure: str) -> str:
    """The axis label for a column of sweep results: its metric, and on which test labels."""
    labels = "corrupted" if measure.endswith(OBSERVED) else "clean"
    return f"{capitalised(metric_of(measure).name)} on {labels} test labels"


def sweep_curves(table: pd.DataFrame, measure: str = "") -> list[Curve]:
    """In plain Python: on so few rows, pandas' grouping takes as long as a fit."""
    measure = measure or usual_measure(table)
    deltas = np.nan_to_num(table["delta"]) if "delta" in table else np.zeros(len(table))
    columns = (table[name].tolist() for name in ("engine", "loss", "n_outliers", measure))
    scores: dict[tuple[str, str, float], dict[int, list[float]]] = {}
    for engine, loss, count, score, delta in zip(*columns, deltas, strict=True):
        scores.setdefault((engine, loss, delta), defaultdict(list))[count].append(score)

    engines_differ = len({engine for engine, loss, _ in scores if loss != STOCK}) > 1
    deltas_differ = len({delta for _, _, delta in scores} - {0}) > 1
    curves = []
    for (engine, loss, delta), by_count in scores.items():
        name = STOCK_NAME if loss == STOCK else loss_name(loss)
        if engines_differ and loss not in (ORACLE, STOCK):
            name += f" on {engine_name(engine)}"
        if deltas_differ and delta:
            name += f", δ = {delta:g}"
        groups = sorted(by_count.items())
        rows = [(n, sum(own) / len(own), min(own), max(own), len(own)) for n, own in groups]
        curves.append(Curve(name, engine, loss, delta or np.nan, *np.array(rows, dtype=float).T))
    return curves


def sweep_finding(table: pd.DataFrame, measure: str = "") -> str:
    """Sums up in a few sentences how each loss's score changes as bad labels are added."""
    measure, task = measure or usual_measure(table), task_of(table)
    curves = sweep_curves(table, measure)
    ours = [curve for curve in curves if curve.loss not in (ORACLE, STOCK)]
    if all(len(curve.counts) < 2 for curve in ours):
        first = f"Add {task.bad_label}s to see how each loss copes."
    elif task is Classification:
        first = _standings(curves, metric_of(measure), task.bad_label)
    else:
        first = _changes(ours, measure)
    return " ".join([first, *(_scores(curve, measure) for curve in curves if curve.loss == STOCK)])


def _standings(curves: list[Curve], metric: Metric, noun: str) -> str:
    """Where each loss is ahead, and then the scores at the largest count."""
    counts = max((curve.counts for curve in curves), key=len).astype(int)
    whole = [curve for curve in curves if len(curve.counts) == len(counts)]
    ours, sign = [c for c in whole if c.loss != ORACLE], 1 if metric.higher_is_better else -1

    def leader(at: int) -> str:
        best, *rest = sorted(ours, key=lambda curve: -sign * curve.mean[at])
        leads = (sign * (best.mean[at] - end[at]) for c in rest for end in (c.low, c.high))
        return best.name if min(leads) >= LEAST_LEAD else ""

    spans = defaultdict(list)
    for name, places in groupby(range(len(counts)), leader) if len(ours) > 1 else ():
        ends = dict.fromkeys(f"{count:,}" for count in counts[list(places)][[0, -1]])
        spans[name].append(" to ".join(ends))
    ahead = [f"{name} does best with {listed(own)} {noun}s" for name, own in spans.items() if name]
    verdict = "; ".join(ahead[::-1]) or ("No loss is clearly ahead" if spans else "")
    scores = listed([f"{curve.mean[-1]:.3f} for {curve.name}" for curve in ours])
    oracle = "".join(f"; {c.mean[-1]:.3f} without those rows" for c in whole if c.loss == ORACLE)
    last = f"With {counted(int(counts[-1]), noun)}, {metric.name} is {scores}{oracle}."
    return f"{capitalised(verdict)}. {last}" if verdict else last


def _scores(curve: Curve, measure: str) -> str:
    """In full, because a curve that starts badly has little to lose, and may be off the chart."""
    ends = (
        f"{number(curve.mean[at])} at {counted(int(curve.counts[at]), 'outlier')}" for at in (0, -1)
    )
    score, is_useless = metric_of(measure).name, curve.mean.max() < 0
    verdict = ": worse than always predicting the mean" if is_useless else ""
    return f"{curve.name} has {score} {listed(list(dict.fromkeys(ends)))}{verdict}."


def _changes(curves: list[Curve], measure: str) -> str:
    """For R², the count at which each loss has lost 0.05. For MAE, how far each has risen."""
    falls, holds, rises = [], [], []
    for curve in curves:
        rises.append(f"from {number(curve.mean[0])} to {number(curve.mean[-1])} for {curve.name}")
        lost = curve.mean[0] - curve.mean
        if (lost >= R2_DROP).any():
            first = np.argmax(lost >= R2_DROP)
            count = counted(int(curve.counts[first]), "outlier")
            falls.append(f"{curve.name} at {count} (to {curve.mean[first]:.2f})")
        else:
            size = f"{lost[-1]:.3f}" if lost[-1] >= 5e-4 else "under 0.001"
            holds.append(f"{curve.name} loses {size}")
    low, high = int(curves[0].counts[0]), int(curves[0].counts[-1])
    if measure.startswith("mae"):
        return f"From {low} to {counted(high, 'outlier')}, MAE goes {listed(rises)}."
    if not falls:
        return f"At {counted(high, 'outlier')}, {listed(holds)} in R²."
    rest = f"; at {high:,}, {listed(holds)}" if holds else ""
    return f"R² has fallen by {R2_DROP} or more for {listed(falls)}{rest}."
