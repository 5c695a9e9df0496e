"""The panels that say when to stop: the error by round, and the residuals' histogram."""

from collections.abc import Sequence

import numpy as np

from gbviz.arrays import Floats
from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.panels import FEW, Panel, Panels, axis, whole_axis
from gbviz.figures.stage import Stage
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import ERROR_RATE, Error, Replay, held_out_scores
from gbviz.studies.wording import capitalised, number

HISTOGRAM_BINS = 21
LOG_FROM = 15  # a curve that falls by more than this factor needs a logarithmic axis
DEEPEST = 1e-4  # of the curve's top: a training loss can reach zero
LEAST_RISE = 0.1  # of the least held-out loss, for the axis to close in on what follows it


def _by_round(replay: Replay, key: str) -> dict[str, tuple[Floats, Style]]:
    """With classes, an entry of the legend stands for a loss and an error rate."""
    colour, what = (
        theme.loss_colour(replay.model.settings.loss),
        " loss" * (not replay.task.classes),
    )
    own = "Training" if replay.dataset.knows_split else "Mean"
    kinds = [("train", own, theme.stroke(colour, 2, "dot"))]
    kinds += [("test", "Held-out", theme.stroke(colour, 2.5))] * (replay.best_round is not None)
    return {
        name + what: (replay.history[f"{rows}_{key}"].to_numpy(), line)
        for rows, name, line in kinds
    }


def loss_panel(panels: Panels, replay: Replay) -> Panel:
    history, best, curves = replay.history, replay.best_round, _by_round(replay, "loss")
    colour = theme.loss_colour(replay.model.settings.loss)
    unlisted: Style = {"legend": False, "legendgroup": list(curves)[-1]}
    held_out = history["test_loss"].to_numpy()
    rises = best is not None and held_out[best:].max() > (1 + LEAST_RISE) * held_out[best]
    panel = curves_panel(
        panels, "Loss by round", "Mean loss", curves, "loss", since=best if rises else None
    )
    panels.tables["errors"] = history_table(replay)
    if best is not None:
        if best < replay.rounds:
            shade = {"fillcolor": theme.faded(theme.NEUTRAL, 0.13), "line": {"width": 0}}
            panel.shape("rect", (best, replay.rounds), (0, 1), in_data="x", **shade)
        if rises:
            x, y = np.arange(best, replay.rounds + 1), held_out[best:]
            wedge = np.r_[x, x[-1]], np.r_[y, y[0]], theme.faded(colour, 0.3)
            panel.area("Rise", *wedge, **unlisted)
        on_left = best < replay.rounds / 2
        text = f"best round: {best}" + ", then overfitting" * on_left
        anchors = {"xanchor": "left" if on_left else "right", "yanchor": "top"}
        panel.note(text, best, 1, in_data="x", font={"size": 12}, **anchors)
        star = {"color": colour, "size": 11, "symbol": "star"}
        panel.points("Best round", [best], [held_out[best]], star, **unlisted)
    return panel


def error_panel(panels: Panels, replay: Replay) -> Panel:
    heading, curves = (
        f"{capitalised(replay.error.name)} by round",
        _by_round(replay, replay.error.key),
    )
    return curves_panel(panels, heading, replay.error, curves, "error")


def history_table(replay: Replay) -> Table:
    history, scores = replay.history, held_out_scores(replay)
    table, names = {"round": np.arange(len(history))}, ("loss", replay.error.key)
    prefix = "training_" if replay.dataset.knows_split else ""
    table |= {prefix + name: history[f"train_{name}"].to_numpy() for name in names}
    if scores:
        table["held_out_loss"] = history["test_loss"].to_numpy()
        table |= {f"held_out_{name}": np.array([at[name] for at in scores]) for name in scores[0]}
    return table


def curves_panel(
    panels: Panels,
    heading: str,
    measure: str | Error,
    curves: dict[str, tuple[Floats, Style]],
    name: str,
    counter: str = "Round",
    first: int = 0,
    since: int | None = None,
) -> Panel:
    """Curves against the round, with a cursor at the current one.

    With `since`, the axis holds only the rounds from then on, since the first fall dwarfs the rest.
    """
    numbers = first + np.arange(max(len(values) for values, _ in curves.values()), dtype=float)
    name_up = measure if isinstance(measure, str) else capitalised(measure.short)
    if is_rate := measure == ERROR_RATE:
        since = 1  # round 0 only guesses
    style, ends = error_axis(name_up, [own[since:] for own, _ in curves.values()], since is None)
    style |= {"tickformat": ".3~%", "hoverformat": ".1%"} if is_rate else {}
    panel = panels.panel(heading, whole_axis(counter, numbers), style, name)
    for label, (values, line) in curves.items():
        panel.line(label, numbers[: len(values)], values, line)
    cursor, line = Moving(np.column_stack([numbers, numbers])), theme.stroke(theme.PREDICTION, 1.5)
    panel.line(f"Current {counter.lower()}", cursor, ends, line, legend=False, hoverinfo="skip")
    return panel


def error_axis(name: str, curves: Sequence[Floats], may_be_log: bool) -> tuple[Style, list[float]]:
    """The axis, and its two ends in data units."""
    values = np.concatenate(curves)
    values = values[np.isfinite(values)]
    high = float(values.max(initial=0)) or 1.0
    low = max(float(values.min(initial=high)), DEEPEST * high)
    if high < LOG_FROM * low or not may_be_log:
        reach = high - low or high
        ends = [max(low - 0.08 * reach, 0), high + 0.22 * reach]  # with room for a note
        return axis(name, range=ends), ends
    ends = [low / 1.5, high * 1.8]
    ticks: Style = {"dtick": 1}
    if ends[1] < 100 * ends[0]:  # too few powers of ten to read the scale by
        power = int(np.floor(np.log10(ends[0])))
        steps = [float(f"{digit}e{power + up}") for up in range(3) for digit in (1, 3)]
        ticks = {"tickvals": steps}
    form = ".4~g" if ends[0] > 1e-4 and ends[1] < 1e4 else ".4~s"
    ticks |= {"tickformat": form, "hoverformat": form}  # listed ticks take the second
    return axis(name, type="log", range=np.log10(ends).tolist(), **ticks), ends


def histogram_panel(panels: Panels, stage: Stage) -> None:
    """Each round has its own bins, or the later ones would fill only a few."""
    residuals, count = stage.all_residuals[:, stage.data.is_train], HISTOGRAM_BINS
    reach = np.zeros(len(residuals))
    if residuals.size:
        reach = 1.1 * np.quantile(np.abs(residuals), 0.98, axis=1, method="higher")
    reach = np.where(reach > 1e-6 * reach.max(), reach, 1e-6 * reach.max() or 1.0)[:, None]
    bins = np.clip((residuals / reach + 1) * count / 2, 0, count - 1).astype(int)
    cells = bins + (count + 1) * np.arange(len(bins))[:, None]
    # After each round's counts comes a zero, and after its edges the true ends of its end bins.
    counts = np.bincount(cells.ravel(), minlength=len(bins) * (count + 1)).reshape(len(bins), -1)
    edges = reach * np.linspace(-1, 1, count + 1)
    beyond = np.hstack([edges, residuals])
    edges = np.column_stack([edges, beyond.min(axis=1), beyond.max(axis=1)])
    inner = np.arange(1, count)
    panels.tables["histogram"] = {
        "residual_from": Moving(edges, pick=np.r_[count + 1, inner]),
        "residual_to": Moving(edges, pick=np.r_[inner, count + 2]),
        "training_rows": Moving(counts, pick=np.arange(count)),
    }

    x = Moving(edges, pick=np.repeat(np.arange(count + 1), 2))
    y = Moving(counts, pick=np.r_[count, np.repeat(np.arange(count), 2), count])
    tallest = counts.max(axis=1, keepdims=True)
    up = axis("Rows", 0, Moving(np.maximum(1.3 * tallest, FEW)), pad=0)
    heading = stage.data.training("residuals").capitalize()
    panel = panels.panel(heading, axis("Residual", x), up, "histogram")
    panel.area("Histogram", x, y, theme.faded(theme.RESIDUAL, 0.6), legend=False)

    sums = stage.replay.history["residual_sum"].to_numpy()
    sums = np.where(np.abs(sums) < 1e-6 * stage.replay.model.link.unit, 0, sums)
    texts = {"mode": "text", "textposition": "top center", "hoverinfo": "skip"}
    labels = Moving(np.array([[f"sum {number(total)}"] for total in sums]))
    panel.add("Sum", x=[0], y=Moving(tallest), text=labels, legend=False, **texts)


def histogram_outline(edges: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The corners of the bars, from the ground on the left to the ground on the right."""
    return np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1)
