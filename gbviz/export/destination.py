"""Checking where a file will go, before the long work that fills it."""

import os
from pathlib import Path

from gbviz.errors import InputError
from gbviz.studies.wording import listed


def check_destination(path: Path, *suffixes: str) -> None:
    """Without `suffixes`, any name will do."""
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {listed(suffixes, 'or')}.")
    try:
        if not path.parent.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: permission denied.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
