"""Your data: which loss suits my table, and which rows look wrong?"""

from collections.abc import Hashable
from functools import cache as once
from functools import partial
from typing import Any

import streamlit as st

from gbviz.data.reading.options import without_flags
from gbviz.export.report import tables
from gbviz.figures.data_page.verdict_charts import scores_chart, stopping_chart
from gbviz.models.tasks import task_for
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.folds import FOLDS
from gbviz.studies.verdict.aims import GOALS
from gbviz.studies.verdict.headline import HEADINGS
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import CONFUSION_KEY, readable_confusion, scores_key
from gbviz.ui import results
from gbviz.ui.pages import PAGES
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import (
    charts,
    controls,
    missing_form,
    model_file,
    report,
    suspect_rows,
    table_form,
    upload_box,
)
from gbviz.ui.widgets.controls import text

SPLITS = {"random": "At random", "time": "Later from earlier", "group": "Whole groups"}
AIMS = {"typical": "One by one", "mean": "Added up"}
SAMPLES: dict[str, dict[str, Any]] = {
    "Mistyped tips": PAGES["data"].example,
    "Claims": {"data": "claims", "aim": "mean"},
    "Flipped labels": {"data": "tumours", "bad": 20.0, "kind": "flip"},
    "Diabetes": {"data": "diabetes"},
}
OPENING = (
    "**Which loss suits your table?** Upload it, and learn which rows look wrong, which loss to "
    "train with, and what error to expect."
)


def show(session: Session) -> None:
    """Draws the Your data page: the upload, the recommended loss, and the suspect rows."""
    scene = session.scene
    left, right = st.columns(2, gap="medium")
    with left:
        upload_box.show(session)
        if scene.data != UPLOAD:
            _samples(session)
    table_form.show(session)
    model_file.box(session)
    if scene.data != UPLOAD:
        right.markdown(OPENING)
    # Five steps is there to be watched, and nobody came for its verdict.
    if scene.data == Scene.data and not (scene.bad or scene.move or scene.add):
        return
    data = results.whole_data(session)
    with right, st.container(horizontal=True):
        if scene.data == UPLOAD:
            table_form.target(session)
        _split_controls(session)
        if len(GOALS[task_for(data.classes).name]) > 1:
            help = "Sales and claims are added up, so their predictions must keep the total."
            controls.switch(session, "aim", "How will you use the predictions?", AIMS, help)
    leaks, (lines, notes) = results.leaks(session, data), (st.container(), st.container())
    with notes:
        controls.show_warnings(*leaks)

    with lines:
        if scene.data != UPLOAD:
            spoiled = f", with {scene.bad:g}% of its training labels spoiled" if scene.bad else ""
            st.caption(text(f"An example: {data.name}{spoiled}, predicting {data.target_name}."))
        box = once(st.empty)  # not before it is needed, so that the old lines stay meanwhile
        advised = results.verdict(session, lambda draft: _lines(draft, box()))
    # The list comes first, so that one tick after another never waits for a verdict.
    folded, verdict = st.container(), suspect_rows.show(session, advised)
    with lines:
        _lines(verdict, box())
        missing_form.codes(session)
    for note in report.with_saved_model(session, verdict).notes:
        if note not in leaks:
            notes.info(text(without_flags(note)), icon=":material/info:")
    with folded:
        _details(session, verdict, suspect_rows.verdict_key(session), data.name)
        _code(verdict)


def _samples(session: Session) -> None:
    """Shows a button for each sample table that can be tried instead of an upload."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Or try", width="content")
        for label, chosen in SAMPLES.items():
            fresh = dict.fromkeys(("bad", "kind", "aim")) | chosen
            st.button(label, on_click=session.choose, kwargs=fresh)


def _lines(verdict: Verdict, box: Any) -> None:
    """Shows the verdict's lines under their headings, and the confusion matrix if there is one."""
    with box.container(border=True, key=None if verdict.is_provisional else "verdict"):
        for heading, line in zip(HEADINGS, verdict.verdict.splitlines(), strict=True):
            left, right = st.columns((1, 7), gap="xsmall")
            left.markdown(f"**{heading}**")
            badge = ":orange-badge[Provisional] " if verdict.is_provisional else ""
            right.markdown(badge + text(line))
        if verdict.confusion is not None:
            left, right = st.columns((1, 7), gap="xsmall")
            left.markdown("**Class by class**", help=CONFUSION_KEY)
            right.dataframe(readable_confusion(verdict.confusion), width="content", hide_index=True)


def _split_controls(session: Session) -> None:
    """Shows the controls for how rows are held out, and by which column."""
    scene = session.scene
    help = "Hold rows out the way that new rows will arrive."
    controls.pick(
        session, "split", "Hold out", SPLITS, help, then=partial(_suggest_column, session)
    )
    if scene.split == "random":
        return
    columns, name = results.split_columns(session), results.split(session).column
    # By its place in the table, which a change of the features cannot move.
    session.settle(on={column: at for at, column in columns.items()}.get(name or ""), by=None)
    options = ({None: "Row order"} if scene.split == "time" else {}) | columns
    controls.pick(session, "on", f"Column of {scene.split}s", options, "It need not be a feature.")


def _suggest_column(session: Session) -> None:
    """The first of dates, or the first of text that has a group for each fold."""
    scene = session.scene
    for at in results.split_columns(session):
        cells = results.whole_table(session)[0].iloc[:, at]
        has_groups = cells.dtype.kind == "O" and FOLDS <= cells.nunique() < len(cells)
        if {"time": cells.dtype.kind == "M", "group": has_groups}.get(scene.split):
            session.choose(on=at)
            return


def _details(session: Session, verdict: Verdict, key: Hashable, name: str) -> None:
    """Shows an expander with each loss's scores and the chart of when to stop."""
    with st.expander("The statistics behind it, and when to stop"):
        charts.show(session, "scores", key, lambda: scores_chart(verdict, name))
        st.table(tables.scores(verdict).set_index("Loss"), border="horizontal")
        st.caption(text(scores_key(verdict.settings.task)))
        charts.show(session, "stopping", key, lambda: stopping_chart(verdict, name))


def _code(verdict: Verdict) -> None:
    """Shows an expander with code that trains the recommended model, in gbviz and in XGBoost."""
    with st.expander("Code that trains this model"):
        ours, plain = st.tabs(("With gbviz", "With plain XGBoost"))
        with ours:
            controls.snippet("gbviz", verdict.gbviz_code)
        with plain:
            controls.snippet("xgboost", verdict.xgboost_code)
