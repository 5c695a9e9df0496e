import pandas as pd
import pytest

from gbviz.data.reading import read_table
from gbviz.data.selection import select


@pytest.mark.parametrize(
    ("file", "shape", "target", "not_numbers", "left_out"),
    [
        ("auto-mpg.data", (398, 9), "mpg", ["car_name"], {"car_name": "free text"}),
        ("winequality-red.csv", (1599, 12), "quality", [], {}),
        (
            "Concrete_Data.xls",
            (1030, 9),
            "Concrete compressive strength(MPa, megapascals) ",
            [],
            {},
        ),
        ("bike_day.csv", (731, 16), "cnt", ["dteday"], {"column 1": "row id"}),
        ("abalone.csv", (4177, 9), "column 9", ["column 1"], {}),
    ],
)
def test_reads_with_no_options(shared_tables, file, shape, target, not_numbers, left_out):
    table = read_table(shared_tables / file)
    assert table.frame.shape == shape
    assert list(table.frame.select_dtypes(exclude="number")) == not_numbers
    assert select(table, target).left_out == left_out


def test_details(shared_tables):
    cars = read_table(shared_tables / "auto-mpg.data").frame
    assert cars["horsepower"].isna().sum() == 6
    assert cars["car_name"][0] == "chevrolet chevelle malibu"
    days = read_table(shared_tables / "bike_day.csv").frame["dteday"]
    assert days.tolist() == pd.date_range("2011-01-01", "2012-12-31").tolist()
    assert len(read_table(shared_tables / "Concrete_Data.xls").sheets) == 3
    hours = read_table(shared_tables / "AirQualityUCI.csv").frame["Time"]
    assert hours.tolist() == [(18 + n) % 24 for n in range(9357)]
