"""Rows that sum up others."""

import numpy as np
import pandas as pd
import pytest

from gbviz import read_table

RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "shop": [f"shop {n % 7}" for n in range(30)],
        "staff": RANDOM.integers(2, 20, 30),
        "region": np.repeat(["North", "East", "Far South", "West"], [12, 1, 9, 8]),
        "sales": RANDOM.uniform(100, 900, 30).round(2),
    }
)


def read(frame):
    return read_table(frame.to_csv(index=False, float_format="%.10g").encode())


def summary(rows, label, how="sum"):
    return pd.DataFrame({"region": [label], "sales": round(rows["sales"].agg(how), 1)})


@pytest.mark.parametrize("columns", [list(SALES), ["region", "sales"]])
@pytest.mark.parametrize("is_below", [True, False])
@pytest.mark.parametrize(
    ("label", "how"), [("{} Total", "sum"), ("Total {}", "sum"), ("{} Average", "mean")]
)
def test_subtotals_are_left_out(label, how, is_below, columns):
    parts = []
    for region, rows in SALES.groupby("region", sort=False):
        parts += [rows, summary(rows, label.format(region), how)][:: 1 if is_below else -1]
    parts.insert(len(parts) if is_below else 0, summary(SALES, label.format("Grand"), how))
    if label.startswith("Total") or how == "mean":
        del parts[-1 if is_below else 0]
    table = read(pd.concat(parts)[columns])
    pd.testing.assert_frame_equal(table.frame, SALES[columns])


@pytest.mark.parametrize("label", ["Total", None])
def test_subtotals_that_do_not_name_their_group_are_left_out(label):
    groups = [SALES[:10], SALES[10:18], SALES[18:]]
    parts = [part for rows in groups for part in (rows, summary(rows, label))]
    pd.testing.assert_frame_equal(read(pd.concat(parts)).frame, SALES)


@pytest.mark.parametrize("rows", [4, 30])
@pytest.mark.parametrize("columns", [list(SALES), ["staff", "sales"]])
def test_a_last_row_of_a_sum_and_a_mean_is_left_out(rows, columns):
    data = SALES[:rows][columns]
    last = summary(data, None).assign(staff=round(data["staff"].mean(), 1))
    table = read(pd.concat([data, last])[columns])
    pd.testing.assert_frame_equal(table.frame, data)
    assert f"line {rows + 2}" in table.notes[-1]


@pytest.mark.parametrize("name", ["Colgate Total", "Total", "Below Average", None])
def test_a_category_that_sounds_like_a_total_is_kept(name):
    random = np.random.default_rng(1)
    counts = pd.DataFrame(random.poisson(2, (300, 2)), columns=["a", "b"])
    counts["name"] = random.choice(np.array([name, "Colgate", "Below"]), 300)
    assert len(read(counts).frame) == 300


def test_a_product_is_no_average_of_its_neighbours():
    random = np.random.default_rng(2)
    names = random.choice(["Colgate", "Colgate Total"], 300, p=[0.8, 0.2])
    assert len(read(pd.DataFrame({"name": names, "sold": random.random(300).round()})).frame) == 300
