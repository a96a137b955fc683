"""`check` names a secret's place, and never prints the secret."""

from tests.support.home import NOTES

TOKEN = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z2A"


def test_a_secret_in_a_notes_name_or_in_a_dead_link_is_masked(home, ccmemd):
    index = NOTES["MEMORY.md"] + f"- [Gone](old/{TOKEN}.md) — gone\n"
    home.project("app", NOTES | {"MEMORY.md": index, f"{TOKEN}.md": "Unindexed\n"})
    said = ccmemd("check", "app", "--fail-on", "never").text
    assert "[unindexed]" in said and "[dead-link]" in said and TOKEN not in said
    assert TOKEN in ccmemd("check", "app", "--fail-on", "never", "--show-secrets").text
