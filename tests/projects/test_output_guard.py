"""No `-o` replaces a file of Claude Code's, Codex's or ours."""

import json
import shutil

import pytest

pytestmark = pytest.mark.slow

COMMANDS = [("export", "--yes"), ("report", "--cached", "--format", "md")]


@pytest.mark.parametrize("command", COMMANDS, ids=["export", "report"])
def test_protected_files_are_refused_under_any_name(home, ccmemd, command, monkeypatch):
    workspace, store = home.project("app")
    removed = home.workspace("removed")
    (removed / "MEMORY.md").write_text("x")
    (home.root / "settings.json").write_text(json.dumps({"autoMemoryDirectory": str(removed)}))
    ccmemd("scan")
    (home.root / "settings.json").write_text("{}")
    shutil.rmtree(removed)
    ccmemd("scan")
    out, linked, custom = (home.workspace(name) for name in ("out", "linked", "custom"))
    (out / "soft").symlink_to(store / "MEMORY.md")
    (out / "folder").symlink_to(store)
    (out / "hard").hardlink_to(store / "build-tool.md")
    (out / "config").hardlink_to(home.configure(""))
    (out / "dotfile").write_text("A linked note")
    (store / "linked.md").symlink_to(out / "dotfile")
    home.folder_of("new").parent.mkdir()
    home.folder_of("new").symlink_to(linked)
    (workspace / ".claude").mkdir()
    settings = json.dumps({"autoMemoryDirectory": str(custom)})
    (workspace / ".claude/settings.json").write_text(settings)
    monkeypatch.setenv("CODEX_HOME", str(home.workspace("codex")))
    for file in (
        *(store / "build-tool.md", store / "new.md", home.root / "settings.json", home.index),
        *(out / name for name in ("soft", "folder/new.md", "hard", "config", "dotfile")),
        *(folder / "a.md" for folder in (removed, linked, custom, home.work / "codex")),
        workspace / ".claude/agent-memory/reviewer/a.md",
        *(home.path / name for name in (".codex/config.toml", ".claude.json")),
    ):
        before = file.exists() and file != home.index and file.read_bytes()
        cause = "is a hard link" if file.name in ("hard", "config") else "is among"
        assert cause in ccmemd(*command, "-o", file, code=1).text, file
        assert (file.exists() and file != home.index and file.read_bytes()) == before


@pytest.mark.parametrize("command", COMMANDS, ids=["export", "report"])
def test_a_workspace_and_its_worktrees_can_be_written_to(home, ccmemd, command):
    workspace, _ = home.project("app")
    ccmemd("scan")
    for folder in (workspace, home.workspace("app/.claude/worktrees/fix"), home.path):
        for _ in ("new", "replaced"):
            ccmemd(*command, "-o", folder / "out")
        assert (folder / "out").stat().st_size
