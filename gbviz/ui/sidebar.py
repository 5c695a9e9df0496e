"""The controls that all pages share: the lessons, the data and the model."""

import math
from contextlib import suppress

import streamlit as st

from gbviz.core.formula import read_formula
from gbviz.core.weights import UNWEIGHTED, median, spread
from gbviz.data.builtin import BUILT_IN, Generated
from gbviz.errors import InputError
from gbviz.scenes import link
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import FORMULA, UPLOAD, Scene
from gbviz.studies import wording
from gbviz.ui import controls, state, upload, work

LOSS_LABELS = {
    loss: "Type a formula…" if loss == FORMULA else wording.loss_label(loss)
    for loss in link.LOSS_CHOICES
}
KIND_LABELS = {
    "shift": "Shift both ways",
    "shift_up": "Shift one way",
    "multiply": "Multiply by ± the size",
    "decimal": "Slipped decimal point",
    "heavy_tail": "Heavy-tailed noise",
    "cluster": "A cluster in feature space",
}
RATES = (0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1.0)
ROUNDS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000)
ROWS = (20, 30, 50, 100, 150, 200, 300, 600, 700, 1000, 2000, 5000, 10_000, 30_000, 100_000)


def show(page: str) -> None:
    """A control that has no effect on this page is greyed out."""
    scene = state.scene()
    with st.sidebar:
        _lessons()
        if page == "outliers" and scene.classic:
            st.caption(
                "The classic preset fixes the data and the model. Turn it off to change them."
            )
        else:
            _data(scene, page)
            _model(scene, page)


def _lessons() -> None:
    titles = {
        name: f"{place}. {lesson.title}" for place, (name, lesson) in enumerate(LESSONS.items(), 1)
    }
    st.menu_button(
        "Lessons",
        list(titles),
        format_func=titles.__getitem__,
        icon=":material/school:",
        width="stretch",
        key="lessons",
        on_click=lambda: state.start_over(st.session_state.lessons),
    )


def _data(scene: Scene, page: str) -> None:
    titles = {key: source.title for key, source in BUILT_IN.items()}
    file, source = upload.current(), BUILT_IN.get(scene.data)
    if file or scene.data == UPLOAD:
        titles[UPLOAD] = f"Your file: {file.name}" if file else "Your file"
    about = source.about if source else "The table from the Your data page."
    controls.pick("data", "Data", titles, about)
    with st.expander("Size, noise and bad labels"):
        if isinstance(source, Generated):
            rows = [each for each in ROWS if each <= host_limits().generated_rows]
            help = "Fresh rows from the same source are held out for testing."
            controls.ladder("rows", "Training rows", rows, help)
            noises = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0)
            help = "As a multiple of this data set's usual noise."
            controls.ladder("noise", "Noise", noises, help)
        help = "Seeds the data, the split, the bad labels and the subsamples."
        controls.whole("seed", "Seed", 0, link.MOST_SEED, help)
        shares = (0.0, 1.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 40.0, 45.0)
        help = "The share of training labels to spoil. Held-out rows are scored on clean labels."
        is_unused = page == "outliers" or (page == "data" and scene.data == UPLOAD)
        controls.ladder("bad", "Bad labels", shares, help, show="{:g}%".format, disabled=is_unused)
        if page != "outliers":
            corruption(scene, disabled=is_unused)


def corruption(scene: Scene, disabled: bool = False) -> None:
    controls.pick(
        "kind", "Kind of outlier", KIND_LABELS, "How a bad label is made.", disabled=disabled
    )
    sizes = (1.0, 2.0, 3.0, 5.0, 7.0, 10.0, 15.0, 20.0, 50.0, 100.0)
    help = "A factor when multiplying, and otherwise a number of the target's standard deviations."
    controls.ladder(
        "size", "Outlier size", sizes, help, disabled=disabled or scene.kind == "decimal"
    )


def _model(scene: Scene, page: str) -> None:
    limits = host_limits()
    picks_its_loss = page in ("outliers", "bagging", "data")
    help = "What a miss costs. All but squared error resist outliers."
    controls.pick("loss", "Loss", LOSS_LABELS, help, disabled=picks_its_loss)
    in_use = (
        scene.losses
        if page == "outliers"
        else ()
        if picks_its_loss
        else (scene.loss, scene.rival.get("loss"))
    )
    if FORMULA in in_use:
        _formula(scene)
    if "quantile" in in_use:
        levels = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95)
        controls.ladder("q", "Quantile", levels, "The share of rows that should lie below the fit.")
    fits = [scene.settings(), scene.rival_settings()]
    has_delta = any(each and each.make_loss().uses_delta for each in fits)
    if page != "losses":
        delta(scene, disabled=page == "bagging" or (page == "rounds" and not has_delta))

    rounds = [each for each in ROUNDS if each <= limits.rounds]
    controls.ladder("rounds", "Rounds", rounds, "How many trees to add.", disabled=page == "data")
    controls.ladder("rate", "Learning rate", RATES, "The share of each tree that is added.")
    depths = range(1, limits.depth + 1)
    controls.ladder("depth", "Tree depth", depths, "Depth 1 is one split, a stump.")

    with st.expander("More model settings"):
        help = "The booster written from scratch, or real XGBoost."
        controls.switch(
            "engine", "Engine", wording.ENGINE_NAMES, help, disabled=page in ("outliers", "bagging")
        )
        help = "Small leaves follow single rows, outliers included."
        controls.ladder("leaf", "Fewest rows in a leaf", (1, 2, 3, 5, 10, 20, 50, 100), help)
        is_unused = page == "data"
        help = "Each tree sees this share of the rows, drawn afresh."
        shares = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0)
        controls.ladder(
            "subsample",
            "Rows for each tree",
            shares,
            help,
            show="{:.0%}".format,
            disabled=is_unused,
        )
        bins = {count: f"{count} bins" for count in sorted({4, 16, 64, 255, scene.bins} - {0})}
        help = "Splits are tried between bins of about equal size, or between all distinct values."
        controls.pick("bins", "Splits", bins | {0: "Exact"}, help, disabled=is_unused)
        starts = {"constant": "Constant", "linear": "Straight line"}
        controls.switch(
            "init", "Starting model", starts, "The prediction at round 0.", disabled=is_unused
        )
        st.button(
            "Reset all settings",
            on_click=state.start_over,
            type="tertiary",
            icon=":material/restart_alt:",
        )


def _formula(scene: Scene) -> None:
    help = "In `r`, the residual, and `delta`. Try `abs(r)**1.5` or `log(1 + (r/delta)**2)`."
    controls.typed("formula", "Formula", link.formula, help, max_chars=300)
    loss = read_formula(scene.formula)
    controls.equations(loss.latex, loss.derivative_latex)


def delta(scene: Scene, disabled: bool = False) -> None:
    help = (
        "In the target's units: a robust loss discounts residuals beyond δ, so a smaller δ "
        "resists more. Auto sets it from the data."
    )
    steps = ["auto", *delta_steps(scene)]
    controls.ladder(
        "delta", "δ", steps, help, show=lambda v: v if v == "auto" else f"{v:g}", disabled=disabled
    )


def delta_steps(scene: Scene) -> list[float]:
    """Round numbers from about a hundredth of the target's spread to thirty times it."""
    size = 1.0
    with suppress(InputError):  # the page itself says what is wrong with the data
        target = work.clean_data(scene).target
        size = spread(target - median(target, UNWEIGHTED), UNWEIGHTED) or float(target.std()) or 1.0
    power = round(math.log10(size))
    steps = [float(f"{digit}e{p}") for p in range(power - 3, power + 3) for digit in (1, 2, 5)]
    return [step for step in steps if size / 120 <= step <= size * 40]
