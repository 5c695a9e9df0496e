from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from gbviz import InputError, compare_losses, find_suspects
from gbviz.core.binning import Binning
from gbviz.data.dataset import Dataset
from gbviz.export.text import verdict_text
from gbviz.models.encoding import Encoder
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION
from gbviz.studies import inputs
from gbviz.studies.folds import Split
from gbviz.studies.progress import finish
from gbviz.studies.verdict.advice import choose
from gbviz.studies.verdict.aims import Candidate, Estimate, TypicalValue
from gbviz.studies.verdict.calls import verdict_study
from gbviz.studies.verdict.comparison import Comparison
from gbviz.studies.verdict.sample import Sample
from tests.studies.sentences import numbers_in, numbers_in_note
from tests.studies.synthetic import KINDS, categorical, draw, linear, smooth

ROBUST = {"absolute_error", "huber", "pseudo_huber", "tukey"}
# A quarter of the default's rounds reach as far. benchmarks/verdict.py counts hits at the defaults.
QUICK = {"learning_rate": 0.3, "max_rounds": 40}
TOKEN = {"max_rounds": 3}


@pytest.mark.parametrize("kind", KINDS)
def test_gross_errors_call_for_a_robust_loss_and_clean_noise_does_not(kind):
    assert compare_losses(*draw(kind, 1, 0.05)[:2], **QUICK).best in ROBUST
    clean = compare_losses(*draw(kind, 1)[:2], **QUICK)
    assert clean.log_target or clean.best not in ROBUST
    assert not clean.left_out.any()


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
def test_the_parts_of_a_verdict_agree(engine):
    X, y, _ = draw(linear, 0, 0.05)
    result = compare_losses(X, y, engine=engine, learning_rate=0.4, max_rounds=15)
    scores = result.scores.query("without_suspects == 0").set_index("loss")
    assert set(scores.index) == {"squared_error", *ROBUST}
    assert scores["mae"].is_monotonic_increasing
    for name in ("mae", "rmse", "r2", "difference"):
        assert scores[name].between(scores[f"{name}_low"], scores[f"{name}_high"]).all()
    whole = scores.query("folds == 10")
    assert np.allclose(whole["difference"], whole["mae"] - whole["mae"]["squared_error"])
    assert np.allclose(scores["r2"], 1 - scores["rmse"] ** 2 / y.var())

    rounds = result.scores.query("without_suspects == 1")["rounds"].item()
    assert (result.settings.loss, result.settings.n_estimators) == (result.best, rounds)
    assert result.settings.engine == engine
    assert f"for {rounds} rounds" in result.verdict
    curve = result.curves.query("without_suspects == 1").set_index("round")["error"]
    assert curve[rounds] == pytest.approx(curve.min(), rel=0.002)


@pytest.mark.parametrize(
    ("gain", "margin", "loss"),
    [
        (0.02, 0.01, "huber"),
        (0.16, 0.2, "huber"),
        (0.02, 0.2, "squared_error"),
        (0.005, 0.001, "squared_error"),
    ],
)
def test_a_rival_must_be_ahead_clearly_or_far(gain, margin, loss):
    estimate = Estimate(gain, gain - margin, gain + margin)
    comparison = mock.Mock(
        goal=TypicalValue(REGRESSION), error=lambda _: 1, gain=lambda *_: estimate
    )
    assert choose(comparison, [Candidate("squared_error"), Candidate("huber")]).loss == loss


def test_the_interval_is_the_plain_t_interval_widened_for_overlap():
    scores = np.random.default_rng(0).normal(size=10)
    sample = Sample.of(inputs.as_dataset(*draw(linear, 0, rows=1000)[:2]), Settings(), Split())
    estimate = Comparison(sample, Settings(), "typical", 1, np.zeros(1000, bool)).estimate(scores)
    plain = stats.ttest_1samp(scores, 0).confidence_interval()
    widening = np.sqrt(1 + 10 * 200 / 800)
    assert estimate.value == pytest.approx(scores.mean())
    assert estimate.high - estimate.low == pytest.approx(widening * (plain.high - plain.low))


def test_units_scale_the_errors_and_delta_and_nothing_else():
    X, y, _ = draw(linear, 0, 0.05)
    plain = compare_losses(X, y, split="time", **TOKEN).scores
    for unit in (2.0**-600, 2.0**600):
        scaled = compare_losses(X, y * unit, split="time", **TOKEN).scores
        for name in ("error", "mae", "mae_high", "rmse", "difference_low", "delta"):
            np.testing.assert_allclose(scaled[name] / unit, plain[name])
        np.testing.assert_allclose(scaled["r2_low"], plain["r2_low"])


def test_a_fixed_delta_is_reported_as_given():
    X, y, _ = draw(linear, 0, 0.05)
    result = compare_losses(X, pd.Series(y, name="price"), delta=9.0, **QUICK)
    assert np.allclose(result.scores["delta"].dropna(), 9.0)
    assert numbers_in(result.evidence.split("δ")[1]) == [9]


def test_rounds_go_past_100_and_the_limit_is_stated():
    result = compare_losses(*draw(smooth, 0)[:2], split="time", learning_rate=0.02, max_rounds=130)
    assert result.settings.n_estimators > 100
    assert result.curves["round"].max() == 130
    assert numbers_in_note(result.notes, "falling") == [130]


def test_a_skewed_total_is_reported_with_its_size():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1000, 2))
    result = compare_losses(X, np.exp(0.5 * X[:, 0] + rng.normal(size=1000)), **QUICK)
    bias = result.scores.query("log_target == 0").set_index("loss")["total_bias"]
    # The median of log-normal noise with σ = 1 is exp(−1/2) of its mean.
    assert bias["absolute_error"] == pytest.approx(np.exp(-0.5) - 1, abs=0.07)
    assert abs(bias["squared_error"]) < 0.03
    chosen = result.scores.set_index(list(Candidate._fields)).loc[
        result.best, 0, int(result.log_target)
    ]
    expected = f"{-chosen['total_bias']:.1%} below"
    assert any(expected in note for note in result.notes)


def test_group_and_time_splits_take_away_what_random_folds_can_remember():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(20), 25)
    X = pd.DataFrame({"site": site, "height": rng.random(20)[site], "x": rng.random(500)})
    y = rng.normal(size=20)[site] + 0.1 * rng.normal(size=500)

    def r2(**split):
        return compare_losses(X, y, learning_rate=0.5, max_rounds=15, **split).scores["r2"].max()

    assert r2() > 0.9
    assert r2(split="group", split_column="site") < 0.2
    assert r2(split="time", split_column="site") < 0.2


@pytest.mark.parametrize("kind", ["time", "group"])
def test_a_column_given_by_its_values_splits_the_rows_and_is_no_feature(kind):
    rng = np.random.default_rng(0)
    day = pd.Series(rng.permutation(80) // 2, name="day", index=np.arange(80)[::-1])
    X, y = pd.DataFrame({"x": rng.random(80)}), day.to_numpy() + 0.0
    given = compare_losses(X, y, split=kind, split_column=day, max_rounds=2)
    named = compare_losses(X.assign(day=y), y, split=kind, split_column="day", max_rounds=2)
    ours, theirs = (each.curves.query("round == 0")["mae"] for each in (given, named))
    assert ours.iloc[0] == theirs.iloc[0]  # so the same rows were held out
    assert "'day'" not in given.gbviz_code + given.xgboost_code + " ".join(given.notes)
    if kind == "time":
        assert "not a feature" in given.method
        assert "also a feature" in named.method
        assert "names = ['x', 'day']" in named.gbviz_code
    else:
        assert given.method.split(". ")[0] == named.method.split(". ")[0]
        ours, theirs = (each.curves.query("without_suspects == 0") for each in (given, named))
        pd.testing.assert_series_equal(ours["mae"], theirs["mae"])


def test_sampling_is_stated_and_progress_rises_to_one(monkeypatch):
    monkeypatch.setattr(inputs, "MOST_ROWS", 500)
    dataset = Dataset.of("table", *draw(categorical, 0, rows=800)[:2])
    shares = []
    result = finish(verdict_study(dataset, Settings(), max_rounds=3), shares.append)
    assert numbers_in_note(result.notes, "sample") == [500, 800]
    assert shares == sorted(shares)
    assert shares[0] < 0.05 < shares[-1] == 1


@pytest.mark.parametrize("y", [np.r_[np.zeros(19), 1], np.arange(20) % 3])
def test_a_tiny_tied_table_with_useless_features_says_so(y):
    result = compare_losses(np.ones((20, 1)), y, task="regression", **TOKEN)
    assert any("constant" in note for note in result.notes)
    assert np.isfinite(result.scores[["mae", "r2", "difference_high"]]).all(axis=None)
    assert numbers_in_note(result.notes, "too few") == [20]


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        (np.arange(5), {}, "at least 20 rows with a target, not 5"),
        (np.full(30, 7), {}, "is 7 in every row"),
        (np.r_[np.arange(29), np.nan], {}, "missing .* in row 29"),
        (np.arange(30), {"aim": "total"}, "aim must be one of typical, mean"),
        (np.arange(30), {"max_rounds": 0}, "max_rounds must be"),
        (np.arange(30), {"split": "group"}, "needs the column"),
        (np.arange(30), {"split": "time", "split_column": "day"}, "'day' is not among"),
        (np.arange(30), {"split": "time", "split_column": [1, 2]}, "2 values for 30 rows"),
        (np.arange(30), {"split": "time", "split_column": np.eye(30)}, "one value for each row"),
        (np.arange(30), {"split": "group", "split_column": "x"}, "leaves no features"),
    ],
)
def test_bad_input_names_the_cause(y, options, cause):
    with pytest.raises(InputError, match=cause):
        compare_losses(pd.DataFrame({"x": np.arange(len(y))}), y, **options)


def test_a_verdict_bins_each_fold_once():
    X, y, _ = draw(smooth, 0, 0.05, rows=600)
    data, suspects = inputs.as_dataset(X, y), find_suspects(X, y, learning_rate=0.5)
    with (
        mock.patch.object(Encoder, "fit", wraps=Encoder.fit) as encodings,
        mock.patch.object(Binning, "fit", wraps=Binning.fit) as binnings,
    ):
        verdict = finish(verdict_study(data, Settings(), max_rounds=20, suspects=suspects))
    assert encodings.call_count == 2  # once for the fits, and once to look for leaks
    assert binnings.call_count == 2 * 10  # with and without the mistakes
    assert not verdict.is_provisional


@pytest.mark.parametrize("engine", ["gbviz", "xgboost"])
def test_neither_threads_nor_provisional_verdicts_change_the_result(engine):
    data, told = inputs.as_dataset(*draw(linear, 0, 0.05)[:2]), []
    settings = Settings(engine=engine, learning_rate=0.5)
    alone = finish(verdict_study(data, settings, max_rounds=6))
    threaded = replace(settings, n_jobs=3)
    shared = finish(verdict_study(data, threaded, max_rounds=6, on_partial=told.append))
    pd.testing.assert_frame_equal(alone.scores, shared.scores, check_exact=True)
    assert (alone.verdict, alone.xgboost_code) == (shared.verdict, shared.xgboost_code)
    [first] = told
    assert (first.is_provisional, first.scores["folds"].max()) == (True, 2)
    assert "Still looking" in first.verdict


def test_a_loss_that_has_clearly_lost_is_dropped_and_a_large_table_has_one_repeat():
    small, large = (
        compare_losses(*draw(linear, 0, rows=rows)[:2], delta=0.5, learning_rate=0.5, max_rounds=4)
        for rows in (600, 2000)
    )
    folds = small.scores.set_index("loss")["folds"]
    assert (folds["tukey"], folds["squared_error"]) == (5, 10)
    assert "biweight (dropped)" in verdict_text(small, "table")
    assert set(large.scores["folds"]) == {5}
