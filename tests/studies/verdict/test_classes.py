import numpy as np
import pandas as pd
import pytest

from gbviz import compare_losses
from gbviz.errors import InputError
from gbviz.models.encoding import Encoder
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for
from gbviz.studies.inputs import as_dataset
from gbviz.studies.verdict.aims import Candidate
from gbviz.studies.verdict.leaks import find_leaks
from tests.studies.sentences import numbers_in, numbers_in_note
from tests.studies.verdict.test_recipes import gbviz_code, run, saved, xgboost_code

QUICK = {"max_rounds": 15, "learning_rate": 0.3}


def table(classes=("no", "yes"), flipped=0.0, rows=500):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((rows, 2)), columns=["a", "b"])
    X["town"] = rng.choice(list("pqr"), rows)
    places = ((X.a + X.b).rank(pct=True) * (len(classes) - 1e-9)).to_numpy(int)
    places = (places + (rng.random(rows) < flipped)) % len(classes)
    return X, np.array(classes)[places]


def test_only_flipped_labels_are_left_out_and_only_if_that_helps():
    clean, dirty = (compare_losses(*table(flipped=share), **QUICK) for share in (0, 0.1))
    assert not clean.left_out.any()
    assert numbers_in(clean.verdict.splitlines()[2])[1] == 50  # the accuracy of a constant guess
    is_flipped, mistake = table(flipped=0.1)[1] != table()[1], dirty.suspects["mistake"]
    assert mistake.sum() > 10
    assert is_flipped[mistake].mean() > 0.95
    assert dirty.left_out.any() == (dirty.removal.after < 0.99 * dirty.removal.before)
    assert set(dirty.scores["loss"]) == {"log_loss", "exponential", "robust_log_loss"}
    assert np.isfinite(dirty.scores.drop(columns="loss").to_numpy(float)).all()


def test_the_confusion_matrix_counts_each_row_once_and_agrees_with_the_scores():
    X, y = table((7, 8, 9), 0.1)
    verdict = compare_losses(X, y, task="classification", **QUICK)
    confusion, row = (
        verdict.confusion,
        verdict.scores.set_index(list(Candidate._fields)).loc[verdict.chosen.loss, 0, 0],
    )
    assert confusion.sum(axis=1).to_dict() == pd.Series(y).value_counts().to_dict()
    assert np.trace(confusion) / len(y) == pytest.approx(row["accuracy"], abs=3 / len(y))
    assert confusion.loc[7, 9] > confusion.loc[9, 7]  # the nines that were flipped to seven
    assert set(confusion.dtypes) == {np.dtype(int)}


def test_guessing_the_majority_is_no_fine_result():
    verdict = compare_losses(table()[0], np.arange(500) % 20 == 0, **QUICK)
    assert "next to nothing" in verdict.verdict
    assert numbers_in_note(verdict.notes, "'True'") == [5]


def test_equal_rows_of_different_classes_do_not_teach_each_others_opposite():
    X = np.repeat(np.random.default_rng(0).random((150, 2)), 2, axis=0)
    X, y = np.r_[X, np.random.default_rng(1).random((60, 2))], np.arange(360) % 2 == 0
    verdict = compare_losses(X, y, max_depth=8, min_samples_leaf=1, max_rounds=2)
    assert verdict.scores["accuracy"].min() > 0.45


def test_splits_by_time_and_group():
    X, y = table()
    for split, column in (("time", None), ("group", np.arange(500) % 9)):
        verdict = compare_losses(X, y, split=split, split_column=column, **QUICK)
        assert verdict.scores["accuracy"].min() > 0.85
    for labels in (np.sort(y), np.where(np.arange(500) < 200, y, "no")):
        with pytest.raises(InputError, match="only one class to train on or to score"):
            compare_losses(X, labels, split="time", **QUICK)


def test_classes_have_no_mean():
    with pytest.raises(InputError, match="this target holds classes"):
        compare_losses(*table(), aim="mean")


@pytest.mark.parametrize(
    ("loss", "classes"),
    [(loss, classes) for loss in ("log_loss", "robust_log_loss") for classes in ("ny", "cab")]
    + [("exponential", "ny")],
)
def test_both_recipes_train_the_classifier(loss, classes):
    X, y = table(tuple(classes), 0.2)
    task = task_for(tuple(sorted(classes)))
    settings = Settings(task=task, loss=loss, n_estimators=12, engine="xgboost")
    model, columns, names = fit(settings, X, y), Encoder.fit(X).columns, {"X": X, "y": y}
    ours = run(gbviz_code(settings, columns), X, y)(X)
    assert not task.error(task.check_target(ours, len(y)), model.predict(X)).any()
    penalty = settings.penalty(model.loss_after())
    exec(xgboost_code(settings, np.nan, columns, penalty=penalty), names)
    alone = saved(names).inplace_predict(X.astype({"town": "category"})).reshape(len(y), -1)
    np.testing.assert_allclose(alone[:, -1], names["predict_proba"](X)[:, -1])
    assert (names["predict"](X) == ours).mean() > 0.93
    assert (
        np.abs(names["predict_proba"](X)[:, -1] - np.atleast_2d(model.predict(X))[-1]).mean() < 0.03
    )


@pytest.mark.parametrize("classes", ["ny", "cab"])
def test_a_feature_that_fixes_the_class_is_a_leak_and_a_good_one_is_not(classes):
    X, y = table(tuple(classes))
    noise = np.random.default_rng(1).random(len(y))
    leaks = {"sum": X.a + X.b, "name": np.char.upper(y)}
    leaks |= {"closed": np.where(y == "y", noise, np.nan)} if len(classes) == 2 else {}
    X = X.assign(**leaks, good=X.a + X.b + 0.2 * noise, flat=1.0, id=noise.astype(str))
    order = np.argsort(y, kind="stable")
    found = find_leaks(as_dataset(X.iloc[order], y[order]))
    assert [sentence.split("'")[1] for sentence in found] == list(leaks)
