import re

import numpy as np
import pandas as pd
import pytest

from gbviz.data.dataset import Dataset
from gbviz.studies.verdict.leaks import find_leaks
from tests.studies.synthetic import KINDS, draw

LEAKS = {
    "copy": (lambda X: X["a"], ["a"]),
    "falling function": (lambda X: np.exp(-X["a"] / 2), ["a"]),
    "rounded": (lambda X: X["a"].round(), ["a"]),
    "sum": (lambda X: X["a"] + X["b"] + X["c"], ["a", "b", "c"]),
    "small difference": (lambda X: X["near a"] - X["a"], ["a", "near a"]),
    "product": (lambda X: X["a"] * X["b"], ["a", "b"]),
    "label": (lambda X: X["grade"].map({"x": 4.0, "y": 1.0, "z": 9.0}), ["grade"]),
}


def table(rows=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 10, (rows, 30))).add_prefix("noise ")
    X[["a", "b", "c"]] = rng.uniform(1, 10, (rows, 3))
    X["near a"] = X["a"] + rng.normal(size=rows)
    return X.assign(grade=rng.choice(list("xyz"), rows), fixed=1, empty=np.nan)


def named(X, y):
    leaks = find_leaks(Dataset.of("table", pd.DataFrame(X), np.asarray(y, float), "target"))
    return [re.findall("'(.*?)'", leak)[:-1] for leak in leaks]


@pytest.mark.parametrize("bad_labels", [0, 20])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_is_named_even_among_bad_labels(leak, bad_labels):
    target, names = LEAKS[leak]
    X = table()
    y = target(X).to_numpy(copy=True)
    y[:bad_labels] += 10 * y.std()
    assert named(X, y) == [names]


def test_a_leak_is_found_in_a_large_table_with_gaps():
    X = table(5000)
    y = X["a"] + X["b"]
    X.loc[::25, "a"] = np.nan
    assert named(X, y) == [["a", "b"]]


@pytest.mark.parametrize("rows", [5, 20, 400])
@pytest.mark.parametrize("kind", KINDS)
def test_honest_features_are_no_leak(kind, rows):
    assert named(*draw(kind, 0, rows=rows)[:2]) == []


@pytest.mark.parametrize(
    "y",
    [np.zeros(400), np.arange(400) % 20 == 0, np.arange(400), np.arange(400) == 7],
    ids=["constant", "mostly zero", "sorted", "one stray"],
)
def test_ties_order_and_row_names_fake_no_leak(y):
    assert named(table().assign(name=[f"row {row}" for row in range(400)]), y) == []


def test_one_huge_row_fakes_no_leak():
    X = table()
    y = np.random.default_rng(1).normal(size=400)
    X.loc[0, "a"] = y[0] = 1e9
    assert named(X, y) == []
