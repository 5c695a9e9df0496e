"""gbviz compare: which loss suits a table, and which of its rows look wrong."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from gbviz.cli.progress import echo_notes, with_progress
from gbviz.cli.table_options import (
    ColumnOptions,
    ReadingOptions,
    read_file,
    reading_options,
    select_columns,
    selection_options,
)

if TYPE_CHECKING:
    import pandas as pd

    from gbviz.data.reading import Table
    from gbviz.data.selection import Selection
    from gbviz.studies.folds import SplitKind


@click.command(context_settings={"show_default": True})
@click.argument("file")
@selection_options
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json"]),
    default="table",
    help="json adds the stopping curves and code that trains the chosen model.",
)
@click.option(
    "--report",
    "report_path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT.html",
    help="Also write a report that works offline, and its script as OUT-reproduce.py.",
)
@click.option(
    "--suspects",
    "suspects_path",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT.csv",
    help="Also write the whole table, with each row's expected value and flags.",
)
@click.option("--engine", type=click.Choice(["gbviz", "xgboost"]), default="gbviz")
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
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds the folds.")
@reading_options
def compare(
    file: str,
    columns: ColumnOptions,
    reading: ReadingOptions,
    form: str,
    report_path: Path | None,
    suspects_path: Path | None,
    engine: str,
    split_kind: "SplitKind",
    split_column: str | None,
    max_rounds: int,
    seed: int,
) -> None:
    """Cross-validate squared error against the robust losses on FILE, and say which to use."""
    from gbviz.data.selection import find_column
    from gbviz.export import verdict_text
    from gbviz.export.destination import check_destination
    from gbviz.export.report import Subject, check_report_path, report_study
    from gbviz.models.settings import Settings
    from gbviz.studies.folds import Split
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
    table = read_file(file, reading)
    split = Split(
        split_kind, None if split_column is None else find_column(table.frame, split_column)
    )
    if split.column is not None:  # it may look like a row id, which is left out by default
        columns = replace(columns, include=(*columns.include, split.column))
    selection = select_columns(table, columns, seed=seed)
    settings = Settings(engine=engine, random_state=seed)

    study = verdict_study(selection.dataset, settings, split, max_rounds)
    verdict = with_progress(study, "Comparing losses")
    echo_notes(*verdict.notes)
    click.echo(verdict_text.FORMATS[form](verdict))
    suspects = None
    if suspects_path:
        suspects = with_progress(suspects_study(selection.dataset, settings), "Scoring rows")
        _write_suspects(suspects_path, table, selection, suspects)
    if report_path:
        subject = Subject.of_file(table, asdict(reading), selection, settings, split, max_rounds)
        report = with_progress(report_study(subject, verdict, suspects), "Making the report")
        script_path = report.write(report_path)
        echo_notes(f"Wrote {report_path}, which contains rows of the table, and {script_path}.")


def _write_suspects(
    path: Path, table: "Table", selection: "Selection", suspects: "pd.DataFrame"
) -> None:
    from gbviz.export.files import write_text
    from gbviz.export.spreadsheet import to_csv
    from gbviz.studies.suspects.flags import with_flags

    write_text(path, to_csv(with_flags(table.frame, selection.rows, suspects)))
    found = f"{suspects['suspect'].sum():,} of {len(suspects):,} rows"
    echo_notes(*suspects.attrs["notes"], f"Wrote {path}, with {found} flagged as suspect.")
