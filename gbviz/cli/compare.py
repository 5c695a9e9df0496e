"""gbviz compare: which loss suits a table, and which of its rows look wrong."""

from pathlib import Path
from typing import Any

import click

from gbviz.cli import options
from gbviz.cli.progress import echo_notes, with_progress

_OUT = click.Path(dir_okay=False, path_type=Path)


@options.table_command
@click.argument("file")
@options.formats(
    "table", "json", help="json adds the stopping curves, and code that trains the model."
)
@click.option(
    "--report",
    "report_path",
    type=_OUT,
    metavar="OUT.html",
    help="Also write a report that works offline, and its script as OUT-reproduce.py.",
)
@click.option(
    "--suspects",
    "suspects_path",
    type=_OUT,
    metavar="OUT.csv",
    help="Also write the whole table, with each row's expected value and flags.",
)
@click.option("--engine", type=options.ENGINE, default="gbviz")
@click.option(
    "--split",
    "split_kind",
    type=click.Choice(["random", "time", "group"]),
    default="random",
    help="time predicts later rows from earlier ones; group keeps each group's rows together.",
)
@click.option(
    "--split-column", metavar="COL", help="The times or groups. Without it, time is row order."
)
@click.option(
    "--max-rounds",
    type=click.IntRange(min=1),
    default=400,
    help="The most rounds to try while the error keeps falling.",
)
@click.option("--seed", type=options.FROM_0, default=0, help="Seeds the folds.")
def compare(
    file: str,
    form: str,
    report_path: Path | None,
    suspects_path: Path | None,
    engine: str,
    split_kind: Any,
    split_column: str | None,
    max_rounds: int,
    seed: int,
    **given: Any,
) -> None:
    """Cross-validate squared error against the robust losses on FILE, and say which to use."""
    from gbviz.data.selection import find_column
    from gbviz.export.files import check_destination, write_text
    from gbviz.export.report import Subject, check_report_path, report_study
    from gbviz.export.spreadsheet import to_csv
    from gbviz.export.text import verdict_text
    from gbviz.models.settings import Settings
    from gbviz.studies.folds import Split
    from gbviz.studies.suspects.flags import with_flags
    from gbviz.studies.suspects.search import suspects_study
    from gbviz.studies.verdict.comparison import verdict_study

    for option, path in (("--report", report_path), ("--suspects", suspects_path)):
        if path and path.resolve() == Path(file).resolve():
            raise click.UsageError(f"{option} would overwrite FILE. Give it another name.")
    if report_path:
        check_report_path(report_path)
    if suspects_path:
        check_destination(suspects_path)
    if report_path and suspects_path and report_path.resolve() == suspects_path.resolve():
        raise click.UsageError("--report would overwrite --suspects. Give it another name.")
    reading, columns = options.take(given)
    table = options.read_file(file, reading)
    column = None if split_column is None else find_column(table.frame, split_column)
    split = Split(split_kind, column)
    if split.column is not None:  # it may look like a row id, which is left out by default
        columns["include"] = (*columns.get("include", ()), split.column)
    selection = options.select_columns(table, columns, seed)
    settings = Settings(engine=engine, random_state=seed)

    study = verdict_study(selection.dataset, settings, split, max_rounds)
    verdict = with_progress(study, "Comparing losses")
    echo_notes(*verdict.notes)
    click.echo(verdict_text(verdict, form))
    suspects = None
    if suspects_path:
        suspects = with_progress(suspects_study(selection.dataset, settings), "Scoring rows")
        write_text(suspects_path, to_csv(with_flags(table.frame, selection.rows, suspects)))
        found = f"{suspects['suspect'].sum():,} of {len(suspects):,} rows flagged as suspect"
        echo_notes(*suspects.attrs["notes"], f"Wrote {suspects_path}, with {found}.")
    if report_path:
        subject = Subject.of_file(table, reading, selection, settings, split, max_rounds)
        report = with_progress(report_study(subject, verdict, suspects), "Making the report")
        script_path = report.write(report_path)
        echo_notes(f"Wrote {report_path}, which contains rows of the table, and {script_path}.")
