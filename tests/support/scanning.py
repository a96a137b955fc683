"""A scan in this process, for tables of cases that would be slow as commands."""

from ccmemd import config
from ccmemd.claude.names import encode
from ccmemd.index.database import Index
from ccmemd.index.read import Reader
from ccmemd.index.scan.scanner import Scanner


def scan():
    """Every store, by name."""
    with Index() as index:
        for _ in Scanner(index, config.load()).everything():
            pass
    with Reader() as reader:
        return {store.name: store for store in reader.every_store()}


def scanned(home, workspace):
    return scan()[encode(str(home.work / workspace))]


def outcome(home, workspace):
    store = scanned(home, workspace)
    return f"{store.status} {store.reason} {store.evidence}"
