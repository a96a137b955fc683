import shlex
import shutil

import pytest

from ccmemd.claude.names import encode
from tests.support.home import NOTES

from .support import TOKEN, findings, git, indexed, places, point_memory, scan, write

pytestmark = pytest.mark.slow


def test_two_workspaces_with_one_name_share_a_store_until_one_goes(home):
    home.project("甲乙")
    other, _ = home.project("丙丁")
    [finding] = findings()
    assert (finding.code, finding.file) == ("shared-store", "MEMORY.md")
    assert "~/w/甲乙" in finding.message and "~/w/丙丁" in finding.message
    assert finding.remedy.command[-1] == "--separate"
    other.rmdir()
    assert places() == []


def test_a_namesake_that_never_used_the_store_does_not_share_it(home):
    home.project("甲乙")
    home.workspace("丙丁")
    home.store("spec-rl")
    home.workspace("spec/rl")
    assert places() == []


def test_stores_linked_together_are_shared_and_their_notes_are_reported_once(home):
    _, folder = home.project("one", indexed({"key.md": TOKEN}))
    home.workspace("two")
    home.transcript("two")
    home.folder_of("two").symlink_to(folder)
    assert sorted(code for code, _, _ in places()) == ["secret", "shared-store", "shared-store"]


def test_a_custom_folder_is_shared_only_while_both_settings_name_it(home):
    notes = write(home.path / "notes", NOTES)
    for name in ("one", "two"):
        point_memory(home.workspace(name) / ".claude", notes)
        home.transcript(name)
    assert places() == [("shared-store", "MEMORY.md", 1)]
    shutil.rmtree(home.work / "two/.claude")
    assert places() == []


def test_worktrees_of_one_repository_are_one_workspace(home):
    main = home.workspace("main")
    point_memory(main / ".claude", write(home.path / "notes", NOTES))
    for command in (["init"], ["add", "."], ["commit", "-m."], ["worktree", "add", "../tree"]):
        git("-C", main, *command)
    home.transcript("main")
    home.transcript("tree")
    assert places() == []
    assert [(s["status"], s["path"]) for s in home.json("status")["stores"]] == [
        ("EXISTING", str(main))
    ]


def _parent_becomes_a_repository(home, workspace, folder):
    git("init", workspace.parent)


def _a_setting_names_another_folder(home, workspace, folder):
    point_memory(workspace / ".claude", "~/notes", "settings.local.json")


def _the_users_setting_names_another_folder(home, workspace, folder):
    point_memory(home.root, "~/notes")


def _an_older_client_kept_the_underscore(home, workspace, folder):
    folder.parent.rename(folder.parent.with_name(folder.parent.name.replace("my-app", "my_app")))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (_parent_becomes_a_repository, "the repository ~/w/mono"),
        (_a_setting_names_another_folder, "autoMemoryDirectory names ~/notes"),
        (_the_users_setting_names_another_folder, "autoMemoryDirectory names ~/notes"),
        (_an_older_client_kept_the_underscore, "older spelling"),
    ],
)
def test_notes_that_the_client_stops_loading_come_back_with_the_remedy(home, client, change, cause):
    workspace, folder = home.project("mono/my_app")
    assert places() == []
    change(home, workspace, folder)
    client.run(workspace, "hello")
    assert "builds run with make" not in client.sent()
    [finding] = findings()
    assert finding.code == "not-loaded" and cause in finding.message
    home.run(*shlex.split(str(finding.remedy))[1:], "--yes")
    client.run(workspace, "hello")
    assert "builds run with make" in client.sent()
    assert places() == []


def test_a_long_name_with_an_older_hash_is_not_loaded(home):
    workspace, folder = home.project("x" * 200)
    folder.parent.rename(folder.parent.with_name(encode(str(workspace))[:200] + "-0ld"))
    assert places() == [("not-loaded", "MEMORY.md", 1)]


def test_a_store_that_the_new_location_links_to_is_still_loaded(home):
    workspace, folder = home.project("mono/app")
    scan()
    git("init", workspace.parent)
    home.transcript("mono")
    home.folder_of("mono").symlink_to(folder)
    assert places() == []


def test_a_repository_inside_another_keeps_its_store(home):
    workspace, _ = home.project("mono/app")
    git("init", workspace)
    git("init", workspace.parent)
    assert places() == []
