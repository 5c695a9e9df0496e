"""Which rows are left out, and whether the promises hold on new rows."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import gbviz
from gbviz import compare_losses
from gbviz.export.text import verdict_text
from tests.studies.sentences import numbers_in
from tests.studies.synthetic import skewed
from tests.studies.verdict.test_aims import QUICK, claims, slipped

CODES = "gbviz_code", "xgboost_code"


def defined(code, X, y):
    names = {"X": X, "y": y}
    exec(code, names)
    return names


def buyers(rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 1))
    return X, (rng.random(rows) < 1 / (1 + np.exp(3.5 - 1.2 * X[:, 0]))).astype(int)


def test_of_invoices_only_the_slips_go_and_no_cause_is_invented():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"quantity": rng.integers(1, 50, 250), "price": rng.lognormal(3, 0.8, 250)})
    y = X["quantity"] * X["price"] * rng.normal(1, 0.04, 250)
    y[:4] *= 10
    verdict = compare_losses(X, y, **QUICK)
    suspects = verdict.suspects
    assert np.flatnonzero(verdict.left_out).tolist() == [0, 1, 2, 3]
    assert suspects["suspect"].sum() > 4
    assert not suspects.attrs["causes"]
    assert not suspects["hint"][4:].any()
    assert numbers_in(verdict.verdict)[:2] == [4, 250]


def test_a_real_tail_is_worth_a_look_and_stays_without_hints():
    verdict = compare_losses(*claims(np.random.default_rng(0), 1500), aim="mean", max_rounds=5)
    assert verdict.suspects["suspect"].any()
    assert not verdict.left_out.any()
    assert not verdict.suspects["hint"].any()
    assert "Keep every row" in verdict.verdict


def test_zeros_at_the_foot_of_a_scale_are_no_mistakes():
    rows = np.arange(60)
    assert not gbviz.find_suspects(np.c_[rows % 5, rows], rows % 5 + rows % 3 / 10)["mistake"].any()


def test_odd_rows_that_a_model_can_learn_stay():
    X, y = skewed(np.random.default_rng(0), 500)
    X[:, 3] = np.arange(500) < 12
    verdict = compare_losses(X, y * (1 + 9 * X[:, 3]), **QUICK)
    assert verdict.suspects["mistake"].sum() >= 10
    assert not verdict.left_out.any()
    assert verdict.removal.after > 1.2 * verdict.removal.before
    assert "the model gets worse" in verdict.verdict


def test_huge_amounts_that_no_slip_explains_stay_in_a_total():
    X, y = skewed(np.random.default_rng(0), 500)
    y[:5] *= [25, 33, 45, 280, 400]
    typical, total = (compare_losses(X, y, aim=aim, **QUICK) for aim in ("typical", "mean"))
    assert (typical.left_out.sum(), total.left_out.sum()) == (5, 0)
    assert not compare_losses(X[3:], y[3:], max_rounds=5).left_out.any()


@pytest.mark.parametrize("seed", range(3))
def test_honest_members_of_a_rare_class_are_no_suspects(seed):
    X, y = buyers(3000, seed)
    found = gbviz.find_suspects(X, y)
    assert found["suspect"][y == 1].mean() < 0.02
    assert not found["mistake"].any()
    assert not found.attrs["causes"]


def test_a_class_weighted_model_casts_no_suspicion_on_a_rare_class():
    (X, y), (X_new, y_new) = buyers(3000), buyers(3000, 1)
    model = gbviz.BoostingClassifier(class_weight="balanced", n_estimators=30).fit(X, y)
    found = gbviz.find_suspects(X_new, y_new, model=model)
    assert found["suspect"].groupby(y_new).mean().max() < 0.04
    assert not found.attrs["causes"]
    assert not compare_losses(X, y, model=model.set_params(n_estimators=5)).left_out.any()


def test_a_rare_class_is_judged_by_its_probabilities():
    (X, y), (X_new, y_new) = buyers(3000), buyers(30_000, 1)
    verdict = compare_losses(X, y, **QUICK)
    score = verdict.scores.set_index("loss").loc[verdict.settings.loss]
    for code in CODES:
        p = defined(getattr(verdict, code), X, y)["predict_proba"](X_new)[:, 1]
        assert log_loss(y_new, p) == pytest.approx(verdict.expected_error, rel=0.1)
        assert roc_auc_score(y_new, p) == pytest.approx(score["auc"], abs=0.04)
    top = y_new[np.argsort(-p)[:3000]].sum() / y_new.sum()
    said = verdict.verdict.partition("the top tenth holds ")[2].partition("%")[0]
    assert int(said) / 100 == pytest.approx(top, abs=0.08)
    assert verdict.constant_error == pytest.approx(log_loss(y, np.full(3000, y.mean())), rel=1e-3)
    assert "next to nothing" not in verdict.verdict
    assert "balanced" not in repr(verdict)


def test_the_promised_errors_and_ranges_hold_on_new_rows():
    (X, y), (X_new, y_new) = slipped(skewed, 1000, 30), slipped(skewed, 20_000, 600, seed=1)
    y_true = skewed(np.random.default_rng(1), 20_000)[1]
    verdict = compare_losses(X, y, **QUICK)
    clean_error = verdict.scores.query("without_suspects == 1")["error"].item()
    said = numbers_in(verdict.verdict.splitlines()[2])[:2]
    assert said == [float(f"{error:.3g}") for error in (verdict.expected_error, clean_error)]
    for code in CODES:
        names = defined(getattr(verdict, code), X, y)
        assert (names["kept"] == ~verdict.left_out).all()
        predicted, (low, high) = names["predict"](X_new), names["predict_range"](X_new).T
        assert np.abs(y_new - predicted).mean() == pytest.approx(verdict.expected_error, rel=0.12)
        assert np.abs(y_true - predicted).mean() == pytest.approx(clean_error, rel=0.1)
        for rows in (predicted < 150, predicted > 250):
            assert ((low <= y_true) & (y_true <= high))[rows].mean() == pytest.approx(0.9, abs=0.04)
    np.testing.assert_allclose(
        names["booster"].inplace_predict(names["table"](X_new)), predicted, rtol=1e-6
    )
    cleaned = defined(verdict.gbviz_code, X[~verdict.left_out], y[~verdict.left_out])
    assert cleaned["kept"].all()


def test_a_target_over_several_powers_of_ten_is_trained_on_its_logarithm():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4_400, 3))
    y = np.exp(5 + X.sum(axis=1) + 0.1 * rng.normal(size=len(X)))
    verdict = compare_losses(X[:400], y[:400], **QUICK)
    assert verdict.log_target
    for code in CODES:
        predicted = defined(getattr(verdict, code), X[:400], y[:400])["predict"](X[400:])
        assert np.median(np.abs(np.log(predicted / y[400:]))) < 0.25


def test_the_users_own_rows_decide_the_loss_the_words_and_the_code():
    X, y = slipped(skewed, 500, 8, -1)
    advised = compare_losses(X, y, aim="mean", **QUICK)
    assert advised.left_out.tolist() == (y < 0).tolist()
    assert advised.scores.query("loss == 'tweedie'")["without_suspects"].tolist() == [1]

    chosen = np.isin(range(500), [np.argmin(y), 200, 299])
    verdict = compare_losses(X, y, aim="mean", left_out=chosen, max_rounds=5)
    assert verdict.left_out.tolist() == chosen.tolist()
    assert verdict.settings.loss == "squared_error"  # the others cannot take the negative labels
    assert numbers_in(verdict.verdict.splitlines()[1])[0] == 3
    for code in (verdict.gbviz_code, verdict.xgboost_code):
        on_all, on_cleaned = defined(code, X, y), defined(code, X[~chosen], y[~chosen])
        assert on_all["kept"].tolist() == (~chosen).tolist()
        np.testing.assert_array_equal(on_all["predict"](X), on_cleaned["predict"](X))
        with pytest.raises(AssertionError, match="another table"):
            defined(code, X[1:], y[1:])


@pytest.mark.parametrize("left_out", [[3, 5], [True] * 29, np.ones(30), np.ones(30, bool)])
def test_rows_to_leave_out_must_be_a_mask_that_leaves_some(left_out):
    with pytest.raises(gbviz.InputError, match=r"each of the 30 rows|too few are left"):
        compare_losses(
            *skewed(np.random.default_rng(0), 30), left_out=left_out, split="time", max_rounds=1
        )


@pytest.mark.parametrize("left_out", [None, np.zeros(60, bool)])
def test_a_label_that_dwarfs_the_total_goes_and_makes_no_huge_percentage(left_out):
    X, y = skewed(np.random.default_rng(0), 60)
    y[0] = 1e12
    verdict = compare_losses(X, y, aim="mean", left_out=left_out, max_rounds=5)
    assert verdict.left_out[0] == (left_out is None)
    said = verdict_text(verdict, "table") + repr(verdict) + verdict.evidence
    assert max(map(float, re.findall(r"([\d.]+)%", said))) <= 100
