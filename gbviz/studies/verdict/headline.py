"""The verdict in three plain lines: what is wrong with the data, what to do, and what it gains.

They are text, not Markdown: they hold users' column names.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.core.losses import LOSSES
from gbviz.data.codes import Code, code_sentences, shown
from gbviz.studies.verdict.aims import YOURS, Yardstick
from gbviz.studies.verdict.choice import Choice
from gbviz.studies.verdict.scores import recalls
from gbviz.studies.verdict.sentences import NOTABLE_SKILL
from gbviz.studies.wording import capitalised, counted, listed, loss_name, number

HEADINGS = "What is wrong", "What to do", "What it gains"
MOST_RECALLS = 5


@dataclass(frozen=True, eq=False)
class Headline:
    choice: Choice
    yardstick: Yardstick
    constant_error: float
    suspects: pd.DataFrame
    codes: Sequence[Code]
    has_leaks: bool
    confusion: pd.DataFrame | None

    def __str__(self) -> str:
        gain = self._gain() if self.confusion is None else self._class_gain(self.confusion)
        lines = self._wrong(), self._action(), gain
        return "\n".join(" ".join(line.splitlines()) for line in lines)

    @property
    def coded_labels(self) -> int:
        return sum(int(code.rows.sum()) for code in self.codes if code.in_target)

    def _wrong(self) -> str:
        if "residual" not in self.suspects:  # which only the search gives
            return "Still looking for wrong labels."
        sentences = code_sentences(self.codes)
        if count := int(self.suspects["suspect"].sum()) - self.coded_labels:
            of_all = f"{count:,} of {len(self.suspects):,} rows"
            rows = counted(count, "other row") if self.coded_labels else of_all
            verb = "has a label" if count == 1 else "have labels"
            how = "unlike" if self.yardstick.task.classes else "far from"
            sentences.append(f"{rows} {verb} {how} what similar rows have.")
            sentences += self.suspects.attrs["causes"][:1]
        elif not self.choice.looks_flipped:
            sentences.append(f"No {'other label' if self.coded_labels else 'label'} looks wrong.")
        if self.choice.looks_flipped:
            sentences.append(
                f"Even where the model is surest, {self.choice.baseline['sure_error']:.0%} of the "
                "labels disagree with it: many are flipped, or the classes overlap throughout."
            )
        if self.has_leaks:
            sentences.append("A feature may give the target away.")
        return " ".join(sentences)

    def _action(self) -> str:
        advice = self._advice()
        if self.codes:
            values = listed(list(dict.fromkeys(shown(code.value) for code in self.codes)))
            if self.choice.row["error"] >= self.constant_error:
                advice = "no loss does better than a constant."
            return f"First treat {values} as missing, and compare again. Until then, {advice}"
        is_doubted = self.confusion is not None and bool(self.yardstick.suspect.any())
        if is_doubted or not self.yardstick.counted.all():
            advice += f" Check {self._suspects} at the source."
        return capitalised(advice)

    def _advice(self) -> str:
        row, yardstick = self.choice.row, self.yardstick
        model = f"{self._explained(row['loss'])} for {counted(int(row['rounds']), 'round')}"
        if self.choice.candidate == YOURS:
            model = "your model as it is"
        elif row["without_suspects"]:
            model += f", without {self._suspects}"
        elif yardstick.task.classes:
            if LOSSES[row["loss"]].robust:
                model += ". Its probabilities are not calibrated: use them only to pick or rank"
        elif yardstick.suspect.any() and yardstick.counted.all():
            share = np.abs(yardstick.y[yardstick.suspect]).sum() / np.abs(yardstick.y).sum()
            model += (
                f". Keep {self._suspects} ({share:.1%} of the total) unless the source shows a "
                "mistake, since such extremes are often real"
            )
        if not self.choice.keeps_total:
            return f"no loss keeps the total, so trust none with it yet. The closest is {model}."
        if self.choice.is_clear:
            return f"use {model}."
        return f"no loss is sure to be best. The better bet is {model}."

    def _gain(self) -> str:
        row, baseline = self.choice.row, self.choice.baseline
        aim = self.yardstick.aim
        usual = loss_name(baseline["loss"])
        if self.choice.candidate.without_suspects:
            usual += " on all rows"
        guess = f"always guessing the {'median' if aim == 'typical' else 'mean'}"
        is_usual = self.choice.candidate == self.yardstick.baseline
        rivals = [] if is_usual else [_beside(row["error"], baseline["error"], usual)]
        rivals.append(_beside(row["error"], self.constant_error, guess))
        subject = "As the table is, a prediction is" if self.codes else "A prediction is then"
        how = "on average" if aim == "typical" else "(RMSE)"
        sentences = [f"{subject} off by {number(row['error'])} {how}: {', and '.join(rivals)}."]
        if aim == "mean" and pd.notna(row["total_bias"]):
            total = f"Added up, the predictions are {_off(row['total_bias'])} the total"
            if self.choice.keeps_total:
                total += ", which is within chance"
            if not (baseline["keeps_total"] or is_usual):
                total += f"; those of {usual} are {_off(baseline['total_bias'])} it"
            sentences.insert(0, f"{total}.")
        if self.coded_labels:
            others = self.suspects["residual"][~self.suspects["suspect"]].abs().mean()
            sentences.append(f"A fit without the coded rows is off by {number(others)} on average.")
        if not self.yardstick.counted.all():
            sentences.append(f"These figures leave {self._suspects} out.")
        return " ".join(sentences)

    def _class_gain(self, confusion: pd.DataFrame) -> str:
        row, baseline = self.choice.row, self.choice.baseline
        guess = f"always guessing {str(confusion.sum(axis=1).idxmax())!r}"
        others = f"{1 - self.constant_error:.1%} with {guess}"
        if row["loss"] != baseline["loss"]:
            others += f", and {1 - baseline['error']:.1%} with {loss_name(baseline['loss'])}"
            if not self.choice.is_clear:
                others += " (a gap within chance)"
        right = 1 - row["error"]
        text = f"The predicted class matches {right:.1%} of the labels, against {others}."
        if row["error"] >= (1 - NOTABLE_SKILL) * self.constant_error:
            text = f"Next to nothing over {guess}. {text}"
        if self.choice.looks_flipped:
            text += " Flipped labels count as misses too."
        return f"{text} {_classes_found(confusion)}"

    def _explained(self, name: str) -> str:
        task = self.yardstick.task
        if name == task.baseline:
            gloss = "the usual loss"
        elif name in LOSSES and LOSSES[name].robust:
            gloss = f"which resists {'flipped' if task.classes else 'extreme'} labels"
        else:
            gloss = "which AdaBoost uses" if task.classes else "which suits counts and amounts"
        return f"{loss_name(name)}, {gloss},"

    @property
    def _suspects(self) -> str:
        return "the suspect row" if self.suspects["suspect"].sum() == 1 else "the suspect rows"


def _classes_found(confusion: pd.DataFrame) -> str:
    found, finds = recalls(confusion).dropna(), "finds"
    if len(found) > MOST_RECALLS:
        found, finds = found.nsmallest(MOST_RECALLS), "finds least often"
    shares = listed([f"{str(name)!r} in {share:.0%}" for name, share in found.items()])
    return f"Of each class's rows, it {finds} {shares}."


def _beside(error: float, other: float, name: str) -> str:
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    if change > 1:
        words = f"{number(change + 1)} times as much as"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _off(bias: float) -> str:
    return f"{abs(bias):.1%} {'above' if bias > 0 else 'below'}"
