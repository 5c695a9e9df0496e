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
from gbviz.errors import InputError
from gbviz.models.parameters import ABOUT, ENGINES, STARTS
from gbviz.scenes.scene import (
    CHOICES,
    FORMULA,
    MODEL_FIELDS,
    MOST_SEED,
    UPLOAD,
    Scene,
)
from gbviz.studies import wording
from gbviz.ui import controls, model_file, state, upload, work
from gbviz.ui.pages import Page

IN_VIEW = ("loss", "formula", "q", "power", "delta", "rounds", "rate", "depth")  # others fold away
FINE_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)  # of a slider's steps, in each power of ten


def show(page: Page) -> None:
    scene = state.scene()
    ignored = {*page.ignores, *page.ignores_for_uploads * (scene.data == UPLOAD)}
    with st.sidebar:
        learn = st.session_state.learn_page
        st.page_link(learn, label="New to boosting? Start here", icon=":material/school:")
        if page.preset and getattr(scene, page.preset):
            fixed = "preset fixes the data and the model. Turn it off to change them."
            st.caption(f"The {page.preset} {fixed}")
        elif page.watches and (file := model_file.current(scene)):
            _data(scene, page, {"bad", "kind", "seed"})
            st.caption(f"{controls.text(file.name)} is shown as it is, so its settings are fixed.")
            model_file.remove_button(file)
        else:
            _data(scene, page, ignored)
            _model(scene, page, ignored)


def _data(scene: Scene, page: Page, ignored: set[str]) -> None:
    titles = {key: source.title for key, source in BUILT_IN.items()}
    file, source = upload.current(), BUILT_IN.get(scene.data)
    if file or scene.data == UPLOAD:
        titles[UPLOAD] = f"Your file: {file.name}" if file else "Your file"
    about = source.about if source else "The table from the Your data page."
    controls.pick("data", "Data", titles, about)
    with (fold := controls.fold("Size, noise and bad labels")):
        if fold.open:
            _making(scene, page, ignored)


def _making(scene: Scene, page: Page, ignored: set[str]) -> None:
    if isinstance(BUILT_IN.get(scene.data), Generated):
        help = "Fresh rows from the same source are held out for testing."
        controls.ladder("rows", "Training rows", help)
        controls.ladder("noise", "Noise", "As a multiple of this data set's usual noise.")
    help = "Seeds the data, the split, the bad labels and the subsamples."
    controls.whole("seed", "Seed", 0, MOST_SEED, help, disabled="seed" in ignored)
    help = "The share of training labels to spoil. Held-out rows are scored on clean labels."
    controls.ladder("bad", "Bad labels", help, disabled="bad" in ignored)
    if "kind" not in page.shows:
        corruption(scene, disabled="kind" in ignored)


def corruption(scene: Scene, disabled: bool = False) -> None:
    kinds = scene.task.corruptions
    labels = {name: kind.label for name, kind in kinds.items()}
    controls.pick(
        "kind",
        f"Kind of {scene.task.bad_label}",
        labels,
        "How a bad label is made.",
        disabled=disabled,
    )
    help = "A factor when multiplying, and otherwise a number of the target's standard deviations."
    if sized := [name for name, kind in kinds.items() if "size" in kind.phrase]:
        controls.ladder("size", "Outlier size", help, disabled=disabled or scene.kind not in sized)


def _model(scene: Scene, page: Page, ignored: set[str]) -> None:
    """A loss's own setting shows only while that loss is in use."""
    in_use = {loss for field in page.losses for loss in several(controls.value_of(field))}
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
            setting(scene, name, disabled=name in ignored)
    with (fold := controls.fold("More model settings")):
        for name in MODEL_FIELDS if fold.open else ():
            if name not in (*IN_VIEW, *hidden):
                setting(scene, name, disabled=name in ignored)
        icon = ":material/restart_alt:"
        st.button("Reset all settings", on_click=state.start_over, type="tertiary", icon=icon)


def setting(scene: Scene, name: str, disabled: bool = False) -> None:
    """The control for a field of the model. Unless it is named here, that is a slider."""
    about = ABOUT[CHOICES[name].sets]
    bins = {count: f"{count} bins" for count in sorted({4, 16, 64, 255, scene.bins} - {0})}
    lists: dict[str, dict[Any, str]] = {"loss": loss_labels(scene), "bins": bins | {0: "Exact"}}
    lists["line_search"] = {"auto": "Auto", True: "Line search", False: "Newton's step"}
    if name == FORMULA:
        help = "In `r`, the residual, and `delta`. Try `abs(r)**1.5` or `log(1 + (r/delta)**2)`."
        controls.typed(name, "Formula", help, max_chars=300)
        controls.equations(read_formula(scene.formula))
    elif options := lists.get(name):
        controls.pick(name, about.label, options, about.help, disabled=disabled)
    elif options := {"engine": ENGINES, "init": STARTS}.get(name):
        controls.switch(name, about.label, options, about.help, disabled=disabled)
    else:
        steps = ["auto", *delta_steps(scene, FINE_LEADS)] if name == "delta" else []
        controls.ladder(name, about.label, about.help, steps, disabled=disabled)


def loss_labels(scene: Scene) -> dict[str, str]:
    own = {FORMULA: "Type a formula…"}
    return {loss: own.get(loss) or wording.loss_label(loss) for loss in scene.loss_choices}


def delta_steps(scene: Scene, leads: tuple[float, ...] = (1, 2, 5)) -> list[float]:
    """Round numbers from about a hundredth of the target's spread to thirty times it."""
    size = 1.0
    with suppress(InputError):  # the page itself says what is wrong with the data
        target = work.clean_data(scene).target
        size = (
            robust_scale(target - median(target, UNWEIGHTED), UNWEIGHTED)
            or float(target.std())
            or 1.0
        )
    power = round(math.log10(size))
    steps = [float(f"{lead}e{p}") for p in range(power - 3, power + 3) for lead in leads]
    return [step for step in steps if size / 120 <= step <= size * 40]
