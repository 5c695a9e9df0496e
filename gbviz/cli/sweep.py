"""gbviz sweep"""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from gbviz.cli.progress import with_progress
from gbviz.cli.table_options import (
    ColumnOptions,
    ReadingOptions,
    read_file,
    reading_options,
    select_columns,
    selection_options,
)

if TYPE_CHECKING:
    from gbviz.studies.sweep.plan import Sweep

_OUTPUT_OPTIONS = ("preset", "output_format", "figure", "jobs", "scheduler")


def _counts(text: str) -> list[int]:
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not whole numbers like 0,10,50.") from None


def _delta(text: str) -> str | float:
    try:
        return text if text == "auto" else float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither auto nor a number.") from None


@click.command()
@click.argument("file", required=False)
@selection_options
@click.option("--data", metavar="NAME", help="Built-in data in place of FILE.  [default: classic]")
@click.option(
    "--preset", type=click.Choice(["classic"]), help="The classic Huber experiment, exactly."
)
@click.option(
    "--counts",
    type=_counts,
    metavar="N,N,…",
    help="Outlier counts.  [default: up to 30% of the training rows]",
)
@click.option(
    "--loss",
    "losses",
    multiple=True,
    metavar="LOSS",
    default=("squared_error", "pseudo_huber"),
    show_default=True,
    help="A name, or a formula in r and delta. Repeatable.",
)
@click.option(
    "--engine",
    "engines",
    multiple=True,
    type=click.Choice(["xgboost", "gbviz"]),
    default=("xgboost",),
    show_default=True,
    help="Repeatable.",
)
@click.option(
    "--kind",
    metavar="KIND",
    default="shift",
    show_default=True,
    help="Or shift_up, multiply, decimal, heavy_tail, cluster.",
)
@click.option("--size", default=5.0, show_default=True, help="A factor, or standard deviations.")
@click.option("--repeats", default=3, show_default=True, help="Draws of the bad rows.")
@click.option("--oracle", is_flag=True, help="Add squared error on the good rows alone.")
@click.option(
    "--delta",
    type=_delta,
    metavar="NUMBER",
    default="auto",
    show_default=True,
    help="In the target's units.",
)
@click.option("--quantile", default=0.5, show_default=True, help="For the quantile loss.")
@click.option("--rounds", "n_estimators", default=100, show_default=True, help="Trees in each fit.")
@click.option(
    "--learning-rate", default=0.1, show_default=True, help="The share of each tree that is added."
)
@click.option("--max-depth", default=3, show_default=True, help="Of each tree.")
@click.option("--min-samples-leaf", default=5, show_default=True, help="The fewest rows in a leaf.")
@click.option(
    "--seed",
    "random_state",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="For the split and the bad rows.",
)
@click.option("--jobs", default=1, show_default=True, help="Processes; -1 for all cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
    help="table shows the means.",
)
@click.option(
    "--figure", metavar="OUT", help="Write the chart: .html, or with kaleido .png, .svg or .pdf."
)
@reading_options
def sweep(
    output_format: str, figure: str | None, jobs: int, scheduler: str | None, **options: Any
) -> None:
    """Score each loss on clean test labels as more training labels are corrupted."""
    from gbviz.export import sweep_text
    from gbviz.studies.sweep.plan import sweep_warnings

    if figure:
        from gbviz.export.figure_file import check_figure_path

        check_figure_path(figure)
    plan = _plan(**options)
    table = with_progress(plan.run(jobs, scheduler), "Fitting")
    for warning in sweep_warnings(table):
        click.echo(f"Warning: {warning}", err=True)
    click.echo(sweep_text.FORMATS[output_format](plan, table), nl=False)
    if figure:
        from gbviz.export.figure_file import write_figure
        from gbviz.figures.sweep_charts import sweep_chart

        write_figure(sweep_chart(table, sweep=plan), figure)


def _plan(
    file: str | None,
    data: str | None,
    preset: str | None,
    reading: ReadingOptions,
    columns: ColumnOptions,
    **options: Any,
) -> "Sweep":
    from gbviz.data import builtin
    from gbviz.studies.sweep.plan import Sweep, plan_sweep

    if preset:
        context = click.get_current_context()
        for option in context.command.params:
            is_given = context.get_parameter_source(str(option.name)) == ParameterSource.COMMANDLINE
            if is_given and option.name not in _OUTPUT_OPTIONS:
                raise click.UsageError(
                    f"The preset fixes everything, so it takes no {option.get_error_hint(context)}."
                )
        return Sweep.classic()
    if file and data:
        raise click.UsageError("Give FILE or --data, not both.")
    if not file and (reading, columns) != (ReadingOptions(), ColumnOptions()):
        raise click.UsageError("--target and the options for reading need a FILE.")
    seed = options["random_state"]
    if file:
        return plan_sweep(
            select_columns(read_file(file, reading), columns, seed=seed).dataset, **options
        )
    return plan_sweep(builtin.load(data or "classic", seed=seed), **options)
