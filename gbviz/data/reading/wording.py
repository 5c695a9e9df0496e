"""Short mentions of cells and lines, for notes and errors."""

from collections import Counter
from collections.abc import Sequence

from gbviz.arrays import Ints
from gbviz.data.phrases import listed

LONGEST_QUOTE = 80


def printable(text: str) -> str:
    """Returns the user's text on one line, without control characters, and cut short."""
    shown = "".join(char if char.isprintable() else " " for char in text[:LONGEST_QUOTE])
    return f"{shown}…" if len(text) > LONGEST_QUOTE else shown


def quoted(text: str) -> str:
    """Returns the user's text in quotes, made safe and short enough for a message."""
    return f'"{printable(text)}"'


def some_texts(texts: Sequence[str], most: int = 5) -> str:
    """Lists the first few texts in quotes, and counts the rest."""
    return _first_of([quoted(text) for text in texts[:most]], len(texts))


def some_lines(lines: Ints | Sequence[int], most: int = 5) -> str:
    """Lists the first few line numbers, and counts the rest: "lines 2, 9 and 4 more"."""
    noun = "line" if len(lines) == 1 else "lines"
    return f"{noun} {_first_of([str(line) for line in lines[:most]], len(lines))}"


def some_cells(texts: Sequence[str], lines: Ints) -> str:
    """Lists the commonest of these texts, and the lines on which they stand."""
    return (
        f"{some_texts([text for text, _ in Counter(texts).most_common()])} on {some_lines(lines)}"
    )


def _first_of(shown: list[str], total: int) -> str:
    """Joins the items that are shown, and says how many more of the `total` there are."""
    return listed([*shown, f"{total - len(shown):,} more"] if total > len(shown) else shown)
