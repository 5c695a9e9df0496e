"""On the log scale, what the figures say must still add up."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import mean_tweedie_deviance

from gbviz import InputError, figures
from gbviz.data import builtin
from gbviz.figures.rounds_page.inside_chart import row_chart
from gbviz.figures.rounds_page.tree_chart import tree_chart
from gbviz.models.settings import Settings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.tree_nodes import root_candidates
from tests.figures.gallery import numbers

CLAIMS = builtin.load("claims", 300)
Y = CLAIMS.target[CLAIMS.is_train]


@pytest.fixture(params=["gbviz", "xgboost"])
def replay(request):
    choices = {"n_estimators": 4, "learning_rate": 0.3, "max_depth": 2, "engine": request.param}
    return Replay.of(CLAIMS, Settings("tweedie", **choices))


def drawn(figure, name):
    return [trace for trace in figure.data if trace.name == name]


def test_a_round_multiplies_by_the_factors_that_it_shows(replay):
    before, after = replay.predictions(1), replay.predictions(2)
    factors, figure = after / before, figures.inside(replay, 2)
    assert np.allclose(figure.data[0].y, (Y - before) / np.sqrt(before))
    assert np.allclose(drawn(figure, "This tree × learning rate")[0].y, factors)

    tree = tree_chart(replay, 2)
    leaves = tree.tables["nodes"]["leaf_value"]
    assert np.abs(np.exp(0.3 * leaves[~np.isnan(leaves)]) - factors[:, None]).min(1).max() < 1e-9
    assert np.abs(numbers(tree.finding)[-1] - factors).min() < 5e-3
    start, _, factor, end, _ = numbers(row_chart(replay, 7, 2).finding)
    assert [start * factor, end] == pytest.approx([after[7]] * 2, rel=5e-3)


def test_the_gains_are_the_engines_even_where_a_step_is_cut_short(replay):
    target = np.where(CLAIMS.features["age"] < 22, 100, 1) * CLAIMS.target
    replay = Replay.of(replace(CLAIMS, target=target), replay.model.settings)
    assert replay.model.trees[0].values[replay.model.trees[0].nodes["left"] == 0].max() > 1.99
    for at in range(1, 5):
        gain = replay.model.trees[at - 1].nodes[0]["gain"] * np.sqrt(replay.model.link.mean)
        assert root_candidates(replay, at)[0].gains.max() == pytest.approx(gain, rel=1e-4)


def test_the_losses_that_suit_the_labels_are_drawn_at_the_mean_label(replay):
    figure = figures.losses(replay)
    at_mean, _ = drawn(figure, "Poisson")
    half = mean_tweedie_deviance([Y.mean() + at_mean.x[-1]], [Y.mean()], power=1) / 2
    assert at_mean.y[-1] == pytest.approx(half * Y.mean())
    assert drawn(figure, "Tweedie")
    assert not drawn(figure, "Gamma")
    for key, suits in (("tips", True), ("sine", False)):
        other = figures.losses(Replay.of(builtin.load(key), Settings(n_estimators=1)))
        assert bool(drawn(other, "Gamma")) == bool(drawn(other, "Poisson")) == suits


def test_a_held_out_label_that_does_not_suit_is_named_by_its_line():
    target = np.append(CLAIMS.target[:-1], -3)
    data = replace(CLAIMS, target=target, clean_target=target, lines=np.arange(len(target)) + 2)
    with pytest.raises(InputError, match=rf"line {len(target) + 1} \(-3\)"):
        Replay.of(data, Settings("poisson"))
