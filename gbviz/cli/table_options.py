"""The options of every command that reads a table.

@click.command()
@click.argument("file")
@reading_options
@selection_options
def command(file: str, reading: ReadingOptions, columns: ColumnOptions) -> None:
    selection = select_columns(read_file(file, reading), columns)
"""

import functools
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gbviz.cli.progress import echo_notes

if TYPE_CHECKING:
    from gbviz.data.reading import Table
    from gbviz.data.selection import Selection

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


@dataclass(frozen=True)
class ReadingOptions:
    sheet: str | None = None
    header_row: int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: bool | None = None


@dataclass(frozen=True)
class ColumnOptions:
    target: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


def reading_options(command: Command) -> Command:
    """Adds the options for reading a file. The command gets them as `reading`."""
    options: list[Decorator] = [
        click.option("--sheet", metavar="NAME", help="A workbook's sheet, or its number from 1."),
        click.option(
            "--header-row",
            type=click.IntRange(min=0),
            metavar="LINE",
            help="The line of the column names; 0 if there are none.",
        ),
        click.option("--separator", metavar="CHAR", help="One character, or tab or space."),
        click.option("--decimal", metavar="MARK", help='The decimal mark: "." or ",".'),
        click.option("--encoding", metavar="NAME", help="The text encoding, such as cp1250."),
        click.option(
            "--day-first/--month-first", default=None, help="How to read a date like 01/02/2024."
        ),
    ]
    return _bundled(command, options, ReadingOptions, "reading")


def selection_options(command: Command) -> Command:
    """Adds --target, --include and --exclude. The command gets them as `columns`."""
    repeatable: dict[str, Any] = {"metavar": "COL", "multiple": True}
    options: list[Decorator] = [
        click.option("--target", metavar="COL", help="The column to predict."),
        click.option("--include", **repeatable, help="Use a column that is left out. Repeatable."),
        click.option("--exclude", **repeatable, help="Leave out a column. Repeatable."),
    ]
    return _bundled(command, options, ColumnOptions, "columns")


def read_file(file: str | Path, reading: ReadingOptions) -> "Table":
    """Reads FILE, or standard input for "-", and prints the notes to standard error."""
    from gbviz.data.reading import read_table

    source = sys.stdin.buffer if str(file) == "-" else file
    table = read_table(source, **asdict(reading))
    echo_notes(*table.notes)
    return table


def select_columns(table: "Table", columns: ColumnOptions, *, seed: int = 0) -> "Selection":
    """Picks the target and the features, and prints the notes to standard error."""
    from gbviz.data.reading.wording import some_texts
    from gbviz.data.selection import select, target_candidates

    if columns.target is None:
        candidates = some_texts(target_candidates(table), 20) or "none"
        raise click.UsageError(f"Name the column to predict with --target. Numeric: {candidates}.")
    selection = select(
        table, columns.target, include=columns.include, exclude=columns.exclude, seed=seed
    )
    echo_notes(*selection.notes)
    return selection


def _bundled(command: Command, options: list[Decorator], bundle: type, keyword: str) -> Command:
    """Adds the options, and hands their values to the command as one argument."""

    @functools.wraps(command)
    def with_bundle(*args: Any, **values: Any) -> Any:
        values[keyword] = bundle(**{field.name: values.pop(field.name) for field in fields(bundle)})
        return command(*args, **values)

    decorated: Command = with_bundle
    for option in reversed(options):
        decorated = option(decorated)
    return decorated
