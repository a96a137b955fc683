"""Two folders whose paths give one store name."""

import json

import pytest

from tests.review.sessions import ScriptedSession
from tests.support.home import snapshot
from tests.support.stores import files_in

pytestmark = pytest.mark.slow

FRONT, BACK = "项目/前端", "项目/后端"


@pytest.fixture
def shared(home, ccmemd):
    """Each folder's session wrote a note, and nothing says who wrote a third."""
    for name in (FRONT, BACK):
        home.workspace(name)
    index = "- [Old](old.md)\n- [React](react.md)\n- [Go](go.md)\n"
    store = home.store(FRONT, {"old.md": "From before", "MEMORY.md": index})
    ccmemd("scan")
    ScriptedSession(home, FRONT, "Remember React").write(store / "react.md", "We use React")
    ScriptedSession(home, BACK, "Remember Go").write(store / "go.md", "We use Go")
    ccmemd("scan")
    return store


def sharing(home):
    return [one for one in home.json("status")["concerns"] if one["kind"] == "shared-store"]


def loaded(home, name):
    notes = home.json("note", "list", cwd=home.work / name)
    return {note["file"] for note in notes}


@pytest.mark.parametrize("wanted", ["前端", "后端", f"~/w/{BACK}"])
def test_it_is_named_by_its_folders_and_found_by_either(home, ccmemd, shared, wanted):
    assert f"~/w/{FRONT} and ~/w/{BACK}" in ccmemd("show", wanted).text


def test_the_printed_command_gives_each_folder_its_own_notes(home, ccmemd, shared):
    before = files_in(shared)
    for name in (FRONT, BACK):
        settings = home.workspace(f"{name}/.claude") / "settings.local.json"
        settings.write_text('\ufeff{"model": "opus"}')
    [concern] = sharing(home)
    ccmemd(*concern["command"][1:], "--yes")
    assert loaded(home, FRONT) == {"old.md", "react.md"}
    assert loaded(home, BACK) == {"old.md", "go.md"}
    assert files_in(shared)["MEMORY.md"] == b"- [Old](old.md)\n- [React](react.md)\n"
    assert json.loads(settings.read_text())["model"] == "opus"
    assert sharing(home) == []
    assert {store["reason"] for store in home.json("status")["stores"]} == {"present"}
    ccmemd("undo", "--yes")
    assert files_in(shared) == before
    assert home.verdict(FRONT)["reason"] == "collision"


def test_the_overflow_of_memory_md_lists_no_note_of_the_other_folder(home, ccmemd, shared):
    (shared / "older-entries.md").write_text("- [React](react.md)\n- [Go](go.md)\n")
    ccmemd("relink", "前端", "--separate", "--yes")
    assert files_in(shared)["older-entries.md"] == b"- [React](react.md)\n"


def test_the_store_does_not_pass_to_a_separated_folder(home, ccmemd, shared):
    ccmemd("relink", "前端", "--separate", "--yes")
    (home.work / FRONT).rmdir()
    assert home.verdict(FRONT)["path"] == str(home.work / FRONT)


def test_settings_that_do_not_parse_are_left_as_they_are(home, ccmemd, shared):
    before = files_in(shared)
    (home.workspace(f"{BACK}/.claude") / "settings.local.json").write_text('{"model": "opus",}')
    assert "trailing comma" in ccmemd("relink", "前端", "--separate", "--yes", code=1).text
    assert files_in(shared) == before


def test_a_store_of_one_folder_is_refused(home, ccmemd):
    home.project("app")
    assert "no other folder" in ccmemd("relink", "app", "--separate", code=1).text


def test_the_real_client_then_reads_and_writes_each_folders_own_store(home, ccmemd, client):
    front, back = home.workspace(FRONT), home.workspace(BACK)
    client.run(front)
    ccmemd("scan")
    client.run(back, "hello")
    [note] = set(files_in(home.folder_of(FRONT))) - {"MEMORY.md"}
    assert note in client.sent()
    ccmemd("relink", "后端", "--separate", "--yes")
    client.run(back, "hello")
    assert note not in client.sent()
    before = snapshot(home.folder_of(FRONT))
    client.run(back)
    assert note in loaded(home, BACK)
    assert snapshot(home.folder_of(FRONT)) == before


def test_the_folders_are_known_by_the_name_alone_once_the_transcripts_are_gone(home, ccmemd):
    for name in (FRONT, BACK):
        home.workspace(name)
    store = home.folder_of(FRONT)
    store.mkdir(parents=True)
    (store / "old.md").write_text("From before")
    assert f"~/w/{FRONT} and ~/w/{BACK}" in ccmemd("show", "后端").text
    [concern] = sharing(home)
    ccmemd(*concern["command"][1:], "--yes")
    assert loaded(home, FRONT) == loaded(home, BACK) == {"old.md"}
    assert sharing(home) == []


def test_a_deleted_folder_shares_nothing_with_a_living_one(home, ccmemd, shared):
    (home.work / FRONT).rmdir()
    (home.work / BACK).rmdir()
    home.workspace("项目/文档")
    assert home.verdict(FRONT)["reason"] == "collision"
    assert sharing(home) == []
