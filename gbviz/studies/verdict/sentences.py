"""The verdict's statistics, method and notes. They are text, and hold users' column names."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from gbviz.core.losses import LOSSES
from gbviz.models.tasks import Task
from gbviz.studies.folds import Split
from gbviz.studies.stopping import still_falling
from gbviz.studies.verdict.advice import SMALLEST_GAIN, Removal
from gbviz.studies.verdict.aims import USER_MODEL, Candidate
from gbviz.studies.verdict.comparison import CONFIDENCE, Comparison
from gbviz.studies.verdict.scores import candidate_of, recalls
from gbviz.studies.wording import capitalised, counted, listed, loss_name, number

NOTABLE_BIAS = 0.02  # of the total
NOTABLE_SKILL = 0.02  # of a constant's error
FEW_FOUND = 0.5  # of a class's rows
CONFUSION_KEY = "Held-out rows by label and predicted class, averaged over any repeats."


def candidate_label(candidate: Candidate) -> str:
    return capitalised(candidate_name(candidate))


def candidate_name(candidate: Candidate) -> str:
    name = loss_name(candidate.loss)
    if candidate.log_target:
        name += " on logs"
    return f"{name}, without mistakes" if candidate.without_suspects else name


def removal_sentence(removal: Removal, rows: str) -> str:
    name, before, after = removal.metric, number(removal.before), number(removal.after)
    if before == after or abs(removal.after - removal.before) < SMALLEST_GAIN / 2 * removal.before:
        return f"Without {rows} the model does about as well: its {name} stays near {before}."
    gets, moves = ("better", "falls") if removal.after < removal.before else ("worse", "rises")
    return f"Without {rows} the model gets {gets}: its {name} {moves} from {before} to {after}."


def evidence_text(comparison: Comparison, chosen: Candidate) -> str:
    """The chosen candidate against the baseline, or else the best rival against it."""
    baseline = comparison.baseline
    rivals = sorted((each for each in comparison.results if each != baseline), key=comparison.error)
    if not rivals:
        return "Of the losses that predict the mean, only squared error suits this target."
    shown = rivals[0] if chosen == baseline else chosen
    gain = comparison.gain(shown, baseline)
    name = candidate_name(shown) if shown == chosen else f"the best rival, {candidate_name(shown)}"
    text = (
        f"With {name}, the {comparison.metric.name} is {abs(gain.value):.1%} "
        f"{'lower' if gain.value > 0 else 'higher'} than with {loss_name(baseline.loss)} "
        f"({CONFIDENCE:.0%} interval {-gain.high:+z.1%} to {-gain.low:+z.1%})."
    )
    if pd.notna(delta := comparison.delta(chosen)) and not chosen.log_target:
        how = "automatic δ ends near" if comparison.settings.delta == "auto" else "δ is"
        text += f" Its {how} {number(delta)}, in the target's units."
    peers = [each for each in rivals if each != chosen and not comparison.loses(each, chosen)]
    if shown == chosen and peers:
        losses = dict.fromkeys(candidate_name(c._replace(without_suspects=False)) for c in peers)
        text += f" These did as well, within chance: {listed(list(losses))}."
    return text


def method_text(comparison: Comparison, split: Split) -> str:
    sentences = [
        f"All losses were fitted with the {comparison.settings.engine} engine and ranked by "
        f"{comparison.metric.name} on {_design(comparison, split)}."
    ]
    if comparison.user_model:
        sentences.append("All had your model's settings.")
    else:
        sentences.append("Each fold was scored at the round that was best on the other folds.")
    if len(comparison.sample.weight):
        sentences.append("Fits and scores were weighted.")
    if not comparison.metric.weight.all() and comparison.mistakes.any():
        sentences.append("The ranking and the totals do not count the rows with mistakes.")
    sentences.append(
        f"The {CONFIDENCE:.0%} intervals allow for overlapping folds, and those of the gains for "
        "several comparisons."
    )
    return " ".join(sentences)


def _design(comparison: Comparison, split: Split) -> str:
    """How rows were held out."""
    data, repeats = comparison.sample.data, comparison.sample.repeats
    is_feature = split.column in [str(name) for name in data.features]
    if split.kind == "time":
        order = "in row order"
        if split.column is not None:
            also = "also" if is_feature else "not"
            order = f"in order of {split.column!r}, which is {also} a feature"
        return (
            f"the later part of {len(data):,} rows, {order}, in {len(repeats[0])} blocks. Each "
            "block was predicted from earlier rows"
        )
    stratified = "stratified " if data.classes and split.kind == "random" else ""
    design = (
        f"{counted(len(repeats), 'repeat')} of {stratified}{len(repeats[0])}-fold "
        f"cross-validation of {len(data):,} rows"
    )
    if split.kind == "group":
        design += f", with each {split.column!r} kept whole and out of the features"
    return design


def model_notes(
    comparison: Comparison, chosen: Candidate, confusion: pd.DataFrame | None
) -> list[str]:
    """What to know about the chosen model, and the warnings of the fits."""
    notes = _total_notes(comparison, chosen) if confusion is None else _recall_notes(confusion)
    curve, limit = next(iter(comparison.curves(chosen).values())), comparison.max_rounds
    if limit and len(curve) > limit and still_falling(curve):
        notes.append(
            f"The error was still falling at the limit of {limit} rounds. More rounds or a "
            "higher learning rate may do better, and may change the ranking."
        )
    elif (
        confusion is None
        and comparison.error(chosen) >= (1 - NOTABLE_SKILL) * comparison.constant_error()
    ):
        notes.append(
            "The model does hardly better than a constant: it finds little in the features."
        )
    for candidate, results in comparison.results.items():
        warned = [each.model.warnings for each in results if each.model and each.model.warnings]
        if 2 * len(warned) >= len(results):
            where = f"With {candidate_name(candidate)}, in {len(warned)} of {len(results)} folds"
            notes.append(f"{where}: {' '.join(warned[0])}")
    return notes


def _total_notes(comparison: Comparison, chosen: Candidate) -> list[str]:
    """Whether a model of the typical value misses the total."""
    if chosen.loss == USER_MODEL or not LOSSES[chosen.loss].robust:
        return []
    bias, usual = (comparison.total(each).bias for each in (chosen, comparison.baseline))
    # A miss that squared error shares comes from drift or chance, not from the loss.
    own_share = (bias - usual) * (1 if bias > 0 else -1)
    if not (abs(bias) >= NOTABLE_BIAS and own_share >= NOTABLE_BIAS / 2):
        return []
    return [
        f"This model {'over' if bias > 0 else 'under'}-predicts the total of "
        f"{comparison.sample.data.target_name!r} by {abs(bias):.1%}, since it predicts the typical "
        "value. If you add predictions up, choose Added up (--aim mean, aim=) for a loss that "
        "keeps the total."
    ]


def _recall_notes(confusion: pd.DataFrame) -> list[str]:
    """Whether the predicted classes pass over one that is rarer than the others."""
    rows = confusion.sum(axis=1)
    missed = rows[(recalls(confusion) < FEW_FOUND) & (rows < rows.mean())] / rows.sum()
    named = [f"{str(name)!r} ({share:.1%} of the rows)" for name, share in missed.items()]
    if not named:
        return []
    return [
        f"The predicted class misses most of {listed(named)}, since another class is usually "
        "likelier. To find more, take the rows with its highest probabilities (predict_proba)."
    ]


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


def readable_scores(scores: pd.DataFrame, task: Task, usual: Candidate) -> pd.DataFrame:
    """The scores as text for people, the least error first. `scores_key` goes beneath."""

    def with_interval(row: "pd.Series[Any]", name: str, show: Callable[[float], str]) -> str:
        value, low, high = (row[name + end] for end in ("", "_low", "_high"))
        return "" if pd.isna(value) else f"{show(value)} ({show(low)} to {show(high)})"

    def readable(row: "pd.Series[Any]") -> dict[str, str]:
        candidate = candidate_of(row)
        gain = "" if candidate == usual else with_interval(row, "gain", "{:z.1%}".format)
        shared = {
            "Loss": candidate_label(candidate) + (" (dropped)" if row["folds"] < folds else ""),
            "Log-loss" if task.classes else "Error": number(row[ranked_by]),
            f"Gain over {candidate_name(usual)}": gain,
        }
        if task.classes:
            return shared | {
                "AUC": f"{row['auc']:.3f}",
                "Accuracy": f"{row['accuracy']:.1%}",
                "Rounds": str(row["rounds"]),
                "Mean recall": f"{row['balanced_accuracy']:.1%}",
            }
        total = f"{row['total_bias']:+z.1%}" + ("" if row["keeps_total"] else " *")
        return shared | {
            "Total off by": "" if pd.isna(row["total_bias"]) else total,
            "Rounds": str(row["rounds"]),
            "δ": "" if pd.isna(row["delta"]) or candidate.log_target else number(row["delta"]),
            "MAE, all rows": with_interval(row, "mae", number),
            "R², all rows": with_interval(row, "r2", "{:.3f}".format),
        }

    ranked_by = "log_loss" if task.classes else "error"
    ranked = scores.sort_values(ranked_by, kind="stable")
    folds = scores["folds"].max()
    return pd.DataFrame([readable(row) for _, row in ranked.iterrows()], ranked.index)
