"""A sweep's long table as one curve for each model."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.studies.sweep import ORACLE
from gbviz.studies.wording import engine_name, loss_name


@dataclass(frozen=True, eq=False)
class Curve:
    name: str  # mentions only what tells this model from the others
    engine: str
    loss: str
    counts: Floats
    mean: Floats  # over the repeats, as are the next two
    low: Floats
    high: Floats


def sweep_curves(table: pd.DataFrame, measure: str = "r2") -> list[Curve]:
    """In plain Python: on so few rows, pandas' grouping takes as long as a fit."""
    deltas = np.nan_to_num(table["delta"]) if "delta" in table else np.zeros(len(table))
    columns = (table[name].tolist() for name in ("engine", "loss", "n_outliers", measure))
    scores: dict[tuple[str, str, float], dict[int, list[float]]] = {}
    for engine, loss, count, score, delta in zip(*columns, deltas, strict=True):
        scores.setdefault((engine, loss, delta), defaultdict(list))[count].append(score)

    engines_differ = len({engine for engine, _, _ in scores}) > 1
    deltas_differ = len({delta for _, _, delta in scores} - {0}) > 1
    curves = []
    for (engine, loss, delta), by_count in scores.items():
        name = loss_name(loss)
        if engines_differ and loss != ORACLE:
            name += f" on {engine_name(engine)}"
        if deltas_differ and delta:
            name += f", δ = {delta:g}"
        rows = [(n, sum(own) / len(own), min(own), max(own)) for n, own in sorted(by_count.items())]
        curves.append(Curve(name, engine, loss, *np.array(rows, dtype=float).T))
    return curves
