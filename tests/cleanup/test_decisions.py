"""pin, unpin and resolve."""

import pytest

from .scripts import orphans, proposal, script_text

pytestmark = pytest.mark.slow


def verdict(home, name):
    found = home.verdict(name)
    return found["status"], found["evidence"], found["path"]


def twins(home):
    home.project("my-app")
    return home.project("my_app")[0], home.folder_of("my_app").parent.name


def test_a_pin_keeps_its_reason_and_holds_a_store_back_until_it_is_lifted(home):
    orphans(home, "app")
    home.run("pin", "app", "--reason", "on the archive disk")
    assert "on the archive disk" in home.run("pin", "app").stdout
    assert home.verdict("app")["pinned"] and proposal().removals == []
    assert "Unpinned ~/w/app" in home.run("unpin", "app").stdout
    assert home.verdict("app")["pin_reason"] is None and len(proposal().removals) == 1
    assert "was not pinned" in home.run("unpin", "app").stdout


def test_naming_a_twin_holds_until_that_folder_goes(home):
    twin, name = twins(home)
    assert "~/w/my_app is now EXISTING" in home.run("resolve", name, "--at", "w/my_app/").stdout
    assert verdict(home, "my_app") == ("EXISTING", "declared", str(twin))
    twin.rmdir()
    assert verdict(home, "my_app") == ("EXISTING", "recorded", str(home.work / "my-app"))


def test_clear_takes_the_word_back(home):
    twin, name = twins(home)
    home.run("resolve", name, "--at", twin)
    assert "is now UNRESOLVED (collision" in home.run("resolve", name, "--clear").stdout
    assert "Nothing was on record" in home.run("resolve", name, "--clear").stdout


def test_a_retired_drive_makes_an_orphan_that_cleanup_marks_as_your_word(home):
    home.store("/mnt/retired/app")
    assert "is now ORPHANED" in home.run("resolve", "/mnt/retired/app", "--gone").stdout
    text = script_text()
    assert "you said that it is gone" in text and "never witnessed" in text


def test_gone_holds_until_the_workspace_reappears(home):
    name = home.store("my-app", cwd=False).parent.name
    home.run("resolve", name, "--gone")
    assert verdict(home, "my-app")[:2] == ("ORPHANED", "declared")
    assert len(proposal().removals) == 1
    home.workspace("my-app")
    assert verdict(home, "my-app")[0] == "EXISTING"


def test_cleanup_warns_of_a_twin_that_loads_the_notes_of_a_store_declared_gone(home):
    name = home.store("spec-rl").parent.name
    home.workspace("spec/rl")
    home.run("resolve", name, "--gone")
    assert "~/w/spec/rl exists, and sessions there load these notes" in script_text()


def test_a_folder_whose_sessions_load_another_store_is_told_of_relink(home):
    home.store("/mnt/container/app")
    result = home.run("resolve", "/mnt/container/app", "--at", home.workspace("checkout"))
    assert "ccmemd relink -mnt-container-app --to ~/w/checkout" in result.stdout
    home.run("relink", "-mnt-container-app", "--to", "~/w/checkout", "--yes")
    assert (home.folder_of("checkout") / "build-tool.md").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["my-app"], 2, "give one of"),
        (["my-app", "--gone", "--clear"], 2, "give one of"),
        (["my-app", "--at", "w/nowhere"], 1, "is not a folder"),
        (["my-app", "--gone"], 1, "is not gone"),
        (["~/w/plain", "--gone"], 1, "nothing to resolve"),
    ],
)
def test_a_word_that_cannot_be_right_is_refused_and_not_recorded(home, arguments, code, cause):
    twins(home)
    home.project("plain")
    assert cause in home.run("resolve", *arguments, code=code).stderr
    assert proposal().removals == []
    assert home.sql("SELECT * FROM stores WHERE declaration IS NOT NULL") == []


@pytest.mark.parametrize("correction", [["--clear"], ["--at", "w/other"]])
def test_a_word_taken_back_leaves_no_witness_that_could_make_an_orphan(home, correction):
    name = home.store("/mnt/stick/thesis", cwd=False).parent.name
    wrong = home.workspace("wrong")
    home.run("resolve", name, "--at", wrong)
    home.run("resolve", name, *correction)
    home.run("resolve", name, "--clear")
    assert home.json("show", name)["claims"] == []
    wrong.rmdir()
    assert home.json("show", name)["reason"] == "offline"


def test_a_word_can_be_taken_back_after_its_folder_has_gone(home):
    name = home.store("/mnt/stick/other", cwd=False).parent.name
    home.run("resolve", name, "--at", wrong := home.workspace("wrong"))
    wrong.rmdir()
    assert "resolve --at" in proposal().removals[0].checks()[0]
    assert "is now UNRESOLVED (offline" in home.run("resolve", name, "--clear").stdout


def test_a_witness_from_before_the_word_outlasts_it(home):
    twin, store = home.project("my_app")
    home.run("scan")
    home.project("my-app")
    home.run("resolve", store.parent.name, "--at", twin)
    home.run("resolve", store.parent.name, "--clear")
    assert home.json("show", store.parent.name)["evidence"] == "witnessed"


def test_a_path_still_selects_its_own_store_after_another_is_declared_there(home):
    workspace, store = home.project("api")
    name = home.store("/mnt/stick/api").parent.name
    home.run("resolve", name, "--at", workspace)
    assert home.json("show", workspace)["name"] == store.parent.name
    assert f"ccmemd log {name}" in home.run("show", name).stdout
