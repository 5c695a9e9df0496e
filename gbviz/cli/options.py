"""The options that several commands share, and reading a table by them."""

import shlex
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from gbviz.cli.progress import echo_notes
from gbviz.models.parameters import ABOUT, ENGINES, Parameters

if TYPE_CHECKING:
    from gbviz.data.codes import Code
    from gbviz.data.reading import Table
    from gbviz.data.selection import Selection

Given = dict[str, Any]  # the values of a command's options, by name
FROM_0 = click.IntRange(min=0)
ENGINE = click.Choice(ENGINES)


def _option(flag: str, metavar: str | None, help: str, **more: Any) -> click.Option:
    return click.Option([flag], metavar=metavar, help=help, **more)


# Each is named as the argument of `read_table`, or of `select`, that it sets.
READING = [
    _option("--sheet", "NAME", "A workbook's sheet, or its number from 1."),
    _option("--header-row", "LINE", "The line of the column names; 0 for none.", type=FROM_0),
    _option("--separator", "CHAR", "One character, or tab or space."),
    _option("--decimal", "MARK", 'The decimal mark: "." or ",".'),
    _option("--encoding", "NAME", "The text encoding, such as cp1250."),
    _option("--day-first/--month-first", None, "How to read a date like 01/02/2024.", default=None),
    _option(
        "--missing",
        "VALUE",
        "A value that stands for missing, such as -200; COL=VALUE for one column. Repeatable.",
        multiple=True,
    ),
]
COLUMNS = [
    _option("--target", "COL", "The column to predict."),
    _option(
        "--task",
        None,
        "Whether the target holds amounts or classes. auto takes numbers as amounts.",
        type=click.Choice(("auto", "regression", "classification")),
    ),
    _option("--include", "COL", "Use a column that is left out. Repeatable.", multiple=True),
    _option("--exclude", "COL", "Leave out a column. Repeatable.", multiple=True),
]


def table_command(function: Callable[..., None]) -> click.Command:
    """Makes a click command that also takes the options for reading and choosing columns."""
    command = click.command(context_settings={"show_default": True})(function)
    command.params[1:] = [*COLUMNS, *command.params[1:], *READING]
    return command


def setting(name: str, flag: str = "", **more: Any) -> Callable[[Any], Any]:
    """Returns the click option for one of the estimators' parameters."""
    flag = flag or f"--{name.replace('_', '-')}"
    return click.option(
        flag, name, default=getattr(Parameters, name), help=ABOUT[name].help, **more
    )


def _number_or_auto(text: str) -> str | float:
    """Parses an option's value that is either a number or the word "auto"."""
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither auto nor a number.") from None


def tree_settings(command: Any) -> Any:
    """Adds the options for the loss's parameters and the trees' growth to a command."""
    names = "delta power learning_rate max_depth min_samples_leaf l2_regularization min_split_gain"
    for name in reversed(names.split()):
        is_auto = getattr(Parameters, name) == "auto"
        more: Given = {"type": _number_or_auto, "metavar": "NUMBER"} if is_auto else {}
        command = setting(name, **more)(command)
    return command


def formats(*names: str, help: str) -> Callable[[Any], Any]:
    """Returns the --format option with these choices, of which the first is the default."""
    return click.option("--format", "form", type=click.Choice(names), default=names[0], help=help)


def take(given: Given, group: Sequence[click.Option]) -> Given:
    """Removes a group of options from `given`, and returns those of them that were set."""
    taken = {str(option.name): given.pop(str(option.name)) for option in group}
    return {name: value for name, value in taken.items() if value not in (None, ())}


def read_file(file: str, reading: Given, whose: str = "") -> tuple["Table", bytes]:
    """Reads FILE, or standard input for "-", and prints the notes. Returns table and bytes."""
    from gbviz.data.reading import Limits, read_table
    from gbviz.data.reading.source import load, name_of

    source = sys.stdin.buffer if file == "-" else file
    data = load(source, Limits())
    table = read_table(data, name=name_of(source), **reading)
    echo_notes(*(whose + note for note in table.notes))
    return table, data


def select_columns(table: "Table", columns: Given, seed: int = 0) -> "Selection":
    """Picks the target and the features, and prints the notes to standard error."""
    from gbviz.data.reading.wording import some_texts
    from gbviz.data.selection import select, target_candidates

    if "target" not in columns:
        candidates = some_texts(target_candidates(table), 20) or "none"
        raise click.UsageError(f"Name the column to predict with --target. Usable: {candidates}.")
    selection = select(table, **columns, seed=seed)
    echo_notes(*selection.notes)
    return selection


def missing_advice(codes: Sequence["Code"], table: "Table") -> str:
    """Returns a sentence with the --missing flags that treat these codes as missing.

    A flag names its column where the same value also occurs in others.
    """
    from gbviz.data.codes import typed

    flags = []
    for value in dict.fromkeys(code.value for code in codes):
        text, columns = typed(value), [c.column for c in codes if c.value == value]
        is_elsewhere = table.frame.drop(columns=columns).isin([value, text]).any(axis=None)
        entries = [f"{column}={text}" for column in columns] if is_elsewhere else [text]
        flags += [f"--missing {shlex.quote(entry)}" for entry in entries]
    return f"To treat {'it' if len(flags) == 1 else 'them'} as missing, add: {' '.join(flags)}"
