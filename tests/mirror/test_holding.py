"""What does not travel, and what the user can do about it."""

import shutil
import time
import unicodedata

import pytest

from ccmemd import config
from ccmemd.daemon.mirror_job import MirrorJob
from ccmemd.mirror import unattended
from ccmemd.notes.versions import BURST_GAP
from tests.support.home import eventually

from .conftest import SECRET, STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE = TOPICS[0]


def test_a_wipe_is_held_however_many_notes_follow_it_until_it_is_confirmed(pair):
    ada, bob = pair
    ada.delete(*TOPICS[:5])
    ada.write("MEMORY.md", "")
    assert "5 notes went at once" in ada.run().text
    new = {f"new-{number}.md": f"New {number}.\n" for number in range(9)}
    for file, text in new.items():
        ada.write(file, text)
    exchange(ada, bob)
    assert bob.notes() == STORE | new
    ada("mirror", "confirm", code=1)
    ada("mirror", "confirm", "app", "--yes")
    bob.run()
    assert bob.notes() == ada.notes() and ONE not in bob.notes()
    assert ada.held() == bob.held() == {}


def test_a_store_that_has_gone_is_held_and_rejecting_that_brings_it_back(pair):
    ada, bob = pair
    shutil.rmtree(ada.store)
    exchange(ada, bob)
    assert bob.notes() == STORE and ada.held() == dict.fromkeys(STORE, "loss")
    ada("mirror", "reject", "--yes")
    assert ada.notes() == STORE and ada.held() == {}


def test_restoring_a_wipe_ends_its_hold(pair):
    ada = pair[0]
    ada.delete(*TOPICS)
    ada.run()
    ada("restore", "app", "--yes")
    ada.run()
    assert ada.held() == {}


def test_notes_retired_on_purpose_are_no_wipe(pair):
    ada, bob = pair
    for file in TOPICS[:4]:
        ada("note", "remove", file, "--store", "app", "--yes")
    exchange(ada, bob)
    assert bob.notes().keys() == {"MEMORY.md", *TOPICS[4:]}


@pytest.mark.parametrize("was_held", [True, False])
def test_a_store_that_a_command_emptied_is_held_whatever_is_written_there_later(
    machine, remote, was_held
):
    ada, bob = machine("ada"), machine("bob")
    bob.home.project("app", STORE)
    ada.home.project("app", STORE)
    ada.home.transcript("app")
    ada("scan")
    ada.delete(*STORE)
    ada("scan")
    ada("restore", "~/w/app", "--yes")
    ada.join(remote)
    bob.join(remote)
    ada("undo", "--yes")
    if was_held:
        ada.run()
        bob.edit(ONE, "Line 3", "Meanwhile")
        bob.run()
    else:
        ada.store.mkdir(parents=True, exist_ok=True)
        ada.write("new.md", "New.\n")
    exchange(ada, bob)
    assert bob.notes().keys() >= STORE.keys() and ada.held()[TOPICS[1]] == "loss"


def test_the_daemon_keeps_back_deletions_that_may_be_the_start_of_a_slow_wipe(pair):
    ada, bob = pair
    ada.edit(TOPICS[5], "Line 3", "An edit does not wait")
    for file in TOPICS[:4]:
        ada.delete(file)
        ada.edit("MEMORY.md", f"- [{file[:-3]}]({file}) — a hint\n", "")
        ada("scan")
        unattended.main(may_search=False)
    bob.run()
    assert bob.notes() == STORE | {TOPICS[5]: ada.notes()[TOPICS[5]]}
    assert ada.held() == dict.fromkeys([*TOPICS[:4], "MEMORY.md"], "loss")


def test_the_daemon_sends_a_deletion_once_no_other_has_followed(pair, monkeypatch):
    ada, bob = pair
    ada.delete(ONE)
    ada("scan")
    job = MirrorJob(config.load, lambda: None)
    job._arguments()
    unattended.main(may_search=False)
    assert job._arguments() is None and not job.is_due()
    assert ONE in git(ada.status()["remote"], "ls-tree", "-r", "HEAD")
    later = time.time() + BURST_GAP
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        eventually(job.is_due)
        assert job._arguments()
        unattended.main(may_search=False)
    bob.run()
    assert ONE not in bob.notes()


def test_a_clobbered_index_is_held_and_rejecting_it_keeps_the_new_entry(pair):
    ada, bob = pair
    ada.write("MEMORY.md", "- [New](new.md)\n")
    exchange(ada, bob)
    assert bob.notes() == STORE and ada.held() == {"MEMORY.md": "clobber"}
    ada("mirror", "reject", "--yes")
    bob.run()
    assert set(bob.notes()["MEMORY.md"].splitlines()) == {
        "- [New](new.md)",
        *STORE["MEMORY.md"].splitlines(),
    }


@pytest.mark.parametrize("was_a_version", [True, False], ids=["stale copy", "compaction"])
def test_a_stale_copy_of_the_index_is_held_and_a_compaction_is_not(pair, was_a_version):
    ada, bob = pair
    new = [f"new-{number}.md" for number in range(len(TOPICS))]
    for file in new:
        ada.write(file, f"About {file}.\n")
    lines = [f"- [New]({file})\n" for file in new]
    ada.write("MEMORY.md", "".join(lines) + STORE["MEMORY.md"])
    exchange(ada, bob)
    ada.write("MEMORY.md", STORE["MEMORY.md"] if was_a_version else lines[0] + STORE["MEMORY.md"])
    exchange(ada, bob)
    assert ada.held() == ({"MEMORY.md": "clobber"} if was_a_version else {})


def test_a_wipe_made_by_hand_in_the_repository_is_held_too(pair, by_hand):
    ada, bob = pair
    by_hand(shutil.rmtree)
    exchange(ada, bob)
    assert ada.notes() == bob.notes() == STORE and set(bob.held().values()) == {"loss"}
    ada("mirror", "reject", "--yes")
    bob.run()
    assert bob.notes() == STORE and ada.held() == bob.held() == {}


@pytest.mark.parametrize("is_unmounted", [False, True])
def test_a_missing_root_is_neither_a_wipe_nor_made_again(pair, is_unmounted):
    ada, bob = pair
    away = ada.home.root.rename(ada.home.path / "away")
    if is_unmounted:
        ada.home.root.mkdir()
    bob.edit(ONE, "Line 3", "Meanwhile")
    exchange(bob, ada)
    assert not ada.store.exists() and bob.notes().keys() == STORE.keys()
    assert "is missing" in ada.status()["waiting"][0]["why"]
    away.rename(ada.home.root)
    ada.run()
    assert ada.notes() == bob.notes()


def test_a_note_with_a_secret_is_named_and_is_in_no_commit(pair, remote):
    ada, bob = pair
    ada.edit(ONE, "Line 3", f"Token {SECRET}", 1_700_000_000)
    ada.write("plain.md", "Plain.\n")
    said = ada.run().text
    assert f"{ONE}: line 4 holds a secret" in said and SECRET not in said
    ada("mirror", "confirm", "--yes")
    bob.edit(ONE, "Line 3", "Newer")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() and "plain.md" in bob.notes()
    assert [c["file"] for c in ada.status()["conflicts"]] == [ONE]
    assert SECRET not in ada("mirror", "settle", "--dry-run").text
    for repository in (remote, ada.home.data / "mirror/clone.git"):
        assert SECRET not in git(repository, "log", "--all", "-p")


@pytest.mark.parametrize(
    "names", [("Deploy.md", "deploy.md"), ("café.md", unicodedata.normalize("NFD", "café.md"))]
)
def test_names_that_many_disks_take_for_one_are_held_until_one_is_renamed(pair, names):
    ada, bob = pair
    ada.write(names[0], "Ada's.\n")
    bob.write(names[1], "Bob's.\n")
    exchange(ada, bob)
    assert bob.held() == dict.fromkeys(names, "twin") and names[0] not in bob.notes()
    (bob.store / names[1]).rename(bob.store / "other.md")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == STORE | {names[0]: "Ada's.\n", "other.md": "Bob's.\n"}


@pytest.mark.parametrize(
    ("name", "addition", "reason"),
    [("new.md", f"Token {SECRET}\n", "secret"), ("TOPIC-2.md", "", "twin")],
    ids=["secret", "twin"],
)
def test_a_renamed_note_keeps_its_old_name_elsewhere_while_the_new_one_is_held(
    pair, name, addition, reason
):
    ada, bob = pair
    ada.write("unrelated.md", "Something else.\n")
    exchange(ada, bob)
    ada.delete(ONE, "unrelated.md")
    ada.write(name, STORE[ONE] + addition)
    ada.edit("MEMORY.md", ONE, name)
    exchange(ada, bob)
    assert bob.notes() == STORE
    assert ada.held() == dict.fromkeys([ONE, name, "MEMORY.md"], reason)
    bob.edit(ONE, "Line 3", "Meanwhile")
    exchange(bob, ada)
    assert ONE in bob.notes() and ONE not in ada.notes()
    ada.write("mended.md", ada.notes()[name].replace(SECRET, "elsewhere"))
    ada.delete(name)
    ada.edit("MEMORY.md", name, "mended.md")
    exchange(ada, bob)
    assert ada.notes() == bob.notes() and ada.held() == {}
    assert ONE not in bob.notes() and "Meanwhile" in bob.notes()["mended.md"]


def test_a_rename_that_changes_only_the_case_travels(pair):
    ada, bob = pair
    (ada.store / ONE).rename(ada.store / ONE.title().replace(".Md", ".md"))
    exchange(ada, bob)
    assert bob.notes() == ada.notes() and ONE not in bob.notes()


def test_a_note_that_cannot_be_sent_is_not_taken_for_deleted(pair):
    ada, bob = pair
    ada.delete(ONE)
    (ada.store / ONE).symlink_to(TOPICS[2])
    ada.write(TOPICS[1], "x" * (11 << 20))
    exchange(ada, bob)
    assert bob.notes() == STORE and ada.held() == dict.fromkeys(TOPICS[:2], "unusable")


@pytest.mark.parametrize("answer", ["confirm", "reject"])
def test_an_undone_arrival_neither_returns_nor_travels_until_the_user_says(pair, answer):
    ada, bob = pair
    ada.edit(ONE, "Line 3", "Wrong")
    ada.write("new.md", "New.\n")
    ada.delete(TOPICS[1])
    changed = ada.notes()
    exchange(ada, bob)
    bob("undo", "--yes")
    exchange(bob, ada)
    assert (ada.notes(), bob.notes()) == (changed, STORE)
    assert bob.held() == dict.fromkeys([*TOPICS[:2], "new.md"], "undone")
    bob("mirror", answer, "--yes")
    ada.run()
    assert ada.notes() == bob.notes() == (STORE if answer == "confirm" else changed)


def test_rejecting_two_undone_arrivals_of_one_note_puts_both_back(pair):
    ada, bob = pair
    for line in ("Line 1", "Line 7"):
        ada.edit(ONE, line, f"Edited {line}")
        exchange(ada, bob)
        bob("undo", "--yes")
        bob.run()
    edited = ada.notes()
    assert bob.notes() == STORE
    bob("mirror", "reject", "--yes")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == edited


def test_an_undone_arrival_does_not_travel_in_a_bundle_either(pair, tmp_path):
    ada, bob = pair
    ada.write("new.md", "New.\n")
    ada.write("MEMORY.md", STORE["MEMORY.md"] + "- [New](new.md)\n")
    bob.edit("MEMORY.md", "[topic-0]", "[First topic]")
    exchange(ada, bob)
    bob("undo", "--yes")
    bob("export", "-o", tmp_path / "bundle.zip", "--yes")
    ada("import", tmp_path / "bundle.zip", "--yes")
    assert "(new.md)" in ada.notes()["MEMORY.md"] and "[First topic]" in ada.notes()["MEMORY.md"]


def undo_an_arriving_edit(ada, bob):
    ada.edit(ONE, "Line 3", "Edited")
    exchange(ada, bob)
    bob("undo", "--yes")


@pytest.mark.parametrize("is_relink_undone", [False, True])
def test_an_undone_arrival_stays_held_through_a_relink(pair, is_relink_undone):
    ada, bob = pair
    undo_an_arriving_edit(ada, bob)
    (bob.home.work / "app").rename(bob.home.work / "shop")
    bob("relink", "--all", "--yes")
    bob.run()
    if is_relink_undone:
        bob("undo", "--yes")
    exchange(bob, ada)
    assert bob.held() == {ONE: "undone"} and "Edited" in ada.notes()[ONE]


def test_an_undone_arrival_stays_held_when_the_other_machine_renames_the_note(pair):
    ada, bob = pair
    undo_an_arriving_edit(ada, bob)
    (ada.store / ONE).rename(ada.store / "renamed.md")
    exchange(ada, bob)
    assert bob.held() == {"renamed.md": "undone"} and "Edited" in ada.notes()["renamed.md"]
    bob("mirror", "reject", "--yes")
    assert bob.notes() == ada.notes()


@pytest.mark.parametrize("is_held_first", [False, True])
@pytest.mark.parametrize("answer", ["confirm", "reject"])
def test_an_undone_arrival_stays_held_when_it_is_renamed_here(pair, answer, is_held_first):
    ada, bob = pair
    undo_an_arriving_edit(ada, bob)
    if is_held_first:
        bob.run()
    before = ada.notes()
    (bob.store / ONE).rename(bob.store / "renamed.md")
    bob.edit("MEMORY.md", f"({ONE})", "(renamed.md)")
    exchange(bob, ada)
    assert ada.notes() == before
    expected = bob.notes() | ({"renamed.md": before[ONE]} if answer == "reject" else {})
    bob("mirror", answer, "--yes")
    exchange(bob, ada)
    assert ada.notes() == bob.notes() == expected


def test_an_undone_deletion_stays_held_when_it_is_renamed_here(pair):
    ada, bob = pair
    ada.delete(ONE)
    exchange(ada, bob)
    bob("undo", "--yes")
    (bob.store / ONE).rename(bob.store / "renamed.md")
    exchange(bob, ada)
    assert bob.held() == {"renamed.md": "undone"} and "renamed.md" not in ada.notes()
    bob("mirror", "reject", "--yes")
    assert bob.notes() == ada.notes()


def test_undoing_an_import_takes_nothing_from_the_machine_that_wrote_it(pair):
    ada, bob = pair
    ada.edit(ONE, "Line 3", "Edited")
    ada("export", "-o", ada.home.path / "all.zip")
    bob("import", ada.home.path / "all.zip", "--yes")
    exchange(ada, bob)
    bob("undo", "--yes")
    exchange(bob, ada)
    assert bob.held() == {ONE: "undone"} and "Edited" in ada.notes()[ONE]
    bob("mirror", "reject", "--yes")
    assert bob.notes() == ada.notes() != STORE


def test_plain_undo_passes_over_what_the_daemon_took_in_meanwhile(pair):
    ada, bob = pair
    bob.edit(ONE, "Line 1", "From the other machine")
    bob.run()
    ada("note", "add", "Deploy on Tuesdays", "--store", "app", "--yes")
    unattended.main(may_search=False)
    ada("undo", "--yes")
    assert ada.notes() == bob.notes() != STORE
