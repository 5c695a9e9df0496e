from unittest.mock import Mock

import numpy as np
import pytest
from scipy import stats

from benchmarks.verdict import draw, smooth
from gbviz.models.examples import Examples
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION
from gbviz.studies.folds import Split, fold_generator, make_folds
from gbviz.studies.progress import finish
from gbviz.studies.stopping import rounds_needed
from gbviz.studies.verdict.aims import Candidate, Yardstick
from gbviz.studies.verdict.scores import Standing
from gbviz.studies.verdict.trials import Field


@pytest.mark.parametrize("split", [Split(), Split("time")])
def test_scored_labels_have_no_say_in_their_own_round(split):
    X, y, _ = draw(smooth, 0)
    folds = make_folds(np.arange(len(y)), np.zeros(len(y)), split, fold_generator(0))[:3]
    scored = folds[-1].turns[0].test
    changed = y.copy()
    changed[scored] = y.mean()  # which the first rounds predict best

    def last_trial(target):
        everyone = np.ones(len(y), bool)
        usual = Candidate("squared_error")
        yardstick = Yardstick(
            "typical", REGRESSION, target, ~everyone, everyone, np.empty(0), usual
        )
        field = Field(None, Examples.of(X, target), folds, 500, Settings(), 400)
        return finish(field.trial(usual, folds[-1], yardstick))

    before, after = last_trial(y), last_trial(changed)
    assert before.predicted[: len(scored)].std() > 0.7 * y.std()
    assert list(before.predicted[: len(scored)]) == list(after.predicted[: len(scored)])


def test_rounds_double_while_the_error_falls():
    falling = 1 / np.arange(1, 402)
    assert rounds_needed(falling[:101], 400) == 200
    assert rounds_needed(falling, 300) == 300
    assert rounds_needed(np.maximum(falling, falling[120]), 400) == 200
    late_gain = np.r_[np.ones(150), np.zeros(251)]
    assert rounds_needed(late_gain, 400) == rounds_needed(late_gain[:101], 400) == 100


def test_the_interval_is_the_plain_t_interval_widened_for_overlap():
    scores = np.random.default_rng(0).normal(size=10)
    folds = make_folds(np.arange(1000), np.zeros(1000), Split(), fold_generator(0))
    estimate = Standing(
        {}, Mock(sizes=lambda _: np.ones(10)), Mock(folds=folds, units=1000)
    ).estimate(scores)
    plain = stats.ttest_1samp(scores, 0).confidence_interval()
    widening = np.sqrt(1 + 10 * 200 / 800)
    assert estimate.value == pytest.approx(scores.mean())
    assert estimate.high - estimate.low == pytest.approx(widening * (plain.high - plain.low))
