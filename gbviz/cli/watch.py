"""gbviz watch: a saved model, round by round, as one page."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gbviz.cli import options
from gbviz.cli.outputs import OutPath, check_outputs
from gbviz.cli.progress import echo_notes

HOLDS_ROWS = (
    "The page holds rows of {}: their line numbers, their target and the model's main features. "
    "Share it only with those who may see them."
)


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--target", required=True, metavar="COL", help="The column that MODEL predicts.")
@click.option("--out", type=OutPath(), required=True, metavar="PAGE.html", help="What to write.")
@click.option("--exclude", multiple=True, metavar="COL", help="Leave out a column. Repeatable.")
@click.option("--loss", metavar="LOSS", help="For a custom objective: the loss to judge it by.")
@click.option(
    "--base-margin",
    multiple=True,
    metavar="COL",
    help='The base_margin or init_score of training, as COL or "log(COL)". Repeat for each class.',
)
@click.option("--classes", metavar="A,B,…", help="The labels of the model's classes 0, 1, …")
@click.option("--force", is_flag=True, help="Show a model that seems misread or very poor.")
def watch(model: str, file: str, out: Path, **given: Any) -> None:
    """Play MODEL, saved by XGBoost or LightGBM, on the rows of FILE. Nothing is fitted.

    For a model that XGBoost trained on a sparse matrix, add --missing 0, which spares the target.
    """
    from gbviz.data.cells import FileCells
    from gbviz.export.files import check_destination, write_text
    from gbviz.export.rendering import render
    from gbviz.figures.rounds_page.effects_chart import effects_chart
    from gbviz.figures.rounds_page.fit_chart import fit_chart
    from gbviz.models.readers.training import Training
    from gbviz.studies.rounds.watching import Options, watch_table

    check_destination(out, ".html")
    for source in (file, model):
        check_outputs(source, out=out)
    # The zeros of a sparse matrix are missing to the model, but a target of 0 is a label.
    zeros = [entry for entry in given["missing"] if entry in ("0", "0.0")]
    given["missing"] = tuple(entry for entry in given["missing"] if entry not in zeros)
    table, data = options.read_file(file, options.take(given, options.READING))
    classes = next(csv.reader([given["classes"] or ""], skipinitialspace=True))
    training = Training.of(given["loss"], 0 if zeros else None, classes)
    chosen = Options(training, given["base_margin"], given["force"])
    replay, notes = watch_table(
        model, FileCells(data, table), given["target"], given["exclude"], chosen
    )
    echo_notes(*notes)

    named = replace(replay.dataset, name=f"{Path(model).name} on {table.name}")
    replay, privacy = replace(replay, dataset=named), HOLDS_ROWS.format(table.name)
    charts = fit_chart(replay), effects_chart([replay])
    write_text(out, render("watch.html", charts=charts, notes=notes, privacy=privacy))
    click.echo(f"Wrote {out}.", err=True)
    echo_notes(privacy)


watch.params += options.READING
