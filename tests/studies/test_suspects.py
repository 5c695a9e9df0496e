import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from gbviz import InputError, find_suspects
from gbviz.data.dataset import Dataset
from gbviz.models.settings import Settings
from gbviz.studies import inputs
from gbviz.studies.progress import finish
from gbviz.studies.suspects.flags import flags_of, named_apart
from gbviz.studies.suspects.search import suspects_study
from tests.studies.synthetic import KINDS, categorical, draw, linear


@pytest.mark.parametrize("kind", KINDS)
def test_shifted_labels_rank_first_and_clean_rows_are_left_alone(kind):
    for share, one_sided in ((0.05, False), (0.2, True)):
        X, y, bad = draw(kind, 1, share, one_sided)
        suspects = find_suspects(X, y)
        assert average_precision_score(bad, suspects["score"]) >= 0.95
        assert suspects["suspect"][bad].mean() >= 0.9
    assert find_suspects(*draw(kind, 1)[:2])["suspect"].mean() < 0.01


def test_slips_get_a_hint_under_the_callers_index():
    X, y, _ = draw(categorical, 0)
    X.index = [f"row {number}" for number in range(len(y))][::-1]
    y = np.round(y + 50, 1)
    true = y[:3].copy()
    y[:4] *= [10, 0.01, -1, 3]
    suspects = find_suspects(X, y, engine="xgboost", learning_rate=0.3)
    assert suspects.index.equals(X.index)
    assert " ".join(suspects) == "observed expected residual score suspect mistake hint cause"
    np.testing.assert_allclose(suspects["expected"] + suspects["residual"], y)
    assert suspects["suspect"][:4].all()
    assert suspects["hint"][:3].tolist() == [
        f"slipped decimal point: {true[0]:g}?",
        f"slipped decimal point: {true[1]:g}?",
        f"wrong sign: {true[2]:g}?",
    ]
    assert (suspects["hint"][3:] == "").all()


@pytest.mark.parametrize(
    "target",
    [
        lambda x, noise: np.round(5 + x + 0.2 * noise),
        lambda x, noise: np.where(x > 0.7, 50 + 30 * x + noise, 0),
        lambda x, noise: 3 * x,
    ],
    ids=["ratings", "mostly zero", "no noise"],
)
def test_honest_targets_of_odd_shapes_are_not_suspect(target):
    rng = np.random.default_rng(0)
    X = rng.random((500, 2))
    y = target(X[:, 0], rng.normal(size=500))
    assert find_suspects(X, y, task="regression")["suspect"].mean() < 0.01


def test_a_far_group_is_suspect_only_at_its_edge():
    rng = np.random.default_rng(0)
    x = rng.random(500)
    y = np.where(x < 0.7, 0, 80) + 0.3 * rng.normal(size=500)
    suspect = find_suspects(x[:, None], y)["suspect"]
    assert not suspect[np.abs(x - 0.7) > 0.02].any()


@pytest.mark.parametrize("usual", [3, 0])
def test_one_stray_among_equal_targets_is_the_only_suspect(usual):
    suspects = find_suspects(
        np.arange(20)[:, None], np.r_[np.full(19, usual), 30], task="regression"
    )
    assert suspects["suspect"].tolist() == [False] * 19 + [True]


@pytest.mark.parametrize("times", [2, 3, 10])
def test_repeating_every_row_changes_no_score(times):
    X, y, _ = draw(linear, 0, 0.02, rows=200)
    once, rows = find_suspects(X, y), np.arange(200 * times) % 200
    again = find_suspects(X[rows], y[rows])
    pd.testing.assert_frame_equal(again, once.take(rows).reset_index(drop=True), check_exact=True)


def test_a_price_list_is_not_mistaken_for_copies():
    rng = np.random.default_rng(0)
    product = rng.integers(30, size=600)
    y = rng.uniform(10, 50, 30)[product]
    y[:3] *= 2
    suspect = find_suspects(pd.DataFrame({"product": product.astype(str)}), y)["suspect"]
    assert np.flatnonzero(suspect).tolist() == [0, 1, 2]


def test_five_rows_are_too_few():
    with pytest.raises(InputError, match="at least 20 rows"):
        find_suspects(np.eye(5), np.arange(5))


def test_a_large_table_is_scored_whole_from_samples(monkeypatch):
    monkeypatch.setattr(inputs, "MOST_ROWS", 300)
    X, y, bad = draw(linear, 0, 0.05, rows=2000)
    dataset = Dataset.of("table", pd.DataFrame(X), y, lines=np.arange(2000) + 3)
    shares = []
    suspects = finish(suspects_study(dataset, Settings()), shares.append)
    assert suspects["line"][suspects["suspect"] & bad].tolist() == dataset.lines[bad].tolist()
    assert "sample of 300 rows" in suspects.attrs["notes"][0]
    assert np.diff(shares).min() > -1e-12
    assert shares[-1] == pytest.approx(1)


def test_flags_join_the_whole_table_without_a_clash():
    suspects = pd.DataFrame(
        {"line": [2, 4], "observed": [5, 7], "score": [0.5, 9], "suspect": [False, True]}
    )
    flags = flags_of(3, np.array([0, 2]), suspects.assign(mistake=False), np.array([False, True]))
    flagged = named_apart(flags, ["Score ", "gbviz_line", "y"])
    assert list(flagged) == ["gbviz2_line", "gbviz2_score", "gbviz2_suspect", "gbviz2_left_out"]
    assert flagged["gbviz2_suspect"].tolist() == [False, pd.NA, True]
    assert flagged["gbviz2_line"].tolist() == [2, pd.NA, 4]
