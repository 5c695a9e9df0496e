"""Each claim in the story's words, and each right answer, against the step's own fit."""

import numpy as np
import pytest

from gbviz.story import text
from gbviz.story.chapters import bagging, basics, classes, gradients, newton, outliers, stopping
from gbviz.story.fits import FIVE_STEPS, fit

STEPS = {step.name: step for chapter in text.chapters() for step in chapter.steps}


def right_answer(name):
    return STEPS[name].choices[STEPS[name].right]


def series(figure, name):
    """One number, at each position of the control."""
    return np.array([(frame.given | frame.numbers)[name] for frame in figure.frames])


def test_no_flat_line_beats_the_mean_where_the_misses_balance():
    guess, mean = basics.guess(), basics.mean().frames[0].numbers
    assert series(guess, "error").min() >= mean["error"]
    assert guess.frames[guess.best].at == round(mean["prediction"], 1)
    assert series(basics.residuals(), "residual").sum() == pytest.approx(0, abs=1e-9)


def test_the_first_sums_that_a_reader_sees_add_up_as_rounded():
    first, second = (
        {name: round(value, 1) for name, value in figure.frames[figure.opening].numbers.items()}
        for figure in (basics.residuals(), basics.add())
    )
    assert first["residual"] == pytest.approx(first["label"] - first["prediction"])
    assert second["new"] == pytest.approx(second["old"] + second["answer"])


def test_the_boosters_split_is_the_best_that_a_drag_can_find():
    figure, best = basics.find_split(), basics.best_split().frames[0].numbers
    assert series(figure, "error").argmin() == figure.best
    assert figure.frames[figure.best].numbers["error"] == pytest.approx(best["error"])


def test_the_second_tree_cuts_off_the_last_group_whose_residuals_are_all_low():
    question, answer = basics.next_split(), basics.rounds()
    assert (
        question.frames[question.best].at == answer.frames[answer.opening].numbers["split"] == 39.5
    )
    assert series(question, "error").argmin() == question.best
    residual = fit(**FIVE_STEPS).residuals[1]
    assert list(np.round(residual.reshape(5, 10).mean(axis=1) / 9)) == [0, 1, -1, 1, -1]
    assert residual[40:].max() < 0


def test_every_round_lowers_the_error():
    errors = series(basics.play(), "error")
    assert (np.diff(errors) < 0).all()
    assert errors[1] > errors[0] / 2 > 10 * errors[20]


def test_held_out_error_falls_and_rises_while_training_error_only_falls():
    wave = fit(**stopping.WAVE, rate=1.0)
    assert (np.diff(wave.errors) < 0).all()
    assert 1.5 * wave.held_errors.min() < min(wave.held_errors[0], wave.held_errors[-1])
    assert "fell, then rose" in right_answer("more_trees")


def test_smaller_steps_take_longer_and_end_better_on_many_fresh_points_too():
    figure = stopping.learning_rate()
    *smaller, whole = series(figure, "least")
    *later, soon = series(figure, "best_round")
    assert max(smaller) < whole
    assert min(later) > soon
    x = np.linspace(0, 10, 2000)
    *smaller, whole = (
        min(np.mean((stage - np.sin(x)) ** 2) for stage in wave.model.stages(x[:, None]))
        for wave in (fit(**stopping.WAVE, rate=rate) for rate in stopping.RATES)
    )
    assert max(smaller) < whole


def test_the_residual_is_minus_the_slope_of_the_drawn_loss():
    slopes = np.gradient(series(gradients.loss(), "loss"), series(gradients.loss(), "prediction"))
    assert np.allclose(-slopes[1:-1], series(gradients.gradient(), "residual")[1:-1])


def test_absolute_error_gives_the_trees_only_signs():
    (frame,), (answered,) = gradients.signs().frames, gradients.medians().frames
    residual, tree = frame.marks["points"].y, answered.marks["tree"].y[::2]
    is_left = frame.marks["points"].x < frame.numbers["split"]
    assert set(frame.marks["signs"].y) == {-1, 1}
    for leaf in (is_left, ~is_left):
        assert np.allclose(tree[leaf], np.median(residual[leaf]))
    assert right_answer("other_loss").startswith("1,")


def test_squared_error_spends_its_trees_on_the_bad_label_and_follows_it():
    figure = outliers.chase()
    assert np.polyfit(series(figure, "label"), series(figure, "squared"), 1)[0] > 0.6
    assert "towards the bad label" in right_answer("typo")
    steps = fit(**figure.frames[figure.opening].scene)
    assert (np.abs(steps.residuals).argmax(axis=1) == outliers.BAD_POINT).all()
    splits = np.array([basics.split_of(steps.tree(at)) for at in range(1, 51)])
    assert np.mean(np.abs(splits - outliers.BAD_POINT) < 1) > 0.5


def test_the_clipped_residual_is_minus_the_slope_of_the_drawn_huber_loss():
    figure = gradients.huber_loss()
    loss = figure.frames[0].marks["loss"]
    slopes = np.interp(series(figure, "prediction"), loss.x, np.gradient(loss.y, loss.x))
    assert np.allclose(-slopes, series(figure, "clipped"), atol=0.07)


def test_huber_stays_wherever_the_bad_label_goes_until_delta_makes_it_squared_error():
    assert series(outliers.huber(), "huber").max() < 6
    figure = outliers.delta()
    huber, squared = series(figure, "huber"), series(figure, "squared")
    assert (np.diff(huber) > -1e-9).all()
    assert huber[-1] == pytest.approx(squared[-1])


def test_huber_holds_up_on_xgboost():
    figure = outliers.resists()
    huber, squared = series(figure, "huber"), series(figure, "squared")
    assert huber[0] == pytest.approx(squared[0], abs=0.01)
    assert (huber[1:] > squared[1:]).all()
    assert 0 < squared[-1] < 0.4
    assert huber[-1] > 0.8
    assert right_answer("many") == "Over 0.8"


def test_the_largest_residuals_end_up_close_to_the_other_class():
    moons = fit(**classes.MOONS)
    assert moons.y.mean() == 0.5
    distances = np.linalg.norm(moons.X[:, None] - moons.X, axis=2)
    to_other_class = np.where(moons.y[:, None] != moons.y, distances, np.inf).min(axis=1)
    hardest = np.abs(moons.residuals[-1]).argsort()[-10:]
    assert to_other_class[hardest].mean() < to_other_class.mean() / 2
    assert "close to the other class" in right_answer("hard_cases")


def test_bagging_calms_down_and_boosting_gains_detail():
    figure = bagging.two_ways()
    for name, mark, change in (("bagged", "prediction", -1), ("boosted", "boosted", 1)):
        errors = series(figure, name)
        first, last = (np.abs(np.diff(figure.frames[at].marks[mark].y)).sum() for at in (0, -1))
        assert errors[-1] < errors[0] / 2
        assert np.sign(last - first) == change
    assert right_answer("deep_tree").startswith("Calmer")


def test_newtons_step_ends_at_the_bottom_of_the_bowl():
    for frame in newton.hessian().frames:
        bowl = frame.marks["bowl"]
        a, b, _ = np.polyfit(bowl.x, bowl.y, 2)
        assert -b / (2 * a) == pytest.approx(frame.at + frame.numbers["step"])


def test_lambda_shrinks_the_small_leaf_most():
    figure = newton.shrinking()
    G, H, l2, answer = (series(figure, name) for name in ("G", "H", "l2", "answer"))
    assert np.allclose(answer, G / (H + l2), atol=1e-4)
    assert (H == 1).all()
    plain, shrunk = (figure.frames[at].marks["tree"].y for at in (0, figure.opening))
    assert (shrunk / plain)[-1] == (shrunk / plain).min()
    assert "few points" in right_answer("which_shrink")


def test_gamma_removes_splits_until_only_the_five_steps_are_left():
    leaves = series(newton.pruning(), "leaves")
    assert (np.diff(leaves) <= 0).all()
    assert leaves[0] > 10
    assert 5 in leaves
