import json
import os
import subprocess

import pytest

from ccmemd.text import display
from tests.support.home import Home

TOPICS = [f"topic-{number}.md" for number in range(6)]
LINES = "".join(f"Line {number}.\n" for number in range(1, 9))
STORE = {name: f"# {name}\n{LINES}" for name in TOPICS}
STORE["MEMORY.md"] = "".join(f"- [{name[:-3]}]({name}) — a hint\n" for name in TOPICS)
SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def git(folder, *arguments, input=None):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    environment = {"PATH": os.environ["PATH"], "HOME": os.devnull}
    command = ["git", *identity, "-C", folder, *map(str, arguments)]
    done = subprocess.run(command, env=environment, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Machine:
    """A home whose commands run in this process. Its project is ~/w/app."""

    def __init__(self, home, run, monkeypatch):
        self.home, self._run, self._monkeypatch = home, run, monkeypatch
        self.name, self.store = home.path.name, home.folder_of("app")

    def __call__(self, *arguments, code=0):
        self._monkeypatch.setenv("HOME", str(self.home.path))
        display._home.cache_clear()
        return self._run(*arguments, code=code)

    def join(self, url, *, sends=True):
        self("mirror", "init", url, "--name", self.name, "--yes")
        if sends:
            self("mirror", "add", "--all", "--yes")
        return self.run()

    def run(self, code=0):
        return self("mirror", "run", code=code)

    def status(self):
        return json.loads(self("mirror", "status", "--json", "--show-secrets").raw)

    def held(self):
        return {one["file"]: one["reason"] for one in self.status()["held"]}

    def notes(self):
        files = (path for path in self.store.rglob("*") if path.is_file())
        return {str(path.relative_to(self.store)): path.read_bytes().decode() for path in files}

    def write(self, file, text, at=None):
        (self.store / file).write_bytes(text.encode())
        if at:
            os.utime(self.store / file, (at, at))

    def edit(self, file, old, new, at=None):
        assert old in self.notes()[file]
        self.write(file, self.notes()[file].replace(old, new), at)

    def delete(self, *files):
        for file in files:
            (self.store / file).unlink()


def exchange(*machines):
    for machine in (*machines, *machines[:-1]):
        machine.run()


@pytest.fixture
def remote(home):
    git(home.path.parent, "init", "--bare", "-b", "trunk", "memory.git")
    return home.path.parent / "memory.git"


@pytest.fixture
def machine(home, ccmemd, monkeypatch):
    homes = {"ada": home}

    def make(name):
        if name not in homes:
            homes[name] = Home(home.path.parent / name)
        return Machine(homes[name], ccmemd, monkeypatch)

    yield make
    for other in homes.values():
        other.close()


@pytest.fixture
def pair(machine, remote):
    """Two machines that both have the project, and both send."""
    ada, bob = machine("ada"), machine("bob")
    ada.home.project("app", STORE)
    bob.home.workspace("app")
    ada.join(remote)
    bob.join(remote)
    assert bob.notes() == STORE
    return ada, bob


@pytest.fixture
def by_hand(remote):
    """Change the repository as a person would. The function gets the store's notes folder."""

    def change(edit):
        clone = remote.with_name(f"by-hand-{os.urandom(4).hex()}")
        git(remote.parent, "clone", remote, clone)
        edit(next(clone.glob("stores/app-*/notes")))
        git(clone, "add", "-A")
        git(clone, "commit", "--allow-empty", "-m", "By hand")
        git(clone, "push")

    return change
