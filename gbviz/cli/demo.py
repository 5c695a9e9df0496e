"""gbviz demo"""

from pathlib import Path

import click

from gbviz.cli.outputs import OutPath
from gbviz.cli.progress import with_progress


@click.command()
@click.argument("folder", metavar="DIR", type=OutPath(file_okay=False))
def demo(folder: Path) -> None:
    """Write the lessons to DIR as a static site, which needs no server and no network."""
    from gbviz.export.demo import write_demo

    index = with_progress(write_demo(folder), "Fitting")
    click.echo(f"Wrote the site. Open {index} in a browser.", err=True)
