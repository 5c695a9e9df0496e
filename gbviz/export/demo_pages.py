"""The players behind the demo site's story. They replay fits that were made beforehand."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from gbviz.figures.chart import Chart
from gbviz.figures.ensembles_chart import ensembles_chart
from gbviz.figures.fit_chart import fit_chart, rivals_chart
from gbviz.figures.sweep_charts import sweep_chart
from gbviz.scenes.lessons import LESSONS
from gbviz.scenes.scene import Scene
from gbviz.studies.ensembles import ensembles_study
from gbviz.studies.progress import Study, finish, part
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.sweep.classic import classic_sweep


@dataclass(frozen=True, eq=False)
class Exhibit:
    heading: str
    chart: Chart
    opening: int | None = None


@dataclass(frozen=True, eq=False)
class Page:
    file: str
    title: str
    text: str
    exhibits: tuple[Exhibit, ...]


@dataclass(frozen=True)
class Example:
    """A page of players, before its fits are made."""

    file: str
    title: str
    text: str
    scenes: Mapping[str, Mapping[str, Any]]  # each player's heading, and its choices


EXAMPLES = (
    Example(
        "lesson-steps.html",
        "Five steps",
        "Each round adds one split, fitted to the residuals.",
        {"": LESSONS["steps"]},
    ),
    Example(
        "lesson-rate.html",
        "Learning rate",
        "A adds each tree in full, and B a tenth of it.",
        {"": LESSONS["rate"]},
    ),
    Example(
        "lesson-overfitting.html",
        "Overfitting",
        "Deep trees on noisy data. Watch the held-out loss.",
        {"": LESSONS["overfitting"]},
    ),
    Example(
        "lesson-outlier.html",
        "One outlier",
        "Squared error beside Huber loss, with one label far too high.",
        {
            "The label at 90": LESSONS["outlier"],
            "The label at 180": LESSONS["outlier"] | {"move": ((24, 180.0),)},
        },
    ),
    Example(
        "lesson-delta.html",
        "Huber’s δ",
        "Huber loss (A) beside squared error (B), with a tenth of the labels too high.",
        {"A tiny δ": LESSONS["delta"], "A large δ": LESSONS["delta"] | {"delta": 50.0}},
    ),
    Example(
        "lesson-bagging.html",
        "Bagging against boosting",
        "One averages deep trees, and the other adds shallow ones.",
        {"": LESSONS["bagging"]},
    ),
    Example(
        "lesson-boundary.html",
        "A boundary forms",
        "Two classes in a spiral. A point shrinks as the model gets it right.",
        {"": LESSONS["boundary"]},
    ),
    Example(
        "lesson-flip.html",
        "Flipped labels",
        "Log-loss beside a robust loss, when some points have the wrong class.",
        {"One flip": LESSONS["flip"], "Ten flips": LESSONS["flip"] | {"move": (), "bad": 10.0}},
    ),
    Example(
        "amounts.html",
        "Counts and amounts",
        "Some targets are never negative, and scatter more where they are larger. Their losses add "
        "the trees up on the log scale, so each tree multiplies a prediction that stays above 0.",
        {
            "Counts, with Poisson's loss": {"data": "counts"},
            "Claims, with Tweedie's": {"data": "claims"},
        },
    ),
)


def example_page(example: Example) -> Page:
    exhibits = (_player(heading, Scene.of(choices)) for heading, choices in example.scenes.items())
    return Page(example.file, example.title, example.text, tuple(exhibits))


def _player(heading: str, scene: Scene) -> Exhibit:
    data, settings = scene.spoiled(scene.built_in()), scene.settings()
    if scene.trees:
        result = finish(ensembles_study(data, settings, scene.bag_depth, scene.draw()))
        return Exhibit(heading, ensembles_chart(result), scene.trees)
    replay, rival = Replay.of(data, settings), scene.rival_settings()
    chart = rivals_chart(replay, Replay.of(data, rival)) if rival else fit_chart(replay)
    return Exhibit(heading, chart, scene.shown_round)


def outliers_page() -> Study[Page]:
    scene = Scene.of({"data": "classic"})
    sweeps = {
        "Many bad labels": scene.sweep(scene.built_in()),
        "The classic experiment, with only a few": classic_sweep(),
    }
    exhibits = []
    for done, (heading, sweep) in enumerate(sweeps.items()):
        table = yield from part(sweep.run(), done / len(sweeps), (done + 1) / len(sweeps))
        exhibits.append(Exhibit(heading, sweep_chart(table, sweep=sweep)))
    return Page(
        "outliers.html",
        "As labels go bad",
        "More and more training labels are corrupted, and each model is scored on clean held-out "
        "labels. The oracle is told which rows are bad and leaves them out, so it shows what a "
        "robust loss can hope for.",
        tuple(exhibits),
    )
