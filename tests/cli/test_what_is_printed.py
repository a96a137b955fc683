"""Diffs and plans mask secrets, and no name breaks a line."""

import json

import pytest

from ccmemd.cli.render import plan_view
from ccmemd.plans.unified_diff import hunks
from ccmemd.text.remedy import Remedy

OLD, NEW = ("ghp" + f"_{n}7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta" for n in "ab")


def key(changed):
    rows = [f"{n:02}q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7Ta" for n in range(20)]
    rows[10] += changed
    armour = "-----{} RSA PRIVATE" + " KEY-----"
    return "\n".join([armour.format("BEGIN"), *rows, armour.format("END"), ""]).encode()


def test_a_changed_secret_is_masked_and_still_a_change(home, ccmemd):
    _, store = home.project("app", {"a.md": f"Use {OLD}\n"})
    ccmemd("scan")
    (store / "a.md").write_text(f"Use {NEW}\n")
    assert "-Use [redacted GitHub token]\n+Use [redacted GitHub token]" in ccmemd("diff", "app").raw
    exact = f"-Use {OLD}\n+Use {NEW}\n"
    assert exact in ccmemd("diff", "app", "--show-secrets").raw
    assert exact in json.loads(ccmemd("diff", "app", "--json").raw)[0]["diff"]


def test_a_hunk_from_the_middle_of_a_key_is_masked():
    lines = hunks(key("A"), key("B"), masked=True)
    assert lines[1:] == [f"{sign}[redacted private key]" for sign in "   -+   "]


def test_a_secret_stays_masked_on_the_side_that_lost_its_label():
    lines = hunks(b"password=Tr0ub4dor3\n", b"Try Tr0ub4dor3\n", masked=True)
    assert lines[1:] == ["-password=[redacted password]", "+Try [redacted password]"]


@pytest.mark.parametrize(
    "command",
    [
        ("restore", "app", "a.md"),
        ("note", "remove", OLD, "--store", "app"),
        ("forget", "app", OLD),
    ],
    ids=lambda command: command[0],
)
def test_plans_mask_lines_titles_and_names_unless_asked(home, ccmemd, command):
    _, store = home.project("app", {"a.md": "Plain\n", f"{OLD}.md": "Named\n"})
    ccmemd("scan")
    (store / "a.md").write_text(f"Use {OLD}\n")
    said = ccmemd(*command, "--dry-run").text
    assert OLD not in said and "[redacted GitHub token]" in said
    assert OLD in ccmemd(*command, "--dry-run", "--show-secrets").text


def test_a_masked_plan_writes_the_secret_itself(home, ccmemd):
    _, store = home.project("app", {"a.md": f"Use {OLD}\n"})
    ccmemd("scan")
    (store / "a.md").write_text(f"Use {NEW}\n")
    for command, written in ((("restore", "app", "a.md"), OLD), (("undo",), NEW)):
        assert "+Use [redacted GitHub token]" in ccmemd(*command, "--yes").text
        assert (store / "a.md").read_text() == f"Use {written}\n"


def test_a_newline_in_a_path_is_escaped_by_every_command(home, ccmemd):
    name = "one\ntwo\x1b[31m"
    workspace, _ = home.project(name)
    assert json.loads(ccmemd("show", workspace, "--json").raw)["path"] == str(workspace)
    said = [ccmemd(*c).raw for c in (("show", workspace), ("export", "-o", "b.zip"), ["status"])]
    said.append(ccmemd("import", "b.zip", "--dry-run").raw)
    workspace.rename(home.work / f"{name}2")
    said += [ccmemd("show", workspace).raw, ccmemd("relink", workspace, "--dry-run").raw]
    said.append(ccmemd("import", "b.zip", "--dry-run", code=1).raw)
    for text in said:
        assert "\x1b" not in text and "one\n" not in text and "one two" not in text
    assert all("one\\ntwo\\x1b" in text for text in said[:2] + said[3:])


def test_only_a_command_gets_a_line_of_its_own_in_a_remark(ccmemd, capfd):
    plan_view.print_remarks(["See a:\nb.md.", Remedy("Run this for a\nb", ("undo",))], [])
    assert capfd.readouterr().out == "\nSee a:\\nb.md.\nRun this for a\\nb:\n  ccmemd undo\n\n"


def test_the_log_masks_a_secret_in_a_notes_name(home, ccmemd):
    token = "gh" + "p_q7Zt4Lw9Rb2Xn6Kd8Vm3Hs5Jc1Fy0Gp4Ue7T"
    home.project("app", {f"{token}.md": "text"})
    assert token not in ccmemd("log").text
    assert token in ccmemd("log", "--show-secrets").text and token in ccmemd("log", "--json").raw
