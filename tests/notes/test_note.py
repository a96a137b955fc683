import random

import pytest

from ccmemd.claude import entries, notes
from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.notes import editing
from ccmemd.projects.naming import find_destination
from tests.checks.support import TOKEN, filler, git, indexed, places, scan, write
from tests.support.home import snapshot


def target(wanted):
    scan()
    with Reader() as reader:
        return find_destination(reader, str(wanted), "/")


def removal(destination, wanted):
    with Reader() as reader:
        return editing.plan_removals(reader, [(destination, wanted)], "/")


def test_a_first_note_added_from_a_subfolder_reaches_the_model(home, client):
    folder = home.workspace("app/src")
    git("init", folder.parent)
    home.run("note", "add", "Use pnpm: never npm", "--type", "Feedback", "--yes", cwd=folder)
    assert (home.folder_of("app") / "use-pnpm-never-npm.md").read_text() == (
        '---\nname: use-pnpm-never-npm\ndescription: "Use pnpm: never npm"\n'
        "metadata:\n  type: feedback\n---\n\nUse pnpm: never npm\n"
    )
    client.run(folder, "hello")
    assert "(use-pnpm-never-npm.md) — Use pnpm: never npm" in client.sent()
    assert places() == []


def test_a_stale_fact_is_found_removed_and_brought_back(home):
    _, folder = home.project("app", indexed({"db.md": "We use MySQL", "ci.md": "CI is slow"}))
    before = {file: file.read_bytes() for file in folder.iterdir()}
    [hit] = home.json("search", "mysql")
    home.run("note", "remove", hit["file"], "--store", hit["store"], "--yes")
    assert (folder / "MEMORY.md").read_text() == "- [Note](ci.md) — hint\n"
    assert home.json("search", "mysql") == places() == []
    home.run("undo", "--yes")
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_nothing_changes_on_a_dry_run_or_without_consent(home):
    workspace, folder = home.project("app")
    before = snapshot(home.root)
    assert "create" in home.run("note", "add", "A", "fact", "--dry-run", cwd=workspace).stdout
    assert "--yes" in home.run("note", "remove", folder / "build-tool.md", code=1).stderr
    assert snapshot(home.root) == before


def test_a_workspace_with_no_store_is_not_taken_for_one_with_a_longer_name(home):
    home.project("app2")
    assert target(home.workspace("app")).folder == str(home.folder_of("app"))
    with pytest.raises(Failure, match="no notes for ~/w/app yet"):
        removal(target(home.work / "app"), "build-tool.md")


def test_adding_replaces_nothing_and_keeps_how_the_index_was_saved(home):
    index = b"\xef\xbb\xbf# Caf\xe9\r\n- [Fact](fact.md)"
    workspace, folder = home.project("app", {"MEMORY.md": index, "fact.md": "Another"})
    for _ in range(2):
        home.run("note", "add", "Fact", "--yes", cwd=workspace)
    assert (folder / "fact.md").read_text() == "Another"
    entry = "\r\n- [Fact](fact-2.md) — Fact\r\n".encode()
    assert (folder / "MEMORY.md").read_bytes() == index + entry


@pytest.mark.parametrize(
    ("index", "file"), [("- Ask, as in fact.md\n", "fact.md"), ("- [Old](fact.md)\n", "fact-2.md")]
)
def test_a_new_note_gets_a_line_of_its_own_whatever_the_index_mentions(home, index, file):
    workspace, _ = home.project("app", {"MEMORY.md": index})
    _, listing = editing.plan_addition(target(workspace), "Fact", "user").steps
    assert listing.after.content.decode() == f"{index}- [Fact]({file}) — Fact\n"


def test_any_text_makes_one_note_that_reads_back_and_one_line_that_comes_out_again(home):
    workspace, folder = home.project("app")
    where, chance = target(workspace), random.Random(6)
    index = (folder / "MEMORY.md").read_text()
    pieces = ["---", "\n", "../", "](x.md)", "[[a]]", "<!--", "-->", "`", "记", "a: b", '"', "😀"]
    pieces += ["memory", "\\", "# ", "\r", "\u2028", "long " * 30, "build-tool.md "]
    for _ in range(300):
        text = f"{''.join(chance.choices(pieces, k=4))}.".strip()
        note, listing = editing.plan_addition(where, text, "user").steps
        assert note.path.rpartition("/")[0] == str(folder)
        parsed = notes.parse(note.after.content.decode())
        assert (parsed.type, parsed.body.strip()) == ("user", text.replace("\r\n", "\n"))
        file, longer = f"{parsed.name}.md", listing.after.content.decode()
        assert [link.target for link in notes.links(longer)] == ["build-tool.md", file]
        directory = entries.Directory([file, "build-tool.md"], [])
        assert entries.without_entries(longer, [file], directory) == index


def test_the_plan_warns_of_a_secret_and_of_a_line_that_will_not_load(home):
    workspace, _ = home.project("app", {"MEMORY.md": filler(200)})
    plan = editing.plan_addition(target(workspace), f"Use {TOKEN}", "project")
    assert "GitHub token" in plan.warnings[0] and "line 201" in plan.warnings[1]
    note, index = plan.steps
    assert TOKEN[4:].lower() not in (note.path + index.after.content.decode()).lower()


@pytest.mark.parametrize(
    ("text", "cause"), [(" \n", "no text"), ("\udcff", "not UTF-8"), ("x" * 100_001, "at most")]
)
def test_bad_text_is_refused_with_its_cause(home, text, cause):
    with pytest.raises(Failure, match=cause):
        editing.plan_addition(target(home.workspace("app")), text, "user")


def test_a_note_is_named_by_its_file_its_stem_or_its_name_and_nothing_else_is_removed(home):
    named = "---\nname: The Database\n---\nText"
    stored = indexed({"sub/db.md": named, "a/x.md": "a", "b/x.md": "b"})
    workspace, folder = home.project("app", stored | {"key.pem": "k"})
    write(folder.parent, {"outside.md": "o"})
    where = target(workspace)
    for name in ("sub/db.md", "./sub/db", "DB", "the database", f"{folder}/sub/db.md"):
        assert removal(where, name).steps[-1].path == f"{folder}/sub/db.md"
    refused = {"x": "matches 2", "MEMORY.md": "not a note", "d": "no note", "": "no note"}
    for name, cause in (refused | {"../outside.md": "no note", "key.pem": "no note"}).items():
        with pytest.raises(Failure, match=cause):
            removal(where, name)


def test_the_line_of_a_note_that_is_already_gone_can_be_removed(home):
    workspace, _ = home.project("app", {"MEMORY.md": "# Index\n- [Gone](gone.md) — hint\n"})
    [step] = removal(target(workspace), "gone.md").steps
    assert step.after.content == b"# Index\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\ufeff- [A](./a.md#x) — hint\r\n- [B](b.md)\r\n", "\ufeff- [B](b.md)\r\n"),
        ("- [A](a.md)\n  goes on\n  - [B](b.md)\n- c\n", "  - [B](b.md)\n- c\n"),
        ("| x | a.md |\n| y | data.md |\n", "| y | data.md |\n"),
        ("- [[a]] — hint\n- [B](b.md), see [[a]]\n", "- [B](b.md), see [[a]]\n"),
        ("- Tools: [make](a.md), [B](b.md)\n", "- Tools: make, [B](b.md)\n"),
        ("We ship on Mondays (see a.md).\n", "We ship on Mondays (see a).\n"),
        ("- [A](a.md) — unlike [B](b.md)\n- b.md\n", "- b.md\n"),
        ("- [A](a.md) — unlike [B](b.md)\n", "- A — unlike [B](b.md)\n"),
        ("- [Guide](../../guide.md) — see a.md\n", "- [Guide](../../guide.md) — see a\n"),
        ("- [B](b.md), [a.md](a.md)\n", "- [B](b.md), a\n"),
        ("- [A](sub/a.md)\n", "- [A](sub/a.md)\n"),
    ],
)
def test_only_the_notes_own_lines_and_links_leave_the_index(before, after):
    directory = entries.Directory(["a.md", "b.md", "data.md", "sub/a.md"], [])
    assert entries.without_entries(before, ["a.md"], directory) == after


def test_several_notes_leave_the_index_at_once():
    directory = entries.Directory(["a.md", "b.md", "c.md"], [])
    before = "- [A](a.md), [B](b.md)\r\n  why\r\n- [C](c.md), [A](a.md), [B](b.md)\r\n- b.md"
    assert entries.without_entries(before, ["a.md", "b.md"], directory) == "- [C](c.md), A, B\r\n"
