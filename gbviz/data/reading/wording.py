"""Short mentions of cells and lines, for notes and errors."""

from collections.abc import Sequence

from gbviz.arrays import Ints

LONGEST_QUOTE = 80


def printable(text: str) -> str:
    """The user's text on one line, without control characters, and cut short."""
    shown = "".join(char if char.isprintable() else " " for char in text[:LONGEST_QUOTE])
    return f"{shown}…" if len(text) > LONGEST_QUOTE else shown


def quoted(text: str) -> str:
    return f'"{printable(text)}"'


def some_texts(texts: Sequence[str], most: int = 5) -> str:
    return _listed([quoted(text) for text in texts[:most]], len(texts))


def some_lines(lines: Ints | Sequence[int], most: int = 5) -> str:
    noun = "line" if len(lines) == 1 else "lines"
    return f"{noun} {_listed([str(line) for line in lines[:most]], len(lines))}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def _listed(shown: list[str], total: int) -> str:
    if total > len(shown):
        shown = [*shown, f"{total - len(shown):,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
