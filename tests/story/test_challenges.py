import pytest

from gbviz.scenes.lessons import CHALLENGE_STARTS
from gbviz.scenes.scene import Scene
from gbviz.story.challenges import CHALLENGES
from gbviz.studies.rounds.replay import Replay

SOLUTIONS = {
    "ten_rounds": {"rate": 0.5, "depth": 2},
    "overfit": {"rounds": 200, "depth": 5, "leaf": 1},
    "stop": {"rounds": 20},
    "xor": {"depth": 2},
    "bad_labels": {"loss": "tukey"},
    "beat_huber": {"move": tuple((row, 20.0) for row in range(145, 150))},
}
# What each challenge's words say will not do.
FAILURES = {
    "xor": {"rounds": 1000, "rate": 1.0, "leaf": 1},
    "beat_huber": {"move": tuple((row, 1000.0) for row in range(10, 150, 30))},
}


def is_solved(name, changes):
    challenge, scene = CHALLENGES[name], Scene.of(CHALLENGE_STARTS[name] | changes)
    assert challenge.broken_rule(scene) is None
    replay = Replay.of(scene.with_bad_labels(scene.built_in()), scene.settings())
    return challenge.is_met(challenge.score.of(replay))


@pytest.mark.parametrize("name", CHALLENGE_STARTS)
def test_a_challenge_starts_unsolved_and_can_be_solved(name):
    assert not is_solved(name, {})
    assert is_solved(name, SOLUTIONS[name])


@pytest.mark.parametrize("name", FAILURES)
def test_the_obvious_try_fails_as_the_hint_says(name):
    assert not is_solved(name, FAILURES[name])


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("ten_rounds", {"rounds": 100}),
        ("bad_labels", {"bad": 0.0}),
        ("stop", {"add": ((1.0, 1.0),)}),
        ("beat_huber", {"add": ((1.0, 50.0),) * 6}),
        ("beat_huber", {"holdout": False}),
    ],
)
def test_a_fit_that_breaks_the_rules_does_not_count(name, changes):
    assert CHALLENGES[name].broken_rule(Scene.of(CHALLENGE_STARTS[name] | changes))
