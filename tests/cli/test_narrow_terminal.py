"""Listings keep to one line a row in 80 columns, and stay whole in a pipe."""

import pytest
from rich.cells import cell_len

from tests.review.sessions import ScriptedSession

WORKSPACE = "clients/harbour-logistics/services/container-tracking-api"
NOTE = "feedback_integration_tests_need_a_real_database.md"
TITLES = ["Investigate the flaky integration tests of the tracking service", "部署脚本" * 12]
NARROW = {"COLUMNS": "80"}


@pytest.fixture(params=TITLES, ids=["english", "chinese"])
def title(request):
    return request.param


@pytest.fixture
def session(home, title):
    home.project(WORKSPACE)
    home.run("scan")
    made = ScriptedSession(home, WORKSPACE, title, title)
    made.write(home.folder_of(WORKSPACE) / NOTE, "Never mock the database.\n")
    return made


def test_log_has_one_line_for_each_change(home, session, title):
    header, *rows, footnote = lines = home.run("log", env=NARROW).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80 and len(rows) == len(home.json("log"))
    assert header.split() == ["When", "Version", "Change", "Store", "Note", "Session"]
    _, when, version, change, store, note, short_id = rows[-1].split()
    assert when.endswith("*") and footnote.startswith("* When a scan found it.")
    assert (version, change) == (home.json("log")[-1]["version"], "created")
    assert store.endswith("tracking-api") and note.startswith("feedback_integration")
    assert short_id == session.id[:8]
    piped = home.run("log").stdout.splitlines()[-1]
    assert all(whole in piped for whole in (WORKSPACE, NOTE, session.id, title[:40]))


def test_sessions_has_one_line_for_each_session(home, session, title):
    lines = home.run("sessions", env=NARROW).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80
    [row] = (line for line in lines if line.startswith(session.id[:13]))
    assert row.split()[2] == "claude" and "tracking-api  " + title[:10] in row
    piped = home.run("sessions").stdout
    assert WORKSPACE in piped and title[:40] in piped


def test_a_narrow_list_of_sessions_marks_those_with_low_signal(home):
    ScriptedSession(home, WORKSPACE, "thanks")
    *_, row, legend = home.run("sessions", env=NARROW).stdout.splitlines()
    assert row.split()[1].endswith("-") and legend == "- Low signal."


def test_each_of_several_moves_has_its_whole_command(home, ccmemd):
    workspaces = [home.project(name)[0] for name in ("one", "two")]
    ccmemd("scan")
    for workspace in workspaces:
        workspace.rename(f"{workspace}-new")
    lines = home.run("status", env=NARROW).stdout.splitlines()
    assert max(map(cell_len, lines)) <= 80
    for name in ("one", "two"):
        [row] = (line for line in lines if f"moved to ~/w/{name}-new" in line)
        assert row.endswith(f"ccmemd relink ~/w/{name}")
