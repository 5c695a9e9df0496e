"""gbviz watch: a saved model, round by round, as one page."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from gbviz.cli import options
from gbviz.cli.outputs import OutPath, check_outputs
from gbviz.cli.progress import echo_notes


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--target", required=True, metavar="COL", help="The column that MODEL predicts.")
@click.option("--out", type=OutPath(), required=True, metavar="PAGE.html", help="What to write.")
@click.option("--exclude", multiple=True, metavar="COL", help="Leave out a column. Repeatable.")
@click.option("--loss", metavar="LOSS", help="For a custom objective: the loss to judge it by.")
def watch(model: str, file: str, out: Path, **given: Any) -> None:
    """Play MODEL, saved by XGBoost or LightGBM, on the rows of FILE. Nothing is fitted."""
    from gbviz.export.figure_file import write_page
    from gbviz.export.files import check_destination
    from gbviz.figures.effects_chart import effects_chart
    from gbviz.figures.fit_chart import fit_chart
    from gbviz.studies.rounds.watching import watch_table

    reading = options.take(given, options.READING)
    check_destination(out, ".html")
    for source in (file, model):
        check_outputs(source, out=out)
    replay, notes = watch_table(model, options.read_file(file, reading)[0], **given)
    echo_notes(*notes)
    named = replace(replay.dataset, name=f"{Path(model).name} on {replay.dataset.name}")
    replay = replace(replay, dataset=named)
    write_page(out, fit_chart(replay), effects_chart([replay]))
    click.echo(f"Wrote {out}.", err=True)


watch.params += options.READING
