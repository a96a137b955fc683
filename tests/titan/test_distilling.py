"""Redaction, distilling and clustering."""

import pytest

from benchmarks import distiller as measurement
from ccmemd.errors import Failure
from ccmemd.secrets.conversations import redact
from ccmemd.sessions.model import Role
from ccmemd.titan import model_distiller, packets
from ccmemd.titan.distiller import Distiller, distil_note
from ccmemd.titan.items import SyncItem
from tests.sessions.past import DECISION, KEY
from tests.support.home import CHECKOUT

DUMP, SSH = "[redacted environment dump]", "[redacted SSH material]"


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        (f"see\nHOME=/home/ada\nexport TERM=xterm\nKEY={KEY}\nthere", f"see\n{DUMP}\nthere"),
        ("see\r\nA=1\r\nB=2\r\nC=3\r\nthere", f"see\r\n{DUMP}\r\nthere"),
        ("got A=1 B=2 C=3 D=4 E=5 back", f"got {DUMP} back"),
        ("{'A': '1', 'B': '2', 'C': '3', 'D': '4'}", "{" + DUMP + "}"),
        (
            "Look.\n$ cat ~/.ssh/config\nHost prod\n  User ada\n\nThanks.",
            f"Look.\n{SSH}\n\nThanks.",
        ),
        ("In ~/.ssh/config:\n\n```\nHost a\n\nHost b\n```\nOK.", f"{SSH}\n\n{SSH}\nOK."),
        ("Host prod\n  HostName 10.0.0.7\n\nOK.", f"{SSH}\n\nOK."),
        ("ssh-ed25519 AAAAC3NzaC1lZDI1 ada@box", SSH),
        ("Run CI=1 DEBUG=0 make over ssh.", "Run CI=1 DEBUG=0 make over ssh."),
    ],
)
def test_environment_dumps_and_ssh_material_are_redacted(text, redacted):
    assert redact(text).text == redacted


def distil(*messages):
    distiller = Distiller()
    for role, text in messages:
        distiller.hear(Role(role), text)
    return [f"{kind}: {text}" for kind, text in distiller.findings()]


def test_liking_something_in_an_app_is_no_preference():
    assert distil(("user", "when I like a post, its counter stays at zero")) == []
    assert distil(("user", "I like small commits.")) == ["preference: I like small commits."]


def test_statements_and_the_agents_summary_are_picked_and_chatter_is_not():
    assert distil(
        ("user", "Morning all. Never push to main. Have a look.\n```\nNever run this code.\n```"),
        ("agent", "The issue is the cache. We still need to run the tests."),
        (
            "agent",
            "The issue is the clock.\n\n## Follow-ups\n- Alert on drift soon\n\nBye for now.",
        ),
        ("agent", "I fixed the expiry check. The docs are not yet updated."),
    ) == [
        "instruction: Never push to main.",
        "root cause: The issue is the clock.",
        "to-do: The docs are not yet updated.",
        "summary: I fixed the expiry check.",
    ]


def test_an_expanded_template_gives_no_instructions_but_the_words_before_it_do():
    template = "## Outline\n" + "Load the spec. " * 80 + "\n## Rules\nNever modify any file."
    assert distil(("user", template)) == []
    assert distil(("user", f"{DECISION}\n{template}")) == [f"decision: {DECISION}"]


def test_a_compaction_summary_is_kept_in_a_script_without_spaces():
    assert distil(("summary", "我们修复了登录错误。缓存现在保存在磁盘上。")) == [
        "summary: 我们修复了登录错误。",
        "summary: 缓存现在保存在磁盘上。",
    ]


def test_a_flood_of_one_kind_keeps_its_latest_and_crowds_out_no_other():
    flood = (("agent", f"The root cause was bug {number}.") for number in range(500))
    findings = distil(("user", DECISION), *flood)
    assert len(findings) == 20
    assert (findings[0], findings[-1]) == (
        f"decision: {DECISION}",
        "root cause: The root cause was bug 499.",
    )


def test_a_short_note_goes_whole_and_a_bare_list_of_notes_not_at_all():
    [finding] = distil_note("a.md", "---\nname: Build\ndescription: The tool\n---\nUse make.\n")
    assert finding.text == "Build: The tool Use make."
    [finding] = distil_note("a.md", "---\nname: Build\ndescription: Use make\n---\nUse make.\n")
    assert finding.text == "Build: Use make."
    assert distil_note("MEMORY.md", "# Memory\n\n- [Build](a.md) — the tool\n") == []
    assert distil_note("MEMORY.md", "1. **[Build](a.md)** — the tool\n  - [Lint](b.md)\n") == []
    [finding] = distil_note("a.md", "- [Grafana](https://grafana.test) has the latency board\n")
    assert "latency board" in finding.text
    opening, rest = distil_note("a.md", "Some background here. " * 200 + DECISION)
    assert len(opening.text) < 1300 and rest.text == DECISION


def test_the_benchmarks_state_the_measured_precision_and_recall():
    page = (CHECKOUT / "docs/benchmarks.md").read_text("utf-8")
    for part in measurement.PARTS:
        assert measurement.table_row(part) in page


def item(name, title, project="/shop", agent="codex"):
    return SyncItem(agent, name, name, project, title, 1, "codex-current", found=object())


def test_clusters_share_a_project_an_agent_and_a_task():
    items = [
        item("a", "Fix the invoice migration"),
        item("b", "Add a dark theme"),
        item("c", "migrating invoices is slow"),
        item("d", "Fix the invoice migration", project="/blog"),
        item("e", "Fix the invoice migration", agent="claude-code"),
    ]
    assert sorted("".join(i.id for i in one) for one in packets.clusters_of(items)) == [
        "ac",
        "b",
        "d",
        "e",
    ]


def by_command(script, text=DECISION):
    findings = model_distiller.distil(["sh", "-c", script], [(Role.USER, text)])
    return [f"{kind}: {text}" for kind, text in findings]


def test_a_models_answer_is_parsed_and_redacted():
    script = f"echo 'Here is what I found'; echo '1. **Root cause:** {KEY} expired'"
    assert by_command(script) == ["root cause: [redacted API key] expired"]
    assert by_command("echo NONE") == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [("cat", "no findings"), ("true", "no findings"), ("echo log in >&2; exit 3", "3: log in")],
)
def test_a_command_that_echoes_or_fails_yields_no_findings(script, cause):
    with pytest.raises(Failure, match=cause):
        by_command(script, f"decision: {DECISION}\n" * 3)


def test_a_model_is_handed_both_ends_of_a_long_session(tmp_path):
    messages = ((Role.AGENT, f"step {number}; " + "x" * 900) for number in range(500))
    model_distiller.distil(["sh", "-c", f"cat > {tmp_path}/sent; echo NONE"], messages)
    sent = (tmp_path / "sent").read_text()
    assert "step 0;" in sent and "step 499;" in sent and len(sent) < 61_000
