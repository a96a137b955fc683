import os
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ccmemd.text import display
from tests.support import compiled_statements
from tests.support.client import Client
from tests.support.home import PROGRAM, Home
from tests.support.in_process import run_in_process


@pytest.fixture(scope="session", autouse=True)
def _compile_each_statement_once():
    with compiled_statements.shared_between_engines():
        yield


@pytest.fixture
def home(monkeypatch):
    """A throwaway home. It is also this process's own, so that library calls stay inside it."""
    # Not tmp_path: its hyphens and numbered siblings would make every store's name ambiguous.
    folder = Path(tempfile.mkdtemp(prefix="ccmemd")).resolve()
    made = Home(folder / "ada")
    monkeypatch.setenv("HOME", str(made.path))
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("CLAUDE_CODE_REMOTE_MEMORY_DIR", raising=False)
    # Through these, `setup` would reach the real user's service manager.
    for name in ("XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"):
        monkeypatch.delenv(name, raising=False)
    display._home.cache_clear()
    yield made
    made.close()
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def client(home):
    return Client(home)


@pytest.fixture
def ccmemd(home, monkeypatch):
    """Like `home.run`, but in the test's own environment, and with both outputs as one text."""
    monkeypatch.setenv("COLUMNS", "10000")
    monkeypatch.chdir(home.path)

    def run(*arguments, code=0):
        result = run_in_process([PROGRAM, *map(str, arguments)], env=os.environ, cwd=".")
        text = f"{result.stdout} {result.stderr}"
        assert result.returncode == code and "This is a bug" not in text, text
        # Remarks are wrapped, so phrases are looked for without regard to line ends.
        return SimpleNamespace(raw=text, text=" ".join(text.split()))

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "client" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """More workers than cores, since the slow tests often wait: for a daemon, git or the disk."""
    cores = yield
    return cores if config.option.markexpr == "not slow" else cores + 2
