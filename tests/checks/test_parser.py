import pytest

from ccmemd.claude import notes

FRONTMATTER = {
    "flat": "name: db\ndescription: Use it: always #1\ntype: feedback",
    "nested": "name: db\ndescription: Use it: always #1\nmetadata:\n  x: y\n  type: feedback",
    "quoted": 'name: \'db\'\ndescription: "Use it: always #1"\ntype: "Feedback" # why',
    "folded": "Name: db\ndescription: >-\n  Use it:\n  always #1\n\nmetadata: {type: feedback}",
}


@pytest.mark.parametrize("style", FRONTMATTER)
@pytest.mark.parametrize(("mark", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_generation_of_frontmatter_is_read_valid_yaml_or_not(style, mark, ending):
    text = mark + f"---\n{FRONTMATTER[style]}\n---\nBody\n".replace("\n", ending)
    note = notes.parse(text)
    assert note[:4] == ("db", "Use it: always #1", "feedback", f"Body{ending}")
    assert note.body.strip() == "Body"
    assert "eedback" in text.split("\n")[note.type_line - 1]


@pytest.mark.parametrize("text", ["Just text", "---\nA rule, then prose.\n---\nMore", "---\n", ""])
def test_a_note_without_frontmatter_is_all_body(text):
    assert notes.parse(text) == notes.Note(None, None, None, text)


def test_an_unclosed_block_is_read_and_loses_no_text():
    note = notes.parse(text := "---\nname: db\n\ntype: of thing\n")
    assert (note.name, note.type, note.body, note.unclosed) == ("db", None, text, True)


def test_the_title_is_the_name_then_the_heading_then_the_stem():
    assert notes.title("a/b.md", "---\nname: Named\n---\n# Heading") == "Named"
    assert notes.title("a/b.md", "\n## Heading\r\ntext") == "Heading"
    assert notes.title("a/b.md", "text") == "b"


@pytest.mark.parametrize(
    ("text", "target", "written"),
    [
        ("- [A](a.md) — hint", "a.md", "a.md"),
        ('[`A` [b]](./sub/a.md#part "title")', "sub/a.md", "./sub/a.md"),
        ("[A](my%20note.md)", "my note.md", "my%20note.md"),
        ("[A](<my note.md>)", "my note.md", "my note.md"),
        ("[A](my note (old).md)", "my note (old).md", "my note (old).md"),
        ("[A](c#.md)", "c#.md", "c#.md"),
        ("[a]: 笔记.md", "笔记.md", "笔记.md"),
        ("an open <!-- and [A](a.md)", "a.md", "a.md"),
    ],
)
def test_a_link_has_its_target_and_the_span_to_rewrite(text, target, written):
    [link] = notes.links(text := f"first\r\n{text}\r\n")
    assert (link.target, link.line, text[link.start : link.end]) == (target, 2, written)


def test_urls_anchors_code_and_comments_hold_no_links():
    text = "[a](https://a.test/a.md) [b](#b) `[c](c.md)` <!--\n[d](d.md)-->\n```\n[e](e.md)\n```"
    assert notes.links(text) == []


@pytest.mark.parametrize(
    ("text", "body"),
    [
        ("---\nname: a\n---\n\nText\n", "\nText\n"),
        ("\ufeff---\r\nname: a\r\n---\r\nText", "Text"),
        ("---\n# a comment\nname: a\n---\nText", "Text"),
        ("---\nA rule, not fields\n---\nText", "---\nA rule, not fields\n---\nText"),
        ("---\nname: never closed\n\nText", "---\nname: never closed\n\nText"),
        ("\ufeffText", "Text"),
    ],
)
def test_the_body_is_the_same_whether_or_not_the_fields_are_read(text, body):
    assert notes.body_of(text) == notes.parse(text).body == body
