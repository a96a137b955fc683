"""Getting at an index that is up to date, with or without a daemon."""

import contextlib
import os
from collections.abc import Iterator

from .. import config as configuration
from ..config import Config
from ..disk import locks
from ..index.read import Reader, excluded
from ..index.read.reader import NotReady
from ..locations import data_folder, default_root, index_file, remote_root
from ..text.progress import Report, progress
from . import daemon_requests, daemon_state


def open_index(*, cached: bool = False, fresh: bool = False) -> Reader:
    """Return a snapshot that is never silently stale. `fresh` has even a daemon look again."""
    config = configuration.load()
    if config.exclude:
        configuration.share_exclusions()
    if cached:
        return _with_exclusions_applied(config)
    running = daemon_state.read()
    if running and running.watching and not fresh:
        reader = _open_with_our_roots(config)
        if reader and excluded.applied(reader).folders == config.exclude:
            return reader
        if reader:
            reader.close()
    rescan()
    return Reader()


@contextlib.contextmanager
def scanned_copy() -> Iterator[Reader]:
    """Yield what `recover` would leave, from a private copy. The real index is untouched."""
    import shutil
    import tempfile

    from ..index import backups
    from ..index.database import Index
    from ..index.scan.scanner import Scanner

    with tempfile.TemporaryDirectory(prefix="ccmemd-") as folder:
        copy = os.path.join(folder, "index.db")
        lock = os.path.join(data_folder(), "writer.lock")
        # Copied as files while no writer is at work: even a read-only connection writes to -shm.
        with locks.held(lock, shared=True) if os.path.exists(lock) else contextlib.nullcontext():
            for suffix in ("", "-wal"):
                with contextlib.suppress(FileNotFoundError):
                    shutil.copyfile(index_file() + suffix, copy + suffix)
            is_usable = os.path.exists(copy) and os.path.getsize(copy) and backups.is_sound(copy)
            if not is_usable:
                backups.copy_for(index_file(), copy)
        with Index(lambda: None, file=copy) as index, progress("Scanning") as report:
            if not is_usable:
                index.verify()
            for done, total in Scanner(index, configuration.load()).everything():
                report(done, total)
        with Reader(copy) as reader:
            yield reader


def rescan() -> bool:
    """Look at every store, and return whether a daemon made the pass."""
    config = configuration.load()
    configuration.share_exclusions()  # before a daemon is asked, whose config may be another
    with progress("Scanning") as report:
        if daemon_state.read():
            _enrol_our_roots(config)
            # The daemon looks, not we: a sandboxed shell may see other mounts.
            if daemon_requests.ask_for_scan(report):
                return True
        _scan_here(config, report)
    return False


def recover() -> None:
    """Scan, after putting a backup in the index's place if any page of it is damaged."""
    from ..index.database import Index

    with Index() as index:
        index.verify()
    rescan()


def _with_exclusions_applied(config: Config) -> Reader:
    """Open the index as it stands, but for hiding what the config has come to exclude."""
    reader = Reader()
    if set(config.exclude) <= set(excluded.applied(reader).folders):
        return reader
    reader.close()
    from ..index.database import Index
    from ..index.scan import withholding

    with Index() as index:
        withholding.catch_up(index)
    return Reader()


def _scan_here(config: Config, report: Report) -> None:
    from ..index.database import Index
    from ..index.scan.scanner import Scanner
    from . import followers

    with Index() as index:
        for done, total in Scanner(index, config).everything():
            report(done, total)
        for _ in followers.after_scan(index, config):
            pass


def _open_with_our_roots(config: Config) -> Reader | None:
    """Open the index, unless it is not ready or lacks a root that this environment names."""
    # With `roots` in the config, the daemon's own reading of it decides.
    wanted = [] if config.roots else [default_root()]
    wanted += filter(None, [remote_root()])
    with contextlib.suppress(NotReady):
        reader = Reader()
        known = {os.path.realpath(root.path) for root in reader.roots()}
        if known.issuperset(map(os.path.realpath, wanted)):
            return reader
        reader.close()
    return None


def _enrol_our_roots(config: Config) -> None:
    reader = _open_with_our_roots(config)
    if reader:
        reader.close()
        return
    from ..index.database import transaction
    from ..index.scan import roots

    with transaction() as connection:
        roots.enrol(connection, config)
