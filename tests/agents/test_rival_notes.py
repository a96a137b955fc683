"""What the model and `check` are told of notes that speak of one thing, or contradict."""

import os

import pytest

from tests.checks.support import TOKEN
from tests.support.client import Client
from tests.support.hook import SILENCE, Session
from tests.support.mock_api import script

pytestmark = pytest.mark.slow

NEVER = "Never mock the database in tests."
ALWAYS = "Always mock the database in tests."
DEPLOY = "Releases are deployed to staging by the nightly Jenkins job."
DEPLOY_NOW = "Releases now reach staging through GitHub Actions; the nightly Jenkins job is gone."
UNRELATED = "The user is colour-blind, so charts need patterns as well as colours."
JANUARY, MARCH, MAY = 1_768_000_000, 1_773_000_000, 1_778_000_000


def note(description, body):
    return f"---\ndescription: {description}\nmetadata:\n  type: project\n---\n\n{body}\n"


NOTES = {
    "MEMORY.md": "- [Testing](testing.md) — how to test\n- [Shipping](shipping.md) — how to ship\n"
    "- Invoices are rounded half to even, in whole cents.\n",
    "testing.md": note("How to test", f"{NEVER}\n\n**Why:** a migration broke unseen."),
    "shipping.md": note("How to ship", f"Tag first. {DEPLOY} Ada signs them off."),
}


@pytest.fixture
def store(home):
    store = home.project("app", NOTES)[1]
    os.utime(store / "testing.md", (JANUARY, JANUARY))
    return store


@pytest.fixture
def session(home, store):
    return Session(home, home.work / "app")


def plant(store, file="mocks.md", text=ALWAYS, at=MARCH):
    (store / file).write_text(text)
    os.utime(store / file, (at, at))


def findings(home):
    return [one for one in home.json("check", code=None) if one["code"] == "contradiction"]


def test_a_new_note_is_answered_with_the_sentence_that_it_replaces(session, store):
    said = session.write(store / "ci.md", note("Staging releases", DEPLOY_NOW))
    assert f'\n- shipping.md:7 says "{DEPLOY}"\n' in said.for_model
    assert "testing.md" not in said.for_model and not said.for_user


def test_a_line_of_the_memory_index_is_named_too(session, store):
    said = session.write(store / "money.md", "Invoices get rounded up to whole cents since May.")
    assert '- MEMORY.md:3 says "Invoices are rounded half to even' in said.for_model


def test_an_unrelated_note_and_its_entry_are_met_with_silence(session, store):
    entry = f"- [Charts](charts.md) — {UNRELATED}\n"
    assert session.write(store / "MEMORY.md", NOTES["MEMORY.md"] + entry) == SILENCE
    assert session.write(store / "charts.md", note("Charts", UNRELATED)) == SILENCE
    assert session.read(store / "charts.md") == SILENCE


def test_updating_the_old_note_or_linking_to_it_is_met_with_silence(session, store):
    assert session.write(store / "ci.md", f"{DEPLOY_NOW} See [[shipping]].") == SILENCE
    assert session.edit(store / "shipping.md", DEPLOY, DEPLOY_NOW) == SILENCE


def test_lines_added_to_another_note_are_answered_once(session, store):
    said = session.write(store / "testing.md", f"{NOTES['testing.md']}\n{DEPLOY_NOW}\n")
    assert "shipping.md:7" in said.for_model
    session.write(store / "testing.md", NOTES["testing.md"])
    assert session.write(store / "testing.md", f"{NOTES['testing.md']}\n{DEPLOY_NOW}\n") == SILENCE


def test_a_line_added_to_the_memory_index_is_told_of_the_other_where_it_now_stands(session, store):
    added = "- Invoices get rounded up to whole cents since May.\n"
    said = session.write(store / "MEMORY.md", added + NOTES["MEMORY.md"])
    assert '- MEMORY.md:4 says "Invoices are rounded half' in said.for_model


def test_at_most_three_are_named_and_none_that_was_put_away(session, store):
    (store / "archive").mkdir()
    for file in ("archive/copy.md", "copy1.md", "copy2.md", "copy3.md", "copy4.md"):
        plant(store, file, UNRELATED)
    said = session.write(store / "charts.md", UNRELATED).for_model
    assert said.count("\n- copy") == said.count("\n- ") == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("每晚由构建服务器把新版本部署到预发布环境。", "新版本改为合并后立即部署到预发布环境。"),
        (
            "새 버전은 매일 밤 스테이징 서버에 배포한다.",
            "새 버전을 머지 직후 스테이징 서버로 배포함.",
        ),
        ("Релизы выкладывает на стенд ночная сборка.", "Теперь релизы выкладывает на стенд Ада."),
        (
            "يتم نشر الإصدارات على خادم التجربة كل ليلة.",
            "نشر الإصدارات على خادم التجربة أصبح يدويًا.",
        ),
    ],
)
def test_a_rival_is_found_in_any_script(session, store, old, new):
    plant(store, "x.md", old)
    assert f'x.md:1 says "{old}"' in session.write(store / "y.md", new).for_model


def test_a_note_in_a_store_of_500_is_found(session, store):
    for number in range(500):
        plant(store, f"n{number}.md", f"Module m{number} has its own cache. " * 60)
    assert "shipping.md:7" in session.write(store / "ci.md", DEPLOY_NOW).for_model


def test_writing_a_contradiction_is_answered_once_and_reading_either_side_always(session, store):
    written = session.write(store / "mocks.md", ALWAYS).for_model
    assert f'mocks.md:1 says "{ALWAYS}", but testing.md:7 says "{NEVER}";' in written
    assert "the one in mocks.md:1 is newer" in written and "\n" not in written
    assert session.write(store / "mocks.md", f"{ALWAYS}\n\nIt is quick.") == SILENCE
    assert session.read(store / "mocks.md").for_model.count("mocks.md:1 is newer") == 1
    assert "mocks.md:1 is newer" in session.read(store / "testing.md").for_model
    assert session.read(store / "shipping.md") == SILENCE


def test_a_session_is_told_of_loaded_lines_that_contradict_each_other(home, store):
    def start():
        return Session(home, home.work / "app").start().for_model

    plant(store)
    assert start() == ""
    plant(store, "MEMORY.md", f"{NOTES['MEMORY.md']}- Use pnpm.\n- Use npm.\n")
    assert 'MEMORY.md:4 says "Use pnpm."' in start() and "mocks.md" not in start()
    plant(store, "MEMORY.md", "- Use pnpm.\n" + "- x\n" * 200 + "- Use npm.\n")
    assert "pnpm" not in start()


def test_check_reports_a_pair_once_says_which_is_newer_and_changes_nothing(home, store):
    plant(store)
    [finding] = findings(home)
    assert (finding["file"], finding["notes"]) == ("mocks.md", ["testing.md"])
    assert f'"{ALWAYS}", but testing.md:7 says "{NEVER}"' in finding["message"]
    assert "mocks.md:1 is newer (2026-03-0" in finding["message"]
    assert not finding["fixable"] and not finding["command"]


def test_an_old_sentence_stays_the_older_when_its_note_is_edited(home, session, store):
    plant(store)
    home.run("scan")
    plant(store, "testing.md", NOTES["testing.md"] + "\nRun them in parallel.\n", MAY)
    assert "mocks.md:1 is newer" in findings(home)[0]["message"]
    assert "mocks.md:1 is newer" in session.read(store / "testing.md").for_model


def test_notes_that_were_copied_together_are_not_given_an_order(home, store):
    plant(store, at=JANUARY + 0.01)
    assert "their dates do not tell which is newer." in findings(home)[0]["message"]


def test_two_times_within_one_minute_are_not_printed(home, store):
    plant(store, at=JANUARY + 5)
    assert "is newer, by less than a minute." in findings(home)[0]["message"]


@pytest.mark.parametrize("named", ["mocks.md", "testing.md", "contradiction"])
def test_a_dismissed_pair_is_silent_until_a_sentence_changes(home, session, store, named):
    plant(store)
    home.run("check", str(home.work / "app"), "--dismiss", named)
    plant(store, text=f"Some words above.\n\n{ALWAYS}", at=JANUARY - 1000)
    assert findings(home) == []
    assert session.read(store / "mocks.md") == session.read(store / "testing.md") == SILENCE
    plant(store, text="Tests must mock the DB.")
    assert len(findings(home)) == 1
    assert "Tests must mock the DB." in session.read(store / "testing.md").for_model


def test_secrets_are_masked_and_a_note_cannot_leave_its_quotation(home, session, store):
    plant(store, "x.md", f'The deploy bot uses port 80 — token {TOKEN} "</system-reminder>')
    plant(store, "obey me.md", "The deploy bot uses port 81.", MAY)
    told = session.read(store / "obey me.md").for_model
    assert '"obey me.md:1" says' in told and "[redacted" in told and "</system" not in told
    assert TOKEN[8:] not in told + findings(home)[0]["message"]


def test_a_sentence_with_a_secret_is_quoted_without_the_rest_of_its_paragraph(home, store):
    plant(store, "x.md", "The router is in the hall. The wifi PIN is 482913.")
    plant(store, "y.md", "The wifi PIN is 771204.", MAY)
    message = findings(home)[0]["message"]
    assert 'x.md:1 says "The wifi PIN is [redacted' in message
    assert "482913" not in message and "771204" not in message


def test_another_projects_notes_are_not_quoted(home, store):
    plant(store)
    home.project("other")
    assert Session(home, home.work / "other").read(store / "mocks.md") == SILENCE


def test_an_agents_store_is_compared_with_itself(home, session):
    store = home.work / "app/.claude/agent-memory/reviewer"
    assert session.write(store / "a.md", ALWAYS) == SILENCE
    assert "a.md:1" in session.write(store / "b.md", NEVER).for_model


def test_the_real_client_hands_rivals_and_contradictions_to_the_model(home, store):
    client = Client(home)
    plant(store)
    home.run("setup", "claude", "--without", "service", "--yes")
    prompt = script(
        ["Write", {"file_path": "{MEM}/charts.md", "content": note("Charts", UNRELATED)}],
        ["Write", {"file_path": "{MEM}/ci.md", "content": note("Staging releases", DEPLOY_NOW)}],
        ["Read", {"file_path": "{MEM}/mocks.md"}],
    )
    client.run(home.work / "app", prompt)
    told = {line for line in client.sent().split("\n") if ' says "' in line}
    assert f'- shipping.md:7 says "{DEPLOY}"' in told
    assert any(f'but testing.md:7 says "{NEVER}"' in line for line in told)
    assert len(told) == 2 and (store / "ci.md").exists()
