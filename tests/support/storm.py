"""Killing a daemon in the middle of a storm of writes."""

import contextlib
import functools
import random
import shutil
import signal
import threading
import time

from ccmemd.classify.rules import STILL_USED

from .daemon import Daemon
from .home import eventually_passes


@contextlib.contextmanager
def storm(home, seed):
    """Notes, stores and workspaces come and go until the block ends."""
    chance, over = random.Random(seed), threading.Event()

    def blow():
        while not over.wait(0.002):
            name, dice = f"app{chance.randrange(12)}", chance.random()
            note = home.folder_of(name) / f"note{chance.randrange(10)}.md"
            with contextlib.suppress(FileNotFoundError):
                if dice < 0.6:
                    home.store(name, {f"{note.name}.tmp.1.a": chance.randbytes(500)}, cwd=False)
                    note.with_name(f"{note.name}.tmp.1.a").rename(note)
                elif dice < 0.7:
                    note.rename(note.with_name(f"note{chance.randrange(10)}.md"))
                elif dice < 0.85:
                    note.unlink()
                elif dice < 0.87:
                    shutil.rmtree(note.parent.parent)
                elif dice < 0.95:
                    home.workspace(name)
                else:
                    (home.work / name).rmdir()

    (thread := threading.Thread(target=blow)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def kill_during_a_storm(home, seed):
    """One round. Some kills land in start-up, and the first may land in a migration."""
    with storm(home, seed):
        daemon = Daemon(home, wait=seed % 3 != 0)
        time.sleep(random.Random(seed).uniform(0, 1.2))  # the moment itself is the input
        assert daemon.stop(signal.SIGKILL) == -signal.SIGKILL
    with storm(home, -seed):
        daemon = Daemon(home)
    daemon.assert_index_equals_disk()
    for store in home.root.glob("projects/*/memory"):
        if any(store.iterdir()):
            name = store.parent.name.rpartition("-")[2]
            if (home.work / name).exists():
                daemon.sees(name, status="EXISTING")
            else:
                eventually_passes(functools.partial(_assert_seen_missing, home, store))
    assert daemon.stop() == 0
    assert "Traceback" not in daemon.log() and "damaged" not in daemon.log()


def _assert_seen_missing(home, store):
    """The store is in doubt if the storm wrote to it after a scan had missed its workspace."""
    [row] = home.sql("SELECT status, detail FROM v_stores WHERE folder = ?", str(store))
    assert row["status"] == "ORPHANED" or row["detail"] == STILL_USED.detail
