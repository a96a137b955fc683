import os
import random
import shutil

import pytest

from ccmemd.classify.decode import Decoder
from ccmemd.claude.names import encode
from ccmemd.disk.view import Disk
from tests.support.scanning import scan

pytestmark = pytest.mark.slow

PIECES = ["a", "b", "a", "-", "_", ".", " ", "é", "😀", "甲"]


def random_path(chance):
    names = ("".join(chance.choices(PIECES, k=chance.randint(1, 3))) for _ in range(3))
    return "/".join([name for name in names if name.strip(".")][: chance.randint(1, 3)]) or "a"


def folders_below(top):
    return [folder for folder, _, _ in os.walk(top)]


@pytest.mark.parametrize("seed", range(8))
def test_decoding_finds_every_live_directory_that_has_the_name(home, seed):
    chance = random.Random(seed)
    for _ in range(150):
        home.workspace(random_path(chance))
    by_name = {}
    for folder in folders_below(home.work):
        by_name.setdefault(encode(folder), set()).add(folder)
    assert max(map(len, by_name.values())) > 1
    decoder = Decoder(Disk())
    for name, folders in by_name.items():
        assert set(decoder.decode(name).live) == folders


@pytest.mark.parametrize("seed", range(8))
def test_a_store_with_a_live_workspace_is_never_orphaned(home, seed):
    chance, orphans = random.Random(seed), 0
    for _ in range(6):
        for _ in range(15):
            home.workspace(path := random_path(chance))
            home.store(path, {"a.md": "a"}, cwd=chance.random() < 0.5)
        for _ in range(8):
            folder = chance.choice(folders_below(home.work)[1:])
            target = home.work / random_path(chance).partition("/")[0]
            if chance.random() < 0.5 or os.path.lexists(target):
                shutil.rmtree(folder)
            else:
                os.rename(folder, target)
        live = set(map(encode, folders_below(home.work)))
        orphaned = {name for name, store in scan().items() if store.status == "ORPHANED"}
        assert not orphaned & live
        orphans += len(orphaned)
    assert orphans


def test_a_name_of_hyphens_lists_each_folder_at_most_once(home, monkeypatch):
    home.workspace("/".join(["_"] * 40))
    for length in range(1, 40):
        home.workspace("-" * length)
    listed, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda path: listed.append(path) or listdir(path))
    name = encode(str(home.work)).ljust(200, "-")
    assert Decoder(Disk()).decode(name).live == []
    assert 40 < len(listed) == len(set(listed))
