"""The challenges: for each, a goal that is checked on the visitor's own fit, a hint and a reason.

The scenes that they start from are in `scenes/lessons.py`, with all else that a link names.
"""

from collections.abc import Callable
from dataclasses import dataclass

from gbviz.scenes.lessons import CHALLENGE_STARTS
from gbviz.scenes.scene import DATA_FIELDS, MODEL_FIELDS, Scene
from gbviz.studies.rounds.replay import Replay, held_out_scores

TREES = ("rate", "depth", "leaf")
POINTS = ("move", "add")


@dataclass(frozen=True)
class Score:
    """A number that a challenge reads off a fit, after its last round."""

    name: str
    of: Callable[[Replay], float]
    show: Callable[[float], str] = "{:z.3f}".format


def _held_out(metric: str) -> Callable[[Replay], float]:
    """Returns a function that gives a fit's held-out metric after its last round."""
    return lambda replay: held_out_scores(replay)[-1][metric]


def _training_share(replay: Replay) -> float:
    """Returns the training loss after the last round, as a share of the held-out loss."""
    last = replay.history.iloc[-1]
    return float(last["train_loss"] / last["test_loss"])


R2 = Score("held-out R²", _held_out("r2"))
MAE = Score("held-out error (MAE)", _held_out("mae"))
ACCURACY = Score("held-out accuracy", _held_out("accuracy"), "{:.1%}".format)
TRAINING_LOSS = Score("training loss", _training_share, "{:.1%} of the held-out loss".format)


@dataclass(frozen=True)
class Challenge:
    name: str  # in a link
    title: str
    goal: str  # with {target}
    score: Score
    target: float
    free: tuple[str, ...]  # the fields of the scene that may be changed
    hint: str
    why: str
    higher_wins: bool = True
    most_points: int = 0  # that may be moved or added

    @property
    def fixed(self) -> set[str]:
        """The fields that shape the fit, and must stay as they start."""
        return {*DATA_FIELDS, *MODEL_FIELDS} - set(self.free)

    def broken_rule(self, scene: Scene) -> str | None:
        """Says why a scene does not count, or returns None if it keeps the rules."""
        start = Scene.of(CHALLENGE_STARTS[self.name])
        changed = {name for name in self.fixed if getattr(scene, name) != getattr(start, name)}
        if changed & set(POINTS):
            return "The points must stay as they were."
        if changed:
            return "A setting that this challenge fixes has been changed."
        if (placed := len(scene.move) + len(scene.add)) > self.most_points:
            return f"You have placed {placed} points, and may place {self.most_points}."
        return None

    def is_met(self, score: float) -> bool:
        """Whether a score reaches the target."""
        return score >= self.target if self.higher_wins else score <= self.target


_IN_ORDER = (
    Challenge(
        "ten_rounds",
        "Ten rounds",
        "With only ten rounds, bring the held-out error down to {target:g}.",
        MAE,
        0.3,
        TREES,
        hint="Each tree adds only a fraction of what it finds. Which setting is that fraction?",
        why="A higher learning rate, or a deeper tree, removes more of the residuals each round.",
        higher_wins=False,
    ),
    Challenge(
        "overfit",
        "Make it overfit",
        "Bring the training loss down to {target:.0%} of the held-out loss.",
        TRAINING_LOSS,
        0.1,
        ("rounds", *TREES),
        hint="Give the trees room to learn the noise: more of them, deeper, with smaller leaves.",
        why="Once the wave is learned, further trees fit the noise, which new rows do not share.",
        higher_wins=False,
    ),
    Challenge(
        "stop",
        "Stop in time",
        "Change only the number of rounds, and reach a held-out R² of {target:g}.",
        R2,
        0.53,
        ("rounds",),
        hint="The star on the curve of held-out loss marks its lowest point.",
        why="Early trees learn the shape, and later ones the noise. This is early stopping.",
    ),
    Challenge(
        "xor",
        "Crack XOR",
        "Get {target:.0%} of the held-out points right.",
        ACCURACY,
        0.85,
        ("rounds", *TREES),
        hint="More rounds will not do it. How many questions does it take to find a corner?",
        why="A tree of depth 1 sees one feature, and no sum of those makes XOR. Depth 2 sees both.",
    ),
    Challenge(
        "bad_labels",
        "A fifth are wrong",
        "A fifth of the training labels are bad. Reach a held-out R² of {target:g}.",
        R2,
        0.9,
        MODEL_FIELDS,
        hint="Under squared error, the farther a label, the harder it pulls. Try other losses.",
        why="A robust loss caps the gradient of a far label, and Tukey's takes it to zero.",
    ),
    Challenge(
        "beat_huber",
        "Beat Huber",
        "Move or add up to five points, so that Huber's held-out R² falls to {target:g}.",
        R2,
        0.5,
        POINTS,
        hint="Huber outvotes a bad label with the good ones in its leaf. What if there are none?",
        why="Bad labels side by side fill a leaf, and look like a real group to any loss.",
        higher_wins=False,
        most_points=5,
    ),
)
CHALLENGES = {challenge.name: challenge for challenge in _IN_ORDER}
