"""Separators, quotes, encodings and line numbers."""

import io

import pytest

from gbviz.data.reading import read_table
from gbviz.errors import InputError

CLEAN = {"city": ["New York", "Köln", "None"], "price": [1.5, -2.25, 1200.0], "n": [3, 4, 5]}
COMMAS = "city,price,n\nNew York,1.5,3\nKöln,-2.25,4\nNone,1200,5\n"


def columns(text, **options):
    data = text.encode() if isinstance(text, str) else text
    return read_table(data, **options).frame.to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        COMMAS.replace(",", ";").replace(".", ","),
        COMMAS.replace(",", "\t"),
        COMMAS.replace(",", " | "),
        COMMAS.replace(",", ", "),
        COMMAS.replace("\n", "\r"),
        COMMAS.replace("\n", "\r\r\n"),
        COMMAS.replace("\n", ",\n") + ",,,\n,,,\n",
        COMMAS.replace("New York", "'New York'").replace("Köln", "'Köln'"),
        COMMAS.replace("ö", "o\u0308") + "\x1a",
        'city price n\n"New York" 1.5 3\nKöln -2.25 4\nNone 1200 5\nSource: our own survey',
        "sep=~\n" + COMMAS.replace(",", "~"),
        "```csv\n" + COMMAS + "```\n",
        "|city|price|n|\n|---|--:|---|\n|New York|1.5|3|\n|Köln|-2.25|4|\n|None|1200|5|\n",
        'city  price n\n "New York"  1.5\t3\nKöln   -2.25  4 \nNone 1200 5',
        '# city price n\n"New York" 1,5 3\nKöln -2,25 4\nNone 1200 5',
        COMMAS.encode("cp1252"),
        COMMAS.encode("utf-16"),
        COMMAS.encode("utf-8-sig"),
    ],
)
def test_ordinary_forms_give_the_same_table(text):
    assert columns(text) == CLEAN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("price\n1,5\n2,25\n3\n", {"price": [1.5, 2.25, 3]}),
        ("full name\nAnn Lee\nBo Chan\n", {"full name": ["Ann Lee", "Bo Chan"]}),
        ("1,5;2,5\n3,5;4,5\n", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        ("1,5 2,5\n3,5 4,5\n", {"column 1": [1.5, 3.5], "column 2": [2.5, 4.5]}),
        (
            "shop name\ty\nShop 1\t20\nShop 2\t30\n",
            {"shop name": ["Shop 1", "Shop 2"], "y": [20, 30]},
        ),
        ("tags,y\n1|2|3,1\n4|5|6,2\n", {"tags": ["1|2|3", "4|5|6"], "y": [1, 2]}),
        ("tags,y\n1;2;3,1\n4;5;6,2\n", {"tags": ["1;2;3", "4;5;6"], "y": [1, 2]}),
        ("a;y\nx, 1, 2;1\nz, 3, 4;2\n", {"a": ["x, 1, 2", "z, 3, 4"], "y": [1, 2]}),
        ('y, a\n1, "p, q"\n2, "r"\n', {"y": [1, 2], "a": ["p, q", "r"]}),
        ('a,y\n"say \\"hi\\" now",1\nb,2\n', {"a": ['say "hi" now', "b"], "y": [1, 2]}),
        ("a,y\n'5\" pipe, long',1\n'b',2\n", {"a": ['5" pipe, long', "b"], "y": [1, 2]}),
        ("a,y\nx\\, z,1\nb,2\n", {"a": ["x, z", "b"], "y": [1, 2]}),
        ("a,y\nC:\\x\\,1\nb,2\n", {"a": ["C:\\x\\", "b"], "y": [1, 2]}),
        ("a,y\n1,2\n# moved, at last, here\n3,4\n", {"a": [1, 3], "y": [2, 4]}),
        ('a,y\n5" pipe,1\n6" pipe,2\n', {"a": ['5" pipe', '6" pipe'], "y": [1, 2]}),
        ("a,y\n's Gravenhage,1\nO'Neil,2\n", {"a": ["'s Gravenhage", "O'Neil"], "y": [1, 2]}),
        (
            '1  5\t"a b"\n2  7\t"c"',
            {"column 1": [1, 2], "column 2": [5, 7], "column 3": ["a b", "c"]},
        ),
        ("a b\n1 5 6\n2 7 9\n", {"column 1": [1, 2], "a": [5, 7], "b": [6, 9]}),
    ],
)
def test_look_alikes_are_not_taken_for_separators_or_quotes(text, expected):
    assert columns(text) == expected


@pytest.mark.parametrize("text", ["54 ℃, 98 µm, 88 ㎡, № 15", "瓜酚", "👨‍💻 ✅", "Ã©", "é", "€6"])
def test_short_utf8_is_not_taken_for_windows_text(text):
    assert columns(f'a,y\n"{text}",1\nb,2\n')["a"] == [text, "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_full_of_signs(encoding):
    assert columns("€;°C\n5 €;2 °C\n6 €;3 °C\n".encode(encoding)) == {"€": [5, 6], "°C": [2, 3]}


def test_overrides():
    data = "a:y\nŁódź:1\nb:2\n".encode("cp1250")
    assert columns(data, encoding="cp1250", separator=":") == {"a": ["Łódź", "b"], "y": [1, 2]}
    assert columns("a,b\tc\n1,2\t3\n", separator="tab") == {"a,b": [1.2], "c": [3]}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Title\n\na,y\nx,1\n\n  \n,\nz,2\nw\nv,3", [4, 8, 9, 10]),
        ('sep=,\r\na,y\r\n"x\r\n\r\nx",1\r\n\r\nz,2\r\n', [3, 7]),
    ],
)
def test_lines_are_those_that_an_editor_shows(text, lines):
    assert read_table(text.encode()).lines.tolist() == lines


def test_a_very_long_cell():
    assert columns(f"a,y\n{'x' * 5_000_000},1\nb,2\n")["y"] == [1, 2]


def test_paths_and_files_carry_their_name(tmp_path):
    path = tmp_path / "prices.xlsx"  # the extension does not decide
    path.write_text(COMMAS, encoding="utf-8")
    upload = io.BytesIO(path.read_bytes())
    upload.read()
    assert read_table(path).name == "prices.xlsx"
    assert read_table(upload, name="mine").name == "mine"
    assert read_table(upload).frame.to_dict("list") == CLEAN


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (b"", {}, "empty"),
        (b" \n,,\n", {}, "empty"),
        (b"a,b\n", {}, "no rows"),
        (b'a,y\nx,1\n"z,2\nw,3\n', {}, "quote opens on line 3"),
        (b'a,y\n"x,1\nz,2\n"w",3\n', {}, "quote opens on line 2"),
        (b"a,y\nx,1\nParis, Nord,2\nw,3\n", {}, "Line 3 has 3 fields"),
        (b"a,y\nParis, Nord,2\nx,1\nw,3\n", {}, "Line 2 has 3 fields"),
        (b"x,y\n1,5,2,5\n3,5,4,5\n", {}, "Line 2 has 4 fields"),
        (b"a b c\n1 2 3\n4 6\n7 8 9\n", {}, "Line 3 has 2 fields"),
        (b"a b c\n1 2 3\n7 8 9\n4 6\n", {}, "Line 4 has 2 fields"),
        (b"<html><table>", {}, "HTML"),
        (b"\x1f\x8b\x08", {}, "compressed"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (bytes(range(256)), {}, "Encoding"),
        (COMMAS.encode("utf-16-le"), {}, "Encoding"),
        (COMMAS.encode("cp1252"), {"encoding": "ascii"}, "Encoding"),
        ("a,y\nNiť,1\n".encode("cp1250"), {}, 'Encoding.*"Niť" in cp1250'),
        (b"a\n1\n", {"encoding": "klingon"}, "Encoding"),
        (b"a\n1\n", {"separator": "ab"}, "Separator"),
        (b"a\n1\n", {"decimal": ";"}, "Decimal mark"),
        (b"a\n1\n", {"header_row": 9}, "Header row"),
        (b"a\n1\n", {"header_row": -1}, "Header row"),
        ("no/such/file.csv", {}, "Cannot open"),
        (io.StringIO("a\n1\n"), {}, "binary mode"),
    ],
)
def test_refusals_name_the_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        read_table(source, **options)


@pytest.mark.parametrize(
    ("option", "value"),
    [("day_first", "no"), ("separator", 5), ("decimal", 1), ("encoding", 8), ("header_row", True)],
)
def test_an_option_of_the_wrong_type_is_refused(option, value):
    with pytest.raises(InputError, match=f"{option}="):
        columns(COMMAS, **{option: value})


@pytest.mark.parametrize("quote", "'\"")
@pytest.mark.parametrize("cell", ["it{0}s, here", "ends in {0}", "{0}starts"])
def test_either_quote_may_be_escaped_or_doubled(quote, cell):
    for escaped in ("\\" + quote, quote * 2):
        text = f"a,y\n{quote}{cell.format(escaped)}{quote},1\n{quote}b{quote},2\n"
        assert columns(text) == {"a": [cell.format(quote), "b"], "y": [1, 2]}


def test_control_characters_do_not_make_text_binary():
    assert columns("a\x01y\né\x011\nb\x012\n", separator="\x01") == {"a": ["é", "b"], "y": [1, 2]}


@pytest.mark.parametrize(
    ("limits", "message"),
    [({"max_rows": 2}, "limit of 2 rows"), ({"rows": 2}, "max_rows"), (5, "dictionary")],
)
def test_limits_may_be_a_dictionary(limits, message):
    with pytest.raises(InputError, match=message):
        columns(COMMAS, limits=limits)


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(encoding):
    assert "guess" not in "".join(read_table(COMMAS.encode(encoding, "replace")).notes)


@pytest.mark.parametrize(
    ("city", "encoding"), [("Łódź", "cp1250"), ("Москва", "cp1251"), ("北京", "gb18030")]
)
def test_a_guessed_encoding_is_called_one_beside_the_right_reading(city, encoding):
    data = f"city,y\n{city},1\nb,2\n".encode(encoding)
    [note] = read_table(data).notes
    assert all(part in note for part in ("guess", "--encoding", f'"{city}" in {encoding}'))
    assert read_table(data, encoding=encoding).notes == ()
    assert columns(data, encoding=encoding)["city"] == [city, "b"]


def test_utf8_with_a_stray_byte_is_offered_and_can_be_read():
    data = COMMAS.encode() + b"Caf\xe9,7,8\n"
    assert '"Köln" in utf-8' in read_table(data).notes[0]
    table = read_table(data, encoding="utf-8")
    assert table.frame["city"].tolist() == [*CLEAN["city"], r"Caf\xe9"]
    assert "line 5" in table.notes[0]
