import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from ccmemd.cli import app
from ccmemd.cli.render import output
from ccmemd.errors import Failure
from ccmemd.text import display
from tests.support.client import Client
from tests.support.home import Home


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
    display._home.cache_clear()
    yield made
    made.close()
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def client(home):
    return Client(home)


@pytest.fixture
def ccmemd(home, capfd, monkeypatch):
    """The real command line, in this process: most of these tests need a handful of calls."""
    monkeypatch.setenv("COLUMNS", "10000")
    monkeypatch.chdir(home.path)
    output.width.cache_clear()

    def run(*arguments, code=0):
        capfd.readouterr()
        try:
            result = app.run(list(map(str, arguments)))
        except (Failure, OSError) as error:
            output.complain_of(error)
            result = 1
        text = " ".join(capfd.readouterr())
        assert result == code, text
        # Remarks are wrapped, so phrases are looked for without regard to line ends.
        return SimpleNamespace(raw=text, text=" ".join(text.split()))

    yield run
    output.width.cache_clear()
