"""What the hook refuses or remarks on when the model writes a note, and what follows from that."""

import json
import shutil

import pytest

from tests.attention.surfaces import concerns
from tests.checks.support import TOKEN, filler, indexed, write
from tests.mirror.conftest import exchange, machine, pair, remote  # noqa: F401
from tests.notices.inbox import Inbox
from tests.support.daemon import Daemon
from tests.support.hook import SILENCE, Session

pytestmark = pytest.mark.slow

FACTS = "".join(f"Step {number} of the release is to run job {number}.\n" for number in range(12))
NOTES = indexed({f"n{number}.md": f"Fact {number}.\n" for number in range(12)})
NOTES["n0.md"] = f"---\nname: release\n---\n{FACTS}"
ENTRIES = NOTES["MEMORY.md"].splitlines(keepends=True)
OTHER_TOKEN = TOKEN[:-4] + "Zx9Q"


@pytest.fixture
def store(home):
    return home.project("app", NOTES)[1]


@pytest.fixture
def session(home, store):
    return Session(home, home.work / "app")


def goes_through(said):
    return not said.refusal and not said.question


def insist(session, file, text):
    assert session.write(file, text).refusal
    assert goes_through(session.write(file, text))


def data_of(home):
    return b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())


def test_a_credential_is_refused_and_then_only_the_user_can_allow_it(home, session, store):
    text = f"Deploying\nUse {TOKEN}\n"
    said = session.write(store / "deploy.md", text)
    assert said.refusal.startswith("ccmemd: deploy.md was not written: line 2 holds a secret")
    assert "name where the secret lives" in said.refusal
    for _ in range(2):
        again = session.write(store / "deploy.md", text)
        assert again.question and not again.refusal
    assert TOKEN[4:] not in str([said, again]) and TOKEN[4:].encode() not in data_of(home)
    assert not (store / "deploy.md").exists()
    assert goes_through(session.write(store / "deploy.md", "The token is in $GITHUB_TOKEN.\n"))


def test_only_a_credential_that_the_write_adds_counts(session, store):
    write(store, {"deploy.md": f"Deploying\nUse {TOKEN}\n"})
    assert goes_through(session.edit(store / "deploy.md", "Deploying", "Deploying\non Mondays"))
    assert "line 1" in session.edit(store / "deploy.md", "Deploying", OTHER_TOKEN).refusal
    assert session.edit(store / "n1.md", "Fact", TOKEN).refusal


def test_an_edit_that_only_completes_a_credential_is_refused(session, store):
    write(store, {"db.md": "\ufeffThe “main” one\r\npostgres://app:TODO@db.internal/shop\r\n"})
    assert "line 2" in session.edit(store / "db.md", "TODO", "k8Tq2vLx9Zr4").refusal
    straight = {"old_string": '"main" one', "new_string": f"one, {TOKEN}"}
    asked = {"file_path": str(store / "db.md"), **straight}
    assert "line 1" in session.send("PreToolUse", tool_name="Edit", tool_input=asked).refusal


def test_a_credential_in_a_name_is_refused_and_not_repeated(session, store):
    refusal = session.write(store / f"{TOKEN}.md", "A fact.\n").refusal
    assert "its name holds a secret" in refusal and TOKEN[4:] not in refusal


def test_the_user_can_allow_notes_beforehand(home, store):
    allowed = {"CCMEMD_ALLOW_CREDENTIALS_IN": f"n1.md: ~/{store.relative_to(home.path)}/n2.md"}
    session = Session(home, home.work / "app", env=allowed)
    assert goes_through(session.write(store / "n1.md", TOKEN))
    assert goes_through(session.write(store / "n2.md", TOKEN))
    assert session.write(store / "n3.md", TOKEN).refusal


@pytest.mark.parametrize(
    ("kept", "dropped"),
    [([], 12), (ENTRIES[:8], 4), (ENTRIES[::2], 6)],
    ids=["emptied", "cut off", "thinned"],
)
def test_dropping_many_entries_is_refused_once(session, store, kept, dropped):
    refusal = session.write(store / "MEMORY.md", "".join(kept)).refusal
    assert f"entries of {dropped} notes" in refusal and "n11.md" in refusal
    assert (store / "MEMORY.md").read_text() == NOTES["MEMORY.md"]
    assert session.write(store / "MEMORY.md", "".join(kept) + "Other words.\n").refusal
    assert goes_through(session.write(store / "MEMORY.md", "".join(kept)))
    write(store, NOTES)
    assert session.write(store / "MEMORY.md", "".join(kept)).refusal


def test_ten_entries_are_many_in_a_store_of_any_size(session, store):
    large = indexed({f"m{number}.md": "A fact.\n" for number in range(100)})
    write(store, large)
    lines = large["MEMORY.md"].splitlines(keepends=True)
    assert session.edit(store / "MEMORY.md", "".join(lines[40:50]), "").refusal
    assert goes_through(session.edit(store / "MEMORY.md", "".join(lines[40:49]), ""))


def test_an_entry_that_another_session_added_meanwhile_is_told_of_too(session, store):
    assert session.write(store / "MEMORY.md", ENTRIES[0]).refusal
    write(store, {"new.md": "News.\n", "MEMORY.md": NOTES["MEMORY.md"] + "- [New](new.md)\n"})
    assert "new.md" in session.write(store / "MEMORY.md", ENTRIES[0]).refusal


def test_tidying_that_loses_nothing_goes_through(session, store):
    assert goes_through(session.write(store / "MEMORY.md", "".join(reversed(ENTRIES[2:]))))
    write(store, {"topic.md": "".join(ENTRIES[2:8])})
    assert goes_through(session.write(store / "MEMORY.md", "".join(ENTRIES[8:]) + "topic.md\n"))
    for number in range(8, 12):
        (store / f"n{number}.md").unlink()
    assert goes_through(session.write(store / "MEMORY.md", "topic.md\n"))
    write(store, {"steps.md": FACTS})
    assert goes_through(session.write(store / "n0.md", "See steps.md.\n"))


def test_gutting_a_note_is_refused_once_with_its_lines(home, session, store):
    write(store, {"n0.md": f"Log in with {TOKEN}\n{FACTS}"})
    refusal = session.write(store / "n0.md", "Releases are on Monday.\n").refusal
    assert "13 lines" in refusal and '"Step 0 of the release' in refusal and "5 more" in refusal
    assert TOKEN[4:] not in refusal
    assert goes_through(session.write(store / "n0.md", "Releases are on Monday.\n"))
    assert b"release" not in data_of(home).lower() and b"n0.md" not in data_of(home)


def test_a_memory_index_of_prose_can_be_gutted_too(session, store):
    write(store, {"MEMORY.md": FACTS.upper()})
    assert "12 lines" in session.write(store / "MEMORY.md", ENTRIES[0]).refusal


@pytest.mark.parametrize("change", ["deleted", "garbled", "a file"])
def test_a_refusal_that_cannot_be_remembered_does_not_last_for_ever(home, session, store, change):
    assert session.write(store / "MEMORY.md", "").refusal
    if change == "garbled":
        for file in home.data.iterdir():
            file.write_bytes(b"\xff\0 nan x\n" * 9)
    else:
        shutil.rmtree(home.data)
    if change == "a file":
        home.data.write_text("")
        session.env["CCMEMD_DEBUG"] = ""
    else:
        assert session.write(store / "MEMORY.md", "").refusal
    assert goes_through(session.write(store / "MEMORY.md", ""))


def assert_nothing_is_missed(home, store, inbox):
    before = (store / "MEMORY.md").read_text()
    home.run("scan")
    assert concerns(home, "clobbered") == [] and inbox.read() == []
    assert not {"lost-entry", "unindexed"} & {one["code"] for one in home.json("check", "app")}
    home.run("check", "--fix", "app", "--yes")
    assert (store / "MEMORY.md").read_text() == before
    assert "clobbered" not in json.dumps(home.json("review"))


@pytest.mark.parametrize("seen_by", ["a daemon", "an earlier scan", "nothing"])
def test_a_deliberate_drop_is_no_accident(home, session, store, seen_by):
    inbox = Inbox(home)
    daemon = Daemon(home) if seen_by == "a daemon" else None
    if seen_by == "an earlier scan":
        home.run("scan")
    write(store, {"new.md": "News.\n", "MEMORY.md": NOTES["MEMORY.md"] + "- [New](new.md)\n"})
    insist(session, store / "MEMORY.md", ENTRIES[0])
    if daemon:
        daemon.assert_index_equals_disk()
    session.edit(store / "MEMORY.md", "hint", "a better hint")
    assert session.start() == SILENCE
    assert_nothing_is_missed(home, store, inbox)


def test_a_scan_between_the_write_and_the_hook_after_it_knows_that_it_was_meant(
    home, session, store
):
    inbox = Inbox(home)
    home.run("scan")
    call = {"tool_name": "Write", "tool_input": {"file_path": f"{store}/MEMORY.md", "content": "."}}
    assert session.send("PreToolUse", **call).refusal
    assert session.send("PreToolUse", **call) == SILENCE
    write(store, {"MEMORY.md": "."})
    assert_nothing_is_missed(home, store, inbox)


def test_a_deliberate_drop_stays_so_after_a_relink(home, session, store):
    home.run("scan")
    insist(session, store / "MEMORY.md", ENTRIES[0])
    home.run("scan")
    (home.work / "app").rename(home.work / "shop")
    home.run("relink", "~/w/app", "--yes")
    home.run("check", "--fix", "shop", "--yes")
    assert (home.folder_of("shop") / "MEMORY.md").read_text() == ENTRIES[0]
    assert concerns(home, "clobbered") == []


def test_a_write_that_was_announced_and_never_made_excuses_no_accident(home, session, store):
    home.run("scan")
    call = {"tool_name": "Write", "tool_input": {"file_path": f"{store}/MEMORY.md", "content": "."}}
    assert session.send("PreToolUse", **call).refusal
    assert session.send("PreToolUse", **call) == SILENCE
    write(store, {"MEMORY.md": "Something else.\n"})
    assert concerns(home, "clobbered")


def test_entries_that_came_back_can_be_lost_by_accident_again(home, session, store):
    home.run("scan")
    insist(session, store / "MEMORY.md", ENTRIES[0])
    for text in (ENTRIES[0], NOTES["MEMORY.md"], ENTRIES[0]):
        write(store, {"MEMORY.md": text})
        home.run("scan")
    assert "11 notes" in concerns(home, "clobbered")[0]["message"]


def test_the_mirror_sends_a_deliberate_drop_and_the_other_machine_misses_nothing(pair):  # noqa: F811
    ada, bob = pair
    kept = ada.notes()["MEMORY.md"].splitlines(keepends=True)[0]
    insist(Session(ada.home, ada.home.work / "app"), ada.store / "MEMORY.md", kept)
    exchange(ada, bob)
    assert ada.held() == bob.held() == {}
    bob("check", "--fix", "--yes")
    assert bob.notes()["MEMORY.md"] == kept and "clobbered" not in bob("status").text


def test_the_model_hears_which_lines_its_write_pushed_past_the_limit(session, store):
    index = store / "MEMORY.md"
    assert "limit" not in session.write(index, NOTES["MEMORY.md"] + filler(188)).for_model
    told = session.edit(index, ENTRIES[0], f"{ENTRIES[0]}- one\n- two\n").for_model
    assert "lines 201 to 202" in told and '"- fact 186"\n  "- fact 187"' in told
    assert "fact 185" not in told and "- two" in index.read_text()
    assert "limit" not in session.edit(index, "- one", "- three").for_model
    assert "limit" not in session.write(store / "long.md", filler(300)).for_model


def test_the_limit_in_characters_counts_carriage_returns_as_the_client_does(session, store):
    lines = [f"{number:03} {'x' * 245}" for number in range(100)]
    write(store, {"MEMORY.md": ""})
    assert "limit" not in session.write(store / "MEMORY.md", "\n".join(lines)).for_model
    assert "see line 100." in session.write(store / "MEMORY.md", "\r\n".join(lines)).for_model


def test_an_excluded_project_is_guarded_and_nothing_of_it_is_kept(home, session, store):
    home.configure('exclude = ["~/w/app"]')
    insist(session, store / "n0.md", "Marzipan.\n")
    insist(session, store / "MEMORY.md", "Marzipan.\n")
    assert not any(word in data_of(home) for word in (b"Marzipan", b"release", b"n11.md"))
