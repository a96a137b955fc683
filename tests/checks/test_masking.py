"""Commands name a secret's place, and print the secret only when they are asked to."""

import json

import pytest

from tests.exclusion.marked import holders
from tests.exclusion.test_no_trace import everything_printed
from tests.review.sessions import ScriptedSession
from tests.support.home import NOTES
from tests.support.stores import git
from tests.titan.test_sync import Bench

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z2A"


def test_a_secret_in_a_notes_name_or_in_a_dead_link_is_masked(home, ccmemd):
    index = NOTES["MEMORY.md"] + f"- [Gone](old/{TOKEN}.md) — gone\n"
    home.project("app", NOTES | {"MEMORY.md": index, f"{TOKEN}.md": "Unindexed\n"})
    said = ccmemd("check", "app", "--fail-on", "never").text
    assert "[unindexed]" in said and "[dead-link]" in said and TOKEN not in said
    assert TOKEN in ccmemd("check", "app", "--fail-on", "never", "--show-secrets").text


@pytest.mark.slow
def test_no_command_prints_or_sends_a_secret_of_a_notes_name_or_text(home):
    """It runs every command in text, and every one that has it in JSON too."""
    titan = Bench(home)
    told = home.path / "notices"
    notify = f'desktop = false\ngrace = "0s"\ncommand = ["sh", "-c", "cat >> {told}"]'
    sync = f"[sync]\ntitan_command = {json.dumps(titan.command)}"
    home.configure(f'[sessions]\nkeep = "90d"\n{sync}', notify=notify)
    git(home.path, "init", "--bare", remote := home.path / "memory.git")
    home.run("mirror", "init", remote, "--yes")
    home.run("mirror", "add", "--all", "--yes")
    notes = {
        f"{TOKEN}.md": f"---\nname: n {TOKEN}\ndescription: d {TOKEN}\n---\nA fact: {TOKEN}\n",
        f"{TOKEN}.png": "not a note",
        "n1.md": f"A fact: {TOKEN}\n",
        "MEMORY.md": f"- [Gone {TOKEN}](gone-{TOKEN}.md) — a fact\n",
    }
    gone, _ = home.project("gone", notes)
    _, store = home.project("shop", {f"{number}-{TOKEN}.md": TOKEN for number in range(2)})
    home.run("scan")
    session = ScriptedSession(home, "shop", f"Use {TOKEN} for the queue", title=f"On {TOKEN}")
    for name, text in notes.items():
        session.write(store / name, text)
    gone.rmdir()
    home.run("scan")
    home.run("note", "remove", f"0-{TOKEN}.md", "--store", "shop", "--yes")
    home.run("scan")

    queries = [
        *("status", "tidy", "review", "check --all", "note list --all", "log", "diff PROJECT"),
        *("note show PROJECT n1.md", "diff PROJECT ghp", "show gone", "cleanup --orphaned-for 0s"),
        *("mirror status", "undo --list", "search fact", "recall fact", "sync --all --dry-run"),
    ]
    out = home.workspace("out")
    more = [*queries, *(f"{query} --json" for query in queries)]
    printed = everything_printed(home, {"shop": session.id}, out, more)
    showing = [command.split() for (command, _), text in printed.items() if TOKEN in text]
    assert all("--json" in command for command in showing)
    # Programs read notes and their versions through these, so their JSON is exact.
    assert {command[0] for command in showing} == {"diff", "log", "note", "review"}
    for command in ("check --all --json", "mirror status --json"):
        assert "[redacted GitHub token]" in printed[command, "shop"]
    sent = [remote, out, told, home.path / "titan.json", home.path / ".titan"]
    assert told.exists() and holders(TOKEN, *sent, home.data / "conversations") == []
    assert TOKEN in home.run("mirror", "status", "--json", "--show-secrets").stdout
