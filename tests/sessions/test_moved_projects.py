"""A session belongs to the folder that it ran in, whichever folder has that path now."""

import shutil
from datetime import UTC, datetime

import pytest

from tests.agents.test_server import Server
from tests.support.stores import repository
from tests.titan.test_sync import Bench

from .past import DECISION, claude, codex, user
from .test_here import here, recalled_here
from .test_keeping import expire

pytestmark = pytest.mark.slow


def session_now(home, name, project):
    said = user(f"{DECISION} {name}", timestamp=datetime.now(UTC).isoformat())
    return claude(home, name, said, project=project)


def project(home, name):
    """A repository with a note and no transcript."""
    home.store(name, cwd=False)
    return repository(home.work / name)


def newcomer(home, name):
    folder = home.workspace(name)
    (folder / "new.txt").write_text("Another project.")
    home.run("scan")
    return folder


@pytest.mark.parametrize("relinks", ["none", "before", "after", "both"])
def test_sessions_stay_with_their_project_when_another_takes_its_path(home, relinks):
    app = project(home, "app")
    session_now(home, "early", "app")
    codex(home, "thread", f"{DECISION} thread", project="app/api")
    home.run("scan")
    moved = app.rename(home.work / "shop")
    if relinks in ("before", "both"):
        home.run("relink", app, "--yes")
    newcomer(home, "app")
    session_now(home, "late", "app")
    if relinks in ("after", "both"):
        home.run("relink", app, "--yes")
    assert here(home, moved) == recalled_here(home, moved) == ["early", "thread"]
    assert here(home, app) == recalled_here(home, app) == ["late"]
    assert home.run("recall", "early").stdout.startswith("# Claude Code in `~/w/shop`")
    assert "~/w/shop/api" in home.run("sessions", "--agent", "codex").stdout


def test_sessions_stay_with_their_project_after_its_old_store_was_cleaned_up(home):
    app = project(home, "app")
    session_now(home, "early", "app")
    home.run("scan")
    moved = app.rename(home.work / "shop")
    home.run("relink", app, "--with-sessions", "--yes")
    shutil.rmtree(home.folder_of("app"))
    home.run("scan")
    newcomer(home, "app")
    home.store("app", {"walrus.md": "Walruses."}, cwd=False)
    session_now(home, "late", "app")
    home.run("scan")
    assert (here(home, moved), here(home, app)) == (["early"], ["late"])


def test_two_projects_that_swap_paths_keep_their_sessions_through_a_further_move(home):
    for name in ("one", "two"):
        project(home, name)
        session_now(home, f"of-{name}", name)
    home.run("scan")
    (home.work / "one").rename(home.work / "spare")
    (home.work / "two").rename(home.work / "one")
    (home.work / "spare").rename(home.work / "two")
    home.run("relink", "--all", "--yes")
    assert (here(home, home.work / "two"), here(home, home.work / "one")) == (
        ["of-one"],
        ["of-two"],
    )
    third = (home.work / "two").rename(home.work / "three")
    home.run("relink", "--all", "--yes")
    assert (here(home, third), here(home, home.work / "one")) == (["of-one"], ["of-two"])


def test_a_project_that_moves_back_has_the_sessions_of_both_paths(home):
    app = project(home, "app")
    session_now(home, "first", "app")
    home.run("scan")
    away = app.rename(home.work / "away")
    home.run("relink", app, "--yes")
    session_now(home, "second", "away")
    away.rename(app)
    home.run("relink", away, "--yes")
    assert here(home, app) == ["first", "second"]


def test_an_expired_session_is_restored_to_its_project_and_not_to_the_newcomer(home, ccmemd):
    home.configure('[sessions]\nkeep = "90d"')
    app = project(home, "app")
    expire(ccmemd, claude(home, "early", DECISION, project="app"))
    app.rename(home.work / "shop")
    home.run("relink", app, "--yes")
    newcomer(home, "app")
    assert "To resume it in ~/w/shop:" in ccmemd("restore", "--session", "early", "--yes").text
    assert home.folder_of("shop").with_name("early.jsonl").exists()


@pytest.fixture
def deleted(home):
    """The path of a deleted project, which had sessions in a subfolder and in worktrees too."""
    home.store("app", cwd=False)
    app = repository(home.work / "app", "git@example.com:ada/app.git")
    session_now(home, "early", "app")
    session_now(home, "branch", "app-worktrees/fix")
    codex(home, "thread", f"{DECISION} thread", project="app/api")
    home.run("scan")
    shutil.rmtree(app)
    shutil.rmtree(home.work / "app-worktrees", ignore_errors=True)
    return app


@pytest.mark.parametrize("sets_notes_aside", [False, True])
def test_a_deleted_projects_sessions_are_not_the_newcomers(home, deleted, sets_notes_aside):
    app = repository(home.workspace("app"), "git@example.com:ada/other.git")
    home.run("scan")
    session_now(home, "late", "app")
    if sets_notes_aside:
        home.run("relink", app, "--yes")
        home.store("app", {"walrus.md": "Walruses."}, cwd=False)
        home.run("scan")
    assert here(home, app) == recalled_here(home, app) == ["late"]
    everything = ["branch", "early", "late", "thread"]
    assert sorted(one["session"] for one in home.json("recall", "postgres")) == everything
    assert here(home, home.work) == everything


def test_neither_sync_nor_an_agent_gets_a_deleted_projects_sessions(home, deleted):
    app = repository(home.workspace("app"), "git@example.com:ada/other.git")
    home.run("scan")
    session_now(home, "late", "app")
    Bench(home)
    assert "~/w/app, 1 session " in home.run("sync", "--here", "--dry-run", cwd=app).stdout
    server = Server(home, "app")
    answer = server.call("recall", question="postgres")
    assert f"{DECISION} late" in answer and f"{DECISION} early" not in answer
    assert f"{DECISION} early" in server.call("recall", question="early", all_projects=True)


def test_a_project_that_moves_to_a_deleted_ones_path_has_only_its_own_sessions(home, deleted):
    home.store("shop", cwd=False)
    shop = repository(home.work / "shop", "git@example.com:ada/shop.git")
    session_now(home, "own", "shop")
    home.run("scan")
    app = shop.rename(deleted)
    home.run("relink", "--all", "--yes")
    assert here(home, app) == ["own"]


@pytest.mark.parametrize("remote", ["app", "renamed"])
def test_a_new_clone_or_the_users_word_keeps_the_sessions(home, deleted, remote):
    app = repository(home.workspace("app"), f"git@example.com:ada/{remote}.git")
    home.run("scan")
    if remote == "renamed":
        home.run("resolve", app, "--at", app)
    assert here(home, app) == recalled_here(home, app) == ["branch", "early", "thread"]
