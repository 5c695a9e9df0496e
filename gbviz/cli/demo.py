"""gbviz demo"""

from pathlib import Path

import click

from gbviz.cli.outputs import OutPath
from gbviz.cli.progress import with_progress


@click.command()
@click.argument("folder", metavar="DIR", type=OutPath(file_okay=False))
@click.option(
    "--app-url",
    metavar="URL",
    help="The address of a hosted dashboard, for the story's steps to open in.",
)
def demo(folder: Path, app_url: str | None) -> None:
    """Write the story to DIR as a static site, which needs no server and no network."""
    from gbviz.export.demo import write_demo

    index = with_progress(write_demo(folder, app_url or None), "Fitting")
    click.echo(f"Wrote the site. Open {index} in a browser.", err=True)
