"""Settings that the client drops, and a MEMORY.md where it does not look."""

import re

import pytest

from ccmemd.claude import places as known_places
from ccmemd.claude import settings
from tests.support.home import NOTES

from .support import findings, git, places, point_memory, scan, write

pytestmark = pytest.mark.slow

FILES = [
    ".claude/settings.json",
    "w/app/.claude/settings.json",
    "w/app/.claude/settings.local.json",
]
BROKEN = {
    '{\n"autoMemoryDirectory": "~/notes",\n}': ("a trailing comma", 2),
    '{\n// mine\n"autoMemoryDirectory": "~/notes"}': ("a comment", 2),
    '{"autoMemoryDirectory": "~/notes"': ("ends too early", 1),
    '{"autoMemoryDirectory": "~/notes",\n"autoMemoryEnabled": "true"}': ("true or false", 2),
    '{"autoMemoryDirectory": ["~/notes"]}': ("a string", 1),
    "[]": ("not a JSON object", 1),
}


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("has_store", [True, False])
def test_a_relative_folder_is_reported_with_or_without_a_store(home, file, has_store):
    home.workspace("app")
    home.store("app", None if has_store else {})
    write(home.path, {file: '{\n"autoMemoryDirectory": "./notes"}'})
    assert places() == [("ignored-memory-directory", str(home.path / file), 2)]


@pytest.mark.parametrize("value", [".claude/memory", "$HOME/notes", "${HOME}/notes"])
def test_the_client_ignores_the_folder_and_takes_the_one_in_the_remedy(home, client, value):
    workspace, default = home.project("app")
    point_memory(workspace / ".claude", value, "settings.local.json")
    assert str(default) in client.run(workspace, "hello")
    [finding] = findings()
    [better] = re.findall('"(.*)"', str(finding.remedy))
    point_memory(workspace / ".claude", better, "settings.local.json")
    assert str(home.path / better[2:]) in client.run(workspace, "hello")


def test_a_relative_folder_that_local_settings_override_does_no_harm(home):
    workspace, folder = home.project("app")
    point_memory(workspace / ".claude", "notes")
    point_memory(workspace / ".claude", folder, "settings.local.json")
    assert places() == []


def test_local_settings_in_the_root_do_not_reach_a_workspace(home):
    home.project("app")
    point_memory(home.root, "~/notes", "settings.local.json")
    assert places() == [("ignored-memory-directory", f"{home.root}/settings.local.json", 1)]


@pytest.mark.parametrize("file", FILES)
@pytest.mark.parametrize("text", BROKEN)
def test_a_broken_settings_file_is_the_only_finding_and_names_its_cause(home, file, text):
    home.workspace("app")
    home.transcript("app")
    write(home.path / "notes", NOTES)
    write(home.path, {file: '{"autoMemoryDirectory": "~/notes"}'})
    scan()
    write(home.path, {file: text})
    [finding], (cause, line) = findings(), BROKEN[text]
    assert (finding.code, finding.line) == ("broken-settings", line)
    assert f"~/{file}" in finding.message and cause in finding.message


@pytest.mark.parametrize(
    "content",
    [
        *(text.encode() for text in BROKEN),
        '{"autoMemoryDirectory": "~/notes"}\r\n'.encode("utf-8-sig"),
        '{"autoMemoryDirectory": "~/notes"}\r\n'.encode("utf-16"),
    ],
)
def test_a_settings_file_is_reported_just_when_the_client_drops_it(home, client, content):
    workspace = home.workspace("app")
    (workspace / ".claude").mkdir()
    (workspace / ".claude/settings.json").write_bytes(content)
    used = client.run(workspace, "hello").strip().removeprefix("ok memory=")
    assert used == settings.memory_folder(str(home.root), str(workspace))
    assert bool(places()) == (used != str(home.path / "notes"))


def test_a_repository_s_local_settings_are_checked_for_a_session_in_a_subfolder(home):
    git("init", home.workspace("app/sub").parent)
    home.transcript("app/sub")
    write(home.path, {FILES[2]: "{"})
    assert places() == [("broken-settings", str(home.path / FILES[2]), 1)]


def test_the_command_checks_a_folder_in_which_no_session_has_started(home):
    home.project("clean")
    point_memory(home.workspace("app") / ".claude", "notes")
    [finding] = home.json("check", "~/w/app")
    assert (finding["store"], finding["code"]) == (None, "ignored-memory-directory")
    assert "~/w/app/.claude/settings.json:1" in home.run("check", cwd=home.work / "app").stdout
    assert home.json("check", "clean") == []
    write(home.root, {"settings.json": "{"})
    assert [finding["code"] for finding in home.json("check", "clean")] == ["broken-settings"]


@pytest.mark.parametrize("notes_too", [False, True])
def test_an_index_beside_the_store_is_the_only_finding(home, notes_too):
    _, folder = home.project("app")
    for name in NOTES if notes_too else ["MEMORY.md"]:
        (folder / name).rename(folder.parent / name)
    [finding] = findings()
    assert (finding.code, finding.file) == ("misplaced-index", f"{folder.parent}/MEMORY.md")
    assert f"{folder.parent.name}/memory/MEMORY.md" in str(finding.remedy)


def test_an_index_in_the_root_s_memory_folder_is_misplaced_until_something_loads_it(home):
    home.project("app", {"build-tool.md": "Make."})
    write(home.root / "memory", {"MEMORY.md": NOTES["MEMORY.md"]})
    assert places() == [("misplaced-index", f"{home.root}/memory/MEMORY.md", 1)]
    write(home.root, {"CLAUDE.md": "@memory/MEMORY.md"})
    assert places() == []
    write(home.root, {"CLAUDE.md": ""})
    point_memory(home.root, "~/.claude/memory")
    assert "misplaced-index" not in [code for code, _, _ in places()]


def test_a_custom_folder_too_large_to_be_taken_for_a_store_is_not_kept(home, monkeypatch):
    monkeypatch.setattr(known_places, "MOST_CUSTOM_NOTES", 1)
    point_memory(home.root, write(home.path / "notes", NOTES))
    assert places() == [("not-kept", f"{home.path}/notes/MEMORY.md", 1)]
