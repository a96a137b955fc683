"""Every feature at once, in a random order, on two computers.

MODEL_SEEDS=100-199 plays other stories: from 1000 on restless ones, and from 2000 on ones with
automatic relinks, `exclude` and `mirror remove`. A failure prints the story that led to it.
"""

import os
import zipfile

import pytest

from . import actions
from .world import World, project_of, sentences_in

pytestmark = pytest.mark.slow

STEPS = 40
FIRST_RESTLESS_SEED = 1000
FIRST_SET_UP_SEED = 2000
# Each of these reaches a rule that no shorter test does. A change to the actions changes them all.
HARD_SEEDS = [589, 1024, 1054, 1068, 1078, 1094, 1117, 1158, 1164, 1267, 1295, 1311, 1412, 1596]


def seeds():
    if "MODEL_SEEDS" not in os.environ:
        return [0, 1, 2, 2000, 2013, *HARD_SEEDS]
    first, last = map(int, os.environ["MODEL_SEEDS"].split("-"))
    return range(first, last + 1)


def weights_for(seed):
    if seed >= FIRST_SET_UP_SEED:
        return actions.SET_UP_WEIGHTS
    return actions.RESTLESS_WEIGHTS if seed >= FIRST_RESTLESS_SEED else actions.WEIGHTS


def begin(world):
    first = world.computers[0]
    for folder in first.projects:
        actions.write_note(world, first, folder)
    for computer in world.computers:
        world.run(computer, "mirror", "init", world.repository, "--name", computer.name, "--yes")
        world.run(computer, "mirror", "add", "--all", "--yes")
        actions.mirror(world, computer)
        world.scan(computer)


def settle(world):
    """Do what a person would who wants every project's memory in its place."""
    for computer in world.computers:
        for _ in world.passwords:
            actions.forget_password(world, computer)
        actions.relink(world, computer)
        actions.set_left_overs_aside(world, computer)
        actions.rejoin_the_mirror(world, computer)
    for computer in world.computers * 3:
        actions.mirror(world, computer)
        world.run(computer, "mirror", "reject", "--yes")


def assert_every_sentence_can_be_got_back(world):
    for computer in world.computers:
        assert computer.seen - sentences_in(computer.restorable_text()) == set(), computer.name


def assert_what_nobody_took_out_is_in_its_project(world):
    in_conflicts = sentences_in(world.conflict_text())
    for computer in world.computers:
        for folder, loaded in computer.loaded_sentences().items():
            wanted = world.written[computer.projects[folder]] - world.taken_out
            assert wanted - loaded - in_conflicts == set(), (computer.name, folder)


def assert_no_sentence_is_in_another_project(world):
    for computer in world.computers:
        assert computer.strays() == set(), computer.name
    for name, text in world.mirrored_text().items():
        assert len({project_of(sentence) for sentence in sentences_in(text)}) <= 1, name


def assert_forgotten_passwords_are_nowhere(world):
    places = {computer.name: computer.all_bytes() for computer in world.computers}
    places["the repository"] = "\n".join(world.mirrored_text().values()).encode()
    for bundle in world.base.glob("*.zip"):
        with zipfile.ZipFile(bundle) as packed:
            places[bundle.name] = b"\n".join(map(packed.read, packed.namelist()))
    for password in world.forgotten:
        assert [name for name, data in places.items() if password.encode() in data] == []


def assert_the_homes_agree(world):
    on_both = set.intersection(*(set(one.projects.values()) for one in world.computers))
    ada, bob = (
        {
            project: computer.notes(folder)
            for folder, project in computer.projects.items()
            if project in on_both
        }
        for computer in world.computers
    )
    assert ada == bob


@pytest.mark.parametrize("seed", seeds())
def test_memory_stays_whole_and_with_its_project(home, seed):
    world = World(home, seed)
    try:
        begin(world)
        weights = weights_for(seed)
        if seed >= FIRST_SET_UP_SEED:
            for computer in world.computers:
                computer.configure()
        for action in world.chance.choices(list(weights), list(weights.values()), k=STEPS):
            action(world, world.chance.choice(world.computers))
        settle(world)
        assert_no_sentence_is_in_another_project(world)
        assert_every_sentence_can_be_got_back(world)
        assert_what_nobody_took_out_is_in_its_project(world)
        assert_forgotten_passwords_are_nowhere(world)
        assert_the_homes_agree(world)
    finally:
        print("\n".join(world.story))
