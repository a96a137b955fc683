"""One short-lived view of the disk: its mounts, and guarded calls below them."""

import errno
import functools
import os
import stat
from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

from ..locations import MOST_LINKS, home, is_within, path_and_parents
from . import system

Result = TypeVar("Result")

_MAY_HANG = (
    *("fuse", "macfuse", "osxfuse", "nfs", "cifs", "smb", "9p", "drvfs", "virtiofs", "vboxsf"),
    *("ceph", "afs", "afpfs", "davfs", "webdav", "lustre", "gpfs", "glusterfs", "prl_fs", "autofs"),
)
_DEAD_SERVER = (errno.ENOTCONN, errno.ESTALE, errno.EHOSTDOWN, errno.ETIMEDOUT, errno.ECONNABORTED)


class NoAnswer(OSError):
    """The filesystem at `filename` is hung, or its server is gone."""


class Asleep(NoAnswer):
    """`filename` is an idle automount point, which a look would mount."""


class Site(NamedTuple):
    """Where a folder lies."""

    mount_point: str
    volume: str
    instance: str  # tells tmpfs mounts apart: "<boot>/<id>"

    def is_same(self, other: "Site") -> bool:
        if (self.mount_point, self.volume) != (other.mount_point, other.volume):
            return False
        rebooted = self.instance.partition("/")[0] != other.instance.partition("/")[0]
        return rebooted or self.instance == other.instance


class Disk:
    """A view of the disk that remembers what it saw, so each look needs a new one."""

    def __init__(self) -> None:
        self._table = system.mount_table()
        self.mounts = system.parse_mounts(self._table)
        self.home = home()
        # If the home folder's own mount hangs, so does the index: guarding it would gain nothing.
        self._risky = sorted(
            (
                mount.point
                for mount in self.mounts.values()
                if mount.type.startswith(_MAY_HANG) and not is_within(self.home, mount.point)
            ),
            reverse=True,
        )
        self._stats: dict[str, os.stat_result] = {}
        self._entries: dict[str, list[str]] = {}
        self._sites: dict[str, Site] = {}
        self.plain_folders: set[str] = set()  # reached from / through directories alone

    def forget(self) -> None:
        self._stats.clear()
        self._entries.clear()
        self.plain_folders.clear()

    def mounts_changed(self) -> bool:
        return system.mount_table() != self._table

    def mount_of(self, path: str) -> system.Mount:
        while path not in self.mounts:
            path = path.rpartition("/")[0] or "/"
        return self.mounts[path]

    def risky_mount(self, path: str) -> str | None:
        """The network or FUSE mount point that a path lies below, if there is one."""
        for point in self._risky:
            if is_within(path, point):
                return point
        return None

    def ask(
        self, path: str, function: Callable[..., Result], *arguments: object, extra_time: float = 0
    ) -> Result:
        """Call a module-level function that touches `path`, unless that could hang this process."""
        point = self.risky_mount(path)
        if point is None:
            return function(*arguments)
        if self.mount_of(path).type == "autofs":
            raise Asleep(errno.EAGAIN, "automount point is idle", point)
        from . import probe

        try:
            return cast(
                Result, probe.call(point, probe.PATIENCE + extra_time, function, *arguments)
            )
        except OSError as error:
            if isinstance(error, TimeoutError) or error.errno in _DEAD_SERVER:
                raise NoAnswer(errno.ETIMEDOUT, "filesystem does not answer", point) from None
            raise

    def lstat(self, path: str) -> os.stat_result:
        if path not in self._stats:
            self._stats[path] = self.ask(path, os.lstat, path)
        return self._stats[path]

    def is_link(self, path: str) -> bool:
        """Whether a path is a symbolic link. It raises where it cannot tell."""
        try:
            return stat.S_ISLNK(self.lstat(path).st_mode)
        except (FileNotFoundError, NotADirectoryError):
            return False

    def entries(self, folder: str) -> list[str]:
        """The names in a folder. It raises unless the folder can be both listed and searched."""
        if folder not in self._entries:
            self._entries[folder] = self.ask(folder, os.listdir, os.path.join(folder, "."))
        return self._entries[folder]

    def resolve(self, path: str) -> str:
        """`os.path.realpath`, one guarded step at a time. It raises where it cannot tell."""
        resolved = ""
        pending = path.split("/")[::-1]
        links = 0
        while pending:
            name = pending.pop()
            step = f"{resolved}/{name}"
            if name in ("", "."):
                continue
            if name == "..":
                resolved = resolved.rpartition("/")[0]
            elif not self.is_link(step):
                resolved = step
            else:
                links += 1
                if links > MOST_LINKS:
                    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), path)
                target = self.ask(step, os.readlink, step)
                pending += target.split("/")[::-1]
                if target.startswith("/"):
                    resolved = ""
        return resolved or "/"

    def site(self, path: str) -> Site:
        mount = self.mount_of(path)
        if mount.point not in self._sites:
            self._sites[mount.point] = Site(mount.point, *system.volume_of(mount))
        return self._sites[mount.point]

    def unmounted_above(self, path: str) -> str | None:
        """A mount point in fstab, at or above the path, that has nothing mounted on it."""
        return next((p for p in path_and_parents(path) if p in self._unmounted), None)

    @functools.cached_property
    def _unmounted(self) -> set[str]:
        listed = set()
        for point in system.listed_mount_points():
            try:
                listed.add(point if point in self.mounts else self.resolve(point))
            except OSError:
                listed.add(point)
        return listed - self.mounts.keys()
