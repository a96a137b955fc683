"""Reading a workspace's remote and branches as git does."""

import os

import pytest

from ccmemd.claude.repository import branches_of, identify, remote_of
from tests.support.stores import git, repository

SHOP = "example.com/ada/shop"
CONFIGS = {
    "insteadOf": '[url "git@example.com:"]\ninsteadOf = ex:\n[remote "origin"]\nurl = ex:ada/shop',
    "a comment": '[remote "origin"]\n\turl = https://example.com/ada/shop.git ; since May',
    "an include": "[include]\n\tpath = remotes",
    "no origin": '[remote "up"]\nurl = git@example.com:ada/shop\n[remote "a"]\nurl = x:y/z',
    "two addresses": '[remote "origin"]\nurl = git@example.com:ada/shop\nurl = x:y/z',
}


@pytest.mark.parametrize("case", CONFIGS)
def test_the_remote_is_the_one_that_git_would_use(tmp_path, case):
    repository(tmp_path)
    (tmp_path / ".git/remotes").write_text('[remote "origin"]\nurl = git@example.com:ada/shop\n')
    with open(tmp_path / ".git/config", "a") as config:
        config.write(CONFIGS[case])
    assert remote_of(str(tmp_path)) == SHOP


def test_a_folder_inside_a_repository_has_no_identity_of_its_own(tmp_path):
    repository(tmp_path, "git@example.com:ada/shop")
    (tmp_path / "inner/.git").mkdir(parents=True)
    assert identify(str(tmp_path / "inner")) == (None, None)


def test_a_shallow_clone_has_no_first_commit(tmp_path):
    git(repository(tmp_path / "whole"), "commit", "--allow-empty", "-m", "Second")
    git(tmp_path, "clone", "--depth=1", (tmp_path / "whole").as_uri(), "shallow")
    assert identify(str(tmp_path / "shallow"))[1] is None


def test_packed_and_deleted_branches_are_found(tmp_path):
    git(repository(tmp_path), "branch", "-m", "trunk")
    git(tmp_path, "branch", "feat/packed")
    git(tmp_path, "pack-refs", "--all")
    git(tmp_path, "checkout", "-b", "fix/gone")
    git(tmp_path, "checkout", "trunk")
    git(tmp_path, "branch", "-D", "fix/gone")
    assert branches_of(str(tmp_path)) == {"trunk", "feat/packed", "fix/gone"}


def test_no_program_that_a_repository_names_is_run(tmp_path):
    checkout = repository(tmp_path / "shop", "git@example.com:ada/shop")
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    os.chmod(program, 0o755)
    for name in ("core.fsmonitor", "core.pager", "core.sshCommand", "pager.log", "gpg.program"):
        git(checkout, "config", name, program)
    git(checkout, "config", "log.showSignature", "true")
    assert identify(str(checkout))[0] == SHOP and branches_of(str(checkout))
    assert not (tmp_path / "ran").exists()
