"""The verdict's statistics, method and notes. They are text, and hold users' column names."""

import pandas as pd

from gbviz.models.tasks import Task
from gbviz.studies.folds import Split
from gbviz.studies.stopping import still_falling
from gbviz.studies.verdict.advice import Removal
from gbviz.studies.verdict.aims import SMALLEST_GAIN, Candidate
from gbviz.studies.verdict.classes import recalls
from gbviz.studies.verdict.comparison import CONFIDENCE, Comparison
from gbviz.studies.verdict.scores import candidate_of, summary_for
from gbviz.studies.verdict.summary import (
    Outlook,
    ScoreRow,
    change_text,
    interval_text,
    is_multiple,
    ratio_phrase,
)
from gbviz.studies.wording import capitalised, counted, listed, loss_name, number

CONFUSION_KEY = "Held-out rows by label and predicted class, averaged over any repeats."


def candidate_label(candidate: Candidate) -> str:
    """A candidate's name with a capital, for a legend or a table."""
    return capitalised(candidate_name(candidate))


def candidate_name(candidate: Candidate) -> str:
    """A candidate's name within a sentence, such as "Huber on logs, without mistakes"."""
    name = loss_name(candidate.loss)
    if candidate.log_target:
        name += " on logs"
    return f"{name}, without mistakes" if candidate.without_suspects else name


def removal_sentence(removal: Removal, rows: str) -> str:
    """Says how the model's error changes when it is trained without these `rows`."""
    name, before, after = removal.metric, number(removal.before), number(removal.after)
    if before == after or abs(removal.after - removal.before) < SMALLEST_GAIN / 2 * removal.before:
        return f"Without {rows} the model does about as well: its {name} stays near {before}."
    gets, moves = ("better", "falls") if removal.after < removal.before else ("worse", "rises")
    return f"Without {rows} the model gets {gets}: its {name} {moves} from {before} to {after}."


def evidence_text(comparison: Comparison, chosen: Candidate) -> str:
    """States the gain over the baseline of the chosen candidate, or else of the best rival."""
    baseline = comparison.baseline
    rivals = sorted((each for each in comparison.results if each != baseline), key=comparison.error)
    if not rivals:
        return "Of the losses that predict the mean, only squared error suits this target."
    shown = rivals[0] if chosen == baseline else chosen
    gain = comparison.gain(shown, baseline)
    name = candidate_name(shown) if shown == chosen else f"the best rival, {candidate_name(shown)}"
    text = (
        f"With {name}, the {comparison.metric.name} is {ratio_phrase(1 - gain.value, '.1%')} that "
        f"with {loss_name(baseline.loss)} "
        f"({CONFIDENCE:.0%} interval {change_text(-gain.high)} to {change_text(-gain.low)})."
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
    """A paragraph on how the losses were fitted, held out and scored."""
    sentences = [
        f"All losses were fitted with the {comparison.settings.engine} engine and ranked by "
        f"{comparison.metric.name} on {_split_phrase(comparison, split)}."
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


def _split_phrase(comparison: Comparison, split: Split) -> str:
    """How rows were held out, in words such as "2 repeats of 5-fold cross-validation"."""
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
    stratified = comparison.settings.task.phrases.stratified if split.kind == "random" else ""
    design = (
        f"{counted(len(repeats), 'repeat')} of {stratified}{len(repeats[0])}-fold "
        f"cross-validation of {len(data):,} rows"
    )
    if split.kind == "group":
        design += f", with each {split.column!r} kept whole and out of the features"
    return design


def model_notes(comparison: Comparison, chosen: Candidate, outlook: Outlook) -> list[str]:
    """What to know about the chosen model, and the warnings of the fits."""
    notes = list(outlook.notes)
    curve, limit = next(iter(comparison.curves(chosen).values())), comparison.max_rounds
    if limit and len(curve) > limit and still_falling(curve):
        notes.append(
            f"The error was still falling at the limit of {limit} rounds. More rounds or a "
            "higher learning rate may do better, and may change the ranking."
        )
    elif outlook.no_skill_note:
        notes.append(outlook.no_skill_note)
    for candidate, results in comparison.results.items():
        warned = [each.model.warnings for each in results if each.model and each.model.warnings]
        if 2 * len(warned) >= len(results):
            where = f"With {candidate_name(candidate)}, in {len(warned)} of {len(results)} folds"
            notes.append(f"{where}: {' '.join(warned[0])}")
    return notes


def scores_key(task: Task) -> str:
    """The caption that explains the table of `readable_scores`."""
    shared = "Ranges are 95% intervals. A loss is dropped once it has clearly lost."
    return f"{shared} {summary_for(task).scores_key()}"


def readable_confusion(confusion: pd.DataFrame) -> pd.DataFrame:
    """The confusion matrix as text for people, with the share of each class that is found."""
    texts = confusion.map("{:,.0f}".format).rename(columns="as {}".format, index=str)
    found = [f"{share:.0%}" if share >= 0 else "–" for share in recalls(confusion)]
    return texts.assign(Found=found).rename_axis(index="Label", columns=None).reset_index()


def _gain_text(gain: float) -> str:
    """A gain as "12.3%", or a large loss as "40× worse"."""
    return f"{number(1 - gain)}× worse" if is_multiple(gain) else f"{gain:z.1%}"


def readable_scores(scores: pd.DataFrame, task: Task, usual: Candidate) -> pd.DataFrame:
    """The scores as text for people, the least error first. `scores_key` goes beneath."""
    summary, all_folds = summary_for(task), scores["folds"].max()

    def readable(row: ScoreRow) -> dict[str, str]:
        candidate = candidate_of(row)
        gain = "" if candidate == usual else interval_text(row, "gain", _gain_text)
        return {
            "Loss": candidate_label(candidate) + (" (dropped)" if row["folds"] < all_folds else ""),
            summary.error_heading: number(row[summary.error_column]),
            f"Gain over {candidate_name(usual)}": gain,
            **summary.readable_columns(row),
        }

    ranked = scores.sort_values(summary.error_column, kind="stable")
    return pd.DataFrame([readable(row) for _, row in ranked.iterrows()], ranked.index)
