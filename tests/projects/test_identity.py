"""Whether two workspaces are the same project."""

import pytest

from ccmemd.projects.identity import Identity, compare, git_disagrees

ACME, ALIAS = "github.com/acme/website", "github-work/acme/website"
GLOBEX = "github.com/globex/website"


def at(below_home, remote=None, commit=None, **others):
    return Identity(f"/home/ada/{below_home}", below_home, remote, commit, **others)


CASES = {
    "one remote": (at("a", ACME), at("b", ACME), "same", False),
    "one remote in another case": (
        at("a", ACME),
        at("b", "github.com/Acme/Website"),
        "same",
        False,
    ),
    "one remote and a rewritten history": (at("a", ACME, "1"), at("b", ACME, "2"), "same", False),
    "an SSH alias": (at("a", ACME, "1"), at("b", ALIAS, "1"), "same", False),
    "another host and no commit": (at("a", ACME, "1"), at("a", ALIAS), "doubtful", False),
    "another host and history": (at("a", ACME, "1"), at("a", ALIAS, "2"), "different", True),
    "a starter commit": (at("a", ACME, "1"), at("a", GLOBEX, "1"), "doubtful", True),
    "another repository in its place": (
        at("a", ACME, "1"),
        at("a", GLOBEX, "2"),
        "different",
        True,
    ),
    "no remote and one name": (at("x/a", ACME, "1"), at("y/a", None, "1"), "same", False),
    "no remote and two names": (at("a", None, "1"), at("b", None, "1"), "doubtful", False),
    "no remote and two histories": (at("a", None, "1"), at("a", None, "2"), "different", True),
    "no git and one place": (at("a"), Identity("/Users/ada/a", "a"), "same", False),
    "no git and one name": (at("x/a"), at("y/a"), "different", False),
    "no git and no known place": (Identity(None, None), Identity(None, None), "different", False),
    "git on one side": (at("a", ACME, "1"), at("a"), "doubtful", False),
    "an empty repository on one side": (at("a", has_git=True), at("a"), "doubtful", False),
    "no commit yet": (at("a", ACME, "1"), at("a", has_git=True), "doubtful", False),
    "two roots": (at("a", ACME, root="/one"), at("a", ACME, root="/two"), "different", False),
}


@pytest.mark.parametrize("case", CASES)
def test_the_answer_is_the_same_in_either_order(case):
    one, other, answer, is_vetoed = CASES[case]
    assert compare(one, other).answer == compare(other, one).answer == answer
    assert git_disagrees(one, other) == git_disagrees(other, one) == is_vetoed
