"""Which operation `undo` reverses, and what stands in its way."""

import os

import pytest

from ccmemd.errors import Failure
from ccmemd.index.read import Reader
from ccmemd.plans import journal
from ccmemd.plans.plan import Plan
from tests.support.stores import carry_out, everything_in, files_in, moved

pytestmark = pytest.mark.slow


@pytest.fixture
def store(home, ccmemd):
    _, folder = home.project("app", {"a.md": "a", "b.md": "b", "c.md": "c"})
    ccmemd("scan")
    return folder


def plan_of(store, summary, **texts):
    plan = Plan(summary)
    for name, text in texts.items():
        plan.write(f"{store}/{name}.md", text.encode())
    return plan


def operate(store, summary, *, is_automatic=False, **texts):
    plan = plan_of(store, summary, **texts)
    plan.is_automatic = is_automatic
    carry_out(plan)


def texts_in(store):
    return b" ".join(content for _, content in sorted(files_in(store).items())).decode()


def states(home):
    return [(one["id"], one["state"]) for one in home.json("undo", "--list")]


def fail_to_write(monkeypatch, name):
    replace = os.replace

    def refuse(source, target, **options):
        if str(target).endswith(name):
            raise OSError(28, "No space left on device")
        replace(source, target, **options)

    monkeypatch.setattr(os, "replace", refuse)


def test_plain_undo_means_the_users_own_operation_and_then_the_daemons(store, ccmemd):
    operate(store, "Typed", a="mine")
    operate(store, "Arrived", is_automatic=True, b="theirs")
    said = ccmemd("undo", "--yes").text
    assert "Undo: Typed" in said and "1 later operation stays" in said
    assert texts_in(store) == "a theirs c"
    assert "began it unasked" in ccmemd("undo", "--yes").text
    assert texts_in(store) == "a b c"


def test_after_an_hour_plain_undo_means_the_last_operation(home, store):
    operate(store, "Typed", a="mine")
    operate(store, "Arrived", is_automatic=True, b="theirs")
    assert "Undo: Typed" in home.run("undo", "--dry-run", clock="+58m").stdout
    assert "Undo: Arrived" in home.run("undo", "--dry-run", clock="+61m").stdout


def test_the_list_gives_ids_by_which_any_operation_is_reversed(home, store, ccmemd):
    assert "No operation" in ccmemd("undo", "--list").text
    operate(store, "First", a="1")
    operate(store, "Second", is_automatic=True, b="2")
    ccmemd("undo", "1", "--yes")
    assert texts_in(store) == "a 2 c"
    listed = ccmemd("undo", "--list").text
    assert "ccmemd done Second" in listed and "you undone First" in listed
    assert states(home) == [(2, "done"), (1, "undone")]
    assert "undone already" in ccmemd("undo", "1", "--yes", code=1).text
    assert "no operation 3" in ccmemd("undo", "3", "--yes", code=1).text


@pytest.mark.parametrize(
    "arguments", [["a.md"], ["9" * 30], ["1", "--list"], ["--list", "--complete"], ["--json"]]
)
def test_arguments_that_make_no_sense_are_a_usage_error(store, ccmemd, arguments):
    operate(store, "First", a="1")
    ccmemd("undo", *arguments, "--yes", code=2)
    assert texts_in(store) == "1 b c"


def test_an_operation_that_cannot_be_undone_blocks_no_other(store, ccmemd):
    operate(store, "First", a="1")
    operate(store, "Second", b="2")
    (store / "b.md").write_text("edited")
    assert "ccmemd undo --list" in ccmemd("undo", "--yes", code=1).text
    ccmemd("undo", "1", "--yes")
    assert texts_in(store) == "a edited c"


def test_a_later_operation_on_the_same_file_is_named(store, ccmemd):
    operate(store, "Typed", a="1")
    operate(store, "Arrived", is_automatic=True, a="2")
    assert "To reverse it first: ccmemd undo 2" in ccmemd("undo", "--yes", code=1).text
    ccmemd("undo", "2", "--yes")
    ccmemd("undo", "--yes")
    assert texts_in(store) == "a b c"


def test_a_relink_is_not_undone_underneath_the_next_one(home, ccmemd):
    moved(home, ccmemd)
    ccmemd("relink", "old", "--yes")
    (home.work / "new").rename(home.work / "newer")
    ccmemd("relink", "--all", "--yes")
    before = everything_in(home.root)
    assert "ccmemd undo 2" in ccmemd("undo", "1", "--yes", code=1).text
    assert everything_in(home.root) == before


def test_an_interrupted_undo_of_an_older_operation_is_finished_first(
    home, store, ccmemd, monkeypatch
):
    operate(store, "First", a="1", b="1")
    operate(store, "Second", c="2")
    with monkeypatch.context() as full:
        fail_to_write(full, "a.md")
        ccmemd("undo", "1", "--yes", code=1)
    assert "An undo was interrupted (First)" in ccmemd("status").text
    ccmemd("undo", "--yes")
    assert texts_in(store) == "a b 2"


def interrupt(monkeypatch, plan, at):
    plan.continues = "Mend "
    with Reader() as reader:
        plan = journal.vetted(reader, plan)
    with monkeypatch.context() as full, pytest.raises(Failure, match="partway"):
        fail_to_write(full, at)
        carry_out(plan)


@pytest.mark.parametrize("second_stops_at", [None, "a.md", "c.md"])
def test_a_second_run_with_other_steps_joins_the_interrupted_operation(
    home, store, ccmemd, monkeypatch, second_stops_at
):
    before = everything_in(store)
    interrupt(monkeypatch, plan_of(store, "Mend 2 stores", a="1", b="1"), "b.md")
    second = plan_of(store, "Mend app", a="2", c="2")
    if second_stops_at:
        interrupt(monkeypatch, second, second_stops_at)
        ccmemd("undo", "--complete", "--yes")
    else:
        second.continues = "Mend "
        with Reader() as reader:
            second = journal.vetted(reader, second)
        carry_out(second)
    assert texts_in(store) == "2 b 2"
    assert states(home) == [(1, "done")]
    ccmemd("undo", "--yes")
    assert everything_in(store) == before


def test_a_run_on_another_store_does_not_join_it(home, store, monkeypatch):
    _, other = home.project("shop", {"a.md": "a"})
    interrupt(monkeypatch, plan_of(store, "Mend app", a="1", b="1"), "b.md")
    interrupt(monkeypatch, plan_of(other, "Mend shop", a="2"), "a.md")
    assert states(home) == [(2, "interrupted"), (1, "interrupted")]
