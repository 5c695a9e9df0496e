import re
import shlex

import numpy as np
import pandas as pd
import pytest

from gbviz.data.reading import Table, read_table
from gbviz.data.reading.names import find_column
from gbviz.data.selection import default_target, labelled_rows, select, target_candidates
from gbviz.errors import InputError

ROWS = 50
COUNT = np.arange(ROWS)
NOISE = np.random.default_rng(0).normal(size=ROWS)


def table(**columns):
    return Table(pd.DataFrame({**columns, "y": columns.get("y", NOISE)}), (), COUNT + 2, "t")


def test_find_column_forgives_case_and_spaces_and_suggests():
    frame = pd.DataFrame(columns=["Sale price", "x", "X", "Strength (MPa, megapascals)"])
    assert find_column(frame, " sale PRICE ") == "Sale price"
    assert find_column(frame, "X") == "X"
    with pytest.raises(InputError, match='Did you mean "Sale price"'):
        find_column(frame, "saleprise")
    with pytest.raises(InputError, match='Did you mean "Strength'):
        find_column(frame, "strength")


def test_numbers_and_classes_can_be_the_target():
    mixed = table(a=COUNT, b=COUNT > 3, c=["t"] * ROWS, d=np.full(ROWS, np.nan))
    assert target_candidates(mixed) == ["a", "b", "y"]
    with pytest.raises(InputError, match='Choose from "a" and "y"'):
        select(mixed, "b", task="regression")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("instant", COUNT + 1, "row id"),
        ("column 1", COUNT[::-1], "row id"),
        ("customerId", COUNT * 7 + 1000, "row id"),
        ("code", [f"A{n}" for n in COUNT], "row id"),
        ("remark", [f"seen {n} times" for n in COUNT], "free text"),
        ("version", np.ones(ROWS), "constant"),
        ("spare", np.full(ROWS, np.nan), "empty"),
        ("x", COUNT, None),
        ("day", COUNT + 1, None),
        ("built", COUNT + 1970, None),
        ("paid", COUNT * 7 + 1000, None),
        ("shop_id", COUNT % 5, None),
        ("ticked", ["x", None] * 25, None),
        ("date", pd.date_range("2024", periods=ROWS), None),
    ],
)
def test_what_is_left_out_and_can_be_brought_back(name, values, reason):
    source = table(**{name: values}, other=NOISE**2)
    selection = select(source, "y")
    assert selection.left_out == ({name: reason} if reason else {})
    assert (name in selection.dataset.features) == (reason is None)
    assert len(selection.notes) == len(selection.left_out)
    assert name in select(source, "y", include=[name.upper()]).dataset.features


def test_a_count_is_a_feature_when_there_is_no_other():
    assert list(select(table(n=COUNT, same=np.ones(ROWS)), "y").dataset.features) == ["n"]


def test_rows_without_a_finite_target_are_set_aside():
    labels = NOISE.copy()
    labels[[0, 7]] = np.nan, np.inf
    selection = select(table(x=COUNT, y=labels), "Y")
    assert selection.rows.tolist() == [n for n in COUNT if n not in (0, 7)]
    assert selection.dataset.features["x"].tolist() == selection.rows.tolist()
    assert selection.dataset.lines.tolist() == (selection.rows + 2).tolist()
    assert selection.dataset.target.tolist() == labels[selection.rows].tolist()
    [set_aside] = selection.notes
    assert "lines 2 and 9" in set_aside


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"exclude": ["x"]}, r'No column is left.*"x" \(excluded\)'),
        ({"include": ["y"]}, "is the target"),
        ({"include": ["x"], "exclude": ["X"]}, "both"),
        ({"exclude": ["z"]}, "no column"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        select(table(x=COUNT), "y", **options)


@pytest.mark.parametrize(
    ("usual", "odd"), [("{}.5", "<0.1"), ("£{}", "POA"), ("{} kg", "300 g"), ("3", "5+")]
)
def test_a_target_of_mostly_numbers_is_refused_by_its_other_cells(usual, odd):
    cells = [usual.format(n) if n % 20 else odd for n in COUNT]
    cells[1] = None
    with pytest.raises(InputError, match=re.escape(f'"{odd}" in 3 rows (lines 2, 22 and 42)')):
        select(table(price=cells), "price")


def test_numbers_mixed_with_text_are_not_called_free_text():
    source = table(x=NOISE, dose=[f"{n}.5" if n % 10 else "<0.1" for n in COUNT])
    assert select(source, "y").left_out == {"dose": "numbers mixed with text"}


def test_spellings_are_one_class_and_rows_without_a_label_are_set_aside():
    labels = ["no", "Yes"] * 23 + ["yes", "YES ", None, " "]
    selection = select(table(x=NOISE, y=labels), "y")
    assert selection.dataset.labels.tolist() == [*labels[:46], "Yes", "Yes"]
    merged, set_aside = selection.notes
    assert '"yes" and "YES " as "Yes"' in merged
    assert "lines 50 and 51" in set_aside


@pytest.mark.parametrize(
    ("values", "task", "classes"),
    [
        (COUNT % 2, "auto", (0, 1)),
        (COUNT % 2, "regression", ()),
        (COUNT % 3, "auto", ()),
        (np.where(COUNT, COUNT % 2, np.nan), "classification", (0, 1)),
        (pd.array([None, *(COUNT[1:] > 9)], "boolean"), "auto", (False, True)),
        (pd.Categorical(["b", "a"] * 25, ["b", "unused", "a"]), "auto", ("b", "a")),
        (["1st", "2nd"] * 25, "auto", ("1st", "2nd")),
        (["1", "2", "2", "3+", "3+"] * 10, "auto", ("1", "2", "3+")),
    ],
)
def test_which_targets_are_classes(values, task, classes):
    assert repr(select(table(x=NOISE, y=values), "y", task=task).dataset.classes) == repr(classes)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["yes"] * 49 + ["YES"], 'only one class, "yes"'),
        (["a", "b"] * 24 + ["c", "c"], r'"c" has 2 \(lines 50 and 51\)\. Correct'),
        ([f"A{n}" for n in COUNT], "looks like an id"),
        ([f"seen {n} times" for n in COUNT], "looks like free text"),
        ([f"kind {n % 25}" for n in COUNT], "25 classes, and 20 is the most"),
        (NOISE, "Treat it as an amount"),
    ],
)
def test_a_column_that_cannot_be_classes_is_refused_with_the_reason(values, message):
    with pytest.raises(InputError, match=message):
        select(table(x=NOISE, y=values), "y", task="classification")


def prices(*cells):
    rows = [f"{n % 7},{n}.5" for n in range(100)] + [f"1,{cell}" for cell in cells]
    return "\n".join(["x,price", *rows]).encode()


@pytest.mark.parametrize("word", ["free", "-", ">1000", ">=1000", "on request"])
@pytest.mark.parametrize("count", [1, 30])
def test_words_in_a_target_cost_their_rows_only_when_asked(word, count):
    data = prices("n/a", *[word] * count)
    with pytest.raises(InputError, match=f'holds "{word}" in {count} row') as refusal:
        select(read_table(data), "price")
    flag, entry = shlex.split(re.search(r"\((--.*), missing=", str(refusal.value))[1])
    chosen = select(read_table(data, missing=entry), "price")
    assert (flag, len(chosen.rows)) == ("--missing", 100)
    assert chosen.declared_missing.tolist() == list(range(101, 101 + count))


def test_the_usual_spellings_of_missing_need_no_asking_and_nor_do_features():
    assert len(select(read_table(prices("", "NA", "?", "None", "#N/A", ".")), "price").rows) == 100
    assert len(select(read_table(prices("free")), "x").rows) == 101
    with pytest.raises(InputError, match="free"):
        labelled_rows(read_table(prices("free")), "price")


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("order_id", COUNT * 7, "y"),
        ("version", np.ones(ROWS), "y"),
        ("city", list("abcde") * 10, "y"),
        ("churn", ["yes", "no"] * 25, "churn"),
        ("paid", COUNT % 3 == 0, "paid"),
        ("price", NOISE**2, "price"),
    ],
)
def test_the_default_target_by_the_last_column(name, values, expected):
    frame = pd.DataFrame({"x": COUNT % 9, "y": NOISE, name: values})
    assert default_target(Table(frame, (), COUNT + 2, "t")) == expected
