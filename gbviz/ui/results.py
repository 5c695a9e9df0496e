"""The data, the fits and the verdict of a visitor's scene, which the pages share."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from gbviz.arrays import Ints
from gbviz.data.dataset import SAMPLE_STREAM, Dataset
from gbviz.errors import InputError
from gbviz.models.settings import Settings
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import BLANK, UPLOAD, Scene
from gbviz.studies.folds import Split
from gbviz.studies.inputs import FEWEST_ROWS, tree_settings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.verdict.aims import Aim
from gbviz.studies.verdict.calls import verdict_study
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.outcome import Verdict
from gbviz.ui.runtime import work
from gbviz.ui.runtime.session import Session
from gbviz.ui.runtime.workers import send_draft


def clean_data(session: Session, scene: Scene | None = None) -> Dataset:
    """As generated or read, before any label is spoiled on purpose."""
    scene = scene or session.scene
    if scene.data == BLANK and len(scene.built_in()) < FEWEST_ROWS:
        raise InputError(f"This page needs {FEWEST_ROWS} points or more. Add them on Rounds.")
    return source_data(session, scene)


def source_data(session: Session, scene: Scene) -> Dataset:
    """The same, however few points the canvas has."""
    if scene.data == BLANK:
        return scene.built_in()
    if scene.data != UPLOAD:
        key = (scene.data, scene.rows, scene.noise, scene.seed)
        return session.cache.remember(key, scene.built_in)
    return live_sample(session, session.file.selection(scene).dataset)


def live_sample(session: Session, whole: Dataset) -> Dataset:
    """The data set, sampled down if need be to the size that this host refits interactively."""
    limits = host_limits()
    most = min(limits.live_rows, limits.live_cells // whole.features.shape[1])
    return sampled(session, whole, most)


def sampled(session: Session, dataset: Dataset, most: int) -> Dataset:
    """At most so many rows, under a name that says so."""
    if len(dataset) <= most:
        return dataset

    def sample() -> Dataset:
        rows = np.random.default_rng(SAMPLE_STREAM).choice(len(dataset), most, replace=False)
        name = f"{dataset.name} (a sample of {most:,} of {len(dataset):,} rows)"
        return replace(dataset.take(np.sort(rows)), name=name)

    return session.cache.remember(("sample", dataset.digest, most), sample)


def data(session: Session, scene: Scene | None = None) -> Dataset:
    """With the bad labels and the placed points, of the visitor's scene or of a variant of it."""
    scene = scene or session.scene
    return _spoiled(session, scene, clean_data(session, scene))


def shown_data(session: Session, scene: Scene | None = None) -> Dataset:
    """The same for a single fit, which need not hold any rows out."""
    scene = scene or session.scene
    clean = source_data(session, scene)
    return _spoiled(session, scene, clean if scene.holds_out(clean) else clean.all_training())


def _spoiled(session: Session, scene: Scene, clean: Dataset) -> Dataset:
    """Gives a data set the scene's bad labels and placed points, with a cache."""
    if not (scene.bad or scene.move or scene.placed):
        return clean
    key = ("spoiled", clean.digest, scene.bad, scene.corruption, scene.move, scene.add)
    return session.cache.remember(key, lambda: scene.with_bad_labels(clean))


def replay(session: Session, dataset: Dataset, settings: Settings) -> Replay:
    """Fits a model to view round by round, or takes it from the visitor's cache."""
    if not len(dataset):
        raise InputError("There is nothing to fit yet. Add some points on Rounds.")
    check_affordable(dataset, settings)
    key = ("replay", dataset.digest, settings)
    return session.cache.remember(key, lambda: Replay.of(dataset, settings))


def whole_data(session: Session) -> Dataset:
    """For the verdict: every row of an upload as it is, or the built-in data as spoiled."""
    scene = session.scene
    return session.file.selection(scene).dataset if scene.data == UPLOAD else data(session)


def whole_table(session: Session) -> tuple[pd.DataFrame, Ints]:
    """The table with all of its columns, and where the rows of `whole_data` are in it."""
    scene = session.scene
    if scene.data == UPLOAD:
        return session.file.table(scene).frame, session.file.selection(scene).rows
    own = data(session)
    return own.features.assign(**{own.target_name: own.labels}), np.arange(len(own))


def split_columns(session: Session) -> dict[int, str]:
    """Any column but the target can hold the times or groups, whether it is a feature or not."""
    target = whole_data(session).target_name
    return {at: name for at, name in enumerate(whole_table(session)[0].columns) if name != target}


def split(session: Session) -> Split:
    """How the visitor chose to hold rows out: at random, or by time or by group."""
    scene = session.scene
    if scene.split == "random":
        return Split()
    features, columns = list(map(str, whole_data(session).features)), split_columns(session)
    among_features = dict(enumerate(features)).get(-1 if scene.by is None else scene.by)
    name = among_features if scene.on is None else columns.get(scene.on)
    if name is None and scene.split == "time":
        return Split(scene.split)
    frame, rows = whole_table(session)
    return Split.among(scene.split, name or features[0], whole_data(session), frame.iloc[rows])


def verdict_key(session: Session) -> Hashable:
    """With the visitor's limit on rounds, so that only those with the same limit share a result."""
    scene, rounds = session.scene, host_limits().verdict_rounds
    trees = tree_settings(scene.settings())
    return whole_data(session).digest, trees, split(session), scene.aim, rounds


def verdict_arguments(session: Session) -> tuple[Dataset, Settings, Split, int, Aim]:
    """What `verdict_study` takes first: the data, settings, split, limit on rounds and aim."""
    scene, limits = session.scene, host_limits()
    settings = replace(scene.settings(), n_jobs=limits.verdict_jobs)
    return whole_data(session), settings, split(session), limits.verdict_rounds, scene.aim


def verdict(session: Session, on_draft: Callable[[Verdict], None] = lambda _: None) -> Verdict:
    """Compares the losses on the visitor's data as a background job, and returns the advice."""
    trees = tree_settings(session.scene.settings())
    suspects_key = "suspect rows", whole_data(session).digest, trees  # for any split or aim
    suspects = session.cache.get(suspects_key)
    task = partial(verdict_study, *verdict_arguments(session), suspects, send_draft)
    key = "verdict", verdict_key(session)
    found: Verdict = work.run(session, "Comparing the losses", key, task, on_draft)
    if suspects is None:
        session.cache.put(suspects_key, found.suspects, is_slow=True)
    return found


def leaks(session: Session, dataset: Dataset) -> tuple[str, ...]:
    """Warnings about features that seem to give the target away, cached for each data set."""
    return session.cache.remember(("leaks", dataset.digest), lambda: find_leaks(dataset))


def check_affordable(dataset: Dataset, settings: Settings) -> None:
    """Raises InputError if exact splits are asked for on more rows than this host allows."""
    most = host_limits().exact_rows
    if settings.max_bins is None and len(dataset) > most:
        raise InputError(f"Exact splits are offered up to {most:,} rows. Choose a number of bins.")
