"""Branches, partial clones and long histories, and what is kept between looks."""

import shutil
import subprocess
from types import SimpleNamespace

import pytest

from ccmemd.checks.rules import stale_reference
from ccmemd.citations import removals
from ccmemd.claude import repository
from tests.checks.support import indexed, scan, write
from tests.support.stores import git

from .support import commit, git_says, lost, project, stale

pytestmark = pytest.mark.slow
NOTE = "See src/jobs.py and `run_job`."
HAS_IT = {"src/jobs.py": "def run_job(): ...\n", "src/rest.py": "x = 1\n"}
LOSES_IT = {"src/jobs.py": None}
BOTH = ["run_job", "src/jobs.py"]


@pytest.fixture
def git_commands(monkeypatch):
    """The git commands that are run from now on."""
    commands = []
    real_run = subprocess.run

    def run(command, **options):
        if "--no-pager" in command:
            commands.append(command[command.index(repository._SAFE_SETTINGS[-1]) + 1])
        return real_run(command, **options)

    monkeypatch.setattr(subprocess, "run", run)
    return commands


def test_an_old_branch_condemns_nothing_that_the_main_branch_has(home):
    workspace = project(home, NOTE, {"README": ""})
    git(workspace, "branch", "before")
    commit(workspace, HAS_IT)
    git(workspace, "checkout", "-b", "experiment")
    commit(workspace, LOSES_IT)
    assert lost() == BOTH  # it is the newest work
    git(workspace, "checkout", "main")
    commit(workspace, {"more.py": ""})
    for place in ("main", "before", "experiment", "experiment^0"):
        git(workspace, "checkout", place)
        assert lost() == [], place
    git(workspace, "checkout", "main")
    git(workspace, "merge", "experiment", "-m", "Merge")
    assert lost() == BOTH


def test_what_comes_back_is_not_lost_and_a_second_loss_is_another_cause(home):
    workspace = project(home, NOTE, HAS_IT, LOSES_IT)
    first = {one.cause for one in stale()}
    commit(workspace, {"other.py": ""})
    assert {one.cause for one in stale()} == first
    commit(workspace, HAS_IT)
    assert stale() == []
    commit(workspace, LOSES_IT)
    assert lost() == BOTH and first.isdisjoint(one.cause for one in stale())


def cloned(home, *options):
    origin = home.workspace("origin")
    for files in (HAS_IT, LOSES_IT, {"later.py": "y = 1\n"}):
        commit(origin, files)
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(home.work, "clone", *options, f"file://{origin}", "app")
    home.store("app", indexed({"a.md": f"{NOTE} Also src/rest.py."}))
    return home.work / "app"


def test_a_shallow_clone_knows_of_no_loss_until_it_is_deepened(home):
    workspace = cloned(home, "--depth=1")
    assert stale() == []
    git(workspace, "fetch", "--unshallow")
    assert lost() == BOTH


def test_a_partial_clone_knows_its_files_and_fetches_nothing(home):
    workspace = cloned(home, "--filter=blob:none")
    packs = sorted(workspace.glob(".git/objects/pack/*"))
    assert lost() == ["src/jobs.py"]
    assert sorted(workspace.glob(".git/objects/pack/*")) == packs


def test_a_file_outside_a_sparse_checkout_is_not_deleted(home):
    workspace = cloned(home, "--sparse")
    assert not (workspace / "src").exists()
    assert lost() == BOTH


@pytest.mark.parametrize("missing", ["HEAD~1:other.py", "HEAD~1^{tree}"])
def test_the_commits_beyond_a_missing_object_are_still_read(home, missing):
    others = [{"other.py": f"x = {number}"} for number in range(3)]
    workspace = project(home, NOTE, HAS_IT, LOSES_IT, *others)
    name = git_says(workspace, "rev-parse", missing).strip()
    (workspace / ".git/objects" / name[:2] / name[2:]).unlink()
    assert lost() == BOTH


def test_no_name_is_lost_while_a_file_of_head_cannot_be_read(home):
    workspace = project(home, NOTE, HAS_IT, LOSES_IT)
    name = git_says(workspace, "rev-parse", "HEAD:src/rest.py").strip()
    (workspace / ".git/objects" / name[:2] / name[2:]).unlink()
    assert lost() == ["src/jobs.py"]


def test_git_is_asked_again_only_when_the_note_or_head_has_changed(home, git_commands):
    workspace = project(home, NOTE, HAS_IT, LOSES_IT)
    scan()
    assert "show-ref" not in git_commands  # a scan does not look
    assert lost() == BOTH
    git_commands.clear()
    assert lost() == BOTH and git_commands == ["show-ref"]
    write(home.folder_of("app"), {"a.md": f"{NOTE} And `not_there`."})
    assert lost() == BOTH and "ls-tree" in git_commands and "diff-tree" not in git_commands
    commit(workspace, HAS_IT)
    assert lost() == []


def test_kept_results_hold_no_word_of_a_note_and_may_be_damaged_or_deleted(home):
    project(home, f"{NOTE} `private_word`", HAS_IT, LOSES_IT)
    assert lost() == BOTH
    files = list((home.data / "derived/citations").iterdir())
    assert len(files) == 2 and not any("private_word" in file.read_text() for file in files)
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert lost() == BOTH
    shutil.rmtree(home.data / "derived")
    assert lost() == BOTH


def test_a_look_that_runs_out_of_time_says_so_and_the_next_reads_on(home, monkeypatch):
    project(home, NOTE, HAS_IT, LOSES_IT)
    with monkeypatch.context() as patch:
        patch.setattr(stale_reference, "_SECONDS", 0)
        [finding] = stale()
    assert finding.code == "stale-incomplete" and "stopped early" in finding.message
    assert finding.remedy.arguments[0] == "check"
    assert lost() == BOTH


def test_the_diffs_that_a_slow_git_printed_in_time_are_not_wasted(home, monkeypatch):
    workspace = project(home, NOTE, HAS_IT, LOSES_IT, {"a.py": "1"}, {"a.py": "2"})
    now = [0.0]

    def slow_git(checkout, arguments, timeout, fed=""):
        if "-U0" in arguments:
            now[0] += timeout + 0.01
        return repository.run_git(checkout, arguments, 60, fed)

    monkeypatch.setattr(removals, "run_git", slow_git)
    monkeypatch.setattr(removals, "time", SimpleNamespace(monotonic=lambda: now[0]))
    head = git_says(workspace, "rev-parse", "HEAD").strip()
    assert removals.Removals(str(workspace), head, 5, may_keep=False).commits_read == 3


def test_a_history_beyond_the_limit_is_read_from_its_newest_end(home, monkeypatch):
    monkeypatch.setattr(removals, "MOST_COMMITS", 1)
    project(home, f"{NOTE} src/rest.py", HAS_IT, {"src/rest.py": None}, LOSES_IT)
    assert lost() == [*BOTH, "stopped"]


def test_a_repository_without_a_commit_is_judged_as_a_plain_folder(home):
    workspace = project(home, NOTE)
    git(workspace, "init")
    assert [one.message for one in stale()] == ["It cites src/jobs.py, which is not there."]
