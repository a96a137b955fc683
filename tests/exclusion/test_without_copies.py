"""Commands work on an excluded project without copies, or say truthfully that they cannot."""

import shutil
import signal
import subprocess

import pytest

from tests.attention.surfaces import run_as_printed
from tests.checks.support import write
from tests.notices.inbox import Inbox
from tests.plans.test_plans import kill
from tests.review.sessions import ScriptedSession
from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.hook import Session
from tests.support.stores import files_in, repository

from .marked import PRIVATE, PUBLIC, exclude, excluded, holders, notes

pytestmark = pytest.mark.slow


@pytest.fixture
def acme(home):
    workspace, store = home.project("acme/web", notes(PRIVATE))
    exclude(home, "acme")
    home.run("scan")
    yield workspace, store
    assert holders(PRIVATE, home.data) == []


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("restore web --yes", "holds no copy"),
        ("restore web n1.md --yes", "holds no copy"),
        ("diff web", "holds no copy"),
        ("note show web n1.md", "holds no copy"),
        ("check web", "not read or checked"),
        ("check web --fix --yes", "not read or checked"),
        ("search fact --store web", "not searched"),
        ("promote web n1.md --global --yes", "not promoted"),
        ("export web -o out.zip", "not exported"),
    ],
)
def test_what_needs_the_text_is_refused(acme, ccmemd, command, says):
    text = ccmemd(*command.split(), code=1).text
    assert "~/w/acme/web is excluded in the config" in text and says in text


def test_changes_are_logged_without_versions_and_a_rename_is_no_loss(home, acme, ccmemd):
    _, store = acme
    for number in range(4):
        (store / f"n{number}.md").rename(store / f"m{number}.md")
    changes = home.json("log", "web")
    assert [one["event"] for one in changes[-4:]] == ["renamed"] * 4
    assert not any(one["version"] for one in changes) and "not kept" in ccmemd("log", "web").text
    assert home.json("status")["concerns"] == [] and home.json("review") == []
    assert home.json("check") == []


def test_a_loss_is_told_without_a_promise_to_restore(home, ccmemd):
    _, store = home.project("acme", notes(PRIVATE))
    inbox = Inbox(home)
    config = home.path / ".config/ccmemd/config.toml"
    config.write_text('exclude = ["~/w/acme"]\n' + config.read_text())
    home.run("scan")
    shutil.rmtree(store)
    home.run("scan")
    [notice] = inbox.read()
    for text in (notice["body"], ccmemd("status").text, ccmemd("show", "~/w/acme").text):
        assert "keeps no copy" in text and "ccmemd restore" not in text


def test_cleanup_says_that_it_holds_no_copy(home, acme, ccmemd):
    acme[0].rmdir()
    assert home.json("cleanup", "--orphaned-for", "0s")["held"][0]["why"] == "no-copy"
    script = ccmemd("cleanup", "~/w/acme/web").text
    assert "NO COPY it is excluded" in script and "rm -rf" in script
    assert "brings the notes back" not in script and PRIVATE not in script
    [removal] = home.json("cleanup", "~/w/acme/web")["removable"]
    assert removal["excluded"] and sorted(removal["uncopied"]) == sorted(notes(PRIVATE))


def test_cleanup_takes_no_namesake_for_the_copy_of_a_moved_note(home, acme):
    acme[0].rename(home.work / "out")
    home.run("relink", "--all", "--yes")
    [removal] = home.json("cleanup", "--orphaned-for", "0s")["removable"]
    assert removal["checks"] == []
    shutil.rmtree(home.folder_of("out"))
    write(home.folder_of("out"), {"n1.md": "Something else."})
    proposal = home.json("cleanup", "--orphaned-for", "0s")
    assert proposal["removable"] == [] and proposal["held"][0]["why"] == "moved"


@pytest.mark.parametrize("command", [("remove", "n1.md"), ("add", "Deploy on Mondays")])
def test_what_a_command_replaces_stays_beside_the_store_until_it_is_undone(
    home, acme, ccmemd, command
):
    store = acme[1]
    before = files_in(store)
    assert "memory-replaced" in ccmemd("note", *command, "--store", "web", "--yes").text
    assert files_in(store) != before and holders(PRIVATE, home.data) == []
    ccmemd("undo", "--yes")
    assert files_in(store) == before and not store.with_name("memory-replaced").exists()


def test_git_does_not_pick_up_a_replaced_text_that_lies_in_the_project(home, acme, ccmemd):
    workspace = acme[0]
    repository(workspace, "git@example.com:acme/web.git")
    store = home.workspace("acme/web/.claude/agent-memory/reviewer")
    write(store, {"plan.md": "Only for me.\n"})
    ccmemd("note", "remove", "plan.md", "--store", store, "--yes")
    assert holders("Only for me", store / ".replaced")
    status = ["git", "-C", workspace, "status", "--porcelain", "--untracked-files=all"]
    assert b".replaced" not in subprocess.check_output(status)
    ccmemd("undo", "--yes")
    assert not (store / ".replaced").exists()


def test_undo_changes_nothing_once_the_replaced_texts_are_deleted(acme, ccmemd):
    ccmemd("note", "remove", "n1.md", "--store", "web", "--yes")
    shutil.rmtree(acme[1].with_name("memory-replaced"))
    before = files_in(acme[1])
    assert "no copy of" in ccmemd("undo", "--yes", code=1).text
    assert files_in(acme[1]) == before


def test_the_first_note_of_an_excluded_folder_is_not_journalled(home, acme):
    new = home.workspace("acme/new")
    home.run(
        "note",
        "add",
        f"Ask before any deploy to the staging or the live servers, says {PRIVATE}.",
        "--yes",
        cwd=new,
    )
    assert holders(PRIVATE, home.folder_of("acme/new"))


def test_a_relink_can_be_undone_and_a_move_back_merges_from_a_base(home, acme):
    workspace, store = acme
    moved = workspace.rename(home.work / "out")
    home.run("relink", "--all", "--yes")
    home.run("undo", "--yes")
    assert not home.folder_of("out").exists()
    home.run("relink", "--all", "--yes")
    write(home.folder_of("out"), {"n1.md": f"A newer {PRIVATE} fact.\n"})
    home.run("scan")
    moved.rename(workspace)
    home.run("relink", "--all", "--yes")
    assert files_in(store) == files_in(home.folder_of("out"))


@pytest.mark.parametrize("rename", [1, 4, 5, 8])
@pytest.mark.parametrize("ending", [["--complete"], []])
def test_a_swap_that_is_killed_loses_no_note(home, rename, ending):
    texts = {name: notes(f"{PRIVATE}{name}") for name in ("a", "b")}
    for name in texts:
        home.project(f"acme/{name}", texts[name])
    exclude(home, "acme")
    home.run("scan")
    for old, new in (("a", "t"), ("b", "a"), ("t", "b")):
        (home.work / "acme" / old).rename(home.work / "acme" / new)
    home.run("scan")
    kill(home, rename, "relink", "--all")
    home.run("undo", *ending, "--yes")
    for name, place in zip("ab", "ba" if ending else "ab", strict=True):
        found = files_in(home.folder_of(f"acme/{place}"))
        assert found == {file: text.encode() for file, text in texts[name].items()}
    home.run("scan")
    assert holders(PRIVATE, home.data) == []


def copied_and_then_excluded(home):
    home.configure('[sessions]\nkeep = "90d"')
    for name, marker in (("acme", PRIVATE), ("shop", PUBLIC)):
        _, store = home.project(name, notes(marker))
        home.run("scan")
        session = ScriptedSession(home, name, f"Please remember the {marker} plan", marker)
        session.write(store / "n1.md", f"A later {marker} fact.\n")
        home.run("scan")
        home.run("note", "remove", "n2.md", "--store", name, "--yes")
        assert marker in home.run("recall", f"{marker} plan").stdout
        assert home.json("search", marker)
    home.run("scan", clock="+2d")
    kinds = {file.relative_to(home.data).parts[0] for file in holders(PRIVATE, home.data)}
    assert kinds >= {"index.db", "backups", "conversations", "derived"}
    exclude(home, "acme", more='[sessions]\nkeep = "90d"')


@pytest.mark.parametrize("command", [["search", "fact", "--deleted"], ["log"], ["review"]])
def test_copies_from_before_are_hidden_at_once_even_without_a_scan(home, command):
    copied_and_then_excluded(home)
    shown = home.run(*command, "--cached").stdout
    assert PUBLIC in shown and PRIVATE not in shown


def test_status_gives_the_forget_that_erases_them_all(home, ccmemd):
    copied_and_then_excluded(home)
    before = files_in(home.root)
    status = ccmemd("status").text
    assert "1 prompt" in status and "2 conversations" in status
    assert "ccmemd forget --excluded" in status and "· 1 excluded" in status
    assert home.json("status")["unreviewed"] == len(home.json("review"))
    assert "1 store checked (1 excluded" in ccmemd("check").text
    assert "are hidden" in ccmemd("restore", "acme", "n1.md", code=1).text
    run_as_printed(home, "forget --excluded")
    assert holders(PRIVATE, home.data) == [] and files_in(home.root) == before
    assert "forget" not in ccmemd("status").text
    assert PUBLIC in home.run("log", "shop").stdout
    home.run("undo", "--yes")
    assert (home.folder_of("shop") / "n2.md").exists()
    assert holders(PUBLIC, home.data / "conversations") and not holders(PRIVATE, home.data)


@pytest.mark.parametrize("arguments", [["acme"], ["--text", PRIVATE]])
def test_the_other_ways_to_forget_reach_hidden_versions(home, arguments):
    copied_and_then_excluded(home)
    assert "kept again" not in home.run("forget", *arguments, "--yes").stdout
    assert holders(PRIVATE, home.index, home.data / "backups") == []


def test_taking_the_folder_out_again_brings_its_history_back(home):
    copied_and_then_excluded(home)
    home.run("scan", clock="+4d")
    write(home.folder_of("acme"), {"n3.md": "Written while it was excluded.\n"})
    home.run("scan")
    home.configure("")
    assert excluded(home) == [] and home.json("search", "written", "while")
    assert PRIVATE in home.run("log", "acme").stdout
    home.run("restore", "acme", "n2.md", "--yes")
    assert (home.folder_of("acme") / "n2.md").read_text() == notes(PRIVATE)["n2.md"]


def test_a_running_daemon_heeds_the_config_without_being_told(home):
    _, store = home.project("acme", {"old.md": "Old."})
    _, shop = home.project("shop", {"old.md": "Old."})
    daemon = Daemon(home)
    config = exclude(home, "acme")
    write(store, {"first.md": PRIVATE})
    daemon.sees("acme", file_count=2, excluded_by=home.work / "acme")

    config.write_text("")  # as an editor leaves it for a moment
    write(store, {"second.md": PRIVATE})
    daemon.sees("acme", file_count=3)

    config.write_text('exclude = ["~/w/acme", "~/w/shop"')
    write(shop, {"third.md": PRIVATE})
    eventually(lambda: "not valid TOML" in (daemon.state().get("problem") or ""))
    daemon.send(signal.SIGHUP)
    exclude(home, "acme", "shop")
    daemon.sees("shop", file_count=2, excluded_by=home.work / "shop")
    assert holders(PRIVATE, home.data) == []

    exclude(home, "shop")
    assert len(home.json("search", PRIVATE)) == 2
    assert daemon.stop() == 0


def test_a_merge_that_is_made_unasked_can_be_undone(home, acme):
    workspace, _ = acme
    exclude(home, "acme", more="[relink]\nauto = true")
    moved = workspace.rename(home.work / "out")
    store = home.store("out", {"MEMORY.md": "- [New](new.md)\n", "new.md": "New.\n"})
    before = files_in(store)
    Session(home, moved).start()
    assert (store / "n1.md").exists()
    home.run("undo", "--yes")
    assert files_in(store) == before


def test_notes_that_went_during_a_passing_exclusion_are_still_a_loss_to_restore(home, ccmemd):
    _, store = home.project("shop", notes(PUBLIC))
    before = files_in(store)
    home.run("scan")
    exclude(home, "~")
    home.run("scan")
    for note in store.glob("n*.md"):
        note.unlink()
    home.run("scan")
    exclude(home)
    assert "ccmemd restore" in ccmemd("status").text
    assert PUBLIC in ccmemd("search", "fact", "--deleted").text
    assert "was not kept" not in ccmemd("restore", "shop", "--yes").text
    assert files_in(store) == before


def test_forget_spares_what_a_wider_exclusion_hid_a_moment_ago(home, ccmemd):
    home.project("shop", notes(PUBLIC))
    home.project("acme", notes(PRIVATE))
    Daemon(home)
    exclude(home, "~")
    assert excluded(home) == ["acme", "shop"]
    exclude(home, "acme")
    assert "shop" not in ccmemd("forget", "--excluded", "--yes").text
    assert "not kept" not in ccmemd("log", "shop").text
    assert holders(PRIVATE, home.data) == []
