"""A sweep's long table as one curve for each model, and what the curves show."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.losses import PseudoHuber
from gbviz.studies.wording import ORACLE, counted, engine_name, listed, loss_name, number

R2_DROP = 0.05
STOCK, STOCK_NAME = PseudoHuber.xgboost_name, "XGBoost's built-in pseudo-Huber as it comes"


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


def sweep_curves(table: pd.DataFrame, measure: str = "r2") -> list[Curve]:
    """In plain Python: on so few rows, pandas' grouping takes as long as a fit."""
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


def sweep_finding(table: pd.DataFrame, measure: str = "r2") -> str:
    curves = sweep_curves(table, measure)
    ours = [curve for curve in curves if curve.loss not in (ORACLE, STOCK)]
    stock = [_scores(curve, measure) for curve in curves if curve.loss == STOCK]
    return " ".join([_changes(ours, measure), *stock])


def _scores(curve: Curve, measure: str) -> str:
    """In full, because a curve that starts badly has little to lose, and may be off the chart."""
    ends = (
        f"{number(curve.mean[at])} at {counted(int(curve.counts[at]), 'outlier')}" for at in (0, -1)
    )
    score, is_useless = "R²" if measure.startswith("r2") else "MAE", curve.mean.max() < 0
    verdict = ": worse than always predicting the mean" * bool(is_useless)
    return f"{curve.name} has {score} {listed(list(dict.fromkeys(ends)))}{verdict}."


def _changes(curves: list[Curve], measure: str) -> str:
    """For R², the count at which each loss has lost 0.05. For MAE, how far each has risen."""
    falls, holds, rises = [], [], []
    if all(len(curve.counts) < 2 for curve in curves):
        return "Add outliers to see how each loss copes."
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
