"""What a command says on standard error while it works: progress and notes."""

import sys

import click

from gbviz.studies.progress import Result, Study, finish

_BAR_STEPS = 100


def with_progress(study: Study[Result], label: str) -> Result:
    with click.progressbar(length=_BAR_STEPS, label=label, file=sys.stderr) as bar:
        return finish(study, lambda share: bar.update(round(share * _BAR_STEPS) - bar.pos))


def echo_notes(*notes: str) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)
