"""Which stores and sessions `exclude` covers, as folders are spelled, linked and moved."""

import json
import shutil
import time
from unittest import mock

import pytest

from ccmemd.index.read import Reader
from ccmemd.projects.exclusion import Exclusion
from tests.checks.support import write
from tests.sessions import past
from tests.support.daemon import Daemon
from tests.support.stores import git, repository

from .marked import PRIVATE, PUBLIC, exclude, excluded, holders, notes

pytestmark = pytest.mark.slow


def has_session(home, *folders, at=None):
    with Reader() as reader:
        paths = [str(home.work / folder) for folder in folders]
        return Exclusion(reader).has_session(paths, at=at or time.time())


def assert_no_copy(home):
    assert holders(PRIVATE, home.data) == []


def messages(home, kind):
    return [one["message"] for one in home.json("status")["concerns"] if one["kind"] == kind]


@pytest.mark.parametrize(
    "spelling", ["~/w/acme", "~/w/acme/", "~/w//acme/.", "~/w/ACME", "~/w/other/../acme", "~/link"]
)
def test_a_folder_is_known_however_it_is_typed(home, spelling):
    for name in ("acme", "acme/deep/web"):
        home.project(name, notes(PRIVATE))
    home.project("acme-two", notes(PUBLIC))
    (home.path / "link").symlink_to(home.work / "acme")
    exclude(home, spelling)
    assert excluded(home) == ["acme", "acme/deep/web"]
    assert home.verdict("acme")["status"] == "EXISTING" and home.verdict("acme")["note_count"] == 5
    assert_no_copy(home)
    assert holders(PUBLIC, home.data) and messages(home, "exclude-misses") == []


def test_two_folders_that_differ_in_case_are_two_folders(home):
    home.project("acme", notes(PRIVATE))
    home.project("Acme", notes(PUBLIC))
    exclude(home, "acme")
    assert excluded(home) == ["acme"]


@pytest.mark.parametrize(
    ("value", "complaint"),
    [('"~/w/acme"', "must be a list"), ('["acme"]', "must begin with"), ('["~/w/*"]', "a pattern")],
)
def test_a_value_that_would_exclude_nothing_is_refused_and_nothing_is_copied(
    home, value, complaint
):
    home.project("acme", notes(PRIVATE))
    home.configure(f"exclude = {value}")
    assert complaint in " ".join(home.run("scan", code=1).stderr.split())
    assert_no_copy(home)


def test_every_kind_of_store_of_the_project_is_covered(home):
    workspace, store = home.project("acme", notes(PRIVATE))
    write(workspace / ".claude/agent-memory/reviewer", notes(PRIVATE))
    write(store / "team", notes(PRIVATE))
    write(store.parent / "3f2a/session-memory", {"summary.md": PRIVATE})
    custom, _ = home.project("acme/custom", {})
    write(home.path / "elsewhere", notes(PRIVATE))
    settings = json.dumps({"autoMemoryDirectory": str(home.path / "elsewhere")})
    write(custom / ".claude", {"settings.json": settings})
    write(home.root / "agent-memory/helper", notes(PUBLIC))
    exclude(home, "acme")
    stores = home.json("status")["stores"]
    assert {one["kind"]: bool(one["excluded_by"]) for one in stores} == {
        **dict.fromkeys(["project", "team", "session", "custom", "agent-project"], True),
        "agent-user": False,
    }
    assert_no_copy(home)


def test_a_store_whose_path_is_unknown_goes_by_its_name(home):
    home.store("acme/gone", notes(PRIVATE), cwd=False)
    home.workspace("acme-two")
    home.store("acme-two", notes(PUBLIC), cwd=False)
    exclude(home, "acme")
    assert len(excluded(home)) == 1 and holders(PUBLIC, home.data)
    assert_no_copy(home)


def test_a_store_that_an_excluded_folder_shares_is_excluded(home):
    home.project("acme/web", notes(PRIVATE))
    home.project("acme-web", {})
    home.project("linked", {})
    home.folder_of("linked").symlink_to(home.folder_of("acme/web"))
    exclude(home, "acme")
    assert len(excluded(home)) == 2
    assert_no_copy(home)


def test_a_project_that_the_folder_links_to_is_excluded(home):
    project, _ = home.project("disk/web", notes(PRIVATE))
    home.project("shop", notes(PUBLIC))
    (home.workspace("acme") / "web").symlink_to(project)
    (home.work / "acme/up").symlink_to(home.work)
    exclude(home, "acme")
    assert excluded(home) == ["disk/web"]


def test_a_worktree_elsewhere_is_excluded_also_once_it_is_deleted(home):
    main = repository(home.work / "acme/web")
    git(main, "worktree", "add", home.work / "fix")
    home.transcript("fix")
    exclude(home, "acme")
    home.run("scan")
    began_at = time.time()
    assert has_session(home, "fix/src")
    git(main, "worktree", "remove", home.work / "fix")
    home.run("scan")
    home.project("fix", notes(PUBLIC))
    assert excluded(home) == []
    assert has_session(home, "fix/src", at=began_at) and not has_session(home, "fix")


def test_a_session_that_began_above_is_excluded_once_it_goes_in(home):
    home.project("acme", notes(PRIVATE))
    exclude(home, "acme")
    home.run("scan")
    assert not has_session(home, ".", "shop")
    assert has_session(home, ".", "acme/src")
    assert has_session(home, ".", home.folder_of("acme") / "n1.md")


@pytest.mark.parametrize("moved", ["acme/web", "acme"])
@pytest.mark.parametrize("has_notes", [True, False])
def test_a_project_that_moves_out_unseen_stays_excluded(home, moved, has_notes):
    home.project("acme/web", notes(PRIVATE) if has_notes else {})
    exclude(home, "acme")
    home.run("scan")
    (home.work / moved).rename(home.workspace("far/away") / "out")
    place = "far/away/out" + "acme/web".removeprefix(moved)
    home.store(place, notes(PRIVATE))
    assert has_session(home, f"{place}/src")
    assert place in excluded(home)
    assert_no_copy(home)


def test_it_stays_excluded_through_relinks_and_after_its_old_store_is_gone(home):
    workspace, store = home.project("acme/web", notes(PRIVATE))
    exclude(home, "acme")
    home.run("scan")
    for name in ("second", "third"):
        workspace = workspace.rename(home.work / name)
        home.run("relink", "--all", "--yes")
    shutil.rmtree(store.parent)
    assert (home.folder_of("third") / "n1.md").read_text() == notes(PRIVATE)["n1.md"]
    assert excluded(home) == ["second", "third"]
    assert "Excluded as ~/w/acme/web" in " ".join(home.run("show", "third").stdout.split())
    assert_no_copy(home)


def test_a_relink_to_a_clone_excludes_the_clone_until_it_is_undone(home):
    workspace, _ = home.project("acme/web", notes(PRIVATE))
    clone, _ = home.project("clone", {"own.md": PUBLIC})
    exclude(home, "acme")
    home.run("scan")
    workspace.rmdir()
    assert "is then excluded too" in home.run("relink", workspace, "--to", clone, "--yes").stdout
    assert excluded(home) == ["acme/web", "clone"] and home.json("search", PUBLIC) == []
    home.run("undo", "--yes")
    assert excluded(home) == ["acme/web"] and home.json("search", PUBLIC)
    assert_no_copy(home)


@pytest.mark.parametrize("is_relinked", [False, True])
def test_a_project_that_moves_in_is_hidden_at_its_old_path_too(home, is_relinked):
    workspace, _ = home.project("web", notes(PRIVATE))
    exclude(home, home.workspace("acme"))
    assert home.json("search", PRIVATE)
    workspace.rename(home.work / "acme/web")
    if is_relinked:
        home.run("relink", "--all", "--yes")
    assert home.json("search", PRIVATE, "--deleted") == [] and has_session(home, "web")
    assert messages(home, "excluded-copies")
    home.run("forget", "--excluded", "--yes")
    assert_no_copy(home)


def test_a_newcomer_at_the_old_path_is_let_in_by_the_relink(home):
    workspace, store = home.project("web", notes(PRIVATE))
    exclude(home, home.workspace("acme"))
    began_at = time.time()
    home.run("scan")
    workspace.rename(home.work / "acme/web")
    workspace.mkdir()
    assert excluded(home) == ["web"]
    home.run("relink", "--all", "--yes")
    write(store, notes(PUBLIC))
    assert excluded(home) == ["acme/web"] and home.json("search", PUBLIC)
    assert home.json("search", PRIVATE, "--deleted") == []
    assert has_session(home, "web", at=began_at) and not has_session(home, "web")
    home.run("forget", "--excluded", "--yes")
    assert_no_copy(home)
    assert home.json("search", PUBLIC)


def test_a_note_that_both_projects_wrote_to_keeps_the_old_store_excluded(home):
    home.project("web", {"MEMORY.md": f"Always ask {PRIVATE}.\n"})
    exclude(home, "web/../acme")
    home.workspace("acme")
    home.run("scan")
    (home.work / "web").rename(home.work / "acme/web")
    home.run("forget", "--excluded", "--yes")
    home.workspace("web")
    home.run("scan")
    write(home.folder_of("web"), {"MEMORY.md": f"Always ask {PRIVATE}.\nAnd {PUBLIC}.\n"})
    home.run("relink", "--all", "--yes")
    home.run("scan")
    assert holders(PRIVATE, home.root / "projects")
    assert_no_copy(home)


def test_status_says_where_the_config_misses_its_aim(home):
    home.project("mono", notes(PUBLIC))
    repository(home.work / "mono")
    exclude(home, "acmee", home.workspace("mono/client"))
    typo, subfolder = messages(home, "exclude-misses")
    assert "~/w/acmee, where no folder or project is" in typo
    assert "the repository ~/w/mono, which is not" in subfolder

    write(home.path / "shared", notes(PUBLIC))
    write(home.root, {"settings.json": json.dumps({"autoMemoryDirectory": "~/shared"})})
    exclude(home, "mono")
    [shared] = messages(home, "exclude-misses")
    assert "Every project writes its notes to ~/shared" in shared
    exclude(home, "mono", "~/shared")
    assert messages(home, "exclude-misses") == []


@pytest.mark.parametrize("daemon_has", [None, "the same config", "the other config"])
def test_a_shell_with_another_config_file_lifts_no_exclusion(home, daemon_has):
    home.project("acme", notes(PRIVATE))
    past.claude(home, "a", f"The fact is {PRIVATE}", project="acme")
    other = {"XDG_CONFIG_HOME": str(home.path / "other-config")}
    exclude(home, "acme")
    home.run("scan")
    if daemon_has:
        with mock.patch.dict(home.env, other if "other" in daemon_has else {}):
            Daemon(home)
    for command in (["scan"], ["search", "fact"], ["recall", "fact"], ["sessions"]):
        assert PRIVATE not in home.run(*command, env=other, code=None).stdout
    assert holders(PRIVATE, home.data) == []

    exclude(home)
    home.run("scan")
    assert PRIVATE in home.run("search", "fact", env=other).stdout


def test_a_config_that_was_moved_can_lift_its_exclusion(home):
    home.project("acme", notes(PRIVATE))
    exclude(home, "acme")
    home.run("scan")
    (home.path / ".config").rename(home.path / "settings")
    home.env["XDG_CONFIG_HOME"] = str(home.path / "settings")
    assert excluded(home) == ["acme"]
    (home.path / "settings/ccmemd/config.toml").write_text("")
    assert excluded(home) == []
