"""A scene as URL parameters, and back. Released names and values must keep their meaning."""

from collections.abc import Mapping
from typing import Any

from gbviz.scenes.parsers import or_word
from gbviz.scenes.scene import CHOICES, LAST, MODEL_FIELDS, RIVAL_PREFIX

NONE = "none"  # undoes a lesson's choice where the default is to have none
_FIELDS = {name.removesuffix("_"): name for name in CHOICES}
PARSERS = {name: CHOICES[field].parse for name, field in _FIELDS.items()} | {
    RIVAL_PREFIX + name: or_word(NONE, None, CHOICES[name].parse) for name in MODEL_FIELDS
}


def read(parameters: Mapping[str, str]) -> tuple[dict[str, Any], list[str]]:
    """Parses a link's parameters into choices, with a notice for each bad value.

    Unknown names are ignored.
    """
    chosen, notices = {}, []
    for name, text in parameters.items():
        try:
            if name in PARSERS:
                chosen[_FIELDS.get(name, name)] = PARSERS[name](text)
        except ValueError as error:
            shown = text if len(text) <= 40 else f"{text[:40]}…"
            reason = str(error).rstrip(".")
            notices.append(f"The link's {name}={shown} was replaced by its default: {reason}.")
    return chosen, notices


def write(chosen: Mapping[str, Any]) -> dict[str, str]:
    """Returns the URL parameters that stand for these choices."""
    return {name.removesuffix("_"): _parameter_text(value) for name, value in chosen.items()}


def _parameter_text(value: Any, separator: str = ",") -> str:
    """Returns a value as a link writes it. Lists are joined by commas, and pairs by colons."""
    if isinstance(value, tuple):
        return separator.join(_parameter_text(item, ":") for item in value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if value == LAST:
        return "last"
    return NONE if value is None else str(int(value) if isinstance(value, bool) else value)
