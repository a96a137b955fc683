"""What a person, or a damaged tool, may put into the repository."""

import json

import pytest

from .conftest import STORE, TOPICS, exchange, git

pytestmark = pytest.mark.slow
ONE = TOPICS[0]


def test_an_edit_made_by_hand_arrives(pair, by_hand):
    by_hand(lambda notes: (notes / ONE).write_text("By hand.\n"))
    assert "from the repository" in pair[0].run().text
    assert pair[0].notes() == STORE | {ONE: "By hand.\n"}


def test_links_submodules_attributes_and_other_files_do_nothing(pair, by_hand):
    ada = pair[0]

    def litter(notes):
        (notes / ONE).unlink()
        (notes / ONE).symlink_to(ada.home.path / "outside.md")
        (notes / "run.sh").write_text("true\n")
        (notes / ".hidden").mkdir()
        (notes / ".hidden/x.md").write_text("Hidden.\n")
        (notes / ".gitattributes").write_text("* text eol=crlf\n")
        (notes / "large.md").write_text("x" * (11 << 20))
        (notes / "script.md").write_text("Executable.\n")
        (notes / "script.md").chmod(0o755)
        git(notes, "init", "module.md")
        git(notes / "module.md", "commit", "--allow-empty", "-m", "Inner")

    by_hand(litter)
    ada.run()
    assert ada.notes() == STORE | {"script.md": "Executable.\n"}
    assert (ada.store / "script.md").stat().st_mode & 0o777 == 0o600
    assert ada.held() == dict.fromkeys([ONE, "large.md", "module.md"], "unusable")


def test_a_path_that_climbs_out_of_the_store_is_refused(pair, remote):
    ada = pair[0]
    key = ada.status()["stores"][0]["key"]
    entry = "100644 blob " + git(remote, "hash-object", "-w", "--stdin", input="Out.\n")
    entry = "040000 tree " + git(remote, "mktree", input=f"{entry}\tout.md\n")
    name = ".."
    for folder in (f"stores/{key}/notes", f"stores/{key}", "stores", ""):
        lines = git(remote, "ls-tree", f"HEAD:{folder}").splitlines()
        lines = [line for line in lines if not line.endswith(f"\t{name}")] + [f"{entry}\t{name}"]
        tree = git(remote, "mktree", input="\n".join(lines) + "\n")
        entry, name = f"040000 tree {tree}", folder.rpartition("/")[2]
    git(remote, "update-ref", "HEAD", git(remote, "commit-tree", tree, "-p", "HEAD", "-m", "Out"))
    ada.run()
    assert ada.notes() == STORE and not list(ada.home.path.rglob("out.md"))


def test_nothing_is_written_through_a_link_in_the_store(pair):
    ada, bob = pair
    (bob.store / "sub").symlink_to(outside := bob.home.workspace("outside"))
    (ada.store / "sub").mkdir()
    ada.write("sub/x.md", "X.\n")
    ada.write("y.md", "Y.\n")
    exchange(ada, bob)
    assert not list(outside.iterdir()) and "y.md" in bob.notes()
    assert bob.held() == {"sub/x.md": "unusable"} and "sub/x.md" in ada.notes()


def test_a_description_that_leads_outside_is_refused(pair, machine, remote, by_hand):
    def mislead(notes):
        document = json.loads((file := notes.with_name("store.json")).read_text())
        document["places"][0] |= {"kind": "agent-user", "agent": "../../out"}
        file.write_text(json.dumps(document))

    by_hand(mislead)
    for one in (pair[0], machine("eve")):
        assert "outside a store" in one.join(remote).text
        assert not (one.home.path / "out").exists()


@pytest.mark.parametrize("junk", ["[]", "{", '{"topic-0.md": 3, "0123456789ab": {"file": 1}}'])
def test_damaged_records_lose_no_note(pair, by_hand, junk):
    ada, bob = pair
    by_hand(lambda n: [n.with_name(f).write_text(junk) for f in ("notes.json", "conflicts.json")])
    ada.edit(ONE, "Line 3", "Edited")
    exchange(ada, bob)
    assert bob.notes() == STORE | {ONE: STORE[ONE].replace("Line 3", "Edited")}


def test_a_layout_from_the_future_is_neither_read_nor_written(pair, remote, by_hand):
    def upgrade(notes):
        (notes / ONE).write_text("Future.\n")
        marker = notes.parents[2] / "ccmemd-mirror.json"
        marker.write_text('{"format": "ccmemd-mirror", "version": 2}')

    by_hand(upgrade)
    pair[0].write("new.md", "New.\n")
    assert "needs a newer ccmemd" in pair[0].run(code=1).text
    assert pair[0].notes()[ONE] == STORE[ONE] and "new.md" not in git(remote, "log", "--stat")


@pytest.mark.parametrize(
    "url", ["-oProxyCommand=true", "ext::true", "fd::3", "ssh://-oX/y", "a@-oX:y", "ftp://x/y", ""]
)
def test_an_address_that_git_could_take_for_a_command_is_refused(machine, url):
    said = machine("ada")("mirror", "init", "--yes", "--", url, code=1).text
    assert "not an address" in said


def test_the_users_own_git_config_does_not_get_in_the_way(machine, remote):
    ada, bob = machine("ada"), machine("bob")
    (hooks := ada.home.path / "hooks").mkdir()
    for name in ("pre-push", "pre-receive", "reference-transaction"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    (ada.home.path / ".gitconfig").write_text(
        f"[core]\nhooksPath = {hooks}\nautocrlf = true\n[commit]\ngpgSign = true\n"
        "[push]\ngpgSign = true\n[init]\ndefaultBranch = other\n[user]\nuseConfigOnly = true\n"
    )
    ada.home.project("app", notes := {"windows.md": "One\r\n", 'a "b"\n.md': "Odd\n"})
    bob.home.workspace("app")
    ada.join(remote)
    bob.join(remote)
    assert bob.notes() == notes and git(remote, "branch", "--format=%(refname:short)") == "trunk"
