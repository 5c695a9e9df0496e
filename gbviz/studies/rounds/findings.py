"""What a replay shows, in sentences that quote its numbers."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gbviz.arrays import Floats
from gbviz.data.dataset import FEW_HELD_OUT
from gbviz.errors import InputError
from gbviz.models.model import Model
from gbviz.models.parameters import ABOUT
from gbviz.studies import wording
from gbviz.studies.rounds import patterns
from gbviz.studies.rounds.replay import Replay, held_out_scores
from gbviz.studies.wording import number

NEAR_BEST = 0.02  # a held-out loss within this share of its least is too close to call overfitting
TRAINING_ONLY = " Lower need not be better, since fitting a bad label lowers it too."
METRIC_FORMATS: dict[str, Callable[[float], str]] = {
    "r2": "R² {:z.3f}".format,
    "mae": lambda value: f"MAE {number(value)}",
    "accuracy": "accuracy {:.1%}".format,
    "log_loss": lambda value: f"log-loss {number(value)}",
}


def progress_findings(replay: Replay) -> list[str]:
    """Returns a sentence for each round: whether the fit is still learning, and what is left."""
    losses, best = replay.history["test_loss"].to_numpy(), replay.best_round
    describe_remaining = _describe_error_rates if replay.task.classes else _describe_patterns
    caution = _caution(replay)
    return [
        f"{wording.capitalised(remaining)}."
        if best is None
        else f"{_describe_progress(at, best, losses, replay.rounds)}, and {remaining}.{caution}"
        for at, remaining in enumerate(describe_remaining(replay))
    ]


def _few_rows(replay: Replay) -> str:
    """Says "only 7 rows" if so few are held out that their score is mostly luck, or returns ""."""
    count = int(replay.dataset.is_test.sum())
    return f"only {wording.counted(count, 'row')}" if 0 < count < FEW_HELD_OUT else ""


def _caution(replay: Replay) -> str:
    """Returns a sentence to follow a held-out score that rests on few rows, or else nothing."""
    return f" That rests on {rows}." if (rows := _few_rows(replay)) else ""


def _describe_error_rates(replay: Replay) -> Iterator[str]:
    """Yields a clause for each round, with the share of rows that get the wrong class."""
    rows = replay.dataset.training("rows") if replay.best_round is None else "held-out rows"
    for rate in replay.history[error_column(replay).name]:
        yield f"{rate:.1%} of the {rows} get the wrong class"


def _describe_patterns(replay: Replay) -> Iterator[str]:
    """Yields a clause for each round, which says whether the residuals still hold a pattern."""
    for p in patterns.pattern_p_values(replay):
        pattern = "still hold a pattern" if p < patterns.LEVEL else "show no pattern"
        yield f"the residuals {pattern}"


def _describe_progress(at: int, best: int, losses: Floats, rounds: int) -> str:
    """Says how the held-out loss at round `at` compares with that of the best round."""
    loss, least = losses[at], losses[best]
    if at == best:
        lowest = "lowest so far" if best == rounds else "lowest"
        return f"The held-out loss is at its {lowest}"
    if loss <= least * (1 + NEAR_BEST):
        return f"The held-out loss is within {NEAR_BEST:.0%} of its best (round {best})"
    if loss < 2 * least:
        how_far = f"{loss / least - 1:.0%} above"
    else:
        how_far = f"{number(loss / least)} times" if loss < 1e6 * least else "far above"
    if at < best and losses[: at + 1].min() <= least * (1 + NEAR_BEST):  # it only wavers now
        return f"The held-out loss is {how_far} its best (round {best})"
    state = "Still learning" if at < best else "Overfitting"
    return f"{state}: the held-out loss is {how_far} its best (round {best})"


def score_line(metrics: dict[str, float], opening: str = "Held-out") -> str:
    """Writes metrics as one line for under a picture's title, such as "Held-out R² 0.812"."""
    shown = [METRIC_FORMATS[name](value) for name, value in metrics.items() if math.isfinite(value)]
    return f"{opening} {', '.join(shown)}" if shown else ""


def score_lines(replay: Replay, opening: str = "Held-out") -> list[str]:
    """Returns a line of held-out scores for each round, empty without held-out rows."""
    measured = held_out_scores(replay) or [{}] * (replay.rounds + 1)
    ending = f", on {rows}" if (rows := _few_rows(replay)) else ""
    return [line and line + ending for line in (score_line(each, opening) for each in measured)]


def score_lines_of_two(first: Replay, second: Replay) -> list[str]:
    """Returns a line for each round with the held-out scores of both models."""
    one, other = score_lines(first, "A: held-out"), score_lines(second, "B: held-out")
    rounds = range(max(first.rounds, second.rounds) + 1)
    pairs = ((one[min(at, first.rounds)], other[min(at, second.rounds)]) for at in rounds)
    return [" · ".join(filter(None, pair)) for pair in pairs]


class ErrorColumn(NamedTuple):
    name: str  # in the history
    rows: str  # that it scores: "Training" or "Held-out"


def error_column(replay: Replay) -> ErrorColumn:
    """Returns the history's column that compares models: held-out error, or else training error."""
    if replay.best_round is None:
        return ErrorColumn(f"train_{replay.error.key}", "Training")
    return ErrorColumn(f"test_{replay.error.key}", "Held-out")


def model_names(replays: Sequence[Replay]) -> list[str]:
    """Names one model, or two of the same data, by the loss and whatever else differs."""
    if any(each.dataset.digest != replays[0].dataset.digest for each in replays[1:]):
        raise InputError("Two replays can stand side by side only if they have the same data.")
    first, second = replays[0].model, replays[-1].model
    one, other = first.settings, second.settings
    differing = [n for n in ABOUT if ABOUT[n].short and getattr(one, n) != getattr(other, n)]
    if first.origin.library or second.origin.library:  # of which few settings are known
        differing = [n for n in differing if n == "n_estimators"]

    def name(model: Model) -> str:
        parts = [wording.loss_name(model.settings.loss)]
        if first.engine != second.engine:
            parts.append(wording.engine_name(model.engine))
        for setting in differing[:2]:
            value = getattr(model.settings, setting)
            shown = f"{value:g}" if isinstance(value, float) else value
            if setting != "delta" or model.delta() is not None:
                parts.append(f"{ABOUT[setting].short} {shown}")
        return ", ".join(parts)

    return [name(replay.model) for replay in replays]


def compare_errors(first: Replay, second: Replay, names: Sequence[str]) -> list[str]:
    """Returns a sentence for each round with both models' errors. The shorter stays at its last."""
    (column, rows), error = error_column(first), first.error
    one, other = (replay.history[column].to_numpy() for replay in (first, second))
    ending = TRAINING_ONLY if first.best_round is None else _caution(first)
    return [
        f"{rows} {error.name}: {error.format(one.take(at, mode='clip'))} for {names[0]}, and "
        f"{error.format(other.take(at, mode='clip'))} for {names[1]}.{ending}"
        for at in range(max(len(one), len(other)))
    ]


def caption_of(replay: Replay, *others: Model) -> str:
    """Returns a figure's caption, which describes the data and the models fitted to it."""
    models = " Against ".join(describe_model(model) for model in (replay.model, *others))
    return f"{wording.describe_data(replay.dataset)} {models}"


def describe_model(model: Model) -> str:
    """Describes a model's engine, loss and trees in one sentence."""
    settings, engine = model.settings, wording.engine_name(model.engine)
    if model.origin.library:
        rate = f", learning rate {settings.learning_rate:g}" if model.origin.knows_rate else ""
        return f"{engine}, {wording.loss_name(settings.loss)}, {model.rounds} rounds{rate}."
    return f"{engine}, {wording.describe_loss(settings)}, {wording.describe_trees(settings)}."
