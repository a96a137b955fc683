import subprocess
import sys

from tests.support.home import CHECKOUT, snapshot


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
    (page,) = temporary.glob("*/report.html")
    assert page.as_uri() in output
    assert snapshot(home.path) == before
