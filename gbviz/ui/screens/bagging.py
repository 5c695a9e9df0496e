"""Bagging vs boosting: which error does each one remove?"""

from dataclasses import replace
from functools import partial

import streamlit as st

from gbviz.data.edits import is_editable
from gbviz.figures.ensembles_chart import ensembles_chart
from gbviz.scenes.scene import Scene
from gbviz.studies.ensembles import ensembles_study
from gbviz.ui import charts, controls, state, work
from gbviz.ui.workers import elsewhere

# Each of the thirteen fits keeps every tree's prediction for every row.
MOST_TREES = 300
MOST_ROWS = 3_000


def show(scene: Scene) -> None:
    rows, trees = min(scene.rows, MOST_ROWS * 2 // 3), min(scene.rounds, MOST_TREES)
    small = replace(scene, rows=rows, rounds=trees)
    data, settings = work.sampled(work.data(small), MOST_ROWS), small.settings()
    work.check_affordable(data, settings)
    draw = small.draw()
    key = (data.digest, settings, small.bag_depth)
    result = work.study(
        ("ensembles", key),
        "Refitting on fresh data, to tell bias from variance",
        lambda _: elsewhere(partial(ensembles_study, data, settings, small.bag_depth, draw)),
    )
    charts.play(key, lambda: ensembles_chart(result), parameter="trees")

    with st.container(width=320):
        help = "Boosting's trees follow the sidebar. Bagging needs deep ones."
        controls.ladder("bag_depth", "Depth of the bagged trees", help)
    if scene.classes:
        st.caption("The Brier score is the squared error of the probabilities: lower is better.")
    elif scene.loss != settings.task.baseline:
        st.caption("Both use squared error here, since only that splits into bias² and variance.")
    if small != scene:
        st.caption(f"This page uses at most {MOST_TREES} trees and {MOST_ROWS:,} rows.")
    if draw is not None and (small.move or small.add) and is_editable(data):
        st.caption("The points that you placed are in every fresh training set too.")
    if draw is None:
        st.caption(
            "Bias and variance can be told apart only on generated data, where the truth is known."
        )


if __name__ == "__main__":
    show(state.scene())
