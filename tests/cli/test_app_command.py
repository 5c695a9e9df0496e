import pytest
from click.testing import CliRunner

from gbviz.cli import main

ADDRESS, HIDE_WELCOME = "STREAMLIT_SERVER_ADDRESS", "STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE"


@pytest.fixture
def launch(monkeypatch):
    """The command and environment that Streamlit would get. Nothing is started."""
    started = []
    monkeypatch.setattr("os.execve", lambda _, command, env: started.append((command, env)))
    monkeypatch.setattr("subprocess.call", lambda command, env: started.append((command, env)))

    def run(*flags, address=None):
        CliRunner().invoke(main, ["app", *flags], env={ADDRESS: address, HIDE_WELCOME: None})
        return started.pop()

    return run


def test_it_listens_on_loopback_and_passes_flags_on(launch):
    command, environment = launch("--server.port", "8600")
    assert command[-2:] == ["--server.port", "8600"]
    assert environment[ADDRESS] == "127.0.0.1"
    assert environment[HIDE_WELCOME] == "false"


@pytest.mark.parametrize("address", ["0.0.0.0", "::"])
def test_on_every_address_the_welcome_stays_hidden_so_that_nothing_is_looked_up(launch, address):
    for _, environment in (
        launch("--server.address", address),
        launch(f"--server.address={address}"),
        launch(address=address),
    ):
        assert environment[ADDRESS] == address
        assert HIDE_WELCOME not in environment
