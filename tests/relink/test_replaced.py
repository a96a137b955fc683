"""A folder that takes a workspace's place, and a workspace that goes and comes back."""

import shutil
import subprocess

import pytest

from tests.support.daemon import Daemon
from tests.support.home import eventually
from tests.support.stores import files_in, repository

pytestmark = pytest.mark.slow


@pytest.fixture
def app(home, ccmemd):
    workspace, _ = home.project("src/app", {"MEMORY.md": "- [Old](old.md)\n", "old.md": "old"})
    ccmemd("scan")
    return workspace


def replace(app, name="app-v1"):
    original = app.rename(app.with_name(name))
    app.mkdir()
    return original


def write_later(home, app):
    """A note that is newer than the folder at the workspace's path."""
    store = home.folder_of(app)

    def is_newer():
        home.store(app, {"new.md": "new", "MEMORY.md": "- [Old](old.md)\n- [New](new.md)\n"})
        return (store / "new.md").stat().st_mtime_ns > app.stat().st_ctime_ns

    eventually(is_newer)


def whereabouts(home, app):
    store = home.verdict(app)
    return store["reason"], store["moved_to"]


def test_the_folder_that_replaced_a_workspace_is_followed_in_its_turn(home, ccmemd, app):
    original = replace(app)
    ccmemd("relink", app, "--yes")
    write_later(home, app)
    ccmemd("scan")
    second = app.rename(app.with_name("app-v2"))
    assert whereabouts(home, app) == whereabouts(home, app) == ("moved", str(second))
    ccmemd("relink", "--all", "--yes")
    assert "new.md" in files_in(home.folder_of(second))
    assert "new.md" not in files_in(home.folder_of(original))


def test_a_newcomer_that_outlives_the_original_is_not_removable(home, ccmemd, app):
    original = replace(app)
    ccmemd("status")
    final = app.rename(app.with_name("final"))
    original.rmdir()
    assert whereabouts(home, app) == ("moved", str(final))
    assert home.json("cleanup", "--orphaned-for", "0s")["removable"] == []


def test_notes_follow_the_original_if_the_newcomer_wrote_none(home, ccmemd, app):
    original = replace(app)
    ccmemd("status")
    visitor = app.rename(app.with_name("visitor"))
    assert home.verdict(app)["candidates"] == [str(visitor)]
    ccmemd("relink", "--all", "--yes")
    assert whereabouts(home, app) == ("moved", str(original))
    assert "ccmemd relink" not in ccmemd("status").text


@pytest.mark.parametrize("relinked_before", [False, True])
def test_the_newcomers_notes_never_go_to_the_original(home, ccmemd, app, relinked_before):
    original = replace(app)
    if relinked_before:
        ccmemd("relink", app, "--yes")
    write_later(home, app)
    ccmemd("relink", "--all", "--with-sessions", "--yes")
    expected = {"MEMORY.md": b"- [Old](old.md)\n", "old.md": b"old"}
    assert files_in(home.folder_of(original)) == expected
    assert set(files_in(home.folder_of(app))) == {"MEMORY.md", "new.md"}


def test_a_relink_takes_the_notes_out_of_the_newcomers_store(home, ccmemd, app):
    before = files_in(home.folder_of(app))
    original = replace(app)
    ccmemd("relink", "--all", "--yes")
    assert (files_in(home.folder_of(app)), files_in(home.folder_of(original))) == ({}, before)
    assert home.json("status")["concerns"] == []
    assert "only copies" not in ccmemd("undo", "--yes").text
    assert files_in(home.folder_of(app)) == before
    assert whereabouts(home, app) == ("replaced", str(original))


@pytest.mark.parametrize("how", ["moved", "cloned"])
def test_a_stranger_that_comes_after_the_relink_is_told_of_and_rid_of_the_copies(
    home, ccmemd, app, how
):
    if how == "moved":
        new = app.rename(app.with_name("app-v1"))
    else:
        new = home.workspace("clone")
        app.rmdir()
    ccmemd("relink", app, "--to", new, "--yes")
    home.store(new, {"old.md": "edited since"})
    app.mkdir()
    assert "ccmemd relink ~/w/src/app" in ccmemd("status").text
    write_later(home, app)
    ccmemd("relink", app, "--yes")
    assert files_in(home.folder_of(app)) == {"MEMORY.md": b"- [New](new.md)\n", "new.md": b"new"}
    assert files_in(home.folder_of(new))["old.md"] == b"edited since"
    assert whereabouts(home, app) == ("present", None)


def test_what_the_newcomer_did_to_the_originals_notes_stays_with_it(home, ccmemd, app):
    head = "---\nname: build\n---\n"
    index = "# Memory\n\n## Old\n\nv1 is frozen.\n\n- [Old](old.md)\n- [Build](build.md)\n"
    folder = home.store(app, {"build.md": f"{head}Uses make.\n", "MEMORY.md": index})
    before = files_in(folder)
    original = replace(app)
    ccmemd("scan")
    (folder / "old.md").unlink()
    later = {
        "build.md": f"{head}Uses make.\nUses pnpm.\n",
        "MEMORY.md": f"{index}\n## New\n\nHi.\n",
    }
    home.store(app, later)
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(original)) == before
    left = {file: text.decode() for file, text in files_in(folder).items()}
    sections = {section.strip() for section in left.pop("MEMORY.md").split("## ")}
    assert sections == {"# Memory", "New\n\nHi.\n- [build](build.md) — Uses pnpm."}
    assert left == {"build.md": f"{head}Uses pnpm.\n"}


def test_an_entry_does_not_describe_the_newcomers_note_of_the_same_name(home, ccmemd, app):
    index = "- [Acme's tests](testing.md) — ask Acme for the fixtures\n"
    folder = home.store(app, {"testing.md": "Acme has the fixtures.\n", "MEMORY.md": index})
    original = replace(app)
    ccmemd("scan")
    home.store(app, {"testing.md": "Run vitest.\n"})
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(original))["MEMORY.md"].decode() == index
    assert files_in(folder)["MEMORY.md"].decode() == "- [testing](testing.md) — Run vitest.\n"


def test_a_line_that_the_original_rewrote_later_does_not_go_to_a_stand_in(home, ccmemd, app):
    original = replace(app)
    write_later(home, app)
    ccmemd("scan")
    experiment = app.rename(app.with_name("experiment"))
    original.rename(app)
    ccmemd("scan")
    (home.folder_of(app) / "old.md").rename(home.folder_of(app) / "renamed.md")
    home.store(app, {"MEMORY.md": "- [Old](renamed.md)\n- [New](new.md)\n"})
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(experiment))["MEMORY.md"] == b"- [New](new.md)\n"
    assert files_in(home.folder_of(app))["MEMORY.md"] == b"- [Old](renamed.md)\n"


def test_notes_that_left_with_an_earlier_relink_are_not_the_next_folders(home, ccmemd, app):
    before = files_in(home.folder_of(app))
    original = replace(app)
    write_later(home, app)
    ccmemd("relink", "--all", "--yes")
    experiment = app.rename(app.with_name("experiment"))
    original.rename(app)
    ccmemd("relink", "--all", "--yes")
    ccmemd("undo", "--yes")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(app)) == before
    assert set(files_in(home.folder_of(experiment))) == {"MEMORY.md", "new.md"}


def test_a_note_that_a_relink_left_as_it_was_follows_its_folder_later(home, ccmemd, app):
    second, _ = home.project("src/next", {"old.md": "old", "own.md": "own"})
    ccmemd("scan")
    app.rename(app.with_name("app-v1"))
    second.rename(app)
    ccmemd("relink", "--all", "--yes")
    moved = replace(app, "app-v2")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(moved)) == {"old.md": b"old", "own.md": b"own"}
    assert files_in(home.folder_of(app)) == {}


def test_a_note_that_was_only_renamed_gives_a_stand_in_no_claim(home, ccmemd, app):
    original = replace(app)
    ccmemd("scan")
    (home.folder_of(app) / "old.md").rename(home.folder_of(app) / "renamed.md")
    ccmemd("scan")
    app.rename(app.with_name("experiment"))
    original.rename(app)
    assert whereabouts(home, app) == ("present", None)


def test_a_relinked_project_that_swaps_back_with_a_stranger_gives_it_nothing(home, ccmemd, app):
    before = files_in(home.folder_of(app))
    moved = app.rename(app.with_name("moved"))
    ccmemd("relink", "--all", "--yes")
    repository(app, "git@example.com:ada/stranger.git")
    ccmemd("scan")
    stranger = app.rename(app.with_name("aside"))
    moved.rename(app)
    stranger.rename(moved)
    assert whereabouts(home, app) == ("present", None)
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(app)) == before
    assert files_in(home.folder_of(moved)) == {}


def test_a_stand_ins_notes_follow_it_when_the_original_comes_back(home, ccmemd, app):
    before = files_in(home.folder_of(app))
    original = replace(app)
    write_later(home, app)
    ccmemd("scan")
    experiment = app.rename(app.with_name("experiment"))
    original.rename(app)
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of(app)) == before
    assert set(files_in(home.folder_of(experiment))) == {"MEMORY.md", "new.md"}
    assert whereabouts(home, app) == ("present", None)


@pytest.mark.parametrize("has_successor", [False, True])
def test_a_deleted_newcomers_notes_do_not_go_to_the_original(home, ccmemd, app, has_successor):
    original = replace(app)
    write_later(home, app)
    ccmemd("scan")
    app.rmdir()
    if has_successor:
        ccmemd("scan")
        app.mkdir()
    ccmemd("relink", "--all", "--yes")
    assert set(files_in(home.folder_of(original))) == {"MEMORY.md", "old.md"}
    assert set(files_in(home.folder_of(app))) == {"MEMORY.md", "new.md"}


def test_a_stranger_loses_the_link_that_a_relink_made_again(home, ccmemd, app):
    dotfiles = home.folder_of(app).rename(home.path / "dotfiles")
    home.folder_of(app).symlink_to(dotfiles)
    original = app.rename(app.with_name("app-v1"))
    ccmemd("relink", "--all", "--yes")
    app.mkdir()
    ccmemd("relink", "--all", "--yes")
    assert not home.folder_of(app).exists()
    assert set(files_in(home.folder_of(original).resolve())) == {"MEMORY.md", "old.md"}


def test_an_original_that_comes_back_is_present(home, ccmemd, app):
    original = replace(app)
    ccmemd("status")
    app.rename(app.with_name("experiment"))
    original.rename(app)
    assert whereabouts(home, app) == whereabouts(home, app) == ("present", None)


@pytest.mark.parametrize("away", [".local/share/Trash/files", ".cache/hidden"])
@pytest.mark.parametrize("comes_back_first", [True, False])
def test_a_fruitless_search_does_not_stop_the_next(home, ccmemd, app, away, comes_back_first):
    (home.path / away).mkdir(parents=True)
    folder = app.rename(home.path / away / "app")
    assert whereabouts(home, app) == ("missing", None)
    if comes_back_first:
        folder = folder.rename(app)
        assert whereabouts(home, app) == ("present", None)
    is_traceable = comes_back_first or "Trash" in away
    target = home.workspace("far/away") / "b" if is_traceable else app.with_name("b")
    folder.rename(target)
    assert whereabouts(home, app) == ("moved", str(target))


@pytest.mark.parametrize("how", ["cp -a", "cp -a, empty", "cp -r", "clone"])
def test_a_copy_in_the_originals_place_is_the_workspace(home, ccmemd, app, how):
    if how == "clone":
        repository(app, "git@example.com:ada/app.git")
    elif how != "cp -a, empty":
        (app / "main.py").write_text("print()")
    backup = app.parent.rename(home.work / "src.bak")
    if how == "clone":
        repository(app, "https://example.com/ada/app")
    else:
        subprocess.run(["cp", how[3:5], backup, app.parent], check=True)
    assert whereabouts(home, app) == ("present", None)
    assert "relink" not in ccmemd("status").text
    moved = app.rename(app.with_name("shop"))
    assert whereabouts(home, app) == ("moved", str(moved))


def test_a_daemon_sees_when_a_slow_copy_is_complete(home, app):
    (app / "main.py").write_text("print()")
    daemon = Daemon(home)
    original = replace(app)
    daemon.sees(app, reason="replaced")
    shutil.copytree(original, app, dirs_exist_ok=True)
    daemon.sees(app, reason="present")


def test_status_says_how_to_dismiss_a_replacement(home, ccmemd, app):
    replace(app)
    assert "ccmemd resolve ~/w/src/app --at ~/w/src/app" in ccmemd("status").text
    assert "EXISTING (present)" in ccmemd("resolve", app, "--at", app).text
    assert whereabouts(home, app) == ("present", None)


def test_a_clone_of_another_remote_is_no_copy_however_alike_its_files(home, app):
    repository(app, "git@example.com:acme/website.git")
    (app / "main.py").write_text("print()")
    original = app.rename(app.with_name("acme"))
    repository(app, "git@example.com:globex/website.git")
    (app / "main.py").write_text("print()")
    assert whereabouts(home, app) == ("replaced", str(original))
