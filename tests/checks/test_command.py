import pytest

from .support import TOKEN, filler, indexed


def test_errors_fail_the_command_and_the_value_of_a_secret_is_never_shown(home):
    home.project("app", indexed({"key.md": f"---\ntype: {TOKEN}\n---\n"}))
    home.project("clean")
    shown = home.run("check", code=1).stdout
    assert "key.md:2" in shown and "GitHub token" in shown and "1 error" in shown
    found = home.json("check", "app", code=1)
    assert found[0].keys() >= {"store", "file", "line", "code", "severity", "message", "remedy"}
    assert TOKEN[4:].lower() not in (shown + str(found)).lower()
    assert "nothing to mend" in home.run("check", "clean").stdout
    assert "1 error" in home.run("status").stdout


@pytest.mark.parametrize(
    ("line", "code"), [("error", 0), ("Warning", 1), ("advice", 1), ("never", 0), ("x", 2)]
)
def test_fail_on_moves_the_line(home, line, code):
    home.project("app", {"MEMORY.md": filler(170)})
    result = home.run("check", "--fail-on", line, code=code)
    assert ("index-near-limit" in result.stdout) == (code != 2)


def test_a_file_name_cannot_act_on_the_terminal(home):
    home.project("app", {"\x1b[2J[red]\udcff.md": "text"})
    assert "\\x1b[2J[red]\\xff.md:1" in home.run("check").stdout
