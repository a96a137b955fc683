"""What `forget` erases stays out of conversations, whatever the agents' own files still hold."""

import pytest

from tests.exclusion.marked import holders
from tests.review.sessions import ScriptedSession
from tests.sessions import past
from tests.sessions.past import DECISION, agent, claude, ran, user
from tests.sessions.test_keeping import copies, expire
from tests.support.stores import repository

pytestmark = pytest.mark.slow

WORD = "quokka"


@pytest.fixture(autouse=True)
def keep(home):
    home.configure('[sessions]\nkeep = "90d"')


def shown(home):
    """What each command that quotes conversations prints."""
    sessions = [one["id"] for one in home.json("sessions")["sessions"]]
    commands = [["sessions", one] for one in sessions]
    commands += [["sessions"], ["review"], ["sync", "--all", "--dry-run"]]
    commands.append(["recall", "plan queue decided", "--budget", "8000"])
    return "".join(home.run(*command).stdout for command in commands)


def assert_is_gone(home):
    home.run("scan")
    printed = shown(home)
    assert WORD not in printed and DECISION in printed
    assert holders(WORD, home.data) == []


def test_a_forgotten_text_is_not_read_again_from_any_log(home):
    said = f"We decided on the {WORD} plan for the queue."
    title = {"type": "ai-title", "aiTitle": f"The {WORD} plan"}
    file = claude(home, "a", said, title, *ran("cat plan", said), agent(DECISION))
    past.subagent(file, user("Look"), agent(said))
    past.codex(home, "b", said, past.message("assistant", "It is noted."))
    past.old_codex(home, "c", said, "The second prompt stays as it is.")
    prompt = {"display": said, "timestamp": 1e12, "project": str(home.work), "sessionId": "d"}
    past.append(home.root / "history.jsonl", prompt)
    assert shown(home).count(said) >= 5

    assert "In 4 conversations" in home.run("forget", "--text", WORD, "--yes").stdout
    assert_is_gone(home)
    assert "The second prompt stays" in shown(home)


@pytest.mark.parametrize(
    ("then", "has_keys"),
    [
        *((then, True) for then in ("shortened", "away and back", "forked", "first kept")),
        *((then, False) for then in ("shortened", "away and back")),  # as release 1.1 left it
    ],
)
def test_a_forgotten_text_does_not_return_to_a_copy(home, then, has_keys):
    if then == "first kept":
        home.configure("")
    records = [f"The {WORD} plan is ours", agent(DECISION, timestamp=past.stamp(2))]
    file = claude(home, "a", *records, agent("A long tail. " * 50, timestamp=past.stamp(3)))
    home.run("scan")
    home.run("forget", "--text", WORD, "--yes")
    if not has_keys:
        (home.data / "conversations/forgotten.jsonl").unlink()

    home.configure('[sessions]\nkeep = "90d"')
    if then != "forked":
        file.unlink()
    if then == "away and back":
        home.run("scan")
    claude(home, "b" if then == "forked" else "a", *records)
    home.run("scan")
    assert holders(DECISION, home.data / "conversations")
    assert holders(WORD, home.data / "conversations") == []


def test_a_copy_loses_a_message_whose_secret_it_had_redacted(home):
    file = claude(home, "a", f"The key is {past.KEY}", agent(DECISION, timestamp=past.stamp(2)))
    home.run("scan")
    home.run("forget", "--text", past.KEY, "--yes")
    file.write_text("\n" + file.read_text())
    home.run("scan")
    assert copies(home) == ["waiting/a.jsonl"]  # it holds no more than its transcript


@pytest.mark.parametrize("is_expired", [False, True])
@pytest.mark.parametrize("what", [["plan.md"], []], ids=["note", "store"])
def test_a_forgotten_note_leaves_the_conversation_that_wrote_it(home, ccmemd, what, is_expired):
    _, store = home.project("shop", {"MEMORY.md": ""})
    ccmemd("scan")
    session = ScriptedSession(home, "shop", DECISION, title=f"The {WORD} plan")
    session.say(f"Remember our {WORD} plan")
    text = f"The plan is to buy {WORD} in May.\n"
    session.write(store / "plan.md", text)
    session.write(store / "MEMORY.md", f"- [Plan](plan.md) — {WORD}\n")
    for record in (*ran(f"cat {store}/plan.md", text), agent(f"I wrote: {text}")):
        session.record(record)
    claude(home, "elsewhere", "The file plan.md is of another project.", project="other")
    assert WORD in shown(home)
    if is_expired:
        expire(ccmemd, session.file)

    ccmemd("note", "remove", "plan.md", "--store", "shop", "--yes")
    assert "In 1 conversation" in ccmemd("forget", "shop", *what, "--yes").text
    assert_is_gone(home)
    assert "of another project" in shown(home)


@pytest.mark.parametrize("by", ["--text", "--session"])
def test_a_session_that_goes_on_brings_no_forgotten_title_back(home, by):
    _, store = home.project("shop")
    home.run("scan")
    session = ScriptedSession(home, "shop", "Take a note", title=f"The {WORD} plan")
    session.write(store / "one.md", "One.\n")
    assert WORD in home.run("review", "--json").stdout
    home.run("forget", by, WORD if by == "--text" else session.id, "--yes")

    session.say("Take another note")
    session.write(store / "two.md", "Two.\n")
    assert "two.md" in home.run("review").stdout
    assert holders(WORD, home.data) == []


def test_a_note_that_has_lost_its_secret_is_forgotten_without_a_warning(home, ccmemd):
    _, store = home.project("shop", {"keys.md": f"The key is {past.KEY}\n"})
    assert "still on disk" in ccmemd("forget", "shop", "keys.md", "--dry-run").text
    (store / "keys.md").write_text("The key is in the vault.\n")
    assert "Warning" not in ccmemd("forget", "shop", "keys.md", "--yes").text
    assert holders(past.KEY, home.data) == []


@pytest.mark.parametrize("what", [["plan.md"], []], ids=["note", "store"])
def test_a_store_of_the_same_name_in_another_project_keeps_its_turns(home, ccmemd, what):
    inner = ".claude/agent-memory/reviewer"
    for project, word in (("my shop", WORD), ("my blog", "walrus")):
        home.project(project)
        store = home.workspace(f"{project}/{inner}")
        session = ScriptedSession(home, project, DECISION)
        session.say(f"Remember our {word} plan")
        session.write(store / "plan.md", f"The plan is to buy {word} in May.\n")
        for record in ran(f"grep -c {word} {inner}/plan.md", "1"):
            session.record(record)
    ccmemd("scan")
    before = shown(home).count("walrus")
    store = home.work / "my shop" / inner
    (store / "plan.md").write_text("There is no plan.\n")

    said = ccmemd("forget", store, *what, "--yes").text
    assert shown(home).count("walrus") == before and "In 1 conversation" in said
    assert_is_gone(home)


@pytest.mark.parametrize("whose", ["shop", "app"])
def test_at_a_path_that_another_project_took_each_forgets_its_own_turns(home, ccmemd, whose):
    def remember(word):
        session = ScriptedSession(home, "app", f"Remember our {word} plan")
        session.write(store / f"{word}.md", f"The plan is to buy {word} in May.\n")
        ccmemd("scan")
        (store / f"{word}.md").write_text("There is no plan.\n")
        ccmemd("scan")

    workspace, store = home.project("app")
    repository(workspace, "git@example.com:ada/shop.git")
    remember(WORD)
    workspace.rename(home.work / "shop")
    ccmemd("scan")
    repository(home.workspace("app"), "git@example.com:bob/stranger.git")
    ccmemd("relink", home.work / "app", "--yes")
    remember("walrus")

    ccmemd("forget", home.work / whose, "--yes")
    assert bool(holders(f"our {WORD}", home.data / "conversations")) == (whose == "app")
    assert bool(holders("our walrus", home.data / "conversations")) == (whose == "shop")


@pytest.mark.parametrize("rest", ["", " and more" * 500, f" and {past.KEY}"], ids=len)
def test_a_forgotten_prompt_is_not_kept_with_a_note_that_it_leads_to_later(home, rest):
    _, store = home.project("shop")
    home.run("scan")
    session = ScriptedSession(home, "shop", f"Note the {WORD} plan{rest}")
    home.run("forget", "--text", WORD, "--yes")
    session.write(store / "one.md", "One.\n")
    assert "one.md" in home.run("review").stdout
    assert holders(WORD, home.data) == []


def test_a_new_note_under_a_forgotten_notes_former_name_keeps_its_turns(home, ccmemd):
    _, store = home.project("shop")
    ccmemd("scan")
    ScriptedSession(home, "shop", f"Note our {WORD} plan").write(store / "plan.md", "Buy some.\n")
    ccmemd("scan")
    (store / "plan.md").rename(store / "first.md")
    ccmemd("scan")
    ScriptedSession(home, "shop", DECISION).write(store / "plan.md", "Sell them all.\n")
    (store / "first.md").unlink()

    assert "In 1 conversation" in ccmemd("forget", "shop", "first.md", "--yes").text
    assert_is_gone(home)
