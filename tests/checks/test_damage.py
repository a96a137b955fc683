"""Notes that a client, a sync tool or an editor has damaged, and files that are not kept."""

import json
import shlex

import pytest

from ccmemd.claude import frontmatter_damage, notes

from .support import findings, indexed, places, scan, write
from .test_note_checks import SAVED_AS

IS_CUT = {
    "description: Fix for PR #412 needs a flag": True,
    "description: Fix for PR #412: needs a flag": True,
    "description: #412 needs a flag": True,
    "description: Fix for\n  PR #412 needs a flag": True,
    'description: "Fix for PR #412 needs a flag"': False,
    "description: >\n  Fix for PR #412 needs a flag": False,
    "description: Fix for C#412 needs a flag": False,
    "description: Fix: PR #412 needs a flag": False,
    "description: `make` for PR #412 needs a flag": False,
    "description: [WIP] PR #412 needs a flag": False,
    "title: a: b\ndescription: Fix for PR #412 needs a flag": False,
}


def note_with(fields):
    return f"---\nname: n\n{fields}\ntype: project\n---\nBody\n"


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("fields", IS_CUT)
def test_only_an_unquoted_value_in_valid_yaml_is_cut(fields, saved):
    assert bool(frontmatter_damage.cut_values(SAVED_AS[saved](note_with(fields)))) == IS_CUT[fields]


def test_the_client_keeps_every_description_that_is_not_reported(home, client):
    files = {f"n{number}.md": fields for number, fields in enumerate(IS_CUT)}
    steps = [
        ["Write", {"file_path": f"{{MEM}}/{file}", "content": note_with(fields)}]
        for file, fields in files.items()
    ]
    client.run(home.workspace("app"), f"steps:{json.dumps(steps)}")
    written = {fields: (home.folder_of("app") / file).read_text() for file, fields in files.items()}
    # This release quotes a value on one line as it writes. Older ones cut those too.
    cut = [fields for fields, text in written.items() if "needs a flag" not in text]
    assert cut and all(IS_CUT[fields] for fields in cut)


def test_a_cut_description_is_found_at_its_line(home):
    home.project("app", indexed({"a.md": note_with("description: Fix for PR #412 needs a flag")}))
    assert places() == [("cut-description", "a.md", 3)]


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("name", ['""', "''", ""])
def test_blanked_frontmatter_names_the_version_that_still_had_it(home, saved, name):
    _, folder = home.project("app", indexed({"a.md": note_with("description: Kept words")}))
    scan()
    blank = f"---\nname: {name}\nmetadata:\n  node_type: memory\n---\nBody\n"
    write(folder, {"a.md": SAVED_AS[saved](blank)})
    [finding] = findings()
    assert (finding.code, finding.file, finding.line) == ("blank-frontmatter", "a.md", 2)
    assert "Kept words" in home.run(*shlex.split(str(finding.remedy).split("`")[1])[1:]).stdout


@pytest.mark.parametrize("saved", SAVED_AS)
def test_a_merge_conflict_is_one_finding_unless_it_is_an_example(home, saved):
    conflict = "<<<<<<< HEAD\n- [A](a.md)\n=======\n- [B](b.md)\n>>>>>>> origin/main\n"
    files = {"MEMORY.md": conflict, "a.md": f"```\n{conflict}```\n", "b.md": "Title\n=======\n"}
    home.project("app", {name: SAVED_AS[saved](text) for name, text in files.items()})
    assert places() == [("conflict-markers", "MEMORY.md", 1)]


@pytest.mark.parametrize(
    "pattern",
    [
        "{}.sync-conflict-20261201-101500-ABCDEFG.md",
        "{} (Ada's conflicted copy 2026-12-01).md",
        "{} (conflicted copy 2026-12-01 101500).md",
        "{} 2.md",
        "{} (1).md",
        "{}-DESKTOP-4F7K2QX.md",
        "{}-Adas-MacBook-Pro.md",
        "{}.md.orig",
        "{}_BACKUP_1234.md",
        "{}.md.conflict1",
    ],
)
def test_a_conflict_copy_is_one_finding_that_names_its_original(home, pattern):
    copies = {pattern.format("MEMORY"): "- [B](b.md)", pattern.format("a"): "a"}
    home.project("app", indexed({"a.md": "a"}) | copies)
    assert [(f.code, f.file, f.notes) for f in findings()] == [
        ("conflict-copy", pattern.format("MEMORY"), ("MEMORY.md",)),
        ("conflict-copy", pattern.format("a"), ("a.md",)),
    ]


def test_a_listed_note_with_a_number_in_its_name_is_no_conflict_copy(home):
    home.project("app", indexed({"phase.md": "a", "phase 2.md": "b", "merge-conflict.md": "c"}))
    assert places() == []


@pytest.mark.parametrize(
    ("content", "line"),
    [(b"ok\ncaf\xe9", 2), ("笔记".encode("gbk"), 1), (b"a\n\n\xe2\x80", 3), (b"a\0b\0", 1)],
)
def test_a_note_that_is_not_utf8_is_reported_at_its_first_bad_byte(home, content, line):
    home.project("app", indexed({"a.md": content, "valid.md": "\ufffd"}))
    assert places() == [("encoding", "a.md", line)]


def test_links_that_an_encoding_garbles_are_not_reported_again(home):
    home.project("app", {"MEMORY.md": b"- [A](caf\xe9.md)", "café.md": "a"})
    assert places() == [("encoding", "MEMORY.md", 1)]


def test_a_linked_file_that_is_no_note_is_said_not_to_be_kept(home):
    index = "- [A](a.md)\n- [T](todo.txt)\n- hosts.json\n- [Old](.archive/old.md)\n"
    others = ("todo.txt", "hosts.json", ".archive/old.md", "data/x.csv", "unlinked.txt")
    home.project("app", {"MEMORY.md": index, "a.md": "[x](data/x.csv)"} | dict.fromkeys(others, ""))
    assert places() == [("not-kept", file, 1) for file in sorted(others[:-1])]


@pytest.mark.parametrize(
    ("link", "target"), [("MEMORY.md", "MEMORY.md"), ("a.md", "a.md"), ("sub", "sub")]
)
def test_what_lies_behind_a_symlink_is_said_not_to_be_kept(home, link, target):
    _, folder = home.project("app", indexed({"a.md": "a", "sub/b.md": "b"}))
    (folder / link).rename(moved := home.path / target)
    (folder / link).symlink_to(moved)
    assert places() == [("not-kept", link, 1)]
    moved.rename(home.path / "elsewhere")
    write(folder, {"other.txt": ""})
    assert places() == [("broken-symlink", link, 1)]


def test_a_symlink_to_a_kept_note_and_an_editor_s_lock_are_normal(home):
    _, folder = home.project("app", indexed({"a.md": "a"}))
    (folder / "alias.md").symlink_to("a.md")
    (folder / ".#a.md").symlink_to("ada@host.123")
    assert places() == []


def test_the_span_of_a_wiki_link_in_a_table_leaves_out_the_escape():
    [link] = notes.wiki_links(text := r"| [[a\|A]] |")
    assert (link.target, text[link.start : link.end]) == ("a", "a")
