"""The index's growth over a year of quiet rescans, under a moved clock.

A quiet rescan adds only its own record, which a test holds. So each week has one real rescan, the
other 35,000 are their records alone, and the daily upkeep is real.
"""

import os
import time
from collections.abc import Iterator
from unittest import mock

from sqlalchemy import insert

from ccmemd.config import Config
from ccmemd.index import schema, upkeep
from ccmemd.index.database import Index
from ccmemd.index.scan.scanner import Scanner
from ccmemd.text.times import DAY

from .bench import Bench, Figure, at_most


def growth(bench: Bench) -> Iterator[Figure]:
    config = Config()
    began = time.time()
    before = (bench.data / "index.db").stat().st_size
    with mock.patch.dict(os.environ, bench.env, clear=True), Index() as index:
        for day in range(365):
            moments = range(0, DAY, int(config.rescan_every))
            with index.write() as connection:
                rows = [{"at": began + day * DAY + moment} for moment in moments]
                connection.execute(insert(schema.scans), rows)
            with mock.patch("time.time", return_value=began + (day + 1) * DAY):
                if day % 7 == 0:
                    list(Scanner(index, config).everything())
                list(upkeep.keep_up(index, config))
    grown = (bench.data / "index.db").stat().st_size - before
    yield at_most("Index growth in a quiet year", grown / 1e6, "MB", 5)
