"""`ccmemd sync`, against a stand-in for Titan on real stdio."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ccmemd.errors import Failure
from ccmemd.sessions.scope import Scope
from ccmemd.titan import delivery, titan
from ccmemd.titan.run import SyncDialogue, SyncRequest, sync
from tests.sessions import past
from tests.sessions.past import DECISION, KEY, agent, append, claude, codex
from tests.support.client import BINARY
from tests.support.home import CHECKOUT, snapshot

pytestmark = pytest.mark.slow

STAND_IN = str(Path(__file__).with_name("stand_in_titan.py"))
RULE = "Always run the linter before you commit."
DIES_WHILE_WRITING = """import os, sqlite3, sys
index = sqlite3.connect(sys.argv[1])
index.execute("PRAGMA cache_size = 1")
index.execute("INSERT INTO contents VALUES ('x', zeroblob(1000000))")
os._exit(9)"""


class Bench:
    def __init__(self, home):
        self.home, self.shop = home, home.workspace("shop")
        self._file = home.path / "titan.json"
        lists = ("script", "calls", "events", "packets", "memories")
        self._file.write_text(json.dumps({name: [] for name in lists}))
        self.command = [sys.executable, STAND_IN, str(self._file)]
        self.configure()

    def configure(self, **commands):
        keys = {"titan_command": self.command} | commands
        self.home.configure(
            "[sync]\n" + "\n".join(f"{k} = {json.dumps(v)}" for k, v in keys.items())
        )

    def __getitem__(self, name):
        return json.loads(self._file.read_text())[name]

    def set(self, **values):
        self._file.write_text(json.dumps(json.loads(self._file.read_text()) | values))

    def run(self, *arguments, **options):
        return self.home.run("sync", *arguments, cwd=self.shop, **options)

    def json(self, *arguments, **options):
        return self.home.json("sync", *arguments, cwd=self.shop, **options)

    def answering(self, answers, *arguments):
        """With a terminal on stdin."""
        ours, theirs = os.openpty()
        os.write(ours, answers.encode())
        command, pipe = self.home.command("sync", *arguments), subprocess.PIPE
        process = self.home.start(
            command, cwd=self.shop, stdin=theirs, stdout=pipe, stderr=subprocess.STDOUT
        )
        output = process.communicate(timeout=120)[0].decode()
        os.close(ours)
        os.close(theirs)
        return output

    def deliver(self, *prefix):
        """The library alone, which spares a start of the SDK."""
        self.configure(titan_command=[*self.command, *prefix])
        return sync(SyncRequest(Scope(), everything=True), SyncDialogue()).receipts

    def lines(self):
        file = past.manifest_of(self.home)
        return [json.loads(line) for line in file.open()] if file.exists() else []

    def statuses(self):
        return sorted((line["session_id"], line["status"]) for line in self.lines())


@pytest.fixture
def bench(home):
    return Bench(home)


def test_findings_are_stored_retrieved_and_recorded_once(home, bench):
    title = {"type": "ai-title", "aiTitle": "Job queue"}
    first = claude(home, "a", "Lovely weather out there.", DECISION, title)
    claude(
        home,
        "b",
        agent(f"The root cause was that {KEY} had expired."),
        "go on then please",
        title,
        day=2,
    )
    codex(home, "c", RULE)
    claude(home, "low", "/login")
    claude(home, "keys", "Use these: " + " ".join(f"{KEY}{n}" for n in range(6)))
    append(past.rollout(home, "odd"), {"v": 9})
    claude(home, "far", DECISION, project="blog")
    home.store("shop", cwd=False)
    (home.path / ".codex/memories").mkdir()
    (home.path / ".codex/memories/MEMORY.md").write_text("Workers run on ARM.")
    before = snapshot(home.root) | snapshot(home.path / ".codex")
    report = bench.run("--yes", "--include-unknown", env={"MODEL_KEY": "passed on"}).stdout
    assert [one for one in bench.statuses() if not one[0].startswith("note-")] == [
        ("a", "imported_cluster"),
        ("b", "imported_cluster"),
        ("c", "imported_single"),
        ("keys", "skipped_secret_heavy"),
        ("low", "skipped_low_signal"),
        ("odd", "skipped_unknown_schema"),
    ]
    sent = [line for p in bench["packets"] for text in p.values() for line in text.split("\n")]
    assert f"[source:claude-code] Decision: {DECISION}" in sent
    assert f"[source:codex] Instruction: {RULE}" in sent
    assert "[source:claude-code] Note: build-tool: Builds run with make." in sent
    assert all(line.startswith(("[source:claude-code] ", "[source:codex] ")) for line in sent)
    assert KEY not in str(sent) + report + str(bench.lines()) and "weather" not in str(sent)
    assert "import-claude-code-a" in {memory["session_id"] for memory in bench["memories"]}
    assert bench["model_key"] == "passed on"
    for part in (
        "3 sessions and 2 notes, in 4 clusters",
        "API key (1)",
        "Retrieved: 1 memory",
        "Codex: 1 full",
        "~/.titan/",
    ):
        assert part in report
    [line] = [line for line in bench.lines() if line["session_id"] == "a"]
    assert line["fingerprint"] == f"sha256:{hashlib.sha256(first.read_bytes()).hexdigest()}"
    assert " ".join(line) == (
        "imported_at source_agent session_id session_file fingerprint project thread_name "
        "timestamp schema_family signal_quality titan_method status cluster notes"
    )
    assert past.manifest_of(home).stat().st_mode & 0o777 == 0o600
    calls, lines = bench["calls"], bench.lines()
    assert bench.json("--yes", "--include-unknown")["already_imported"] == 5
    assert (bench["calls"], bench.lines()) == (calls, lines)
    assert snapshot(home.root) | snapshot(home.path / ".codex") == before


def test_a_dry_run_writes_nothing_and_shows_what_a_real_one_sends(home, bench):
    claude(home, "a", DECISION)
    home.store("shop", cwd=False)
    home.project("blog", {"a.md": "Not this project's."})
    (reviewer := bench.shop / ".claude/agent-memory/reviewer").mkdir(parents=True)
    (reviewer / "style.md").write_text("Reviews begin with the tests.")

    def dry_run():
        before = snapshot(home.path)
        planned = bench.json("--dry-run")["clusters"]
        assert snapshot(home.path) == before
        return planned

    planned = dry_run()
    home.run("scan")
    assert dry_run() == planned
    home.run("status")
    assert dry_run() == planned
    assert "Reviews begin" in str(planned)
    assert len(planned) == 2 and bench.json("--yes")["clusters"] == planned


@pytest.mark.parametrize("harm", [Path.unlink, lambda index: index.write_bytes(b"x" * 8192)])
def test_a_dry_run_knows_what_the_backup_of_a_lost_index_knows(home, bench, harm):
    other = home.path / "second-profile"
    (memory := other / "projects/-gone/memory").mkdir(parents=True)
    (memory / "style.md").write_text("Reviews begin with the tests.")
    home.run("scan", env={"CLAUDE_CONFIG_DIR": str(other)})
    harm(home.index)
    [backup] = home.data.glob("backups/*.db")
    assert subprocess.run([sys.executable, "-c", DIES_WHILE_WRITING, backup]).returncode == 9
    assert Path(f"{backup}-journal").exists()

    before = snapshot(home.path)
    dry = bench.run("--all", "--dry-run", "--json")
    assert snapshot(home.path) == before and not dry.stderr
    planned = json.loads(dry.stdout)["clusters"]
    assert "Reviews begin" in str(planned)
    assert json.loads(bench.run("--all", "--yes", "--json").stdout)["clusters"] == planned


def test_an_edited_note_is_imported_again(home, bench):
    store = home.store("shop", cwd=False)
    bench.run("--yes")
    (store / "build-tool.md").write_text("Builds run with ninja.")
    [cluster] = bench.json("--dry-run")["clusters"]
    assert "ninja" in cluster["thoughts"]


def test_no_credential_in_a_note_goes_to_titan(home, bench):
    password = "Tq7#vLm2" + "-Rz9"
    text = f"The password for the NAS is {password}\n"
    home.store("shop", {"nas.md": text, "wide.md": text.encode("utf-16")}, cwd=False)
    report = bench.json("--dry-run")
    [cluster] = report["clusters"]
    assert "NAS is [redacted password]" in cluster["thoughts"] and "Tq7" not in str(report)
    [problem] = report["problems"]
    assert "wide.md: it is not UTF-8 text" in problem


def test_without_titan_it_says_how_to_get_it_and_writes_nothing(home, bench):
    claude(home, "a", DECISION)
    bench.configure(titan_command=["no-such-titan"])
    before = snapshot(home.path)
    said = bench.run("--yes", code=1).stderr
    assert "kuwosaad/titan-pi-memory (with 'mcp<2'),\nor set sync.titan_command" in said
    assert DECISION in bench.run("--dry-run").stdout
    assert snapshot(home.path) == before


def test_a_server_that_dies_or_is_not_titan_is_named_as_such(bench):
    def cause(command):
        with pytest.raises(Failure) as caught, titan.connect(command):
            pass
        return f"{caught.value.cause} {caught.value.advice}"

    assert "no module named x" in cause(["sh", "-c", "echo no module named x >&2"])
    assert "not Titan" in cause([*bench.command, "other_"])


def test_nothing_is_sent_without_a_yes(home, bench):
    claude(home, "a", DECISION)
    claude(home, "low", "/login")
    result = bench.run(code=1)
    assert DECISION in result.stdout and "--yes" in result.stderr
    assert bench["calls"] == bench.lines() == []


def test_not_even_the_manifest_is_written_without_a_yes(home, bench):
    claude(home, "low", "/login")
    assert "--yes" in bench.run(code=1).stderr and not bench.lines()
    assert "Record 1 as skipped" in bench.answering("y\n")
    assert bench.statuses() == [("low", "skipped_low_signal")]


def test_sessions_with_no_cwd_are_asked_about_and_left_out_by_yes(home, bench):
    past.old_codex(home, "old", DECISION)
    assert bench.json("--yes")["unknown_cwd"] == 1 and not bench.lines()
    assert "Include them?" in bench.answering("y\ny\n")
    assert bench.statuses() == [("old", "imported_single")]


def test_the_default_is_twenty_per_agent_and_all_goes_ten_at_a_time(home, bench):
    for day in range(1, 23):
        claude(
            home,
            f"s{day}",
            f"Never touch t{day}.",
            {"type": "ai-title", "aiTitle": f"t{day}"},
            day=day,
        )
    codex(home, "c", RULE)
    members = {name for one in bench.json("--dry-run")["clusters"] for name in one["members"]}
    assert members == {"c", *(f"s{day}" for day in range(3, 23))}
    said = bench.answering("y\nn\n", "--all")
    assert "Batch 2 of 3" in said and "the rest was not sent" in said
    assert len(bench.lines()) == 10
    bench.run("--all", "--yes")
    assert len(bench.lines()) == len(bench["memories"]) == 23


def test_either_manifest_drops_by_id_or_fingerprint_and_a_torn_line_swallows_nothing(home, bench):
    claude(home, "by-id", DECISION)
    digest = hashlib.sha256(claude(home, "copy", DECISION).read_bytes()).hexdigest()
    claude(home, "failed", RULE)
    legacy = past.manifest_of(home, "claude-sync")
    append(legacy, {"session_id": "by-id", "status": "imported_cluster"})
    append(
        legacy, {"session_id": "x", "fingerprint": f"sha256:{digest}", "status": "imported_single"}
    )
    append(legacy, {"session_id": "failed", "status": "failed_titan_store"})
    append(current := past.manifest_of(home)).write_text('{"session_id": "to')
    bench.deliver("titan_")
    current.write_text(current.read_text().partition("\n")[2])
    assert bench.statuses() == [("copy", "skipped_duplicate"), ("failed", "imported_single")]


@pytest.mark.parametrize("trap", ["empty", "lose", "error", "fallback", "prose"])
def test_only_what_is_retrievable_counts_and_a_failure_is_retried(home, bench, trap):
    claude(home, "a", DECISION)
    bench.set(script=[trap])
    [receipt] = bench.deliver()
    assert receipt.error and bench.statuses() == [("a", "failed_titan_store")]
    bench.set(calls=[])
    [receipt] = bench.deliver()
    assert receipt.memories == [f"Decision: {DECISION}"]
    assert bench.lines()[-1]["status"] == "imported_single"
    used, fresh = (bench["calls"].index(f"store {event}") for event in bench["events"])
    assert "query" in bench["calls"][used:fresh]


def test_a_failure_sets_the_exit_code_and_does_not_stop_the_rest(home, bench):
    claude(home, "a", DECISION)
    codex(home, "b", RULE)
    bench.set(script=["error"])
    assert "Failed: import-claude-code-a: the model is down" in bench.run("--yes", code=1).stdout
    assert bench.statuses() == [("a", "failed_titan_store"), ("b", "imported_single")]


def test_a_lost_manifest_stores_nothing_twice_even_if_the_search_misses(home, bench):
    claude(home, "a", DECISION)
    bench.set(strict_search=True)
    bench.deliver()
    past.manifest_of(home).unlink()
    bench.deliver()
    assert len(bench["memories"]) == 1 and bench.statuses() == [("a", "imported_single")]


@pytest.mark.parametrize(("act", "code"), [("kill-before", -9), ("kill-after", -9), ("crash", 1)])
def test_an_interrupted_sync_stores_nothing_twice_and_skips_nothing(home, bench, act, code):
    title = {"type": "ai-title", "aiTitle": "Job queue"}
    claude(home, "a", DECISION, title, day=2)
    codex(home, "b", RULE)
    bench.set(script=[act])
    bench.run("--yes", code=code)
    assert "imported" not in str(bench.statuses())
    claude(home, "joins-the-cluster", "I prefer small jobs.", title, day=1)
    bench.deliver()
    remembered = str(bench["memories"])
    assert [remembered.count(word) for word in ("Postgres", "linter", "small jobs")] == [1, 1, 1]
    imported = [name for name, status in bench.statuses() if status.startswith("imported")]
    assert imported == ["a", "b", "joins-the-cluster"]


def test_two_syncs_do_not_run_at_once(home, bench):
    with delivery.only_sync():
        assert "another sync" in bench.run("--yes", code=1).stderr


def test_the_plan_names_the_distill_command_which_gets_redacted_text_only_after_a_yes(home, bench):
    claude(home, "a", f"the upload key is {KEY} for now")
    sent = home.path / "sent"
    bench.configure(distill_command=["sh", "-c", f"cat > {sent}; echo 'decision: Keys rotate.'"])
    assert bench.run("--dry-run").stdout.startswith("Redacted conversations go to a model")
    assert bench.run(code=1).stdout.startswith("Redacted conversations go to a model")
    assert not sent.exists()
    bench.run("--yes")
    assert "the upload key is [redacted API key] for now" in sent.read_text()
    assert bench["packets"][0]["thoughts"] == "[source:claude-code] Decision: Keys rotate."


def test_the_real_client_as_a_filter_attaches_no_file_and_leaves_no_session(home, bench, client):
    (private := home.path / "private.txt").write_text("wombat")
    claude(home, "a", f"{DECISION} See @{private} too.")
    flags = '-p --safe-mode --no-session-persistence --tools "" --strict-mcp-config'
    script = (
        f'CLAUDE_ENV="CLAUDE_CODE_DISABLE_ATTACHMENTS=$CLAUDE_CODE_DISABLE_ATTACHMENTS" HOME=/ '
        f'{CHECKOUT}/tests/support/run-claude {home.path} "$PWD" "" {flags} && echo NONE'
    )
    bench.configure(distill_command=["sh", "-c", script])
    before = snapshot(home.root / "projects")
    bench.run("--yes", env={"CLAUDE_BIN": BINARY, "MOCK_LOG": str(home.path / "requests.jsonl")})
    assert DECISION in client.sent() and "wombat" not in client.sent()
    assert snapshot(home.root / "projects") == before
    assert bench.statuses() == [("a", "skipped_low_signal")]
