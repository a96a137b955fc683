"""Recalling what was done: commands, errors, edits and subagents."""

import itertools
import os
import re
import subprocess
import sys

import pytest

from ccmemd.disk import locks
from ccmemd.recall import page, tables
from ccmemd.refresh.opening import open_index
from ccmemd.sessions.scope import Scope
from ccmemd.text.tokens import estimate
from tests.sessions.past import DECISION, KEY, agent, append, claude, user
from tests.support.home import CHECKOUT

from .test_recall import find, stored, texts

pytestmark = pytest.mark.slow

CALLS = (f"toolu_{number}" for number in itertools.count())


def call(tool, output="", *, fails=False, **arguments):
    """A tool call and its result."""
    name = next(CALLS)
    use = {"type": "tool_use", "id": name, "name": tool, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": fails}
    return {"type": "assistant", "message": {"content": [use]}}, user([result])


def ran(command, output="", **more):
    return call("Bash", output, command=command, **more)


def said(home, question):
    return [(passage.role, passage.text) for passage in find(home, question)]


@pytest.fixture
def ledger(home):
    """A passage of each kind about one subject, each in a session of its own."""
    claude(home, "u", "Keep the ledger in euros, whatever else happens to it.")
    claude(home, "a", agent("The ledger is a table of all the payments that were made."))
    claude(home, "c", *ran("make ledger"))
    claude(home, "e", *call("Write", file_path=f"{home.work}/shop/src/ledger.py", content="x = 1"))
    claude(home, "f", *ran("./check", "Exit code 1\nledger is out of balance", fails=True))


@pytest.mark.parametrize(
    ("question", "role"),
    [
        ("Which command did we run for the ledger?", "command"),
        ("how do we build the ledger", "command"),
        ("Which file has the ledger?", "edit"),
        ("What went wrong with the ledger?", "error"),
        ("What did I say about the ledger?", "user"),
        ("What is the ledger?", "agent"),
    ],
)
def test_the_kind_that_the_question_asks_for_comes_first(home, ledger, question, role):
    assert find(home, question)[0].role == role


def test_a_command_is_one_line_and_an_edit_names_its_file_from_the_project(home):
    edit = call("Edit", file_path=f"{home.work}/shop/src/tax.py", new_string="def vat():\n  pass")
    claude(home, "a", *ran("make \\\n  invoices", description="Print the bills"), *edit)
    assert said(home, "bills")[0] == ("command", "make \\ invoices  # Print the bills")
    assert said(home, "vat")[0] == ("edit", "src/tax.py  # def vat(): pass")


@pytest.mark.parametrize("is_read_between", [False, True])
def test_a_failed_command_comes_with_its_error_and_what_succeeded_next(home, is_read_between):
    use, result = ran("git push", "Exit code 128\nfatal: no upstream branch", fails=True)
    claude(home, "a", use)
    if is_read_between:
        assert said(home, "push") == [("command", "git push")]
    also_failed = ran("git push -x", "Exit code 129", fails=True)
    claude(home, "a", result, *ran("ls"), *ran("pwd"), *also_failed, *ran("git push -u origin vat"))
    assert said(home, "no upstream")[:2] == [
        ("error", "git push\nExit code 128\nfatal: no upstream branch"),
        ("command", "git push -u origin vat"),
    ]
    assert ("command", "git push") not in said(home, "push")


def test_parallel_calls_each_get_their_own_result(home):
    good, good_result = ran("make docs", "built 12 pages")
    bad, bad_result = ran("make lint", "Exit code 2\nunused import", fails=True)
    claude(home, "a", bad, good, good_result, bad_result)
    assert set(said(home, "make")) == {
        ("error", "make lint\nExit code 2\nunused import"),
        ("command", "make docs"),
        ("output", "make docs\nbuilt 12 pages"),
    }


def test_of_a_long_output_only_the_head_and_the_tail_are_indexed(home):
    bulk = "".join(f"line {number}\n" for number in range(2000))
    claude(home, "a", *ran("make", f"otters\n{bulk}walrus\n{bulk}koalas"))
    assert texts(home, "otters") and texts(home, "koalas") and b"walrus" not in stored(home)


SPELLINGS = ("roundVat", "round_vat", "round vat", "RoundVAT", "ROUND_VAT", "round-vat")


@pytest.mark.parametrize("asked", SPELLINGS)
def test_every_spelling_of_a_name_finds_the_others_first(home, asked):
    calls = {f"Call {name} in step{n} of job{n} on day{n}." for n, name in enumerate(SPELLINGS)}
    for number, text in enumerate(sorted(calls)):
        claude(home, f"s{number}", text)
    claude(home, "apart", "The vat of paint is round and it is also blue.", day=2)
    assert set(texts(home, asked)[: len(calls)]) == calls


def test_a_name_in_mixed_case_is_found_in_lower_case_and_the_other_way_round(home):
    claude(home, "a", "Push it to GitHub now.")
    claude(home, "b", "the postgresql statusline is slow")
    assert texts(home, "github") == ["Push it to GitHub now."]
    assert texts(home, "PostgreSQL") == texts(home, "status line") != []


@pytest.mark.parametrize(
    "asked", ["vat.py", "tax/vat.py", "/old/place/src/tax/vat.py", r"tax\vat.py"]
)
def test_a_path_and_its_last_parts_find_one_another(home, asked):
    claude(home, "a", *call("Write", file_path=f"{home.work}/shop/src/tax/vat.py"))
    claude(home, "b", "Have a look at vat.py for me.")
    assert set(texts(home, asked)) == {"src/tax/vat.py", "Have a look at vat.py for me."}


def test_a_command_is_found_through_the_prompt_of_its_turn(home):
    looks = [record for number in range(5) for record in ran(f"ls part{number}")]
    claude(home, "a", "Get staging ready.", *looks, *ran("make seed N=5"), *looks)
    claude(home, "a", "Now the demo, please.", *looks, *ran("make seed N=9"))
    assert texts(home, "command to seed staging")[0] == "make seed N=5"
    assert texts(home, "command to seed the demo")[0] == "make seed N=9"


def test_a_projects_name_counts_for_its_sessions(home):
    for project, command in (("shop", "make release A=1"), ("blog", "make release B=2")):
        claude(
            home,
            project,
            "Time to go live.",
            *ran("ls"),
            *ran("pwd"),
            *ran(command),
            project=project,
        )
    assert texts(home, "command to release the shop")[0] == "make release A=1"
    assert texts(home, "command to release the blog")[0] == "make release B=2"


def test_a_long_message_reads_as_one_and_its_heading_counts_for_all_of_it(home):
    paragraphs = [f"Point {number} is {'very ' * 50}plain." for number in range(8)]
    claude(home, "a", agent("\n\n".join(["## Otters", *paragraphs, "─" * 80])))
    printed = home.run("recall", "otters").stdout
    assert printed.count("agent:") == 1 and "Point 7" in printed and "────" not in printed


def test_many_headless_runs_do_not_bury_what_was_typed(home):
    claude(home, "typed", user("The nightly report goes to finance only.", entrypoint="cli"))
    for run in range(400):
        prompt = user(f"Send nightly report {run} to the list.", entrypoint="sdk-cli")
        claude(home, f"run{run}", prompt, agent("The nightly report is sent."), day=9)
    found = texts(home, "nightly report")
    assert "finance" in found[0] and found.count("The nightly report is sent.") <= 1


def test_a_subagents_prose_counts_to_its_session(home):
    file = claude(home, "a", "Look into the money code.")
    report = agent("Rounding happens in the exporter.", isSidechain=True, sessionId="a")
    append(file.with_suffix("") / "subagents/agent-1.jsonl", report)
    (passage,) = home.json("recall", "rounding", "--here", cwd=home.workspace("shop"))
    assert (passage["role"], passage["session"]) == ("subagent", "a")
    assert passage["resume"] == "claude --resume a"


def test_secrets_and_credential_files_in_the_work_reach_no_table(home):
    claude(
        home,
        "a",
        *ran(f"deploy --key {KEY}", f"using {KEY}", description=f"With {KEY}"),
        *ran("deploy again", f"Exit code 1\nbad {KEY}", fails=True),
        *ran("cat .env", "COLOUR=walrus"),
        *call("Write", file_path="/app/.env", content="COLOUR=narwhal"),
        *call("Write", file_path="/app/deploy.py", content=f"key = '{KEY}'"),
    )
    assert {role for role, _ in said(home, "deploy")} == {"command", "output", "error", "edit"}
    # Also in the parts into which a change of case divides it.
    for secret in ("walrus", "narwhal", KEY[-12:], KEY[-6:]):
        assert secret.lower().encode() not in stored(home)


@pytest.mark.parametrize("how", ["exclude", "forget", "delete"])
def test_work_that_must_go_leaves_no_trace(home, how):
    claude(home, "other", DECISION, project="blog")
    file = claude(
        home,
        "gone",
        *ran("feed quokkaOne", "quokkaTwo"),
        *ran("feed quokkaThree", "Exit code 1\nquokkaFour", fails=True),
        *call("Write", file_path="/quokkaFive.py", content="x " * 60 + "quokkaSix"),
    )
    append(file.with_suffix("") / "subagents/agent-1.jsonl", agent("quokka", sessionId="gone"))
    assert len(texts(home, "quokka")) == 5
    if how == "exclude":
        home.configure(f'exclude = ["{home.work}/shop"]')
    elif how == "forget":
        home.run("forget", "--session", "gone", "--yes")
    else:
        file.unlink()
    assert texts(home, "quokka") == [] and texts(home, "postgres") == [DECISION]
    assert b"uokka" not in stored(home)


def test_words_that_occur_nowhere_are_named_first(home):
    claude(home, "a", DECISION)
    remark = "No note or past session has: `Kafka`."
    question = "What did I say about the Kafka job queue in Postgres?"
    assert home.run("recall", question).stdout.startswith(f"{remark}\n# Claude Code")
    assert remark in home.run("recall", question, "--json").stderr
    assert "No note" not in home.run("recall", "What did I say about the queue?").stdout


def test_a_missing_name_and_poor_matches_give_no_passage(home):
    claude(home, "a", DECISION, agent("The consumer is a group of two people."))
    answer = home.run("recall", "How did we size the Kafka queue partitions?").stdout
    assert (
        answer == "Nothing matches.\nNo note or past session has: `size`, `Kafka`, `partitions`.\n"
    )
    # Plain words may be the asker's own for the same thing, and a date is no name.
    assert DECISION in texts(home, "How did we size the queue partitions?")
    assert "No note" not in home.run("recall", "the queue on 8 May 2026, or yesterday").stdout


def test_a_verb_is_found_in_its_irregular_forms(home):
    claude(home, "a", "The upgrade broke it.")
    assert texts(home, "what did we break?") == ["The upgrade broke it."]


def test_a_long_command_of_several_lines_is_joined_with_its_error(home):
    script = "git commit -m 'otters\n\n" + "- more of them\n" * 60 + "'"
    claude(home, "a", *ran(script, "Exit code 1\nhook said no", fails=True))
    ((role, text),) = said(home, "otters")
    assert role == "error" and text.splitlines()[1:] == ["Exit code 1", "hook said no"]


def test_a_page_with_many_unknown_words_still_fits(home):
    claude(home, "a", DECISION)
    question = "postgres " + " ".join(f"{'ö' * 40}{number}" for number in range(20))
    assert estimate(home.run("recall", question, "--budget", "50").stdout) <= 50


def test_damaged_logs_take_one_line_of_warning_and_only_when_there_is_no_answer(home):
    for name in "abcd":
        with claude(home, name, DECISION).open("a") as stream:
            stream.write("{torn\n")
    assert home.run("recall", "queue").stderr == ""
    (warning,) = home.run("recall", "otters").stderr.splitlines()
    assert "4 problems with logs" in warning and "ccmemd sessions" in warning


def test_the_benchmark_counts_what_is_answered_missed_and_refused(home):
    claude(home, "a", DECISION, *ran("make  otters"))
    questions = append(
        home.path / "questions.jsonl",
        {"question": "How did we make otters?", "kind": "command", "evidence": ["make otters"]},
        {"question": "Which queue?", "kind": "decision", "evidence": ["RabbitMQ"]},
        {"question": "Why Kafka?", "kind": "none", "evidence": []},
    )
    command = [sys.executable, "-m", "benchmarks.recall_work", home.path, questions, "--model="]
    table = subprocess.check_output(command, cwd=CHECKOUT, text=True)
    assert "| command (1) | 1 (100%) | 1 (100%) |\n| decision (1) | 0 (0%) | 0 (0%) |" in table
    assert "| Without one (1): refused | 1 |" in table


def test_around_reads_on_from_an_id_on_the_page(home):
    claude(home, "a", "Ship it.", *ran("make otters"), agent("Shipped."))
    (passage, *_) = home.json("recall", "otters")
    near = home.run("recall", "--around", f"[{passage['id'].upper()}]").stdout
    assert re.search(r"\] user: Ship it.\ncommand: make otters\nagent: Shipped.\n", near)
    assert len(home.json("recall", "--around", passage["id"])) == 3
    assert "no passage in scope" in home.run("recall", "--around", "zzz\udce9", code=1).stderr
    for arguments in ([], ["otters", "--around", passage["id"]]):
        assert "either a question or --around" in home.run("recall", *arguments, code=2).stderr


def test_while_another_indexes_recall_answers_from_the_newest_and_says_so(home, monkeypatch):
    monkeypatch.setattr(tables, "_STINT", 0)
    for day in (1, 2, 3):
        os.utime(claude(home, f"s{day}", f"otters on day {day}", day=day), (day, day))
    with open_index() as reader:
        with locks.held(str(home.data / "recall-indexer.lock")):
            early = page.recall(reader, "otters walrus", Scope(), 500)
        assert [passage.text for passage in early.passages] == ["otters on day 3"]
        assert early.markdown.startswith("Still indexing: 2 older logs not searched yet.\n#")
        whole = page.recall(reader, "otters", Scope(), 500)
        assert len(whole.passages) == 3 and not whole.remark
