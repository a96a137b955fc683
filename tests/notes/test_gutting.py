import pytest

from ccmemd.notes.gutting import gutted_lines

LINES = [f"Step {number:02} of the release is to run its job." for number in range(20)]
NOTE = "\n".join(LINES)


@pytest.mark.parametrize(
    ("after", "lost"),
    [
        ("", LINES),
        ("---\nname: a name that is longer than the rest" + "x" * 900 + "\n---\n", LINES),
        ("\n".join(LINES[:5]), LINES[5:]),
        ("\n".join(LINES[:6]), []),
        ("\n".join([*LINES[:12], "[... rest of the file unchanged]"]), LINES[12:]),
        ("\n".join([*LINES[:12], "<!-- existing steps here -->"]), LINES[12:]),
        (NOTE.upper(), []),
    ],
)
def test_a_note_is_gutted_if_a_quarter_is_left_or_a_placeholder_stands_for_much(after, lost):
    assert gutted_lines(NOTE, after, set) == lost


def test_lines_that_live_on_elsewhere_are_not_lost():
    assert gutted_lines(NOTE, "", lambda: LINES[:10]) == []
    assert gutted_lines(NOTE, "", lambda: LINES[:2]) == LINES[2:]


def test_a_short_note_may_be_reworded_freely():
    assert gutted_lines("Builds run with make, and never with the script.", "Use make.", set) == []
