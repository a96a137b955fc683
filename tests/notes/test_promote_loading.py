"""The promoted text reaches the real client, or the plan says why it cannot."""

import pytest

from tests.checks.support import git, write

from .test_promote import planned

pytestmark = pytest.mark.slow

FACT = "Builds run with make."
AGENTS = {"AGENTS.md": "Older guidance.\n"}
# What is there (a value that begins with -> is a link), and the file that takes the note.
LAYOUTS = {
    "nothing": ({}, "AGENTS.md"),
    "the user's own": ({"../../.claude/CLAUDE.md": "Mine", ".claude/rules/a.md": "R"}, "AGENTS.md"),
    "CLAUDE.md": (AGENTS | {"CLAUDE.md": "Rules"}, "CLAUDE.md"),
    ".claude/CLAUDE.md": ({".claude/CLAUDE.md": "Rules"}, ".claude/CLAUDE.md"),
    "CLAUDE.local.md": (AGENTS | {"CLAUDE.local.md": "Rules"}, "CLAUDE.md"),
    "above": ({"../CLAUDE.md": "Rules"}, "CLAUDE.md"),
    "empty": (AGENTS | {"CLAUDE.md": "\ufeff\r\n<!-- later -->\r\n"}, "AGENTS.md"),
    "link": (AGENTS | {"CLAUDE.md": "->AGENTS.md"}, "AGENTS.md"),
    "link out": ({"../other/a.md": "Rules", "CLAUDE.md": "->../other/a.md"}, ".claude/CLAUDE.md"),
    "import": (AGENTS | {"CLAUDE.md": "@AGENTS.md\n"}, "CLAUDE.md"),
    "excluded": (
        {
            "CLAUDE.md": "Rules",
            "../../.claude/settings.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}',
        },
        "AGENTS.md",
    ),
}


def repository(home, files):
    workspace, _ = home.project("app")
    git("init", workspace)
    (workspace / "sub").mkdir()
    for name, text in files.items():
        if text.startswith("->"):
            (workspace / name).symlink_to(text[2:])
        else:
            write(workspace, {name: text})
    return workspace


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_next_session_receives_the_note_at_the_top_and_in_a_subfolder(home, client, layout):
    files, target = LAYOUTS[layout]
    workspace = repository(home, files)
    assert "will not load" not in home.run("promote", "app", "build-tool", "--yes").stdout
    assert FACT in (workspace / target).read_text()
    for start in (workspace, workspace / "sub"):
        client.run(start, "hello")
        assert FACT in client.sent()
    assert not planned("build-tool")


@pytest.mark.parametrize("into", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
def test_a_first_claude_file_keeps_agents_md_loaded(home, client, into):
    workspace = repository(home, AGENTS)
    shown = home.run("promote", "app", "build-tool", "--into", into, "--yes", cwd=workspace).stdout
    assert "switches AGENTS.md off" in " ".join(shown.split())
    client.run(workspace, "hello")
    assert FACT in client.sent() and "Older guidance." in client.sent()


@pytest.mark.parametrize(
    ("files", "into", "cause"),
    [
        ({"CLAUDE.md": "Rules"}, "AGENTS.md", "~/w/app/CLAUDE.md switches AGENTS.md off"),
        ({}, "docs/notes.md", "does not look for that name"),
        ({}, "sub/AGENTS.md", "not in that folder or one above"),
        ({"../AGENTS.md": "Rules"}, "CLAUDE.md", "no longer load ~/w/AGENTS.md"),
        ({"sub/CLAUDE.md": "Rules"}, "", "~/w/app/sub/CLAUDE.md switches AGENTS.md off"),
        (AGENTS | {"CLAUDE.md": "@AGENTS.md"}, "AGENTS.md", "started in ~/w/app/sub will not"),
    ],
)
def test_the_plan_says_which_sessions_go_without_and_why(home, files, into, cause):
    workspace = repository(home, files)
    home.transcript("app/sub")
    [warning] = planned("build-tool", into and str(workspace / into)).warnings
    assert cause in warning


@pytest.mark.parametrize("into", [".claude/rules/a.md", "docs/a.md", "../../.claude/CLAUDE.md"])
def test_a_rule_an_imported_file_and_the_user_s_own_need_no_warning(home, into):
    workspace = repository(home, {"CLAUDE.md": "See @docs/a.md"})
    assert planned("build-tool", str(workspace / into)).warnings == []


def test_a_note_in_an_agents_file_that_is_switched_off_is_promoted_again(home):
    workspace = repository(home, {"AGENTS.md": FACT, "CLAUDE.md": "Rules"})
    assert [step.path for step in planned("build-tool").steps] == [str(workspace / "CLAUDE.md")]
