"""The library's calls that differ between Linux and macOS."""

import contextlib
import functools
import os
import re
import stat
import sys
from collections.abc import Callable
from typing import NamedTuple

LINUX = sys.platform == "linux"
MOUNTINFO = "/proc/self/mountinfo"
FSTAB = "/etc/fstab"
# Their f_fsid is made from the volume's UUID, and needs neither udev nor /dev.
_NAMED_BY_FSID = ("ext2", "ext3", "ext4", "btrfs")


class Mount(NamedTuple):
    point: str
    type: str
    source: str
    subtree: str = "/"  # differs from / for a bind mount or a subvolume


def mount_table() -> bytes:
    if LINUX:
        return _read(MOUNTINFO)
    from . import macos

    return macos.mount_table()


@functools.lru_cache(maxsize=1)
def parse_mounts(table: bytes) -> dict[str, Mount]:
    """The mounts of a Linux or BSD table, by mount point. The last on one point is on top."""
    mounts = {"/": Mount("/", "unknown", "unknown")}
    for line in os.fsdecode(table).split("\n"):
        linux = re.match(r"\d+ \d+ \d+:\d+ (\S+) (\S+) .*? - (\S+) (\S*)", line, re.ASCII)
        if linux:
            subtree, point, kind, source = map(_unescape, linux.groups())
            mounts[point] = Mount(point, kind, source, subtree)
            continue
        bsd = re.match(r"(.+?) on (/.*) \((\w+)[^()]*\)$", line)
        if bsd:
            source, point, kind = bsd.groups()
            mounts[point] = Mount(point, kind, source)
    return mounts


def open_mount_signal() -> int | None:
    """A descriptor that `select` reports as exceptional when something is mounted or unmounted."""
    with contextlib.suppress(OSError):
        return os.open(MOUNTINFO, os.O_RDONLY) if LINUX else None
    return None


def listed_mount_points() -> list[str]:
    """The mount points in fstab, mounted or not."""
    lines = (line.split() for line in _read(FSTAB).splitlines())
    points = (os.fsdecode(f[1]) for f in lines if len(f) > 1 and not f[0].startswith(b"#"))
    return [os.path.normpath(_unescape(point)) for point in points if point.startswith("/")]


def volume_of(mount: Mount) -> tuple[str, str]:
    """A name for the volume that survives a reboot, and for a tmpfs, one for this very mount.

    The first is empty where the system does not say.
    """
    name = mount.source
    instance = ""
    if not LINUX and (name.startswith("/dev/") or mount.type == "unknown"):
        from . import macos

        # The user's folders seem to lie on /, whose own volume is replaced by each update.
        is_split = mount.point == "/" and macos.DATA_VOLUME in parse_mounts(mount_table())
        point = macos.DATA_VOLUME if is_split else mount.point
        name = macos.volume_uuid(point, birth_time(mount.point))
        if not name:
            return "", ""
    elif mount.type == "tmpfs":
        device = os.lstat(mount.point).st_dev
        instance = f"{boot_id()}/{device:x}-{os.statvfs(mount.point).f_fsid:x}"
    elif mount.type in _NAMED_BY_FSID:
        name = f"{os.statvfs(mount.point).f_fsid:x}"
    else:
        name = volume_uuid(mount.source) or name
    return f"{mount.type}:{name}:{mount.subtree}", instance


def volume_uuid(source: str) -> str | None:
    with contextlib.suppress(OSError):
        if source.startswith("/dev/"):
            for entry in sorted(os.listdir("/dev/disk/by-uuid")):
                if os.path.realpath(f"/dev/disk/by-uuid/{entry}") == os.path.realpath(source):
                    return entry
    return None


@functools.cache
def machine_id() -> str:
    """This machine's id, which is empty where the system does not say."""
    if not LINUX:  # where the host name changes with the network
        from . import macos

        return macos.machine_id()
    known = _read("/etc/machine-id").strip() or _read("/var/lib/dbus/machine-id").strip()
    return known.decode("ascii", "replace") or os.uname().nodename


@functools.cache
def boot_id() -> str:
    return _read("/proc/sys/kernel/random/boot_id").decode().strip()


def pid_domain() -> str:
    """Among which processes a pid means what it does here, as Claude Code writes that on Linux."""
    if not LINUX:
        return ""
    machine = _read("/etc/machine-id").decode(errors="replace").strip()
    return f"linux:{machine}:{os.readlink('/proc/self/ns/pid')}"


def is_confined() -> bool:
    """Whether this process may gain no privileges, as under bubblewrap, Firejail or Landlock."""
    return b"\nNoNewPrivs:\t1" in _read("/proc/self/status")


def guarded_folders(home: str) -> set[str]:
    """The folders that a search must not enter, since the system would ask for permission."""
    if LINUX:
        return set()
    from . import macos

    return {f"{home}/{name}" for name in (*macos.GUARDED_FOLDERS, ".Trash")}


def files_open_for_writing() -> set[str]:
    """The files that this user's processes have open for writing. Only Linux says."""
    import glob

    files = set()
    for link in glob.iglob("/proc/[0-9]*/fd/*") if LINUX else ():
        with contextlib.suppress(OSError):
            if os.lstat(link).st_mode & stat.S_IWUSR:
                files.add(os.readlink(link))
    return files


def birth_time(path: str) -> int | None:
    """When a folder was made, in nanoseconds, where its filesystem keeps that."""
    if LINUX:
        return _statx_birth()(os.fsencode(path))
    seconds: float | None = getattr(os.lstat(path), "st_birthtime", None)
    return int(seconds * 1e9) if seconds else None


@functools.cache
def _statx_birth() -> Callable[[bytes], int | None]:
    import ctypes
    import struct

    statx = getattr(ctypes.CDLL(None), "statx", None)
    at_cwd = -100
    no_follow_or_automount = 0x900
    want_birth = 0x800
    birth_offset = 80
    result_type = ctypes.c_char * 256

    def birth(path: bytes) -> int | None:
        result = result_type()
        if statx is None or statx(at_cwd, path, no_follow_or_automount, want_birth, result):
            return None
        if not struct.unpack_from("I", result)[0] & want_birth:
            return None
        seconds, nanoseconds = struct.unpack_from("qI", result, birth_offset)
        return int(seconds * 10**9 + nanoseconds) or None

    return birth


def _read(file: str) -> bytes:
    with contextlib.suppress(OSError), open(file, "rb") as stream:
        return stream.read()
    return b""


def _unescape(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)
