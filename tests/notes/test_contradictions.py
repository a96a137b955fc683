"""Which sentences contradict each other, and above all which do not."""

import random
from pathlib import Path

import pytest

from ccmemd.notes.contradictions import contradictions, contradictions_of, contradictions_since
from tests.support.home import CHECKOUT

NEVER = "Never mock the database in tests."
ALWAYS = "Always mock the database in tests."


def found(one, other, names=("team-habits.md", "review-outcome.md")):
    texts = dict(zip(names, (one, other), strict=True))
    pairs = contradictions(texts)
    causes = [pair.cause for pair in pairs]
    assert causes == [pair.cause for pair in contradictions_of(names[1], texts)]
    return pairs


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (NEVER, ALWAYS),
        ("- **Don't** mock the DB in tests — it hid a bug", "Tests must mock the database."),
        ("Never mock the\ndatabase in tests.", ALWAYS),
        (f"\ufeff# Testing\r\n\r\n{NEVER.upper()}\r\n", ALWAYS),
        (f"## What not to do\n- {NEVER}", ALWAYS),
        ("Strict mode is enabled.", "Strict mode is disabled."),
        ("The database uses port 5432.", "The database uses port 5433."),
        ("Tokens expire after 15 minutes.", "Tokens expire after 1 hour."),
        ("Set `MAX_WORKERS=4` for imports.", "Set `MAX_WORKERS=8` for imports."),
        ("The default branch is `master`.", "The default branch is `main`."),
        ("use pnpm", "use npm"),
        ("Stop summarizing the diff.", "Always summarize the diff."),
        ("Stop the worker before deploys.", "Never stop the worker before deploys."),
        ("Use pnpm, never npm.", "Use npm, never pnpm."),
        ("Use pnpm to install packages.", "Never use pnpm."),
        ("File names are kebab-case.", "File names are snake_case."),
        ("测试中不要模拟数据库。", "测试中总是模拟数据库。"),
        ("数据库端口是5432。", "数据库端口是5433。"),
        (
            "테스트에서 데이터베이스를 절대 모킹하지 않는다.",
            "테스트에서 데이터베이스를 항상 모킹한다.",
        ),
        ("Никогда не мокай базу в тестах.", "Всегда мокай базу в тестах."),
        ("لا تستخدم قاعدة بيانات وهمية أبدًا.", "استخدم دائمًا قاعدة بيانات وهمية."),
        ("Tietokanta käyttää porttia 5432.", "Tietokanta käyttää porttia 5433."),
    ],
)
def test_these_contradict_each_other(one, other):
    assert len(found(one, other)) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (NEVER, "Do not mock the database in tests."),
        (NEVER, "Always mock the network in tests."),
        ("Explain designs in plain words, not jargon", "Explain designs in plain words, not…"),
        ("Never mock the database in integration tests.", "Mock the database in unit tests."),
        (f"## Integration tests\n{NEVER}", f"## Unit tests\n{ALWAYS}"),
        (NEVER, "Don't:\n\n- Mock the database in tests."),
        (NEVER, "## Anti-patterns\n- Mocking the database in tests."),
        (NEVER, f"## Superseded\n{ALWAYS}"),
        (NEVER, f"~~{ALWAYS}~~"),
        (NEVER, f"```\n{ALWAYS}\n```"),
        (NEVER, f"- Example\n  ```\n  {ALWAYS}\n  ```"),
        (NEVER, f"<!-- {ALWAYS} -->"),
        (NEVER, "Should we mock the database in tests?"),
        (NEVER, "The database was mocked in tests."),
        (NEVER, "We used to mock the database in tests."),
        (NEVER, "**Why:** We mocked the database in tests."),
        (NEVER, "Avoid mocking the database in tests."),
        ("No default exports.", "- **Default exports** — see the style guide"),
        ("The staging database uses port 5432.", "The local database uses port 5433."),
        ("## Redis\n- Port: 6379", "## Postgres\n- Port: 5432"),
        ("Tokens expire after 60 minutes.", "Tokens expire after 1 hour."),
        ("The project requires Python 3.11.", "The project requires Python 3.11.7."),
        ("The suite has 250 tests.", "The suite has 257 tests."),
        ("Phase 1 covers the importer.", "Phase 2 covers the importer."),
        ("The limit is 1,000 rows.", "The limit is 1000 rows."),
        ("Use pnpm, not npm.", "Never use npm."),
        ("Never use yarn.", "Never use npm."),
        ("Use pnpm for the frontend.", "Use npm for the backend."),
        ("The app supports Postgres.", "The app supports MySQL."),
        ("The app also runs on port 80.", "The app runs on port 443."),
        ("Use pnpm.", "Use uv."),
        ("The store review is due on 2026-04-18.", "The store review is due on 2026-05-20."),
        ("**服务端口**: 6379", "**服务端口**: 5432"),
        ("The server imports the client.", "The client never imports the server."),
        ("Merge main into the release.", "Never merge the release into main."),
        ("Non-admin accounts can export.", "Admin accounts can export."),
        ("Send the no-cache header.", "Send the cache header."),
        ("测试中不要模拟数据库。", "测试中禁止模拟数据库。"),
        ("Никогда не мокай базу в тестах.", "Не мокай базу в тестах."),
    ],
)
def test_these_do_not(one, other):
    assert found(one, other) == []


@pytest.mark.parametrize(
    ("names", "sentence", "is_found"),
    [
        (("a.md", "b.md"), "Uses port {}.", True),
        (("database.md", "db-port.md"), "Uses port {}.", True),
        (("redis.md", "postgres.md"), "Uses port {}.", False),
        (("auth-service.md", "billing-service.md"), "The dev server uses port {}.", False),
        (("web.md", "api.md"), "The dev server uses port {}.", False),
        (("ports.md", "archive/ports.md"), "The dev server uses port {}.", False),
        (("ports.md", "session-2026-03-05.md"), "The dev server uses port {}.", False),
    ],
)
def test_the_names_of_two_notes_tell_whether_a_value_is_of_one_thing(names, sentence, is_found):
    assert bool(found(sentence.format(5432), sentence.format(5433), names)) == is_found


def test_a_rule_that_stands_in_body_description_and_entry_is_one_pair():
    texts = {
        "a.md": f"---\ndescription: {NEVER}\n---\n{NEVER}\n",
        "b.md": f"---\ndescription: Mock the DB in tests.\n---\n\n{ALWAYS}\n",
        "MEMORY.md": f"- [A](a.md) — {NEVER}\n- [B](b.md) — {ALWAYS}\n",
    }
    [pair] = contradictions(texts)
    assert {sentence.place for sentence in pair} == {"a.md:4", "b.md:5"}
    assert [one.cause for one in contradictions_of("MEMORY.md", texts)] == [pair.cause]
    assert contradictions_of("MEMORY.md", texts, before="") == []


def test_an_entry_can_contradict_its_own_note():
    entry = "- [Database](db.md) — The database uses port 5432"
    [pair] = found(entry, "The database uses port 5433.", ("MEMORY.md", "db.md"))
    assert {sentence.place for sentence in pair} == {"MEMORY.md:1", "db.md:1"}


def test_two_lines_of_one_file_contradict_only_under_one_heading():
    assert len(contradictions({"MEMORY.md": f"- {NEVER}\n- {ALWAYS}\n"})) == 1
    assert contradictions({"MEMORY.md": f"# Shop\n- {NEVER}\n# Blog\n- {ALWAYS}\n"}) == []


def test_a_cause_survives_moving_and_swapping_but_not_another_value():
    def cause(*texts):
        return found(*texts)[0].cause

    old, new = "The database uses port 5432.", "The database uses port 5433."
    assert cause(old, new) == cause(f"Hello there.\n\n- **{new}**", old)
    assert cause(old, new) != cause(old, "The database uses port 5434.")


def test_pairs_do_not_grow_with_the_square_of_a_store():
    texts = {f"n{number}.md": (NEVER, ALWAYS)[number % 2] for number in range(400)}
    assert len(contradictions(texts)) == 16


def test_asking_about_one_note_finds_what_checking_the_store_does():
    lines = Path(CHECKOUT, "benchmarks/contradiction_set.txt").read_text("utf-8").splitlines()
    sentences = [one for line in lines if line[0] != "#" for one in line.split(" | ")[1:]]
    random.Random(1).shuffle(sentences)
    texts = {f"n{n}.md": "\n\n".join(sentences[n::60]) for n in range(60)}
    pairs = contradictions(texts)
    assert len(pairs) > 40
    for file in texts:
        expected = {pair.cause for pair in pairs if file in (pair.one.file, pair.other.file)}
        assert {pair.cause for pair in contradictions_of(file, texts)} == expected
    new = {f"n{n}.md": "" for n in range(10)}
    expected = {pair.cause for pair in pairs if pair.one.file in new or pair.other.file in new}
    assert {pair.cause for pair in contradictions_since(texts, new)} == expected
