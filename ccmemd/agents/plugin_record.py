"""The plugin as it is on disk, and which of its files are still as ccmemd wrote them."""

import json
import os
from typing import NamedTuple

from .. import locations
from ..claude.files import as_text, read_or_none
from ..claude.text_file import plain
from ..disk.digests import digest_of
from .plugin_files import MANIFEST, NAME

# The digests of the files as ccmemd wrote them, to tell the user's edits from an older release's.
RECORD = ".claude-plugin/installed.json"


class PluginUpdate(NamedTuple):
    """What brings a plugin up to date. Files go by their path inside it."""

    to_remove: list[str]
    to_write: dict[str, bytes]  # in the order in which to write them
    edited: list[str]  # these stay as they are
    record: dict[str, str]  # as it is afterwards


class InstalledPlugin:
    """The plugin's folder in one root, which need not exist. Files go by their path inside it."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.folder = os.path.join(root, "skills", NAME)
        self.written = self._read_record()

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def read(self, name: str) -> bytes | None:
        return read_or_none(self.path(name), follow=True)

    def is_edited(self, name: str) -> bool:
        if os.path.islink(self.path(name)):
            return True
        return os.path.exists(self.path(name)) and digest(self.read(name)) != self.written.get(name)

    def release(self) -> str:
        """The version of the ccmemd that wrote the manifest. Empty if there is no such manifest."""
        try:
            return str(json.loads(as_text(self.read(MANIFEST) or b""))["version"])
        except (ValueError, TypeError, KeyError):
            return ""

    def update_to(self, wanted: dict[str, bytes]) -> PluginUpdate:
        unused = sorted(self.written.keys() - wanted.keys())
        record = {name: self.written[name] for name in wanted if name in self.written}
        to_write = {}
        edited = []
        for name, content in wanted.items():
            if digest(self.read(name)) == digest(content):
                record[name] = digest(content)
            elif self.is_edited(name):
                edited.append(name)
            else:
                to_write[name] = content
                record[name] = digest(content)
        to_remove = [name for name in unused if not self.is_edited(name)]
        return PluginUpdate(to_remove, to_write, edited, record)

    def _read_record(self) -> dict[str, str]:
        try:
            record = dict(json.loads(as_text(self.read(RECORD) or b"{}")))
        except (ValueError, TypeError):
            return {}
        return {name: written for name, written in record.items() if self._is_inside(name)}

    def _is_inside(self, name: object) -> bool:
        if not isinstance(name, str) or "\0" in name:
            return False
        return locations.is_within(os.path.normpath(self.path(name)), self.folder)


def digest(content: bytes | None) -> str:
    """Return a digest that ignores the byte order mark and line ends of a dotfiles checkout."""
    return digest_of(plain(as_text(content or b"")).encode())
