"""The Python script that reproduces a report's numbers. Values enter it only through repr."""

from typing import Any

from gbviz.export.rendering import render
from gbviz.export.report.study import Results
from gbviz.export.report.tables import LISTED_SUSPECTS, versions
from gbviz.studies.inputs import tree_arguments


def script_of(results: Results) -> str:
    subject, sweep = results.subject, results.sweep
    settings, split = subject.settings, subject.split
    trees = tree_arguments(settings) | {"random_state": subject.seed}
    comparing: dict[str, Any] = {"engine": settings.engine, "delta": settings.delta}
    comparing |= {"max_rounds": subject.max_rounds, "split": split.kind}
    if split.column is not None:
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
    }
    return render(
        "script.py",
        subject=subject,
        version=versions()["gbviz"],
        features=[str(name) for name in subject.dataset.features.columns],
        trees=trees,
        comparing=comparing,
        sweeping=sweeping,
        sampled=len(sweep.dataset) if results.is_sampled else None,
        listed=LISTED_SUSPECTS,
    )
