"""The cases of docs/reference/verdicts.md that need no mounts, on real folders."""

import os
import shutil
import unicodedata

import pytest

from ccmemd.claude.names import encode
from ccmemd.disk import system
from tests.support.sandbox import without_privileges
from tests.support.scanning import outcome, scan, scanned

ODD_NAMES = ["app", "my app", "projeté", "example.com", "a__b", "a - b", ".hidden", "na😀ve", "__"]
LONG = "/".join(["d" * 80] * 3)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("/", "-"),
        ("/home/ada/my.app_v2 beta-x", "-home-ada-my-app-v2-beta-x"),
        ("/home/ada/na😀ve", "-home-ada-na--ve"),
        ("/home/ada/" + "x" * 190, "-home-ada-" + "x" * 190),
        ("/home/ada/" + "x" * 191, "-home-ada-" + "x" * 190 + "-u3zu2i"),
        ("/home/ada/" + "y" * 200 + "/café😀", "-home-ada-" + "y" * 190 + "-hecm9r"),
    ],
)
def test_a_path_is_spelled_as_the_client_spells_it(path, name):
    assert encode(path) == name


@pytest.mark.parametrize(
    ("workspace", "on_disk", "expected"),
    [
        *((name, [name], "EXISTING present") for name in ODD_NAMES),
        ("app", [], "ORPHANED missing"),
        ("parenté/leaf", ["parenté/other"], "ORPHANED missing"),
        ("my-app", [], "UNRESOLVED ambiguous"),
        ("removed/app", [], "UNRESOLVED ambiguous"),
        ("area-item", ["area-item", "area"], "UNRESOLVED ambiguous"),
        ("area-item", ["area-item", "area/item"], "UNRESOLVED collision"),
        ("naïve", ["naïve", "na"], "UNRESOLVED ambiguous"),
        ("example.com", ["example.com", "example"], "UNRESOLVED ambiguous"),
        ("a-b/c", ["a-b", "a"], "UNRESOLVED ambiguous"),
        ("area-one/leaf", ["area-one", "area_one"], "UNRESOLVED ambiguous"),
        ("app", [os.fsdecode(b"\xff")], "UNRESOLVED ambiguous"),
        ("/mnt/stick/app", [], "UNRESOLVED offline"),
    ],
)
def test_by_name_alone_the_index_and_the_inventory_agree(home, workspace, on_disk, expected):
    from ccmemd import config
    from ccmemd.classify import inventory

    for folder in on_disk:
        home.workspace(folder)
    home.store(workspace, cwd=False)
    store = scanned(home, workspace)
    assert f"{store.status} {store.reason} {store.evidence}" == f"{expected} name"
    assert store.path == (None if "UNRESOLVED" in expected else str(home.work / workspace))
    [entry] = inventory.take(config.load())
    assert (entry["status"], entry["path"]) == (store.status, store.path)


@pytest.mark.parametrize("recorded", [False, True])
@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: path.symlink_to("nowhere"), "symlink"),
        (lambda path: path.symlink_to(path.name), "symlink"),
        (lambda path: path.write_text(""), "not-a-directory"),
    ],
)
def test_something_else_in_the_workspaces_place_is_a_doubt(home, make, reason, recorded):
    make(home.work / "app")
    home.store("app", cwd=recorded)
    assert scanned(home, "app")[6:8] == ("UNRESOLVED", reason)


@pytest.mark.parametrize("mode", [0o000, 0o400, 0o100])
@pytest.mark.parametrize("recorded", [False, True])
def test_a_parent_that_cannot_be_read_is_no_deletion(home, recorded, mode):
    home.workspace("locked")
    home.store("locked/app", cwd=recorded)
    (home.work / "locked").chmod(mode)
    home.prefix = [*without_privileges(), *home.prefix]
    verdict = home.verdict("locked/app")
    assert (verdict["status"], verdict["reason"]) == ("UNRESOLVED", "unreadable")


def test_a_path_below_a_folder_the_user_cannot_write_to_is_foreign(home):
    home.workspace("theirs/other")
    home.store("theirs/app")
    (home.work / "theirs").chmod(0o555)
    home.prefix = [*without_privileges(), *home.prefix]
    assert home.verdict("theirs/app")["reason"] == "foreign"


@pytest.mark.parametrize("name", ["team-notes", "C--Users-ada-app", "-" + "x" * 199 + "-0ld4a5h"])
def test_a_name_that_spells_no_path_is_unsupported(home, name):
    (folder := home.root / "projects" / name / "memory").mkdir(parents=True)
    (folder / "a.md").write_text("a")
    assert scan()[name][6:8] == ("UNRESOLVED", "unsupported-name")


@pytest.mark.parametrize(
    ("workspace", "on_disk", "expected"),
    [
        ("my-app", [], "ORPHANED missing"),
        ("client-a/api", [], "ORPHANED missing"),
        (LONG, [], "ORPHANED missing"),
        (LONG, [LONG], "EXISTING present"),
        ("api-server", ["api-server", "api"], "EXISTING present"),
        ("甲乙", ["甲乙", "丙丁"], "EXISTING present"),
        ("spec-rl", ["spec/rl"], "UNRESOLVED collision"),
        ("/workspace-of-a-container", [], "UNRESOLVED foreign"),
        ("/Users/ada/app", [], "UNRESOLVED foreign"),
        ("/mnt/usb/app", [], "UNRESOLVED offline"),
        ("bare/app", ["bare"], "UNRESOLVED offline"),
        ("bare/deep/app", ["bare"], "UNRESOLVED offline"),
    ],
)
def test_a_recorded_path_decides(home, workspace, on_disk, expected):
    for folder in on_disk:
        home.workspace(folder)
    home.store(workspace)
    assert outcome(home, workspace) == f"{expected} recorded"


def test_the_prompt_history_alone_is_evidence(home):
    home.store("my_lib.v2", cwd=False)
    home.prompt_history("my_lib.v2")
    assert outcome(home, "my_lib.v2") == "ORPHANED missing recorded"
    assert scanned(home, "my_lib.v2").path == str(home.work / "my_lib.v2")


def test_a_session_in_a_subfolder_is_evidence_for_the_repositorys_store(home):
    home.store("mono-repo", cwd=False)
    home.transcript("mono-repo/pkg/api")
    assert outcome(home, "mono-repo") == "ORPHANED missing recorded"


def test_two_live_workspaces_with_one_name_collide(home):
    for name in ("甲乙", "丙丁"):
        home.project(name)
    store = scanned(home, "甲乙")
    assert (store.reason, store.path) == ("collision", None)
    assert set(store.candidates) == {str(home.work / "甲乙"), str(home.work / "丙丁")}


def test_a_workspace_that_became_a_link_says_where_it_leads(home):
    home.store("old-name")
    (home.work / "old-name").symlink_to(home.workspace("new"))
    store = scanned(home, "old-name")
    assert (store.reason, store.moved_to) == ("symlink", str(home.work / "new"))


def test_a_composed_record_finds_the_decomposed_folder(home):
    on_disk = home.workspace(unicodedata.normalize("NFD", "café"))
    home.store("café")
    store = scanned(home, "café")
    assert (store.status, store.path) == ("EXISTING", str(on_disk))


def test_a_name_that_no_session_spells_was_chosen_by_a_host(home):
    home.workspace("real")
    home.store("gone", cwd=False)
    home.transcript("gone", cwd="real")
    assert outcome(home, "gone") == "UNRESOLVED unsupported-name name"


def test_a_shared_root_makes_an_unseen_workspace_foreign(home):
    home.configure('shared_roots = ["~/.claude"]')
    home.store("theirs")
    ours, _ = home.project("ours")
    scan()
    ours.rmdir()
    assert outcome(home, "theirs") == "UNRESOLVED foreign recorded"
    assert outcome(home, "ours") == "ORPHANED missing witnessed"


def test_a_workspace_seen_only_by_another_machine_is_foreign(home, monkeypatch):
    workspace, _ = home.project("app")
    with monkeypatch.context() as patch:
        patch.setattr(system, "machine_id", lambda: "another machine")
        scan()
    workspace.rmdir()
    assert outcome(home, "app") == "UNRESOLVED foreign witnessed"


def test_a_witness_outlives_every_record(home):
    workspace = home.workspace("my-app")
    home.store("my-app", cwd=False)
    scan()
    workspace.rmdir()
    assert outcome(home, "my-app") == "ORPHANED missing witnessed"


def test_a_rename_that_keeps_the_stores_name_is_followed(home):
    workspace, _ = home.project("my_app")
    scan()
    workspace.rename(home.work / "my-app")
    for _ in range(2):
        store = scanned(home, "my_app")
        assert (store.status, store.path) == ("EXISTING", str(home.work / "my-app"))


def test_a_workspace_deleted_and_cloned_again_exists(home):
    workspace, _ = home.project("my-app")
    scan()
    shutil.rmtree(workspace)
    workspace.mkdir()
    assert outcome(home, "my-app") == "EXISTING present witnessed"


def test_an_empty_memory_folder_is_no_store(home):
    home.folder_of("app").mkdir(parents=True)
    assert scan() == {}
