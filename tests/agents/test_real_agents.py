"""The whole route, with the real Claude Code and the real Codex."""

import json
import tomllib

import pytest

from tests.sessions import past
from tests.support.codex import Codex
from tests.support.home import PROGRAM
from tests.support.stores import moved

pytestmark = pytest.mark.slow
SERVER = "mcp__plugin_ccmemd_memory"
# By default the client waits two seconds for a server, which a busy machine can exceed.
PATIENT = "MCP_CONNECTION_NONBLOCKING=false MCP_CONNECT_TIMEOUT_MS=60000"


def requests(home):
    return [json.loads(line) for line in (home.path / "requests.jsonl").open()]


def test_the_model_calls_recall_and_has_the_answer_in_its_next_request(home, client):
    shop = home.workspace("my shop")
    client.run(shop, "We keep the job queue in Postgres, since Redis lost jobs.")
    past.claude(home, "elsewhere", "The job queue of the blog is in RabbitMQ.", project="blog")
    home.run("setup", "claude", "--without", "service", "--yes")
    plugin = home.root / "skills/ccmemd"
    assert "Validation passed" in client.run(shop, "", "plugin", "validate", plugin)

    steps = "steps:" + json.dumps([[f"{SERVER}__recall", {"question": "where is the job queue"}]])
    client.run(shop, steps, "--allowedTools", SERVER, variables=PATIENT)
    first, *_, last = requests(home)
    assert f"{SERVER}__recall" in [tool["name"] for tool in first["tools"]]
    assert "Redis lost jobs" not in json.dumps(first) and "ccmemd:recall" in json.dumps(first)
    blocks = [b for m in last["messages"] if isinstance(m["content"], list) for b in m["content"]]
    (answer,) = (json.dumps(block) for block in blocks if block["type"] == "tool_result")
    assert "Redis lost jobs" in answer and "<quoted-history>" in answer
    assert "RabbitMQ" not in answer and "steps:" not in answer

    client.run(shop, steps, variables=PATIENT)  # the plugin has granted itself nothing
    assert "Redis lost jobs" not in client.sent()


def test_the_model_is_told_once_with_the_users_own_hook_and_without_it(home, ccmemd, client):
    moved(home, ccmemd)
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"{PROGRAM}  hook"}]}]}
    (settings := home.workspace("new/.claude") / "settings.local.json").write_text(
        json.dumps({"hooks": hooks})
    )
    home.run("setup", "claude", "--without", "service", "--yes")
    for expected_hooks in (2, 1):
        events = client.run(home.work / "new", "hi", "--output-format", "stream-json", "--verbose")
        answers = [json.loads(e)["stdout"] for e in events.splitlines() if '"hook_response"' in e]
        assert len(answers) == expected_hooks and len(list(filter(None, answers))) == 1
        assert json.dumps(requests(home)[-1]["messages"]).count("stayed behind") == 1
        settings.unlink(missing_ok=True)


def test_codex_starts_the_server_from_its_own_configuration(home):
    codex = Codex(home)
    codex.config.write_text(before := '# mine\nmodel = "some-model"\n')
    home.root = home.path / "another root"
    home.env["CLAUDE_CONFIG_DIR"] = str(home.root)
    past.claude(home, "earlier", past.DECISION)
    assert "codex mcp add ccmemd" in home.run("setup", "codex", "--dry-run").stdout
    assert codex.config.read_text() == before
    home.run("setup", "codex", "--yes")
    assert tomllib.loads(codex.config.read_text())["mcp_servers"]["ccmemd"]["command"] == PROGRAM
    assert "Nothing to do" in home.run("setup", "codex").stdout
    assert {one["part"]: one["state"] for one in home.json("setup")}["codex"] == "on"

    answer = codex.call(home.workspace("shop"), "ccmemd", "recall", question="job queue")
    assert past.DECISION in answer

    home.run("setup", "codex", "--remove", "--yes")
    assert "ccmemd" not in codex.config.read_text() and before in codex.config.read_text()


def test_a_missing_or_failing_codex_is_reported(home):
    no_codex = {"PATH": str(home.work)}
    assert "not on PATH" in home.run("setup", "codex", "--yes", code=1, env=no_codex).stderr
    Codex(home).config.parent.rmdir()
    assert "does not exist" in home.run("setup", "codex", "--yes", code=1).stderr
