import re
import subprocess
import sys

import pytest

from tests.support.home import CHECKOUT, snapshot

pytestmark = pytest.mark.slow


def test_the_demo_shows_its_story_and_leaves_the_real_home_alone(home):
    home.project("mine")
    (temporary := home.path.parent / "temporary").mkdir()
    before = snapshot(home.path)
    variables = {"TMPDIR": str(temporary), "CLAUDE_CONFIG_DIR": str(home.root)}
    variables["XDG_DATA_HOME"] = str(home.path / "data")
    output = subprocess.check_output(
        [sys.executable, "-m", "demo"], cwd=CHECKOUT, env=home.env | variables, text=True
    )
    assert "3 orphaned · 1 unresolved" in output
    assert "moved to ~/work/shop" in output and "35 days" in output
    assert "2 stale but in use" in output and "5 days had no scan" in output
    assert "4 newly orphaned, 1 moved, 1 recovered, 1 removed" in output
    shown = dict(
        re.findall(r"(?s)\$ ccmemd ([^\n]*)\n(.*?)(?=\n\w*\$ |\n# [A-Z][^\n]*\.\n|$)", output)
    )
    assert "~/src moved to ~/code, with 8 projects" in shown["status"]
    assert "Tidy: relink 9 stores" in shown["tidy --yes"]
    assert "Prompt:  Do we still need Redis" in shown["review api --since 1h --diff"]
    assert "SKIP LOCKED" in shown["recall 'why did we drop redis' --budget 200"]
    assert "+- [time-zones](time-zones.md)" in shown["check --fix --yes"]
    [arrived] = temporary.glob("*/laptop/.claude/projects/*/memory/job-queue.md")
    assert "Postgres" in arrived.read_text() and "job-queue.md" in shown["search postgres"]
    (page,) = temporary.glob("*/report.html")
    assert page.as_uri() in output
    assert snapshot(home.path) == before
