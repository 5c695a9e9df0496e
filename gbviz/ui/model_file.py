"""A visitor's own fitted model, given beside their table. Rounds and Losses then show it."""

from dataclasses import dataclass, replace
from typing import Any, cast

import streamlit as st

from gbviz.core.losses import LOSSES
from gbviz.data.cells import FileCells
from gbviz.data.reading.limits import MEGABYTE
from gbviz.data.reading.options import without_flags
from gbviz.data.selection import class_count
from gbviz.errors import InputError, about
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.rounds.replay import Replay
from gbviz.ui import cache, controls, state, upload, work

HELP = (
    "As XGBoost or LightGBM saved it with save_model. The Rounds page then shows that model as it "
    "is, on this table. Nothing is refitted."
)
NOT_JUDGED = (
    "The verdict and the report give its error on this table. To compare other losses under its "
    "own settings, call `gbviz.compare_losses(X, y, model=…)` in Python."
)


@dataclass(frozen=True)
class Answers:
    """What the visitor says of the model's training. It goes when the file does."""

    missing: float | None = None
    base_margin: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    loss: str | None = None
    force: bool = False


def current(scene: Scene) -> upload.Upload | None:
    table = upload.current() if scene.data == UPLOAD else None
    return table.model if table else None


def box(scene: Scene) -> None:
    table, most = upload.current(), host_limits().model_bytes
    if not (table and most and scene.data == UPLOAD):
        return

    def accept(file: Any) -> object:
        _use(upload.Upload(file.name, file.getvalue()) if file else None)
        return id(table), id(table.model)

    with st.expander("A model that you already have", expanded=bool(table.model)):
        in_box = st.file_uploader(
            "Its file: XGBoost's JSON or UBJSON, or LightGBM's text",
            max_upload_size=most // MEGABYTE,
            help=HELP,
            **controls.bound("model", (id(table), id(table.model)), accept),
        )
        if table.model:
            with st.container():  # so that the controls below keep their place
                _outcome(scene, table.model)
            _questions(scene)
        if table.model and not in_box:
            remove_button(table.model)


def _outcome(scene: Scene, file: upload.Upload) -> None:
    try:
        label = f"See its {_replay(scene, file).rounds:,} rounds"
    except InputError as error:
        controls.refuse(error)
        return
    st.page_link(st.session_state.pages["rounds"], label=label, icon=":material/play_arrow:")
    st.caption(NOT_JUDGED)


def _answers() -> Answers:
    return cast(Answers, st.session_state.get("model answers", Answers()))


def _questions(scene: Scene) -> None:
    """The controls for what a model's file does not hold."""
    answers, frame = _answers(), upload.table(scene).frame
    target = frame[upload.target_name(scene)]

    def bound(name: str) -> dict[str, Any]:
        def accept(given: Any) -> object:
            answer: Any = tuple(given) if isinstance(given, list) else given
            st.session_state["model answers"] = replace(_answers(), **{name: answer})
            return answer

        return controls.bound(f"model {name}", getattr(answers, name), accept)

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
        **bound("missing"),
    )
    right.multiselect(
        "Base margin",
        list(dict.fromkeys([*answers.base_margin, *margins])),
        answers.base_margin,
        placeholder="None",
        help="The base_margin or init_score, such as the logarithm of an exposure. With more than "
        "two classes, one for each.",
        **bound("base_margin"),
    )
    left.multiselect(
        "Class order",
        sorted({*answers.classes, *labels}),
        answers.classes,
        accept_new_options=True,
        placeholder="Sorted",
        help="The labels of the model's classes 0, 1, 2… Type any that these rows lack.",
        **bound("classes"),
    )
    right.selectbox(
        "Loss of the model",
        list(LOSSES),
        list(LOSSES).index(answers.loss) if answers.loss else None,
        placeholder="As the file says",
        help="For a custom objective: the loss by which to judge the model.",
        **bound("loss"),
    )
    help = "Shows a model that seems misread, or fits far worse than a constant."
    st.toggle("Show anyway", answers.force, help=help, **bound("force"))


def remove_button(file: upload.Upload) -> None:
    label = f"Remove {controls.text(file.name)}"
    st.button(label, on_click=_use, args=(None,), type="tertiary", icon=":material/close:")


def _use(file: upload.Upload | None) -> None:
    cast(upload.Upload, upload.current()).model = file
    st.session_state["model answers"] = Answers()
    state.choose(**dict.fromkeys(("round", "x", "row", "label", "zoom", "hide")))


def shown_replay(scene: Scene) -> Replay:
    """Their model if they gave one, and otherwise the fit that the sidebar describes."""
    if (file := current(scene)) is None:
        return work.replay(work.data(scene), scene.settings())
    with about("the model that you gave on the Your data page"):
        return _replay(scene, file)


def _replay(scene: Scene, file: upload.Upload) -> Replay:
    # These load scikit-learn.
    from gbviz.models.readers.training import Training
    from gbviz.studies.rounds.watching import Options, watch_table

    table, target, answers = upload.table(scene), upload.target_name(scene), _answers()

    def watch() -> Replay:
        cells = FileCells(cast(upload.Upload, upload.current()).content, table)
        exclude = [name for name in upload.column_names(table, scene.drop) if name != target]
        training = Training.of(answers.loss, answers.missing, answers.classes)
        options = Options(training, answers.base_margin, answers.force)
        whole, notes = watch_table(file.content, cells, target, exclude, options)
        named = replace(whole.dataset, name=f"{file.name} on {table.name}")
        warnings = (without_flags(" ".join(notes)),) if notes else ()
        return Replay(work.live_sample(named), replace(whole.model, warnings=warnings))

    return cache.remember(("watched", file.digest, table, target, scene.drop, answers), watch)


def key_of(scene: Scene, replay: Replay) -> object:
    """What tells the shown replay from any other, for the caches of its charts."""
    file = current(scene)
    return replay.dataset.digest, (file.digest, _answers()) if file else replay.model.settings
