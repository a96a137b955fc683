"""An accident to a project's notes is told of, and can be mended, after the project has moved."""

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
