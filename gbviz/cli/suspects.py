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
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@click.option("--fail-on-suspects", "fails", is_flag=True, help="Exit with 1 if there are any.")
def suspects(
    file: str, reference: str | None, model: str | None, as_json: bool, fails: bool, **given: Any
) -> None:
    """List the rows of FILE whose target looks wrong, and say what they have in common."""
    from gbviz.data.cells import FileCells
    from gbviz.data.reading.reader import reading_of
    from gbviz.data.selection import labelled_rows
    from gbviz.export.row_names import row_names
    from gbviz.export.text import suspects_text
    from gbviz.models.readers.opening import read_file
    from gbviz.models.settings import Settings
    from gbviz.models.tasks import task_for
    from gbviz.studies.rounds.watching import as_in_training
    from gbviz.studies.suspects.batch import read_batch
    from gbviz.studies.suspects.search import suspects_study

    reading, columns = options.take(given, options.READING), options.take(given, options.COLUMNS)
    old, old_bytes = None, b""
    if reference:
        old, old_bytes = options.read_file(reference, reading, "In the reference: ")
    table, content = options.read_file(file, (reading_of(old) if old else {}) | reading)
    task, exclude = columns.get("task", "auto"), columns.get("exclude", ())
    left_out = dict[str, str]()
    if model and "target" in columns:  # the model chooses the features
        earlier = old and labelled_rows(old, columns["target"], exclude)
    else:
        selection = options.select_columns(old or table, columns)
        data, left_out = selection.dataset, selection.left_out
        earlier, exclude = (data.features, data.labels), ()
        task = task_for(data.classes).name
    judged_by: list[Any] = []
    if old or model:
        X, y = labelled_rows(table, columns["target"], exclude)
        if booster := read_file(model) if model else None:
            X = as_in_training(booster, FileCells(content, table), X)
            if old and earlier:
                earlier = as_in_training(booster, FileCells(old_bytes, old), earlier[0]), earlier[1]
        data, *judged_by = read_batch(X, y, earlier, booster, task)
        data = replace(data, lines=y.index.to_numpy())
        if unlabelled := len(table.frame) - len(y):
            echo_notes(f"Rows without a target are not checked: {unlabelled:,} of them.")
    found = with_progress(suspects_study(data, Settings(), *judged_by), "Checking the rows")
    echo_notes(*found.attrs["notes"])
    names = row_names(content, table, found["line"].to_numpy(), left_out)
    echo_result(suspects_text(found, as_json, names) + "\n", "json" if as_json else "table")
    if fails and found["suspect"].any():
        raise SystemExit(1)
