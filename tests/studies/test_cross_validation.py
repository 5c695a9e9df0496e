import numpy as np
import pytest
from sklearn import metrics as theirs
from sklearn.model_selection import cross_val_predict

from gbviz import BoostingRegressor
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.studies import metrics
from gbviz.studies.cross_validation import FoldedTable, cross_validate, error_curves, held_out
from gbviz.studies.folds import Split, fold_generator, make_folds
from gbviz.studies.progress import finish
from tests.studies.synthetic import draw, skewed, smooth

ROWS = np.arange(300)
FOLDS = make_folds(ROWS, 0 * ROWS, Split(), fold_generator(0))


def results_of(X, y, settings, scored=None, trained_on=ROWS >= 0, **options):
    metric = metrics.MeanAbsoluteError(y if scored is None else scored, np.ones(len(y)))
    table = FoldedTable(Examples.of(X, y), FOLDS, trained_on)
    return finish(cross_validate(table, settings, [metric], **options)), metric


@pytest.mark.parametrize("log_target", [False, True])
def test_it_predicts_as_scikit_learns_cross_validation_does(log_target):
    (X, y, _), kept = draw(skewed, 0, rows=300), ROWS % 7 > 0
    settings = Settings(n_estimators=9)
    results, metric = results_of(X, y, settings, trained_on=kept, log_target=log_target)
    folds = [(fold.train[kept[fold.train]], fold.test) for fold in FOLDS]
    model = BoostingRegressor(n_estimators=9)
    expected = cross_val_predict(model, X, np.log(y) if log_target else y, cv=folds)
    expected = np.exp(expected) if log_target else expected
    rows, predicted = held_out(results)
    np.testing.assert_allclose(predicted, expected[rows])
    assert error_curves(results, [metric])[0][9] == pytest.approx(np.abs(y - expected).mean())


def test_a_folds_own_scores_do_not_choose_its_round():
    X, y, _ = draw(smooth, 0, rows=300)
    flat = np.where(np.isin(ROWS, FOLDS[0].test), y.mean(), y)  # which early rounds predict best
    before, after = (results_of(X, y, Settings(), each, max_rounds=60)[0] for each in (y, flat))
    assert before[0].rounds == after[0].rounds
    assert before[1].rounds > after[1].rounds


def test_rounds_double_only_while_the_error_falls():
    X, y, _ = draw(smooth, 0, rows=300)
    slow, quick = (
        results_of(X, y, Settings(learning_rate=rate), max_rounds=250)[0] for rate in (0.01, 1)
    )
    assert [each[0].model.rounds for each in (slow, quick)] == [250, 100]


@pytest.mark.parametrize("count", [2, 3])
def test_the_metrics_are_scikit_learns(count):
    rng = np.random.default_rng(0)
    y, weight, p = ROWS % count, rng.random(300), rng.dirichlet(np.ones(count), 300)
    predicted = p[:, 1] if count == 2 else p.T
    for metric, predictions, expected in (
        (metrics.MeanLogLoss, predicted, theirs.log_loss(y, p, sample_weight=weight)),
        (metrics.ErrorRate, predicted, theirs.zero_one_loss(y, p.argmax(1), sample_weight=weight)),
        (metrics.MeanAbsoluteError, p[:, 0], np.average(abs(y - p[:, 0]), weights=weight)),
        (
            metrics.RootMeanSquaredError,
            p[:, 0],
            theirs.root_mean_squared_error(y, p[:, 0], sample_weight=weight),
        ),
    ):
        assert metric(y * 1.0, weight, count)(ROWS, predictions) == pytest.approx(expected)
