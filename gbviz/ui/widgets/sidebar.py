"""The controls that all pages share: the data and the model."""

import math
from contextlib import suppress
from typing import Any

import streamlit as st

from gbviz.core.formula import read_formula
from gbviz.core.losses import LOSSES
from gbviz.core.weights import UNWEIGHTED, median, robust_scale
from gbviz.data.arguments import several
from gbviz.data.builtin import BUILT_IN, Generated
from gbviz.data.canvas import CANVAS
from gbviz.errors import InputError
from gbviz.models.parameters import ABOUT, ENGINES, STARTS
from gbviz.scenes.scene import (
    BLANK,
    CHOICES,
    FORMULA,
    MODEL_FIELDS,
    MOST_SEED,
    RIVAL_PREFIX,
    UPLOAD,
    Scene,
)
from gbviz.studies import wording
from gbviz.ui import results
from gbviz.ui.pages import Page
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import (
    challenge,
    controls,
    model_file,
)

IN_VIEW = ("loss", "formula", "q", "power", "delta", "rounds", "rate", "depth")  # others fold away
FINE_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # of a slider's steps, in each power of ten


def show(session: Session, page: Page) -> None:
    """Draws the sidebar: the data and model controls, or a note on why they are fixed."""
    scene = session.scene
    ignored = {*page.ignores, *(page.ignores_for_uploads if scene.data == UPLOAD else ())}
    if taken_up := challenge.current(session):
        ignored |= taken_up.fixed
    with st.sidebar:
        if page.preset and getattr(scene, page.preset):
            fixed = "preset fixes the data and the model. Turn it off to change them."
            st.caption(f"The {page.preset} {fixed}")
        elif page.watches and (file := model_file.current(session)):
            _data(session, page, {"bad", "kind", "seed", "holdout"})
            st.caption(f"{controls.text(file.name)} is shown as it is, so its settings are fixed.")
            model_file.remove_button(session, file)
        else:
            _data(session, page, ignored)
            _model(session, page, ignored)


def _data(session: Session, page: Page, ignored: set[str]) -> None:
    """Shows the choice of data set, and an expander for its size, noise and bad labels."""
    scene = session.scene
    titles = {key: source.title for key, source in BUILT_IN.items()} | {BLANK: CANVAS.title}
    file, source = session.upload, scene.source
    if file or scene.data == UPLOAD:
        titles[UPLOAD] = f"Your file: {file.name}" if file else "Your file"
    about = source.about if source else "The table from the Your data page."
    controls.pick(session, "data", "Data", titles, about)
    with (fold := controls.fold("Size, noise and bad labels")):
        if fold.open:
            _making(session, page, ignored)


def _making(session: Session, page: Page, ignored: set[str]) -> None:
    """Shows the controls for the data's rows, noise, seed and bad labels."""
    if isinstance(session.scene.source, Generated):
        help = "Fresh rows from the same source are held out for testing."
        controls.slider(session, "rows", "Training rows", help, disabled="rows" in ignored)
        help = "As a multiple of this data set's usual noise."
        controls.slider(session, "noise", "Noise", help, disabled="noise" in ignored)
    else:
        options = {None: "Automatic", True: "30% of the rows", False: "None"}
        help = "They show when to stop. Your own points, and an upload of under 50 rows, have none."
        controls.pick(
            session, "holdout", "Held-out rows", options, help, disabled="holdout" in ignored
        )
    help = "Seeds the data, the split, the bad labels and the subsamples."
    controls.whole(session, "seed", "Seed", 0, MOST_SEED, help, disabled="seed" in ignored)
    help = "The share of training labels to spoil. Held-out rows are scored on clean labels."
    controls.slider(session, "bad", "Bad labels", help, disabled="bad" in ignored)
    if "kind" not in page.shows:
        corruption(session, disabled="kind" in ignored)


def corruption(session: Session, disabled: bool = False) -> None:
    """Shows the controls for the kind of bad label and, where it has one, its size."""
    scene = session.scene
    kinds = scene.task.corruptions
    labels = {name: kind.label for name, kind in kinds.items()}
    controls.pick(
        session,
        "kind",
        f"Kind of {scene.task.bad_label}",
        labels,
        "How a bad label is made.",
        disabled=disabled,
    )
    help = "A factor when multiplying, and otherwise a number of the target's standard deviations."
    if sized := [name for name, kind in kinds.items() if "size" in kind.phrase]:
        controls.slider(
            session, "size", "Outlier size", help, disabled=disabled or scene.kind not in sized
        )


def _model(session: Session, page: Page, ignored: set[str]) -> None:
    """A loss's own setting shows only while that loss is in use."""
    scene = session.scene
    in_use = {loss for field in page.losses for loss in several(controls.value_of(session, field))}
    unused = {n for name, loss in LOSSES.items() if name not in in_use for n in loss.takes}
    hidden = {*page.shows, *(name for name in MODEL_FIELDS if CHOICES[name].sets in unused)}
    hidden |= {FORMULA} - in_use
    hidden |= set() if any(loss.uses_delta for loss in scene.task.losses.values()) else {"delta"}
    hidden |= set() if scene.task.takes_line_search else {"line_search"}
    fits = filter(None, (scene.settings(), scene.rival_settings()))
    if "loss" not in ignored and not any(each.make_loss().uses_delta for each in fits):
        ignored = ignored | {"delta"}

    for name in IN_VIEW:
        if name not in hidden:
            setting(session, name, disabled=name in ignored)
    with (fold := controls.fold("More model settings")):
        for name in MODEL_FIELDS if fold.open else ():
            if name not in (*IN_VIEW, *hidden):
                setting(session, name, disabled=name in ignored)
        icon = ":material/restart_alt:"
        st.button("Reset all settings", on_click=session.start_over, type="tertiary", icon=icon)


def setting(session: Session, name: str, disabled: bool = False) -> None:
    """The control for a field of either model. Unless it is named here, that is a slider."""
    scene, field = session.scene, name.removeprefix(RIVAL_PREFIX)
    about = ABOUT[CHOICES[field].sets]
    of_model = "" if field == name else " of B"
    label, counts = about.label + of_model, {4, 16, 64, 255, scene.bins, scene.rival.get("bins", 0)}
    bins = {count: f"{count} bins" for count in sorted(counts - {0})}
    lists: dict[str, dict[Any, str]] = {"loss": loss_labels(scene), "bins": bins | {0: "Exact"}}
    lists["line_search"] = {"auto": "Auto", True: "Line search", False: "Newton's step"}
    if field == FORMULA:
        help = "In `r`, the residual, and `delta`. Try `abs(r)**1.5` or `log(1 + (r/delta)**2)`."
        controls.typed(session, name, f"Formula{of_model}", help, max_chars=300)
        controls.equations(read_formula(controls.value_of(session, name)))
    elif options := lists.get(field):
        controls.pick(session, name, label, options, about.help, disabled=disabled)
    elif options := {"engine": ENGINES, "init": STARTS}.get(field):
        controls.switch(session, name, label, options, about.help, disabled=disabled)
    else:
        steps = ["auto", *delta_steps(session, FINE_LEADS)] if field == "delta" else []
        controls.slider(session, name, label, about.help, steps, disabled=disabled)


def loss_labels(scene: Scene) -> dict[str, str]:
    """The label to show for each loss that the scene offers, by the loss's name."""
    own = {FORMULA: "Type a formula…"}
    return {loss: own.get(loss) or wording.loss_label(loss) for loss in scene.loss_choices}


def delta_steps(session: Session, leads: tuple[float, ...] = (1, 2, 5)) -> list[float]:
    """Round numbers from about a hundredth of the target's spread to thirty times it."""
    size = 1.0
    with suppress(InputError):  # the page itself says what is wrong with the data
        target = results.clean_data(session).target
        scale = robust_scale(target - median(target, UNWEIGHTED), UNWEIGHTED)
        size = scale or float(target.std()) or 1.0
    power = round(math.log10(size))
    steps = [float(f"{lead}e{p}") for p in range(power - 3, power + 3) for lead in leads]
    return [step for step in steps if size / 120 <= step <= size * 40]
