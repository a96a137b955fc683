"""The skill that mends notes, from the real Claude Code to `review`."""

import re

import pytest

from ccmemd.agents import memory_reports
from ccmemd.index.read import Reader
from tests.checks.support import git, indexed, write
from tests.support.mock_api import script
from tests.support.terminal import Terminal

from .test_real_agents import PATIENT, SERVER

pytestmark = pytest.mark.slow
NOTES = indexed(
    {
        "deploy.md": "Deploy with `scripts/deploy.sh`.\n",
        "seeding.md": "Seed the database with `scripts/seed.sh`.\n",
    }
)


def test_the_model_mends_one_note_and_retires_another_and_review_reverts_both(home, client):
    app = write(home.workspace("app"), {"scripts/deploy.sh": "rsync\n", "scripts/seed.sh": "sql\n"})
    git("init", app)
    git("-C", app, "add", ".")
    git("-C", app, "commit", "-m", "Begin")
    store = home.store("app", NOTES)
    git("-C", app, "mv", "scripts/deploy.sh", "scripts/ship.sh")
    git("-C", app, "rm", "scripts/seed.sh")
    git("-C", app, "commit", "-m", "Tidy the scripts")
    home.run("setup", "claude", "--without", "service", "--yes")

    client.run(app, "/ccmemd:mend deploy.md", variables=PATIENT)
    assert "keep to that: deploy.md" in client.sent()

    note = "{MEM}/deploy.md"
    index = "{MEM}/MEMORY.md"
    line = "- [Note](seeding.md) — hint\n"
    steps = script(
        ["Skill", {"skill": "ccmemd:mend"}],
        [f"{SERVER}__health", {"budget": 8000}],
        ["Read", {"file_path": note}],
        ["Edit", {"file_path": note, "old_string": "deploy.sh", "new_string": "ship.sh"}],
        ["Bash", {"command": "rm {MEM}/seeding.md"}],
        ["Read", {"file_path": index}],
        ["Edit", {"file_path": index, "old_string": line, "new_string": ""}],
        [f"{SERVER}__health", {}],
        saying="Check my memory",
    )
    client.run(app, steps, "--allowedTools", f"{SERVER},Skill,Bash", variables=PATIENT)
    sent = client.sent()
    assert "ccmemd:mend: Check this project's memory" in sent and "A finding is evidence" in sent
    assert re.search(r"\[stale-\w+\] deploy.md:1", sent) and "Nothing is wrong with it" in sent

    changes = {item["file"]: item for item in home.json("review")}
    assert changes.keys() == NOTES.keys()
    assert changes["deploy.md"]["session"]["prompt"].startswith("Check my memory")
    for name in ("deploy.md", "seeding.md"):
        assert [one["code"][:6] for one in changes[name]["answers"]] == ["stale-"]
    terminal = Terminal(home, "review", "--yes")
    for key in "grrr":
        terminal.wait_for("?").type(key, "\n")
    terminal.finish()
    assert {file.name: file.read_text() for file in store.glob("*.md")} == NOTES


def test_health_says_how_many_findings_it_had_no_room_for(home):
    app, _ = home.project("app", {f"n{n}.md": f"Fact {n}\n" for n in range(60)})
    home.run("scan")
    with Reader() as reader:
        said = memory_reports.health(reader, str(app), budget=400)
    left = int(re.search(r"No room for (\d+) more", said)[1])
    assert 0 < left == 60 - said.count("[unindexed]") and len(said) <= 4 * 400
