"""What the two measures of recall's quality share: a throwaway home, and reading a page."""

import argparse
import contextlib
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ccmemd.recall import meaning
from ccmemd.text import display

BUDGET = 1000


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", default=meaning.DEFAULT_MODEL, help="empty for words alone")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")


@contextlib.contextmanager
def own_home(kept: Path | None) -> Iterator[Path]:
    """Make a folder this process's home, with recall by words alone. It goes unless it is kept."""
    with tempfile.TemporaryDirectory(prefix="ccmemd") as temporary:
        home = Path(kept or temporary).resolve()
        for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
            os.environ.pop(variable, None)
        os.environ["HOME"] = str(home)
        display._home.cache_clear()
        _configure(home, "")
        yield home


def switch_meaning_on(home: Path, model: str) -> None:
    _configure(home, f"[recall]\nmodel = {json.dumps(model)}\n")
    meaning.fetch(model)
    meaning.embed_pending(model)


def is_on_page(evidence: str, page: str) -> bool:
    return " ".join(evidence.split()) in " ".join(page.split())


def _configure(home: Path, text: str) -> None:
    folder = home / ".config/ccmemd"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.toml").write_text(text)
