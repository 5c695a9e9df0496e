"""A model's file beside a table's file must give what the model gives on pandas' reading of it."""

import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier, LGBMRegressor
from numpy.testing import assert_allclose
from xgboost import XGBClassifier, XGBRegressor

import gbviz
from gbviz.data.cells import FileCells
from gbviz.models.readers.training import Training
from gbviz.studies.rounds.watching import Options, watch_table

ROWS = 150
CATEGORIES = [
    ["?", "clerk", "cook", "NA"],
    [" Private", " Self-emp", " ?", "Private"],
    ["36 months", "60 months", "120 months"],
    ["5%", "10%", "25%"],
    ["2024-01", "2024-02", "2023-12"],
    ["1.1", "1.10", "2", "beta"],
    ["01/02/2024", "13/02/2024", "14/03/2024"],
    ["a, b", 'say "c"', "two\nlines", "None", ""],
    ["$1,000", "$2,500", "unknown", "-"],
    ["TRUE", "FALSE"],
    ["3", "1", "2"],
    ["10", "200", "0", ""],
]
NAMES = ["age", "Age (day) ", " rate  %", "a_b", "größe", "x.y", "net income", "Q1"]
SMALL = {"n_estimators": 4, "n_jobs": 1, "learning_rate": 0.5}
LIGHT = SMALL | {"verbose": -1, "min_child_samples": 3, "min_data_per_group": 3, "cat_smooth": 1}


def predictions(model_file, data, target="y", options=None, **reading):
    cells = FileCells(data, gbviz.read_table(data, **reading))
    replay, _ = watch_table(model_file, cells, target, options=options or Options())
    return replay.predictions(replay.rounds)


def saved(model):
    if hasattr(model, "booster_"):
        return model.booster_.model_to_string().encode()
    return bytes(model.get_booster().save_raw())


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(
    kinds=st.lists(st.sampled_from([*CATEGORIES, "gaps", "counts"]), min_size=2, max_size=5),
    names=st.permutations(NAMES),
    classes=st.sampled_from([(), ("normal", "fraud"), (3, 1, 2)]),
    separator=st.sampled_from(",;\t"),
    seed=st.integers(0, 1000),
)
def test_the_last_round_is_the_models_own_on_messy_tables(kinds, names, classes, separator, seed):
    rng, columns, signal = np.random.default_rng(seed), {}, np.zeros(ROWS)
    for name, kind in zip(names, kinds, strict=False):
        if isinstance(kind, list):
            codes = rng.integers(len(kind), size=ROWS)
            columns[name], effect = np.array(kind)[codes], rng.permutation(len(kind))[codes]
        else:
            effect = rng.normal(size=ROWS) if kind == "gaps" else rng.integers(4, size=ROWS)
            columns[name] = pd.Series(effect).mask(rng.random(ROWS) < 0.2 * (kind == "gaps"))
        signal += effect
    signal += rng.normal(size=ROWS) / 4
    y = pd.qcut(signal, len(classes), labels=False) if classes else signal
    table = pd.DataFrame({"row": np.arange(ROWS) / 2, "y": np.array(classes)[y] if classes else y})
    data = table.assign(**columns).to_csv(index=False, sep=separator).encode()

    # As its owner would train it: on what pandas reads, and on only some of the rows.
    X = pd.read_csv(io.BytesIO(data), sep=separator)[list(columns)]
    for name, kind in zip(names, kinds, strict=False):
        if isinstance(kind, list):
            cells = X[name].astype("category")
            if cells.cat.categories.dtype.kind in "fb":  # XGBoost takes only text and integers
                cells = cells.cat.rename_categories(cells.cat.categories.astype(int))
            X[name] = cells.cat.reorder_categories(rng.permutation(cells.cat.categories))
    X = X.iloc[:, rng.permutation(X.shape[1])]
    for model, ending in (
        ((XGBClassifier if classes else XGBRegressor)(enable_categorical=True, **SMALL), ".json"),
        ((LGBMClassifier if classes else LGBMRegressor)(**LIGHT), ".txt"),
    ):
        model.fit(X[:120], y[:120])
        with tempfile.TemporaryDirectory() as folder:
            getattr(model, "booster_", model).save_model(path := Path(folder, f"model{ending}"))
            options = Options(Training.of(classes=[str(label) for label in classes]))
            ours = predictions(path, data, options=options)
        own = model.predict_proba(X) if classes else model.predict(X)
        assert np.ptp(own, axis=0).max() > 0.1
        assert_allclose(ours, own, atol=1e-5)


RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(RNG.normal(size=(60, 4)).round(3))
AMOUNT = NUMBERS @ [1, 2, 3, 4]
LEVELS = "y,size,size,cost,cost\n,low,high,low,high\n"


@pytest.mark.parametrize(
    ("header", "reading"),
    [
        ("y,a ,a,,a\n", {}),
        ("y,Water  (kg), Age (day) ,c,d\n", {}),
        (LEVELS, {"header": [0, 1]}),
        ("y,size,,cost,\ny,low,high,low,high\n", {"header": [0, 1]}),
        ("y,size,size,cost,cost\ny,a,b,c,d\n", {"header": 1}),
        ("", {"header": None}),
    ],
)
@pytest.mark.parametrize("as_workbook", [False, True])
def test_names_are_matched_as_pandas_reads_them(header, reading, as_workbook):
    rows = pd.concat([AMOUNT, NUMBERS], axis=1)
    data = (header + rows.to_csv(index=False, header=False)).encode()
    if as_workbook:
        cells = [line.split(",") for line in header.splitlines()] + rows.to_numpy().tolist()
        pd.DataFrame(cells).to_excel(book := io.BytesIO(), index=False, header=False)
        data = book.getvalue()
    read = partial(pd.read_excel, engine="openpyxl") if as_workbook else pd.read_csv
    X = read(io.BytesIO(data), **reading).iloc[:, :0:-1]
    model, target = XGBRegressor(**SMALL).fit(X, AMOUNT), "y" if header else "column 1"
    assert_allclose(predictions(saved(model), data, target), model.predict(X), atol=1e-5)
    assert_allclose(gbviz.watch(model, X, AMOUNT).predictions(4), model.predict(X), atol=1e-5)


@pytest.mark.parametrize(
    "model", [XGBRegressor(enable_categorical=True, **SMALL), LGBMRegressor(**LIGHT)]
)
@pytest.mark.parametrize(
    "clean", [lambda cells: cells.str.strip(), lambda cells: cells.str[1:3].astype(int)]
)
def test_a_model_may_have_been_trained_on_tidied_cells(model, clean):
    terms = pd.Series(np.resize([" 36 months", " 60 months", " 12 months"], 60))
    X, y = pd.DataFrame({"term": clean(terms).astype("category")}), np.resize([5, 1, 9], 60)
    data = pd.DataFrame({"y": y, "term": terms}).to_csv(index=False).encode()
    assert_allclose(predictions(saved(model.fit(X, y)), data), model.predict(X), atol=1e-5)
