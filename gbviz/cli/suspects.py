"""gbviz suspects: the rows of a file whose target looks wrong."""

from dataclasses import replace
from typing import Any

import click

from gbviz.cli import options
from gbviz.cli.progress import echo_notes, with_progress
from gbviz.cli.streams import echo_result


@options.table_command
@click.argument("file")
@click.option("--reference", metavar="FILE", help="Earlier rows. Only they are learned from.")
@click.option("--model", metavar="FILE", help="Judge by this XGBoost or LightGBM model.")
@click.option("--json", "as_json", is_flag=True, help="For programs, with every suspect.")
@click.option("--fail-on-suspects", "fails", is_flag=True, help="Exit with 1 if there are any.")
def suspects(
    file: str, reference: str | None, model: str | None, as_json: bool, fails: bool, **given: Any
) -> None:
    """List the rows of FILE whose target looks wrong, and say what they have in common."""
    from gbviz.export.text import suspects_text
    from gbviz.models.settings import Settings
    from gbviz.studies.suspects.batch import lined_up
    from gbviz.studies.suspects.search import suspects_study

    reading, columns = options.take(given)
    old = options.read_file(reference, reading, "In the reference: ")[0] if reference else None
    table = options.read_file(file, (options.reading_of(old) if old else {}) | reading)[0]
    if model:  # which chooses the features
        X, y = options.labelled_rows(table, columns)
        earlier = old and options.labelled_rows(old, columns)
        dataset, batch = lined_up(X, y, earlier, model, columns.get("task", "auto"))
    else:
        dataset, batch = options.select_columns(old or table, columns).dataset, None
        if old:
            X, y = options.labelled_rows(table, {"target": dataset.target_name})
            task = "classification" if dataset.classes else "regression"
            dataset, batch = lined_up(X, y, (dataset.features, dataset.labels), None, task)
    batch = batch and replace(batch, rows=replace(batch.rows, lines=y.index.to_numpy()))

    found = with_progress(suspects_study(dataset, Settings(), batch), "Checking the rows")
    echo_notes(*found.attrs["notes"])
    form = "json" if as_json else "table"
    echo_result(suspects_text(found, form) + "\n", form)
    if fails and found["suspect"].any():
        raise SystemExit(1)
