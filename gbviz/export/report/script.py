"""The Python script that reproduces a report's numbers. Values enter it only through repr."""

from typing import Any

import numpy as np

from gbviz.export.rendering import render
from gbviz.export.report.study import Results
from gbviz.export.report.tables import versions
from gbviz.studies.inputs import other_arguments, tree_arguments
from gbviz.studies.verdict.aims import goal_for


def script_of(results: Results) -> str:
    """The source of a script that prints a report's numbers, by documented names alone.

    None of those makes built-in data, so the script holds that.
    """
    subject, sweep = results.subject, results.sweep
    settings, split, data = subject.settings, subject.split, subject.dataset
    trees = tree_arguments(settings) | {"random_state": subject.seed, "task": settings.task.name}
    comparing: dict[str, Any] = dict(goal_for(results.verdict.aim, settings.task).arguments)
    comparing |= {"engine": settings.engine, "delta": settings.delta}
    comparing |= {"max_rounds": subject.max_rounds, "split": split.kind}
    others = other_arguments(results.verdict.settings)  # the app resets these
    comparing |= others
    if split.column is not None and split.values is None:
        comparing["split_column"] = split.column
    sweeping = {
        "counts": list(sweep.counts),
        "losses": list(sweep.losses),
        "engines": settings.engine,
        "delta": settings.delta,
        "n_estimators": sweep.settings.n_estimators,
        "kind": subject.corruption.kind,
        "size": subject.corruption.size,
        "repeats": sweep.repeats,
        "oracle": sweep.oracle,
        **others,
    }
    return render(
        "script.py",
        subject=subject,
        users_rows=list(results.verdict.recipe.left_out)
        if results.verdict.is_users_choice
        else None,
        has_confusion=results.verdict.confusion is not None,
        version=versions()["gbviz"],
        features=[str(name) for name in data.features.columns],
        groups=data.features.columns.difference(sweep.dataset.features.columns).tolist(),
        is_corrupted=not np.array_equal(data.target, subject.uncorrupted.target),
        trees=trees,
        comparing=comparing,
        sweeping=sweeping,
        sampled=len(sweep.dataset) if results.is_sampled else None,
    )
