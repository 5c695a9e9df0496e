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
from gbviz.ui import assets, state

NO_LABEL: dict[str, Any] = {"label_visibility": "collapsed"}
DOWNLOAD: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"}
_NOTHING = "\0none"  # Streamlit takes None among the options for "no selection"
Then = Callable[[], None] | None  # what follows from a visitor's choice


def edition(name: str, shown: object) -> int:
    """How often what a widget shows has been changed by anything but that widget."""
    number, before = st.session_state.editions.get(name, (0, shown))
    st.session_state.editions[name] = number + (before != shown), shown
    return int(st.session_state.editions[name][0])


def take(name: str, number: int, accept: Callable[[], object]) -> None:
    """Heeds a widget if it is the latest edition. `accept` returns what it shows from now on."""
    if (editions := st.session_state.editions)[name][0] == number:
        editions[name] = number, accept()


def key_of(name: str, shown: object) -> str:
    return f"{name} {number}" if (number := edition(name, shown)) else name


def bound(name: str, shown: object, accept: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that tie a widget to the scene."""
    key, session = key_of(name, shown), st.session_state
    changed = partial(take, name, session.editions[name][0], lambda: accept(session[key]))
    return {"key": key, "on_change": changed}


def _one_of(name: str, labels: Mapping[Any, str], value: Any, then: Then = None) -> dict[str, Any]:
    """The browser knows an option by its label, so that is part of what is shown."""

    def accept(picked: Any) -> object:
        if picked in labels:  # or it comes from a list that has changed since
            state.choose(**{name: None if picked == _NOTHING else picked})
            if then:
                then()
        return picked, labels.get(picked)

    return bound(name, (value, labels[value]), accept) | {"format_func": labels.__getitem__}


def _plain(name: str, value: Any) -> dict[str, Any]:
    def accept(given: Any) -> object:
        state.choose(**{name: given})
        return given

    return bound(name, value, accept)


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
    if len(options) < 2:
        return
    show, session = CHOICES[name].show.format, st.session_state
    labels = {each: each if isinstance(each, str) else show(each) for each in options}
    if len(set(labels.values())) < len(labels):
        labels[value] = repr(value)

    def accept(given: object) -> object:
        state.choose(**link.read({name: str(given)})[0])
        return given

    def moved() -> None:
        report = session[name]["moved"]
        take(name, report["edition"], lambda: accept(report["value"]))
        session.update(dragged=report["passing"], heard=report["number"])

    is_new = name not in session.editions
    style |= {"label": label, "help": help, "steps": [*labels.items()], "at": options.index(value)}
    style |= {"edition": edition(name, value), "follows": session.follows}
    report = assets.component("slider")(key=name, data=style, on_moved_change=moved).get("moved")
    if report and report["number"] > session.get("heard", 0):
        session.heard = report["number"]
        if not is_new:  # a click that follows at once cuts a callback short, and it is not repeated
            moved()
            st.rerun()


def pick(
    name: str,
    label: str,
    options: Mapping[Any, str],
    help: str,
    *,
    value: Any = None,
    then: Then = None,
    **style: Any,
) -> None:
    labels = {_NOTHING if option is None else option: text for option, text in options.items()}
    value, keys = value_of(name) if value is None else value, list(labels)
    index = keys.index(value) if value in labels else 0
    st.selectbox(label, keys, index, help=help, **_one_of(name, labels, keys[index], then), **style)


def switch(
    name: str, label: str, options: Mapping[Any, str], help: str | None = None, **style: Any
) -> None:
    value = value_of(name) if value_of(name) in options else next(iter(options))
    style |= _one_of(name, options, value)
    st.segmented_control(label, list(options), default=value, required=True, help=help, **style)


def several(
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
        (choose or (lambda chosen: state.choose(**{name: chosen})))(known)
        return [(each, options.get(each)) for each in picked]

    values = [each for each in value_of(name) if each in options] if values is None else values
    style |= bound(name, [(each, options[each]) for each in values], accept)
    st.multiselect(label, list(options), values, options.__getitem__, help=help, **style)


def toggle(name: str, label: str, help: str, **style: Any) -> None:
    st.toggle(label, value_of(name), help=help, **_plain(name, value_of(name)), **style)


def whole(name: str, label: str, low: int, high: int, help: str, **style: Any) -> None:
    value = value_of(name)
    value = default = None if value is None else min(max(value, low), high)
    style |= _plain(name, value)
    if "placeholder" in style:  # to be emptied it needs an empty default, so send it on every run
        default, st.session_state[style["key"]] = None, value
    st.number_input(label, low, high, default, step=1, help=help, **style)


def typed(name: str, label: str, help: str, **style: Any) -> None:
    """Text that a link could not hold stays in the box with the reason, and changes nothing."""
    parse, value = CHOICES[name].parse, value_of(name)

    def accept(given: str) -> object:
        with suppress(ValueError):
            state.choose(**{name: parse(given)})
        return value_of(name)

    given = st.text_input(label, value, help=help, **bound(name, value, accept), **style)
    try:
        parse(given)
    except ValueError as error:
        refuse(error)


def fold(label: str, kind: Callable[..., Any] = st.expander, **style: Any) -> Any:
    """An expander or a popover that says whether it is `open`. Unseen controls slow every refit."""
    return kind(label, key=f"fold {label}", on_change="rerun", **style)


def refuse(reason: object) -> None:
    st.error(text(without_flags(str(reason))), icon=":material/error:")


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
