"""Every way out of the machine stops the same notes."""

import zipfile

import pytest

from .conftest import SECRET, git

pytestmark = pytest.mark.slow

PASSWORD = "Tq7#vLm2" + "-Rz9"
STOPPED = {
    "colon.md": f"Password for the staging dashboard: {PASSWORD}\n",
    "sentence.md": f"The password for the NAS is {PASSWORD}\n",
    f"named-{SECRET}.md": "Nothing here.\n",
    "wide.md": f"Use {SECRET}\n".encode("utf-16"),
    "unmarked.md": f"Use {SECRET}\n".encode("utf-16-be"),
    "wider.md": f"Use {SECRET}\n".encode("utf-32"),
    "unreadable.md": "密码：Tr0ub4dor\n".encode("utf-16"),
}
FREE = {"vault.md": "The password is in the team vault, and this stray \0 hides nothing.\n"}


@pytest.fixture
def ada(machine):
    ada = machine("ada")
    ada.home.project("app", STOPPED | FREE)
    return ada


def test_the_mirror_holds_them(ada, remote):
    ada.join(remote)
    assert ada.held() == dict.fromkeys(STOPPED, "secret")
    sent = git(remote, "log", "--all", "--name-only", "--format=").split()
    assert {path.rpartition("/")[2] for path in sent} & {*STOPPED, *FREE} == {"vault.md"}


def test_export_leaves_them_out_and_names_them(ada):
    said = ada("export", "-o", "all.zip", "--yes").text
    with zipfile.ZipFile(ada.home.path / "all.zip") as bundle:
        names = bundle.namelist()
        packed = b"".join(map(bundle.read, names))
    assert [name.rpartition("/")[2] for name in names if name.endswith(".md")] == ["vault.md"]
    assert SECRET.encode() not in packed
    assert said.count("Left out ") == len(STOPPED)
    assert "sentence.md of ~/w/app: line 1 holds a secret (password)" in said
    assert SECRET not in said and PASSWORD not in said


def test_an_export_of_nothing_else_says_why_without_the_secret(home):
    home.project("app", STOPPED)
    said = home.run("export", "-o", "all.zip", code=1).stderr
    assert "its name holds a secret" in " ".join(said.split()) and SECRET not in said


def test_check_reports_each(ada):
    findings = ada.home.json("check", "--show-secrets", code=1)
    assert {one["file"] for one in findings if one["code"] == "secret"} == STOPPED.keys() - {
        "unreadable.md"
    }
    assert ("unreadable.md", "encoding") in {(one["file"], one["code"]) for one in findings}
    said = ada.home.run("check", code=1).stdout
    assert SECRET not in said and PASSWORD not in said


def test_promote_refuses_each(ada):
    workspace = ada.home.work / "app"
    for file in STOPPED:
        said = ada.home.run("promote", "app", file, "--yes", code=1).stderr
        assert "secret" in said or "UTF-8" in said
        assert SECRET not in said and PASSWORD not in said
    assert list(workspace.iterdir()) == []


def test_review_flags_each_and_shows_none(home):
    _, store = home.project("app")
    home.run("scan")
    for file, content in (STOPPED | FREE).items():
        (store / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    items = home.json("review")
    flagged = {one["file"] for one in items if "secret" in one["flags"]}
    assert flagged == STOPPED.keys() - {"unreadable.md"}
    for command in (["review", "--diff"], ["diff", "app"]):
        said = home.run(*command).stdout.replace("\\x00", "")
        assert "wide.md" in said
        assert SECRET not in said and PASSWORD not in said


def test_a_fix_copies_no_secret_into_the_list_of_notes(home):
    home.project("app", STOPPED)
    home.run("check", "--fix", "--yes")
    [index] = home.path.glob(".claude/projects/*/memory/MEMORY.md")
    listed = index.read_text()
    assert "- [wide](wide.md) — wide\n" in listed
    assert SECRET not in listed and PASSWORD not in listed and "Tr0ub4dor" not in listed


@pytest.mark.parametrize("command", ["search deploy", "recall deploy", "sync --all --dry-run"])
def test_a_secret_in_a_name_is_masked_beside_the_text(home, command):
    home.project("app", {f"named-{SECRET}.md": "We always deploy on Mondays.\n"})
    said = home.run(*command.split()).stdout
    assert "Mondays" in said and SECRET not in said
