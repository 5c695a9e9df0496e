"""Suspects among amounts, counts and zeros: their scores, causes and likenesses."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from gbviz import InputError, figures, find_suspects
from gbviz.data.dataset import Dataset
from gbviz.figures.suspect_charts import likeness_chart
from gbviz.models.settings import Settings
from gbviz.studies.progress import finish
from gbviz.studies.suspects.causes import find_causes
from gbviz.studies.suspects.hints import ZERO
from gbviz.studies.suspects.likeness import explain
from gbviz.studies.suspects.search import suspects_study
from tests.studies.sentences import numbers_in

QUICK = {"learning_rate": 0.3, "max_depth": 2}
ROWS = np.arange(500)


def prices(noise=0.1, seed=0):
    """The features, the prices, and what they would be without noise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"size": rng.normal(size=500), "site": rng.choice(list("ABCDEFGH"), 500)})
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(500), "D")
    true = 200 * np.exp(0.6 * X["size"].to_numpy())
    return X, true * rng.lognormal(0, noise, 500), true


def causes_of(X, y, true, suspect):
    return find_causes(Dataset.of("table", X, y), true, np.asarray(suspect), np.arange(len(y)))


@pytest.mark.parametrize("factor", [0.1, 0])
def test_amounts_that_are_far_too_small_rank_first(factor):
    (X, y, _), bad = prices(0.3), ROWS % 33 == 0
    suspects = find_suspects(X, np.where(bad, y * factor, y), **QUICK)
    assert average_precision_score(bad, suspects["score"]) >= 0.97
    assert suspects["suspect"][bad].all()
    assert factor or set(suspects["hint"][bad]) == {ZERO}


@pytest.mark.parametrize(
    "target",
    [
        lambda rng, x: rng.lognormal(x, 1.4),
        lambda rng, x: rng.negative_binomial(1, 1 / (1 + 2 * np.exp(x))),
        lambda rng, x: (rng.random(500) < 0.4) * rng.gamma(2, np.exp(x)),
        lambda rng, x: rng.lognormal(x, 1.2) - 3,
    ],
    ids=["spending", "counts", "60% zeros", "delays"],
)
def test_long_tails_and_ordinary_zeros_are_left_alone(target):
    rng = np.random.default_rng(0)
    x = rng.random(500)
    assert find_suspects(x[:, None], target(rng, x), **QUICK)["suspect"].mean() <= 0.02


def test_among_ordinary_zeros_a_row_can_be_wrong_in_three_ways():
    X, y, _ = prices(0.3)
    closed = X["site"].isin(["A", "B"]).to_numpy()
    y[closed] = 0
    wrong = [*np.flatnonzero(~closed)[:2], np.flatnonzero(closed)[0]]
    y[wrong] = 0, 10 * y[wrong[1]], 900
    suspects = find_suspects(X, y, **QUICK)
    assert set(suspects.nlargest(3, "score").query("suspect").index) == set(wrong)
    assert (suspects["expected"][closed] == 0).all()


def test_the_targets_units_and_sign_change_no_score():
    X, y, _ = prices()
    one, other = (find_suspects(X[:100], y[:100] * by, **QUICK) for by in (1, -(2.0**-200)))
    np.testing.assert_allclose(other["score"], one["score"], atol=0.05)
    np.testing.assert_allclose(other["expected"] * -(2.0**200), one["expected"], rtol=0.01)


def test_codes_top_the_list_and_are_not_learned_though_a_feature_gives_them_away():
    (X, y, true), coded = prices(), ROWS % 5 == 0
    y[1] *= 10
    suspects = find_suspects(X.assign(off=coded), np.where(coded, -9999, y), **QUICK)
    assert suspects["score"][coded].min() > suspects["score"][~coded].max()
    assert suspects["suspect"][coded].all()
    assert suspects["suspect"][1]
    assert set(suspects["hint"][coded]) == set(suspects["cause"][coded]) == {"code for missing"}
    assert np.median(np.abs(suspects["expected"] / true - 1)[coded]) < 0.1
    assert suspects.attrs["causes"] == ()
    assert min(min(trace.y) for trace in figures.suspects(suspects).data) > 0


def test_a_table_of_little_but_codes_is_refused():
    with pytest.raises(InputError, match='no code for "missing", not 4'):
        find_suspects(ROWS[:30, None], np.r_[1, 2, 3, 4, np.full(26, -999)])


def test_a_run_of_rows_in_other_units_is_said_once_and_mended():
    X, y, _ = prices()
    y[100:130] *= 1000
    y[7] *= 5
    suspects = find_suspects(X, y, **QUICK)
    (cause,) = suspects.attrs["causes"]
    assert numbers_in(cause) == [30, suspects["suspect"].sum(), 100, 129, 1_000]
    assert np.flatnonzero(suspects["cause"]).tolist() == list(range(100, 130))
    y[100:130] /= 1000 / 3
    hint = find_suspects(X, y, **QUICK)["hint"][100]
    assert hint.startswith("shared factor: ")
    assert float(hint[15:-1]) == pytest.approx(y[100] / 3, rel=0.06)


def test_sites_periods_and_factors_are_named_largest_first():
    X, y, true = prices(0.05)
    site, period = X["site"] == "B", X["day"].between("2024-03-01", "2024-03-31")
    scattered = ROWS % 25 == 0
    for factors, labels in (
        (np.where(site, 2.2, np.where(scattered, 0, 1)), ["site 'B', ×2.2", "zero"]),
        (np.where(period, 5 + ROWS % 40, 1), ["day 2024-03-01 to 2024-03-31"]),
        (np.where(scattered, 0.1, np.where(ROWS % 30 == 1, -1, 1)), ["÷10", "×−1"]),
    ):
        assert [cause.label for cause in causes_of(X, y * factors, true, factors != 1)] == labels


@pytest.mark.parametrize("noise", [0.1, 0.5])
def test_chance_a_tail_and_shifts_give_no_cause(noise):
    for seed in range(15):
        (X, y, true), rng = prices(noise, seed), np.random.default_rng([1, seed])
        assert not causes_of(X, y, true, y / true > np.quantile(y / true, 0.95))
        bad = rng.random(500) < 0.08
        assert not causes_of(X, y + bad * rng.uniform(5, 15, 500) * y.std(), true, bad)


def test_copies_of_one_suspect_are_no_cause():
    X, y, true = prices()
    rows, y[0] = np.r_[ROWS, [0] * 30], 10 * y[0]
    assert not find_causes(Dataset.of("table", X.iloc[rows], y[rows]), true[rows], rows == 0, ROWS)


def test_a_suspect_is_shown_among_the_rows_like_it_in_what_matters():
    X, y, true = prices()
    y[3] = round(y[3] / 10)
    data = Dataset.of("table", X, y, "price", lines=ROWS + 2)
    suspects = finish(suspects_study(data, Settings(**QUICK)))
    why = explain(data, suspects, 3)
    assert numbers_in(why.sentence)[:3] == pytest.approx([5, y[3], 15], rel=1e-5)
    assert (why.table.index[0], *why.table.columns[:2]) == ("Line 5", "price", "size")
    assert np.abs(why.table["size"] - X["size"][3]).max() < 0.2
    assert np.median(why.targets[1:]) == pytest.approx(true[3], rel=0.15)
    assert likeness_chart(why).figure().data[-1].x == (y[3],)

    assert figures.suspects(suspects).layout.yaxis.type == "log"
    additive = suspects.assign(observed=suspects["expected"] + ROWS % 7)
    assert figures.suspects(additive).layout.yaxis.type is None


@pytest.mark.parametrize(
    ("change", "label"), [(lambda y: y - 20, "−"), (lambda y: y / 1.5, "÷1.5")]
)
def test_a_shift_is_told_from_a_factor(shared_tables, change, label):
    table = pd.read_csv(shared_tables / "airfoil.csv")
    y, bad = table.iloc[:, -1], np.random.default_rng(0).random(len(table)) < 0.05
    suspects = find_suspects(table.iloc[:, :-1], y.mask(bad, change(y)), **QUICK)
    assert suspects["cause"][bad].mode()[0].startswith(label)
    mended = suspects["hint"][bad].str.extract(r": (.*)\?")[0].astype(float)
    assert (mended - y).abs().median() < 2
