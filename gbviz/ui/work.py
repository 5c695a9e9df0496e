"""The data and the fits that the pages share, and long work with its progress."""

import gc
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cache as once
from functools import partial
from typing import TypeVar, cast

import numpy as np
import pandas as pd
import streamlit as st

from gbviz.arrays import Ints, Mask
from gbviz.data.dataset import SAMPLE_STREAM, Dataset
from gbviz.errors import InputError
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.folds import Split
from gbviz.studies.inputs import tree_settings
from gbviz.studies.progress import Study
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.verdict.advice import Removal
from gbviz.studies.verdict.calls import verdict_study
from gbviz.studies.verdict.leaks import find_leaks
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.preview import preview_study
from gbviz.ui import cache, pacing, upload, workers
from gbviz.ui.controls import text
from gbviz.ui.jobs import Job

_Result = TypeVar("_Result")


@once
def warm_up() -> None:
    """Loads the compiled booster, or compiles it, while the page still says that it is starting."""
    X = np.arange(20.0)[:, None]
    fit(Settings(n_estimators=1), X, X).predict(X)
    gc.freeze()  # or every full collection would walk all that has been imported


def clean_data(scene: Scene) -> Dataset:
    """As generated or read, before any label is spoiled on purpose."""
    if scene.data != UPLOAD:
        key = (scene.data, scene.rows, scene.noise, scene.seed)
        return cache.remember(key, scene.built_in, "data")
    return live_sample(upload.selection(scene).dataset)


def live_sample(whole: Dataset) -> Dataset:
    limits = host_limits()
    return sampled(whole, min(limits.live_rows, limits.live_cells // whole.features.shape[1]))


def sampled(dataset: Dataset, most: int) -> Dataset:
    """At most so many rows, under a name that says so."""
    if len(dataset) <= most:
        return dataset

    def sample() -> Dataset:
        rows = np.random.default_rng(SAMPLE_STREAM).choice(len(dataset), most, replace=False)
        name = f"{dataset.name} (a sample of {most:,} of {len(dataset):,} rows)"
        return replace(dataset.take(np.sort(rows)), name=name)

    return cache.remember(("sample", dataset.digest, most), sample)


def data(scene: Scene) -> Dataset:
    clean = clean_data(scene)
    if not (scene.bad or scene.move or scene.add):
        return clean
    key = ("spoiled", clean.digest, scene.bad, scene.corruption, scene.move, scene.add)
    return cache.remember(key, lambda: scene.spoiled(clean), "data")


def replay(dataset: Dataset, settings: Settings) -> Replay:
    check_affordable(dataset, settings)
    key = ("replay", dataset.digest, settings)
    return cache.remember(key, lambda: Replay.of(dataset, settings))


def whole_data(scene: Scene) -> Dataset:
    """For the verdict: every row of an upload as it is, or the built-in data as spoiled."""
    return upload.selection(scene).dataset if scene.data == UPLOAD else data(scene)


def whole_table(scene: Scene) -> tuple[pd.DataFrame, Ints]:
    """The table with all of its columns, and where the rows of `whole_data` are in it."""
    if scene.data == UPLOAD:
        return upload.table(scene).frame, upload.selection(scene).rows
    own = data(scene)
    return own.features.assign(**{own.target_name: own.labels}), np.arange(len(own))


def split_columns(scene: Scene) -> dict[int, str]:
    """Any column but the target can hold the times or groups, whether it is a feature or not."""
    target = whole_data(scene).target_name
    return {at: name for at, name in enumerate(whole_table(scene)[0].columns) if name != target}


def split(scene: Scene) -> Split:
    if scene.split == "random":
        return Split()
    features, columns = list(map(str, whole_data(scene).features)), split_columns(scene)
    among_features = dict(enumerate(features)).get(-1 if scene.by is None else scene.by)
    name = among_features if scene.on is None else columns.get(scene.on)
    if name is None and scene.split == "time":
        return Split(scene.split)
    frame, rows = whole_table(scene)
    return Split.among(scene.split, name or features[0], whole_data(scene), frame.iloc[rows])


def verdict_key(scene: Scene) -> Hashable:
    return whole_data(scene).digest, tree_settings(scene.settings()), split(scene), scene.aim


def verdict(scene: Scene, show_draft: Callable[[Verdict], None] = lambda _: None) -> Verdict:
    dataset, limits, kept = whole_data(scene), host_limits(), cache.store("studies")
    settings = replace(scene.settings(), n_jobs=limits.verdict_jobs)
    arguments = dataset, settings, split(scene), limits.verdict_rounds, scene.aim
    suspects = "suspect rows", dataset.digest, tree_settings(settings)  # whatever the split or aim

    def start(job: Job) -> Study[Verdict]:
        comparing = partial(verdict_study, *arguments, kept.get(suspects))
        found = yield from workers.elsewhere(comparing, job.drafts)
        kept.put(suspects, found.suspects)
        return found

    key, show = ("verdict", verdict_key(scene), limits.verdict_rounds), once(show_draft)
    return study(
        key, "Comparing the losses", start, lambda job: job.drafts and show(job.drafts[-1])
    )


def preview(scene: Scene, advised: Verdict, left_out: Mask) -> Removal:
    """What leaving these rows out would do to the advised model."""
    trying = partial(preview_study, whole_data(scene), split(scene), advised, left_out)
    key = "preview", verdict_key(scene), np.packbits(left_out).tobytes()
    return study(key, "Trying the model without these rows", lambda _: workers.elsewhere(trying))


def leaks(dataset: Dataset) -> tuple[str, ...]:
    return cache.remember(("leaks", dataset.digest), lambda: find_leaks(dataset))


def check_affordable(dataset: Dataset, settings: Settings) -> None:
    most = host_limits().exact_rows
    if settings.max_bins is None and len(dataset) > most:
        raise InputError(f"Exact splits are offered up to {most:,} rows. Choose a number of bins.")


def study(
    key: Hashable,
    label: str,
    start: Callable[[Job], Study[_Result]],
    watch: pacing.Until = lambda _: None,
) -> _Result:
    """Waits for its turn and its end. Visitors with the same store and key share the job."""
    place, kept = st.empty(), cache.store("studies")
    if (result := kept.get(key)) is None:
        job = pacing.follow(Job((kept, key), start), label, place, watch)
        kept.put(key, result := job.outcome.result())
    return cast(_Result, result)


def show_warnings(*messages: str) -> None:
    for message in dict.fromkeys(messages):
        st.warning(text(message), icon=":material/warning:")
