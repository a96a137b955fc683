"""The real command line, run inside the test's own process.

Starting Python and importing take ten times as long as most commands do. The command still gets
what a process would: its own environment, folder, time zone and standard streams.
"""

import contextlib
import functools
import gc
import io
import os
import subprocess
import sys
import tempfile
import time
from unittest import mock

from ccmemd.cli import entry
from ccmemd.cli.render import masking

_CACHED_FUNCTION = type(functools.cache(len))
_STREAMS = [("stdin", "rb"), ("stdout", "wb"), ("stderr", "wb")]


def run_in_process(command, *, env, cwd, input=""):
    """Returns what `subprocess.run` would."""
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in _STREAMS]
        files[0].write(input.encode(errors="surrogateescape"))
        files[0].seek(0)
        with _environment(env), contextlib.chdir(cwd), _standard_streams(files):
            code = _main(command)
        return subprocess.CompletedProcess(command, code, _text_of(files[1]), _text_of(files[2]))


def _main(command):
    _forget_what_was_cached()
    with (
        mock.patch.object(sys, "argv", command),
        mock.patch.object(tempfile, "tempdir", None),
        mock.patch.object(masking, "_is_on", True),
        # The program tunes the collector for a process that is about to end.
        mock.patch.multiple(gc, freeze=lambda: None, set_threshold=lambda _: None),
    ):
        try:
            entry.main()
        except SystemExit as stop:
            return stop.code
        finally:
            _forget_what_was_cached()


def _forget_what_was_cached():
    for cached in _cached_functions(len(sys.modules)):
        cached.cache_clear()


@functools.lru_cache(maxsize=1)
def _cached_functions(_modules_loaded):
    ours = [module for name, module in list(sys.modules.items()) if name.startswith("ccmemd.")]
    values = (value for module in ours for value in vars(module).values())
    return {value for value in values if isinstance(value, _CACHED_FUNCTION)}


@contextlib.contextmanager
def _environment(variables):
    try:
        texts = {name: os.fspath(value) for name, value in variables.items()}
        with mock.patch.dict(os.environ, texts, clear=True):
            time.tzset()
            yield
    finally:
        time.tzset()


@contextlib.contextmanager
def _standard_streams(files):
    """Replaces the descriptors too, since programs that the command starts inherit those."""
    with contextlib.ExitStack() as stack:
        for number, ((name, mode), file) in enumerate(zip(_STREAMS, files, strict=True)):
            original = os.dup(number)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, number)
            os.dup2(file.fileno(), number)
            binary = stack.enter_context(open(number, mode, closefd=False))
            errors = "backslashreplace" if name == "stderr" else "surrogateescape"
            stream = stack.enter_context(io.TextIOWrapper(binary, "utf-8", errors))
            stack.enter_context(mock.patch.object(sys, name, stream))
        yield


def _text_of(file):
    file.seek(0)
    return io.TextIOWrapper(io.BytesIO(file.read()), "utf-8", "surrogateescape").read()
