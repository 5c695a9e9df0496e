"""The advice, judged by what it does on fresh clean rows."""

import numpy as np
import pandas as pd
import pytest

from gbviz import compare_losses
from tests.studies.sentences import numbers_in, numbers_in_note
from tests.studies.synthetic import skewed
from tests.studies.verdict.test_recipes import run

QUICK = {"learning_rate": 0.3, "max_rounds": 30}


def claims(rng, rows):
    X = rng.normal(size=(rows, 3))
    counts = rng.poisson(0.5 * np.exp(0.6 * X[:, 0]))
    return X, counts * rng.lognormal(6 + 0.3 * X[:, 1], 1)


def slipped(kind, rows, bad, factor=10, seed=0):
    X, y = kind(np.random.default_rng(seed), rows)
    y[np.random.default_rng(seed).choice(rows, bad, replace=False)] *= factor
    return X, y


@pytest.mark.parametrize("code", ["gbviz_code", "xgboost_code"])
def test_totals_leave_mistakes_out_and_then_match_the_clean_total(code):
    X, y = slipped(skewed, 600, 18)
    verdict = compare_losses(X, y, aim="mean", **QUICK)
    assert verdict.without_suspects
    assert verdict.left_out.sum() == numbers_in(verdict.verdict.splitlines()[1])[0] == 18
    assert len(verdict.scores) == 8
    fresh, truth = skewed(np.random.default_rng(1), 5000)
    total = run(getattr(verdict, code), X, y)(fresh).sum()
    assert total == pytest.approx(truth.sum(), rel=0.03)  # the table's own is 27% too high


def test_totals_keep_a_real_tail_which_the_typical_value_loses():
    X, y = claims(np.random.default_rng(0), 1500)
    for_totals, typical = (compare_losses(X, y, aim=aim, **QUICK) for aim in ("mean", "typical"))
    assert not for_totals.without_suspects
    assert run(for_totals.gbviz_code, X, y)(X).sum() == pytest.approx(y.sum(), rel=0.06)
    assert run(typical.gbviz_code, X, y)(X).sum() < 0.7 * y.sum()
    assert set(for_totals.scores["loss"]) == {"squared_error", "poisson", "tweedie"}


def test_a_total_that_drifts_away_is_reported():
    X, y = skewed(np.random.default_rng(0), 400)
    verdict = compare_losses(X, y + 3 * np.arange(400), aim="mean", split="time", **QUICK)
    assert verdict.best is None
    assert not verdict.scores["keeps_total"].any()
    assert "No loss" in verdict.verdict.splitlines()[1]


def test_negative_targets_leave_squared_error_alone_for_totals():
    X = np.random.default_rng(0).random((60, 2))
    verdict = compare_losses(X, X[:, 0] + X[:, 1] ** 2 - 1, aim="mean", **QUICK)
    assert set(verdict.scores["loss"]) == {"squared_error"}


@pytest.mark.parametrize("seed", range(3))
def test_four_gross_labels_cannot_hide_a_large_gain(seed):
    verdict = compare_losses(*slipped(skewed, 200, 4, 100, seed), **QUICK)
    assert verdict.best not in (None, "squared_error")


def test_a_code_is_the_first_thing_said():
    X, y = skewed(np.random.default_rng(0), 300)
    y[:40] = X[:40, 0] = -200
    wrong, action, _ = compare_losses(X, pd.Series(y, name="CO"), **QUICK).verdict.splitlines()
    assert numbers_in(wrong)[:3] == [-200, 40, 300]
    assert numbers_in(action)[0] == -200


def test_a_zero_that_stands_apart_in_a_feature_is_only_a_note():
    X, y = skewed(np.random.default_rng(0), 200)
    X[:, 3] = np.where(np.arange(200) < 30, 0, 20 + X[:, 3])
    verdict = compare_losses(X, y, max_rounds=3)
    assert "missing" not in verdict.verdict
    assert numbers_in_note(verdict.notes, "stands apart")[:2] == [0, 30]


def test_the_stopping_curve_and_the_scores_give_the_same_error():
    verdict = compare_losses(*claims(np.random.default_rng(0), 600), aim="mean", max_rounds=1)
    curves = verdict.curves.query("round == 1")
    assert sorted(curves["error"]) == pytest.approx(sorted(verdict.scores["error"]))
