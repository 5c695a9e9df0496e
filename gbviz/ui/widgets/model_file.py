"""A visitor's own fitted model, given beside their table. Rounds and Losses then show it."""

from dataclasses import replace
from typing import Any

import streamlit as st

from gbviz.core.losses import LOSSES
from gbviz.data.cells import FileCells
from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.reading.options import without_flags
from gbviz.data.selection import class_count
from gbviz.errors import InputError, about
from gbviz.models.settings import Settings
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD
from gbviz.studies.rounds.replay import Replay
from gbviz.ui import results
from gbviz.ui.runtime.session import Session
from gbviz.ui.runtime.upload import Answers, File, column_names
from gbviz.ui.widgets import (
    controls,
)

HELP = (
    "As XGBoost or LightGBM saved it with save_model. The Rounds page then shows that model as it "
    "is, on this table. Nothing is refitted."
)
NOT_JUDGED = (
    "The verdict and the report give its error on this table. To compare other losses under its "
    "own settings, call `gbviz.compare_losses(X, y, model=…)` in Python."
)


def current(session: Session) -> File | None:
    """The visitor's model file, or None if there is none or their table is not in use."""
    table = session.upload if session.scene.data == UPLOAD else None
    return table.model if table else None


def box(session: Session) -> None:
    """Shows the expander for uploading a fitted model, if a table is uploaded and it is allowed."""
    table, most = session.upload, host_limits().model_bytes
    if not (table and most and session.scene.data == UPLOAD):
        return

    def accept(file: Any) -> object:
        _use(session, File(file.name, file.getvalue()) if file else None)
        return id(table), id(table.model)

    with st.expander("A model that you already have", expanded=bool(table.model)):
        in_box = st.file_uploader(
            "Its file: XGBoost's JSON or UBJSON, or LightGBM's text",
            max_upload_size=most // MEGABYTE,
            help=HELP,
            **controls.bound(session, "model", (id(table), id(table.model)), accept),
        )
        if table.model:
            with st.container():  # so that the controls below keep their place
                _outcome(session, table.model)
            _questions(session)
        if table.model and not in_box:
            remove_button(session, table.model)


def _outcome(session: Session, file: File) -> None:
    """Shows a link to the uploaded model's rounds, or the reason why it cannot be read."""
    try:
        label = f"See its {_replay(session, file).rounds:,} rounds"
    except InputError as error:
        controls.refuse(error)
        return
    st.page_link(session.pages["rounds"], label=label, icon=":material/play_arrow:")
    st.caption(NOT_JUDGED)


def _questions(session: Session) -> None:
    """The controls for what a model's file does not hold."""
    scene = session.scene
    answers, frame = session.file.answers, session.file.table(scene).frame
    target = frame[session.file.target_name(scene)]

    def answering(name: str) -> dict[str, Any]:
        def accept(given: Any) -> object:
            answer: Any = tuple(given) if isinstance(given, list) else given
            session.file.answers = replace(session.file.answers, **{name: answer})
            return answer

        return controls.bound(session, f"model {name}", getattr(answers, name), accept)

    numbers = [name for name in frame.select_dtypes("number") if name != target.name]
    margins = [text for name in numbers for text in (name, f"log({name})")]
    labels = target.dropna().convert_dtypes().astype(str).unique() if class_count(target) else ()
    st.caption("A model's file does not hold these. Set those that its training had.")
    left, right = st.columns(2)
    left.number_input(
        "Missing in training",
        value=answers.missing,
        format="%g",
        placeholder="Only empty cells",
        help="The number that stood for a missing value, such as -999. It is 0 for a model that "
        "XGBoost trained on a sparse matrix.",
        **answering("missing"),
    )
    right.multiselect(
        "Base margin",
        list(dict.fromkeys([*answers.base_margin, *margins])),
        answers.base_margin,
        placeholder="None",
        help="The base_margin or init_score, such as the logarithm of an exposure. With more than "
        "two classes, one for each.",
        **answering("base_margin"),
    )
    left.multiselect(
        "Class order",
        sorted({*answers.classes, *labels}),
        answers.classes,
        accept_new_options=True,
        placeholder="Sorted",
        help="The labels of the model's classes 0, 1, 2… Type any that these rows lack.",
        **answering("classes"),
    )
    right.selectbox(
        "Loss of the model",
        list(LOSSES),
        list(LOSSES).index(answers.loss) if answers.loss else None,
        placeholder="As the file says",
        help="For a custom objective: the loss by which to judge the model.",
        **answering("loss"),
    )
    help = "Shows a model that seems misread, or fits far worse than a constant."
    st.toggle("Show anyway", answers.force, help=help, **answering("force"))


def remove_button(session: Session, file: File) -> None:
    """Shows a button that removes the uploaded model."""
    label = f"Remove {controls.text(file.name)}"
    st.button(label, on_click=_use, args=(session, None), type="tertiary", icon=":material/close:")


def _use(session: Session, file: File | None) -> None:
    """Sets or removes the uploaded model, and resets the choices that were about the last one."""
    session.file.model, session.file.answers = file, Answers()
    session.choose(**dict.fromkeys(("round", "x", "row", "label", "zoom", "hide")))


def shown_replay(session: Session) -> Replay:
    """Their model if they gave one, and otherwise the fit that the sidebar describes."""
    if (file := current(session)) is None:
        return results.replay(session, results.shown_data(session), session.scene.settings())
    with about("the model that you gave on the Your data page"):
        return _replay(session, file)


def shown_settings(session: Session) -> Settings:
    """The settings of that model. The sidebar's are known even where their fit is refused."""
    return shown_replay(session).model.settings if current(session) else session.scene.settings()


def _replay(session: Session, file: File) -> Replay:
    """Reads the uploaded model and runs it on the uploaded table round by round, with a cache."""
    # These load scikit-learn.
    scene = session.scene
    from gbviz.models.readers.training import Training
    from gbviz.studies.rounds.watching import Options, watch_table

    table, target, answers = (
        session.file.table(scene),
        session.file.target_name(scene),
        session.file.answers,
    )

    def watch() -> Replay:
        cells = FileCells(session.file.content, table)
        exclude = [name for name in column_names(table, scene.drop) if name != target]
        training = Training.of(answers.loss, answers.missing, answers.classes)
        options = Options(training, answers.base_margin, answers.force)
        whole, notes = watch_table(file.content, cells, target, exclude, options)
        named = replace(whole.dataset, name=f"{file.name} on {table.name}")
        warnings = (without_flags(" ".join(notes)),) if notes else ()
        return Replay(results.live_sample(session, named), replace(whole.model, warnings=warnings))

    return session.cache.remember(
        ("watched", file.digest, table, target, scene.drop, answers), watch
    )


def key_of(session: Session, replay: Replay) -> object:
    """What tells the shown replay from any other, for the caches of its charts."""
    file = current(session)
    return replay.dataset.digest, (
        file.digest,
        session.file.answers,
    ) if file else replay.model.settings
