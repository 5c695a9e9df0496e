"""A sweep's long table as one curve for each model, and what the curves show."""

from collections import defaultdict
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.losses import PseudoHuber
from gbviz.errors import InputError
from gbviz.models.tasks import METRICS, REGRESSION, Classification, Metric, Task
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

# A smaller lead is a tie. It is the least that shows in a sentence's digits: as it stands for a
# score out of 1, and as a share of an error.
LEAST_LEAD = 0.01
MOST_NAMED = 4  # curves in a sentence. Of more, it names the worst and the two best.
NONE_IS_USEFUL = "; no model ends clearly better than predicting the mean"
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

    def at(self, counts: Floats) -> "Curve":
        """The part of the curve at these counts."""
        own = np.isin(self.counts, counts)
        arrays = (self.counts, self.mean, self.low, self.high, self.repeats)
        return Curve(self.name, self.engine, self.loss, self.delta, *(each[own] for each in arrays))


def task_of(table: pd.DataFrame) -> Task:
    """The task whose metrics are among the columns of a sweep's results."""
    return Classification() if any(name in table for name in Classification.metrics) else REGRESSION


def checked_measure(table: pd.DataFrame, measure: str | None) -> str:
    """A column of scores in a sweep's results: `measure`, or for None the task's usual one."""
    task = task_of(table)
    known = [name + end for end in ("", OBSERVED) for name in task.metrics if name + end in table]
    if (measure := task.main_metric if measure is None else measure) not in known:
        raise InputError(f"measure must be a column of the sweep: {', '.join(known)}.")
    return measure


def metric_of(measure: str) -> Metric:
    """The metric behind a column of sweep results, whichever labels it was scored on."""
    return METRICS[measure.removesuffix(OBSERVED)]


def measure_name(measure: str) -> str:
    """A column of sweep results within a sentence. Clean test labels go without saying."""
    name = metric_of(measure).name
    return f"{name} on corrupted test labels" if measure.endswith(OBSERVED) else name


def measure_label(measure: str) -> str:
    """The axis label for a column of sweep results: its metric, and on which test labels."""
    labels = "corrupted" if measure.endswith(OBSERVED) else "clean"
    return f"{capitalised(metric_of(measure).name)} on {labels} test labels"


def sweep_curves(table: pd.DataFrame, measure: str | None = None) -> list[Curve]:
    """Each model's scores by the number of outliers, summed up over the repeats."""
    measure = checked_measure(table, measure)
    # In plain Python: on so few rows, pandas' grouping takes as long as a fit.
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


def sweep_finding(table: pd.DataFrame, measure: str | None = None) -> str:
    """One sentence on where the curves start and end, from the worst to the best at the end."""
    measure, noun = checked_measure(table, measure), task_of(table).bad_label
    curves = [curve for curve in sweep_curves(table, measure) if curve.loss != ORACLE]
    scored = [curve.counts[np.isfinite(curve.mean)] for curve in curves]
    if not curves or len(counts := reduce(np.intersect1d, scored)) < 2:
        return f"Add {noun}s to see how each loss copes."

    metric = metric_of(measure)
    ranked = sorted((c.at(counts) for c in curves), key=lambda c: metric_sign(metric) * c.mean[-1])
    named = ranked if len(ranked) <= MOST_NAMED else [ranked[0], *ranked[-2:]]
    changes = [
        f"from {_score(curve.mean[0], metric)} to {_score(curve.mean[-1], metric)} for {curve.name}"
        for curve in named
    ]
    if len(named) < len(ranked):
        changes[0] += f" (the worst of {len(ranked)})"
    # Being ahead is no use if the mean would do as well.
    is_useless = measure.removesuffix(OBSERVED) == "r2" and ranked[-1].mean[-1] < LEAST_LEAD
    ending = NONE_IS_USEFUL if is_useless else _lead(ranked, metric, noun)
    return (
        f"From {counts[0]:,.0f} to {counted(int(counts[-1]), noun)}, {measure_name(measure)} "
        f"goes {listed(changes)}{ending}."
    )


def metric_sign(metric: Metric) -> int:
    """1 or −1, so that a score times this is larger where it is better."""
    return 1 if metric.higher_is_better else -1


def _lead(ranked: list[Curve], metric: Metric, noun: str) -> str:
    """The end of the sentence: from which count on the last of these curves is ahead, if it is."""
    *others, best = ranked
    if not others:
        return ""
    sign = metric_sign(metric)
    least = LEAST_LEAD if metric.higher_is_better else LEAST_LEAD * best.mean[-1]
    leads = np.min([sign * (best.mean - other.mean) for other in others], axis=0)
    if leads[-1] <= least:
        return "; they end about level" if len(others) == 1 else "; the last two end about level"
    behind = np.flatnonzero(leads <= 0)
    if len(behind) == 0:
        where = "throughout"
    elif behind[-1] + 2 == len(leads):
        where = "at the end"
    else:
        where = f"from {counted(int(best.counts[behind[-1] + 1]), noun)}"
    draws = (end[-1] for other in others for end in (other.low, other.high))
    is_clear = all(sign * (best.mean[-1] - draw) > 0 for draw in draws)
    return f", which is ahead {where}" if is_clear else f", which on average is ahead {where}"


def _score(value: float, metric: Metric) -> str:
    """A score out of 1 with two decimals, and any other with three significant digits."""
    text = f"{value:z.2f}" if metric.higher_is_better and abs(value) < 10 else number(value)
    return f"−{text[1:]}" if text.startswith("-") else text
