"""The one sentence that says what a round shows, in its own numbers."""

from gbviz.studies.rounds import patterns
from gbviz.studies.rounds.influence import Influence
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import listed, loss_name, number

NEAR_BEST = 0.02  # of the least held-out loss


def standings(replay: Replay) -> list[str]:
    """For each round, where the fit stands."""
    losses, best = replay.history["test_loss"].to_numpy(), replay.best_round
    sentences = []
    for at, p in enumerate(patterns.pattern_p_values(replay)):
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
        pattern = "still hold a pattern" if p < patterns.LEVEL else "show no pattern"
        if best is None:
            sentences.append(f"The residuals {pattern} ({shown}).")
        else:
            stand = _stand(at, best, losses[at], losses[best], replay.rounds)
            sentences.append(f"{stand}, and the residuals {pattern} ({shown}).")
    return sentences


def _stand(at: int, best: int, loss: float, least: float, rounds: int) -> str:
    if at == best:
        return "The held-out loss is at its lowest" + " so far" * (best == rounds)
    if loss <= least * (1 + NEAR_BEST):
        return f"The held-out loss is within {NEAR_BEST:.0%} of its best (round {best})"
    if loss < 2 * least:
        excess = f"{loss / least - 1:.0%} above"
    else:
        excess = f"{number(loss / least)} times" if loss < 1e6 * least else "far above"
    state = "Still learning" if at < best else "Overfitting"
    return f"{state}: the held-out loss is {excess} its best (round {best})"


def rivalry(first: Replay, second: Replay, names: tuple[str, str]) -> list[str]:
    """For each round, both models' errors. One with fewer rounds stays at its last."""
    held_out = first.best_round is not None
    column, rows = ("test_mae", "Held-out") if held_out else ("train_mae", "Training")
    one, other = (replay.history[column].to_numpy() for replay in (first, second))
    return [
        f"{rows} mean absolute error: {number(one.take(at, mode='clip'))} for {names[0]}, and "
        f"{number(other.take(at, mode='clip'))} for {names[1]}."
        for at in range(max(len(one), len(other)))
    ]


def influence_finding(influence: Influence) -> str:
    shares = [
        f"{influence.worst_share(loss):.1%} under {loss_name(loss)}"
        for loss in ("squared_error", "huber", "tukey")
    ]
    worst, rows = influence.worst_rows, len(influence.residuals)
    who = f"worst {worst:,} of {rows:,} rows have" if worst > 1 else f"worst of {rows:,} rows has"
    return f"At δ = {number(influence.delta)}, the {who} this share of all pull: {listed(shares)}."
