"""Each claim in a lesson's text, checked against the lesson's own numbers."""

from dataclasses import replace

import numpy as np
import pytest

from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.scene import Scene
from gbviz.studies.ensembles import ensembles_study
from gbviz.studies.progress import finish
from gbviz.studies.rounds.findings import standings
from gbviz.studies.rounds.patterns import LEVEL, pattern_p_values
from gbviz.studies.rounds.replay import Replay


def replays(name, **changes):
    scene = replace(Scene.of(LESSONS[name].choices), **changes)
    data = scene.spoiled(scene.built_in())
    return [Replay.of(data, each) for each in (scene.settings(), scene.rival_settings()) if each]


def test_five_steps():
    (replay,) = replays("steps")
    assert np.allclose(replay.residuals(0).mean(), 0)
    assert {
        len(np.unique((replay.predictions(m + 1) - replay.predictions(m)).round(9)))
        for m in range(20)
    } == {2}
    p_values = pattern_p_values(replay)
    assert p_values[:5].max() < LEVEL < p_values[20:].min()
    is_learning = ["Still learning" in headline for headline in standings(replay)]
    assert is_learning[20]
    assert not any(is_learning[32:])


def test_learning_rate_against_rounds():
    fast, slow = (replay.history["test_mae"] for replay in replays("rate"))
    assert fast[3] < 0.75 * slow[3]
    assert (slow[20:] < fast[20:]).all()
    assert slow.min() < fast.min()


def test_overfitting():
    (replay,) = replays("overfitting")
    history = replay.history
    assert (np.diff(history["train_loss"]) < 0).all()
    assert replay.best_round < 30
    assert history["test_loss"].iloc[-1] >= 1.25 * history["test_loss"].min()


def test_one_outlier():
    ((row, _),) = Scene.of(LESSONS["outlier"].choices).move
    pairs = zip(replays("outlier"), replays("outlier", move=()), strict=True)
    squared, huber = (
        after.predictions(50)[row] - before.predictions(50)[row] for after, before in pairs
    )
    assert squared > 10
    assert abs(huber) < 2


def test_delta_from_absolute_to_squared_error():
    huber, squared = replays("delta")
    absolute = replays("delta", loss="absolute_error")[0]
    errors = [replay.history["test_mae"][100] for replay in (huber, squared, absolute)]
    assert errors[0] < errors[1] / 2
    assert errors[0] == pytest.approx(errors[2], rel=0.15)
    wide = replays("delta", delta=50.0)[0]
    assert max(np.abs(wide.residuals(at)).max() for at in range(101)) < 50
    assert np.allclose(wide.predictions(100), squared.predictions(100))


def test_bagging_against_boosting():
    scene = Scene.of(LESSONS["bagging"].choices)
    errors = finish(
        ensembles_study(scene.built_in(), scene.settings(), scene.bag_depth, scene.draw())
    ).errors
    bagging, boosting = (
        errors[errors["method"] == m].iloc[[0, -1]] for m in ("bagging", "boosting")
    )
    assert bagging["variance"].iloc[1] < 2 / 3 * bagging["variance"].iloc[0]
    assert bagging["bias2"].iloc[0] < boosting["bias2"].iloc[0] / 10
    assert boosting["bias2"].iloc[1] < boosting["bias2"].iloc[0] / 10
    assert boosting["variance"].iloc[1] > boosting["variance"].iloc[0]


def test_a_boundary_forms():
    (replay,) = replays("boundary")
    assert np.allclose(replay.predictions(0), 0.5)
    pulls = np.sort(np.abs(replay.residuals(100)[:, 1]))
    assert pulls[-len(pulls) // 10 :].sum() > pulls.sum() / 3


def test_one_flipped_label():
    ((row, label),) = Scene.of(LESSONS["flip"].choices).move
    unflipped = replays("flip", move=())[0]
    assert unflipped.dataset.labels[row] == "dots"
    assert unflipped.predictions(100)[row, 0] > 0.95
    usual, robust = (each.predictions(100)[row, int(label)] for each in replays("flip"))
    assert usual > 0.5 > 0.2 > robust
