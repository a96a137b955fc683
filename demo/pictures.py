"""`make pictures`: the manual's pictures, taken of the demo."""

import io
import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from ccmemd import locations

from .browser import chromium, screenshot, visit
from .stage import Stage
from .story import play

_FOLDER = Path(__file__).parents[1] / "docs/pictures"
_COLOURS = [
    *((25, 29, 38), (238, 106, 96), (86, 196, 170), (240, 192, 82)),
    *((112, 165, 240), (183, 155, 245), (102, 204, 220), (230, 233, 239)),
]
_THEME = TerminalTheme(_COLOURS[0], _COLOURS[-1], _COLOURS)
_PAGE = """<!doctype html><meta charset="utf-8">
<body style="margin: 0; padding: 18px 20px; background: {background}; color: {foreground}">
<pre style="margin: 0; font: 14px/1.4 'DejaVu Sans Mono', monospace">{code}</pre>"""


def main() -> None:
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="demo") as temporary, chromium() as chrome:
        folder = Path(temporary).resolve()
        play(Stage(folder / "ada"), lambda *_: None)
        for command in ("status", "report"):
            (page := folder / f"{command}.html").write_text(_terminal(command), "utf-8")
            visit(chrome, page.as_uri(), width=760)
            _save(command, screenshot(chrome))
        _run("report", "-o", str(page := folder / "page.html"))
        for scheme in ("light", "dark"):
            visit(chrome, page.as_uri(), scheme=scheme)
            _save(f"report-{scheme}", screenshot(chrome))


def _save(name: str, picture: bytes) -> None:
    """Not with a palette, which would be smaller but tints the greys."""
    image = Image.open(io.BytesIO(picture)).convert("RGB")
    image.save(_FOLDER / f"{name}.png", optimize=True)


def _terminal(command: str) -> str:
    console = Console(record=True, file=io.StringIO(), soft_wrap=True, highlight=False)
    console.print(f"$ ccmemd {command}", style="bold")
    console.print(Text.from_ansi(_run(command).rstrip()))
    return console.export_html(theme=_THEME, code_format=_PAGE, inline_styles=True)


def _run(*arguments: str) -> str:
    environment = os.environ | {
        "FORCE_COLOR": "1",
        "NO_COLOR": "",
        "TERM": "xterm",
        "COLUMNS": "84",
    }
    command = [*locations.program(), *arguments]
    return subprocess.check_output(command, env=environment, encoding="utf-8")


if __name__ == "__main__":
    main()
