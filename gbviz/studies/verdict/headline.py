"""The verdict in three plain lines: what is wrong with the data, what to do, and what to expect.

They are text, not Markdown: they hold users' column names.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from gbviz.arrays import Mask
from gbviz.core.losses import LOSSES
from gbviz.data.codes import Code, code_sentences, shown
from gbviz.studies.suspects.hints import CODE
from gbviz.studies.suspects.labels import RARE
from gbviz.studies.verdict.advice import Advice
from gbviz.studies.verdict.aims import USER_MODEL
from gbviz.studies.verdict.ranges import Range
from gbviz.studies.verdict.scores import share_at_the_top
from gbviz.studies.verdict.sentences import NOTABLE_SKILL, removal_sentence
from gbviz.studies.wording import counted, listed, loss_name, number

HEADINGS = "What is wrong", "What to do", "What to expect"
NOTABLE_AUC = 0.6


@dataclass(frozen=True, eq=False)
class Headline:
    advice: Advice
    score: "pd.Series[float]"  # the chosen candidate's row of the scores
    constant_error: float
    expected_error: float  # on all rows
    suspects: pd.DataFrame | None  # None until the search is done
    left_out: Mask
    codes: Sequence[Code]
    has_leaks: bool
    range: Range | None
    confusion: pd.DataFrame | None

    def __str__(self) -> str:
        outlook = self._amounts() if self.confusion is None else self._classes(self.confusion)
        lines = self._what_is_wrong(), self._what_to_do(), outlook
        return "\n".join(" ".join(" ".join(line).splitlines()) for line in lines)

    def _what_is_wrong(self) -> list[str]:
        if (suspects := self.suspects) is None:
            return ["Still looking for wrong labels."]
        sentences, is_coded = code_sentences(self.codes), (suspects["hint"] == CODE).to_numpy()
        wrong = int((self.left_out & ~is_coded).sum())
        odd = int((suspects["suspect"] & ~self.left_out & ~is_coded).sum())
        other = "other " if is_coded.any() else ""

        def labels(count: int, adjective: str) -> str:
            of_all = f"{count:,} of the {len(suspects):,} labels"
            return counted(count, f"{adjective}label") if adjective else of_all

        if wrong:
            reason = "too far from those of similar rows to be chance"
            if self.confusion is not None:
                reason = "unlike those of nearly all similar rows"
            look = "looks like a mistake: it is" if wrong == 1 else "look like mistakes: they are"
            sentences.append(f"{labels(wrong, other)} {look} {reason}.")
        if odd:
            are, they_are = ("is", "It is") if odd == 1 else ("are", "They are")
            subject = labels(odd, "more " if wrong else other)
            sentences.append(
                f"{subject} {are} unusual, but may well be right. {they_are} worth a look."
            )
        if not (wrong or odd):
            sentences.append(f"No {other}label looks wrong.")
        sentences += suspects.attrs["causes"][:1]
        if self.has_leaks:
            sentences.append("A feature may give the target away.")
        return sentences

    def _what_to_do(self) -> list[str]:
        sentences = list(filter(None, [self._rows_advice(), *self._model_advice()]))
        if self.codes:
            values = listed(list(dict.fromkeys(shown(code.value) for code in self.codes)))
            sentences[0] = f"Until then, {sentences[0][0].lower()}{sentences[0][1:]}"
            sentences.insert(0, f"First treat {values} as missing, and compare again.")
        return sentences

    def _rows_advice(self) -> str:
        if count := int(self.left_out.sum()):
            mistakes = "a mistake" if count == 1 else "mistakes"
            return f"Leave out the {counted(count, 'row')} with {mistakes}."
        if self.suspects is None or not self.suspects["suspect"].any():
            return ""
        if self.advice.removal:
            return f"Keep every row. {removal_sentence(self.advice.removal, 'the oddest rows')}"
        if self.advice.comparison.aim == "mean":
            sizes = self.suspects["observed"].abs()
            share = sizes[self.suspects["suspect"]].sum() / sizes.sum()
            return (
                f"Keep every row: the unusual labels hold {share:.1%} of the total, and such "
                "extremes are often real."
            )
        return "Keep every row, unless the source shows a mistake."

    def _model_advice(self) -> list[str]:
        comparison, chosen = self.advice.comparison, self.advice.chosen
        task = comparison.settings.task
        if chosen.loss == USER_MODEL:
            return ["Keep your model's loss and settings: no other loss did clearly better."]
        if chosen.loss == task.baseline:
            gloss = "the usual loss"
        elif LOSSES[chosen.loss].robust:
            gloss = f"which resists {'flipped' if task.classes else 'extreme'} labels"
        else:
            gloss = "which AdaBoost uses" if task.classes else "which suits counts and amounts"
        target = " on the logarithm of the target" if chosen.log_target else ""
        rounds = counted(int(self.score["rounds"]), "round")
        sentences = [f"Train{target} for {rounds} with {loss_name(chosen.loss)}, {gloss}."]
        if comparison.aim == "mean" and not self.score["keeps_total"]:
            sentences.append("No loss gets the total right, and this one comes closest.")
        elif not self.advice.is_clear and chosen == comparison.baseline:
            sentences.append("No other loss did clearly better.")
        elif not self.advice.is_clear and chosen.loss != comparison.baseline.loss:
            sentences.append("It is the better bet, though its lead could be chance.")
        return sentences

    def _amounts(self) -> list[str]:
        comparison, chosen = self.advice.comparison, self.advice.chosen
        error, baseline = self.score["error"], comparison.baseline
        is_typical, has_mistakes = comparison.aim == "typical", bool(comparison.mistakes.any())
        size = number(self.expected_error)
        promise = f"to be off by {size} on average" if is_typical else f"to have an RMSE of {size}"
        sentences = [f"On new rows like these, expect predictions {promise}."]
        if has_mistakes:
            sentences.append(f"On rows without mistakes, expect {number(error)}.")

        guess = f"always guessing the {'median' if is_typical else 'mean'}"
        others = [_beside(error, self.constant_error, guess)]
        if chosen != baseline:
            usual = loss_name(baseline.loss) + (" on all rows" if chosen.without_suspects else "")
            others.insert(0, _beside(error, comparison.error(baseline), usual))
        sentences.append(f"That is {', and '.join(others)}.")
        if self.range:
            labels = "right labels" if has_mistakes else "labels"
            low, high = (
                _offset(end, self.range.is_ratio) for end in (self.range.low, self.range.high)
            )
            sentences.append(f"Nine {labels} in ten lie between {low} and {high} the prediction.")
        if not is_typical and pd.notna(bias := self.score["total_bias"]):
            chance = ", which is within chance" if self.score["keeps_total"] else ""
            total = f"{_offset(1 + bias, True, '.1%')} the true total"
            sentences.append(f"Added up, the predictions come to {total}{chance}.")
        return sentences

    def _classes(self, confusion: pd.DataFrame) -> list[str]:
        comparison, chosen, score = self.advice.comparison, self.advice.chosen, self.score
        others = f"{number(self.constant_error)} for a constant guess"
        if chosen != comparison.baseline:
            usual = "your model" if comparison.user_model else "the usual loss"
            usual += " on all rows" if chosen.without_suspects else ""
            others += f" and {number(comparison.error(comparison.baseline))} for {usual}"
        weighted = (
            "class-weighted " if getattr(comparison.settings.task, "class_weight", None) else ""
        )
        sizes = confusion.sum(axis=1)
        sentences = [
            f"On new rows like these, expect the predicted class to be right "
            f"{score['accuracy']:.1%} of the time, against {sizes.max() / sizes.sum():.1%} for "
            f"always guessing {str(sizes.idxmax())!r}.",
            f"The probabilities have a {weighted}log-loss of {number(score['log_loss'])}, against "
            f"{others}; lower is better.",
            f"Their AUC is {score['auc']:.3f}, where guessing gets 0.5 and a perfect ranking 1.",
        ]
        has_skill = score["log_loss"] < (1 - NOTABLE_SKILL) * self.constant_error
        if not (has_skill or score["auc"] > NOTABLE_AUC):
            return ["The features say next to nothing about the class.", *sentences]
        rarest = int(sizes.where(sizes > 0).argmin())
        if sizes.iloc[rarest] < RARE * sizes.mean():
            name, share = str(sizes.index[rarest]), share_at_the_top(comparison, chosen, rarest)
            top = f"the top tenth holds {share:.0%} of all {name!r} rows"
            return [f"Rank rows by their probability of {name!r}: {top}.", *sentences]
        return sentences


def _beside(error: float, other: float, name: str) -> str:
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    if change > 1:
        words = f"{number(change + 1)} times as much as"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _offset(end: float, is_ratio: bool, form: str = ".0%") -> str:
    """A difference or a ratio, in words such as "12% below"."""
    change = end - 1 if is_ratio else end
    size = format(abs(change), form) if is_ratio else number(abs(change))
    return f"{size} {'above' if change > 0 else 'below'}"
