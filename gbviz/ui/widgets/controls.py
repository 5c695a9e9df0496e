"""Widgets that show one field of the scene, and change it.

The scene owns every choice. A browser keeps a widget's last value, and sends it again, even if the
widget was hidden when the choice changed. So once anything else changes what a widget shows, a new
edition takes its place, under a new key, and what the old one sends is ignored.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from gbviz.core.losses import Loss
from gbviz.data.reading.options import without_flags
from gbviz.scenes import link
from gbviz.scenes.scene import CHOICES, RIVAL_PREFIX
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import assets

NO_LABEL: dict[str, Any] = {"label_visibility": "collapsed"}
DOWNLOAD: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
_NOTHING = "\0none"  # Streamlit takes None among the options for "no selection"
Then = Callable[[], None] | None  # what follows from a visitor's choice


def key_of(session: Session, name: str, shown: object) -> str:
    """A widget's key, which changes when the app changes its value, so that it is redrawn."""
    return f"{name} {number}" if (number := session.edition(name, shown)) else name


def bound(
    session: Session, name: str, shown: object, accept: Callable[[Any], object]
) -> dict[str, Any]:
    """The arguments that tie a widget to the scene."""
    key, number = key_of(session, name, shown), session.editions[name].number
    changed = partial(session.take, name, number, lambda: accept(session.widget_value(key)))
    return {"key": key, "on_change": changed}


def _one_of(
    session: Session, name: str, labels: Mapping[Any, str], value: Any, then: Then = None
) -> dict[str, Any]:
    """The browser knows an option by its label, so that is part of what is shown."""

    def accept(picked: Any) -> object:
        if picked in labels:  # or it comes from a list that has changed since
            session.choose(**{name: None if picked == _NOTHING else picked})
            if then:
                then()
        return picked, labels.get(picked)

    return bound(session, name, (value, labels[value]), accept) | {
        "format_func": labels.__getitem__
    }


def _plain(session: Session, name: str, value: Any) -> dict[str, Any]:
    """The widget arguments that store whatever is entered in the scene's field of this name."""

    def accept(given: Any) -> object:
        session.choose(**{name: given})
        return given

    return bound(session, name, value, accept)


def value_of(session: Session, name: str) -> Any:
    """The current value of a scene's field, or of a setting of the compared model."""
    scene, field = session.scene, name.removeprefix(RIVAL_PREFIX)
    own = getattr(scene, field)
    return own if field == name else scene.rival.get(field, own)


def slider(
    session: Session,
    name: str,
    label: str,
    help: str,
    steps: Iterable[Any] = (),
    value: Any = None,
    **style: Any,
) -> None:
    """Over the field's steps, or others. A link's value joins them if it lies between."""
    value = value_of(session, name) if value is None else value
    choice = CHOICES[name.removeprefix(RIVAL_PREFIX)]
    steps = {*(steps or choice.offered()), value}
    options = sorted(steps, key=lambda step: -1 if isinstance(step, str) else step)
    if len(options) < 2:
        return
    show = choice.show.format
    labels = {each: each if isinstance(each, str) else show(each) for each in options}
    if len(set(labels.values())) < len(labels):
        labels[value] = repr(value)
    style |= {"label": label, "help": help, "steps": [*labels.items()], "at": options.index(value)}
    style |= {"name": name, "edition": session.edition(name, value)}
    assets.component("slider")(key=name, data=style | {"in_flight": session.in_flight})


def relay() -> None:
    """Carries the sliders' reports. They run the fragment that this is in, wherever they are."""
    assets.component("relay")(key="relay", on_reports_change=lambda: None)


def hear_sliders(session: Session) -> None:
    """Takes their new reports. A callback would not do: a click could cut it short for good."""

    def accept(name: str, given: object) -> object:
        session.choose(**link.read({name: str(given)})[0])
        return given

    for report in (session.widget_value("relay") or {}).get("reports") or ():
        if report["number"] > session.heard:
            name = report["name"]
            session.take(name, report["edition"], partial(accept, name, report["value"]))
            session.heard, session.is_dragging = report["number"], report["passing"]


def pick(
    session: Session,
    name: str,
    label: str,
    options: Mapping[Any, str],
    help: str,
    *,
    value: Any = None,
    then: Then = None,
    **style: Any,
) -> None:
    """Shows a select box that sets one field of the scene."""
    labels = {_NOTHING if option is None else option: text for option, text in options.items()}
    value, keys = value_of(session, name) if value is None else value, list(labels)
    index = keys.index(value) if value in labels else 0
    st.selectbox(
        label, keys, index, help=help, **_one_of(session, name, labels, keys[index], then), **style
    )


def switch(
    session: Session,
    name: str,
    label: str,
    options: Mapping[Any, str],
    help: str | None = None,
    **style: Any,
) -> None:
    """Shows a row of buttons, of which one is always selected, that sets one field of the scene."""
    value = value_of(session, name) if value_of(session, name) in options else next(iter(options))
    style |= _one_of(session, name, options, value)
    st.segmented_control(label, list(options), default=value, required=True, help=help, **style)


def several(
    session: Session,
    name: str,
    label: str,
    options: Mapping[Any, str],
    help: str,
    values: list[Any] | None = None,
    choose: Callable[[tuple[Any, ...]], None] | None = None,
    **style: Any,
) -> None:
    """By default it shows the field of its name, and sets that."""

    def accept(picked: list[Any]) -> object:
        known = tuple(each for each in picked if each in options)
        (choose or (lambda chosen: session.choose(**{name: chosen})))(known)
        return [(each, options.get(each)) for each in picked]

    values = (
        [each for each in value_of(session, name) if each in options] if values is None else values
    )
    style |= bound(session, name, [(each, options[each]) for each in values], accept)
    st.multiselect(label, list(options), values, options.__getitem__, help=help, **style)


def toggle(session: Session, name: str, label: str, help: str, **style: Any) -> None:
    """Shows an on/off toggle that sets one field of the scene."""
    st.toggle(
        label,
        value_of(session, name),
        help=help,
        **_plain(session, name, value_of(session, name)),
        **style,
    )


def whole(
    session: Session, name: str, label: str, low: int, high: int, help: str, **style: Any
) -> None:
    """Shows a box for a whole number from `low` to `high` that sets one field of the scene."""
    value = value_of(session, name)
    value = default = None if value is None else min(max(value, low), high)
    style |= _plain(session, name, value)
    if "placeholder" in style:  # to be emptied it needs an empty default, so send it on every run
        default = None
        session.set_widget_value(style["key"], value)
    st.number_input(label, low, high, default, step=1, help=help, **style)


def typed(session: Session, name: str, label: str, help: str, **style: Any) -> None:
    """Text that a link could not hold stays in the box with the reason, and changes nothing."""
    parse, value = CHOICES[name.removeprefix(RIVAL_PREFIX)].parse, value_of(session, name)

    def accept(given: str) -> object:
        with suppress(ValueError):
            session.choose(**{name: parse(given)})
        return value_of(session, name)

    given = st.text_input(label, value, help=help, **bound(session, name, value, accept), **style)
    try:
        parse(given)
    except ValueError as error:
        refuse(error)


def fold(label: str, kind: Callable[..., Any] = st.expander, **style: Any) -> Any:
    """An expander or a popover that says whether it is `open`. Unseen controls slow every refit."""
    return kind(label, key=f"fold {label}", on_change="rerun", **style)


def refuse(reason: object) -> None:
    """Shows an error message, without any mention of command-line flags."""
    st.error(text(without_flags(str(reason))), icon=":material/error:")


def equations(loss: Loss) -> None:
    """Shows a loss's formula and its derivative, typeset."""
    st.latex(rf"\begin{{aligned}}L &= {loss.latex}\\ L' &= {loss.derivative_latex}\end{{aligned}}")


def snippet(name: str, code: str) -> None:
    """Python with a button to copy it. Streamlit's own goes with `disableDataExport`."""
    with st.container(gap=None):
        assets.component("copy")(key=f"copy-{name}")
        st.code(code, language="python")


def text(words: object) -> str:
    """Users' words for Streamlit's Markdown, in which they would become links, emoji or TeX."""
    # Streamlit finds emoji, arrows and addresses after it has undone the escapes, so a
    # word joiner, which takes no room, also follows each mark that could begin one.
    escaped = (
        f"\\{mark}" + ("\u2060" if mark in ":@-<>=~" else "")
        if mark.isascii() and not mark.isalnum() and mark.isprintable() and mark != " "
        else mark
        for mark in " ".join(str(words).split())
    )
    return "".join(escaped).replace("www\\.", "www\u2060\\.")


def show_warnings(*messages: str) -> None:
    """Shows each distinct message as a warning."""
    for message in dict.fromkeys(messages):
        st.warning(text(message), icon=":material/warning:")
