"""Your data: which loss suits my table, and which rows look wrong?"""

import pandas as pd
import streamlit as st

from gbviz.data.dataset import Dataset
from gbviz.export.report import tables
from gbviz.export.spreadsheet import to_csv
from gbviz.figures.verdict_charts import scores_chart, stopping_chart, suspects_chart
from gbviz.models.settings import Settings
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.suspects.flags import refit_without, with_flags
from gbviz.studies.verdict.comparison import Verdict
from gbviz.ui import cache, charts, controls, state, table_form, upload, work
from gbviz.ui.controls import text

MOST_LISTED = 200
LEAST_LISTED = 10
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
        _split_controls(scene, data)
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
    _suspect_rows(scene, data, suspects, verdict.settings)


def _split_controls(scene: Scene, data: Dataset) -> None:
    help = "Hold rows out the way that new rows will arrive."
    controls.pick("split", "Hold out", SPLITS, help)
    if scene.split != "random":
        names: dict[int | None, str] = {None: "Row order"} if scene.split == "time" else {}
        names |= dict(enumerate(map(str, data.features.columns)))
        help = "Only features are listed. Add another column under “Features”."
        controls.pick("by", f"Column of {scene.split}s", names, help)


def _details(verdict: Verdict) -> None:
    tabs = "All scores", "Train it with gbviz", "Train it with plain XGBoost"
    scores, ours, plain = st.tabs(tabs)
    scores.table(tables.scores(verdict).set_index("Loss"), border="horizontal")
    ours.code(verdict.gbviz_code, language="python")
    plain.code(verdict.xgboost_code, language="python")


def _suspect_rows(scene: Scene, data: Dataset, suspects: pd.DataFrame, settings: Settings) -> None:
    count = min(max(int(suspects["suspect"].sum()), LEAST_LISTED), MOST_LISTED)
    worst = suspects.nlargest(count, "score")
    place = {"Line": worst["line"]} if "line" in worst else {"Row": worst.index}
    columns = {name.capitalize(): worst[name] for name in ("observed", "expected", "score", "hint")}
    listing = pd.DataFrame({"Leave out": worst["suspect"]} | place | columns)
    st.caption(
        f"The {len(worst)} rows with the highest scores. Tick rows to preview the fit without them."
    )
    ticked = st.data_editor(
        listing,
        hide_index=True,
        disabled=list(listing.columns[1:]),
        column_config={
            "Expected": st.column_config.NumberColumn(format="%.4g"),
            "Observed": st.column_config.NumberColumn(format="%.10g"),
            "Score": st.column_config.NumberColumn(
                format="%.1f", help="Standard deviations from the expected value."
            ),
        },
        key=f"ticks {data.digest} {hash(tuple(worst.index))}",
    )
    rows = tuple(ticked.index[ticked["Leave out"]])
    if rows:
        key = ("refit", data.digest, settings, rows)
        refit = cache.remember(key, lambda: refit_without(data, settings, rows))
        number = wording.number
        st.markdown(
            f"Without the {wording.counted(refit.removed, 'ticked training row')}, MAE goes from "
            f"**{number(refit.before['mae'])}** to **{number(refit.after['mae'])}**, and R² from "
            f"**{refit.before['r2']:.3f}** to **{refit.after['r2']:.3f}**, with "
            f"{wording.loss_name(settings.loss)}. Both are scored on the same "
            f"{refit.held_out:,} held-out rows, ticked or not."
        )

    if scene.data == UPLOAD:
        frame, positions = upload.table(scene).frame, upload.selection(scene).rows
    else:
        frame = data.features.assign(**{data.target_name: data.target})
        positions = frame.index.to_numpy()
    st.download_button(
        "Download the table with flags",
        lambda: to_csv(with_flags(frame, positions, suspects)).encode("utf-8-sig"),
        f"{wording.file_stem(data.name)}-flagged.csv",
        "text/csv",
        help="Every row, with its expected value, score and flag. Nothing is dropped.",
        **controls.DOWNLOAD,
    )


if __name__ == "__main__":
    show(state.scene())
