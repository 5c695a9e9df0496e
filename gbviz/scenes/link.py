"""A scene as URL parameters, and back. Released names and values must keep their meaning."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from gbviz.core.formula import read_formula
from gbviz.core.losses import LOSSES
from gbviz.data.builtin import BUILT_IN
from gbviz.data.corruption import KINDS, MOST_SHARE
from gbviz.errors import InputError
from gbviz.models.settings import ENGINES, STARTS
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.limits import HostLimits
from gbviz.scenes.scene import FORMULA, MODEL_FIELDS, RIVAL_PREFIX, UPLOAD
from gbviz.studies.folds import SPLIT_KINDS

MOST_EDITS = 100
MOST_SEED = 9_999
LARGEST = 1e100
NONE = "none"  # undoes a lesson's choice where the default is to have none
LOSS_CHOICES = (*LOSSES, FORMULA)
SEPARATORS = ("comma", "semicolon", "tab", "pipe", "space")
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "shift_jis",
    "gb18030",
    "mac_roman",
)

Parser = Callable[[str], Any]  # raises ValueError with what it wanted


@dataclass(frozen=True)
class Between:
    low: float
    high: float
    kind: type = float

    def __call__(self, text: str) -> Any:
        try:
            value = self.kind(text)
        except ValueError:
            value = math.nan
        if not self.low <= value <= self.high:
            what = "a whole number" if self.kind is int else "a number"
            raise ValueError(f"it must be {what} from {self.low:g} to {self.high:g}")
        return value


def one_of(options: Collection[str]) -> Parser:
    def parse(text: str) -> str:
        if text not in options:
            raise ValueError(f"it must be one of {', '.join(options)}")
        return text

    return parse


def list_of(item: Parser, most: int, *, distinct: bool = True) -> Parser:
    def parse(text: str) -> tuple[Any, ...]:
        parts = text.split(",") if text else []
        if len(parts) > most:
            raise ValueError(f"it may have at most {most} entries")
        values = tuple(map(item, parts))
        return tuple(dict.fromkeys(values)) if distinct else values

    return parse


def pair_of(first: Parser, second: Parser) -> Parser:
    return lambda text: (first(text.partition(":")[0]), second(text.partition(":")[2]))


def or_word(word: str, value: Any, otherwise: Parser) -> Parser:
    return lambda text: value if text == word else otherwise(text)


def flag(text: str) -> bool:
    return bool(one_of(("0", "1"))(text) == "1")


def formula(text: str) -> str:
    return read_formula(text).name


def parse_rounds(text: str, last: int) -> list[int]:
    """Reads "1-4, 18-20, 50", and leaves out what lies beyond the last round."""
    rounds: list[int] = []
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split():
        if not (match := re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part)):
            raise InputError(f"{part!r} is not a round or a range. Write them like 1-4, 18-20, 50.")
        rounds += range(int(match[1]), min(int(match[2] or match[1]), last) + 1)
    return list(dict.fromkeys(rounds))


def sheet(text: str) -> str:
    if len(text) > 80:
        raise ValueError("it is too long")
    parse_rounds(text, last=0)
    return text


def parsers(limits: HostLimits) -> dict[str, Parser]:
    def whole(low: int, high: int) -> Between:
        return Between(low, high, int)

    number, column = Between(-LARGEST, LARGEST), whole(0, limits.upload.max_columns)
    row = whole(0, limits.upload.max_rows + MOST_EDITS)
    table: dict[str, Parser] = {
        "lesson": one_of(LESSONS),
        "data": one_of((*BUILT_IN, UPLOAD)),
        "rows": whole(10, limits.generated_rows),
        "noise": Between(0, 5),
        "seed": whole(0, MOST_SEED),
        "bad": Between(0, 100 * MOST_SHARE),
        "kind": one_of(KINDS),
        "size": Between(0.1, 1000),
        "move": list_of(pair_of(row, number), MOST_EDITS),
        "add": list_of(pair_of(number, number), MOST_EDITS, distinct=False),
        "engine": one_of(ENGINES),
        "loss": one_of(LOSS_CHOICES),
        "formula": formula,
        "delta": or_word("auto", "auto", Between(1 / LARGEST, LARGEST)),
        "q": Between(0.01, 0.99),
        "rounds": whole(1, limits.rounds),
        "rate": Between(0.001, 1),
        "depth": whole(1, limits.depth),
        "leaf": whole(1, 1000),
        "bins": or_word("0", 0, whole(2, 255)),
        "subsample": Between(0.1, 1),
        "init": one_of(STARTS),
        "round": whole(0, limits.rounds),
        "view": one_of(("fit", "inside", "maps", "sheet")),
        "x": column,
        "row": row,
        "sheet": sheet,
        "classic": flag,
        "losses": list_of(one_of(LOSS_CHOICES), len(LOSS_CHOICES)),
        "engines": list_of(one_of(ENGINES), len(ENGINES)),
        "upto": whole(1, round(100 * MOST_SHARE)),
        "repeats": whole(1, limits.repeats),
        "metric": one_of(("r2", "mae")),
        "observed": flag,
        "bars": flag,
        "detail": one_of(("targets", "run", "delta")),
        "count": row,
        "bag_depth": whole(1, 12),
        "trees": whole(1, limits.rounds),
        "target": column,
        "use": list_of(column, limits.upload.max_columns),
        "drop": list_of(column, limits.upload.max_columns),
        "split": one_of(SPLIT_KINDS),
        "by": column,
        "tab": whole(1, 1000),
        "header": whole(0, 10_000),
        "sep": one_of(SEPARATORS),
        "decimal": one_of(("point", "comma")),
        "encoding": one_of(ENCODINGS),
        "dayfirst": flag,
    }
    rivals = {RIVAL_PREFIX + name: or_word(NONE, None, table[name]) for name in MODEL_FIELDS}
    return table | rivals


def read(parameters: Mapping[str, str], limits: HostLimits) -> tuple[dict[str, Any], list[str]]:
    """The choices that a link holds, and a notice for each bad value. Unknown names pass."""
    table, chosen, notices = parsers(limits), {}, []
    for name, text in parameters.items():
        try:
            if name in table:
                chosen[name] = table[name](text)
        except ValueError as error:
            shown = text if len(text) <= 40 else f"{text[:40]}…"
            reason = str(error).rstrip(".")
            notices.append(f"The link's {name}={shown} was replaced by its default: {reason}.")
    return chosen, notices


def write(chosen: Mapping[str, Any]) -> dict[str, str]:
    return {name: _text(value) for name, value in chosen.items()}


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, tuple):
        return separator.join(_text(item, ":") for item in value)
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return NONE if value is None else str(int(value) if isinstance(value, bool) else value)
