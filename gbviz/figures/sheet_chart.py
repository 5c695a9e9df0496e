"""A contact sheet: chosen rounds of the main view, as one still figure."""

import math
from collections.abc import Sequence

from gbviz.errors import InputError
from gbviz.figures.chart import Chart, frozen
from gbviz.figures.fit_chart import panels_for
from gbviz.figures.panels import Panels, Row
from gbviz.figures.tables import table_of
from gbviz.studies import wording
from gbviz.studies.rounds.replay import Replay

MOST_ROUNDS = 12
MOST_POINTS = 450  # in each of up to 24 small panels


def sheet_chart(replay: Replay, rounds: Sequence[int], feature: str | int | None = None) -> Chart:
    """Returns a still chart with small panels of predictions and residuals at the given rounds."""
    rounds = [replay.check_round(at) for at in rounds]
    if not 1 <= len(rounds) <= MOST_ROUNDS:
        raise InputError(f"A contact sheet takes 1 to {MOST_ROUNDS} rounds, not {len(rounds)}.")
    view = panels_for([replay], feature, MOST_POINTS)
    count = len(rounds) * (1 if view.is_map else 2)  # a map's points show their gradients
    across = min(count, 4)
    rows = [Row(215 if view.is_map else 120, (1,) * across)] * math.ceil(count / across)
    panels = Panels(*rows, narrow_columns=min(count, 2))
    for at in rounds:
        start = len(panels.traces)
        view.predictions(panels, 0, f"Round {at}", f"predictions {at}")
        if not view.is_map:
            view.residuals(
                panels,
                0,
                f"{view.residuals_heading} of round {at}",
                f"residuals {at}",
                gradients=False,
            )
        panels.traces[start:] = frozen(panels.traces[start:], at)
    for trace in panels.traces:
        if "marker" in trace:
            trace["marker"] = trace["marker"] | {"size": 0.6 * trace["marker"]["size"]}

    sample = view.samples[0]
    table = view.tables()[sample.table_name]
    panels.tables[sample.table_name] = table_of({"round": at} | frozen(table, at) for at in rounds)
    error = replay.error
    train, test = (
        replay.history[f"{rows}_{error.key}"].map(error.format) for rows in ("train", "test")
    )
    held_out = wording.listed([f"{test[at]} at round {at}" for at in rounds])
    score = f"Held-out {error.short_name}: {held_out}" if replay.best_round is not None else ""
    finding = (
        f"From round {rounds[0]} to round {rounds[-1]}, the {replay.dataset.training('rows')}' "
        f"{error.name} goes from {train[rounds[0]]} to {train[rounds[-1]]}."
    )
    title = f"{replay.dataset.name}: rounds {wording.listed([str(at) for at in rounds])}"
    return panels.chart(title, finding, sample.caption() + view.caption_note, scores=[score])
