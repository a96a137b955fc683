"""What `--here` takes in, and what a dry run knows without a scan."""

import json
import signal

import pytest

from ccmemd.index.database import Index
from tests.support.daemon import Daemon
from tests.support.home import snapshot
from tests.support.stores import git
from tests.titan.test_sync import Bench

from .past import DECISION, claude

pytestmark = pytest.mark.slow


def here(home, folder, **env):
    listed = home.json("sessions", "--here", cwd=folder, env=env)["sessions"]
    return sorted(session["id"] for session in listed)


@pytest.mark.parametrize("folder", ["shop", "shop/api", "hotfix", "hotfix/api"])
def test_sessions_of_every_worktree_are_here(home, folder):
    git(shop := home.workspace("shop"), "init")
    git(shop, "commit", "--allow-empty", "-m", "First")
    git(shop, "worktree", "add", "../hotfix")
    (home.work / folder).mkdir(exist_ok=True)
    for project in ("shop", "hotfix", "hotfix/api", "blog"):
        claude(home, project.replace("/", "-"), DECISION, project=project)
    assert here(home, home.work / folder) == ["hotfix", "hotfix-api", "shop"]


@pytest.mark.parametrize("is_repository", [False, True])
def test_sessions_in_or_above_the_home_folder_are_not_here(home, is_repository):
    if is_repository:
        git(home.path, "init")
    folders = {"home": home.path, "top": home.path.parent, "blog": "blog", "shop": "shop"}
    for name, folder in folders.items():
        claude(home, name, DECISION, project=folder)
    assert here(home, home.workspace("shop")) == ["shop"]
    assert here(home, home.path) == ["blog", "home", "shop"]


def test_a_folder_is_also_here_as_the_shell_spells_it(home):
    (link := home.work / "link").symlink_to(home.workspace("shop"))
    claude(home, "linked", DECISION, project="link")
    assert here(home, link, PWD=str(link)) == ["linked"]


def test_the_users_own_memory_folder_is_here_for_recall_and_sync(home):
    bench = Bench(home)
    (folder := home.path / "memories").mkdir()
    (folder / "MEMORY.md").write_text("Otters deploy on Fridays.")
    home.root.mkdir()
    (home.root / "settings.json").write_text(json.dumps({"autoMemoryDirectory": str(folder)}))
    assert "Otters deploy" in bench.run("--dry-run").stdout
    assert "Otters deploy" in home.run("recall", "otters", "--here", cwd=bench.shop).stdout


@pytest.mark.parametrize("before", ["nothing", "scan", "daemon"])
def test_a_dry_run_shows_a_store_that_no_scan_has_seen(home, before):
    bench = Bench(home)
    home.store("shop")
    if before == "scan":
        home.run("scan")
    elif before == "daemon":
        daemon = Daemon(home).process
        with Index() as index, index.locked():  # so that it is stopped between two writes
            daemon.send_signal(signal.SIGSTOP)
    (reviewer := home.root / "agent-memory/reviewer").mkdir(parents=True)
    (reviewer / "MEMORY.md").write_text("Reviews begin with the tests.")
    untouched = snapshot(home.path)
    try:
        planned = bench.json("--all", "--dry-run")["clusters"]
        assert snapshot(home.path) == untouched
    finally:
        if before == "daemon":
            daemon.send_signal(signal.SIGCONT)
    assert "Reviews begin" in str(planned)
    assert bench.json("--all", "--yes")["clusters"] == planned
