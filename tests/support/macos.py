"""Stand-ins for what only a Mac has: its programs, and FSEvents' choice of events.

The output of each program is written from its manual, and was never compared with a real one.
"""

import os

from watchdog import events
from watchdog.observers.inotify import InotifyObserver

PROGRAMS = {
    "mount": """\
echo "/dev/disk$(cat "$0.disk")s1s1 on / (apfs, sealed, local, read-only, journaled)"
echo "devfs on /dev (devfs, local, nobrowse)"
echo "/dev/disk$(cat "$0.disk")s5 on /System/Volumes/Data (apfs, local, journaled, nobrowse)"
echo "map auto_home on /System/Volumes/Data/home (autofs, automounted, nobrowse)"
""",
    "ioreg": """echo '    "IOPlatformUUID" = "0A1B2C3D-0000-4000-8000-00000000000A"'""",
    "diskutil": """[ "$3" = / ] && uuid=$(date +%s%N) || uuid=DA7A0000-0000-4000-8000-00000000000B
echo "<?xml version='1.0'?><plist><dict><key>VolumeUUID</key><string>$uuid</string></dict></plist>"
""",
    "osascript": """printf '%s\\0' "$@" > "$0.calls\"""",
    "launchctl": """echo "$*" >> "$0.calls"; echo state = running""",
}
_NEVER_SENT = (
    *(events.FileClosedEvent, events.FileClosedNoWriteEvent, events.FileOpenedEvent),
    events.EventsLostEvent,
)


def pretend(home):
    """From now on the home's commands run with the Linux calls switched off."""
    from .sandbox import program_after

    (folder := home.path.parent / "bin").mkdir()
    for name, script in PROGRAMS.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    (folder / "mount.disk").write_text("3")
    home.env["PATH"] = f"{folder}:{home.env['PATH']}"
    run = f"import runpy; runpy.run_path({__file__!r})['switch_off_linux']()"
    home.prefix = program_after(run)
    return folder


def switch_off_linux():
    import watchdog.observers

    from ccmemd.disk import system

    birth = system._statx_birth()  # a Mac has these in `stat`
    system.LINUX, system.birth_time = False, lambda path: birth(os.fsencode(path))
    watchdog.observers.Observer = LikeFSEvents


class LikeFSEvents(InotifyObserver):
    def schedule(self, handler, path, *, recursive=False, event_filter=None):
        kinds = tuple(event_filter or [events.FileSystemEvent])
        sent = [kind for kind in kinds if kind not in _NEVER_SENT]
        sieve = _Sieve(handler, path, recursive)
        return super().schedule(sieve, path, recursive=recursive, event_filter=sent)


class _Sieve(events.FileSystemEventHandler):
    def __init__(self, handler, path, recursive):
        self._handler, self._path, self._recursive = handler, path, recursive

    def dispatch(self, event):
        place = event.src_path if event.is_directory else os.path.dirname(event.src_path)
        is_seen = self._recursive or self._path in (place, os.path.dirname(event.dest_path))
        if is_seen and not isinstance(event, _NEVER_SENT):
            self._handler.dispatch(event)
