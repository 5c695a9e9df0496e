"""A table written in any ordinary form comes back the same."""

import contextlib
import csv
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from gbviz.data.reading import read_table
from gbviz.errors import InputError

NAMES = ["price", "floor area", "Größe", "a,b", "x[1]", "y", "rate; net"]
WORDS = ["None", "Köln", "New York", "a, b", "c; d", 'the "best"', "two\nlines", "O'Neil", "é|è"]
DATE_FORMS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows = draw(st.integers(5, 30))
    days = np.append(rng.integers(0, 3_000, rows - 1), 20)  # the 21st shows the order
    makers = {
        "float": lambda: rng.integers(-(10**8), 10**8, rows) / 100 + 0.0,
        "gaps": lambda: np.where(np.arange(rows) % 4 == 1, np.nan, rng.integers(0, 99, rows) + 0.5),
        "int": lambda: rng.integers(-5_000, 5_000, rows),
        "text": lambda: pd.array(rng.choice(WORDS, rows), dtype="str"),
        "bool": lambda: rng.random(rows) < 0.5,
        "date": lambda: (np.datetime64("2015-01-01") + days).astype("datetime64[us]"),
    }
    kinds = [*draw(st.lists(st.sampled_from(list(makers)), min_size=1, max_size=5)), "float"]
    names = draw(st.permutations(NAMES))
    return pd.DataFrame({name: makers[kind]() for name, kind in zip(names, kinds, strict=False)})


@st.composite
def saved_as_text(draw, frame):
    """The file's bytes, and the line on which each row starts."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    separator, line_end = pick(",", ";", "\t", "|"), pick("\n", "\r\n", "\r")
    thousands, decimal = pick(("", "."), (",", "."), ("", ","), (".", ","), ("\xa0", ","))
    money, missing, date_form = pick("{}", "${}", "{} €"), pick("", "?", "n/a"), pick(*DATE_FORMS)
    marks = str.maketrans({",": thousands, ".": decimal})

    def spell(cell):
        if isinstance(cell, float):
            return missing if np.isnan(cell) else money.format(f"{cell:,.2f}".translate(marks))
        if isinstance(cell, pd.Timestamp):
            return cell.strftime(date_form)
        return f"{cell:,}".translate(marks) if type(cell) is int else str(cell)

    file = io.StringIO()
    quoting = pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    writer = csv.writer(file, delimiter=separator, quoting=quoting, lineterminator="\n")
    file.write(pick("", f"sep={separator}\n") + pick("", "Sales, by region\n\n", "Report 2024\n"))
    padding, margin, gap = pick("", " "), pick([], [""]), pick(None, 2)
    writer.writerow([name + padding for name in frame.columns] + margin)
    lines = []
    for position, row in enumerate(frame.astype(object).to_numpy()):
        if position == gap:
            file.write("\n")
        lines.append(file.getvalue().count("\n") + 1)
        writer.writerow([spell(cell) for cell in row] + margin)
    if draw(st.booleans()):
        writer.writerow(["Total", *[""] * (frame.shape[1] - 2), spell(1.5), *margin])
    file.write(pick("", "\n\n", "\nSource: our own survey\n"))
    text = file.getvalue().replace("\n", line_end)
    return text.encode(pick("utf-8", "utf-8-sig", "utf-16", "cp1252")), lines


@settings(max_examples=100)
@given(tables(), st.data())
def test_text(frame, data):
    file, lines = data.draw(saved_as_text(frame))
    table = read_table(file)
    pd.testing.assert_frame_equal(table.frame, frame, check_exact=True)
    assert table.lines.tolist() == lines


@settings(max_examples=20)
@given(tables(), st.sampled_from(["xlsx", "parquet"]), st.integers(0, 3))
def test_workbooks_and_parquet(frame, form, margin):
    file = io.BytesIO()
    if form == "parquet":
        frame.to_parquet(file)
    else:
        frame.to_excel(file, index=False, startrow=margin, startcol=margin, engine="openpyxl")
    pd.testing.assert_frame_equal(read_table(file).frame, frame, check_exact=True)


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from([*"0159,,;.\t\n\n\n \"'-a#%\\\0é", "1/2/2024", "Total"]), max_size=40)
)
def test_any_text_gives_a_sound_table_or_an_input_error(pieces):
    with contextlib.suppress(InputError):
        table = read_table("".join(pieces).encode())
        assert len(table.lines) == len(table.frame) > 0
        assert table.frame.columns.is_unique
        assert (np.diff(table.lines) > 0).all()
