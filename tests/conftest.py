import shutil
import tempfile
from pathlib import Path

import pytest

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
