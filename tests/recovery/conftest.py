from types import SimpleNamespace

import pytest

from ccmemd.cli import app
from ccmemd.cli.render import output
from ccmemd.errors import Failure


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
