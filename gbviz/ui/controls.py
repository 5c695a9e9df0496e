"""Widgets that show one field of the scene, and change it.

Each gets its value as its default too. Streamlit sends a value from the session state only once,
and a widget whose script loads after the next run has missed it.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from gbviz.core.losses import Loss
from gbviz.scenes.scene import CHOICES, RIVAL_PREFIX
from gbviz.ui import state

NO_LABEL: dict[str, Any] = {"label_visibility": "collapsed"}
DOWNLOAD: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
_NOTHING = "\0none"  # Streamlit takes None among the options for "no selection"


def bound(name: str, value: Any, convert: Callable[[Any], Any] = lambda v: v) -> dict[str, Any]:
    """The arguments that tie a widget to a field."""
    session = st.session_state
    # Only on a real change, or a slider would jump back under the hand that drags it.
    if name not in session or session[name] != value:
        session[name] = value
    return {"key": name, "on_change": lambda: state.choose(**{name: convert(session[name])})}


def value_of(name: str) -> Any:
    scene = state.scene()
    if name.startswith(RIVAL_PREFIX):
        return scene.rival.get(name.removeprefix(RIVAL_PREFIX))
    return getattr(scene, name)


def ladder(
    name: str, label: str, help: str, steps: Iterable[Any] = (), value: Any = None, **style: Any
) -> None:
    """A slider over the field's steps, or others. A link's value joins them if it lies between."""
    value = value_of(name) if value is None else value
    steps = {*(steps or CHOICES[name].offered()), value}
    options = sorted(steps, key=lambda step: -1 if isinstance(step, str) else step)
    if len(options) > 1:
        show = CHOICES[name].show.format
        labels = {each: each if isinstance(each, str) else show(each) for each in options}
        if len(set(labels.values())) < len(labels):
            labels[value] = repr(value)
        style |= bound(name, value)
        st.select_slider(label, options, value, labels.__getitem__, help=help, **style)


def pick(
    name: str, label: str, options: Mapping[Any, str], help: str, *, value: Any = None, **style: Any
) -> None:
    labels = {_NOTHING if option is None else option: text for option, text in options.items()}
    value = value_of(name) if value is None else value
    keys = list(labels)
    index = keys.index(value) if value in labels else 0
    tie = bound(name, keys[index], convert=lambda picked: None if picked == _NOTHING else picked)
    st.selectbox(label, keys, index, labels.__getitem__, help=help, **tie, **style)


def switch(
    name: str, label: str, options: Mapping[Any, str], help: str | None = None, **style: Any
) -> None:
    value = value_of(name) if value_of(name) in options else next(iter(options))
    style |= bound(name, value) | {"format_func": options.__getitem__, "help": help}
    st.segmented_control(label, list(options), default=value, required=True, **style)


def several(name: str, label: str, options: Mapping[Any, str], help: str, **style: Any) -> None:
    values = [each for each in value_of(name) if each in options]
    tie = bound(name, values, convert=tuple)
    st.multiselect(label, list(options), values, options.__getitem__, help=help, **tie, **style)


def toggle(name: str, label: str, help: str, **style: Any) -> None:
    st.toggle(label, value_of(name), help=help, **bound(name, value_of(name)), **style)


def whole(name: str, label: str, low: int, high: int, help: str, **style: Any) -> None:
    value = value_of(name)
    value = default = None if value is None else min(max(value, low), high)
    if "placeholder" in style:  # to be emptied it needs an empty default, so send it on every run
        default, st.session_state[name] = None, value
    st.number_input(label, low, high, default, step=1, help=help, **bound(name, value), **style)


def typed(name: str, label: str, help: str, **style: Any) -> None:
    """Text that a link could not hold stays in the box with the reason, and changes nothing."""
    value, refusal = value_of(name), f"{name} refusal"

    def accept() -> None:
        try:
            state.choose(**{name: CHOICES[name].parse(st.session_state[name])})
            st.session_state.pop(refusal, None)
        except ValueError as error:
            st.session_state[refusal] = value, str(error)

    kept, reason = st.session_state.get(refusal, (None, ""))
    is_refused = name in st.session_state and kept == value
    if not is_refused and st.session_state.get(name) != value:
        st.session_state[name] = value
    st.text_input(label, st.session_state[name], key=name, on_change=accept, help=help, **style)
    if is_refused:
        st.error(text(reason))


def equations(loss: Loss) -> None:
    st.latex(rf"\begin{{aligned}}L &= {loss.latex}\\ L' &= {loss.derivative_latex}\end{{aligned}}")


def text(words: object) -> str:
    """Users' words for Streamlit's Markdown, in which they would become links, emoji or TeX."""
    # Streamlit finds emoji, arrows and addresses after it has undone the escapes, so a
    # word joiner, which takes no room, also follows each mark that could begin one.
    escaped = (
        f"\\{mark}" + "\u2060" * (mark in ":@-<>=~")
        if mark.isascii() and not mark.isalnum() and mark.isprintable() and mark != " "
        else mark
        for mark in " ".join(str(words).split())
    )
    return "".join(escaped).replace("www\\.", "www\u2060\\.")
