import errno
import os

import pytest

from gbviz import InputError
from gbviz.export.files import write_bytes, write_text


def test_text_is_utf8_with_its_own_line_ends(tmp_path):
    write_text(tmp_path / "out.csv", "δ\r\n1\n")
    assert (tmp_path / "out.csv").read_bytes() == "δ\r\n1\n".encode()
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv"]


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "out.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"out\.csv: No space left"):
        write_text(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("name", "cause"), [("absent/out", "No such file"), (".", "directory")])
def test_a_bad_path_names_the_cause(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_bytes(tmp_path / name, b"")


def test_text_that_cannot_be_encoded_is_refused(tmp_path):
    with pytest.raises(InputError, match="surrogates"):
        write_text(tmp_path / "out", "\udc80")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="needs links and permission bits")
def test_links_and_permissions_survive(tmp_path):
    file, link = tmp_path / "file", tmp_path / "link"
    file.write_text("old")
    file.chmod(0o600)
    link.symlink_to(file)
    write_text(link, "new")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o600)
