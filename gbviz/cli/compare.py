"""gbviz compare: which loss suits a table, and which of its rows look wrong."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gbviz.cli import options
from gbviz.cli.outputs import OutPath, check_outputs
from gbviz.cli.progress import echo_notes, with_progress
from gbviz.cli.streams import echo_result


def _output(name: str, metavar: str, what: str) -> Callable[[Any], Any]:
    """An option --NAME that takes the path of one more file to write."""
    help = f"Also write {what}."
    return click.option(f"--{name}", f"{name}_path", type=OutPath(), metavar=metavar, help=help)


@options.table_command
@click.argument("file")
@options.formats(
    "table", "json", help="json adds the stopping curves, and code that trains the model."
)
@_output("report", "OUT.html", "a report that works offline, and its script as OUT-reproduce.py")
@_output(
    "suspects", "OUT", "FILE with each row's expected value and flags, in its own format or as .csv"
)
@_output("cleaned", "OUT", "FILE without the rows to leave out, in its own format or as .csv")
@click.option(
    "--aim",
    type=click.Choice(["typical", "mean"]),
    default="typical",
    help="mean is for predictions that are added up: it compares losses that keep the total. "
    "Not for classes.",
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
@options.tree_settings
@click.option("--jobs", "n_jobs", default=-1, help="Threads; -1 for all cores.")
@click.option("--seed", type=options.FROM_0, default=0, help="Seeds the folds.")
def compare(
    file: str,
    form: str,
    report_path: Path | None,
    suspects_path: Path | None,
    cleaned_path: Path | None,
    aim: Any,
    engine: str,
    split_kind: Any,
    split_column: str | None,
    max_rounds: int,
    seed: int,
    **given: Any,
) -> None:
    """Cross-validate the usual loss against others on FILE, and say which to use."""
    from gbviz.data.codes import find_codes
    from gbviz.data.reading.names import find_column
    from gbviz.export.files import write_bytes
    from gbviz.export.giveback import give_back, is_csv_wanted
    from gbviz.export.report import Subject, report_study
    from gbviz.export.text import verdict_text
    from gbviz.models.settings import Settings
    from gbviz.models.tasks import task_for
    from gbviz.studies.folds import Split
    from gbviz.studies.suspects.flags import flags_of
    from gbviz.studies.verdict.calls import verdict_study

    check_outputs(file, report=report_path, suspects=suspects_path, cleaned=cleaned_path)
    reading, columns = options.take(given, options.READING), options.take(given, options.COLUMNS)
    table, data = options.read_file(file, reading)
    as_csv = {path: is_csv_wanted(table, path) for path in (suspects_path, cleaned_path) if path}
    column = None if split_column is None else find_column(table.frame, split_column)
    selection = options.select_columns(table, columns, seed)
    split = Split.among(split_kind, column, selection.dataset, table.frame.iloc[selection.rows])
    task = task_for(selection.dataset.classes)
    settings = Settings(task=task, loss=task.baseline, engine=engine, random_state=seed, **given)

    study = verdict_study(selection.dataset, settings, split, max_rounds, aim, fits=settings)
    verdict = with_progress(study, "Comparing losses")
    echo_notes(*verdict.notes)
    echo_result(verdict_text(verdict, form) + "\n", form)
    if codes := [code for code in find_codes(selection.dataset) if not code.is_doubtful]:
        echo_notes(options.missing_advice(codes, table))
    if suspects_path or cleaned_path:
        suspects = verdict.suspects
        echo_notes(*suspects.attrs["notes"])
        if path := suspects_path:
            flags = flags_of(len(table.frame), selection.rows, suspects, verdict.left_out)
            copy = give_back(data, table, added=flags, as_csv=as_csv[path])
            write_bytes(path, copy.make())
            found = f"{suspects['suspect'].sum():,} of {len(suspects):,} rows flagged as suspect"
            echo_notes(*copy.notes, f"Wrote {path}, with {found}.")
        if path := cleaned_path:
            wrong = selection.rows[verdict.left_out]
            without = [*wrong, *selection.declared_missing]
            copy = give_back(data, table, without=without, as_csv=as_csv[path])
            write_bytes(path, copy.make())
            outcome = f"Wrote {path}, without {len(wrong):,} of {len(suspects):,} rows."
            unchanged = f"No label is a mistake to leave out, so {path} keeps those rows."
            echo_notes(*copy.notes, outcome if len(wrong) else unchanged)
            if count := len(selection.declared_missing):
                echo_notes(f"Rows left out because --missing names their target: {count:,}.")
    if report_path:
        subject = Subject.of_file(data, table, reading, selection, settings, split, max_rounds)
        report = with_progress(report_study(subject, verdict), "Making the report")
        script_path = report.write(report_path)
        echo_notes(f"Wrote {report_path}, which contains rows of the table, and {script_path}.")
