"""A week of ordinary work, through the real hook and daemon, shows the user nothing."""

import pytest

from tests.notices.inbox import Inbox
from tests.sessions import past
from tests.support.daemon import assert_index_equals_disk
from tests.support.home import eventually_passes
from tests.support.hook import Session
from tests.support.mock_api import script
from tests.support.stores import git, repository

from .test_real_guards import ALLOWED, STREAMED, editing, reading, writing

pytestmark = pytest.mark.slow

TOPICS = {
    "releases": "Releases are cut from main on Fridays, by `scripts/release.sh`.",
    "queue": "Jobs wait in Postgres. Redis was dropped because of its licence.",
    "tokens": "The deploy token is read from the variable `DEPLOY_TOKEN`, never from a file.",
    "style": "The user wants short commit subjects.",
    "flaky-login": "The login test failed on slow machines until commit 3f2a9c1e7b.",
    "plan": "Step 1: add the cart. Step 2: add the checkout.",
}


def note(name, text):
    return f"---\nname: {name}\ndescription: About {name}\ntype: project\n---\n{text}\n"


def entry(name):
    return f"- [{name}]({name}.md) — about {name}\n"


class Week:
    """A project, and all that the user has been shown while working on it."""

    def __init__(self, home):
        self.home = home
        self.shop = repository(home.work / "shop")
        self.store = home.store("shop", {f"{n}.md": note(n, text) for n, text in TOPICS.items()})
        self.index = self.store / "MEMORY.md"
        self.index.write_text("".join(map(entry, TOPICS)))
        self.commit("scripts/release.sh", "make dist")
        self.said = []

    def commit(self, file, text):
        (self.shop / file).parent.mkdir(exist_ok=True)
        (self.shop / file).write_text(text)
        git(self.shop, "add", ".")
        git(self.shop, "commit", "-m", f"Work on {file}")

    def session(self, folder=None, source="startup"):
        session = Session(self.home, folder or self.shop)
        self.said.append(session.start(source))
        return session

    def add_a_note(self):
        session = self.session()
        self.said.append(session.write(self.store / "cart.md", note("cart", "Prices are cents.")))
        self.said.append(session.edit(self.index, entry("plan"), entry("plan") + entry("cart")))
        self.commit("cart.py", "CENTS = 100")

    def revise_notes(self):
        session = self.session()
        self.said.append(session.read(self.store / "releases.md"))
        self.said.append(session.edit(self.store / "releases.md", "Fridays", "Tuesdays"))
        self.said.append(session.write(self.store / "plan.md", note("plan", "Add the checkout.")))
        self.session(source="compact")

    def work_in_a_worktree(self):
        worktree = self.home.work / "hotfix"
        git(self.shop, "worktree", "add", worktree)
        past.claude(self.home, "hotfix", past.DECISION, project="hotfix")
        session = self.session(worktree)
        self.said.append(session.edit(self.store / "cart.md", "cents.", "cents, with tax."))
        git(self.shop, "worktree", "remove", worktree)

    def retire_a_note(self):
        session = self.session(self.shop / "scripts")
        self.said.append(session.edit(self.index, entry("flaky-login"), ""))
        (self.store / "flaky-login.md").unlink()

    def ask_something_in_a_scratch_folder(self):
        scratch = self.home.workspace("scratch")
        self.home.store("scratch", {}).mkdir()
        self.session(scratch)
        scratch.rmdir()

    def sort_the_entries(self):
        session = self.session(source="resume")
        entries = sorted(self.index.read_text().splitlines(keepends=True))
        self.said.append(session.write(self.index, "# Memory\n\n" + "".join(entries)))
        git(self.shop, "switch", "-c", "checkout")
        self.commit("checkout.py", "import cart")


def test_a_quiet_week_shows_the_user_nothing(home, client):
    inbox = Inbox(home)
    week = Week(home)
    home.run("setup", "--without", "codex", "--yes")
    for day in (
        week.add_a_note,
        week.revise_notes,
        week.work_in_a_worktree,
        week.retire_a_note,
        week.ask_something_in_a_scratch_folder,
        week.sort_the_entries,
    ):
        day()
        eventually_passes(lambda: assert_index_equals_disk(home))
        home.run("scan")
        kinds = {concern["kind"] for concern in home.json("status")["concerns"]}
        assert kinds <= {"unreviewed"}, day.__name__

    steps = script(
        writing("{MEM}/refunds.md", note("refunds", "Refunds go back to the same card.")),
        reading("{MEM}/MEMORY.md"),
        editing("{MEM}/MEMORY.md", entry("cart"), entry("cart") + entry("refunds")),
    )
    streamed = client.run(week.shop, steps, *ALLOWED, *STREAMED)
    assert "hook_response" in streamed and "refunds.md" in week.index.read_text()
    assert "systemMessage" not in streamed and "permissionDecision" not in streamed

    assert [said for said in week.said if said.for_user or said.refusal or said.question] == []
    home.run("review", "--done")
    home.run("scan")
    [status] = home.run("status").stdout.splitlines()
    assert status.startswith("1 store · 1 existing · daemon watching")
    assert inbox.read() == []
    log = (home.data / "daemon.log").read_text().splitlines()
    assert [line for line in log if not any(w in line for w in ("started", "watching"))] == []
