"""The panels that say when to stop: the loss and error by round, and the residuals' histogram."""

import numpy as np

from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.layout.curves import Curve, curves_panel
from gbviz.figures.layout.panels import FEW_WHOLE_NUMBERS, Panel, Panels, axis
from gbviz.figures.rounds_page.row_sample import RowSample
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay, held_out_scores
from gbviz.studies.wording import capitalised, number

HISTOGRAM_BINS = 21  # odd, so that one bin is centred on zero
HISTOGRAM_QUANTILE = 0.98  # larger residuals go in the end bins, or outliers would leave one bar
LEAST_RISE = 0.1  # of the least held-out loss, for the axis to close in on what follows it


def _history_curves(replay: Replay, key: str, suffix: str) -> dict[str, Curve]:
    """Returns the training and held-out curves of one of the history's metrics, by legend entry."""
    history, colour = replay.history, theme.loss_colour(replay.model.settings.loss)
    training = "Training" if replay.dataset.knows_split else "Mean"
    dotted, solid = theme.stroke(colour, 2, "dot"), theme.stroke(colour, 2.5)
    curves = {training + suffix: Curve(history[f"train_{key}"].to_numpy(), dotted)}
    if replay.best_round is not None:
        curves["Held-out" + suffix] = Curve(history[f"test_{key}"].to_numpy(), solid)
    return curves


def loss_panel(panels: Panels, replay: Replay, legend_suffix: str = " loss") -> Panel:
    """Draws the training and held-out loss by round, and marks the best round and any overfitting.

    Without a `legend_suffix`, its curves share their legend entries with `error_panel`'s.
    """
    best, curves = replay.best_round, _history_curves(replay, "loss", legend_suffix)
    held_out = replay.history["test_loss"].to_numpy()
    rises = best is not None and held_out[best:].max() > (1 + LEAST_RISE) * held_out[best]
    since = best if rises else None
    panel = curves_panel(panels, "Loss by round", "Mean loss", curves, "loss", since=since)
    panels.tables["errors"] = history_table(replay)
    if best is None:
        return panel

    colour = theme.loss_colour(replay.model.settings.loss)
    unlisted: Style = {"legend": False, "legendgroup": list(curves)[-1]}
    if best < replay.rounds:
        shade = {"fillcolor": theme.faded(theme.NEUTRAL, 0.13), "line": {"width": 0}}
        panel.shape("rect", (best, replay.rounds), (0, 1), in_data="x", **shade)
    if rises:
        x, y = np.arange(best, replay.rounds + 1), held_out[best:]
        panel.area("Rise", np.r_[x, x[-1]], np.r_[y, y[0]], theme.faded(colour, 0.3), **unlisted)
    if best < replay.rounds / 2:
        text, anchor = f"best round: {best}, then overfitting", "left"
    else:
        text, anchor = f"best round: {best}", "right"
    panel.note(text, best, 1, in_data="x", font={"size": 12}, xanchor=anchor, yanchor="top")
    star = {"color": colour, "size": 11, "symbol": "star"}
    panel.points("Best round", [best], [held_out[best]], star, **unlisted)
    return panel


def error_panel(panels: Panels, replay: Replay) -> Panel:
    """Draws the training and held-out error by round: the error rate, or MAE."""
    error = replay.error
    curves = _history_curves(replay, error.key, suffix="")
    return curves_panel(panels, f"{capitalised(error.name)} by round", error, curves, "error")


def history_table(replay: Replay) -> Table:
    """Returns each round's training and held-out scores, as a table to download."""
    history, scores = replay.history, held_out_scores(replay)
    table, names = {"round": np.arange(len(history))}, ("loss", replay.error.key)
    prefix = "training_" if replay.dataset.knows_split else ""
    table |= {prefix + name: history[f"train_{name}"].to_numpy() for name in names}
    if scores:
        table["held_out_loss"] = history["test_loss"].to_numpy()
        table |= {f"held_out_{name}": np.array([at[name] for at in scores]) for name in scores[0]}
    return table


def histogram_panel(panels: Panels, sample: RowSample) -> None:
    """Draws the training residuals' histogram, with new bins at each round as they shrink."""
    residuals, count = sample.all_residuals[:, sample.data.is_train], HISTOGRAM_BINS
    half_width = np.zeros(len(residuals))
    if residuals.size:
        half_width = 1.1 * np.quantile(
            np.abs(residuals), HISTOGRAM_QUANTILE, axis=1, method="higher"
        )
    half_width = np.where(
        half_width > 1e-6 * half_width.max(), half_width, 1e-6 * half_width.max() or 1.0
    )[:, None]
    bins = np.clip((residuals / half_width + 1) * count / 2, 0, count - 1).astype(int)
    cells = bins + (count + 1) * np.arange(len(bins))[:, None]
    # After each round's counts comes a zero, and after its edges the true ends of its end bins.
    counts = np.bincount(cells.ravel(), minlength=len(bins) * (count + 1)).reshape(len(bins), -1)
    edges = half_width * np.linspace(-1, 1, count + 1)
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
    up = axis("Rows", 0, Moving(np.maximum(1.3 * tallest, FEW_WHOLE_NUMBERS)), pad=0)
    heading = sample.data.training("residuals").capitalize()
    panel = panels.panel(heading, axis("Residual", x), up, "histogram")
    panel.area("Histogram", x, y, theme.faded(theme.RESIDUAL, 0.6), legend=False)

    sums = sample.replay.history["residual_sum"].to_numpy()
    sums = np.where(np.abs(sums) < 1e-6 * sample.replay.model.link.unit, 0, sums)
    texts = {"mode": "text", "textposition": "top center", "hoverinfo": "skip"}
    labels = Moving(np.array([[f"sum of all: {number(total)}"] for total in sums]))
    panel.add("Sum", x=[0], y=Moving(tallest), text=labels, legend=False, **texts)
