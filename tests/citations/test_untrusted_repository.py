"""A repository's config and attributes make git run nothing, and no credentials are read."""

import os
import subprocess

import pytest

from ccmemd.citations.tracked_files import FILES_THAT_DEFINE, files_that_define_among
from ccmemd.claude import repository
from tests.support.stores import git

from .support import commit, git_says, lost, project, stale

pytestmark = pytest.mark.slow
NOTE = "See jobs.py, `run_job`, and rest.py."
BEFORE = {"jobs.py": "def run_job(): ...\n", "rest.py": "x = 1\n", "kept.py": "y = 1\n"}
AFTER = {"jobs.py": None, "kept.py": "y = 2\n"}
ALL = ["jobs.py", "rest.py", "run_job"]

# Each setting, and a plain git command that it makes run the program.
TRAPS = {
    "core.fsmonitor": "status",
    "diff.trap.textconv": "log -p",
    "diff.trap.command": "diff HEAD~1 HEAD",
    "diff.external": "diff HEAD~1 HEAD",
    "filter.trap.clean": "hash-object kept.py",
    "filter.trap.smudge": "cat-file --filters HEAD:kept.py",
    "filter.trap.process": "hash-object kept.py",
    "gpg.program": "log -1",
}


@pytest.fixture
def trap(home):
    """A program that leaves a mark, and that mark."""
    program = home.path / "trap"
    mark = home.path / "sprung"
    program.write_text(f"#!/bin/sh\ntouch {mark}\n")
    program.chmod(0o755)
    return program, mark


def ask_everything(workspace):
    """Every question that the product asks of git. Returns what is lost."""
    (workspace / "rest.py").unlink()
    os.utime(workspace / "kept.py", (1, 1))
    repository.identify(str(workspace))
    repository.branches_of(str(workspace))
    return lost()


def sign_head(workspace):
    head, _, message = git_says(workspace, "cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----"
    text = f"{head}\n{signature}\n\n{message}"
    signed = git_says(workspace, "hash-object", "-w", "-tcommit", "--stdin", fed=text)
    git(workspace, "reset", "--soft", signed.strip())


@pytest.mark.parametrize("setting", TRAPS)
def test_no_setting_runs_a_program(home, trap, setting):
    program, mark = trap
    workspace = project(home, NOTE, BEFORE | {".gitattributes": "* diff=trap filter=trap"}, AFTER)
    sign_head(workspace)
    git(workspace, "config", "log.showSignature", "true")
    git(workspace, "config", setting, str(program))
    assert ask_everything(workspace) == ALL
    assert not mark.exists()
    subprocess.run(["git", "-C", workspace, *TRAPS[setting].split()], capture_output=True)
    assert mark.exists(), "the trap is no trap"


def test_no_hook_pager_or_alias_runs(home, trap):
    program, mark = trap
    workspace = project(home, NOTE, BEFORE, AFTER)
    (workspace / ".git/hooks").mkdir(exist_ok=True)
    for hook in ("post-index-change", "reference-transaction", "pre-auto-gc", "post-checkout"):
        (workspace / ".git/hooks" / hook).symlink_to(program)
    git(workspace, "config", "core.pager", str(program))
    for command in ("log", "diff-tree", "rev-list", "ls-files", "show-ref", "cat-file"):
        git(workspace, "config", f"pager.{command}", str(program))
        git(workspace, "config", f"alias.{command}", f"!{program}")
    assert ask_everything(workspace) == ALL
    assert not mark.exists()
    git(workspace, "add", "-A")
    assert mark.exists(), "the trap is no trap"


def test_a_missing_object_is_not_fetched_through_the_repository_s_own_program(home, trap):
    program, mark = trap
    workspace = project(home, NOTE, BEFORE, AFTER)
    blob = git_says(workspace, "rev-parse", "HEAD~1:jobs.py").strip()
    (workspace / ".git/objects" / blob[:2] / blob[2:]).unlink()
    git(workspace, "remote", "add", "origin", str(home.workspace("origin")))
    git(workspace, "config", "remote.origin.promisor", "true")
    git(workspace, "config", "remote.origin.uploadpack", str(program))
    git(workspace, "config", "protocol.allow", "always")
    assert ask_everything(workspace) == ["jobs.py", "rest.py"]
    assert not mark.exists()
    subprocess.run(["git", "-C", workspace, "cat-file", "blob", blob], capture_output=True)
    assert mark.exists(), "the trap is no trap"


def test_neither_a_replace_ref_nor_an_attribute_changes_the_history(home):
    workspace = project(home, NOTE, BEFORE | {".gitattributes": "* binary"}, AFTER)
    git(workspace, "replace", "HEAD", "HEAD~1")
    git(workspace, "config", "core.useReplaceRefs", "true")
    git(workspace, "config", "core.worktree", str(home.workspace("elsewhere")))
    assert ask_everything(workspace) == ALL


def test_git_opens_no_credentials_for_a_diff_a_search_or_a_renaming(home):
    """Their objects are pipes here, so a git that opened one would wait until it is stopped."""
    names = [".env", "api/.env.local", ".env.js", "prod.env", "credentials.json", "secrets.py"]
    names += ["auth.json", "tls/server.key", "id_rsa", ".npmrc", "k8s/db-secret.yaml"]
    names += ["secrets/db.yaml", ".envs/prod.toml", ".docker/config.json"]
    secrets = {name: f"OLD_KEY = 'run_job in {name}'\n" for name in names}
    workspace = project(home, f"{NOTE} OLD_KEY plan.md", BEFORE | secrets)
    changed = {f"new/{name}": f"{text}more\n" for name, text in secrets.items()}
    commit(workspace, {"plan.md": "Plan"})
    commit(workspace, {"plan.md": None} | dict.fromkeys(secrets) | changed)
    commit(workspace, AFTER)
    places = [f"HEAD~2:{name}" for name in secrets] + [f"HEAD:{name}" for name in changed]
    for blob in git_says(workspace, "rev-parse", *places).split():
        file = workspace / ".git/objects" / blob[:2] / blob[2:]
        file.unlink()
        os.mkfifo(file)
    assert [one.code for one in stale()] == ["stale-name", *2 * ["stale-reference"]]


def test_git_is_given_only_the_pathspecs_that_can_match():
    assert files_that_define_among("README.txt\0") == [":(icase)*.py"]
    chosen = files_that_define_among("API/Secrets.GO\0")
    assert {":(icase)*.go", ":(exclude,icase,glob)**/secrets.*"} <= set(chosen)
    assert not any(set(pathspec) & set("?[\\") for pathspec in FILES_THAT_DEFINE)
