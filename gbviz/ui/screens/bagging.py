"""Bagging vs boosting: which error does each one remove?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from gbviz.data.edits import is_editable
from gbviz.ui import results, tasks
from gbviz.ui.runtime import work
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import charts, controls

# Each of the thirteen fits keeps every tree's prediction for every row.
MOST_TREES = 300
MOST_ROWS = 3_000
REFITTING = "Refitting on fresh data, to tell bias from variance"


def show(session: Session) -> None:
    """Draws the Bagging vs boosting page."""
    scene = session.scene
    rows, trees = min(scene.rows, MOST_ROWS * 2 // 3), min(scene.rounds, MOST_TREES)
    small = replace(scene, rows=rows, rounds=trees)
    data = results.sampled(session, results.data(session, small), MOST_ROWS)
    settings = small.settings()
    results.check_affordable(data, settings)
    draw = small.draw()
    # Fresh training sets are spoiled as this one is, which its digest alone does not tell.
    key = "ensembles", data.digest, settings, small.bag_depth, small.bad, small.corruption
    chart = partial(tasks.packed_ensembles, data, settings, small.bag_depth, draw)
    stages: list[work.Stage] = [{key: chart}]
    if draw and session.cache.get(key) is None:
        stages.insert(0, {(key, "rough"): partial(chart, is_rough=True)})
    so_far = work.run_in_stages(session, REFITTING, stages)
    *_, latest = so_far.results.values()
    charts.play_packed(session, "trees", latest)

    with st.container(width=320):
        help = "Boosting's trees follow the sidebar. Bagging needs deep ones."
        controls.slider(session, "bag_depth", "Depth of the bagged trees", help)
    if scene.loss != settings.task.baseline:
        st.caption(
            "The chosen loss is not used: only squared error splits into bias² and variance."
        )
    if small != scene:
        st.caption(f"This page uses at most {MOST_TREES} trees and {MOST_ROWS:,} rows.")
    if draw is not None and (small.move or small.add) and is_editable(data):
        st.caption("The points that you placed are in every fresh training set too.")
    if draw is None:
        st.caption(
            "Bias and variance can be told apart only on generated data, where the truth is known."
        )
