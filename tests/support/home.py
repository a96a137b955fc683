"""A throwaway home, and the real command line run inside it."""

import contextlib
import functools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path

import pytest

from ccmemd.claude.names import encode

from .in_process import run_in_process

CHECKOUT = Path(__file__).parents[2]
PROGRAM = str(Path(sys.executable).with_name("ccmemd"))
NOTES = {
    "MEMORY.md": "- [Build tool](build-tool.md) — builds run with make\n",
    "build-tool.md": "---\nname: build-tool\ntype: project\n---\nBuilds run with make.\n",
}


def require(condition, reason):
    """Skip on a machine that lacks something, except in CI, which must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require_program(*names):
    for name in names:
        require(shutil.which(name), f"{name} is not installed")


def require_working(what, *command):
    """Being installed is not enough: containers and hardened kernels refuse many things."""
    require_program(command[0])
    require(_succeeds(command), f"this machine does not offer {what}")


@functools.cache
def _succeeds(command):
    try:
        return subprocess.run(command, capture_output=True, timeout=60).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def eventually(predicate, seconds=30):
    """Poll until the predicate returns something true, and return that."""
    result = None

    def assert_true():
        nonlocal result
        result = predicate()
        assert result, f"still {result!r} after {seconds} s"

    eventually_passes(assert_true, seconds)
    return result


def eventually_passes(assertions, seconds=30):
    """Poll until a function stops failing its assertions. It must return nothing."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = assertions()
            break
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(0.03)
    if result is not None:
        raise TypeError(f"the probe returned {result!r}: wait for a value with eventually()")


def snapshot(folder):
    """Every entry below a folder, with its bytes and mtime."""
    return {
        path: (path.lstat().st_mtime_ns, path.read_bytes() if path.is_file() else None)
        for path in [Path(folder), *Path(folder).rglob("*")]
    }


def _needs_a_process(command, environment):
    program, *arguments = command
    is_wrapped = program != PROGRAM
    # These leave threads behind, or end the process themselves.
    owns_its_process = arguments[:1] in (["hook"], ["mcp"], ["run"])
    sets_python_up = any(name.startswith(("PYTHON", "LC_", "HF_")) for name in environment)
    is_concurrent = threading.current_thread() is not threading.main_thread()
    return is_wrapped or owns_its_process or sets_python_up or is_concurrent


class Home:
    def __init__(self, path):
        self.path = Path(path)
        self.root = self.path / ".claude"
        self.work = self.path / "w"
        self.data = self.path / ".local/share/ccmemd"
        self.index = self.data / "index.db"
        (self.work / "other").mkdir(parents=True)
        self.env = {"HOME": str(self.path), "PATH": os.environ["PATH"], "TZ": "UTC"}
        self.env |= {"LANG": "C.UTF-8", "CCMEMD_DEBUG": ""}
        self.prefix = [PROGRAM]
        self.processes = []
        self.configure("")

    def configure(self, text, *, notify="desktop = false"):
        """`text` holds top-level keys and any tables but [notify]."""
        file = self.path / ".config/ccmemd/config.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n[notify]\n{notify}\n")
        return file

    def workspace(self, name):
        path = self.work / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def folder_of(self, workspace):
        return self.root / "projects" / encode(str(self.work / workspace)) / "memory"

    def store(self, workspace, notes=None, *, cwd=True):
        """Write the store of a workspace (below ~/w, or absolute), with a transcript if `cwd`."""
        folder = self.folder_of(workspace)
        for name, text in (NOTES if notes is None else notes).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        if cwd:
            self.transcript(workspace)
        return folder

    def project(self, name, notes=None):
        """A live workspace and its store."""
        return self.workspace(name), self.store(name, notes)

    def transcript(self, workspace, cwd=None, *, records=()):
        file = self.folder_of(workspace).with_name(f"{uuid.uuid4()}.jsonl")
        file.parent.mkdir(parents=True, exist_ok=True)
        first = {"type": "user", "cwd": str(self.work / (cwd or workspace))}
        file.write_text("".join(json.dumps(record) + "\n" for record in [first, *records]))
        return file

    def prompt_history(self, *workspaces):
        self.root.mkdir(exist_ok=True)
        with open(self.root / "history.jsonl", "a") as stream:
            for workspace in workspaces:
                record = {"display": "hi", "timestamp": 1e12, "project": str(self.work / workspace)}
                stream.write(json.dumps(record) + "\n")

    def command(self, *arguments, clock=None):
        """`clock` is a faketime offset, such as "+31d"."""
        if clock:
            require_working("a working faketime", "faketime", "-f", "+1d", "true")
        moved = ["faketime", "-f", clock] if clock else []
        return [*moved, *self.prefix, *map(str, arguments)]

    def environment(self, extra=None):
        # File times stay real under a moved clock, as they would after a real wait.
        return self.env | {"NO_FAKE_STAT": "1", "DONT_FAKE_MONOTONIC": "1"} | (extra or {})

    def run(self, *arguments, code=0, clock=None, cwd=None, env=None, input="", process=False):
        """Run ccmemd, and insist on the exit code unless it is None.

        It runs inside this process, unless `process` is set or the case cannot be had there.
        """
        command = self.command(*arguments, clock=clock)
        options = {"env": self.environment(env), "cwd": cwd or self.path, "input": input}
        is_to_be_killed = code is not None and code < 0
        if process or is_to_be_killed or _needs_a_process(command, options["env"]):
            as_text = {"text": True, "errors": "surrogateescape"}
            result = subprocess.run(command, capture_output=True, timeout=180, **as_text, **options)
        else:
            result = run_in_process(command, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert "This is a bug" not in result.stderr, result.stderr
        assert code is None or result.returncode == code, result.stdout + result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def verdict(self, workspace, **options):
        """One store's entry in `status --json`, or None."""
        name = encode(str(self.work / workspace))
        stores = self.json("status", **options)["stores"]
        return next((store for store in stores if store["name"] == name), None)

    def sql(self, query, *parameters):
        with contextlib.closing(sqlite3.connect(f"file:{self.index}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query, parameters)]

    def start(self, command, **options):
        """A process that ends with the test."""
        options = {"env": self.environment(), "cwd": self.path} | options
        self.processes.append(process := subprocess.Popen(command, **options))
        return process

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        # One that a hook started is no child of ours. It ends when it is asked to.
        if (self.data / "daemon.on-demand").exists():
            self.prefix = [PROGRAM]
            self.run("setup", "service", "--remove", "--yes")
