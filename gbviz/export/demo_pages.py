"""What the demo site shows. It cannot refit, so where a lesson says "try it", it has tried."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from gbviz.figures.chart import Chart
from gbviz.figures.ensembles_chart import ensembles_chart
from gbviz.figures.fit_chart import fit_chart, rivals_chart
from gbviz.figures.sweep_charts import sweep_chart
from gbviz.scenes.lessons import Lesson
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
    in_the_app: str


@dataclass(frozen=True)
class Staging:
    """How a lesson does without the app."""

    in_the_app: str
    tried: str = ""  # in place of the lesson's prompt
    # A heading for each player, and where its scene differs from the lesson's.
    variants: Mapping[str, Mapping[str, Any]] = field(default_factory=lambda: {"": {}})


STAGINGS = {
    "steps": Staging(
        "you can drag or add points, and look inside any round at its tree and its splits."
    ),
    "rate": Staging("you can set both learning rates, or compare any other two settings."),
    "overfitting": Staging("you can change the noise and the depth, and see the best round move."),
    "outlier": Staging(
        "you drag the points yourself, and both models refit as you do.",
        "The second player has the point higher still.",
        {"The point at 90": {}, "The point at 180": {"move": ((24, 180.0),)}},
    ),
    "delta": Staging(
        "δ is a slider, so you can watch one fit turn into the other.",
        "The second player has such a δ.",
        {"A tiny δ": {}, "A large δ": {"delta": 50.0}},
    ),
    "bagging": Staging("you can change the depth of either method's trees, and the data."),
    "boundary": Staging("you can try other shapes, and see each leaf's sums inside a round."),
    "flip": Staging(
        "you click the points yourself, and both models refit.",
        "The second player has a tenth of the labels flipped.",
        {"One flip": {}, "Thirty flips": {"move": (), "bad": 10.0}},
    ),
}


def lesson_page(name: str, lesson: Lesson, file: str) -> Page:
    staging, scene = STAGINGS[name], Scene.of(lesson.choices)
    text = f"{lesson.text} {staging.tried}".strip()
    exhibits = tuple(
        Exhibit(heading, *_player(lesson.page, replace(scene, **changes)))
        for heading, changes in staging.variants.items()
    )
    return Page(file, lesson.title, text, exhibits, staging.in_the_app)


def _player(page: str, scene: Scene) -> tuple[Chart, int | None]:
    data, settings = scene.spoiled(scene.built_in()), scene.settings()
    if page == "bagging":
        result = finish(ensembles_study(data, settings, scene.bag_depth, scene.draw()))
        return ensembles_chart(result), scene.trees
    replay = Replay.of(data, settings)
    if rival := scene.rival_settings():
        return rivals_chart(replay, Replay.of(data, rival)), scene.shown_round
    return fit_chart(replay), scene.shown_round


def amounts_page() -> Page:
    headings = {"counts": "Counts, with Poisson's loss", "claims": "Claims, with Tweedie's"}
    return Page(
        "amounts.html",
        "Counts and amounts",
        "Some targets are never negative, and scatter more where they are larger. Their losses add "
        "the trees up on the log scale, so each tree multiplies a prediction that stays above 0.",
        tuple(
            Exhibit(heading, *_player("rounds", Scene.of({"data": data})))
            for data, heading in headings.items()
        ),
        "you can set either beside squared error, and look at the factors inside a round.",
    )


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
        "you choose the losses, the kind of outlier and the data, your own included.",
    )
