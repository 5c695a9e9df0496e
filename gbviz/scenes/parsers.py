"""Reading one value of a link. A parser raises ValueError with what it wanted."""

import math
import re
import sys
from collections.abc import Callable, Collection
from typing import Any

from gbviz.core.formula import read_formula
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits

Parser = Callable[[str], Any]


def between(low: float, high: float | str, kind: type = float) -> Parser:
    """Returns a parser of a number from `low` to `high`, which may name a host's limit."""

    def parse(text: str) -> Any:
        most = _limit(high)
        try:
            value = kind(text)
        except ValueError:
            value = math.nan
        if not low <= value <= most:
            what = "a whole number" if kind is int else "a number"
            raise ValueError(f"it must be {what} from {low:g} to {most:g}")
        return value

    return parse


def whole(low: int, high: int | str) -> Parser:
    """Returns a parser of a whole number from `low` to `high`."""
    return between(low, high, int)


def one_of(options: Collection[str]) -> Parser:
    """Returns a parser that accepts only these words."""

    def parse(text: str) -> str:
        if text not in options:
            raise ValueError(f"it must be one of {', '.join(options)}")
        return text

    return parse


def list_of(item: Parser, most: int | str, *, distinct: bool = True) -> Parser:
    """Returns a parser of at most `most` items that are separated by commas."""

    def parse(text: str) -> tuple[Any, ...]:
        parts = text.split(",") if text else []
        if len(parts) > (limit := _limit(most)):
            raise ValueError(f"it may have at most {limit} entries")
        values = tuple(map(item, parts))
        return tuple(dict.fromkeys(values)) if distinct else values

    return parse


def some_of(options: Collection[str]) -> Parser:
    """Returns a parser of a list of these words, separated by commas."""
    return list_of(one_of(options), len(options))


def pair_of(first: Parser, second: Parser) -> Parser:
    """Returns a parser of two values that are separated by a colon."""
    return lambda text: (first(text.partition(":")[0]), second(text.partition(":")[2]))


def point(number: Parser) -> Parser:
    """Returns a parser of a point added by hand: one or two features and a target, as 1:2."""
    return lambda text: (
        tuple(map(number, text.split(":")))
        if text.count(":") == 2
        else pair_of(number, number)(text)
    )


def or_word(word: str, value: Any, otherwise: Parser) -> Parser:
    """Returns a parser that gives `value` for `word`, and leaves other text to `otherwise`."""
    return lambda text: value if text == word else otherwise(text)


def like(pattern: str) -> Parser:
    """Returns a parser that accepts only text that matches a regular expression."""

    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError("it is not as gbviz writes it")
        return text

    return parse


part_of_chart = like(r"[a-z]{1,20}\.[a-z0-9-]{1,60}")
missing_value = like(r"([0-9]{1,4}:)?[^:]{1,200}")  # maybe a column, then percent-encoded text


def axis_range(text: str) -> tuple[str, float, float]:
    """Parses a zoom, written as chart.axis:low:high."""
    name, _, ends = text.partition(":")
    finite = between(-sys.float_info.max, sys.float_info.max)
    return part_of_chart(name), *pair_of(finite, finite)(ends)


def flag(text: str) -> bool:
    """Parses "0" as False and "1" as True."""
    return bool(one_of(("0", "1"))(text) == "1")


def formula_text(text: str) -> str:
    """Returns the text of a loss formula, once it is known to be a valid loss."""
    return read_formula(text).name


def parse_rounds(text: str) -> list[range]:
    """Parses a list of rounds such as "1-4, 18-20, 50" into ranges."""
    ranges = []
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split():
        if not (match := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part)):
            raise InputError(f"{part!r} is not a round or a range. Write them like 1-4, 18-20, 50.")
        low, high = sorted((int(match[1]), int(match[2] or match[1])))
        ranges.append(range(low, high + 1))
    return ranges


def rounds_text(text: str) -> str:
    """Returns the text of a list of rounds, once it is known to be valid."""
    if len(text) > 80:
        raise ValueError("it is too long")
    parse_rounds(text)
    return text


def _limit(given: float | str) -> float:
    """Returns a bound that is given as a number, or as the name of one of the host's limits."""
    return getattr(host_limits(), given) if isinstance(given, str) else given
