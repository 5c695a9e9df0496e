"""Writing files so that a failure never damages one that is already there."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from gbviz.data.phrases import listed
from gbviz.errors import InputError


def check_destination(path: Path, *suffixes: str) -> None:
    """Raises if `path` cannot be written, or ends in none of the `suffixes` that are given.

    Call it before the long work that fills the file.
    """
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in {listed(suffixes, 'or')}.")
    try:
        folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
        if not folder.is_dir():
            raise InputError(f"Cannot write {path}: there is no folder {folder}.")
        if path.is_dir():
            raise InputError(f"Cannot write {path}: it is a folder.")
        # A file is replaced by a draft beside it, so its folder must be writable too.
        needed = [path, folder] if path.is_file() else [path if path.exists() else folder]
        if not all(os.access(each, os.W_OK) for each in needed):
            raise InputError(f"Cannot write {path}: permission denied.")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Writes a whole file in UTF-8, with the line ends as they are."""
    try:
        data = text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"Cannot write {os.fspath(path)}: {error}.") from None
    write_bytes(path, data)


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Writes a whole file. If that fails, a file that was there is left as it was."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a pipe or a device must stay one; a folder raises
        else:
            _replace_atomically(
                Path(os.path.realpath(target)), data
            )  # a link keeps pointing at the file
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror or error}.") from None


def _replace_atomically(target: Path, data: bytes) -> None:
    """Writes a draft beside the target and renames it, which either happens whole or not at all."""
    if target.exists():
        target.open("ab").close()  # renaming would get past a write protection
    draft = target.with_name(f".gbviz-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
