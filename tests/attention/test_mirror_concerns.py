"""What the mirror leaves for a person is a concern of the project that it is about."""

import shutil

import pytest

from tests.mirror.conftest import TOPICS, exchange, machine, pair, remote  # noqa: F401
from tests.support.home import eventually
from tests.support.stores import repository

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


def assert_told_of_the_project(home, kind, command):
    home.run("scan")
    [concern] = concerns(home, kind)
    texts = [words(home.run(*command)) for command in (["status"], ["show", "app"], ["tidy"])]
    for text in [*texts, surfaces.health(home, "app")]:
        assert concern["message"] in text and f"ccmemd {command}" in text
    assert surfaces.commands_on(surfaces.page(home), kind) == [command]


def test_held_changes_are_told_until_they_are_restored(pair):  # noqa: F811
    ada, _ = pair
    ada.delete(*TOPICS)
    ada.run()
    assert_told_of_the_project(ada.home, "mirror-held", "mirror status")
    assert TOPICS[0] in ada("mirror", "status").text
    ada("restore", "app", "--yes")
    ada.run()
    assert concerns(ada.home, "mirror-held") == []


def test_a_stranger_at_a_mirrored_path_is_told_of(pair):  # noqa: F811
    ada, _ = pair
    shutil.rmtree(ada.home.work / "app")
    repository(ada.home.workspace("app"))
    ada.run()
    assert_told_of_the_project(ada.home, "mirror-unpaired", "mirror status")


def test_two_folders_for_one_project_are_routine_advice(machine, remote):  # noqa: F811
    ada, bob = machine("ada"), machine("bob")
    for one, name in [(ada, "app"), (ada, "second/app"), (bob, "app")]:
        repository(one.home.project(name)[0], "git@example.com:acme/app.git")
    ada.join(remote)
    bob.join(remote)
    [concern] = concerns(bob.home, "mirror-split")
    assert concern["message"] not in words(bob.home.run("status"))
    for command in (["status", "--all"], ["show", "app"]):
        assert concern["message"] in words(bob.home.run(*command))


def test_a_failing_mirror_is_told_until_its_command_succeeds(pair, remote):  # noqa: F811
    ada, _ = pair
    away = remote.rename(remote.with_name("away"))
    eventually(lambda: ada.run(code=1) and concerns(ada.home, "mirror-failing"))
    typed = surfaces.told_of_the_home(ada.home, "mirror-failing")
    away.rename(remote)
    surfaces.run_in_a_shell(ada.home, typed)
    assert concerns(ada.home, "mirror-failing") == []
