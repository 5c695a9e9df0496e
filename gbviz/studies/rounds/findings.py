"""What a replay shows, in sentences with its own numbers."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from gbviz.arrays import Floats
from gbviz.errors import InputError
from gbviz.models.model import Model
from gbviz.models.parameters import ABOUT
from gbviz.studies import wording
from gbviz.studies.rounds import patterns
from gbviz.studies.rounds.influence import Influence
from gbviz.studies.rounds.replay import Replay, held_out_scores
from gbviz.studies.wording import listed, number

FAR = 4.0  # a margin at which the model gives a row's label 2%
NEAR_BEST = 0.02  # of the least held-out loss
MEASURES: dict[str, Callable[[float], str]] = {
    "r2": "R² {:z.3f}".format,
    "mae": lambda value: f"MAE {number(value)}",
    "accuracy": "accuracy {:.1%}".format,
    "log_loss": lambda value: f"log-loss {number(value)}",
}


def standings(replay: Replay) -> list[str]:
    """For each round, where the fit stands."""
    losses, best = replay.history["test_loss"].to_numpy(), replay.best_round
    return [
        f"{wording.capitalised(left)}."
        if best is None
        else f"{_stand(at, best, losses, replay.rounds)}, and {left}."
        for at, left in enumerate(_left_to_learn(replay))
    ]


def _left_to_learn(replay: Replay) -> Iterator[str]:
    if replay.task.classes:
        rows = replay.dataset.training("rows") if replay.best_round is None else "held-out rows"
        for rate in replay.history[common_measure(replay)[0]]:
            yield f"{rate:.1%} of the {rows} get the wrong class"
        return
    for p in patterns.pattern_p_values(replay):
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
        pattern = "still hold a pattern" if p < patterns.LEVEL else "show no pattern"
        yield f"the residuals {pattern} ({shown})"


def _stand(at: int, best: int, losses: Floats, rounds: int) -> str:
    loss, least = losses[at], losses[best]
    if at == best:
        return "The held-out loss is at its lowest" + " so far" * (best == rounds)
    if loss <= least * (1 + NEAR_BEST):
        return f"The held-out loss is within {NEAR_BEST:.0%} of its best (round {best})"
    if loss < 2 * least:
        excess = f"{loss / least - 1:.0%} above"
    else:
        excess = f"{number(loss / least)} times" if loss < 1e6 * least else "far above"
    if at < best and losses[: at + 1].min() <= least * (1 + NEAR_BEST):  # it only wavers now
        return f"The held-out loss is {excess} its best (round {best})"
    state = "Still learning" if at < best else "Overfitting"
    return f"{state}: the held-out loss is {excess} its best (round {best})"


def score_line(measures: dict[str, float], opening: str = "Held-out") -> str:
    """As it goes under a picture's title."""
    shown = [MEASURES[name](value) for name, value in measures.items() if math.isfinite(value)]
    return f"{opening} {', '.join(shown)}" if shown else ""


def scores(replay: Replay, opening: str = "Held-out") -> list[str]:
    measured = held_out_scores(replay) or [{}] * (replay.rounds + 1)
    return [score_line(each, opening) for each in measured]


def rival_scores(first: Replay, second: Replay) -> list[str]:
    one, other = scores(first, "A: held-out"), scores(second, "B: held-out")
    rounds = range(max(first.rounds, second.rounds) + 1)
    pairs = ((one[min(at, first.rounds)], other[min(at, second.rounds)]) for at in rounds)
    return [" · ".join(filter(None, pair)) for pair in pairs]


def common_measure(replay: Replay) -> tuple[str, str]:
    """The column of the history by which two models compare, and the rows that it scores."""
    key, rows = ("train", "Training") if replay.best_round is None else ("test", "Held-out")
    return f"{key}_{replay.error.key}", rows


def names_of(replays: Sequence[Replay]) -> list[str]:
    """For one model or two of the same data: the loss, and whatever else differs."""
    if any(each.dataset.digest != replays[0].dataset.digest for each in replays[1:]):
        raise InputError("Two replays can stand side by side only if they have the same data.")
    first, second = replays[0].model, replays[-1].model
    one, other = first.settings, second.settings
    differing = [n for n in ABOUT if ABOUT[n].short and getattr(one, n) != getattr(other, n)]
    if first.origin.library or second.origin.library:  # of which few settings are known
        differing = [n for n in differing if n == "n_estimators"]

    def name(model: Model) -> str:
        parts = [wording.loss_name(model.settings.loss)]
        parts += [wording.engine_name(model.engine)] * (first.engine != second.engine)
        for setting in differing[:2]:
            value = getattr(model.settings, setting)
            shown = f"{value:g}" if isinstance(value, float) else value
            if setting != "delta" or model.delta() is not None:
                parts.append(f"{ABOUT[setting].short} {shown}")
        return ", ".join(parts)

    return [name(replay.model) for replay in replays]


def rivalry(first: Replay, second: Replay, names: Sequence[str]) -> list[str]:
    """For each round, both models' errors. One with fewer rounds stays at its last."""
    (column, rows), error = common_measure(first), first.error
    one, other = (replay.history[column].to_numpy() for replay in (first, second))
    return [
        f"{rows} {error.name}: {error.show(one.take(at, mode='clip'))} for {names[0]}, and "
        f"{error.show(other.take(at, mode='clip'))} for {names[1]}."
        for at in range(max(len(one), len(other)))
    ]


def influence_finding(influence: Influence) -> str:
    def under_each(said: Callable[[str], str]) -> str:
        losses = [name for name in influence.featured if name in influence.losses]
        return listed([f"{said(name)} under {wording.loss_name(name)}" for name in losses])

    worst, rows = influence.worst_rows, len(influence.misses)
    who = f"worst {worst:,} of {rows:,} rows have" if worst > 1 else f"worst of {rows:,} rows has"
    shares = under_each(lambda name: f"{influence.worst_share(name):.1%}")
    if influence.delta:
        return f"At δ = {number(influence.delta)}, the {who} this share of all pull: {shares}."
    pulls = under_each(lambda name: f"{influence.curves(name, np.array([-FAR]))[1][0]:.2f}")
    return (
        f"A row far on the wrong side, at a margin of −{FAR:g}, pulls {pulls}. The {who} this "
        f"share of all pull: {shares}."
    )


def caption_of(replay: Replay, *others: Model) -> str:
    models = " Against ".join(describe_model(model) for model in (replay.model, *others))
    return f"{wording.describe_data(replay.dataset)} {models}"


def describe_model(model: Model) -> str:
    settings, engine = model.settings, wording.engine_name(model.engine)
    if model.origin.library:
        rate = f", learning rate {settings.learning_rate:g}" * model.origin.knows_rate
        return f"{engine}, {wording.loss_name(settings.loss)}, {model.rounds} rounds{rate}."
    return f"{engine}, {wording.describe_loss(settings)}, {wording.describe_trees(settings)}."
