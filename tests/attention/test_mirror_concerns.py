"""What the mirror leaves for a person is a concern of the project that it is about."""

import pytest

from tests.mirror.conftest import TOPICS, exchange, machine, pair, remote  # noqa: F401

from . import surfaces
from .surfaces import concerns, words

pytestmark = pytest.mark.slow


def test_a_conflict_is_told_on_every_surface_until_it_is_settled(pair):  # noqa: F811
    ada, bob = pair
    bob.edit(TOPICS[0], "Line 1.", "Bob's line.")
    ada.edit(TOPICS[0], "Line 1.", "Ada's line.")
    exchange(bob, ada)
    ada("scan")
    home = ada.home
    [concern] = concerns(home, "mirror-conflict")
    assert concern["project"] == str(ada.store)
    texts = [words(home.run(*command)) for command in (["status"], ["show", "app"], ["tidy"])]
    texts += [surfaces.health(home, "app"), surfaces.hook(home, "app")["systemMessage"]]
    for text in texts:
        assert concern["message"] in text and "ccmemd mirror settle" in text
    assert surfaces.commands_on(surfaces.page(home), "mirror-conflict") == ["mirror settle"]
    surfaces.run_in_a_shell(home, "ccmemd mirror settle --yes")
    assert concerns(home, "mirror-conflict") == []
