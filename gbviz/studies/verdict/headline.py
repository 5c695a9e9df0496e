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
from gbviz.studies.verdict.scores import Choice, recalls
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
        if "residual" not in self.suspects:
            return "Still looking for wrong labels."
        sentences, other = code_sentences(self.codes), "other " * bool(self.coded_labels)
        if count := int(self.suspects["suspect"].sum()) - self.coded_labels:
            rows = (
                counted(count, "other row")
                if other
                else f"{count:,} of {len(self.suspects):,} rows"
            )
            verb = "has a label" if count == 1 else "have labels"
            how = "unlike" if self.yardstick.task.classes else "far from"
            sentences.append(f"{rows} {verb} {how} what similar rows have.")
            sentences += self.suspects.attrs["causes"][:1]
        elif not self.choice.looks_flipped:
            sentences.append(f"No {other}label looks wrong.")
        if self.choice.looks_flipped:
            sentences.append(
                f"Even where the model is surest, {self.choice.baseline['sure_error']:.0%} of the "
                "labels disagree with it: many are flipped, or the classes overlap throughout."
            )
        return " ".join(sentences + ["A feature may give the target away."] * self.has_leaks)

    def _action(self) -> str:
        advice = self._advice()
        if self.codes:
            values = listed(list(dict.fromkeys(shown(code.value) for code in self.codes)))
            if self.choice.row["error"] >= self.constant_error:
                advice = "no loss does better than a constant."
            return f"First treat {values} as missing, and compare again. Until then, {advice}"
        is_doubted = self.confusion is not None and bool(self.yardstick.suspect.any())
        is_unsettled = is_doubted or not self.yardstick.counted.all()
        return capitalised(advice) + f" Check {self._suspects} at the source." * is_unsettled

    def _advice(self) -> str:
        row, yardstick = self.choice.row, self.yardstick
        model = f"{self._explained(row['loss'])} for {counted(int(row['rounds']), 'round')}"
        if self.choice.candidate == YOURS:
            model = "your model as it is"
        elif row["without_suspects"]:
            model += f", without {self._suspects}"
        elif yardstick.task.classes:
            caveat = ". Its probabilities are not calibrated: use them only to pick or rank"
            model += caveat * LOSSES[row["loss"]].robust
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
        row, baseline, aim = self.choice.row, self.choice.baseline, self.yardstick.aim
        usual = (
            loss_name(baseline["loss"]) + " on all rows" * self.choice.candidate.without_suspects
        )
        guess = f"always guessing the {'median' if aim == 'typical' else 'mean'}"
        is_usual = self.choice.candidate == self.yardstick.baseline
        rivals = [] if is_usual else [_beside(row["error"], baseline["error"], usual)]
        rivals.append(_beside(row["error"], self.constant_error, guess))
        subject = "As the table is, a prediction is" if self.codes else "A prediction is then"
        how = "on average" if aim == "typical" else "(RMSE)"
        sentences = [f"{subject} off by {number(row['error'])} {how}: {', and '.join(rivals)}."]
        if aim == "mean" and pd.notna(row["total_bias"]):
            total = f"Added up, the predictions are {_off(row['total_bias'])} the total"
            total += ", which is within chance" * self.choice.keeps_total
            if not (baseline["keeps_total"] or is_usual):
                total += f"; those of {usual} are {_off(baseline['total_bias'])} it"
            sentences.insert(0, f"{total}.")
        if self.coded_labels:
            others = self.suspects["residual"][~self.suspects["suspect"]].abs().mean()
            sentences.append(f"A fit without the coded rows is off by {number(others)} on average.")
        uncounted = [f"These figures leave {self._suspects} out."]
        return " ".join(sentences + uncounted * (not self.yardstick.counted.all()))

    def _class_gain(self, confusion: pd.DataFrame) -> str:
        row, baseline, found = self.choice.row, self.choice.baseline, recalls(confusion).dropna()
        guess = f"always guessing {str(confusion.sum(axis=1).idxmax())!r}"
        others = f"{1 - self.constant_error:.1%} with {guess}"
        if row["loss"] != baseline["loss"]:
            others += f", and {1 - baseline['error']:.1%} with {loss_name(baseline['loss'])}"
            others += " (a gap within chance)" * (not self.choice.is_clear)
        is_idle = row["error"] >= (1 - NOTABLE_SKILL) * self.constant_error
        opening = f"Next to nothing over {guess}. " * bool(is_idle)
        hidden = " Flipped labels count as misses too." * self.choice.looks_flipped
        least = " least often" * (len(found) > MOST_RECALLS)
        named = found.nsmallest(MOST_RECALLS) if least else found
        shares = listed([f"{str(name)!r} in {share:.0%}" for name, share in named.items()])
        return (
            f"{opening}The predicted class matches {1 - row['error']:.1%} of the labels, against "
            f"{others}.{hidden} Of each class's rows, it finds{least} {shares}."
        )

    def _explained(self, name: str) -> str:
        task, is_robust = self.yardstick.task, name in LOSSES and LOSSES[name].robust
        gloss = "resists extreme labels" if is_robust else "suits counts and amounts"
        if task.classes:
            gloss = "resists flipped labels" if is_robust else "AdaBoost uses"
        return (
            f"{loss_name(name)}, {'the usual loss' if name == task.baseline else f'which {gloss}'},"
        )

    @property
    def _suspects(self) -> str:
        return "the suspect row" + "s" * int(self.suspects["suspect"].sum() != 1)


def _beside(error: float, other: float, name: str) -> str:
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    if change > 1:
        words = f"{number(change + 1)} times as much as"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _off(bias: float) -> str:
    return f"{abs(bias):.1%} {'above' if bias > 0 else 'below'}"
