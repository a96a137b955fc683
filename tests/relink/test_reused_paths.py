"""A workspace that moves to a path which it, or another project, had before."""

import json
import shutil
import zipfile

import pytest

from tests.support.home import eventually
from tests.support.stores import files_in, repository

pytestmark = pytest.mark.slow

AUTO = "[relink]\nauto = true"


@pytest.fixture
def move(home):
    def move(*names):
        for old, new in zip(names[::2], names[1::2], strict=True):
            (home.work / old).rename(home.work / new)

    return move


@pytest.fixture
def two(home, ccmemd):
    """Both folders are older than every note and transcript."""
    born = max(home.workspace(f"{name}/app").stat().st_ctime_ns for name in "ab")
    probe = home.path / "clock"
    eventually(lambda: probe.touch() or probe.stat().st_mtime_ns > born)

    def make(suffix=""):
        for name in "ab":
            home.store(name + suffix, {f"{name}.md": name, "MEMORY.md": f"- [{name}]({name}.md)\n"})
        ccmemd("scan")

    return make


def hook(home, name):
    home.run("hook", input=json.dumps({"cwd": str(home.work / name)}))


def notes_of(name):
    return {f"{name}.md": name.encode(), "MEMORY.md": f"- [{name}]({name}.md)\n".encode()}


def swap(move):
    move("a", "spare", "b", "a", "spare", "b")


@pytest.mark.parametrize(("inner", "which"), [("", "--all"), ("/app", "--all"), ("", "~/w/a")])
def test_swapped_folders_swap_their_notes(home, ccmemd, two, move, inner, which):
    two(inner)
    swap(move)
    ccmemd("relink", which, "--yes")
    assert files_in(home.folder_of("a" + inner)) == notes_of("b")
    assert files_in(home.folder_of("b" + inner)) == notes_of("a")
    assert {store["reason"] for store in home.json("status")["stores"]} == {"present"}


def test_after_a_swap_each_project_has_its_own_past_and_no_other(home, ccmemd, two, move):
    two()
    for name, other in ("ab", "ba"):
        swap(move)
        ccmemd("relink", "--all", "--yes")
        assert {event["file"] for event in home.json("log", "~/w/a")} - {None} == set(
            notes_of(other)
        )
        assert f"{name}.md" not in ccmemd("restore", "~/w/a", "--at", "0s", "--dry-run").text


def test_a_swap_can_be_undone_done_again_and_swapped_back(home, ccmemd, two, move):
    two()
    for name in "ab":
        home.store(name, {"both.md": "the same", "build.md": f"Shared line\nBuilt by {name}\n"})
    before = {name: files_in(home.folder_of(name)) for name in "ab"}
    ccmemd("scan")

    def loaded():
        return [files_in(home.folder_of(name)) for name in "ab"]

    swap(move)
    ccmemd("relink", "--all", "--yes")
    ccmemd("undo", "--yes")
    assert loaded() == [before["a"], before["b"]]
    ccmemd("relink", "--all", "--yes")
    assert loaded() == [before["b"], before["a"]]
    swap(move)
    ccmemd("relink", "--all", "--yes")
    assert loaded() == [before["a"], before["b"]]


@pytest.mark.parametrize("later", [False, True])
def test_swapped_folders_swap_their_transcripts_once(home, ccmemd, two, move, later):
    two()

    def transcripts():
        return [[f.name for f in home.folder_of(name).parent.glob("*.jsonl")] for name in "ab"]

    before = transcripts()
    swap(move)
    if later:
        ccmemd("relink", "--all", "--yes")
    for _ in range(2):
        ccmemd("relink", "--all", "--with-sessions", "--yes")
        assert transcripts() == before[::-1]


@pytest.mark.parametrize("writes", [False, True])
def test_a_folder_owns_what_is_written_after_it_arrives_not_after_its_birth(
    home, ccmemd, two, move, writes
):
    two()
    move("a", "old", "b", "a")
    ccmemd("scan")
    if writes:
        home.store("a", {"later.md": "later"})
    move("a", "store")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of("old")) == notes_of("a")
    later = {"later.md": b"later"} if writes else {}
    assert files_in(home.folder_of("store")) == notes_of("b") | later


def test_what_a_scan_saw_while_the_path_was_empty_is_not_the_next_folders(home, ccmemd, two, move):
    two()
    move("a", "old")
    home.store("a", {"late.md": "late"}, cwd=False)
    ccmemd("scan")
    move("b", "a")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of("old")) == notes_of("a") | {"late.md": b"late"}
    assert files_in(home.folder_of("a")) == notes_of("b")


def test_a_projects_earlier_store_follows_it_through_a_swap(home, ccmemd, two, move):
    two()
    move("a", "first")
    ccmemd("relink", "--all", "--yes")
    move("first", "spare", "b", "first", "spare", "b")
    ccmemd("relink", "--all", "--yes")
    keys = {store["folder"]: store["project"] for store in home.json("status")["stores"]}
    assert keys[str(home.folder_of("a"))] == keys[str(home.folder_of("b"))]
    assert keys[str(home.folder_of("a"))] != keys[str(home.folder_of("first"))]


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_project_that_made_way_takes_its_own_notes_and_no_others(home, ccmemd, two, move, order):
    two()
    move("b", "c", "a", "b")
    for name in order:
        ccmemd("relink", home.work / name, "--yes")
    assert files_in(home.folder_of("c")) == notes_of("b")
    assert files_in(home.folder_of("b")) == notes_of("a")


def test_a_project_that_made_way_takes_its_transcripts(home, ccmemd, two, move):
    two()
    [transcript] = home.folder_of("b").parent.glob("*.jsonl")
    move("b", "c", "a", "b")
    ccmemd("relink", "~/w/b", "--with-sessions", "--yes")
    assert home.folder_of("c").with_name(transcript.name).exists()


@pytest.mark.parametrize("was_relinked", [False, True])
def test_two_projects_notes_are_never_mixed_unasked(home, ccmemd, two, move, was_relinked):
    home.configure(AUTO)
    two()
    move("b", "c")
    if was_relinked:
        ccmemd("relink", "--all", "--yes")
    move("a", "b")
    hook(home, "b")
    assert "It moved to where ~/w/c was" in ccmemd("tidy", "--yes").text
    assert "a.md" not in files_in(home.folder_of("b"))


@pytest.mark.parametrize("lost", ["", "a.md"])
def test_a_move_back_brings_what_the_old_store_has_lost(home, ccmemd, two, move, lost):
    two()
    expected = files_in(old := home.folder_of("a"))
    move("a", "c")
    ccmemd("relink", "--all", "--yes")
    (old / lost).unlink() if lost else shutil.rmtree(old)
    move("c", "a")
    ccmemd("relink", "--all", "--yes")
    assert files_in(old) == expected


def test_after_a_move_back_a_team_notes_edit_replaces_its_ancestor(home, ccmemd, move):
    _, old = home.project("a", {"a.md": "a", "team/rule.md": "Fridays", "team/more.md": "more"})
    ccmemd("scan")
    move("a", "b")
    ccmemd("relink", "--all", "--yes")
    (home.folder_of("b") / "team/rule.md").write_text("Mondays")
    move("b", "a")
    ccmemd("relink", "--all", "--yes")
    assert files_in(old) == {"a.md": b"a", "team/rule.md": b"Mondays", "team/more.md": b"more"}


def test_a_folder_that_came_and_went_at_the_old_path_parts_nothing(home, ccmemd, move):
    home.project("a", {"a.md": "zebra"})
    ccmemd("scan")
    move("a", "b")
    ccmemd("relink", "--all", "--yes")
    visitor = home.workspace("a")
    ccmemd("scan")
    visitor.rmdir()
    assert [hit["folder"] for hit in home.json("search", "zebra")] == [str(home.folder_of("b"))]


@pytest.mark.parametrize("moves_on", [False, True])
def test_a_store_that_two_folders_wrote_to_is_not_exported_as_one_of_them(
    home, ccmemd, two, move, moves_on
):
    two()
    move("a", "old", "b", "a")
    assert "Left out" not in ccmemd("export", "-o", "before.zip").text
    home.store("a", {"later.md": "later"})
    if moves_on:
        move("a", "store")
    assert "relink --all" in ccmemd("export", "-o", "pending.zip").text
    assert "relink --all" in ccmemd("export", "~/w/a", "-o", "named.zip", code=1).text
    assert not any("later" in name for name in zipfile.ZipFile("pending.zip").namelist())
    ccmemd("relink", "--all", "--yes")
    assert "Left out" not in ccmemd("export", "-o", "after.zip").text


def test_one_relink_settles_a_store_that_an_undo_emptied_after_a_swap(home, ccmemd, two, move):
    two()
    move("a", "c")
    ccmemd("relink", "--all", "--yes")
    move("c", "spare", "b", "c", "spare", "b")
    ccmemd("scan")
    ccmemd("undo", "--yes")
    ccmemd("relink", "--all", "--yes")
    assert files_in(home.folder_of("c")) == notes_of("b")
    assert "replaced" not in {store["reason"] for store in home.json("status")["stores"]}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_new_folder_owns_its_notes_however_late_it_is_first_scanned(home, is_deleted):
    def after_a_tick(*folders):
        latest = max(path.stat().st_ctime_ns for path in home.path.rglob("*"))
        probe = home.path / "clock"
        eventually(lambda: probe.touch() or probe.stat().st_mtime_ns > latest)
        for folder in folders:
            (folder / f"work in {folder.name}").touch()

    app, store = home.project("app", {"old.md": "Of the first."})
    repository(app, "https://example.com/ada/first")
    home.run("scan")
    after_a_tick()
    first = app.rename(home.work / "first")
    if is_deleted:
        shutil.rmtree(first)
    repository(app, "https://example.com/ada/second")
    after_a_tick()
    (store / "new.md").write_text("Of the second.")
    after_a_tick(app, home.work, *([] if is_deleted else [first]))
    home.run("relink", "~/w/app", "--yes")
    assert list(files_in(store)) == ["new.md"]
