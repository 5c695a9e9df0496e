"""A large file is split in pieces, on several threads. Where the cuts fall must not matter."""

from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbviz import InputError, read_table
from gbviz.data.reading import splitting

LINES = [
    "1,2.5,a",
    '2,-1,"b, c"',
    '3,0.25,"two\nlines"',
    '4,7,"looks like\n5,6,a row"',
    '5,8,5" pipe',
    '6,9,"open',
    "7, 1.5 ,é",
    "8,?",
    "",
]


def outcome(text, piece_bytes):
    with patch.object(splitting, "PIECE_BYTES", piece_bytes):
        try:
            table = read_table(text.encode())
        except InputError as error:
            return str(error)
    return table.frame.to_csv(), table.lines.tolist(), table.notes


@given(st.lists(st.sampled_from(LINES), max_size=8), st.integers(1, 40))
def test_any_cut_gives_the_same_table(lines, piece_bytes):
    text = "\n".join(["A title", "", "id,size,name", *LINES[:2] * 3, *lines, LINES[0]])
    assert outcome(text, piece_bytes) == outcome(text, len(text) + 1)


@pytest.mark.parametrize("piece_bytes", [1, 12, 30])
def test_a_cut_inside_a_quoted_cell_keeps_the_cell(piece_bytes):
    text = "\n".join(["id,size,name", *LINES[:2] * 3, LINES[3], LINES[0]])
    with patch.object(splitting, "PIECE_BYTES", piece_bytes):
        table = read_table(text.encode())
    assert table.frame["name"].tolist()[-2:] == ["looks like\n5,6,a row", "a"]


def test_a_file_of_many_pieces_reads_as_pandas_reads_it(tmp_path):
    path, rows = tmp_path / "long.csv", range(300_000)
    path.write_text("Title\n\nn,half,name\n" + "".join(f"{n},{n / 2},k{n % 7}\n" for n in rows))
    assert path.stat().st_size > 2 * splitting.PIECE_BYTES
    table = read_table(path)
    pd.testing.assert_frame_equal(table.frame, pd.read_csv(path, skiprows=2))
    assert table.lines.tolist() == [n + 4 for n in rows]


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_file_that_breaks_off_inside_a_quote_is_refused(end):
    with pytest.raises(InputError, match="A quote opens on line 4"):
        read_table(f'a,b\n1,"120"\n2,"130"\n3,"14{end}'.encode())
