import io

import pytest

from gbviz import InputError, read_table


@pytest.mark.parametrize("most", [10**15, 1e12, float("inf")])
def test_a_raised_limit_reserves_nothing(tmp_path, most):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    assert len(read_table(tmp_path / "t.csv", limits={"max_bytes": most}).frame) == 1


def test_a_stream_is_not_read_far_beyond_the_limit():
    stream = io.BytesIO(b"1,2\n" * 2**20)
    with pytest.raises(InputError, match="larger than the limit"):
        read_table(stream, limits={"max_bytes": 100})
    assert stream.read(1)


def test_a_name_may_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~old.csv").write_text("a,b\n1,2\n")
    assert len(read_table("~old.csv").frame) == 1
