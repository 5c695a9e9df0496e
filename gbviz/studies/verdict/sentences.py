"""The verdict in plain sentences. They are text, not Markdown: they hold users' column names."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies.folds import Fold, Split
from gbviz.studies.stopping import still_falling
from gbviz.studies.verdict.scores import BASELINE, CONFIDENCE
from gbviz.studies.verdict.trials import Trial
from gbviz.studies.wording import counted, listed, loss_label, loss_name, number

NOTABLE_BIAS = 0.02  # of the total
NOTABLE_SKILL = 0.02  # of the starting model's MAE
NOTABLE_COPIES = 0.02  # of the rows
FEW_ROWS = 100


def verdict_text(
    scores: pd.DataFrame, best: str | None, peers: Sequence[str], settings: Settings, target: str
) -> str:
    rounds = counted(settings.n_estimators, "round")
    baseline = _row(scores, BASELINE)
    if best is None or best == BASELINE:
        rival = _best_robust(scores)
        opening = "Use" if best else "No clear difference between the losses. Stay with"
        return (
            f"{opening} squared error, for {rounds}. Its MAE is {number(baseline['mae'])}. "
            f"That of the best robust loss, {loss_name(rival['loss'])}, is "
            f"{_against(rival, baseline)}."
        )
    winner = _row(scores, best)
    text = (
        f"Use {loss_name(best)}{_delta(winner['delta'], settings, target)} for {rounds}. "
        f"Against squared error's {number(baseline['mae'])}, its MAE is "
        f"{_against(winner, baseline)}."
    )
    if peers:
        text += (
            f" It cannot be told apart from {listed([loss_name(loss) for loss in peers], 'or')}."
        )
    return text


def method_text(folds: Sequence[Fold], split: Split, data: Dataset, engine: str) -> str:
    rows, is_feature = len(data), split.column in [str(name) for name in data.features]
    if split.kind == "time":
        order = "in row order" if split.column is None else f"in order of {split.column!r}"
        if split.column is not None:
            order += f", which is {'also' if is_feature else 'not'} a feature"
        design = (
            f"the later part of {rows:,} rows, {order}, in {len(folds)} blocks. Each block was "
            "predicted from earlier rows, and the rows just before it chose the stopping round"
        )
    else:
        repeats = sum(len(fold.test) for fold in folds) // rows
        groups = f", with each {split.column!r} kept whole"
        groups += "" if is_feature else " and out of the features"
        design = (
            f"{repeats} repeats of {len(folds) // repeats}-fold cross-validation of {rows:,} rows"
            f"{groups if split.kind == 'group' else ''}. Each half of a held-out fold was scored "
            "at the stopping round that the other half chose"
        )
    return (
        f"All losses were fitted with the {engine} engine and ranked by MAE on {design}. "
        f"The {CONFIDENCE:.0%} intervals allow for overlapping folds, and those of the "
        "differences to squared error also for making several comparisons."
    )


def total_notes(scores: pd.DataFrame, chosen: str, target: str) -> list[str]:
    """Whether the chosen robust loss, or else the best one, misses the total."""
    robust = _best_robust(scores) if chosen == BASELINE else _row(scores, chosen)
    bias, baseline_bias = robust["total_bias"], _row(scores, BASELINE)["total_bias"]
    # A miss that squared error shares comes from drift or chance, not from the loss.
    own_share = (bias - baseline_bias) * (1 if bias > 0 else -1)
    if not (abs(bias) >= NOTABLE_BIAS and own_share >= NOTABLE_BIAS / 2):
        return []
    name = loss_label(robust["loss"])
    return [
        f"{name} {'over' if bias > 0 else 'under'}-predicts the total of "
        f"{target!r} by {abs(bias):.1%} (squared error is off by {abs(baseline_bias):.1%}). The "
        "errors are skewed, and a robust loss predicts the typical value, not the mean. If the "
        "extreme values are real and you need totals, use squared error."
    ]


def curve_notes(curve: Floats, max_rounds: int) -> list[str]:
    """What the chosen loss's stopping curve has to say."""
    if len(curve) > max_rounds and still_falling(curve):
        return [
            f"The error was still falling at the limit of {max_rounds} rounds. More rounds or a "
            "higher learning rate may do better, and may change the ranking."
        ]
    if curve.min() >= (1 - NOTABLE_SKILL) * curve[0]:
        return ["The model does hardly better than a constant: it finds little in the features."]
    return []


def size_notes(used: int, rows: int) -> list[str]:
    if used < rows:
        return [
            f"The comparison used a random sample of {used:,} of the {rows:,} rows. "
            "The whole table may gain from more rounds."
        ]
    if rows < FEW_ROWS:
        return [f"With only {rows} rows, all but large differences go unseen."]
    return []


def copy_notes(copies: int, rows: int) -> list[str]:
    if copies <= NOTABLE_COPIES * rows:
        return []
    return [
        f"{copies:,} of {rows:,} rows are exact copies of another. Each was held out together "
        "with its original, so that the scores do not reward remembering."
    ]


def warning_notes(trials: Mapping[str, Sequence[Trial]]) -> list[str]:
    """The fit warnings that came up in at least half of the folds."""
    notes = []
    for loss, own in trials.items():
        warned = [trial.warnings for trial in own if trial.warnings]
        if 2 * len(warned) >= len(own):
            where = f"With {loss_name(loss)}, in {len(warned)} of {len(own)} folds"
            notes.append(f"{where}: {' '.join(warned[0])}")
    return notes


def readable_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores as text for people, each with its interval."""

    def with_interval(row: "pd.Series[Any]", name: str, show: Callable[[float], str]) -> str:
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        return "" if pd.isna(value) else f"{show(value)} ({show(low)} to {show(high)})"

    def readable(row: "pd.Series[Any]") -> dict[str, str]:
        difference = with_interval(row, "difference", number) * (row["loss"] != BASELINE)
        return {
            "loss": row["loss"],
            "MAE": with_interval(row, "mae", number),
            "MAE less squared error's": difference,
            "RMSE": with_interval(row, "rmse", number),
            "R²": with_interval(row, "r2", "{:.3f}".format),
            "rounds": str(row["rounds"]),
            "δ": "" if pd.isna(row["delta"]) else number(row["delta"]),
            "total": "" if pd.isna(row["total_bias"]) else f"{row['total_bias']:+z.1%}",
        }

    return pd.DataFrame([readable(row) for _, row in scores.iterrows()])


def _delta(delta: float, settings: Settings, target: str) -> str:
    if pd.isna(delta):
        return ""
    how = "automatic δ, which ends near" if settings.delta == "auto" else "δ ="
    return f" with {how} {number(delta)} in the units of {target!r},"


def _against(row: "pd.Series[Any]", baseline: "pd.Series[Any]") -> str:
    if not baseline["mae"]:
        return number(row["mae"])
    change, low, high = (row[f"difference{end}"] / baseline["mae"] for end in ("", "_low", "_high"))
    return (
        f"{number(row['mae'])}: {abs(change):.1%} {'lower' if change < 0 else 'higher'} "
        f"({CONFIDENCE:.0%} interval {low:+.1%} to {high:+.1%})"
    )


def _row(scores: pd.DataFrame, loss: str) -> "pd.Series[Any]":
    return scores[scores["loss"] == loss].iloc[0]


def _best_robust(scores: pd.DataFrame) -> "pd.Series[Any]":
    return scores[scores["loss"] != BASELINE].iloc[0]
