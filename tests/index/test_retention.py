import time

import pytest

from ccmemd.config import Config
from ccmemd.index import upkeep
from ccmemd.index.database import Index
from ccmemd.index.read import Reader
from ccmemd.text.times import DAY, HOUR
from tests.support.scanning import scan

pytestmark = pytest.mark.slow


def thin(days_later, **config):
    with Index() as index, index.write() as connection:
        upkeep.thin(connection, Config(**config), time.time() + days_later * DAY)


def kept(home):
    with Reader() as reader:
        return sorted(reader.content(row["digest"]) for row in home.sql("SELECT * FROM contents"))


@pytest.fixture
def store(home):
    _, store = home.project("app", {"a.md": "a1", "b.md": "b1", "c.md": "c1"})
    scan()
    for name in "abc":
        (store / f"{name}.md").write_text(f"{name}2")
    scan()
    (store / "b.md").unlink()
    (store / "c.md").rename(store / "d.md")
    scan()
    return store


def test_young_versions_all_stay(home, store):
    thin(364)
    assert len(kept(home)) == 6


def test_old_versions_go_but_never_a_notes_last(home, store):
    thin(366)
    assert kept(home) == [b"a2", b"b2", b"c2"]
    home.run("restore", "app", "b.md", "--yes")
    assert (store / "b.md").read_text() == "b2"


def test_deleted_notes_go_only_if_the_config_says_so(home, store):
    thin(31, retention_deleted=30 * DAY)
    assert kept(home) == [b"a1", b"a2", b"c1", b"c2"]


def test_thinning_changes_no_report(home, store):
    began = time.time()
    quarters = [q for q in range(4 * 24 * 40) if not 10 <= q // 96 < 13 and q % 96 < 50]
    with Index() as index, index.write() as connection:
        moments = [(began + quarter * HOUR / 4,) for quarter in quarters]
        connection.exec_driver_sql("INSERT INTO scans (at) VALUES (?)", moments)

    def reports():
        arguments = ("report", "--cached", "--by", "day", "--since", "500d")
        return [
            home.json(*arguments, clock="+400d", env={"TZ": zone})["periods"]
            for zone in ("UTC", "Asia/Kathmandu")
        ]

    before = reports()
    thin(400)
    assert len(home.sql("SELECT * FROM scans")) < 120
    assert reports() == before
