"""Each kind of store, written by the real client where it can write one."""

import json
import os
import shutil

import pytest

from ccmemd.claude import disk_usage, places, settings
from ccmemd.index.read import Reader
from ccmemd.locations import REMOTE_VARIABLE
from tests.checks.support import git, point_memory, scan, write
from tests.support.home import NOTES

pytestmark = pytest.mark.slow


def stores():
    scan()
    with Reader() as reader:
        return reader.stores()


def summary():
    return sorted((store.kind, store.status, store.path, store.note_count) for store in stores())


def assert_each_file_counts_once(total):
    """Already after the first scan, and still after the next."""
    for _ in range(2):
        folders = {store.id: store.real_folder for store in stores()}
        with Reader() as reader:
            paths = [f"{folders[file.store_id]}/{file.file}" for file in reader.files()]
        assert sorted(paths) == sorted(set(paths))
        assert len(paths) == total


@pytest.mark.parametrize("file", ["settings.json", "settings.local.json"])
def test_a_custom_store_belongs_to_the_workspace_that_names_it(home, client, file):
    workspace = home.workspace("app")
    point_memory(workspace / ".claude", "~/notes", file)
    client.run(workspace)
    assert summary() == [("custom", "EXISTING", str(workspace), 2)]
    shutil.rmtree(workspace)
    assert summary() == [("custom", "ORPHANED", str(workspace), 2)]


def test_the_users_custom_store_has_no_workspace_and_is_never_an_orphan(home, client):
    point_memory(home.root, "~/notes")
    client.run(workspace := home.workspace("app"))
    assert summary() == [("custom", "EXISTING", None, 2)]
    shutil.rmtree(workspace)
    (home.root / "settings.json").unlink()
    assert summary() == [("custom", "EXISTING", None, 2)]


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_each_scope_of_agent_memory_is_a_kind(home, client, scope):
    workspace = home.workspace("app")
    agent = f"---\nname: reviewer\ndescription: Reviews\nmemory: {scope}\n---\nReview.\n"
    write(home.root, {"agents/reviewer.md": agent})
    options = "--agent", "reviewer", "--permission-mode", "acceptEdits"
    client.run(workspace, "remember", *options)
    path = None if scope == "user" else str(workspace)
    assert summary() == [(f"agent-{scope}", "EXISTING", path, 2)]


def test_remote_memory_is_found_and_remembered(home, client, monkeypatch):
    workspace, remote = home.workspace("my-app"), home.path / "remote"
    client.run(workspace, variables=f"{REMOTE_VARIABLE}={remote}")
    write(remote / "team-memory", NOTES)
    expected = [("remote", "EXISTING", str(workspace), 2), ("team", "EXISTING", None, 2)]
    with monkeypatch.context() as shell:
        shell.setenv(REMOTE_VARIABLE, str(remote))
        assert summary() == expected
        used = settings.memory_folder_in_this_shell(str(home.root), str(workspace))
        assert used == stores()[0].folder
    assert summary() == expected


def every_kind(home):
    workspace, folder = home.project("app")
    write(folder / "team", NOTES)
    write(folder.parent / "1234/session-memory", {"summary.md": "Doing"})
    write(home.root, {"memory/2026/01/2026-01-02.md": "Done", "sessionMemory.md": "Doing"})
    write(home.root / "agent-memory/reviewer", NOTES)
    for scope in ("agent-memory", "agent-memory-local"):
        write(workspace / ".claude" / scope / "reviewer", NOTES)
    point_memory(workspace / ".claude", write(home.path / "notes", NOTES))
    return str(workspace)


def test_every_kind_has_history_and_versions_and_inventory_keeps_to_projects(home):
    workspace = every_kind(home)
    owned = ["agent-local", "agent-project", "custom", "project", "team"]
    assert summary() == sorted(
        [(kind, "EXISTING", workspace, 2) for kind in owned]
        + [("agent-user", "EXISTING", None, 2), ("daily-log", "EXISTING", None, 1)]
        + [("session", "EXISTING", None, 1)] * 2
    )
    assert_each_file_counts_once(15)
    with Reader() as reader:
        folders = {store.id: store.folder for store in reader.stores()}
        for file in reader.files():
            with open(f"{folders[file.store_id]}/{file.file}", "a") as stream:
                stream.write("More\n")
    changes = [event for event in home.json("log") if event["event"] == "modified"]
    assert len({event["version"] for event in changes}) == 15
    assert len({span["store"] for span in home.json("history")}) == 9
    assert [entry["path"] for entry in home.json("inventory")] == [workspace]


def test_a_cloned_setting_is_followed_only_to_what_looks_like_a_store(home):
    many = {f"{number}.md": "" for number in range(places.MOST_CUSTOM_NOTES)}
    targets = {
        "diary": write(home.path / "diary", {"monday.md": "Private"}),
        "vault": write(home.path / "vault", many | NOTES),
        "broken": '"',
    }
    for name, target in targets.items():
        point_memory(home.workspace(name) / ".claude", target)
        home.transcript(name)
    (home.work / "diary/.claude/agent-memory").mkdir()
    (home.work / "diary/.claude/agent-memory/spy").symlink_to(home.path / "diary")
    assert summary() == []


@pytest.mark.parametrize(
    ("target", "total"),
    [
        ("{store}", 4),
        ("{store}/inner", 6),
        ("~/.claude/agent-memory/reviewer", 4),
        ("~/.claude/agent-memory", 6),
        ("~/.claude/projects", 8),
        ("~/w/app/.claude", 7),
    ],
)
def test_no_file_counts_twice_where_a_custom_store_overlaps_another(home, target, total):
    workspace, folder = home.project("app")
    agents = workspace / ".claude" if target.startswith("~/w") else home.root
    write(agents / "agent-memory/reviewer", NOTES)
    target = target.format(store=folder).replace("~", str(home.path))
    write(home.path / target, NOTES)
    point_memory(home.workspace("other") / ".claude", target)
    point_memory(workspace / ".claude", home.path / "nowhere")
    home.transcript("other")
    assert_each_file_counts_once(total)


def test_a_project_store_that_a_setting_names_outlives_its_own_workspace(home):
    folder = home.store("gone")
    point_memory(home.workspace("app") / ".claude", folder)
    home.transcript("app")
    assert [status for _, status, _, _ in summary()] != ["ORPHANED"]
    assert_each_file_counts_once(2)


def test_in_the_home_folder_the_users_agents_are_not_the_workspaces(home):
    home.store(home.path)
    write(home.root / "agent-memory/reviewer", NOTES)
    write(home.root / "agent-memory-local/reviewer", NOTES)
    assert [(kind, path) for kind, _, path, _ in summary()] == [
        ("agent-local", str(home.path)),
        ("agent-user", None),
        ("project", str(home.path)),
    ]


@pytest.mark.parametrize("roots", ['"~/.claude", "~/.work"', '"~/.work", "~/.claude"'])
def test_two_profiles_work_side_by_side(home, client, roots):
    home.configure(f"roots = [{roots}]")
    workspace, work = home.workspace("app"), home.path / ".work"
    client.run(workspace)
    client.run(workspace, variables=f"CLAUDE_CONFIG_DIR={work}")
    client.run(home.path, "hello", variables=f"CLAUDE_CONFIG_DIR={work}")
    write(workspace / ".claude/agent-memory/reviewer", NOTES)
    for root in (home.root, work):
        write(root / "agent-memory/reviewer", NOTES)
    assert_each_file_counts_once(10)
    assert sorted((s.kind, s.root) for s in stores() if s.kind != "agent-project") == [
        (kind, str(root)) for kind in ("agent-user", "project") for root in (home.root, work)
    ]


# Where a setting lies below ~/w, its value, and where the session starts.
SETTINGS = [
    ("main/.claude/settings.json", "~/notes", "main/sub"),
    ("main/.claude/settings.local.json", "~/notes", "main/sub"),
    ("main/.claude/settings.local.json", "~/notes", "tree"),
    ("main/sub/.claude/settings.json", "~/notes", "main/sub"),
    ("../.claude/settings.local.json", "~/notes", "main"),
    ("main/.claude/settings.json", "relative", "main"),
    ("main/.claude/settings.json", "~/", "main"),
]


@pytest.mark.parametrize(("file", "value", "start"), SETTINGS)
def test_settings_choose_the_store_as_they_do_for_the_client(home, client, file, value, start):
    main = home.workspace("main/sub").parent
    for command in (["init"], ["commit", "--allow-empty", "-m."], ["worktree", "add", "../tree"]):
        git("-C", main, *command)
    point_memory(home.root, "~/fallback")
    point_memory((home.work / file).parent, value, (home.work / file).name)
    expected = settings.memory_folder(str(home.root), str(home.work / start))
    assert client.run(home.work / start, "hello").strip() == f"ok memory={expected}"


@pytest.mark.parametrize(
    "switch", [{"autoMemoryEnabled": False}, {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}]
)
def test_show_says_when_the_client_has_memory_switched_off(home, client, switch):
    workspace, _ = home.project("app")
    assert settings.switched_off_by(str(home.root), str(workspace)) is None
    write(workspace, {".claude/settings.json": "\ufeff" + json.dumps(switch)})
    client.run(workspace, "hello")
    assert "builds run with make" not in client.sent()
    assert "~/w/app/.claude/settings.json" in home.run("show", "app").stdout


OFF, NO_INSTRUCTIONS = "CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_CLAUDE_MDS"


@pytest.mark.parametrize(
    ("shell", "values", "switch"),
    [
        ({OFF: "0"}, {"autoMemoryEnabled": False}, None),
        ({OFF: "1"}, {"env": {OFF: "0"}}, None),
        ({OFF: "0"}, {"env": {OFF: "1"}}, "settings.json"),
        ({OFF: "0", NO_INSTRUCTIONS: "1"}, {}, f"${NO_INSTRUCTIONS}"),
        ({}, {"autoMemoryEnabled": True, "env": {NO_INSTRUCTIONS: 1}}, "settings.json"),
    ],
)
def test_show_reads_the_variables_as_the_client_does(home, client, shell, values, switch):
    workspace, _ = home.project("app")
    write(home.root, {"settings.json": json.dumps(values)})
    client.run(workspace, "hello", variables=" ".join(map("=".join, shell.items())))
    assert ("builds run with make" in client.sent()) == (switch is None)
    shown = home.json("show", "app", env=shell)["switched_off_by"]
    assert (shown and os.path.basename(shown)) == switch


def test_weights_leave_out_what_is_a_stores(home):
    project = home.store("app", cwd=False).parent
    write(project, {"a.jsonl": "x" * 100, "a/subagents/b.jsonl": "x" * 20})
    write(project, {"a/session-memory/summary.md": "note"})
    root = str(home.root)
    assert (disk_usage.prompt_history(root), disk_usage.pastes(root)) == (0, 0)
    write(home.root, {"history.jsonl": "x" * 7, "paste-cache/a": "xx", "paste-store/b/c": "xxx"})
    assert disk_usage.transcripts(root, project.name) == 120
    assert (disk_usage.prompt_history(root), disk_usage.pastes(root)) == (7, 5)
