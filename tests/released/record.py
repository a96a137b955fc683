"""Record what a release writes: `python -m tests.released.record [PROGRAM]`.

PROGRAM is the `ccmemd` of an earlier release. Only what its folder lacks is recorded. It runs in a
mount namespace of its own, where /home and the machine id are made up.
"""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.mirror.conftest import git
from tests.sessions import past
from tests.support.home import PROGRAM, Home
from tests.support.stores import age, repository

HOME = "/home/ada"
QUERIES = (["status", "--all"], ["history"], ["log"], ["show", "api"], ["search", "--deleted", "a"])
REPOSITORY = "/home/memory.git"
SHOP = "git@example.com:ada/shop.git"
SESSIONS = {
    name: f"{digit * 8}-0000-4000-8000-{digit * 12}"
    for name, digit in (("expired", "a"), ("waiting", "b"), ("forgotten", "c"), ("edited", "d"))
}


def for_each_recorded(part):
    """A mark that runs a test with `recorded` as this folder of each release that has one."""
    folders = sorted(Path(__file__).parent.glob(f"*/{part}"))
    return pytest.mark.parametrize("recorded", folders, ids=lambda folder: folder.parent.name)


def play(home):
    """Something for every table: each status, versions, a relink, a pin, a word and a notice."""
    notify = 'desktop = false\ngrace = "0s"\ncommand = ["false"]'
    home.configure('exclude = ["~/w/client"]', notify=notify)
    home.project("client")
    _, api = home.project("api", {"MEMORY.md": "- [A](a.md)\n", "a.md": "a first", "b.md": "a b"})
    (api / os.fsdecode(b"caf\xe9.md")).write_text("a 中文 note\r\n")
    old, spike = home.project("old")[0], home.project("spike")[0]
    _, removed = home.project("removed", {"kept.md": "a removed store"})
    home.store("/mnt/stick/photos"), home.store("/mnt/retired/app"), home.prompt_history("api")
    (agent := home.root / "agent-memory/reviewer").mkdir(parents=True)
    (agent / "MEMORY.md").write_text("- [Gone](gone.md)\n")
    home.run("scan")
    (api / "a.md").write_text("a second")
    (api / "b.md").unlink()
    old.rename(home.work / "shop"), spike.rmdir(), shutil.rmtree(removed)
    home.run("relink", "old", "--yes")
    home.run("pin", "spike", "--reason", "on the archive disk")
    home.run("resolve", "retired", "--gone")
    home.run("scan")
    home.run("check", "reviewer", "--dismiss", "dead-link")
    home.run("review", "api", "--done")
    home.run("note", "add", "A note to undo", "--store", "api", "--yes")


def record_index(folder, make_home):
    play(home := make_home(HOME))
    home.run("export", "api", "-o", folder / "bundle.zip", "--yes")
    with contextlib.closing(sqlite3.connect(home.index)) as index:
        (folder / "index.sql").write_text("\n".join(index.iterdump()) + "\n", "utf-8")
    answers = {" ".join(query): home.json(*query, "--cached") for query in QUERIES}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


def record_mirror(folder, make_home):
    """Two machines leave a retired note, an open conflict, and an arrival that Ada has undone."""
    ada, bob = make_home(HOME), make_home("/home/bob")
    git("/home", "init", "--bare", "-b", "main", REPOSITORY)
    names = ["both.md", "retired.md", "undone.md", "plain.md"]
    notes = dict.fromkeys(names, "First.\nSecond.\nThird.\nFourth.\n")
    notes["MEMORY.md"] = "".join(f"- [{name}]({name})\n" for name in names)
    notes["deep/中文.md"] = "A note in a folder.\r\n"
    ada.store("shop", notes)

    def run(*homes):
        for home in homes:
            home.run("mirror", "run")

    for home in (ada, bob):
        repository(home.work / "shop", SHOP)
        home.run("mirror", "init", REPOSITORY, "--name", home.path.name, "--yes")
        home.run("mirror", "add", "--all", "--yes")
        run(home)
    ada.run("note", "remove", "retired.md", "--store", "shop", "--yes")
    for home in (ada, bob):
        (home.folder_of("shop") / "both.md").write_text(f"The text of {home.path.name}.\n")
    age(ada.folder_of("shop") / "both.md")
    run(ada, bob, ada)
    (bob.folder_of("shop") / "undone.md").write_text("Rewritten by bob.\n")
    run(bob, ada)
    ada.run("undo", "--yes")
    run(ada)

    folder.mkdir()
    with open(folder / "repository.fast-export", "wb") as stream:
        subprocess.run(["git", "-C", REPOSITORY, "fast-export", "--all"], stdout=stream, check=True)
    shutil.copy(ada.data / "mirror/state.json", folder)
    stores = {home.path.name: notes_of(home.folder_of("shop")) for home in (ada, bob)}
    (folder / "notes.json").write_text(json.dumps(stores, indent=1, sort_keys=True) + "\n")


def notes_of(store):
    notes = store.rglob("*.md")
    return {str(note.relative_to(store)): note.read_bytes().decode() for note in notes}


def write_transcript(home, name):
    return past.claude(
        home,
        SESSIONS[name],
        f"Which queue shall the {name} jobs use?",
        *past.ran(f"make {name}-queue", "Built."),
        past.agent(f"Postgres, for the {name} jobs. 中文"),
    )


def record_conversations(folder, make_home):
    """A copy whose transcript has expired, one that waits, and two that `forget` has been at."""
    home = make_home(HOME)
    home.configure('[sessions]\nkeep = "forever"')
    home.project("shop")
    for transcript in home.root.glob("projects/*/*.jsonl"):
        transcript.unlink()
    transcripts = {name: write_transcript(home, name) for name in SESSIONS}
    age(transcripts["expired"], seconds=int(time.time()) - 31 * 86400)
    home.run("scan")
    transcripts["expired"].unlink()
    home.run("scan")
    home.run("forget", "--session", SESSIONS["forgotten"], "--yes")
    home.run("forget", "--text", "Postgres, for the edited jobs", "--yes")
    shutil.copytree(home.data / "conversations", folder)


def record(program):
    def make_home(path):
        shutil.rmtree(path, ignore_errors=True)
        home = Home(path)
        home.prefix = [program]
        return home

    version = make_home(HOME).run("--version").stdout.split()[-1]
    folder = Path(__file__).with_name(version)
    folder.mkdir(exist_ok=True)
    if not (folder / "index.sql").exists():
        record_index(folder, make_home)
    for name, recorder in (("mirror", record_mirror), ("conversations", record_conversations)):
        if not (folder / name).exists():
            recorder(folder / name, make_home)


if __name__ == "__main__":
    if sys.argv[1:2] == ["inside"]:
        record(sys.argv[2] if sys.argv[2:] else PROGRAM)
    else:
        steps = "mount -t tmpfs home /home && echo 0123456789abcdef >/home/id"
        steps += ' && mount --bind /home/id /etc/machine-id && exec "$@"'
        again = [sys.executable, "-m", __spec__.name, "inside", *sys.argv[1:]]
        subprocess.run(["unshare", "-rm", "sh", "-c", steps, "-", *again], check=True)
