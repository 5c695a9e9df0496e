"""The one sentence that says what a result shows, in its own numbers."""

import numpy as np
import pandas as pd

from gbviz.studies import patterns
from gbviz.studies.influence import Influence
from gbviz.studies.replay import Replay
from gbviz.studies.sweep import ORACLE
from gbviz.studies.sweep_curves import sweep_curves
from gbviz.studies.wording import counted, listed, loss_name, number

NEAR_BEST = 0.02  # of the least held-out loss
R2_DROP = 0.05


def standings(replay: Replay) -> list[str]:
    """For each round, where the fit stands."""
    losses, best = replay.history["test_loss"].to_numpy(), replay.best_round
    sentences = []
    for at, p in enumerate(patterns.pattern_p_values(replay)):
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
        pattern = "still hold a pattern" if p < patterns.LEVEL else "show no pattern"
        if best is None:
            sentences.append(f"The residuals {pattern} ({shown}).")
        else:
            stand = _stand(at, best, losses[at], losses[best], replay.rounds)
            sentences.append(f"{stand}, and the residuals {pattern} ({shown}).")
    return sentences


def _stand(at: int, best: int, loss: float, least: float, rounds: int) -> str:
    if at == best:
        return "The held-out loss is at its lowest" + " so far" * (best == rounds)
    if loss <= least * (1 + NEAR_BEST):
        return f"The held-out loss is within {NEAR_BEST:.0%} of its best (round {best})"
    if loss < 2 * least:
        excess = f"{loss / least - 1:.0%} above"
    else:
        excess = f"{number(loss / least)} times" if loss < 1e6 * least else "far above"
    state = "Still learning" if at < best else "Overfitting"
    return f"{state}: the held-out loss is {excess} its best (round {best})"


def rivalry(first: Replay, second: Replay, names: tuple[str, str]) -> list[str]:
    """For each round, both models' errors. One with fewer rounds stays at its last."""
    held_out = first.best_round is not None
    column, rows = ("test_mae", "Held-out") if held_out else ("train_mae", "Training")
    one, other = (replay.history[column].to_numpy() for replay in (first, second))
    return [
        f"{rows} mean absolute error: {number(one.take(at, mode='clip'))} for {names[0]}, and "
        f"{number(other.take(at, mode='clip'))} for {names[1]}."
        for at in range(max(len(one), len(other)))
    ]


def sweep_finding(table: pd.DataFrame, measure: str = "r2") -> str:
    """For R², the count at which each loss has lost 0.05. For MAE, how far each has risen."""
    falls, holds, rises = [], [], []
    curves = [curve for curve in sweep_curves(table, measure) if curve.loss != ORACLE]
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
            holds.append(
                f"{curve.name} loses {f'{lost[-1]:.3f}' if lost[-1] >= 5e-4 else 'under 0.001'}"
            )
    low, high = int(curves[0].counts[0]), int(curves[0].counts[-1])
    if measure.startswith("mae"):
        return f"From {low} to {counted(high, 'outlier')}, MAE goes {listed(rises)}."
    if not falls:
        return f"At {counted(high, 'outlier')}, {listed(holds)} in R²."
    rest = f"; at {high:,}, {listed(holds)}" if holds else ""
    return f"R² has fallen by {R2_DROP} or more for {listed(falls)}{rest}."


def influence_finding(influence: Influence) -> str:
    shares = [
        f"{influence.worst_share(loss):.1%} under {loss_name(loss)}"
        for loss in ("squared_error", "huber", "tukey")
    ]
    worst, rows = influence.worst_rows, len(influence.residuals)
    who = f"worst {worst:,} of {rows:,} rows have" if worst > 1 else f"worst of {rows:,} rows has"
    return f"At δ = {number(influence.delta)}, the {who} this share of all pull: {listed(shares)}."


def ensembles_findings(errors: pd.DataFrame) -> list[str]:
    """For each number of trees, what the two methods have achieved so far."""
    bagging, boosting = (errors[errors["method"] == method] for method in ("bagging", "boosting"))

    def change(rows: pd.DataFrame, column: str, at: int) -> str:
        first, now = number(rows[column].iloc[0]), number(rows[column].iloc[at])
        return f"has gone from {first} to {now}" if at else f"is {now}"

    if "bias2" in errors:
        sentence = "With {}, bagging's variance {}, and boosting's bias² {}."
        columns = "variance", "bias2"
    else:
        sentence = "With {}, bagging's held-out error {}, and boosting's {}."
        columns = "test_mse", "test_mse"
    return [
        sentence.format(
            counted(at + 1, "tree"),
            change(bagging, columns[0], at),
            change(boosting, columns[1], at),
        )
        for at in range(len(bagging))
    ]
