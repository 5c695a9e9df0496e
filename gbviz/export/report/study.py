"""The fits behind a report. Each is made the way that its script makes it with public names."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.export.report.subject import Subject
from gbviz.studies.progress import Study, part
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.suspects.search import suspects_study
from gbviz.studies.sweep.plan import Sweep, default_counts
from gbviz.studies.verdict.comparison import Verdict, verdict_study
from gbviz.studies.verdict.scores import BASELINE

# The sweep makes some seventy fits, and the player's rows go into the file.
MOST_ROWS = 3_000
MOST_CELLS = 90_000
FEWEST_SAMPLED = 500
FEWEST_PLAYED = 20  # rounds


@dataclass(frozen=True, eq=False)
class Results:
    subject: Subject
    verdict: Verdict
    suspects: pd.DataFrame
    sweep: Sweep
    sweep_table: pd.DataFrame
    replay: Replay

    @property
    def is_sampled(self) -> bool:
        return len(self.sweep.dataset) < len(self.subject.unspoiled)


def results_study(
    subject: Subject, verdict: Verdict | None = None, suspects: pd.DataFrame | None = None
) -> Study[Results]:
    """`verdict` and `suspects` are computed unless the caller has them already."""
    data, settings = subject.dataset, subject.settings
    shares = np.cumsum([5 * (verdict is None), 2 * (suspects is None), 3])
    judged, searched, swept = (0.95 * shares / shares[-1]).tolist()
    if verdict is None:
        study = verdict_study(data, settings, subject.split, subject.max_rounds)
        verdict = yield from part(study, 0, judged)
    if suspects is None:
        suspects = yield from part(suspects_study(data, settings), judged, searched)
    sweep = _sweep(subject, verdict)
    table = yield from part(sweep.run(), searched, swept)

    # Past the stopping round, to show why it is the one.
    rounds = min(max(2 * verdict.settings.n_estimators, FEWEST_PLAYED), subject.max_rounds)
    replay = Replay.of(_sample(data, subject), replace(verdict.settings, n_estimators=rounds))
    yield 1.0
    return Results(subject, verdict, suspects, sweep, table, replay)


def _sweep(subject: Subject, verdict: Verdict) -> Sweep:
    """Squared error against the best robust loss, with enough rounds for both."""
    rounds = verdict.scores.set_index("loss")["rounds"]
    losses = BASELINE, str(rounds.drop(BASELINE).index[0])
    settings = replace(verdict.settings, n_estimators=int(rounds[list(losses)].max()))
    data = _sample(subject.unspoiled, subject).split(subject.seed)
    counts, engines = default_counts(data), (settings.engine,)
    return Sweep(data, settings, counts, subject.corruption, losses, engines, oracle=True)


def _sample(data: Dataset, subject: Subject) -> Dataset:
    data = subject.split.without_groups(data)
    most = min(MOST_ROWS, max(FEWEST_SAMPLED, MOST_CELLS // data.features.shape[1]))
    if len(data) <= most:
        return data
    rows = data.features.sample(most, random_state=subject.seed % 2**32).index
    return data.take(np.sort(rows))
