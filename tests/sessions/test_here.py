"""What `--here` takes in, and what a dry run knows without a scan."""

import json
import signal

import pytest

from ccmemd.index.database import Index
from tests.support.daemon import Daemon
from tests.support.home import snapshot
from tests.support.stores import git
from tests.titan.test_sync import Bench

from .past import DECISION, append, claude, codex, rollout
from .test_keeping import expire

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


def with_worktree(home, name, worktree):
    git(repository := home.workspace(name), "init")
    git(repository, "commit", "--allow-empty", "-m", "First")
    git(repository, "worktree", "add", home.work / worktree)
    return repository


def recalled_here(home, folder):
    return sorted(one["session"] for one in home.json("recall", "postgres", "--here", cwd=folder))


def test_the_sessions_of_a_removed_worktree_that_a_scan_saw_are_here(home):
    shop = with_worktree(home, "shop", "hotfix")
    blog = with_worktree(home, "blog", "redesign")
    for project in ("hotfix", "hotfix/api", "redesign", "never-a-worktree"):
        claude(home, project.replace("/", "-"), f"{DECISION} {project}", project=project)
    home.run("scan")
    git(shop, "worktree", "remove", "../hotfix")
    git(blog, "worktree", "remove", "../redesign")
    assert recalled_here(home, shop) == here(home, shop) == ["hotfix", "hotfix-api"]
    git(home.workspace("hotfix"), "init")
    assert here(home, shop) == []


def test_a_worktree_that_no_scan_saw_is_known_by_its_place_or_its_remote(home):
    shop = with_worktree(home, "shop", "other")
    git(shop, "remote", "add", "origin", "git@example.org:acme/shop.git")
    for project in ("shop-worktrees/vat", "shop/.claude/worktrees/tax", "blog-worktrees/theme"):
        claude(home, project.rpartition("/")[2], f"{DECISION} {project}", project=project)
    for name in ("shop", "blog"):
        remote = {"repository_url": f"https://example.org/acme/{name}"}
        header = {"id": f"{name}-thread", "cwd": f"{home.work}/gone/{name}", "git": remote}
        append(rollout(home, f"{name}-thread"), {"type": "session_meta", "payload": header})
        codex(home, f"{name}-thread", f"{DECISION} {name}", project=f"gone/{name}")
    for folder in (shop, home.work / "other"):
        assert recalled_here(home, folder) == ["shop-thread", "tax", "vat"]


def test_the_real_clients_session_names_its_project_after_its_worktree_and_transcript_went(
    home, client, ccmemd
):
    home.configure('[sessions]\nkeep = "90d"')
    shop = with_worktree(home, "shop", "hotfix")
    blog = with_worktree(home, "blog", "redesign")
    client.run(home.work / "hotfix", DECISION)
    git(shop, "worktree", "remove", "../hotfix")
    [file] = home.root.glob("projects/*/*.jsonl")
    assert recalled_here(home, shop) == [file.stem] and recalled_here(home, blog) == []
    expire(ccmemd, file)
    assert recalled_here(home, shop) == [file.stem]
    ccmemd("restore", "--session", file.stem, "--yes")
    assert recalled_here(home, shop) == [file.stem]
