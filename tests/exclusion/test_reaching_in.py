"""Sessions that begin outside an excluded folder, and read or work in it from there."""

import pytest

from tests.review.sessions import ScriptedSession
from tests.sessions import past
from tests.sessions.past import ran, used
from tests.sessions.test_keeping import expire
from tests.support.client import Client
from tests.support.mock_api import script

from .marked import PRIVATE, PUBLIC, exclude, holders

pytestmark = pytest.mark.slow

KEEPING = '[sessions]\nkeep = "90d"'


def ways_in(home):
    """What a session in ~/w may do, by a name for it."""
    acme = home.work / "my clients/acme"
    return {
        "read": used("Read", file_path=str(acme / "plan.txt")),
        "tilde": used("Edit", file_path="~/w/my clients/acme/plan.txt"),
        "grep": used("Grep", pattern="plan", path="my clients/acme"),
        "attached": [{"type": "attachment", "attachment": {"filename": str(acme / "plan.txt")}}],
        "quoted": ran('cat "my clients/acme/plan.txt"'),
        "escaped": ran(r"cat $HOME/w/my\ clients/acme/plan.txt"),
        "subshell": ran("(cd 'my clients' && cd acme && make)"),
        "bare": ran("cd 'my clients'; grep -rh plan acme"),
        "script": ran("bash -c 'git -C link log'"),
        "pattern": ran("head */*/plan.txt"),
        "matches": ran("grep -r plan .", f"./my clients/acme/plan.txt:{PRIVATE}"),
        "typed": [past.user("<bash-input>cat link/plan.txt</bash-input>")],
        "store": ran(f"cat {home.folder_of('my clients/acme')}/MEMORY.md"),
    }


def ways_past():
    return {
        "listing": ran("ls * 'my clients'", "acme\nacme-fans"),
        "sibling": ran("cat 'my clients/acme-fans/plan.txt'"),
        "namesake": ran("git commit -m acme && cat shop/acme/plan.txt"),
        "reading": used("Read", file_path="my clients/list.txt"),
    }


@pytest.fixture
def acme(home):
    workspace, _ = home.project("my clients/acme")
    (home.work / "link").symlink_to(workspace)
    home.configure(KEEPING)
    return workspace


def listed(home):
    sessions = home.json("sessions")["sessions"]
    return {one["id"] for one in sessions if one["project"] == str(home.work)}


@pytest.mark.parametrize("was_copied", [False, True])
def test_a_session_that_reaches_in_is_excluded_and_one_that_passes_by_is_not(
    home, ccmemd, acme, was_copied
):
    for marker, ways in ((PRIVATE, ways_in(home)), (PUBLIC, ways_past())):
        for name, records in ways.items():
            answer = past.agent(f"The plan is {marker}.")
            past.claude(home, name, "Tell me about the plan", *records, answer, project=".")
    file = past.claude(home, "delegated", f"Have {PRIVATE} looked into", project=".")
    past.subagent(file, *(one | {"cwd": str(home.work)} for one in ran("cat link/plan.txt")))
    call = past.codex_call("shell", {"command": ["make"], "workdir": str(acme)}, PRIVATE)
    past.codex(home, "codex", "Build the plan", *call, project=".")
    if was_copied:
        assert PRIVATE in home.run("recall", "plan").stdout

    exclude(home, acme, more=KEEPING)
    found = home.run("recall", f"plan {PRIVATE}", "--budget", "8000", *["--cached"] * was_copied)
    assert PUBLIC in found.stdout and f"is {PRIVATE}" not in found.stdout
    assert listed(home) == set(ways_past())
    if was_copied:
        conversations = f"{len(ways_in(home)) + 1} conversations"
        assert f"{len(ways_in(home)) + 2} conversations" in ccmemd("status").text  # and acme's own
        assert f"{conversations} began in ~/w," in ccmemd("forget", "--excluded", "--yes").text
    home.run("scan")
    assert holders(PRIVATE, home.data) == []
    assert len(holders(PUBLIC, home.data / "conversations")) == len(ways_past())


@pytest.mark.parametrize("way", ["read", "quoted"])
def test_a_copy_shows_it_once_the_transcript_is_gone(home, acme, way):
    file = past.claude(home, way, f"The plan is {PRIVATE}", *ways_in(home)[way], project=".")
    home.run("recall", "plan")
    file.unlink()
    exclude(home, acme, more=KEEPING)
    home.run("forget", "--excluded", "--yes")
    assert holders(PRIVATE, home.data) == []


def test_a_later_command_of_codex_is_placed_by_the_folder_that_an_earlier_reading_saw(home, acme):
    exclude(home, acme)
    past.codex(home, "codex", "Build the plan", project=".")
    assert listed(home) == {"codex"}
    call = past.codex_call("shell", {"command": ["cat", "link/plan.txt"]}, PRIVATE)
    items = ({"type": "response_item", "payload": item} for item in call)
    past.append(past.rollout(home, "codex"), *items)
    assert listed(home) == set()


@pytest.mark.parametrize("order", ["exclude+edit+note", "edit note exclude", "exclude note edit"])
def test_its_prompt_is_not_kept_with_a_note_in_another_store(home, ccmemd, acme, order):
    _, store = home.project("shop")
    home.run("scan")
    session = ScriptedSession(home, "shop", f"Port {PRIVATE} to the client")
    for step in order.split():
        if "exclude" in step:
            exclude(home, acme, more=KEEPING)
        if "edit" in step:
            session.write(acme / "port.py", "pass\n")
        if "note" in step:
            session.write(store / "tip.md", "A tip.\n")
        home.run("scan")
        home.run("recall", "tip")
    session.file.unlink()
    shown = home.run("review").stdout
    assert "tip.md" in shown and PRIVATE not in shown
    if order != "exclude+edit+note":
        assert "1 prompt, 2 conversations" in ccmemd("status").text
        home.run("forget", "--excluded", "--yes")
    assert holders(PRIVATE, home.data) == []


def test_the_real_clients_reading_from_above_leaves_no_trace(home, acme):
    (acme / "plan.txt").write_text(f"The plan is {PRIVATE}.\n")
    (home.work / "open.txt").write_text(f"The plan is {PUBLIC}.\n")
    exclude(home, acme, more=KEEPING)
    client = Client(home)
    for prompt in (
        script(["Bash", {"command": "cat open.txt"}]),
        script(["Bash", {"command": "grep -r plan ."}]),
        script(["Read", {"file_path": str(acme / "plan.txt")}]),
        'Sum up @"my clients/acme/plan.txt"',
    ):
        client.run(home.work, prompt, "--allowedTools", "Bash,Read")
        assert ("open.txt" in prompt) != (PRIVATE in client.sent())
    assert PUBLIC in home.run("recall", "plan").stdout
    assert len(listed(home)) == 1
    assert holders(PRIVATE, home.data) == []


@pytest.mark.parametrize("way", ["read", "tilde", "quoted"])
def test_a_restored_session_is_known_by_what_it_did_before_it_expired(home, ccmemd, acme, way):
    _, store = home.project("shop")
    session = ScriptedSession(home, ".", "Look at the plan")
    for record in ways_in(home)[way]:
        session.record(record)
    expire(ccmemd, session.file)
    home.run("restore", "--session", session.id, "--yes")

    exclude(home, acme, more=KEEPING)
    home.run("forget", "--excluded", "--yes")
    session.say(f"Note that the plan is {PRIVATE}")
    session.write(store / "tip.md", "A tip.\n")
    shown = home.run("review").stdout + home.run("recall", "plan").stdout
    assert "tip.md" in shown and PRIVATE not in shown
    assert holders(PRIVATE, home.data) == []
