"""The same lesson in several projects, and writing it once for all."""

import json

import pytest

from tests.checks.support import findings, indexed
from tests.support.stores import files_in, moved

pytestmark = pytest.mark.slow

LESSON = "Always use pnpm for installing packages, never npm, since the lockfile belongs to pnpm."


def learn(home, **texts):
    return [
        home.project(
            name, indexed({f"{name}.md": f"---\nname: {name}\n---\n{text}\n", "own.md": name})
        )[1]
        for name, text in texts.items()
    ]


def repeated():
    return [finding for finding in findings() if finding.code == "repeated-lesson"]


def test_the_remedy_writes_the_lesson_once_and_removes_every_copy(home, ccmemd):
    stores = learn(home, a=LESSON, b=LESSON.replace("since ", ""), c=f"{LESSON.upper()} Really.")
    before = files_in(home.root)
    [finding] = repeated()
    assert finding.message == "3 projects have this lesson: ~/w/a, ~/w/b, ~/w/c."
    assert [f["code"] for f in json.loads(ccmemd("check", "~/w/b", "--json").raw)] == [finding.code]
    ccmemd(*finding.remedy.arguments, "--yes")
    assert (home.root / "CLAUDE.md").read_text().lower().count("always use pnpm") == 1
    assert [files_in(store)["MEMORY.md"].decode() for store in stores] == [
        "- [Note](own.md) — hint\n"
    ] * 3
    assert findings() == []
    ccmemd("undo", "--yes")
    assert files_in(home.root) == before


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        (LESSON, "Staging is rebuilt every Monday from the main branch."),
        (LESSON, LESSON.replace("never", "or")),
        (f"{LESSON} Use version 8.", f"{LESSON} Use version 9."),
        (f"{LESSON} Run `pnpm i`.", f"{LESSON} Run `pnpm ci`."),
    ],
)
def test_another_fact_is_another_lesson(home, usual, other):
    learn(home, a=usual, b=usual, c=other)
    assert repeated() == []


def test_a_copy_that_says_more_than_the_promoted_note_is_not_retired(home, ccmemd):
    stores = learn(home, a=LESSON, b=LESSON, c=f"{LESSON} Except legacy.")
    said = ccmemd("promote", "~/w/a", "a.md", "--global", "--retire", "--yes").text
    assert "c.md in ~/w/c stays: only it has the words except" in said
    assert [len(files_in(store)) for store in stores] == [2, 2, 3]
    assert repeated() == []


def test_a_note_that_says_the_opposite_in_the_same_words_is_not_retired(home, ccmemd):
    rule = (
        "Indent with {}, never with {}, in every file that you write or edit for me, however small."
    )
    usual, opposite = rule.format("tabs", "spaces"), rule.format("spaces", "tabs")
    _, copy, other = learn(home, a=usual, b=usual, c=opposite)
    said = ccmemd("promote", "~/w/a", "a.md", "--global", "--retire", "--yes").text
    assert (other / "c.md").exists() and not (copy / "b.md").exists()
    assert "c.md in ~/w/c stays" in said


def test_a_lesson_in_chinese_is_found(home):
    lesson = "提交之前总是先运行全部测试，并且使用简短的提交信息来说明原因"
    learn(home, a=lesson, b=lesson, c=lesson.replace("总是", "一定"))
    assert len(repeated()) == 1


def test_a_relinked_project_counts_once_and_its_old_copy_stays(home, ccmemd):
    old, new = moved(home, ccmemd, indexed({"l.md": LESSON}))
    ccmemd("relink", "old", "--yes")
    learn(home, a=LESSON)
    assert repeated() == []
    learn(home, b=LESSON)
    ccmemd(*repeated()[0].remedy.arguments, "--yes")
    assert ((old / "l.md").exists(), (new / "l.md").exists()) == (True, False)


@pytest.mark.slow
def test_a_global_note_reaches_the_next_session_in_any_project(home, ccmemd, client):
    learn(home, a=LESSON)
    elsewhere = home.workspace("unrelated")
    (elsewhere / "AGENTS.md").write_text("Guidance of its own.")
    ccmemd("promote", "~/w/a", "a.md", "--global", "--retire", "--yes")
    client.run(elsewhere, "hello")
    assert LESSON in client.sent()
    assert "Guidance of its own." in client.sent()
