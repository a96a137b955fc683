"""What cleanup lists, and what its script removes."""

import os
import random
import shutil
import subprocess

import pytest

from ccmemd.cleanup.script import quote
from tests.support.home import NOTES, PROGRAM, Home, require_program, snapshot

from .scripts import orphans, proposal, removing_lines, run_script, scan, script_text

pytestmark = pytest.mark.slow


def held(result):
    return {one.store.label: one.why for one in result.held}


def test_cleanup_deletes_nothing_and_its_script_removes_memory_alone_which_restore_undoes(home):
    _, live = home.project("live")
    (store,) = orphans(home, "gone")
    before = snapshot(home.root)
    text = home.run("cleanup").stdout
    assert snapshot(home.root) == before
    (line,) = removing_lines(text)
    assert line.startswith(f"{os.path.realpath(PROGRAM)} cleanup --guard ")
    for fact in (str(home.work / "gone"), "for 40 days", "witnessed", "B build-tool"):
        assert fact in text.partition(line)[0]
    assert "never witnessed" not in text and "purge" not in text
    assert run_script(home, text).returncode == 0
    assert not store.exists() and live.exists() and list(store.parent.glob("*.jsonl"))
    home.run("restore", "~/w/gone", "--yes")
    assert {file.name: file.read_text() for file in store.iterdir()} == NOTES


def test_only_stores_orphaned_for_30_days_are_listed_unless_told_otherwise(home):
    orphans(home, "old")
    home.store("recent")
    listed = home.json("cleanup")
    assert [one["path"] for one in listed["removable"]] == [str(home.work / "old")]
    assert [one["why"] for one in listed["held"]] == ["recent"]
    assert len(removing_lines(home.run("cleanup", "--orphaned-for", "0s").stdout)) == 2
    nothing = home.run("cleanup", "--orphaned-for", "1y").stdout
    assert "nothing to remove" in nothing and run_script(home, nothing).returncode == 0


def test_unresolved_pinned_moved_and_other_kinds_of_store_are_never_listed(home):
    moved, _ = home.project("moved")
    home.project("team", NOTES | {"team/MEMORY.md": "shared"})
    orphans(home, "pinned", "team")
    home.store("/mnt/stick/app")
    moved.rename(home.work / "elsewhere")
    home.run("pin", "~/w/pinned", "--reason", "for the audit")
    result = proposal()
    assert result.removals == []
    assert held(result) == {
        "~/w/pinned": "pinned",
        "~/w/moved": "moved",
        "~/w/team": "entangled",
        f"{home.folder_of('team').parent.name}:team": "kind",
        "/mnt/stick/app": "unresolved",
    }
    text = script_text()
    assert "ccmemd relink ~/w/moved" in text and "for the audit" in text


def test_a_moved_store_is_listed_only_while_its_relinked_copy_is_there(home):
    workspace, _ = home.project("old")
    scan()
    workspace.rename(home.work / "new")
    home.run("relink", "~/w/old", "--yes")
    assert "Relinked   to ~/w/new" in script_text()
    shutil.rmtree(home.folder_of("new"))
    assert held(proposal()) == {"~/w/old": "moved"}
    home.store("new", {"MEMORY.md": "- [Fresh](fresh.md)\n", "fresh.md": "fresh"})
    assert held(proposal()) == {"~/w/old": "moved"}


def test_the_script_claims_no_copy_that_the_new_store_has_lost(home):
    orphans(home, "old", notes=NOTES | {"extra.md": "extra"})
    home.run("relink", "~/w/old", "--to", home.workspace("clone"), "--yes")
    assert "has a copy" in script_text()
    (home.folder_of("clone") / "extra.md").unlink()
    text = script_text()
    assert (
        "has a copy" not in text
        and "CHECK      the store it was relinked to lacks extra.md" in text
    )


def test_an_orphan_that_is_still_being_written_to_is_held(home):
    (store,) = orphans(home, "gone")
    assert home.json("cleanup")["removable"][0]["checks"] == []
    (store / "today.md").write_text("A resumed session still names the old store.")
    assert held(proposal()) == {"~/w/gone": "unresolved"}


def test_cleanup_searches_again_for_a_workspace_that_came_back_elsewhere(home):
    workspace, _ = home.project("app")
    scan()
    (trash := home.path / ".local/share/Trash/files").mkdir(parents=True)
    workspace.rename(trash / "app")
    assert len(proposal().removals) == 1
    (trash / "app").rename(home.work / "other/restored")
    assert [one["why"] for one in home.json("cleanup", "--orphaned-for", "0s")["held"]] == ["moved"]


def test_the_comments_mark_what_was_never_witnessed_and_what_has_no_copy(home):
    token = "ghp_" + "a1B2" * 9
    home.store("gone", {"plan.md": f"# Use {token}\n", "diagram.png": b"\x89PNG"})
    text = home.run("cleanup", "~/w/gone").stdout
    assert "never witnessed" in text and "for at least" in text
    assert "NO COPY    diagram.png (4 B)" in text
    assert "B Use " in text and token not in text


@pytest.mark.parametrize("file", ["diagram.png", ".archive/old.md"])
def test_a_store_with_the_only_copy_of_a_file_is_removed_only_by_name(home, file):
    [precious] = orphans(home, "precious", notes={"a.md": "A.", file: "Only here."})
    [plain] = orphans(home, "plain", notes={"a.md": "A.", ".consolidate-lock": "12", "empty": ""})
    assert [one["why"] for one in home.json("cleanup")["held"]] == ["no-copy"]
    text = home.run("cleanup").stdout
    assert f"{file} could not be restored" in text and "ccmemd cleanup ~/w/precious" in text
    assert run_script(home, text).returncode == 0
    assert (precious / file).exists() and not plain.exists()
    assert run_script(home, home.run("cleanup", "~/w/precious").stdout).returncode == 0
    assert not precious.exists()


def test_zsh_is_told_of_comments_before_it_meets_one(home):
    orphans(home, "app", notes={"a.md": "# Title; touch hit"})
    before_comments, _, comments = script_text().partition("\n# ")
    assert "setopt interactive_comments" in before_comments and "touch hit" in comments


def test_with_transcripts_takes_the_project_folder_unless_another_store_is_in_it(home):
    plain, busy = orphans(home, "plain", "busy")
    (session := busy.parent / "1234/session-memory").mkdir(parents=True)
    (session / "summary.md").write_text("notes of a session")
    next(plain.parent.glob("*.jsonl")).write_text(" " * 3 * 2**20)
    text = home.run("cleanup", "--with-transcripts").stdout
    assert "the whole project folder, 3.0 MB" in text
    assert run_script(home, text).returncode == 0
    assert not plain.parent.exists() and not busy.exists() and session.exists()


@pytest.mark.parametrize("options", [[], ["--with-transcripts"]])
def test_only_the_link_goes_when_memory_is_one(home, options):
    (store,) = orphans(home, "gone")
    store.rename(real := home.path / "dotfiles")
    store.symlink_to(real)
    assert run_script(home, home.run("cleanup", *options).stdout).returncode == 0
    assert not store.is_symlink() and sorted(os.listdir(real)) == sorted(NOTES)


@pytest.mark.parametrize("way", ["memory", "project", "subfolder", "file", "chain"])
def test_a_store_that_a_living_one_reaches_through_a_link_is_never_listed(home, way):
    (store,) = orphans(home, "gone", notes=NOTES | {"inner/note.md": "x"})
    home.workspace("live")
    link, target = home.folder_of("live"), store
    if way == "project":
        link, target = link.parent, store.parent
    elif way == "subfolder":
        target = store / "inner"
    elif way == "file":
        link, target = link / "shared.md", store / "build-tool.md"
    elif way == "chain":
        store.rename(home.path / "dotfiles")
        store.symlink_to(home.path / "dotfiles")
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(os.path.relpath(target, link.parent))
    for with_transcripts in (False, True):
        assert proposal(with_transcripts=with_transcripts).removals == []


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_no_path_breaks_out_of_a_comment_or_a_quote(home, shell):
    require_program(shell)
    odd = 'it\'s "$(touch hit)" `touch hit`\ntouch hit #\\\r\x1b[2J*é!\udcff\n'
    inner = Home(home.path / odd)
    inner.env["XDG_DATA_HOME"] = str(home.path / "data")
    notes = {f"{odd}.md": f"# {odd}".encode(errors="replace"), f"{odd}.bin": "x"}
    workspace, store = inner.project(odd.replace("\udcff", ""), notes)
    _, live = inner.project("live")
    inner.run("scan")
    workspace.rmdir()
    held_back = inner.run("cleanup", "--orphaned-for", "0s").stdout
    text = held_back + inner.run("cleanup", workspace).stdout
    assert text.replace("\n", "").isprintable() and len(removing_lines(text)) == 1
    result = run_script(home, text, shell=shell)
    assert (result.returncode, result.stderr) == (0, "")
    assert not store.exists() and live.exists() and not (home.path / "hit").exists()


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_any_bytes_come_through_quoting_unchanged(shell):
    require_program(shell)
    chance = random.Random(1)
    alphabet = [bytes([byte]) for byte in range(1, 256)] + [c.encode() for c in "'\"\\\n$é日"] * 20
    words = [b"".join(chance.choices(alphabet, k=chance.randrange(8))) for _ in range(200)]
    quoted = " ".join(quote(os.fsdecode(word)) for word in words)
    program = f"newline='\n'\nprintf '%s\\0' {quoted}\n".encode()
    assert subprocess.check_output([shell], input=program).split(b"\0")[:-1] == words


@pytest.mark.parametrize("path", ["/home/ada/memory", "/home/o'brien/a\tb/memory"])
def test_a_script_cut_short_inside_a_path_is_a_syntax_error(path):
    word = quote(path)
    for length in range(1, len(word)):
        checked = subprocess.run(["sh", "-nc", f": {word[:length]}"], capture_output=True)
        assert checked.returncode != 0


def test_the_script_counts_notes_as_status_does(home, ccmemd):
    workspace, _ = home.project("app", {"MEMORY.md": "- [A](a.md)\n", "a.md": "a"})
    ccmemd("scan")
    workspace.rmdir()
    assert "app: 1 note in" in ccmemd("cleanup", "app").text


def test_a_named_store_is_listed_however_young_and_alone(home, ccmemd):
    gone = [home.project(name)[0] for name in ("spike", "thesis")]
    home.project("app")
    ccmemd("scan")
    for workspace in gone:
        workspace.rmdir()
    assert home.json("cleanup")["removable"] == []
    proposal = home.json("cleanup", "spike", "app")
    assert [one["path"] for one in proposal["removable"]] == [str(gone[0])]
    assert [one["why"] for one in proposal["held"]] == ["existing"]
