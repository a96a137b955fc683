"""`cleanup --unused-for`, which works on the first day."""

import json
import time

import pytest

from tests.tidy.first_day import backdate, lost

from .scripts import removing_lines, run_script

pytestmark = pytest.mark.slow


def prompt_in(home, directory):
    record = {"display": "hi", "timestamp": time.time() * 1000, "project": str(directory)}
    with open(home.root / "history.jsonl", "a") as stream:
        stream.write(json.dumps(record) + "\n")


def prompt(home):
    prompt_in(home, home.work / "app/src")


def session(home):
    home.transcript("app")


def session_in_a_subfolder(home):
    home.transcript("app/src")


def session_in_a_worktree(home):
    link = f"gitdir: {home.work}/app/.git/worktrees/spike\n"
    (home.workspace("spike") / ".git").write_text(link)
    home.transcript("spike")


def note(home):
    (home.folder_of("app") / "n.md").write_text("new")


def listed(ccmemd):
    found = json.loads(ccmemd("cleanup", "--unused-for", "90d", "--json").raw)
    return len(found["removable"]), [held["why"] for held in found["held"]]


def test_a_store_unused_for_a_year_can_go_today_and_its_script_is_silent(home, ccmemd):
    old, recent = lost(home, "app", days_ago=365), lost(home, "app2", days_ago=5)
    unresolved, live = lost(home, "/mnt/stick/app"), lost(home, "other")
    prompt_in(home, home.work / "app-next")
    text = home.run("cleanup", "--unused-for", "90d").stdout
    assert "CHECK never witnessed" in text and "1 store used more recently" in text
    assert "nothing to remove" in ccmemd("cleanup", "--unused-for=90d", "--orphaned-for=1d").text
    result = run_script(home, text)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert not old.exists() and recent.exists() and unresolved.exists() and live.exists()


@pytest.mark.parametrize(
    ("use", "why"),
    [
        (note, "unresolved"),
        (session, "unresolved"),
        (session_in_a_subfolder, "unresolved"),
        (prompt, "used"),
        (session_in_a_worktree, "used"),
    ],
)
def test_any_use_keeps_a_store_off_the_list_and_from_an_earlier_script(home, ccmemd, use, why):
    store = lost(home, "app")
    text = ccmemd("cleanup", "--unused-for", "90d").raw
    use(home)
    assert "kept ~/w/app" in run_script(home, text).stderr
    assert store.exists() and listed(ccmemd) == (0, [why])


def test_work_at_the_place_it_moved_to_is_use(home, ccmemd):
    lost(home, "app")
    ccmemd("relink", "~/w/app", "--to", home.workspace("shop"), "--yes")
    assert listed(ccmemd) == (1, [])
    prompt_in(home, home.work / "shop")
    assert listed(ccmemd) == (0, ["used"])


def test_a_hundred_stores_take_two_lines_each_and_keep_their_marks(home, ccmemd):
    for number in range(100):
        notes = {f"{n}.md": f"# Title {n}" for n in range(5)}
        backdate(home.store(f"p{number}", notes), 365)
    text = ccmemd("cleanup", "--unused-for", "90d").raw
    assert len(removing_lines(text)) == 100 and len(text.splitlines()) < 225
    assert text.count("  CHECK never witnessed") == 100
    assert ccmemd("cleanup", "--unused-for", "90d", "--verbose").raw.count("Title 4") == 100
