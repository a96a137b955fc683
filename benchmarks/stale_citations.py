"""What `check` finds stale in real stores, and how long the first look at a long history takes.

`python -m benchmarks.stale_citations REPOSITORY[@REF]...` takes repositories that commit their
`.claude/memory` or `.claude/agent-memory`, and prints each finding with its line, to be judged.
With no repository, it times a generated one.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ccmemd import secrets
from ccmemd.claude.names import encode

from .bench import PROGRAM, Bench, cost_of

_COMMITS = 50_000
_FILES = 2000


def _findings_in(source: str, program: str) -> Iterator[tuple[dict[str, Any], str]]:
    """The stale findings in a repository's stores, each with the line that it is about."""
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        bench = Bench(Path(folder).resolve(), 1)
        workspace = bench.home / "app"
        _check_out(bench, source, workspace)
        store = _store_of(bench, workspace)
        # As most people have it: outside the repository, and with no history of its own.
        if (workspace / ".claude/memory").is_dir():
            shutil.copytree(workspace / ".claude/memory", store, symlinks=True, dirs_exist_ok=True)
        findings = _check(bench, program)
        while any(one["code"] == "stale-incomplete" and one["command"] for one in findings):
            findings = _check(bench, program)
        for finding in findings:
            text = Path(finding["folder"], finding["file"]).read_text(errors="replace")
            yield finding, secrets.redact(text).split("\n")[finding["line"] - 1]


def _check_out(bench: Bench, source: str, workspace: Path) -> None:
    repository, _, ref = source.partition("@")
    commit = _git(bench, Path(repository), "rev-parse", f"{ref or 'HEAD'}^{{commit}}").strip()
    _git(bench, bench.home, "init", "-b", "main", workspace)
    objects = _git(bench, Path(repository), "rev-parse", "--absolute-git-dir").strip()
    (workspace / ".git/objects/info/alternates").write_text(f"{objects}/objects\n")
    _git(bench, workspace, "update-ref", "HEAD", commit)
    _git(bench, workspace, "read-tree", commit)
    # A snapshot may lack its largest files, which a real checkout has.
    subprocess.run(
        ["git", "-C", workspace, "checkout-index", "-a"], env=bench.env, stderr=subprocess.DEVNULL
    )
    for file in _git(bench, workspace, "ls-files", "-z", "--deleted").split("\0")[:-1]:
        (workspace / file).parent.mkdir(parents=True, exist_ok=True)
        (workspace / file).touch()


def _git(bench: Bench, folder: Path, *arguments: str | Path) -> str:
    command = ["git", "-C", str(folder), *map(str, arguments)]
    return os.fsdecode(subprocess.check_output(command, env=bench.env))


def _store_of(bench: Bench, workspace: Path) -> Path:
    store = bench.home / ".claude/projects" / encode(str(workspace)) / "memory"
    store.mkdir(parents=True)
    store.with_name("a.jsonl").write_text(
        json.dumps({"type": "user", "cwd": str(workspace)}) + "\n"
    )
    return store


def _check(bench: Bench, program: str) -> list[dict[str, Any]]:
    command = [program, "check", "--json", "--fail-on", "never"]
    findings = json.loads(subprocess.check_output(command, env=bench.env, cwd=bench.home))
    return [finding for finding in findings if finding["code"].startswith("stale-")]


def _long_history() -> Iterator[str]:
    """Input for `git fast-import`, in which each commit renames a function of one of the files."""
    for number in range(_COMMITS):
        file = number % _FILES
        helpers = "".join(f"def helper_{file}_{n}(a):\n    return a + {n}\n\n\n" for n in range(40))
        yield (
            f"commit refs/heads/main\ncommitter ccmemd <> {10**9 + number} +0000\ndata 0\n"
            f"M 644 inline src/part{file // 50}/module{file}.py\ndata <<END\n"
            f"{helpers}def job_{number}(a):\n    return a\nEND\n"
        )


def _time_long_history() -> None:
    with tempfile.TemporaryDirectory(prefix="ccmemd") as folder:
        bench = Bench(Path(folder).resolve(), 1)
        workspace = bench.home / "app"
        _git(bench, bench.home, "init", "-b", "main", workspace)
        history = "".join(_long_history()).encode()
        bench.command("git", "-C", workspace, "fast-import", "--quiet", stdin=history)()
        _git(bench, workspace, "reset", "--hard")
        note = _store_of(bench, workspace) / "jobs.md"
        note.write_text(f"Call `job_{_COMMITS - _FILES - 10}`, and then `job_0`.\n")
        event = {"hook_event_name": "PostToolUse", "tool_name": "Read", "cwd": str(workspace)}
        fed = json.dumps(event | {"tool_input": {"file_path": str(note)}}).encode()

        def hook() -> str:
            said = subprocess.check_output([PROGRAM, "hook"], input=fed, env=bench.env)
            return "tells of the recent loss" if b"out of date" in said else "silent"

        def check() -> str:
            return " ".join(finding["message"] for finding in _check(bench, PROGRAM))

        _print_time("The hook, first look", hook)
        shutil.rmtree(bench.data)
        bench.command(PROGRAM, "scan")()
        _print_time("`check`, first look", check)
        while any(finding["command"] for finding in _check(bench, PROGRAM)):
            print("`check` reads on")
        _print_time("`check`, kept", check)
        _print_time("The hook, kept", hook)
        identity = ("-c", "user.name=ccmemd", "-c", "user.email=")
        _git(bench, workspace, *identity, "commit", "--allow-empty", "-m", "One more")
        _print_time("The hook, after a commit", hook)


def _print_time(what: str, action: Callable[[], str]) -> None:
    said = []
    cost = cost_of(lambda: said.append(action()))
    print(f"{what}: {cost.waited:.2f} s, processor {cost.processor:.2f} s: {said[0]}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stale_citations")
    parser.add_argument("repositories", nargs="*", metavar="REPOSITORY[@REF]")
    parser.add_argument("--program", default=PROGRAM, help="another ccmemd, to compare with")
    arguments = parser.parse_args()
    if not arguments.repositories:
        _time_long_history()
        return
    counts: Counter[str] = Counter()
    for source in arguments.repositories:
        print(f"# {source}")
        for finding, line in _findings_in(source, arguments.program):
            counts[finding["code"]] += 1
            print(f"{finding['file']}:{finding['line']}: {finding['message']}\n    {line.strip()}")
    print(f"# {counts.total()} findings: {dict(counts)}")


if __name__ == "__main__":
    main()
