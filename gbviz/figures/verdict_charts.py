"""The charts for a user's table: the losses compared, and when to stop."""

import numpy as np

from gbviz.figures import theme
from gbviz.figures.chart import Chart
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, whole_axis
from gbviz.figures.tables import frame_table
from gbviz.figures.theme import Style
from gbviz.studies import wording
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.scores import candidate_of
from gbviz.studies.verdict.sentences import candidate_label, candidate_name

UNLABELLED = {"showticklabels": False}


def scores_chart(verdict: Verdict, data_name: str = "") -> Chart:
    """Returns a chart of each loss's cross-validated error, and its gain over the baseline."""
    scores = verdict.scores.sort_values(verdict.ranked_by, kind="stable")
    candidates = [candidate_of(row) for _, row in scores.iterrows()]
    names = [*map(candidate_label, candidates), "A constant"]
    panels, places = Panels(Row(30 * len(names), (1, 1))), list(range(len(names)))
    up = {"range": [len(names) - 0.5, -0.5], "tickvals": places, "showgrid": False}
    up["ticktext"] = list(map(plain, names))

    errors = np.append(scores[verdict.ranked_by], verdict.constant_error)
    across = axis(wording.capitalised(verdict.metric), 0, 1.2 * errors, pad=0)
    panel = panels.panel("Cross-validated error", across, up, "error")
    colours = [*(theme.loss_colour(each.loss) for each in candidates), theme.NEUTRAL]
    bars = {"type": "bar", "orientation": "h", "marker": {"color": colours}, "width": 0.6}
    labels = {"text": list(map(wording.number, errors)), "textposition": "outside"}
    panel.add(verdict.metric, False, x=errors, y=places, hoverinfo="x", **bars, **labels)

    gains = 100 * scores[["gain", "gain_low", "gain_high"]].to_numpy(dtype=float)
    across = axis("Gain, %", gains[:, 0], gains.clip(-100), pad=0.08, zeroline=True)
    panel = panels.panel(
        f"Gain over {candidate_name(verdict.baseline)}", across, up | UNLABELLED, "gain"
    )
    for place, candidate in enumerate(candidates):
        marker, (middle, low, high) = _marker(candidate) | {"size": 11}, gains[place]
        interval = {"array": [high - middle], "arrayminus": [middle - low], "color": colours[place]}
        look = {"error_x": interval | {"thickness": 2, "width": 4}, "hoverinfo": "x+name"}
        panel.points(names[place], [middle], [place], marker, legend=False, **look)
    caption = f"A gain is clear if its 95% interval stays off zero. {verdict.method}"
    panels.tables["scores"] = frame_table(scores)
    return panels.chart(_titled(data_name, "the losses compared"), verdict.evidence, caption)


def stopping_chart(verdict: Verdict, data_name: str = "") -> Chart:
    """Returns a chart of each loss's held-out error by round, marked where it should stop."""
    curves = verdict.curves
    rounds = {candidate_of(row): row["rounds"] for _, row in verdict.scores.iterrows()}
    # The first rounds are far worse than the rest, and would hide the differences that matter.
    settled = curves[curves["round"] >= min(rounds.values()) // 3][verdict.ranked_by]
    panels = Panels(Row(230))
    across = whole_axis("Round", curves["round"])
    up = axis(f"Held-out {verdict.metric}", settled, pad=0.12)
    panel = panels.panel("", across, up)
    for _, curve in curves.groupby(list(Candidate._fields), sort=False):
        candidate, at = candidate_of(curve.iloc[0]), curve["round"].to_numpy()
        sizes = np.where(at == rounds[candidate], 12, 0)
        marker = _marker(candidate) | {"size": sizes, "opacity": 1, "line": {"width": 0}}
        dash = "dash" if candidate.without_suspects else "dot" if candidate.log_target else "solid"
        line = theme.stroke(theme.loss_colour(candidate.loss), dash=dash)
        look = {"mode": "lines+markers", "marker": marker}
        panel.line(
            candidate_label(candidate), at, curve[verdict.ranked_by].to_numpy(), line, **look
        )
    panels.tables["errors"] = frame_table(curves)
    stop = wording.counted(verdict.settings.n_estimators, "round")
    finding = f"With {candidate_name(verdict.chosen)}, stop after {stop}."
    caption = f"A marker shows where each loss should stop. {verdict.method}"
    return panels.chart(_titled(data_name, "when to stop"), finding, caption)


def _marker(candidate: Candidate) -> Style:
    return {"color": theme.loss_colour(candidate.loss), "symbol": theme.loss_symbol(candidate.loss)}


def _titled(data_name: str, subject: str) -> str:
    """Returns a chart's title, after the data's name if it has one."""
    return f"{data_name}: {subject}" if data_name else subject.capitalize()
