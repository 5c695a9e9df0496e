"""Finds the separator and the quoting of a text file from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from gbviz.data.reading.options import SPACES
from gbviz.data.reading.spelling import COMMENT_MARKS, Kind, kind_of

ONE_COLUMN = "\x1f"  # a separator that text does not hold
_SEPARATORS = ("\t", ";", "|", ",")  # rarest in ordinary text first, which breaks ties
_SAMPLE_ROWS = 200
_JUDGED_CELLS = 50
_LEAST_REACH = 0.6  # of the best separator's. One that splits fewer rows only occurs in cells.

# The standard limit of 128 KB a cell is global, and would refuse a column of long documents.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


@dataclass(frozen=True)
class Dialect:
    """How a text file separates, quotes and escapes its cells."""

    separator: str
    quote: str = '"'
    escape: str | None = None

    def split(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[list[str]]:
        """Yields the cells of each row in these lines."""
        if self.separator == SPACES:
            lines = map(self._between_spaces, lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )

    def _between_spaces(self, line: str) -> str:
        """Prepares a line of a space-separated file for the csv module."""
        line = line.replace("\t", " ").strip()
        if line.startswith(COMMENT_MARKS) and line.count(self.quote) % 2:
            line = line.replace(self.quote, "")  # a comment ends with its line
        return line + "\n"


@dataclass(frozen=True)
class _Trial:
    """How well a separator splits the sample."""

    separator: str
    width: int  # the commonest, among the rows that it splits
    reach: float  # the share of rows that it splits
    regularity: float  # the share of rows of that width
    values: float  # numbers and dates in such a row, on average
    has_header: bool = False  # whether the first two such rows are names, then values


def find_dialect(sample: str, separator: str | None) -> Dialect:
    """Returns the separator, unless it is given, and the quoting that suit a file's start."""
    lines = [line + "\n" for line in sample.split("\n") if line.strip()]
    rows = _sample_without_comments(COMMENT_MARKS, lines)
    # Above a single column, "% fat" is a name, and no comment.
    if not separator and _is_one_column(_sample_without_comments(("#",), lines)):
        separator = ONE_COLUMN
    return _with_quoting(separator or _find_separator(rows), rows)


def _sample_without_comments(marks: tuple[str, ...], lines: list[str]) -> list[str]:
    """Returns the first lines that do not start with one of these marks, if there are any."""
    plain = (line for line in lines if not line.lstrip(" ").startswith(marks))
    return list(islice(plain, _SAMPLE_ROWS)) or lines[:_SAMPLE_ROWS]


def usual_width(sample: str, dialect: Dialect) -> int:
    """Returns the commonest number of cells in the first rows, the larger if two tie."""
    rows = islice(filter(None, dialect.split(sample.split("\n"))), _SAMPLE_ROWS)
    return max(Counter(map(len, rows)).items(), key=lambda item: item[::-1], default=(1, 0))[0]


def _find_separator(lines: list[str]) -> str:
    """Returns the separator that splits these lines most regularly into numbers and dates."""
    trials = [_try_separator(separator, lines) for separator in _SEPARATORS]
    reach = max(trial.reach for trial in trials)
    best = max(
        (trial for trial in trials if trial.reach >= _LEAST_REACH * reach),
        key=lambda trial: (trial.has_header, trial.values * trial.regularity, trial.regularity),
    )
    spaces = _try_separator(SPACES, lines)
    if best.has_header and best.regularity >= spaces.regularity:
        return best.separator
    # Spaces also stand inside names and dates, so they must be clearly better.
    tidier = spaces.regularity > best.regularity and spaces.values > best.values
    all_values = spaces.values == spaces.width and best.values < min(best.width, spaces.width + 1)
    finds_values = spaces.regularity >= best.regularity and spaces.values > 1 and not best.values
    richer = (all_values or finds_values) and best.separator in ",\t"
    if spaces.regularity >= 0.5 and (tidier or richer):
        return SPACES
    return best.separator if best.values or best.reach >= 0.5 else ONE_COLUMN


def _is_one_column(lines: list[str]) -> bool:
    """Whether the lines are one name above values such as 1,5, which a separator would cut."""
    if len(lines) < 2 or any(separator in lines[0] for separator in _SEPARATORS):
        return False
    return all(kind_of(line.strip()) is not Kind.WORD for line in lines[1:]) and (
        len(lines[0].split()) == 1 or any(len(line.split()) == 1 for line in lines[1:])
    )


def _try_separator(separator: str, lines: list[str]) -> _Trial:
    """Splits the lines at a separator, and measures how much the result is like a table."""
    rows = list(Dialect(separator).split(lines))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return _Trial(separator, width=1, reach=0, regularity=0, values=0)
    width, count = widths.most_common(1)[0]
    cells = [cell for row in rows if len(row) == width for cell in row[:_JUDGED_CELLS]]
    values = sum(kind_of(cell.strip()) is Kind.VALUE for cell in cells) * width / len(cells)
    first = [len(row) for row in rows].index(width)
    has_values = [
        any(kind_of(cell.strip()) is Kind.VALUE for cell in row[:_JUDGED_CELLS])
        for row in rows[first : first + 2]
        if len(row) == width
    ]
    reach, regularity = widths.total() / len(rows), count / len(rows)
    return _Trial(separator, width, reach, regularity, values, has_values == [False, True])


def _with_quoting(separator: str, lines: list[str]) -> Dialect:
    """Returns the dialect with this separator, and the quotes and escapes that fit the lines."""
    edge, sample = re.escape(separator), "".join(lines)
    double = rf'(?m)(^|{edge}) *"'
    single = rf"(?m)(^|{edge}) ?'(?:\\'|''|[^'\n\\]|\\(?!')){{0,999}}'({edge}|$)"
    quote = "'" if re.search(single, sample) and not re.search(double, sample) else '"'
    # Before a closing or a doubled quote, a backslash may be the end of a path.
    escaped = re.search(rf"(?m)\\{quote}(?!{edge}|$|{quote}(?!{edge}|$))", sample)

    def regular_rows(dialect: Dialect) -> int:
        """Counts the rows that have the commonest width under a dialect."""
        return max(Counter(map(len, dialect.split(lines))).values(), default=0)

    hinted = Dialect(separator, quote, "\\" if escaped else None)
    # MySQL escapes a separator instead of quoting its cell. Equals go to the earlier dialect.
    unquoted = [Dialect(separator, quote, "\\")] if f"\\{separator}" in sample else []
    return max(hinted, Dialect(separator), *unquoted, key=regular_rows)
