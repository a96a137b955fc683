"""A project is deleted, and another takes its path and so its store."""

import shutil
import zipfile

import pytest

from tests.support.stores import files_in, repository

OLD = {"old.md": "Of the deleted project.\n", "MEMORY.md": "- [old](old.md)\n"}
NEW = {"new.md": "Of the newcomer.\n", "MEMORY.md": "- [new](new.md)\n"}
BOTH = OLD | NEW | {"MEMORY.md": OLD["MEMORY.md"] + NEW["MEMORY.md"]}


def notes_in(folder):
    return {file: content.decode() for file, content in files_in(folder).items()}


def aside(home):
    return notes_in(home.folder_of("app").with_name("memory-of-deleted-project"))


def exported(home, ccmemd):
    bundle = home.path / "all.zip"
    ccmemd("export", "-o", bundle, "--yes")
    with zipfile.ZipFile(bundle) as packed:
        notes = [name for name in packed.namelist() if name.endswith(".md")]
        return {name.split("/")[-1]: packed.read(name).decode() for name in notes}


def give_the_path_to_another(home, has_moved):
    if has_moved:
        (home.work / "app").rename(home.work / "moved")
    else:
        shutil.rmtree(home.work / "app")
    repository(home.workspace("app"), "git@example.com:ada/other.git")


@pytest.fixture
def deleted(home, ccmemd):
    repository(home.workspace("app"), "git@example.com:ada/app.git")
    home.store("app", OLD)
    ccmemd("scan")
    shutil.rmtree(home.work / "app")


@pytest.fixture
def newcomer(home, ccmemd, deleted):
    repository(home.workspace("app"), "git@example.com:ada/other.git")
    ccmemd("scan")
    home.store("app", {file: BOTH[file] for file in NEW})
    ccmemd("scan")


def test_export_packs_only_the_newcomers_notes(home, ccmemd, newcomer):
    assert exported(home, ccmemd) == NEW
    text = ccmemd("export", "-o", home.path / "again.zip").text
    assert "~/w/app 1 note " in text and "old.md" in text


def test_a_new_clone_of_the_same_project_keeps_the_notes(home, ccmemd, deleted):
    home.workspace("app")
    ccmemd("scan")  # while git is still cloning
    repository(home.work / "app", "git@example.com:ada/app.git")
    assert exported(home, ccmemd) == OLD
    assert home.json("status")["concerns"] == []


def test_the_user_can_say_that_it_is_the_same_project(home, ccmemd, newcomer):
    ccmemd("resolve", "~/w/app", "--at", "~/w/app")
    assert exported(home, ccmemd) == BOTH


def test_a_relink_by_name_sets_the_left_overs_aside_and_can_be_undone(home, ccmemd, newcomer):
    ccmemd("relink", "~/w/app", "--yes")
    assert (notes_in(home.folder_of("app")), aside(home)) == (NEW, OLD)
    assert exported(home, ccmemd) == NEW
    ccmemd("undo", "--yes")
    assert notes_in(home.folder_of("app")) == BOTH
    assert exported(home, ccmemd) == NEW


def test_the_left_overs_do_not_follow_the_newcomer_when_it_moves(home, ccmemd, newcomer):
    (home.work / "app").rename(home.work / "other")
    ccmemd("relink", "--all", "--yes")
    assert (notes_in(home.folder_of("other")), aside(home)) == (NEW, OLD)


def test_the_left_overs_are_not_copied_to_a_third_project(home, ccmemd, newcomer):
    copying = ("relink", "~/w/app", "--to", "~/w/other", "--yes")
    assert "ccmemd relink ~/w/app" in ccmemd(*copying, code=1).text
    assert not home.folder_of("other").exists()
    ccmemd("relink", "~/w/app", "--yes")
    ccmemd(*copying)
    assert notes_in(home.folder_of("other")) == NEW


def test_a_project_that_moves_to_the_path_does_not_get_the_left_overs(home, ccmemd):
    for name, notes in (("app", OLD), ("other", NEW)):
        repository(home.workspace(name), f"git@example.com:ada/{name}.git")
        home.store(name, notes)
    ccmemd("scan")
    shutil.rmtree(home.work / "app")
    (home.work / "other").rename(home.work / "app")
    ccmemd("relink", "--all", "--yes")
    assert (notes_in(home.folder_of("app")), aside(home)) == (NEW, OLD)


@pytest.mark.parametrize("has_moved", [False, True])
def test_a_fix_brings_no_note_of_the_earlier_project_back(home, ccmemd, has_moved):
    repository(home.workspace("app"), "git@example.com:ada/app.git")
    home.store("app", OLD)
    ccmemd("scan")
    (home.folder_of("app") / "old.md").unlink()
    ccmemd("scan")
    give_the_path_to_another(home, has_moved)
    assert "ccmemd relink" in home.run("check", "--fix", "--yes", code=None).stdout
    assert "old.md" not in files_in(home.folder_of("app"))


@pytest.mark.parametrize("has_moved", [False, True])
def test_an_earlier_text_that_comes_back_is_not_the_newcomers(home, ccmemd, has_moved):
    repository(home.workspace("app"), "git@example.com:ada/app.git")
    for notes in (OLD, {"old.md": "Reworded.\n"}):
        home.store("app", notes)
        ccmemd("scan")
    give_the_path_to_another(home, has_moved)
    ccmemd("scan")
    home.store("app", OLD)
    ccmemd("relink", "~/w/app", "--yes")
    assert not (home.folder_of("app") / "old.md").exists()
    assert (notes_in(home.folder_of("moved")) if has_moved else aside(home)) == OLD
