import pytest

from gbviz.scenes import limits
from gbviz.ui.runtime.visitor import is_local_request

HERE = {"Host": "localhost:8501", "Origin": "http://localhost:8501"}


@pytest.mark.parametrize(
    ("address", "headers", "is_local"),
    [
        ("127.0.0.1", HERE, True),
        ("::ffff:127.0.0.1", {"host": "127.0.0.1:8501"}, True),
        ("::1", {"Host": "[::1]:8501", "Origin": "http://[::1]:8501"}, True),
        ("192.0.2.7", HERE, False),
        ("127.0.0.1", {}, False),
        ("127.0.0.1", HERE | {"Host": "localhost.example.org"}, False),
        ("127.0.0.1", HERE | {"Origin": "https://example.org"}, False),
        *(
            ("127.0.0.1", HERE | {name: "127.0.0.1"}, False)
            for name in ("X-Forwarded-For", "X-Forwarded-Host", "Forwarded", "X-Real-IP", "Via")
        ),
    ],
)
def test_only_a_direct_visitor_on_this_machine_is_local(address, headers, is_local):
    assert is_local_request(address, headers) == is_local


@pytest.mark.parametrize(
    ("forced", "is_local", "is_public"),
    [("", True, False), ("", False, True), ("1", True, True), ("0", False, False)],
)
def test_the_limits_follow_the_visitor_unless_forced(monkeypatch, forced, is_local, is_public):
    monkeypatch.setenv("GBVIZ_PUBLIC", forced)
    monkeypatch.setattr(limits, "_is_local", lambda: is_local)
    assert (limits.host_limits() == limits.PUBLIC) == is_public
