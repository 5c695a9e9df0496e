"""The main view: predictions and residuals, round by round, for one model or two."""

from gbviz.figures import theme
from gbviz.figures.amount_panels import AmountPanels
from gbviz.figures.chart import Chart, Film
from gbviz.figures.class_panels import ClassPanels
from gbviz.figures.fit_panels import FitPanels
from gbviz.figures.panels import Panels, Row
from gbviz.figures.progress_panels import Curve, curves_panel
from gbviz.figures.stopping_panels import history_table, loss_panel
from gbviz.figures.tables import table_of
from gbviz.studies import wording
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay

MOST_POINTS = 2_000


def panels_for(
    replays: list[Replay], feature: str | int | None, most: int = MOST_POINTS
) -> FitPanels:
    """Returns the object that draws these replays' panels, for amounts or for classes."""
    return (ClassPanels if replays[0].task.classes else AmountPanels)(replays, feature, most)


def fit_chart(replay: Replay, feature: str | int | None = None) -> Chart:
    """Returns the Rounds page's main chart: a model's predictions, residuals and loss by round."""
    view = panels_for([replay], feature)
    panels = Panels(Row(192, (1, 1)), Row(124, view.lower_widths))
    if view.is_map:  # its points' sizes show the gradients, so it takes the residuals' room
        panels = Panels(Row(158), Row(158), aside=-0.54)
    left = view.predictions(panels, 0, view.heading, "predictions")
    panels.tables = view.tables()
    if not view.is_map:
        view.residuals(
            panels, 0, view.residuals_heading, "residuals", left.x if view.is_line else ""
        )
    curves = loss_panel(panels, replay, view.loss_suffix)
    view.side_panel(panels)
    playback = Film(findings.standings(replay), jump_axis=curves.x, editable=view.editable(left))
    title = f"{replay.dataset.name}: {wording.loss_name(replay.model.settings.loss)}"
    caption = view.samples[0].caption() + view.caption_note
    return panels.chart(title, "", caption, playback, scores=findings.score_lines(replay))


def rivals_chart(first: Replay, second: Replay, feature: str | int | None = None) -> Chart:
    """Returns a chart of two models of the same data side by side, with their errors by round."""
    names = findings.model_names(replays := [first, second])
    view = panels_for(replays, feature)
    panels = Panels(Row(184, (1, 1)), Row(120, (1, 1)), aside=0.29)
    if view.is_map:
        panels = Panels(Row(330, (1, 1)), aside=0.2)
    left = view.predictions(panels, 0, f"A: {names[0]}", "predictions A")
    right = view.predictions(panels, 1, f"B: {names[1]}", "predictions B", left.x, left.y)
    panels.tables = view.tables()
    if not view.is_map:
        below = view.residuals(panels, 0, f"{view.residuals_heading} of A", "residuals A")
        view.residuals(panels, 1, f"{view.residuals_heading} of B", "residuals B", below.x, below.y)

    # Two losses do not compare, so both models are held to one metric.
    column, rows = findings.error_column(first)
    curves = {}
    for letter, replay, dash in zip("AB", replays, ("solid", "dash"), strict=True):
        line = theme.stroke(theme.loss_colour(replay.model.settings.loss), 2.5, dash)
        curves[f"Error of {letter}"] = Curve(replay.history[column].to_numpy(), line)
    errors = curves_panel(panels, f"{rows} {first.error.name}", first.error, curves, "error")
    both = zip("AB", replays, strict=True)
    panels.tables["errors"] = table_of({"model": ab} | history_table(each) for ab, each in both)
    sentences = findings.compare_errors(first, second, names)
    playback = Film(sentences, jump_axis=errors.x, editable=view.editable(left, right))
    title = f"{first.dataset.name}: {names[0]} against {names[1]}"
    caption, score_lines = (
        view.samples[0].caption(second.model),
        findings.score_lines_of_two(first, second),
    )
    return panels.chart(title, "", caption + view.caption_note, playback, scores=score_lines)
