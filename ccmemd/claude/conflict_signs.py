"""What sync tools and merges leave behind when two sides changed a note."""

import posixpath
import re
from typing import NamedTuple

from .notes import fenced_lines
from .text_file import without_mark

# Each pattern is the part that a tool puts into a file's name.
_CERTAIN = re.compile(
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?"  # Syncthing
    r"| ?\([^()]*(?:conflicted copy|case conflict|sync conflict|conflict_on_|SFConflict)"
    r"[^()]*(?:\(\d+\))?\)"  # Dropbox, Nextcloud, Unison, Seafile
    r"|_conflict-\d{8}-\d{6}"  # ownCloud
    r"|_[^_]+_\w{3}-\d\d-\d{6}-\d{4}_\w*Conflict"  # Synology
    r"|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d{3,}(?=\.md$)"  # git mergetool
    r"|(?<=\.md)\.(?:orig|rej|conflict\d*|\.path[12])$",  # git, patch, rclone
    re.IGNORECASE,
)
_LIKELY = re.compile(
    r"(?: \d{1,2}| ?\(\d{1,2}\)"  # iCloud, Google Drive
    r"|\.orig|\.[Cc]onflict\d*| ?[(\[][^()\[\]]*(?i:[ck]onfli[ckt])[^()\[\]]*[)\]]"
    # OneDrive adds the computer's name.
    r"|-(?:DESKTOP|LAPTOP|PC|WIN)-[A-Z0-9]+(?:-\d+)?|-[A-Z0-9]+-(?:PC|LAPTOP|DESKTOP)(?:-\d+)?"
    r"|-(?:[\w’']+[ -])?(?:MacBook|iMac|Mac[ -](?:mini|Studio|Pro))[\w ()-]*"
    r")(?=\.(?i:md)$)"
)
_MARKER = re.compile(r"(<{7}|>{7})(?:[ \t].*)?\r?")


class Copy(NamedTuple):
    original: str
    is_certain: bool  # false for a name that a person could have chosen, such as `plan 2.md`


def copy_of(file: str) -> Copy | None:
    """The note of which this file is, by its name, a conflict copy."""
    folder, name = posixpath.split(file)
    for pattern in (_CERTAIN, _LIKELY):
        original = pattern.sub("", name)
        if original != name and original.lower().endswith(".md"):
            return Copy(posixpath.join(folder, original), pattern is _CERTAIN)
    return None


def marker_lines(text: str) -> list[int]:
    """The first line of each unresolved merge. Markers in a code block are an example."""
    # One character is found many times faster than seven.
    if not any(sign in text and sign * 7 in text for sign in "<>"):
        return []
    found = []
    is_open = False
    for number, (line, is_code) in enumerate(fenced_lines(without_mark(text)), 1):
        marker = _MARKER.fullmatch(line)
        if marker and not is_code:
            opens = marker[1].startswith("<")
            if opens or not is_open:
                found.append(number)
            is_open = opens
    return found
