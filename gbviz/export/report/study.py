"""The fits behind a report. Each is made the way that its script makes it with public names."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gbviz.core.losses import LOSSES
from gbviz.data.dataset import Dataset
from gbviz.export.report.subject import Subject
from gbviz.models.settings import Settings
from gbviz.studies.progress import Study, part
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.sweep.plan import Sweep, default_counts
from gbviz.studies.verdict.outcome import Verdict

# The sweep makes some seventy fits, and the player's rows go into the file.
MOST_ROWS = 3_000
MOST_CELLS = 90_000
FEWEST_SAMPLED = 500  # rows, however wide the table; with fewer, the sweep is mostly noise
FEWEST_PLAYED_ROUNDS = 20  # or the player would have next to nothing to play


@dataclass(frozen=True, eq=False)
class Results:
    """Everything that a report shows: the verdict, an outlier sweep and a replay of the fit."""

    subject: Subject
    verdict: Verdict
    sweep: Sweep
    sweep_table: pd.DataFrame
    replay: Replay

    @property
    def is_sampled(self) -> bool:
        """Whether the sweep and the player use only a sample of the rows."""
        return len(self.sweep.dataset) < len(self.subject.uncorrupted)


def results_study(subject: Subject, verdict: Verdict) -> Study[Results]:
    """Runs a report's outlier sweep and fits the advised model for its player."""
    sweep = _sweep(subject, verdict)
    table = yield from part(sweep.run(), 0, 0.9)

    # Past the stopping round, to show why it is the one.
    rounds = min(max(2 * verdict.settings.n_estimators, FEWEST_PLAYED_ROUNDS), subject.max_rounds)
    data = _sample(subject.dataset.take(np.flatnonzero(~verdict.left_out)), subject)
    if verdict.log_target:
        data = _on_logarithms(data)
    replay = Replay.of(data, replace(verdict.settings, n_estimators=rounds))
    yield 1.0
    return Results(subject, verdict, sweep, table, replay)


def _on_logarithms(data: Dataset) -> Dataset:
    """The data set with the logarithm of its target."""
    # An added point has no clean label, and one that was moved may have had none above 0.
    clean = np.where(data.clean_target > 0, data.clean_target, data.target)
    name = f"log({data.target_name})"
    return replace(data, target=np.log(data.target), clean_target=np.log(clean), target_name=name)


def _sweep(subject: Subject, verdict: Verdict) -> Sweep:
    """Plans a sweep of the usual loss against the best robust one, with enough rounds for both."""
    scores = verdict.scores.query("log_target == 0").sort_values(verdict.ranked_by)
    rounds = scores.groupby("loss", sort=False)["rounds"].first()
    robust = (str(loss) for loss in rounds.index if LOSSES[loss].robust)
    losses = verdict.settings.task.baseline, next(robust, verdict.settings.task.resistant)
    usual = min(Settings.n_estimators, subject.max_rounds)  # for a loss that was not compared
    enough = int(rounds.reindex(losses, fill_value=usual).max())
    settings = replace(verdict.settings, n_estimators=enough, delta=subject.settings.delta)
    data = _sample(subject.uncorrupted, subject).split(subject.seed)
    counts = default_counts(data, kind=subject.corruption.kind)
    engines = (settings.engine,)
    return Sweep(data, settings, counts, subject.corruption, losses, engines, oracle=True)


def _sample(data: Dataset, subject: Subject) -> Dataset:
    """As many random rows as a report can afford, drawn as its script draws them."""
    data = subject.split.without_groups(data)
    most = min(MOST_ROWS, max(FEWEST_SAMPLED, MOST_CELLS // data.features.shape[1]))
    if len(data) <= most:
        return data
    rows = data.features.sample(most, random_state=subject.seed % 2**32).index
    return data.take(np.sort(rows))
