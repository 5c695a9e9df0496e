"""New rows, judged by old ones or by a fitted model."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from xgboost import XGBClassifier, XGBRegressor

from gbviz import InputError, find_suspects
from gbviz.studies.suspects.hints import UNSEEN
from tests.studies.sentences import numbers_in_note

OLD = 300


def sales(rows=OLD + 72, trend=0.1, noise=0.1):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.random(rows), "shop": rng.choice(list("abc"), rows)})
    X["date"] = pd.date_range("2024-01-01", periods=rows)
    logs = X["size"] + 0.3 * (X["shop"] == "a") + trend * X.index / OLD
    return X, 100 * np.exp(logs + noise * rng.normal(size=rows))


X, y = sales()
HISTORY, NEW, SOLD = (X[:OLD], y[:OLD]), X[OLD:], y[OLD:]
NUMBERS = pd.DataFrame({"size": X["size"], "is_a": X["shop"] == "a"})
KINDS = pd.Series(np.where(X["size"] > 0.5, "large", "small"))


@pytest.fixture(scope="module")
def model():
    """It knows its training rows almost by heart."""
    return XGBRegressor(n_jobs=1).fit(NUMBERS[:OLD], y[:OLD])


@pytest.mark.parametrize("noise", [0.1, 0.7])
def test_a_week_in_the_wrong_unit_is_flagged_whole_and_said_once(noise):
    X, y = sales(noise=noise)
    found = find_suspects(X[OLD:], y[OLD:] / 10, reference=(X[:OLD], y[:OLD]))
    assert found.index.equals(NEW.index)
    assert found["suspect"].all()
    assert ["a tenth" in cause for cause in found.attrs["causes"]] == [True]


def test_sound_rows_in_a_batch_that_is_mostly_wrong_are_spared():
    wrong = np.arange(72) >= 5
    found = find_suspects(NEW, SOLD * np.where(wrong, 1000, 1), reference=HISTORY)
    assert (found["suspect"] == wrong).all()
    assert numbers_in_note(found.attrs["causes"][:1], "Much") == [1_000]


def test_a_trend_that_goes_on_is_no_mistake_in_whatever_order_the_history_is():
    X, y = sales(trend=1.5, noise=0.02)
    rows = np.random.default_rng(0).permutation(OLD)
    found = find_suspects(X[OLD:], y[OLD:], reference=(X.iloc[rows], y[rows]))
    assert found["suspect"].mean() <= 0.02


def test_a_row_scores_the_same_alone_and_with_its_columns_rearranged():
    sold = SOLD.mask(SOLD.index == OLD, SOLD * 10)
    whole = find_suspects(NEW, sold, reference=HISTORY)
    one = find_suspects(NEW[:1].iloc[:, ::-1].assign(spare=1), sold[:1], reference=HISTORY)
    assert list(whole.index[whole["suspect"]]) == [OLD]
    assert one["score"][OLD] == pytest.approx(whole["score"][OLD])
    assert one["hint"][OLD].startswith("slipped decimal point")


def test_a_dirty_history_teaches_its_code_and_not_its_slips():
    dirty = y[:OLD].mask(y.index[:OLD] % 20 == 0, -999) * np.where(y.index[:OLD] % 10 == 1, 10, 1)
    sold = SOLD[:3].to_numpy() * [0, 10, 1] - [999, 0, 0]
    found = find_suspects(NEW[:3].assign(shop="z"), sold, reference=(X[:OLD], dirty))
    assert list(found["suspect"]) == [True, True, False]
    assert found["hint"][OLD] == "code for missing"
    assert "'z'" in found.attrs["notes"][0]


def test_a_wrong_week_at_the_end_of_the_history_is_not_learned():
    history = X[:OLD], y[:OLD] / np.where(y.index[:OLD] >= OLD - 30, 10, 1)
    honest, wrong = (find_suspects(NEW, SOLD / unit, reference=history) for unit in (1, 10))
    assert honest["suspect"].mean() <= 0.02
    assert wrong["suspect"].all()


@pytest.mark.parametrize("reference", [None, (NUMBERS[:OLD], y[:OLD])])
def test_a_model_gives_the_expected_values_but_not_its_training_misses(model, reference):
    honest, wrong = (
        find_suspects(NUMBERS[OLD:], SOLD / unit, model=model, reference=reference)
        for unit in (1, 10)
    )
    assert_allclose(wrong["expected"], model.predict(NUMBERS[OLD:]), rtol=1e-5)
    assert honest["suspect"].mean() <= 0.02
    assert wrong["suspect"].all()
    assert ["a tenth" in cause for cause in wrong.attrs["causes"]] == [True]
    assert len(honest.attrs["notes"]) == (reference is None)


def test_classes_are_judged_by_the_old_rows_and_a_new_class_is_suspect():
    rows = X.loc[X["size"][OLD:].nlargest(3).index]
    found = find_suspects(rows, ["large", "small", "huge"], reference=(X[:OLD], KINDS[:OLD]))
    assert list(found["suspect"]) == [False, True, True]
    assert list(found["expected"]) == ["large"] * 3
    assert list(found["hint"]) == ["", "", UNSEEN]


def test_a_classifier_alone_finds_a_batch_with_its_classes_swapped():
    large = KINDS == "large"
    model = XGBClassifier(n_jobs=1).fit(NUMBERS[:OLD], large[:OLD])
    honest, swapped = (find_suspects(NUMBERS[OLD:], y[OLD:], model=model) for y in (large, ~large))
    assert honest["suspect"].mean() <= 0.02
    assert swapped["suspect"].mean() > 0.9


def test_a_wide_table_is_judged_by_the_features_that_tell():
    X, y = sales(2_100)
    noise = pd.DataFrame(np.random.default_rng(1).random((len(X), 45))).add_prefix("n")
    found = find_suspects(noise.join(X), y * np.where(y.index == 7, 2.2, 1))
    assert found["score"].idxmax() == 7
    assert set(list(found.attrs["features"])[:3]) == set(X)


def test_what_is_lacking_is_named(model):
    for message, rows, given in (
        ("reference's: .shop", NEW.drop(columns="shop"), {"reference": HISTORY}),
        ("must be a pair", NEW, {"reference": X}),
        ("A reference needs at least 20 rows", NEW, {"reference": (X[:9], y[:9])}),
        ("Give earlier rows too", NUMBERS[:1], {"model": model}),
        ("is for regression", NUMBERS[OLD:], {"model": model, "task": "classification"}),
    ):  # fmt: skip
        with pytest.raises(InputError, match=message):
            find_suspects(rows, SOLD[: len(rows)], **given)


def test_a_model_of_logarithms_is_refused_rather_than_finding_nothing():
    logs = XGBRegressor(n_estimators=5, n_jobs=1).fit(NUMBERS[:OLD], np.log(y[:OLD]))
    with pytest.raises(InputError, match="on a logarithm"):
        find_suspects(NUMBERS[OLD:], SOLD / 10, reference=(NUMBERS[:OLD], y[:OLD]), model=logs)


def test_two_values_are_classes_unless_they_are_called_amounts():
    ones = 1 * (np.random.default_rng(1).random(len(X)) < X["size"])
    given = {"X": NEW, "y": 1 - ones[OLD:], "reference": (X[:OLD], ones[:OLD])}
    assert find_suspects(**given).attrs["classes"] == (0, 1)
    assert "×1" not in set(find_suspects(**given, task="regression")["cause"])


@pytest.mark.parametrize("empty", [72, 20])
def test_a_feature_that_has_gone_missing_is_named_and_no_label_is_blamed(empty, model):
    size = NEW["size"].mask(np.arange(72) < empty)
    found = find_suspects(NEW.assign(size=size), SOLD, reference=HISTORY)
    assert not found["suspect"].any()
    assert numbers_in_note(found.attrs["notes"], '"size"') == [empty, 72]
    with pytest.raises(InputError, match='no value in "size"'):
        find_suspects(
            NUMBERS[OLD:].assign(size=size), SOLD, model=model, reference=(NUMBERS[:OLD], y[:OLD])
        )
