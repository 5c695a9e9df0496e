"""The verdict in three plain lines: what is wrong with the data, what to do, and what it gains.

They are text, not Markdown: they hold users' column names.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from gbviz.core.losses import LOSSES
from gbviz.data.codes import Code, code_sentences, shown
from gbviz.studies.verdict.aims import Yardstick
from gbviz.studies.verdict.scores import BASELINE, Choice
from gbviz.studies.wording import counted, listed, loss_name, number

HEADINGS = "What is wrong", "What to do", "What it gains"


def data_line(suspects: pd.DataFrame, codes: Sequence[Code], leaks: Sequence[str]) -> str:
    sentences, suspect = code_sentences(codes), suspects["suspect"].to_numpy()
    for code in codes:
        suspect = suspect & ~(code.rows & code.in_target)
    other = "other " * any(code.in_target for code in codes)
    if count := int(suspect.sum()):
        rows = counted(count, "other row") if other else f"{count:,} of {len(suspect):,} rows"
        verb = "has a label" if count == 1 else "have labels"
        sentences.append(f"{rows} {verb} far from what similar rows have.")
        sentences += suspects.attrs.get("causes", ())[:1]
    else:
        sentences.append(f"No {other}label looks wrong.")
    return " ".join(sentences + ["A feature may give the target away."] * bool(leaks))


def action_line(choice: Choice, yardstick: Yardstick, codes: Sequence[Code]) -> str:
    row, flagged = choice.row, int(yardstick.suspect.sum())
    model = f"{_explained(row['loss'])} for {counted(int(row['rounds']), 'round')}"
    suspects = "the suspect row" if flagged == 1 else "the suspect rows"
    if row["without_suspects"]:
        model += f", without {suspects}"
    elif flagged and yardstick.aim == "mean" and yardstick.counted.all():
        share = np.abs(yardstick.y[yardstick.suspect]).sum() / np.abs(yardstick.y).sum()
        model += (
            f". Keep {suspects} unless the source shows a mistake: such extremes are often real, "
            f"and here hold {share:.1%} of the total"
        )
    if not choice.keeps_total:
        advice = f"No loss keeps the total, so trust none with it yet. The closest is {model}."
    elif choice.is_clear:
        advice = f"Use {model}."
    else:
        advice = f"No loss is sure to be best. The better bet is {model}."
    if codes:
        values = listed(list(dict.fromkeys(shown(code.value) for code in codes)))
        return f"First treat {values} as missing, and compare again. As the table is: {advice}"
    return advice + f" Check {suspects} at the source." * (not yardstick.counted.all())


def gain_line(choice: Choice, yardstick: Yardstick, constant: float) -> str:
    row, baseline, is_typical = choice.row, choice.baseline, yardstick.aim == "typical"
    guess = f"always guessing the {'median' if is_typical else 'mean'}"
    rivals = [_beside(row["error"], constant, guess)]
    if row.name != baseline.name:
        usual = loss_name(BASELINE) + " on all rows" * choice.candidate.without_suspects
        rivals.insert(0, _beside(row["error"], baseline["error"], usual))
    how = "on average" if is_typical else "(RMSE)"
    line = f"A prediction is then off by {number(row['error'])} {how}: {', and '.join(rivals)}."
    if not is_typical and pd.notna(row["total_bias"]):
        total = f"Added up, the predictions are {_off(row['total_bias'])} the total"
        total += ", which is within chance" * choice.keeps_total
        if not baseline["keeps_total"] and row.name != baseline.name:
            total += f"; those of {usual} are {_off(baseline['total_bias'])} it"
        line = f"{total}. {line}"
    return line + " The suspect rows are not counted." * (not yardstick.counted.all())


def _explained(name: str) -> str:
    gloss = "resists extreme labels" if LOSSES[name].robust else "suits counts and amounts"
    return f"{loss_name(name)}, {'the usual loss' if name == BASELINE else f'which {gloss}'},"


def _beside(error: float, other: float, name: str) -> str:
    change = error / other - 1 if other else 0.0
    words = f"{abs(change):.0%} {'less' if change < 0 else 'more'} than"
    return f"{'about the same as' if abs(change) < 0.005 else words} with {name} ({number(other)})"


def _off(bias: float) -> str:
    return f"{abs(bias):.1%} {'above' if bias > 0 else 'below'}"
