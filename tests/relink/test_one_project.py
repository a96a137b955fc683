"""After a relink, the old store and the new are one project."""

import shutil
import zipfile

import pytest

from tests.support.stores import files_in

pytestmark = pytest.mark.slow

NOTES = {
    "MEMORY.md": "- [Deploy](deploy.md) — how\n- [Queue](queue.md) — what\n",
    "deploy.md": "Deploy on Fridays.\n\nUse make.\n\nTell the team.\n",
    "queue.md": "The queue is Redis.\n",
}


@pytest.fixture
def move(home, ccmemd):
    def move(old, new):
        (home.work / new).parent.mkdir(exist_ok=True)
        (home.work / old).rename(home.work / new)
        return ccmemd("relink", "--all", "--yes").text

    return move


@pytest.fixture
def stores(home, ccmemd, move):
    """A note was edited and another deleted before src/app moved to work/app."""
    _, old = home.project("src/app", NOTES | {"lost.md": "A lost zebra.\n", "queue.md": "SQS.\n"})
    ccmemd("scan")
    (old / "lost.md").unlink()
    (old / "queue.md").write_text(NOTES["queue.md"])
    ccmemd("scan")
    move("src/app", "work/app")
    return old, home.folder_of("work/app")


@pytest.mark.parametrize("name", ["app", "~/w/src/app", "~/w/work/app", "{old}"])
def test_any_name_means_the_live_store_and_its_whole_past(home, ccmemd, stores, name):
    old, new = stores
    name, before = name.format(old=old.parent.name), files_in(old)
    shown = home.json("show", name)
    assert (shown["folder"], shown["earlier_stores"]) == (str(new), [old.parent.name])
    assert [span["status"] for span in shown["timeline"]] == ["EXISTING", "ORPHANED", "EXISTING"]
    assert home.json("history", name) == shown["timeline"]
    changes = [(e["file"], e["event"]) for e in home.json("log", name) if e["file"] == "queue.md"]
    assert changes == [("queue.md", "created"), ("queue.md", "modified")]
    assert "-SQS." in ccmemd("diff", name, "queue.md").text
    ccmemd("restore", name, "--yes")
    ccmemd("restore", name, "queue.md", "--yes")
    assert (files_in(new)["lost.md"], files_in(new)["queue.md"]) == (b"A lost zebra.\n", b"SQS.\n")
    assert files_in(old) == before


def test_a_relinked_store_leaves_counts_and_filters_but_not_the_whole_json(home, ccmemd, stores):
    text = ccmemd("status").text
    assert text.startswith("1 store · 1 existing ·") and "src/app" not in text
    assert "1 relinked store not shown" in ccmemd("status", "--status", "orphaned").text
    status = home.json("status")
    expected = {"stores": 1, "existing": 1, "orphaned": 0, "unresolved": 0, "relinked": 1}
    assert status["counts"] == expected
    assert [store["project"] for store in status["stores"]] == [str(stores[0])] * 2
    for wanted in (["--orphaned-for", "0s"], ["--status", "orphaned", "--all"]):
        assert "No store matches" in ccmemd("status", *wanted).text
        assert home.json("status", *wanted)["stores"] == []
    ccmemd("undo", "--yes")
    home.store("work/app", {"other.md": "other"})
    assert len({store["project"] for store in home.json("status")["stores"]}) == 2
    assert home.json("show", "~/w/src/app")["folder"] == str(stores[0])


def test_pin_still_names_the_dead_store(home, ccmemd, stores):
    ccmemd("pin", "~/w/src/app")
    assert (home.verdict("src/app")["pinned"], home.verdict("work/app")["pinned"]) == (True, False)


@pytest.mark.parametrize("is_cleaned_up", [False, True])
def test_each_note_is_found_checked_and_exported_once(home, ccmemd, stores, is_cleaned_up):
    old, new = stores
    if is_cleaned_up:
        shutil.rmtree(old)
    found = home.json("search", "redis", "--deleted")
    assert [(hit["folder"], hit["file"]) for hit in found] == [(str(new), "queue.md")]
    [lost] = home.json("search", "zebra", "--deleted", "--store", "app")
    assert (lost["file"], lost["deleted"]) == ("lost.md", True)
    assert "1 store checked" in ccmemd("check").text
    assert "No note has gone missing" not in ccmemd("restore", "app", "--dry-run").text
    assert "deploy.md" not in ccmemd("restore", "app", "--dry-run").text
    for chosen in ([], ["~/w/src/app"]):
        ccmemd("export", *chosen, "-o", "b.zip", "--yes")
        assert len(zipfile.ZipFile(home.path / "b.zip").namelist()) == len(NOTES) + 1


def test_a_secret_is_counted_once_and_forgotten_in_every_store(home, ccmemd, move):
    secret = "gh" + "p_q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7T"
    _, old = home.project("a", {"key.md": f"token {secret}"})
    ccmemd("scan")
    move("a", "b")
    assert home.json("status")["findings"]["errors"] == 1
    (home.folder_of("b") / "key.md").unlink()
    assert str(old.parent.name) in ccmemd("forget", "b", "key.md", "--dry-run").text
    (old / "key.md").unlink()
    assert "Warning" not in ccmemd("forget", "b", "key.md", "--yes").text
    assert home.sql("SELECT * FROM contents") == []


def test_here_takes_in_the_sessions_of_earlier_paths(home, ccmemd, stores):
    said = {"role": "user", "content": "the walrus rule is never on Mondays"}
    home.transcript("src/app", records=[{"type": "user", "message": said}])
    here = home.work / "work/app"
    assert "walrus" in home.run("recall", "walrus", "--here", cwd=here).stdout
    passages = home.json("recall", "redis", "--here", cwd=here)
    assert [passage["file"] for passage in passages] == [f"{stores[1]}/queue.md"]


def test_a_new_project_at_the_old_path_is_a_project_of_its_own(home, ccmemd, stores):
    old, new = stores
    home.workspace("src/app")
    assert home.json("show", "~/w/src/app")["folder"] == str(old)
    assert len({store["project"] for store in home.json("status")["stores"]}) == 2
    ccmemd("restore", "~/w/work/app", "lost.md", "--yes")
    assert (new / "lost.md").exists()


def test_a_copy_between_two_living_projects_joins_nothing(home, ccmemd):
    _, store = home.project("a")
    ccmemd("relink", "~/w/a", "--to", home.workspace("b"), "--yes")
    assert home.json("show", "~/w/a")["folder"] == str(store)
    assert ccmemd("status").text.startswith("2 stores · 2 existing")


@pytest.mark.parametrize("way", [["src/app"], ["elsewhere", "src/app"]])
def test_after_a_move_back_edits_replace_their_ancestors(home, ccmemd, stores, move, way):
    old, new = stores
    (new / "deploy.md").write_text("Never on Fridays.\n")
    ccmemd("note", "remove", "queue.md", "--store", "app", "--yes")
    expected = files_in(new)
    for here, there in zip(["work/app", *way], way, strict=False):
        move(here, there)
    assert files_in(old) == expected and "queue" not in expected["MEMORY.md"].decode()
    assert home.json("show", "~/w/work/app")["folder"] == str(old)
    assert ccmemd("status").text.startswith("1 store · 1 existing")
    present = home.json("history", "app")[-1]
    assert (present["store"], present["status"], present["until"]) == (
        old.parent.name,
        "EXISTING",
        None,
    )
    ccmemd("undo", "--yes")
    assert files_in(old) == {name: text.encode() for name, text in NOTES.items()}


def test_a_wipe_does_not_spread_to_the_last_copies(home, ccmemd, move):
    notes = {f"{n}.md": f"note {n}" for n in range(5)}
    _, old = home.project("a", notes)
    ccmemd("scan")
    move("a", "b")
    for number in range(4):
        (home.folder_of("b") / f"{number}.md").unlink()
    move("b", "a")
    assert files_in(old).keys() == notes.keys()


def test_what_a_resumed_session_wrote_to_the_old_store_is_merged_in(home, ccmemd, stores):
    old, new = stores
    ccmemd("note", "remove", "queue.md", "--store", "app", "--yes")
    (new / "deploy.md").write_text(NOTES["deploy.md"].replace("Fridays", "Mondays"))
    (old / "deploy.md").write_text(NOTES["deploy.md"].replace("the team", "nobody"))
    (old / "late.md").write_text("A late okapi.\n")
    (old / "MEMORY.md").write_text(NOTES["MEMORY.md"] + "- [Late](late.md)\n")
    assert [hit["file"] for hit in home.json("search", "okapi")] == ["late.md"]
    ccmemd("relink", "--all", "--yes")
    assert files_in(new) == {
        "MEMORY.md": "- [Deploy](deploy.md) — how\n- [Late](late.md)\n".encode(),
        "deploy.md": b"Deploy on Mondays.\n\nUse make.\n\nTell nobody.\n",
        "late.md": b"A late okapi.\n",
    }


def test_edits_to_one_line_are_both_kept(home, ccmemd, stores):
    old, new = stores
    (old / "queue.md").write_text("Kafka.\n")
    (new / "queue.md").write_text("Postgres.\n")
    ccmemd("relink", "--all", "--yes")
    assert [files_in(new)[f] for f in ("queue.md", "queue-merged.md")] == [
        b"Postgres.\n",
        b"Kafka.\n",
    ]
