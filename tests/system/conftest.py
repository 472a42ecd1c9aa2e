import pytest

from client import Daemon


def _serve(folder):
    daemon = Daemon(folder)
    yield daemon
    status = daemon.stop()
    log = daemon.log.read_text()
    assert "Sanitizer" not in log and "runtime error" not in log, log
    assert status == 0, log


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    """One for all the tests of a file."""
    yield from _serve(tmp_path_factory.mktemp("daemon"))


@pytest.fixture
def own_daemon(tmp_path):
    """For a test that stops it, or that needs it empty."""
    yield from _serve(tmp_path)
