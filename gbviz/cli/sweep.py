"""gbviz sweep"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from gbviz.cli import options
from gbviz.cli.outputs import OutPath, check_outputs
from gbviz.cli.progress import with_progress
from gbviz.cli.streams import echo_result

if TYPE_CHECKING:
    from gbviz.studies.sweep.plan import Sweep

_OUTPUT_OPTIONS = ("preset", "form", "figure", "jobs", "scheduler")


def _parse_counts(text: str) -> list[int]:
    """Parses the value of --counts, such as "0,10,50"."""
    try:
        return [int(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not whole numbers like 0,10,50.") from None


@options.table_command
@click.argument("file", required=False)
@click.option("--data", metavar="NAME", help="Built-in data in place of FILE.  [default: classic]")
@click.option(
    "--preset", type=click.Choice(["classic"]), help="The classic Huber experiment, exactly."
)
@click.option(
    "--counts",
    type=_parse_counts,
    metavar="N,N,…",
    help="Of outliers; by default, to 30% of the rows.",
)
@click.option(
    "--loss",
    "losses",
    multiple=True,
    metavar="LOSS",
    default=("squared_error", "pseudo_huber"),
    help="A name, or a formula in r and delta. Repeatable. For classes, by default log_loss and "
    "robust_log_loss.",
)
@click.option(
    "--engine",
    "engines",
    multiple=True,
    type=options.ENGINE,
    default=("xgboost",),
    help="Repeatable.",
)
@click.option(
    "--kind",
    default="shift",
    help="Or shift_up, multiply, decimal, heavy_tail, cluster, zero, units, swap, code. For "
    "classes, flip (the default), flip_one_way or flip_boundary.",
)
@click.option("--size", default=5.0, help="A factor, or standard deviations.")
@click.option("--repeats", default=3, help="Draws of the bad rows.")
@click.option(
    "--oracle", is_flag=True, help="Add squared error or log-loss on the good rows alone."
)
@click.option(
    "--stock-huber", is_flag=True, help="Add XGBoost's built-in pseudo-Huber as it comes."
)
@options.setting("quantile")
@options.setting("n_estimators", "--rounds")
@options.tree_settings
@click.option(
    "--seed", "random_state", type=options.FROM_0, default=0, help="For the split and bad rows."
)
@click.option("--jobs", default=1, help="Processes; -1 for all cores.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler.")
@options.formats("table", "csv", "json", help="table shows the means.")
@click.option(
    "--figure",
    type=OutPath(),
    metavar="OUT",
    help="Write the chart: .html, or with kaleido .png, .svg or .pdf.",
)
def sweep(form: str, figure: Path | None, jobs: int, scheduler: str | None, **given: Any) -> None:
    """Score each loss on clean test labels as more training labels are corrupted."""
    from gbviz.export.text import sweep_text
    from gbviz.studies.sweep.plan import sweep_warnings

    check_outputs(given["file"], figure=figure)
    plan = _sweep_from_options(**given)
    table = with_progress(plan.run(jobs, scheduler), "Fitting")
    for warning in sweep_warnings(table):
        click.echo(f"Warning: {warning}", err=True)
    echo_result(sweep_text(plan, table, form), form)
    if figure:
        from gbviz.export.figure_file import write_figure
        from gbviz.figures.sweep_charts import sweep_chart

        write_figure(sweep_chart(table, sweep=plan), figure)


def _sweep_from_options(
    file: str | None, data: str | None, preset: str | None, **given: Any
) -> "Sweep":
    """Returns the sweep that the options ask for: on a file, on built-in data, or the preset."""
    from gbviz.data import builtin
    from gbviz.studies.sweep.calls import plan_sweep
    from gbviz.studies.sweep.classic import classic_sweep

    context = click.get_current_context()
    if preset:
        for option in context.command.params:
            is_given = context.get_parameter_source(str(option.name)) == ParameterSource.COMMANDLINE
            if is_given and option.name not in _OUTPUT_OPTIONS:
                raise click.UsageError(
                    f"The preset fixes everything, so it takes no {option.get_error_hint(context)}."
                )
        return classic_sweep()
    if file and data:
        raise click.UsageError("Give FILE or --data, not both.")
    for name in ("losses", "kind"):  # the target's task has its own defaults
        if context.get_parameter_source(name) == ParameterSource.DEFAULT:
            del given[name]
    reading, columns = options.take(given, options.READING), options.take(given, options.COLUMNS)
    if not file and (reading or columns):
        raise click.UsageError("--target and the options for reading need a FILE.")
    seed = given["random_state"]
    if file:
        table, _ = options.read_file(file, reading)
        return plan_sweep(options.select_columns(table, columns, seed).dataset, **given)
    return plan_sweep(builtin.load(data or "classic", seed=seed), **given)
