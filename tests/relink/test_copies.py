"""When a relink counts as done, for `relink` itself, `status` and `cleanup`."""

import json
import shutil

import pytest

from tests.support.stores import files_in, moved

pytestmark = pytest.mark.slow


def cleanup(ccmemd):
    """The stores that it would remove, and why each other one is held."""
    proposal = json.loads(ccmemd("cleanup", "--orphaned-for", "0s", "--json").raw)
    return proposal["removable"], [held["why"] for held in proposal["held"]]


@pytest.mark.parametrize("custom", [None, "notes"])
def test_a_moved_workspace_whose_settings_name_its_store_still_uses_it(home, ccmemd, custom):
    workspace, store = home.project("old")
    store = store.rename(home.path / custom) if custom else store
    (workspace / ".claude").mkdir()
    settings = json.dumps({"autoMemoryDirectory": str(store)})
    (workspace / ".claude/settings.local.json").write_text(settings)
    ccmemd("scan")
    workspace.rename(home.work / "new")
    ccmemd("relink", "--all", "--yes")
    [found] = home.json("status")["stores"]
    assert (found["status"], found["path"]) == ("EXISTING", str(home.work / "new"))
    assert cleanup(ccmemd) == ([], [])


def test_a_namesake_in_the_new_store_is_no_copy(home, ccmemd):
    _, new = moved(home, ccmemd, {"a.md": "ours"}, {"a.md": "unrelated"})
    ccmemd("relink", "old", "--yes")
    assert cleanup(ccmemd)[0][0]["checks"] == []
    (new / "a-merged.md").unlink()
    assert cleanup(ccmemd) == ([], ["moved"])
    ccmemd("relink", "old", "--yes")
    assert files_in(new) == {"a.md": b"unrelated", "a-merged.md": b"ours"}


def test_a_note_written_where_an_imported_one_was_deleted_is_no_copy(home, ccmemd):
    _, store = home.project("app", {"a.md": "ours"})
    ccmemd("export", "-o", "b.zip", "--yes")
    shutil.rmtree(store)
    ccmemd("import", "b.zip", "--yes")
    (store / "a.md").unlink()
    ccmemd("scan")
    (store / "a.md").write_text("unrelated")
    ccmemd("import", "b.zip", "--yes")
    assert files_in(store) == {"a.md": b"unrelated", "a-merged.md": b"ours"}


def test_after_a_second_move_only_the_newer_store_asks_for_a_relink(home, ccmemd):
    _, middle = moved(home, ccmemd, {"db.md": "MySQL", "ftp.md": "Deploy by FTP"})
    ccmemd("relink", "old", "--yes")
    (middle / "db.md").write_text("Postgres")
    ccmemd("note", "remove", "ftp.md", "--store", home.work / "new", "--yes")
    (home.work / "new").rename(home.work / "newest")
    assert ccmemd("status").text.count("ccmemd relink") == 1
    assert "ccmemd relink ~/w/new" in ccmemd("relink", "old", "--yes").text
    ccmemd("relink", "--all", "--yes")
    ccmemd("relink", "old", "--yes")
    assert files_in(home.folder_of("newest")) == {"db.md": b"Postgres"}
    assert "ccmemd relink" not in ccmemd("status").text


@pytest.mark.parametrize("arguments", [[], ["."]])
def test_in_the_renamed_folder_commands_know_what_stayed_behind(home, ccmemd, arguments):
    old, new = moved(home, ccmemd)
    here = home.work / "new"
    assert "ccmemd relink ~/w/old" in home.run("show", *arguments, cwd=here, code=1).stderr
    home.run("relink", *arguments, "--yes", cwd=here)
    assert files_in(new) == files_in(old)


def test_an_edited_copy_still_counts_after_its_versions_are_forgotten(home, ccmemd):
    _, new = moved(home, ccmemd, {"a.md": "with the secret"})
    ccmemd("relink", "old", "--yes")
    (new / "a.md").write_text("without")
    ccmemd("forget", home.work / "new", "a.md", "--yes")
    ccmemd("relink", "old", "--yes")
    assert files_in(new) == {"a.md": b"without"} and len(cleanup(ccmemd)[0]) == 1


def test_removing_a_store_in_the_middle_of_several_moves_revives_no_note(home, ccmemd):
    _, middle = moved(home, ccmemd, {"a.md": "a", "wrong.md": "wrong"})
    ccmemd("relink", "--all", "--yes")
    (middle / "wrong.md").unlink()
    for here, there in (("new", "third"), ("third", "fourth")):
        (home.work / here).rename(home.work / there)
        ccmemd("relink", "--all", "--yes")
        shutil.rmtree(middle, ignore_errors=True)
        ccmemd("scan")
    assert files_in(home.folder_of("fourth")) == {"a.md": b"a"}


def test_a_custom_folder_is_indexed_as_soon_as_it_is_relinked_to(home, ccmemd):
    moved(home, ccmemd)
    settings = home.workspace("new/.claude") / "settings.local.json"
    settings.write_text('{"autoMemoryDirectory": "~/notes"}')
    ccmemd("relink", "old", "--yes")
    assert len(cleanup(ccmemd)[0]) == 1


@pytest.mark.parametrize("chosen", [[], ["old", "new"]])
def test_an_export_holds_a_relinked_note_once(home, ccmemd, chosen):
    old, new = moved(home, ccmemd, {"a.md": "first"})
    ccmemd("relink", "old", "--yes")
    (new / "a.md").write_text("edited")
    (old / "b.md").write_text("from a resumed session")
    ccmemd("export", *chosen, "-o", "b.zip", "--yes")
    shutil.rmtree(home.root / "projects")
    ccmemd("import", "b.zip", "--yes")
    assert files_in(new) == {"a.md": b"edited", "b.md": b"from a resumed session"}


@pytest.mark.parametrize("stem", ["n" * 249, "é" * 126])
def test_a_clash_of_the_longest_names_is_merged_under_a_shorter_one(home, ccmemd, stem):
    notes = {f"{stem}.md": "ours", "MEMORY.md": f"- [N]({stem}.md)\n"}
    _, new = moved(home, ccmemd, notes, {f"{stem}.md": "theirs"})
    ccmemd("relink", "old", "--yes")
    [copy] = new.glob("*-merged.md")
    assert (copy.read_text(), (new / "MEMORY.md").read_text()) == ("ours", f"- [N]({copy.name})\n")
    assert "Nothing to do" in ccmemd("relink", "old", "--yes").text
