"""The report as CSV, one table at a time, with the columns of its JSON."""

import csv
import io
from enum import StrEnum

from ..text.display import printable
from .build import Report
from .periods import Numbers


class Table(StrEnum):
    PERIODS = "periods"
    EVENTS = "events"
    STORES = "stores"


_STORE_COLUMNS = """name root kind path status reason since seconds_in_status at_least last_written
    last_used freshness notes bytes pinned project"""
_COLUMNS = {
    Table.PERIODS: ["label", "start", "end", "gap", *Numbers._fields, "unscanned_days"],
    Table.EVENTS: ["at", "event", "store", "path", "moved_to", "project", "relinked"],
    Table.STORES: _STORE_COLUMNS.split(),
}


def as_csv(report: Report, table: Table) -> str:
    stream = io.StringIO()
    # With every text quoted, a spreadsheet that also splits at ; or a space starts no cell there.
    writer = csv.DictWriter(stream, _COLUMNS[table], quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(stream).writerow(_COLUMNS[table])
    rows = report.as_json()[table]
    assert isinstance(rows, list)
    writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)
    return stream.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = printable(value)
    # A spreadsheet takes these for the start of a formula, and every store's name begins with -.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
