"""Where the process starts, and where every error becomes a line on stderr."""

import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

from . import NATIVE_WINDOWS

# Python's default of 700 has imports and scans, which make few cycles, collect all the time.
# A process that ends soon can leave more garbage lying than one that stays.
_COLLECT_EVERY_IN_A_COMMAND = 250_000
_COLLECT_EVERY_IN_A_SERVER = 10_000


def main() -> NoReturn:
    arguments = sys.argv[1:]
    is_supported = sys.platform not in NATIVE_WINDOWS
    if is_supported and sys.getfilesystemencoding() != "utf-8":
        # Claude Code reads file names as UTF-8 in any locale, and store names depend on that.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    is_server = arguments in (["run"], ["mcp"])
    gc.set_threshold(_COLLECT_EVERY_IN_A_SERVER if is_server else _COLLECT_EVERY_IN_A_COMMAND)
    try:
        code = _run(arguments, is_supported)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 0
    except KeyboardInterrupt:
        code = 130
    except Exception as error:
        if os.environ.get("CCMEMD_DEBUG"):
            raise
        from .render.masking import complain_of

        complain_of(error)
        code = 1
    gc.freeze()  # or Python would search every module for cycles on its way out
    sys.exit(code)


def _run(arguments: list[str], is_supported: bool) -> int:
    # People and programs wait on these all day, and typer is much of their start-up.
    if is_supported and arguments == ["hook"]:
        from .hook import answer

        answer()
    elif is_supported and arguments == ["mcp"]:
        from .mcp import serve_here

        serve_here()
    elif is_supported and arguments in (["inventory"], ["inventory", "--json"]):
        from .render.inventory_table import print_inventory

        print_inventory(as_json="--json" in arguments)
    elif is_supported and arguments == ["status"]:
        from .render.status_view import print_plain_status

        _run_unparsed(print_plain_status)
    elif is_supported and arguments[:1] == ["recall"]:
        from .render import recall_view

        if not recall_view.is_plain_question(arguments[1:]):
            return _parse_and_run(arguments)
        _run_unparsed(lambda: recall_view.answer_plain_question(arguments[1:]))
    else:
        return _parse_and_run(arguments)
    return 0


def _run_unparsed(command: Callable[[], None]) -> None:
    """Run a command that reads the index as `app.run` would, but without loading typer."""
    from ccmemd.text import progress

    from . import recovery
    from .render import output

    progress.display.set(output.progress_bar)
    recovery.run_recovering(command)


def _parse_and_run(arguments: list[str]) -> int:
    from .app import run

    return run(arguments)
