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
from gbviz.studies.verdict.advice import Advice
from gbviz.studies.verdict.aims import USER_MODEL
from gbviz.studies.verdict.sentences import removal_sentence
from gbviz.studies.verdict.summary import Outlook, ScoreRow, Summary
from gbviz.studies.wording import counted, listed, loss_name

HEADINGS = "What is wrong", "What to do", "What to expect"


@dataclass(frozen=True, eq=False)
class Headline:
    """The three lines of a verdict, which `str` joins."""

    advice: Advice
    score: ScoreRow  # the chosen candidate's row of the scores
    suspects: pd.DataFrame | None  # None until the search is done
    left_out: Mask
    codes: Sequence[Code]
    has_leaks: bool
    summary: Summary
    outlook: Outlook

    def __str__(self) -> str:
        lines = self._what_is_wrong(), self._what_to_do(), self.outlook.sentences
        return "\n".join(" ".join(" ".join(line).splitlines()) for line in lines)

    def _what_is_wrong(self) -> list[str]:
        """Sentences on codes for missing values, mistakes, unusual labels and leaks."""
        if (suspects := self.suspects) is None:
            return ["Still looking for wrong labels."]
        sentences, is_coded = code_sentences(self.codes), (suspects["hint"] == CODE).to_numpy()
        is_wrong = self.left_out & suspects["mistake"]
        wrong = int((is_wrong & ~is_coded).sum())
        unusual = int((suspects["suspect"] & ~is_wrong & ~is_coded).sum())
        other = "other " if is_coded.any() else ""

        def labels(count: int, adjective: str) -> str:
            of_all = f"{count:,} of the {len(suspects):,} labels"
            return counted(count, f"{adjective}label") if adjective else of_all

        if wrong:
            look = "looks like a mistake: it is" if wrong == 1 else "look like mistakes: they are"
            sentences.append(f"{labels(wrong, other)} {look} {self.summary.why_mistaken}.")
        if unusual:
            are, they_are = ("is", "It is") if unusual == 1 else ("are", "They are")
            subject = labels(unusual, "more " if wrong else other)
            sentences.append(
                f"{subject} {are} unusual, but may well be right. {they_are} worth a look."
            )
        if not (wrong or unusual):
            sentences.append(f"No {other}label looks wrong.")
        sentences += suspects.attrs["causes"][:1]
        if self.has_leaks:
            sentences.append("A feature may give the target away.")
        return sentences

    def _what_to_do(self) -> list[str]:
        """Sentences on which rows to leave out, and which model to train."""
        sentences = list(filter(None, [self._rows_advice(), *self._model_advice()]))
        if self.codes:
            values = listed(list(dict.fromkeys(shown(code.value) for code in self.codes)))
            sentences[0] = f"Until then, {sentences[0][0].lower()}{sentences[0][1:]}"
            sentences.insert(0, f"First treat {values} as missing, and compare again.")
        return sentences

    def _rows_advice(self) -> str:
        """A sentence on whether to leave rows out, or "" if no row is suspect."""
        count, removal = int(self.left_out.sum()), self.advice.removal
        if self.advice.users_rows is not None:
            if not removal:
                return "Keep every row, as you chose."
            effect = removal_sentence(removal, "it" if count == 1 else "them")
            return f"Leave out the {counted(count, 'row')} that you chose. {effect}"
        if count:
            mistakes = "a mistake" if count == 1 else "mistakes"
            return f"Leave out the {counted(count, 'row')} with {mistakes}."
        if self.suspects is None or not self.suspects["suspect"].any():
            return ""
        if removal:
            return f"Keep every row. {removal_sentence(removal, 'the oddest rows')}"
        if self.advice.comparison.goal.needs_total:
            sizes = self.suspects["observed"].abs()
            share = sizes[self.suspects["suspect"]].sum() / sizes.sum()
            return (
                f"Keep every row: the unusual labels hold {share:.1%} of the total, and such "
                "extremes are often real."
            )
        return "Keep every row, unless the source shows a mistake."

    def _model_advice(self) -> list[str]:
        """Sentences on which loss to train with, for how many rounds, and how sure that is."""
        comparison, chosen = self.advice.comparison, self.advice.chosen
        task = comparison.settings.task
        if chosen.loss == USER_MODEL:
            return ["Keep your model's loss and settings: no other loss did clearly better."]
        if chosen.loss == task.baseline:
            about_loss = "the usual loss"
        elif LOSSES[chosen.loss].robust:
            about_loss = self.summary.about_robust_loss
        else:
            about_loss = self.summary.about_other_loss
        target = " on the logarithm of the target" if chosen.log_target else ""
        rounds = counted(int(self.score["rounds"]), "round")
        sentences = [f"Train{target} for {rounds} with {loss_name(chosen.loss)}, {about_loss}."]
        if comparison.goal.needs_total and not self.score["keeps_total"]:
            sentences.append("No loss gets the total right, and this one comes closest.")
        elif not self.advice.is_clear and chosen == comparison.baseline:
            sentences.append("No other loss did clearly better.")
        elif not self.advice.is_clear and chosen.loss != comparison.baseline.loss:
            sentences.append("It is the better bet, though its lead could be chance.")
        return sentences
