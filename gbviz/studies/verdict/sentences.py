"""The verdict's statistics, method and notes. They are text, and hold users' column names."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.losses import LOSSES
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task
from gbviz.studies.folds import Fold, Split
from gbviz.studies.stopping import still_falling
from gbviz.studies.verdict.aims import YOURS, Candidate, Yardstick
from gbviz.studies.verdict.choice import Choice
from gbviz.studies.verdict.scores import CONFIDENCE, candidate_of, recalls
from gbviz.studies.verdict.trials import Field, Trials
from gbviz.studies.wording import capitalised, counted, listed, loss_name, number

NOTABLE_BIAS = 0.02  # of the total
NOTABLE_SKILL = 0.02  # of the starting model's error
NOTABLE_COPIES = 0.02  # of the rows
FEW_ROWS = 100
FEW_FOUND = 0.5  # of a class's rows
CONFUSION_KEY = "Held-out rows by label and predicted class, averaged over any repeats."


def candidate_label(candidate: Candidate) -> str:
    return capitalised(candidate_name(candidate))


def candidate_name(candidate: Candidate) -> str:
    name = loss_name(candidate.loss)
    return f"{name} without suspects" if candidate.without_suspects else name


def baseline_of(scores: pd.DataFrame, task: Task) -> Candidate:
    return YOURS if (scores["loss"] == YOURS.loss).any() else Candidate(task.baseline)


def error_text(error: float, task: Task) -> str:
    return f"{error:.1%}" if task.classes else number(error)


def evidence_text(
    scores: pd.DataFrame, choice: Choice, peers: Sequence[Candidate], settings: Settings
) -> str:
    """The chosen model against the usual loss, or else the best rival against it."""
    rivals = scores[scores.index != choice.baseline.name].sort_values("error")
    if rivals.empty:
        return "Of the losses that predict the mean, only squared error suits this target."
    is_rival = choice.row.name in rivals.index
    row = choice.row if is_rival else rivals.iloc[0]
    gain, low, high = (-row[name] for name in ("gain", "gain_high", "gain_low"))
    name, usual = candidate_name(candidate_of(row)), loss_name(choice.baseline["loss"])
    subject = name if is_rival else f"the best rival, {name},"
    text = (
        f"The error of {subject} is {abs(gain):.1%} {'lower' if gain < 0 else 'higher'} than "
        f"{usual}'s ({CONFIDENCE:.0%} interval {low:+z.1%} to {high:+z.1%})."
    )
    if is_rival and pd.notna(row.get("delta")):
        how = "automatic δ ends near" if settings.delta == "auto" else "δ is"
        text += f" Its {how} {number(row['delta'])}, in the target's units."
    if is_rival and peers:
        text += f" It cannot be told apart from {listed(list(map(candidate_name, peers)), 'or')}."
    return text


def method_text(folds: Sequence[Fold], split: Split, field: Field, yardstick: Yardstick) -> str:
    design, stopping = _design(folds, split, field.data)
    if field.data.classes:
        stopping += ", by each loss's own held-out value"
    design += ". All had your model's settings" if yardstick.baseline == YOURS else stopping
    if len(yardstick.weight):
        design += ". Fits and scores were weighted"
    if not yardstick.counted.all():
        totals = "" if yardstick.summed.all() else " and the totals"
        design += f". The ranking{totals} ignored suspects"
    return (
        f"All losses were fitted with the {field.settings.engine} engine and ranked by "
        f"{yardstick.measures[yardstick.aim]} on {design}. The {CONFIDENCE:.0%} intervals allow "
        f"for overlapping folds, and those against {loss_name(yardstick.baseline.loss)} for "
        "several comparisons."
    )


def _design(folds: Sequence[Fold], split: Split, data: Dataset) -> tuple[str, str]:
    """How rows were held out, and, to follow that, how the stopping round was chosen."""
    is_feature = split.column in [str(name) for name in data.features]
    if split.kind == "time":
        order = "in row order"
        if split.column is not None:
            also = "also" if is_feature else "not"
            order = f"in order of {split.column!r}, which is {also} a feature"
        design = (
            f"the later part of {len(data):,} rows, {order}, in {len(folds)} blocks. Each block "
            "was predicted from earlier rows"
        )
        return design, ", and the rows just before it chose the stopping round"
    repeats = sum(len(fold.test) for fold in folds) // len(data)
    stratified = "stratified " if data.classes and split.kind == "random" else ""
    design = (
        f"{counted(repeats, 'repeat')} of {stratified}{len(folds) // repeats}-fold "
        f"cross-validation of {len(data):,} rows"
    )
    if split.kind == "group":
        design += f", with each {split.column!r} kept whole"
        design += "" if is_feature else " and out of the features"
    return design, ". Each half of a held-out fold was scored at the round that the other chose"


def miss_notes(choice: Choice, target: str, confusion: pd.DataFrame | None) -> list[str]:
    """Whether a robust loss misses the total, or the model a class."""
    if confusion is not None:
        return _recall_notes(confusion)
    bias, baseline_bias = choice.row["total_bias"], choice.baseline["total_bias"]
    # A miss that squared error shares comes from drift or chance, not from the loss.
    own_share = (bias - baseline_bias) * (1 if bias > 0 else -1)
    is_notable = abs(bias) >= NOTABLE_BIAS and own_share >= NOTABLE_BIAS / 2
    if not (is_notable and choice.candidate != YOURS and LOSSES[choice.row["loss"]].robust):
        return []
    return [
        f"{candidate_label(choice.candidate)} {'over' if bias > 0 else 'under'}-predicts the total "
        f"of {target!r} by {abs(bias):.1%}, since it predicts the typical value. If you add "
        "predictions up, choose Added up (--aim mean, aim=) for a loss that keeps the total."
    ]


def _recall_notes(confusion: pd.DataFrame) -> list[str]:
    """Whether the model passes over a class that is rarer than the others."""
    rows = confusion.sum(axis=1)
    missed = rows[(recalls(confusion) < FEW_FOUND) & (rows < rows.mean())] / rows.sum()
    named = [f"{str(name)!r} ({share:.1%} of the rows)" for name, share in missed.items()]
    if not named:
        return []
    return [
        f"The model misses most of {listed(named)}, which its accuracy hides. To find more, at "
        'the cost of false alarms, train with class_weight="balanced".'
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


def copy_notes(copies: int, rows: int, task: Task) -> list[str]:
    if copies <= NOTABLE_COPIES * rows:
        return []
    are = "have the features" if task.classes else "are exact copies"
    return [
        f"{copies:,} of {rows:,} rows {are} of another. Each was held out together "
        "with its original, so that the scores do not reward remembering."
    ]


def warning_notes(trials: Trials) -> list[str]:
    """The fit warnings that came up in at least half of the folds."""
    notes = []
    for candidate, own in trials.items():
        warned = [trial.warnings for trial in own if trial.warnings]
        if 2 * len(warned) >= len(own):
            where = f"With {candidate_name(candidate)}, in {len(warned)} of {len(own)} folds"
            notes.append(f"{where}: {' '.join(warned[0])}")
    return notes


def scores_key(task: Task) -> str:
    own = "A star marks a total that is missed by more than chance."
    if task.classes:
        chance = 1 / len(task.classes)
        own = f"Mean recall weighs all classes alike, and one class for all rows gets {chance:.0%}."
    return f"Ranges are 95% intervals. A loss is dropped once it has clearly lost. {own}"


def readable_confusion(confusion: pd.DataFrame) -> pd.DataFrame:
    texts = confusion.map("{:,.0f}".format).rename(columns="as {}".format, index=str)
    found = [f"{share:.0%}" if share >= 0 else "–" for share in recalls(confusion)]
    return texts.assign(Found=found).rename_axis(index="Label", columns=None).reset_index()


def readable_scores(scores: pd.DataFrame, task: Task) -> pd.DataFrame:
    """The scores as text for people, the least error first. `scores_key` goes beneath."""

    def with_interval(row: "pd.Series[Any]", name: str, show: Callable[[float], str]) -> str:
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        return "" if pd.isna(value) else f"{show(value)} ({show(low)} to {show(high)})"

    def readable(row: "pd.Series[Any]") -> dict[str, str]:
        candidate = candidate_of(row)
        gain = "" if candidate == usual else with_interval(row, "gain", "{:z.1%}".format)
        shared = {
            "Loss": candidate_label(candidate) + (" (dropped)" if row["folds"] < folds else ""),
            "Error": error_text(row["error"], task),
            f"Gain over {candidate_name(usual)}": gain,
        }
        if task.classes:
            return shared | {
                "Mean recall": f"{row['balanced_accuracy']:.1%}",
                "Log-loss": number(row["log_loss"]),
                "Rounds": str(row["rounds"]),
            }
        total = f"{row['total_bias']:+z.1%}" + ("" if row["keeps_total"] else " *")
        return shared | {
            "Total off by": "" if pd.isna(row["total_bias"]) else total,
            "Rounds": str(row["rounds"]),
            "δ": "" if pd.isna(row["delta"]) else number(row["delta"]),
            "MAE, all rows": with_interval(row, "mae", number),
            "R², all rows": with_interval(row, "r2", "{:.3f}".format),
        }

    ranked = scores.sort_values("error", kind="stable")
    usual = baseline_of(scores, task)
    folds = scores["folds"].max()
    return pd.DataFrame([readable(row) for _, row in ranked.iterrows()], ranked.index)
