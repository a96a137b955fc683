"""Telling that other machines share a folder, by the signs that sync tools leave."""

import contextlib
import fnmatch
import functools
import glob
import os
import re
import stat

from ..locations import is_within, path_and_parents
from .view import Disk

# The names that each tool keeps at the top of a folder that it syncs.
_MARKERS = {
    "Syncthing": (".stfolder*", ".stignore", ".stversions"),
    "Dropbox": (".dropbox.cache", ".maestral-root", ".maestral.cache"),
    "Nextcloud or ownCloud": (".sync_*.db", "._sync_*.db", ".csync_journal.db"),
    "Resilio Sync": (".SyncID",),
    "Synology Drive": (".SynologyWorkingDirectory",),
    "Google Drive": (".tmp.driveupload", ".tmp.drivedownload"),
    "OneDrive": (".849C9593-D756-4E56-8D6E-42412F2A707B",),
    "MEGA": (".megaignore",),
}
# These count only as files. The folder `~/.dropbox` holds settings, and `.sync` is a common name.
_MARKER_FILES = {".dropbox": "Dropbox", ".sync/ID": "Resilio Sync"}
# On macOS these folders of the home are synced, and hold no marker.
_SYNCED_FOLDERS = {
    "Library/Mobile Documents": "iCloud Drive",
    "Library/CloudStorage": "a cloud drive",
}
# Unison marks no folder. It names each in the head of an archive, in one of these of the home.
_UNISON_FOLDERS = (".unison", "Library/Application Support/Unison")
_UNISON_ROOT = re.compile(rb"^Archive for root //[^/]*/(/.*?) synchronizing roots ", re.MULTILINE)
_UNISON_HEAD_BYTES = 8192
_PATTERNS = {
    tool: re.compile("|".join(map(fnmatch.translate, names))) for tool, names in _MARKERS.items()
}


class SyncTools:
    """Tells which tool syncs a folder. It remembers its answers, so make one for each look."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._by_folder: dict[str, str | None] = {}

    def sharing(self, real_path: str) -> str | None:
        """The name of what shares a folder with other machines, or None if there is no sign."""
        if self._disk.risky_mount(real_path):
            return "a network or FUSE mount"
        for folder, tool in _SYNCED_FOLDERS.items():
            if is_within(real_path, f"{self._disk.home}/{folder}"):
                return tool
        if any(is_within(real_path, folder) for folder in self._unison_roots):
            return "Unison"
        for folder in path_and_parents(real_path):
            if folder not in self._by_folder:
                self._by_folder[folder] = self._tool_marked_in(folder)
            if self._by_folder[folder]:
                return self._by_folder[folder]
        return None

    @functools.cached_property
    def _unison_roots(self) -> list[str]:
        roots = []
        for folder in _UNISON_FOLDERS:
            for archive in glob.glob(f"{glob.escape(self._disk.home)}/{folder}/ar*"):
                if os.path.isfile(archive):
                    with contextlib.suppress(OSError), open(archive, "rb") as stream:
                        roots += _UNISON_ROOT.findall(stream.read(_UNISON_HEAD_BYTES))
        return list(map(os.fsdecode, roots))

    def _tool_marked_in(self, folder: str) -> str | None:
        for file, tool in _MARKER_FILES.items():
            with contextlib.suppress(OSError):
                if stat.S_ISREG(self._disk.lstat(os.path.join(folder, file)).st_mode):
                    return tool
        with contextlib.suppress(OSError):
            hidden = [name for name in self._disk.entries(folder) if name.startswith(".")]
            for tool, pattern in _PATTERNS.items():
                if any(map(pattern.match, hidden)):
                    return tool
        return None
