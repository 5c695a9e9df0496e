"""What holds for every step: its words, its script and its link."""

import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from gbviz.scenes import link
from gbviz.scenes.scene import Scene
from gbviz.story import build, code, text
from gbviz.studies.progress import finish
from gbviz.studies.rounds.replay import Replay

PLACES = {
    step.name: (index, place)
    for index, chapter in enumerate(text.chapters())
    for place, step in enumerate(chapter.steps)
}
every_step = pytest.mark.parametrize("name", PLACES)


def built(name):
    index, place = PLACES[name]
    return build.chapter(index)[place]


def scene_of(frame):
    choices, notices = link.read(dict(parse_qsl(frame["link"].partition("?")[2])))
    assert not notices
    return Scene.of(choices)


@every_step
def test_a_step_has_at_most_60_words(name):
    step = built(name)
    words = re.sub(r"</(p|li)>", " ", " ".join([step["text"], step["question"], *step["choices"]]))
    assert len(re.sub("<.*?>", "", words).split()) <= 60


@every_step
def test_every_number_in_its_words_is_known_at_every_position_of_its_control(name):
    step = built(name)
    words = [step[key] for key in ("title", "text", "formula", "alt", "shows", "verdict")]
    words += [*step["choices"], *(mark.get("text", "") for mark in step["marks"].values())]
    for frame in step["frames"]:
        assert set(re.findall(r"\$(\w+)", " ".join(words))) <= set(frame["values"])
    assert bool(step["control"]) == (len(step["frames"]) > 1)


@every_step
def test_no_point_lies_beyond_its_panel(name):
    """The browser would hold it at the edge, where it is not."""
    step = built(name)
    for frame in step["frames"]:
        for key, own in frame["marks"].items():
            mark = step["marks"][key] | own
            if mark["shape"] in ("dots", "rings", "squares", "diamonds"):
                for axis in "xy":
                    low, high = step["panels"][mark["panel"]][f"{axis}_range"]
                    assert low <= min(mark[axis]) <= max(mark[axis]) <= high, key


def test_each_chapter_asks_one_question_and_goes_on_to_answer_it():
    for chapter in text.chapters():
        assert sum(bool(step.question) for step in chapter.steps) == 1
        assert not chapter.steps[-1].question


@every_step
def test_its_script_prints_the_numbers_on_the_screen(name, capsys):
    """The screen has the fast booster's or XGBoost's numbers, and the script textbook.py's."""
    step = built(name)
    frame = step["frames"][step["opening"]]
    exec(code.textbook() + step["data"] + frame["given"] + step["script"], {})
    printed = dict(line.split(" = ") for line in capsys.readouterr().out.splitlines())
    given = set(re.findall(r"(?m)^\w+", frame["given"]))
    shown = {
        key: each.replace("−", "-") for key, each in frame["values"].items() if key not in given
    }
    assert printed == shown


@pytest.mark.parametrize(
    "name",
    ["mean", "residuals", "add", "next_split", "rounds", "play", "more_trees", "overfitting",
     "learning_rate", "chase", "huber", "delta", "recap", "ending"],
)  # fmt: skip
def test_its_link_opens_the_prediction_that_it_draws(name):
    step = built(name)
    for frame in (step["frames"][step["opening"]], step["frames"][-1]):
        scene = scene_of(frame)
        data = scene.spoiled(scene.built_in())
        for key, settings in {
            "prediction": scene.settings(),
            "huber": scene.rival_settings(),
        }.items():
            if key in frame["marks"]:
                drawn = (step["marks"][key] | frame["marks"][key])["y"][::2]
                opened = Replay.of(data, settings).predictions(scene.shown_round)
                assert np.allclose(drawn, opened, atol=1e-3)


def test_the_outliers_page_has_the_same_scores():
    frame = built("resists")["frames"][-1]
    scene = scene_of(frame)
    sweep = scene.sweep(scene.built_in())
    table = finish(replace(sweep, counts=(scene.count,)).run())
    scores = table.groupby("loss")["r2"].mean()
    assert frame["link"].startswith("outliers?")
    assert f"{scores['huber']:.2f}" == frame["values"]["huber"]
    assert f"{scores['squared_error']:.2f}" == frame["values"]["squared"]


def test_a_line_that_textbook_lacks_is_an_error():
    with pytest.raises(LookupError):
        code.marked_lines(["no such line"])
