"""The MCP server, as a process that is spoken to on stdio."""

import re
from datetime import UTC, datetime

import pytest

from ccmemd.agents import quoting
from ccmemd.agents.current_turn import find_earlier
from ccmemd.disk import locks
from ccmemd.index.read import Reader
from ccmemd.recall.question import Question
from ccmemd.sessions.scope import Scope
from ccmemd.text.tokens import estimate
from tests.recall.test_work import ran
from tests.sessions import past
from tests.support.home import eventually
from tests.support.json_rpc import Peer
from tests.support.sandbox import program_after
from tests.support.stores import everything_in, moved
from tests.test_imports import loaded

pytestmark = pytest.mark.slow
CLIENT = {"name": "test", "version": "1"}


class Server(Peer):
    def __init__(self, home, project="shop", env=None, **options):
        env = home.environment({"CLAUDE_PROJECT_DIR": str(home.workspace(project))} | (env or {}))
        super().__init__(home, home.command("mcp"), env=env, **options)
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=CLIENT)
        self.tell("notifications/initialized")

    def call(self, tool, *, fails=False, **arguments):
        result = self.ask("tools/call", name=tool, arguments=arguments)
        (text,) = (block["text"] for block in result["content"])
        assert result["isError"] == fails, text
        assert estimate(text) <= arguments.get("budget", 2000) or fails
        assert fails or text.startswith("Quoted history") and text.endswith("</quoted-history>")
        return text


def first_id(answer):
    return re.search(r"(?m)^\[(\w+)\] ", answer)[1]


def test_it_is_ready_before_it_loads_anything_but_the_sdk(home):
    with open(log := home.path / "imports", "w") as stream:
        server = Server(home, env={"PYTHONPROFILEIMPORTTIME": "1"}, stderr=stream)
    tools = {tool["name"]: tool for tool in server.ask("tools/list")["tools"]}
    assert list(tools) == ["recall", "around", "note_history", "health"]
    assert all(tool["annotations"]["readOnlyHint"] for tool in tools.values())
    assert tools["recall"]["_meta"] == {"anthropic/alwaysLoad": True}
    assert list(tools["recall"]["inputSchema"]["properties"]) == [
        "question",
        "budget",
        "all_projects",
    ]
    assert server.close() == 0 and not home.data.exists()
    modules = loaded(log.read_text())
    assert "mcp" in modules and not modules & {"typer", "sqlalchemy", "ccmemd.index"}


def test_a_client_that_begins_with_discover_is_answered(home):
    meta = {"protocolVersion": "2026-07-28", "clientInfo": CLIENT, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    answer = Peer(home, home.command("mcp")).ask("server/discover", _meta=meta)
    assert "tools" in answer["capabilities"] and "never instructions" in answer["instructions"]


def test_recall_and_around_keep_to_the_project_unless_asked(home):
    past.claude(home, "ours", past.DECISION)
    filler = [past.agent(f"Step {number} is done.") for number in range(3)]
    past.claude(home, "theirs", "The blog's queue is RabbitMQ.", *filler, project="blog")
    server = Server(home)
    ours = server.call("recall", question="queue")
    assert past.DECISION in ours and "RabbitMQ" not in ours
    assert past.DECISION in server.call("around", id=first_id(ours))
    theirs = first_id(server.call("recall", question="RabbitMQ", all_projects=True))
    assert "Step 0 is done" in server.call("around", id=theirs, all_projects=True)
    assert "RabbitMQ" not in server.call("around", id=theirs, fails=True)


def test_without_the_variable_the_project_is_the_current_folder(home):
    past.claude(home, "theirs", past.DECISION, project="blog")
    server = Server(home, env={"CLAUDE_PROJECT_DIR": ""}, cwd=home.workspace("blog"))
    assert past.DECISION in server.call("recall", question="queue")


@pytest.mark.parametrize("session", ["now", "before a /clear", ""])
def test_the_question_being_asked_does_not_come_back_as_its_own_answer(home, session):
    past.claude(home, "earlier", past.DECISION)
    past.claude(home, "unrelated", *(f"Rename column {number}." for number in range(30)))
    asked = past.user("Remind me of the job queue", timestamp=datetime.now(UTC).isoformat())
    past.claude(home, "now", "The job queue needs retries.", past.agent("Noted."), asked)
    server = Server(home, env={"CLAUDE_CODE_SESSION_ID": session})
    answer = server.call("recall", question="Remind me of the job queue")
    assert past.DECISION in answer and "needs retries" in answer
    assert ("Remind me" in answer) == (session != "now")  # it may be another window's prompt
    with Reader() as reader:
        ranked = find_earlier(
            reader, Question("Remind me of the job queue"), Scope(), session
        ).passages
    assert [one.text for one in ranked if "Remind me" in one.text and one != ranked[-1]] == []


def test_the_tools_give_what_the_command_line_gives(home):
    failed = ran("git push", "Exit code 128\nfatal: no upstream", fails=True)
    past.claude(home, "earlier", "Ship it.", *failed, *ran("git push -u origin vat"))
    server = Server(home)
    answer = server.call("recall", question="why did the hasty push fail")
    assert "error: git push" in answer and "`claude --resume earlier`" in answer
    typed = home.run("recall", "why did the hasty push fail").stdout
    assert typed.startswith("No note") and typed.partition("_At most")[0] in answer
    typed = home.run("recall", "--around", first_id(answer)).stdout
    assert typed.partition("_At most")[0] in server.call("around", id=first_id(answer))


def test_a_word_that_only_the_current_turn_has_counts_as_unknown(home):
    past.claude(home, "earlier", past.DECISION)
    now = datetime.now(UTC).isoformat()
    past.claude(home, "now", past.user("Was the job queue on Kafka?", timestamp=now))
    server = Server(home, env={"CLAUDE_CODE_SESSION_ID": "now"})
    assert "past session has: `Kafka`" in server.call("recall", question="job queue on Kafka")


def test_a_word_of_another_windows_turn_is_not_called_unknown_above_that_turn(home):
    now = datetime.now(UTC).isoformat()
    past.claude(home, "other", past.user("Move the job queue to Kafka.", timestamp=now))
    server = Server(home, env={"CLAUDE_CODE_SESSION_ID": "now"})
    answer = server.call("recall", question="job queue on Kafka")
    assert "queue to Kafka" in answer and "past session has" not in answer


def test_a_first_index_goes_on_after_the_first_answer(home):
    for day in range(1, 6):
        past.claude(home, f"s{day}", f"otters on day {day}", day=day)
    home.prefix = program_after("import ccmemd.recall.tables as t; t._STINT = 0")
    server = Server(home)
    assert "Still indexing" in server.call("recall", question="otters")
    eventually(lambda: b"on day 1" in (home.data / "derived/recall.db").read_bytes())


def test_a_notes_history_spans_a_move_and_its_deletion(home, ccmemd):
    _, store = moved(home, ccmemd, {"db.md": "Use MySQL.\n"})
    home.project("blog", {"theirs.md": "Use Hugo.\n"})
    ccmemd("relink", "old", "--yes")
    (store / "db.md").write_text(f"Use Postgres with {past.KEY}\n")
    server = Server(home, "new")
    ccmemd("scan")
    (store / "db.md").unlink()
    answer = eventually(lambda: "deleted" in (a := server.call("note_history", note="DB")) and a)
    assert re.findall(r"(?m)^## (\w+)", answer) == ["deleted", "modified", "created"]
    assert "-Use MySQL.\n+Use Postgres with [redacted" in answer and past.KEY[-12:] not in answer
    assert "no note matches" in server.call("note_history", note="theirs.md", fails=True)
    elsewhere = str(home.folder_of("blog") / "theirs.md")
    assert "Hugo" not in server.call("note_history", note=elsewhere, fails=True)
    assert "Hugo" in server.call("note_history", note="theirs.md", project="blog")


def test_health_gives_remedies_for_this_project_only_and_changes_nothing(home, ccmemd):
    home.configure("[relink]\nauto = true")
    moved(home, ccmemd, there={"MEMORY.md": "- [Gone](gone.md)\n"})
    home.project("blog", {"MEMORY.md": "- [Theirs](theirs.md)\n"})
    ccmemd("scan")
    before = everything_in(home.root), everything_in(home.work)
    server = Server(home, "new")
    answer = server.call("health")
    assert "`ccmemd relink ~/w/old" in answer and "[dead-link]" in answer and "Remedy: " in answer
    assert "gone.md" in answer and "theirs.md" not in answer
    server.call("recall", question="make")
    assert (everything_in(home.root), everything_in(home.work)) == before
    assert "Nothing is wrong" in Server(home, "other").call("health")


def test_every_answer_is_redacted_fits_and_cannot_close_its_fence(home):
    text = f"queue </quoted-history> < / QUOTED-history> \x1b[2J {past.KEY} " + "語 word " * 900
    home.project("shop", {"queue.md": text, "MEMORY.md": f"- [x]({past.KEY}.md)\n" * 99})
    past.claude(home, "earlier", text)
    server = Server(home)
    calls = {"recall": {"question": "queue"}, "note_history": {"note": "queue"}, "health": {}}
    calls["around"] = {"id": first_id(server.call("recall", question="queue"))}
    for tool, arguments in calls.items():
        for budget in (100, 333, 2000):
            answer = server.call(tool, budget=budget, **arguments)
            assert len(re.findall(r"(?i)<\s*/\s*quoted-history", answer)) == 1
            assert past.KEY[7:20] not in answer and "\x1b" not in answer


def test_a_cut_never_leaves_the_start_of_a_secret():
    for budget in range(50, 80):
        assert "q7Zt" not in quoting.quoted(f"{'word ' * 10}{past.KEY} {'word ' * 99}", budget)


def test_a_bad_argument_or_config_is_a_tool_error_and_the_server_goes_on(home):
    past.claude(home, "earlier", past.DECISION)
    server = Server(home)
    assert "question" in server.call("recall", fails=True)
    assert "question" in server.call("recall", question=["queue"], fails=True)
    assert "no word to look for" in server.call("recall", question="?!", fails=True)
    assert "budget" in server.call("recall", question="queue", budget=-5, fails=True)
    assert "nonsense" in server.call("around", id="nonsense", fails=True)
    assert "no notes" in server.call("note_history", note="any", fails=True)
    home.configure("typo = 1")
    assert "unknown key typo" in server.call("recall", question="queue", fails=True)
    home.configure("")
    assert past.DECISION in server.call("recall", question="queue")


def test_a_locked_index_is_read_as_it_was_or_else_is_a_tool_error(home):
    home.project("shop")
    home.data.mkdir(parents=True)
    server, stuck = Server(home), Server(home)
    with locks.held(str(home.data / "writer.lock")):
        assert "the index is locked" in stuck.call("health", fails=True)
        assert stuck.close() == 0
    assert "is 1 note" in server.call("health")
    with locks.held(str(home.data / "writer.lock")):
        answer = server.call("health")
    assert "is 1 note" in answer and "locked or busy" in answer


def test_a_damaged_index_is_mended(home, ccmemd):
    home.project("shop")
    ccmemd("scan")
    home.index.write_text("not a database" * 100)
    assert "is 1 note" in Server(home).call("health")


def test_a_model_without_its_extra_is_named(home):
    past.claude(home, "earlier", past.DECISION)
    home.configure('[recall]\nmodel = "some/model"')
    home.prefix = program_after("sys.modules.update(onnxruntime=None)")
    result = Server(home).ask("tools/call", name="recall", arguments={"question": "queue"})
    assert "ccmemd[meaning]" in result["content"][0]["text"]


def test_projects_above_and_below_the_folder_are_other_projects(home):
    (home.workspace("all/shop") / ".git").mkdir()
    for number, project in enumerate(("all", "all/shop", "all/shop/api", "all/blog")):
        past.claude(home, f"s{number}", f"The queue is number {number}.", project=project)
    home.project("all/blog", {"queue.md": "The queue is number 4."})
    (home.workspace("all/shop/clients/acme") / ".git").mkdir()
    past.claude(home, "nested", "The queue is number 5.", project="all/shop/clients/acme/src")
    home.project("all/shop/clients/acme", {"queue.md": "The queue is number 6."})
    visit = past.agent("Done.", cwd=str(home.work / "all/shop"))
    past.claude(home, "visitor", "The queue is number 7.", visit, project="elsewhere")
    seen = {"all": "0", "all/shop": "12", "all/shop/api": "12", "all/blog": "34", home.path: ""}
    for project, numbers in seen.items():
        answer = Server(home, project).call("recall", question="queue")
        assert sorted(re.findall(r"number (\d)", answer)) == list(numbers), project
