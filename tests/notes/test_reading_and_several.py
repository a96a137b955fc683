"""`note list`, `note show`, and commands with several targets."""

import json

import pytest

from tests.checks.support import TOKEN, indexed, write
from tests.support.stores import age, files_in, moved

pytestmark = pytest.mark.slow

NOTES = indexed(
    {
        f"{n}.md": f"---\ntype: {t}\n---\nFact {n}.\n"
        for n, t in zip("abc", ("user", "user", "feedback"), strict=True)
    }
)


def test_notes_are_listed_newest_first_here_or_everywhere(home, ccmemd, monkeypatch):
    workspace, folder = home.project("app", NOTES)
    home.project("site", {"key.md": f"---\ndescription: Use {TOKEN}\n---\n"})
    age(folder / "a.md")

    def listed(*arguments):
        return [n["file"] for n in json.loads(ccmemd("note", "list", "--json", *arguments).raw)]

    assert listed("app", "--type", "user") == ["b.md", "a.md"]
    assert len(listed()) == 4
    monkeypatch.chdir(workspace)
    assert (len(listed("--cached")), len(listed("--all"))) == (3, 4)
    assert "Use [redacted GitHub token]" in ccmemd("note", "list", "site").text


def test_a_long_description_keeps_its_beginning_in_the_list(home):
    about = "Deploy from the release branch only, and never on the day before a public holiday"
    home.project("app", {"a.md": f"---\ndescription: {about}\n---\n"})
    lines = home.run("note", "list", "app", env={"COLUMNS": "80"}).stdout.splitlines()
    assert "Deploy from the release branch only" in lines[2] and lines[2].endswith("…")
    assert max(map(len, lines)) <= 80


def test_any_kept_version_is_shown_across_a_move_with_secrets_masked(home, ccmemd):
    _, new = moved(home, ccmemd, {"a.md": f"Use {TOKEN}\n\x1b[2J\tnow\n"})
    ccmemd("relink", "old", "--yes")
    write(new, {"a.md": "Newer\n"})
    now = json.loads(ccmemd("note", "show", "new", "a", "--json").raw)
    assert (now["text"], now["current"], len(now["versions"])) == ("Newer\n", True, 2)
    first = ("note", "show", "old", "a", "--version", now["versions"][0])
    assert ccmemd(*first).raw.startswith("Use [redacted GitHub token]\n\\x1b[2J\tnow\n")
    assert TOKEN in ccmemd(*first, "--show-secrets").raw
    (new / "a.md").unlink()
    assert ccmemd("note", "show", "new", "a").raw.startswith("Newer\n")
    assert "not a version" in ccmemd(*first[:-1], "v999", code=1).text


def test_several_notes_are_removed_and_restored_with_one_undo_each(home, ccmemd):
    _, folder = home.project("app", NOTES)
    whole = files_in(folder)
    ccmemd("note", "remove", "a", "typo", "--store", "app", "--yes", code=1)
    assert files_in(folder) == whole
    ccmemd("note", "remove", "a", "b", "a.md", "--store", "app", "--yes")
    assert (less := files_in(folder)) == {
        "c.md": whole["c.md"],
        "MEMORY.md": "- [Note](c.md) — hint\n".encode(),
    }
    assert "Restore 2 notes in ~/w/app" in ccmemd("restore", "app", "a", "b", "--yes").text
    assert files_in(folder) == whole
    for expected in (less, whole):
        ccmemd("undo", "--yes")
        assert files_in(folder) == expected


def test_several_stores_are_restored_at_once_but_not_by_a_part_of_a_name(home, ccmemd):
    folders = [home.project(name, NOTES)[1] for name in ("app", "website")]
    ccmemd("scan")
    for folder in folders:
        (folder / "a.md").unlink()
    assert "no note matches site" in ccmemd("restore", "app", "site", "--yes", code=1).text
    text = ccmemd("restore", "app", "website", "--yes").text
    assert "~/w/app: 1 note went" in text and "~/w/website: 1 note went" in text
    assert all((folder / "a.md").exists() for folder in folders)


def test_several_notes_are_promoted_and_retired_with_one_undo(home, ccmemd):
    workspace, folder = home.project("app", NOTES)
    ccmemd("promote", "app", "a", "b", "--retire", "--yes")
    text = (workspace / "AGENTS.md").read_text()
    assert [text.count(words) for words in ("## Repo", "Fact a.", "Fact b.")] == [1, 1, 1]
    assert files_in(folder).keys() == {"MEMORY.md", "c.md"}
    ccmemd("undo", "--yes")
    assert (files_in(workspace), files_in(folder).keys()) == ({}, NOTES.keys())


def test_several_stores_are_resolved_together_or_not_at_all(home, ccmemd):
    home.project("app")
    gone = ["/mnt/ccmemd-absent/one", "/mnt/ccmemd-absent/two"]
    names = [home.store(path, cwd=False).parent.name for path in gone]

    def statuses():
        return [
            s["status"]
            for s in json.loads(ccmemd("status", "--json").raw)["stores"]
            if s["name"] in names
        ]

    ccmemd("resolve", *names, "app", "--gone", code=1)
    assert statuses() == ["UNRESOLVED"] * 2
    ccmemd("resolve", *names, "--gone")
    assert statuses() == ["ORPHANED"] * 2
    ccmemd("resolve", *names, "--clear")
    assert statuses() == ["UNRESOLVED"] * 2


def test_a_long_name_leaves_room_for_the_start_of_a_description(home):
    text = "---\ndescription: Always run the integration tests first\n---\n"
    home.project("app", {f"{'n' * 41}.md": text})
    assert "Always run the inte…" in home.run("note", "list", "app", env={"COLUMNS": "80"}).stdout
