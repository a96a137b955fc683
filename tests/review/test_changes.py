"""What `review` counts as a change, and how it is shown and marked."""

import json
import os
import random
import time

import pytest

from ccmemd.index.database import Index
from ccmemd.plans.apply import apply
from ccmemd.plans.plan import Plan
from ccmemd.plans.unified_diff import separate_hunks, with_hunks_reverted
from tests.support.home import NOTES, snapshot

from .sessions import changed_lines, reviewed, waiting

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
NOTE = NOTES["build-tool.md"]
DAY = 86400


@pytest.fixture
def store(home, ccmemd):
    _, folder = home.project("app")
    ccmemd("scan")
    return folder


def test_what_the_first_scan_found_is_no_change(store, ccmemd):
    assert reviewed(ccmemd) == {} and waiting(ccmemd) == 0
    assert "Nothing to review" in ccmemd("review").text


def test_a_project_that_begins_later_is_news(home, store, ccmemd):
    home.project("shop")
    assert [item["event"] for item in reviewed(ccmemd).values()] == ["created", "created"]


def test_several_writes_are_one_net_change_and_a_change_taken_back_is_none(store, ccmemd):
    for tool in ("just", "ninja"):
        (store / "build-tool.md").write_text(NOTE.replace("make", tool))
        (store / "brief.md").write_text(tool)
        ccmemd("scan")
    (store / "brief.md").unlink()
    [item] = reviewed(ccmemd).values()
    assert changed_lines(item) == ["-Builds run with make.", "+Builds run with ninja."]
    assert "1 change to review: ccmemd review" in ccmemd("status").text
    (store / "build-tool.md").write_text(NOTE)
    assert reviewed(ccmemd) == {} and waiting(ccmemd) == 0


def test_the_clients_stamps_are_no_change_and_stay_out_of_a_diff(store, ccmemd):
    stamped = NOTE.replace("\n---\n", "\nmetadata:\n  modified: 2026-01-01\n---\n\n")
    (store / "build-tool.md").write_text(stamped)
    assert reviewed(ccmemd) == {} and waiting(ccmemd) == 0
    (store / "build-tool.md").write_text(stamped + "Tests too.\n")
    assert changed_lines(reviewed(ccmemd)["build-tool.md"]) == ["+Tests too."]


def test_our_own_writes_and_their_undo_are_no_change(store, ccmemd):
    for command in (("add", "Deploys run on Fridays"), ("remove", "build-tool")):
        ccmemd("note", *command, "--store", "app", "--yes")
        assert reviewed(ccmemd) == {}
    for _ in range(2):
        ccmemd("undo", "--yes")
        assert reviewed(ccmemd) == {} and waiting(ccmemd) == 0


def test_our_own_line_between_two_of_the_models_is_left_out(store, ccmemd):
    index = store / "MEMORY.md"
    index.write_text(index.read_text() + "- first\n")
    ccmemd("note", "add", "Deploys run on Fridays", "--store", "app", "--yes")
    index.write_text(index.read_text() + "- second\n")
    assert changed_lines(reviewed(ccmemd)["MEMORY.md"]) == ["+- first", "+- second"]


def test_what_came_from_another_machine_is_shown_until_it_is_undone(store, ccmemd):
    plan = Plan("Mirror", origin="laptop")
    plan.write(f"{store}/new.md", b"From afar\n")
    plan.remove(f"{store}/build-tool.md", origin="desk")
    with Index() as index:
        apply(plan, index)
    origins = {file: item["origin"] for file, item in reviewed(ccmemd).items()}
    assert origins == {"new.md": "laptop", "build-tool.md": "desk"}
    assert "From the machine laptop" in ccmemd("review", "--diff").text
    ccmemd("undo", "--yes")
    assert reviewed(ccmemd) == {}


def test_a_renamed_note_is_one_change(store, ccmemd):
    (store / "build-tool.md").rename(store / "make.md")
    [item] = reviewed(ccmemd).values()
    assert (item["event"], item["old_file"], waiting(ccmemd)) == ("renamed", "build-tool.md", 1)
    ccmemd("review", "--done")
    assert reviewed(ccmemd) == {}


def test_a_change_follows_its_project_through_a_relink_and_is_shown_once(home, store, ccmemd):
    (store / "build-tool.md").write_text(NOTE + "Tests too.\n")
    ccmemd("scan")
    (home.work / "app").rename(home.work / "shop")
    ccmemd("relink", "--all", "--yes")
    [item] = json.loads(ccmemd("review", "--json").raw)
    assert (item["store"], waiting(ccmemd)) == (home.folder_of("shop").parent.name, 1)
    assert changed_lines(item) == ["+Tests too."]
    ccmemd("review", "--done")
    assert reviewed(ccmemd) == {} and waiting(ccmemd) == 0


def test_a_folder_that_takes_the_old_path_is_not_shown_the_moved_projects_changes(
    home, store, ccmemd
):
    (store / "build-tool.md").write_text(NOTE + "Tests too.\n")
    ccmemd("scan")
    (home.work / "app").rename(home.work / "shop")
    ccmemd("relink", "--all", "--yes")
    ccmemd("review", "--done")
    home.workspace("app")
    home.transcript("app")
    ccmemd("scan")
    (store / "stranger.md").write_text("Of another project.\n")
    assert list(reviewed(ccmemd)) == ["stranger.md"] and waiting(ccmemd) == 1


def test_worrying_changes_come_first_and_only_json_shows_a_secret(home, ccmemd):
    notes = {f"n{n}.md": "A long lesson. " * 20 for n in range(13)}
    index = "".join(f"- [N]({file})\n" for file in notes)
    folders = [home.project(name, notes | {"MEMORY.md": index})[1] for name in "abcd"]
    ccmemd("scan")
    (folders[3] / "n0.md").write_text(f"Use {TOKEN}\n")
    (folders[2] / "MEMORY.md").write_text("- [N](n1.md)\n")
    (folders[1] / "n2.md").write_text("Short.")
    (folders[0] / "new.md").write_text("Harmless.")
    items = reviewed(ccmemd)
    flags = [["secret", "shrunk"], ["clobbered", "shrunk"], ["shrunk"], []]
    assert [item["flags"] for item in items.values()] == flags
    assert TOKEN in items["n0.md"]["diff"]
    assert TOKEN not in (digest := ccmemd("review", "--diff").text) and "[secret]" in digest


def test_the_digest_changes_nothing_and_done_marks_only_what_it_shows(home, store, ccmemd):
    _, other = home.project("shop", {"shop.md": "New"})
    (store / "app.md").write_text("One\n")
    before = snapshot(home.root)
    assert "2 changes in 2 stores" in ccmemd("review").text
    ccmemd("review", "--done", "--dry-run")
    assert waiting(ccmemd) == 2
    ccmemd("review", "app", "--done")
    assert list(reviewed(ccmemd)) == ["shop.md"] and snapshot(home.root) == before
    (store / "app.md").write_text("One\nTwo\n")
    assert changed_lines(reviewed(ccmemd)["app.md"]) == ["+Two"]
    assert changed_lines(reviewed(ccmemd, "--since", "1d")["app.md"]) == ["+One", "+Two"]


@pytest.mark.slow
def test_it_starts_with_the_last_week_and_then_drops_nothing_unseen(home, store):
    (store / "old.md").write_text("Old\n")
    assert home.json("status")["unreviewed"] == 1
    (store / "skipped.md").write_text("One\n")
    assert home.json("status", clock="+8d")["unreviewed"] == 1
    (store / "skipped.md").write_text("One\nTwo\n")
    (store / "seen.md").write_text("Seen\n")
    assert "Left waiting" in home.run("review", "--since", "1d", "--done", clock="+10d").stdout
    [item] = home.json("review", clock="+40d")
    assert (item["file"], changed_lines(item)) == ("skipped.md", ["+One", "+Two"])


def test_a_note_that_has_steered_sessions_for_months_comes_up_once(home, ccmemd):
    long_ago = (time.time() - 100 * DAY,) * 2
    for name in ("used", "dormant"):
        for file in home.project(name)[1].iterdir():
            os.utime(file, long_ago)
    for transcript in home.folder_of("dormant").parent.glob("*.jsonl"):
        os.utime(transcript, long_ago)
    [item] = json.loads(ccmemd("review", "--json").raw)
    assert (item["store"][-4:], item["file"], item["event"]) == (
        "used",
        "build-tool.md",
        "unchanged",
    )
    assert waiting(ccmemd) == 0
    assert "build-tool.md unchanged for" in ccmemd("review", "--done").text
    assert reviewed(ccmemd) == {}


def test_diff_says_which_store_it_chose_and_points_to_review(home, store, ccmemd, monkeypatch):
    assert "ccmemd review" in ccmemd("diff", "--since", "7d", code=1).text
    home.store(home.path)
    text = ccmemd("diff", "--since", "7d").text
    assert "Showing only the store of ~." in text and "ccmemd review" in text
    monkeypatch.chdir(home.work / "app")
    assert "Showing only" not in ccmemd("diff", "--since", "7d").text


def test_reverting_every_hunk_gives_the_old_bytes_and_none_the_new():
    chance, pieces = random.Random(1), [b"a\n", b"b\r\n", b"@@\n", b"\n", b"\xff"]
    for _ in range(500):
        old, new = (b"".join(chance.choices(pieces, k=chance.randrange(9))) for _ in range(2))
        assert with_hunks_reverted(old, new, range(len(separate_hunks(old, new)))) == old
        assert with_hunks_reverted(old, new, []) == new


FACTS = "".join(
    f"Fact {name}: {name}-host needs {name}-flag before {name}-job.\n" for name in "abcdefgh"
)


@pytest.mark.parametrize(
    ("first", "second", "flags"),
    [
        (FACTS, "Use pnpm.\n", ["shrunk", "overwritten"]),
        ("Deploys happen on Tuesdays.\n", "Prefer pnpm over npm, always.\n", ["overwritten"]),
        ("Deploys happen on Tuesdays.\n", "Deploys happen on Fridays.\n", []),
        (FACTS, FACTS + "Use pnpm.\n", []),
    ],
)
def test_a_new_note_that_was_overwritten_is_flagged(store, ccmemd, first, second, flags):
    for text in (first, second):
        (store / "new.md").write_text(text)
        ccmemd("scan")
    item = reviewed(ccmemd)["new.md"]
    assert (item["event"], item["flags"]) == ("created", flags)
    assert (item["lost"] and item["lost"]["text"]) == (first if flags else None)


def test_what_was_overwritten_unseen_is_shown_masked_with_the_way_back(store, ccmemd):
    fuller = f"{NOTE}{FACTS}Use {TOKEN}\n"
    for text in (fuller, NOTE + "Use pnpm.\n"):
        (store / "build-tool.md").write_text(text)
        ccmemd("scan")
    said = ccmemd("review", "--diff").text
    assert "[overwritten]" in said and "-Fact h" in said and TOKEN not in said
    ccmemd(*said.partition("To go back to that version: ccmemd ")[2].split(), "--yes")
    assert (store / "build-tool.md").read_text() == fuller


def test_a_new_memory_index_that_was_clobbered_is_flagged(home, store, ccmemd):
    names = [f"{name}.md" for name in "abcdef"]
    lines = [f"- [{name}]({name})\n" for name in names]
    _, new = home.project("shop", dict.fromkeys(names, "x") | {"MEMORY.md": "".join(lines)})
    ccmemd("scan")
    (new / "MEMORY.md").write_text(lines[0])
    item = reviewed(ccmemd)["MEMORY.md"]
    assert item["event"] == "created" and "clobbered" in item["flags"]
    assert item["lost"]["text"] == "".join(lines[1:])
