"""From a table to a data set: the target, and the columns that are worth learning from."""

import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.classes import MOST_CLASSES, check_class_sizes, check_task, respelled
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted, listed
from gbviz.data.reading import Table
from gbviz.data.reading.names import find_column
from gbviz.data.reading.spelling import NUMBER
from gbviz.data.reading.times import hours_note
from gbviz.data.reading.wording import quoted, some_lines, some_texts
from gbviz.errors import InputError

ROW_ID, CONSTANT, EMPTY, FREE_TEXT = "row id", "constant", "empty", "free text"
MIXED, EXCLUDED = "numbers mixed with text", "excluded"

_ID_NAME = re.compile(
    r"(?i:#|no\.?|nr\.?|row|index|idx|key|unnamed: \d+|__index_level_\d+__|(row|record|serial)\W?_?"
    r"(id|no\.?|num|number)|(.*[\W_])?(id|uuid|guid)|id[\W_].*)|.*[a-z](Id|ID)"
)
# A column that counts 1, 2, 3 under such a name measures something.
_MEASURE_NAME = re.compile(
    r"(.*[\W_])?(x\d*|t|time|year|quarter|month|week|day|hour|minute|second|age|step|epoch|period"
    r"|dose|size|depth|distance)s?([\W_].*)?",
    re.IGNORECASE,
)
_FEWEST_FOR_TEXT = 10  # in fewer rows, categories cannot be expected to repeat
_SAMPLE_ROWS = 200
_MOST_WORDS_LISTED = 20
_STRAY_SHARE = 0.1  # more words among a few numbers, as in 1, 2 and "3+", make classes of all
_MOST_SPELLINGS = 10 * MOST_CLASSES  # more labels will not merge into few enough classes
# Text with a larger share of distinct values has too few rows in each category to learn from.
_NEARLY_UNIQUE = 0.9
_MOSTLY_UNIQUE, _ROWS_FOR_MOSTLY_UNIQUE = 0.5, 50  # with more rows, categories must repeat more


@dataclass(frozen=True, eq=False)
class Selection:
    """The data set that was made from a table, with what was left out and why."""

    dataset: Dataset
    rows: Ints  # where the data set's rows are in the table's frame
    left_out: dict[str, str]  # column → reason
    notes: tuple[str, ...]
    # Where the frame's rows are whose target the user declared missing. A cleaned file drops them.
    declared_missing: Ints


class Target(NamedTuple):
    """A table's target column, as numbers."""

    values: Floats  # each row's amount, or its place among the classes; NaN if it has none
    classes: tuple[Any, ...]  # empty for amounts
    notes: list[str]


def target_candidates(table: Table) -> list[str]:
    """Returns the columns that could be the target: those of numbers, or of a few classes."""
    return [str(name) for name, column in table.frame.items() if is_candidate(column)]


def is_candidate(column: pd.Series) -> bool:
    """Whether a column could be the target, if need be after its words are declared missing."""
    if _holds_numbers(column) or class_count(column) > 1:
        return True
    return column.dtype.kind == "O" and _is_mostly_numbers(column.dropna().head(_SAMPLE_ROWS))


def class_count(column: pd.Series) -> int:
    """Returns how many classes a column would make, or 0 if its values cannot be classes."""
    labels = pd.Series(column.dropna().unique())
    are_whole = labels.dtype.kind != "f" or (labels == labels.round()).all()
    if labels.dtype.kind == "M" or not are_whole or len(labels) > _MOST_SPELLINGS:
        return 0
    count = respelled(labels)[0].nunique()
    return count if count <= MOST_CLASSES and count < column.count() else 0


def default_target(table: Table) -> str | None:
    """Returns the column to offer as the target, or None if none would do.

    That is the last usable one if it has two classes, and otherwise the last of amounts, if any.
    """
    last = next(_usable_targets(table), None)
    if last is None or class_count(table.frame[last]) == 2:
        return last
    return last_amount(table) or last


def last_amount(table: Table) -> str | None:
    """Returns the last column of numbers that is neither an id, a constant nor a time of day."""
    numbers = (name for name in _usable_targets(table) if _holds_numbers(table.frame[name]))
    return next((name for name in numbers if hours_note(name) not in table.notes), None)


def words_in_target(table: Table, target: str, task: str) -> pd.Series:
    """Returns the cells of a numeric target that are neither numbers nor missing, by line."""
    column = table.frame[target]
    if (words := table._gaps.words.get(target)) is not None:
        return words[words.index.isin(table.lines)]
    if task == "regression" or (task == "auto" and _has_strays(column)):
        return column.set_axis(table.lines)[_non_numbers(column)]
    return column.iloc[:0]


def read_target(table: Table, target: str, task: str) -> Target:
    """Reads a table's target column as amounts or as classes, according to `task`."""
    check_task(task)
    _refuse_words(table, target, task)
    column = table.frame[target]
    has_classes = task == "classification" or (task == "auto" and class_count(column) == 2)
    if _holds_numbers(column) and not has_classes:
        return Target(column.to_numpy(dtype=np.float64, na_value=np.nan), (), [])
    if task == "regression" or column.dtype.kind == "M":
        raise InputError(_no_numbers_message(table, target))
    blanks = [each for each in column.unique() if isinstance(each, str) and not each.strip()]
    labels, notes = respelled(column.mask(column.isin([*blanks, np.inf, -np.inf])))
    places, classes = pd.factorize(labels, sort=True)
    if not (len(classes) > 1 and class_count(labels)):
        raise InputError(_no_classes_message(table, labels.dropna()))
    named = [int(each) if isinstance(each, float) else each for each in classes.tolist()]
    return Target(np.where(places < 0, np.nan, places), tuple(named), notes)


def select(
    table: Table,
    target: str,
    *,
    task: str = "auto",
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
    seed: int = 0,
) -> Selection:
    """Makes a data set from a table: the target, and every useful column as a feature.

    `include` brings back a column that is left out.
    Text, truth values and two whole numbers are classes, unless `task` says otherwise.
    """
    frame = table.frame
    target = find_column(frame, target)
    included, excluded = _find_columns(frame, include), _find_columns(frame, exclude)
    if target in included:
        raise InputError(f"{quoted(target)} is the target, so it cannot be a feature too.")
    if both := sorted(included & excluded):
        raise InputError(f"Cannot both include and exclude {some_texts(both)}.")

    labels, classes, notes = read_target(table, target, task)
    rows = np.flatnonzero(np.isfinite(labels))
    if len(rows) < 2:
        raise InputError(f"The target {quoted(target)} needs a number in at least two rows.")
    features = frame.drop(columns=target)
    left_out = _reasons_to_leave_out(features, rows, included, excluded)
    if len(left_out) == features.shape[1]:
        raise InputError(_no_features_message(target, left_out))

    notes += [f"Left out column {quoted(name)}: {reason}." for name, reason in left_out.items()]
    if len(unlabelled := np.delete(table.lines, rows)):
        notes.append(
            f"Set aside {counted(len(unlabelled), 'row')} without "
            f"{'a label in' if classes else 'a finite'} {quoted(target)}: {some_lines(unlabelled)}."
        )
    features = features.drop(columns=list(left_out)).iloc[rows]
    lines = table.lines[rows]
    dataset = Dataset.of(
        table.name, features, labels[rows], target, seed=seed, lines=lines, classes=classes
    )
    check_class_sizes(dataset)
    declared = np.flatnonzero(np.isin(table.lines, table._gaps.declared.get(target, [])))
    return Selection(dataset, rows, left_out, tuple(notes), declared)


def labelled_rows(table: Table, target: str, exclude: Iterable[str] = ()) -> tuple[Any, Any]:
    """Returns `X` and `y` of the rows that have a target, by line, with every other column."""
    frame = table.frame.set_axis(table.lines)
    rows = frame.dropna(subset=(target := find_column(frame, target)))
    _refuse_words(table, target, "classification")  # text is left to the model's own classes
    if rows.empty:
        raise InputError(f"The target {quoted(target)} is empty in every row of {table.name}.")
    return rows.drop(columns=[target, *_find_columns(frame, exclude)]), rows[target]


def _usable_targets(table: Table) -> Iterator[str]:
    """Yields the columns that could be the target, last first, without ids and constants."""
    for at, name in reversed(list(enumerate(map(str, table.frame)))):
        column = table.frame[name]
        if is_candidate(column) and column.nunique() > 1:
            has_fractions = column.dtype.kind == "f" and (column % 1 > 0).any()
            is_id = _ID_NAME.fullmatch(name) or (at == 0 and _counts_rows(column))
            if has_fractions or not is_id:
                yield name


def _refuse_words(table: Table, target: str, task: str) -> None:
    """Raises if a numeric target holds words, and says how to declare them missing.

    To set their rows aside would bias the fit if "free" is 0 or ">1000" is large.
    """
    if (words := words_in_target(table, target, task)).empty:
        return
    counts = words.value_counts()
    each = [f"{quoted(str(word))} in {counted(count, 'row')}" for word, count in counts.items()]
    flags = " ".join(f"--missing {shlex.quote(f'{target}={word}')}" for word in counts.index)
    if len(each) > _MOST_WORDS_LISTED:
        each[5:], flags = [f"{len(each) - 5:,} other texts"], "--missing"
    kind = "true and false" if table.frame[target].dtype.kind == "b" else "numbers"
    raise InputError(
        f"Beside {kind}, the target {quoted(target)} holds {listed(each)} "
        f"({some_lines(words.index.to_numpy())}). Leaving out those rows could bias the fit. "
        f"Correct them in the file, or treat them as missing ({flags}, missing=)."
    )


def _find_columns(frame: pd.DataFrame, names: Iterable[str]) -> set[str]:
    """Returns the frame's columns that the user means by one name, or by several."""
    return {find_column(frame, name) for name in ([names] if isinstance(names, str) else names)}


def _holds_numbers(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and bool(column.notna().any())


def _has_strays(column: pd.Series) -> bool:
    """Whether a column is meant to hold numbers, but has a few cells that are none."""
    odd = _non_numbers(column).sum()
    return bool(odd and (odd < _STRAY_SHARE * column.count() or not class_count(column)))


def _reasons_to_leave_out(
    features: pd.DataFrame, rows: Ints, included: set[str], excluded: set[str]
) -> dict[str, str]:
    """Returns the columns that will not be features, each with the reason."""
    reasons = {
        name: EXCLUDED if name in excluded else _why_useless(name, features[name].iloc[rows])
        for name in features.columns
        if name not in included
    }
    # A count of the rows is an id only if there is something else to learn from.
    first = next(iter(features.columns), "")
    has_others = sum(map(bool, reasons.values())) < features.shape[1] - 1
    if reasons.get(first, EXCLUDED) is None and has_others and _counts_rows(features[first]):
        reasons[first] = ROW_ID
    return {name: reason for name, reason in reasons.items() if reason}


def _why_useless(name: str, column: pd.Series) -> str | None:
    """Returns why a column is no use as a feature, such as "row id", or None if it is of use."""
    present = column.dropna()
    if present.empty:
        return EMPTY
    # One value with gaps, such as a tick or nothing, still tells rows apart.
    if len(present) == len(column) and (present == present.iloc[0]).all():
        return CONSTANT
    is_text = column.dtype.kind == "O"
    is_whole = column.dtype.kind in "iuf" and (present == present.round()).all()
    may_be_id = _ID_NAME.fullmatch(name) and (is_text or is_whole)
    if may_be_id and _distinct_share(present) > _NEARLY_UNIQUE:
        return ROW_ID
    if is_text and len(present) >= _FEWEST_FOR_TEXT:
        share, has_spaces = _distinct_share(present), present.str.contains(" ").mean() > 0.5
        if share == 1 and not has_spaces:
            return ROW_ID
        if share > (_MOSTLY_UNIQUE if len(present) >= _ROWS_FOR_MOSTLY_UNIQUE else _NEARLY_UNIQUE):
            return MIXED if _non_numbers(present).any() else FREE_TEXT
    return None


def _non_numbers(column: pd.Series) -> Mask:
    """Marks the cells that keep a column of mostly numbers as text: words, or other units."""
    none = np.zeros(len(column), dtype=bool)
    if column.dtype.kind != "O":
        return none
    cells, present = column.astype("str").str.strip(), column.notna().to_numpy()
    if not _is_mostly_numbers(cells[present]):
        return none
    is_number = cells.str.fullmatch(NUMBER).to_numpy(dtype=bool)
    if (words := present & ~is_number).any():
        return np.asarray(words)
    units = cells.str.replace(r"[-+()0-9.,' ]", "", regex=True)
    return np.asarray(present & (units != units.mode()[0]))


def _is_mostly_numbers(present: pd.Series) -> bool:
    """Whether most of a text column's cells, or most of its distinct values, are numbers."""
    numbers = present[present.astype("str").str.fullmatch(NUMBER)]
    return 2 * len(numbers) > len(present) or 2 * numbers.nunique() > present.nunique()


def _distinct_share(present: pd.Series) -> float:
    """Returns the number of distinct values as a share of the number of cells."""
    return present.nunique() / len(present)


def _counts_rows(column: pd.Series) -> bool:
    """Whether a column only numbers the rows, from 0 or 1, and is not named as a measure."""
    if column.dtype.kind not in "iu" or _MEASURE_NAME.fullmatch(str(column.name)):
        return False
    values = column.to_numpy()
    if re.fullmatch(r"column \d+", str(column.name)) and column.is_unique:
        # A saved index keeps its numbers when rows are shuffled.
        values = np.sort(values)
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _no_numbers_message(table: Table, target: str) -> str:
    """Returns the error for a target that holds no numbers, with the columns that do."""
    numbers = [str(name) for name, each in table.frame.items() if _holds_numbers(each)]
    advice = f"Choose from {some_texts(numbers, 10)}." if numbers else "No column does."
    return f"The target must hold numbers, and {quoted(target)} does not. {advice}"


def _no_classes_message(table: Table, labels: pd.Series) -> str:
    """Returns the error for a target that cannot be classes, with the reason and advice."""
    name, count = str(labels.name), labels.nunique()
    others = [other for other in target_candidates(table) if other != name]
    advice = f"Choose from {some_texts(others, 10)}." if others else "No other column would do."
    if count < 2:
        fault = f"has only one class, {quoted(str(labels.iloc[0]))}" if count else "is empty"
        fault += ", so there is nothing to learn"
    elif _holds_numbers(labels) and _why_useless(name, labels) != ROW_ID:
        fault = f"has {count:,} different numbers, and classes are up to {MOST_CLASSES} whole ones"
        advice = "Treat it as an amount (--task, task=)."
    elif (kind := _why_useless(name, labels)) or count == len(labels):
        fault = f"has {count:,} different values in {len(labels):,} rows, so it looks like "
        fault += f"{FREE_TEXT if kind == FREE_TEXT else 'an id'} and not like classes"
    else:
        fault = f"has {count:,} classes, and {MOST_CLASSES} is the most"
        advice = "Merge the rare ones, or choose another target."
    return f"The target {quoted(name)} {fault}. {advice}"


def _no_features_message(target: str, left_out: dict[str, str]) -> str:
    """Returns the error for a table that has no usable feature, with what was left out."""
    message = f"No column is left to predict {quoted(target)} from."
    if not left_out:
        return f"{message} The table has only that one."
    reasons = ", ".join(f"{quoted(name)} ({why})" for name, why in list(left_out.items())[:5])
    return f"{message} Left out: {reasons}. Include one (--include, include=) to use it."
