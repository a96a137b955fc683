"""An accident to a project's notes is told of, and can be mended, after the project has moved."""

import shutil

import pytest

from tests.checks.support import TOKEN
from tests.support.stores import files_in

pytestmark = pytest.mark.slow

NAMES = [f"note-{number}" for number in range(8)]
STEPS = "".join(f"Step {number} of the release is to run its job.\n" for number in range(20))
NOTES = {f"{name}.md": f"All about {name}.\n" for name in NAMES} | {"release.md": STEPS}
NOTES["MEMORY.md"] = "".join(f"- [{file}]({file}) — a hint\n" for file in NOTES)


def delete_most(store):
    for name in NAMES[:6]:
        (store / f"{name}.md").unlink()


def clobber(store):
    (store / "MEMORY.md").write_text("- [release.md](release.md) — a hint\n")


def gut(store):
    (store / "release.md").write_text("To do.\n")


ACCIDENTS = {"lost-notes": delete_most, "clobbered": clobber, "gutted": gut}


def errors(home):
    return [one for one in home.json("status")["concerns"] if one["severity"] == "error"]


@pytest.mark.parametrize("old_path", ["free", "taken"])
@pytest.mark.parametrize("kind", ACCIDENTS)
def test_it_follows_the_project_until_its_remedy_is_run(home, kind, old_path):
    app, store = home.project("app", NOTES)
    home.run("scan")
    ACCIDENTS[kind](store)
    assert [concern["kind"] for concern in errors(home)] == [kind]
    app.rename(home.work / "shop")
    if old_path == "taken":
        app.mkdir()
    home.run("relink", "--all", "--yes")

    [concern] = errors(home)
    assert concern["kind"] == kind and "~/w/shop" in concern["message"]
    _, *remedy = concern["command"]
    home.run(*remedy, "--yes")
    assert errors(home) == []
    mended = files_in(home.folder_of("shop"))
    assert {file: sorted(text.decode().splitlines()) for file, text in mended.items()} == {
        file: sorted(text.splitlines()) for file, text in NOTES.items()
    }


@pytest.fixture
def emptied(home):
    """The workspace of a project whose every note was deleted."""
    app, store = home.project("app", NOTES)
    home.run("scan")
    shutil.rmtree(store)
    return app


def notes_of(home, name):
    return {file: text.decode() for file, text in files_in(home.folder_of(name)).items()}


@pytest.mark.parametrize("old_path", ["free", "taken"])
@pytest.mark.parametrize("is_seen_before_the_move", [True, False])
def test_the_loss_of_every_note_is_mended_where_the_project_is_now(
    home, emptied, old_path, is_seen_before_the_move
):
    if is_seen_before_the_move:
        home.run("scan")
    emptied.rename(home.work / "shop")
    if old_path == "taken":
        emptied.mkdir()

    [concern] = errors(home)
    assert concern["kind"] == "lost-notes" and "~/w/shop" in concern["message"]
    _, *remedy = concern["command"]
    home.run(*remedy, "--yes")
    assert notes_of(home, "shop") == NOTES and not home.folder_of("app").exists()
    assert errors(home) == []

    home.run("undo", "--yes")
    assert [concern["kind"] for concern in errors(home)] == ["lost-notes"]
    home.run(*remedy, "--yes")
    home.project("app", {"own.md": "The newcomer's.\n"})
    assert errors(home) == []
    home.run("restore", "~/w/app", "--yes")
    assert list(notes_of(home, "app")) == ["own.md"]


def test_notes_that_were_written_at_the_new_place_stay_beside_the_restored_ones(home, emptied):
    home.run("scan")
    emptied.rename(home.work / "shop")
    entry = "- [new](new.md)\n"
    home.store("shop", {"new.md": "New.\n", "release.md": "Redone.\n", "MEMORY.md": entry})
    home.run("restore", "~/w/app", "--yes")
    notes = notes_of(home, "shop")
    assert notes.keys() == {*NOTES, "new.md"} and notes["release.md"] == "Redone.\n"
    assert entry in notes["MEMORY.md"] and "note-0.md" in notes["MEMORY.md"]
    assert errors(home) == []


def test_restoring_one_note_leaves_the_loss_of_the_rest_at_the_new_place(home, emptied):
    emptied.rename(home.work / "shop")
    home.run("restore", "~/w/app", "release.md", "--yes")
    [concern] = errors(home)
    _, *remedy = concern["command"]
    home.run(*remedy, "--yes")
    assert notes_of(home, "shop").keys() == NOTES.keys()


def test_a_store_that_was_moved_along_by_hand_is_no_loss(home):
    app, store = home.project("app", NOTES)
    home.run("scan")
    app.rename(home.work / "shop")
    store.parent.rename(home.folder_of("shop").parent)
    assert errors(home) == []


def test_an_emptied_project_that_moves_back_is_restored_in_place(home, emptied):
    shop = emptied.rename(home.work / "shop")
    home.run("scan")
    shop.rename(emptied)
    home.run("restore", "~/w/app", "--yes")
    assert notes_of(home, "app") == NOTES


def test_an_emptied_project_that_moves_and_is_then_deleted_is_no_loss(home, emptied):
    shop = emptied.rename(home.work / "shop")
    home.run("scan")
    shutil.rmtree(shop)
    assert errors(home) == []


def test_deleting_the_old_copies_after_a_relink_is_no_accident(home):
    app, store = home.project("app", NOTES)
    home.run("scan")
    app.rename(home.work / "shop")
    home.run("relink", "--all", "--yes")
    delete_most(store)
    gut(store)
    assert ACCIDENTS.keys().isdisjoint(concern["kind"] for concern in errors(home))


def test_a_credential_that_is_left_only_in_the_old_copy_is_said_to_be_there(home, ccmemd):
    app, store = home.project("app", NOTES)
    home.run("scan")
    (store / "deploy.md").write_text(f"Deploy with {TOKEN}")
    home.run("scan")
    app.rename(home.work / "shop")
    home.run("relink", "--all", "--yes")
    assert "got a credential" in ccmemd("status").text
    (home.folder_of("shop") / "deploy.md").write_text("The token is in the vault.")
    in_the_old_store = f"copy of the note in ~/{store.relative_to(home.path)}. Delete that"
    assert in_the_old_store in ccmemd("status").text
    home.run("forget", "shop", "deploy.md", "--yes")
    assert in_the_old_store in ccmemd("status").text and errors(home) == []

    (store / "deploy.md").unlink()
    assert "To erase that: ccmemd forget" in ccmemd("status").text
    home.run("forget", "shop", "deploy.md", "--yes")
    assert "credential" not in ccmemd("status").text
