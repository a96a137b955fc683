"""The answer to Claude Code's SessionStart hook. A session waits on it, so it imports little."""

import _thread
import os
import sys

_PATIENCE = 3  # seconds
_LARGEST_INPUT = 1 << 20


def answer() -> None:
    """Whatever goes wrong, the session starts: with no message, and without a long wait."""
    finished = _thread.allocate_lock()
    finished.acquire()

    def work() -> None:
        try:
            _answer()
        except Exception as error:
            if os.environ.get("CCMEMD_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
        finally:
            finished.release()

    # A hung mount or a locked index cannot be interrupted, but a thread can be left behind.
    _thread.start_new_thread(work, ())
    if not finished.acquire(timeout=_PATIENCE):
        os._exit(0)


def _answer() -> None:
    import json

    from ccmemd.index.read import Reader
    from ccmemd.relink.left_behind import reminder

    text = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(_LARGEST_INPUT)
    event = json.loads(text) if text.strip() else {"cwd": os.getcwd()}
    if event.get("source") == "compact":  # the same session goes on
        return
    with Reader() as reader:
        line = reminder(reader, event["cwd"])
    if line:
        os.write(sys.stdout.fileno(), json.dumps({"systemMessage": line}).encode() + b"\n")
