"""Your data: which loss suits my table, and which rows look wrong?"""

import streamlit as st

from gbviz.export.report import tables
from gbviz.figures.verdict_charts import scores_chart, stopping_chart, suspects_chart
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.verdict.comparison import Verdict
from gbviz.ui import charts, controls, state, suspect_rows, table_form, work
from gbviz.ui.controls import text

SPLITS = {"random": "At random", "time": "Later from earlier", "group": "Whole groups"}


def show(scene: Scene) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        table_form.uploader(scene)
    table_form.show(scene)
    data = work.whole_data(scene)
    with right.container(horizontal=True):
        if scene.data == UPLOAD:
            table_form.target(scene)
        _split_controls(scene)
    leaks = work.leaks(data)
    with st.container():
        work.show_warnings(*leaks)

    verdict = work.verdict(scene)
    key = work.verdict_key(scene)
    charts.show("scores", key, lambda: scores_chart(verdict, data.name))
    with st.container():
        for note in verdict.notes:
            if note not in leaks:
                st.info(text(note), icon=":material/info:")
    _details(verdict)
    charts.show("stopping", key, lambda: stopping_chart(verdict, data.name))

    suspects = work.suspects(scene)
    charts.show("suspects", key, lambda: suspects_chart(suspects, data.target_name, data.name))
    suspect_rows.show(scene, suspects, verdict.settings)


def _split_controls(scene: Scene) -> None:
    controls.pick("split", "Hold out", SPLITS, "Hold rows out the way that new rows will arrive.")
    if scene.split == "random":
        return
    columns, name = work.split_columns(scene), work.split(scene).column
    # By its place in the table, which a change of the features cannot move.
    state.settle(on={column: at for at, column in columns.items()}.get(name or ""), by=None)
    options = ({None: "Row order"} if scene.split == "time" else {}) | columns
    controls.pick("on", f"Column of {scene.split}s", options, "It need not be a feature.")


def _details(verdict: Verdict) -> None:
    tabs = "All scores", "Train it with gbviz", "Train it with plain XGBoost"
    scores, ours, plain = st.tabs(tabs)
    scores.table(tables.scores(verdict).set_index("Loss"), border="horizontal")
    ours.code(verdict.gbviz_code, language="python")
    plain.code(verdict.xgboost_code, language="python")


if __name__ == "__main__":
    show(state.scene())
