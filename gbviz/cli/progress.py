"""What a command says on standard error while it works: progress and notes."""

import sys
from contextlib import closing

import click

from gbviz.studies.progress import Result, Study, finish

_BAR_STEPS = 100


def with_progress(study: Study[Result], label: str) -> Result:
    """Runs a study to its end with a progress bar on standard error, and returns its result."""
    bar = click.progressbar(length=_BAR_STEPS, label=label, file=sys.stderr)
    with bar, closing(study):  # an interruption between two steps must stop its workers too
        return finish(study, lambda share: bar.update(round(share * _BAR_STEPS) - bar.pos))


def echo_notes(*notes: str) -> None:
    """Prints each note on standard error."""
    for note in notes:
        click.echo(f"Note: {note}", err=True)
