"""The first review of an index that release 1.0.0 wrote."""

import time

import pytest

from ccmemd.refresh import authorship
from tests.released.test_releases import load, upgrade
from tests.support.home import CHECKOUT

from .sessions import reviewed

RECORDED_AT = 1798235208


@pytest.mark.parametrize(("days", "files"), [(6, {"a.md", "b.md", "kept.md"}), (8, set())])
def test_it_shows_the_last_week_without_what_ccmemd_wrote(home, ccmemd, monkeypatch, days, files):
    load(home.index, CHECKOUT / "tests/released/1.0.0", str(home.path))
    monkeypatch.setattr(time, "time", lambda: RECORDED_AT + days * 86400)
    upgrade()
    authorship.catch_up_now()
    items = reviewed(ccmemd, "--cached")
    assert {file for file, item in items.items() if item["event"] != "unchanged"} == files
