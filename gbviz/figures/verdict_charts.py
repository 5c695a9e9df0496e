"""The charts for a table of one's own: the losses compared, when to stop, and the suspect rows."""

import numpy as np
import pandas as pd

from gbviz.figures import theme
from gbviz.figures.chart import Chart, plain
from gbviz.figures.panels import Panels, Row, axis
from gbviz.studies import wording
from gbviz.studies.verdict.comparison import Verdict

MOST_POINTS = 1_500
MOST_SUSPECTS = 500


def scores_chart(verdict: Verdict, data_name: str = "") -> Chart:
    scores = verdict.scores
    panels = Panels(Row(36 * len(scores), (1, 1)))
    places = {
        "range": [len(scores) - 0.5, -0.5],
        "tickvals": list(range(len(scores))),
        "showgrid": False,
    }
    names: theme.Style = {"ticktext": [plain(wording.loss_label(loss)) for loss in scores["loss"]]}
    measures = (
        ("mae", "Cross-validated error", "MAE", names),
        (
            "difference",
            "Against squared error, fold by fold",
            "Difference in MAE",
            names | {"showticklabels": False},
        ),
    )
    for column, heading, measure, labels in measures:
        middle, low, high = (
            scores[[column, f"{column}_low", f"{column}_high"]].to_numpy(dtype=float).T
        )
        across = axis(measure, low, high, pad=0.08, zeroline=column == "difference")
        panel = panels.panel(heading, across, places | labels)
        for place, loss in enumerate(scores["loss"]):
            colour = theme.loss_colour(loss)
            arms = {
                "array": [high[place] - middle[place]],
                "arrayminus": [middle[place] - low[place]],
            }
            marker = {"color": colour, "size": 11, "symbol": theme.loss_symbol(loss)}
            interval = arms | {"color": colour, "thickness": 2, "width": 4}
            name = wording.loss_label(loss)
            panel.points(
                name,
                [middle[place]],
                [place],
                marker,
                error_x=interval,
                hoverinfo="x+name",
                legend=False,
            )
    caption = f"Bars are 95% intervals. {verdict.method}"
    chart = panels.chart(_titled(data_name, "the losses compared"), verdict.verdict, caption)
    chart.narrow["yaxis2"]["showticklabels"] = True  # stacked, it cannot borrow its neighbour's
    return chart


def stopping_chart(verdict: Verdict, data_name: str = "") -> Chart:
    curves, rounds = verdict.curves, verdict.scores.set_index("loss")["rounds"]
    # The first rounds are far worse than the rest, and would hide the differences that matter.
    settled = curves[curves["round"] >= rounds.min() // 3]["mae"]
    panels = Panels(Row(230))
    across = axis("Round", curves["round"], pad=0.01, tickformat="d")
    panel = panels.panel("", across, axis("Held-out MAE", settled, pad=0.12))
    for loss, best in rounds.items():
        curve = curves[curves["loss"] == loss]["mae"].to_numpy()
        sizes = np.where(np.arange(len(curve)) == best, 12, 0)
        marker = {
            "size": sizes,
            "symbol": theme.loss_symbol(str(loss)),
            "opacity": 1,
            "line": {"width": 0},
        }
        name, line = wording.loss_label(str(loss)), theme.stroke(theme.loss_colour(str(loss)))
        panel.line(name, np.arange(len(curve)), curve, line, mode="lines+markers", marker=marker)
    chosen = verdict.settings
    stop = wording.counted(chosen.n_estimators, "round")
    finding = f"With {wording.loss_name(chosen.loss)}, stop after {stop}."
    caption = f"A marker shows where each loss should stop. {verdict.method}"
    return panels.chart(_titled(data_name, "when to stop"), finding, caption)


def suspects_chart(
    suspects: pd.DataFrame, target_name: str = "target", data_name: str = ""
) -> Chart:
    flagged = suspects[suspects["suspect"]].nlargest(MOST_SUSPECTS, "score")
    others = suspects[~suspects["suspect"]]
    others = others.sample(min(len(others), MOST_POINTS), random_state=0)
    shown = pd.concat([others, flagged])

    panels = Panels(Row(280))
    across = axis(f"Expected {target_name}", shown["expected"])
    panel = panels.panel("", across, axis(f"Observed {target_name}", shown["observed"]))
    ends = across["range"]
    panel.line("As expected", ends, ends, theme.stroke(theme.PREDICTION, 1.5), hoverinfo="skip")
    markers = theme.dots(theme.DATA, len(others)), theme.outlier_dots(len(flagged))
    for name, rows, marker in zip(
        ("Other rows", "Suspects"), (others, flagged), markers, strict=True
    ):
        word, places = ("line", rows["line"]) if "line" in rows else ("row", rows.index)
        labels = [plain(f"{word} {place}") for place in places]
        panel.points(
            name, rows["expected"].to_numpy(), rows["observed"].to_numpy(), marker, hovertext=labels
        )

    count = int(suspects["suspect"].sum())
    finding = (
        f"{count:,} of {len(suspects):,} rows {'lies' if count == 1 else 'lie'} suspiciously far "
        "from what the other rows lead one to expect."
    )
    caption = "Each expected value comes from a robust fit that never saw the row."
    caption += f" Drawn from {len(shown):,} rows, the worst among them." * (
        len(shown) < len(suspects)
    )
    return panels.chart(_titled(data_name, "suspect rows"), finding, caption)


def _titled(data_name: str, subject: str) -> str:
    return f"{data_name}: {subject}" if data_name else subject.capitalize()
