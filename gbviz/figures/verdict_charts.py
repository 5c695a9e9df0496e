"""The charts for a table of one's own: the losses compared, when to stop, and the suspect rows."""

import numpy as np
import pandas as pd

from gbviz.figures import theme
from gbviz.figures.chart import Chart
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, whole_axis
from gbviz.figures.tables import frame_table, rows_name
from gbviz.studies import wording
from gbviz.studies.verdict.comparison import Verdict

MOST_POINTS = 1_500
MOST_SUSPECTS = 500
UNLABELLED = {"showticklabels": False}


def scores_chart(verdict: Verdict, data_name: str = "") -> Chart:
    scores = verdict.scores
    panels = Panels(Row(36 * len(scores), (1, 1)))
    count, names = len(scores), [wording.loss_label(loss) for loss in scores["loss"]]
    up = {"range": [count - 0.5, -0.5], "tickvals": list(range(count)), "showgrid": False}
    up["ticktext"] = list(map(plain, names))
    measures = (
        ("mae", "Cross-validated error", "MAE", up),
        ("difference", "Against squared error, fold by fold", "Difference in MAE", up | UNLABELLED),
    )
    for column, heading, measure, places in measures:
        intervals = scores[[column, f"{column}_low", f"{column}_high"]].to_numpy(dtype=float)
        across = axis(measure, intervals[:, 1:], pad=0.08, zeroline=column == "difference")
        panel = panels.panel(heading, across, places, "error" if column == "mae" else column)
        for place, loss in enumerate(scores["loss"]):
            colour, (middle, low, high) = theme.loss_colour(loss), intervals[place]
            marker = {"color": colour, "size": 11, "symbol": theme.loss_symbol(loss)}
            arms = {"array": [high - middle], "arrayminus": [middle - low], "color": colour}
            look = {"error_x": arms | {"thickness": 2, "width": 4}, "hoverinfo": "x+name"}
            panel.points(names[place], [middle], [place], marker, legend=False, **look)
    caption = f"Bars are 95% intervals. {verdict.method}"
    panels.tables["scores"] = frame_table(scores)
    return panels.chart(_titled(data_name, "the losses compared"), verdict.verdict, caption)


def stopping_chart(verdict: Verdict, data_name: str = "") -> Chart:
    curves, rounds = verdict.curves, verdict.scores.set_index("loss")["rounds"]
    # The first rounds are far worse than the rest, and would hide the differences that matter.
    settled = curves[curves["round"] >= rounds.min() // 3]["mae"]
    panels = Panels(Row(230))
    across = whole_axis("Round", curves["round"])
    panel = panels.panel("", across, axis("Held-out MAE", settled, pad=0.12))
    for loss, best in rounds.items():
        curve = curves[curves["loss"] == loss]["mae"].to_numpy()
        sizes = np.where(np.arange(len(curve)) == best, 12, 0)
        symbol = theme.loss_symbol(str(loss))
        marker = {"size": sizes, "symbol": symbol, "opacity": 1, "line": {"width": 0}}
        name, line = wording.loss_label(str(loss)), theme.stroke(theme.loss_colour(str(loss)))
        panel.line(name, np.arange(len(curve)), curve, line, mode="lines+markers", marker=marker)
    panels.tables["errors"] = frame_table(curves)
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

    panels, word = Panels(Row(280)), "line" if "line" in suspects else "row"
    listing = shown[["observed", "expected", "score", "suspect"]].reset_index(drop=True)
    listing.insert(0, word, (shown["line"] if word == "line" else shown.index).to_numpy())
    ranked = listing.sort_values("score", ascending=False)
    panels.tables[rows_name(len(shown), len(suspects))] = frame_table(ranked)
    across = axis(f"Expected {target_name}", shown["expected"])
    panel = panels.panel("", across, axis(f"Observed {target_name}", shown["observed"]))
    panel.diagonal("As expected", hoverinfo="skip")
    for name, rows, marker in (
        ("Other rows", others, theme.dots(theme.DATA, len(others))),
        ("Suspects", flagged, theme.outlier_dots(len(flagged))),
    ):
        places = rows["line"] if word == "line" else rows.index
        x, y = rows["expected"].to_numpy(), rows["observed"].to_numpy()
        panel.points(name, x, y, marker, hovertext=[plain(f"{word} {at}") for at in places])

    count = int(suspects["suspect"].sum())
    finding = (
        f"{count:,} of {len(suspects):,} rows {'lies' if count == 1 else 'lie'} suspiciously far "
        "from what the other rows lead one to expect."
    )
    caption = "Each expected value comes from a robust fit that never saw the row."
    if len(shown) < len(suspects):
        caption += f" Drawn from {len(shown):,} rows, the worst among them."
    return panels.chart(_titled(data_name, "suspect rows"), finding, caption)


def _titled(data_name: str, subject: str) -> str:
    return f"{data_name}: {subject}" if data_name else subject.capitalize()
