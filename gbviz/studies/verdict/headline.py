"""The verdict in three plain lines: what is wrong with the data, what to do, and what it gains.

They are text, not Markdown: they hold users' column names.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.core.losses import LOSSES
from gbviz.data.codes import Code, code_sentences, shown
from gbviz.studies.verdict.aims import Candidate, Yardstick
from gbviz.studies.verdict.scores import BASELINE, Choice
from gbviz.studies.wording import capitalised, counted, listed, loss_name, number

HEADINGS = "What is wrong", "What to do", "What it gains"


@dataclass(frozen=True, eq=False)
class Headline:
    choice: Choice
    yardstick: Yardstick
    constant_error: float
    suspects: pd.DataFrame
    codes: Sequence[Code]
    has_leaks: bool

    def __str__(self) -> str:
        lines = self._wrong(), self._action(), self._gain()
        return "\n".join(" ".join(line.splitlines()) for line in lines)

    @property
    def coded_labels(self) -> int:
        return sum(int(code.rows.sum()) for code in self.codes if code.in_target)

    def _wrong(self) -> str:
        sentences, other = code_sentences(self.codes), "other " * bool(self.coded_labels)
        if count := int(self.suspects["suspect"].sum()) - self.coded_labels:
            rows = (
                counted(count, "other row")
                if other
                else f"{count:,} of {len(self.suspects):,} rows"
            )
            verb = "has a label" if count == 1 else "have labels"
            sentences.append(f"{rows} {verb} far from what similar rows have.")
            sentences += self.suspects.attrs["causes"][:1]
        else:
            sentences.append(f"No {other}label looks wrong.")
        return " ".join(sentences + ["A feature may give the target away."] * self.has_leaks)

    def _action(self) -> str:
        advice = self._advice()
        if self.codes:
            values = listed(list(dict.fromkeys(shown(code.value) for code in self.codes)))
            if self.choice.row["error"] >= self.constant_error:
                advice = "no loss does better than a constant."
            return f"First treat {values} as missing, and compare again. Until then, {advice}"
        is_unsettled = not self.yardstick.counted.all()
        return capitalised(advice) + f" Check {self._suspects} at the source." * is_unsettled

    def _advice(self) -> str:
        row, yardstick = self.choice.row, self.yardstick
        model = f"{_explained(row['loss'])} for {counted(int(row['rounds']), 'round')}"
        if row["without_suspects"]:
            model += f", without {self._suspects}"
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
        usual = loss_name(BASELINE) + " on all rows" * self.choice.candidate.without_suspects
        guess = f"always guessing the {'median' if aim == 'typical' else 'mean'}"
        is_usual = self.choice.candidate == Candidate(BASELINE)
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

    @property
    def _suspects(self) -> str:
        return "the suspect row" + "s" * int(self.suspects["suspect"].sum() != 1)


def _explained(name: str) -> str:
    gloss = "resists extreme labels" if LOSSES[name].robust else "suits counts and amounts"
    return f"{loss_name(name)}, {'the usual loss' if name == BASELINE else f'which {gloss}'},"


def _beside(error: float, other: float, name: str) -> str:
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    if change > 1:
        words = f"{number(change + 1)} times as much as"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _off(bias: float) -> str:
    return f"{abs(bias):.1%} {'above' if bias > 0 else 'below'}"
