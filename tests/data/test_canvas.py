import pytest

from gbviz.data.canvas import read_points
from gbviz.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "1, 2.5\n2, 4",
        "1,2.5\r\n2,4\r\n",
        "x\ty\n1\t2.5\n2\t4\n",
        "1 2.5\n\n2   4",
        "1;2,5\n2;4",
        "1\t2,5\n2\t4",
    ],
)
def test_points_are_read_as_people_paste_them(text):
    assert read_points(text, 100, 1e100) == ((1, 2.5), (2, 4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("1\n2\n3", "two columns"),
        ("x,y\n1,a\n2,b", "must be numbers"),
        ("1,2\n3,\n4,5", "Line 2"),
        ("1,2\n3,1e200", "Line 2"),
        ("1,2\n" * 101, "101 points"),
    ],
)
def test_other_text_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_points(text, 100, 1e100)
