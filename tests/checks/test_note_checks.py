import os

import pytest

from ccmemd.citations import workspace_files

from .support import TOKEN, filler, findings, git, indexed, places, scan, write

SAVED_AS = {
    "clean": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_everything_that_is_normal_in_real_stores_gives_no_finding(home, saved):
    folder = home.folder_of("app")
    index = (
        "---\nname: index\n---\n# Memory\n<!-- - [Old](old.md) -->\n"
        "- [Plain](plain.md) — no frontmatter; see CLAUDE.md\n"
        "- bare.md: a bare name\n"
        "- [One](./flat.md#why), [two](sub/nested.md) and [[Its Name]], [[not-written-yet]]\n"
        "| Topic | File |\n|---|---|\n| 数据库 | [笔记](笔记.md) |\n"
        "- [Out](../../CLAUDE.md), [web](https://a.test/a.md), [guide](docs/guide.md)\n"
        f"- [Absolute]({folder}/my%20note.md), [team](team/MEMORY.md), [logs](logs/)\n"
        "Write lines as `- [Title](file.md) — hint`.\n"
    )
    notes = {
        "MEMORY.md": index,
        "plain.md": "Fixed in 9f3c1b7e5a2d4c68b0e1f7a93d5c2e8416ab90cd. See docs/guide.md.\n",
        "bare.md": "Привет, مرحبا, 안녕. More in [a topic](topics/deep.md).\n",
        "flat.md": "---\nname: other\ndescription: a: b #c\ntype: user\n---\nSee [[nothing]].\n",
        "sub/nested.md": "---\nname: n\nmetadata:\n  type: reference\n"
        "  originSessionId: 550e8400-e29b-41d4-a716-446655440000\n---\nNested.\n",
        "named.md": "---\nname: Its Name\n---\n" + "A large note. " * 17_000,
        "笔记.md": "用 token 登录\n",
        "my note.md": "Spaces.\n",
        "topics/deep.md": "Deep.\n",
        "logs/monday.md": "Monday.\n",
        "team/MEMORY.md": "- Shared fact\n",
        ".archive/old.md": TOKEN,
        "plain.md.tmp.12.ab": TOKEN,
    }
    workspace, _ = home.project("app", {name: SAVED_AS[saved](t) for name, t in notes.items()})
    write(workspace, {"docs/guide.md": ""})
    assert places() == []


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize("folder", ["", "sub/"])
def test_faults_are_found_at_the_same_lines_however_a_file_is_saved(home, saved, folder):
    notes = {
        f"{folder}key.md": f"---\ntype: user\n---\nUse {TOKEN}\n",
        f"{folder}odd.md": "---\nname: odd\ntype: decision\n---\nSame text\n",
        f"{folder}open.md": "---\nname: open\n\nSee `src/gone.py:12`.\n",
    }
    notes = indexed(notes) | {f"{folder}twin.md": "Same  text"}
    notes["MEMORY.md"] += f"- [Gone]({folder}gone.md)\n"
    home.project("app", {name: SAVED_AS[saved](text) for name, text in notes.items()})
    assert places() == [
        ("secret", f"{folder}key.md", 4),
        ("dead-link", "MEMORY.md", 4),
        ("duplicate", f"{folder}twin.md", 1),
        ("frontmatter", f"{folder}odd.md", 3),
        ("frontmatter", f"{folder}open.md", 1),
        ("stale-reference", f"{folder}open.md", 4),
        ("unindexed", f"{folder}twin.md", 1),
    ]


def test_overflow_names_only_the_notes_that_lose_their_entry(home):
    index = "- [A](a.md)\n" + filler(199) + "- [A again](a.md), [B](b.md)\n- c.md\n"
    home.project("app", {"MEMORY.md": index, "a.md": "a", "b.md": "b", "c.md": "c"})
    [finding] = findings()
    assert (finding.code, finding.severity, finding.line) == ("index-overflow", "error", 201)
    assert finding.notes == ("b.md", "c.md")
    assert "2 notes lose their entry: b.md, c.md" in finding.message


def test_an_index_near_the_limit_is_told_its_headroom(home):
    home.project("near", {"MEMORY.md": filler(160)})
    home.project("roomy", {"MEMORY.md": filler(159)})
    [finding] = findings()
    assert (finding.code, finding.store.label) == ("index-near-limit", "~/w/near")
    assert "40 lines" in finding.message


def test_a_dead_link_says_whether_the_note_can_come_back(home):
    index = "- kept.md\n- [B](never.md)\n- [C](old.md)\n- [D](Case.md)\n"
    _, folder = home.project("app", {"MEMORY.md": index, "kept.md": "k", "old.md": "o"})
    write(folder, {"case.md": "c"})
    scan()
    (folder / "kept.md").unlink()
    (folder / "old.md").rename(folder / "new.md")
    assert [str(f.remedy) for f in findings() if f.code == "dead-link"] == [
        "ccmemd restore ~/w/app kept.md",
        "ccmemd note remove never.md --store ~/w/app",
        "Change the link to new.md.",
        "Change the link to case.md.",
    ]
    commands = [f.as_json()["command"] for f in findings() if f.code == "dead-link"]
    assert commands[0] == ["ccmemd", "restore", f"{home.work}/app", "kept.md"]
    assert commands[2] is None


def test_only_a_cited_file_of_a_live_workspace_can_be_stale(home):
    workspace = write(home.workspace("app"), {"src/here.py": "", "web/ui/lib/deep.ts": ""})
    lines = [
        "src/here.py, lib/deep.ts, and/or.x, https://a.test/src/x.py, src/*.py, src/<name>.py",
        "other-repo/main.go, /etc/gone.conf, dist/out.js; src/old.py was removed",
        "```\nsrc/example.py\n```",
        f"See {workspace}/src/absolute.py and (./src/relative.py).",
    ]
    home.store("app", indexed({"a.md": "\n".join(lines)}))
    home.store("gone", indexed({"a.md": "src/relative.py"}))
    assert [(f.line, f.message) for f in findings()] == [
        (6, f"It cites {workspace}/src/absolute.py, which is not there."),
        (6, "It cites src/relative.py, which is not there."),
    ]


def test_the_recall_cap_is_passed_by_the_201st_note(home):
    notes = {f"n{number}.md": f"Fact {number}" for number in range(200)}
    _, folder = home.project("app", notes | {"MEMORY.md": " ".join([*notes, "old.md"])})
    assert places() == []
    os.utime(write(folder, {"old.md": "Old"}) / "old.md", (1e9, 1e9))
    assert [(f.code, f.notes) for f in findings()] == [("over-recall-cap", ("old.md",))]


def test_an_index_in_lower_case_is_one_warning(home):
    home.project("app", {"memory.md": "- [A](a.md)", "a.md": "a"})
    assert places() == [("misnamed-index", "memory.md", 1)]


def test_a_note_too_large_to_keep_is_not_passed_in_silence(home):
    home.project("app", indexed({"huge.md": b"x" * (11 << 20)}))
    assert places() == [("unchecked", "huge.md", 1)]


def test_logs_need_no_index_but_may_hold_secrets(home):
    write(home.root, {"memory/2026/01/2026-01-02.md": TOKEN, "sessionMemory.md": "Working"})
    assert places() == [("secret", "2026/01/2026-01-02.md", 1)]


def test_an_index_saved_as_utf16_is_one_warning_that_names_the_cause(home):
    home.project("app", {"MEMORY.md": "- [A](a.md)\r\n".encode("utf-16"), "a.md": "a"})
    assert places() == [("encoding", "MEMORY.md", 1)]


def test_a_workspace_too_large_to_list_may_hold_a_cited_file_anywhere(home, monkeypatch):
    monkeypatch.setattr(workspace_files, "_MOST_LISTED", 2)
    write(home.workspace("app"), {"docs/a.md": "", "one/two/src/deep.py": ""})
    home.store("app", indexed({"a.md": "src/deep.py\ndocs/gone.md\n~~docs/struck.md~~"}))
    assert places() == [("stale-reference", "a.md", 2)]


@pytest.mark.parametrize(
    "line",
    [
        r"| [[my_note\|A]] | x |",
        r"| [[my_note.md\|A]] | x |",
        r"| [[my_note#part\|A]] | x |",
        "| [[my_note&#124;A]] | x |",
        r"- [[my\_note]]",
        r"- my\_note.md",
        "- [[memory/my_note|A]]",
    ],
)
def test_a_link_that_is_escaped_for_markdown_still_lists_its_note(home, line):
    home.project("app", {"MEMORY.md": line, "my_note.md": "a"})
    assert places() == []


@pytest.mark.parametrize(
    "text",
    [
        "Cursor keeps its rules in `config/rules.json`.",
        "Django's `docs/conf.py` shows how.",
        "Upstream has the fix in src/parser.c.",
        "Workflows: `.github/workflows/ci.yml`",
        "| Kind | Place |\n|---|---|\n| Decisions | `docs/decisions.md` |",
        "A schema would be `docs/schema.md`.",
        "## Planned\n\n- `src/export.py`",
        "For example:\n- `src/export.py`",
    ],
)
def test_another_product_s_file_or_one_that_is_only_imagined_is_not_stale(home, text):
    workspace, _ = home.project("app", indexed({"a.md": text}))
    write(workspace, {"docs/a.md": "", "src/a.py": "", ".github/workflows/a.yml": ""})
    assert places() == []


def test_in_a_repository_only_a_file_that_git_once_had_is_stale(home):
    text = "See src/never.py\n| Parser | src/old.py |\nSee src/uncommitted.py\nSee src/here.py"
    workspace, _ = home.project("app", indexed({"a.md": text}))
    write(workspace, {"src/old.py": "", "src/uncommitted.py": "", "src/here.py": ""})
    for command in ("init", "add .", "commit -m.", "rm src/old.py", "commit -m."):
        git("-C", workspace, *command.split())
    (workspace / "src/uncommitted.py").unlink()
    assert places() == [("stale-reference", "a.md", 2), ("stale-reference", "a.md", 3)]
