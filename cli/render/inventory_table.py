"""Printing the inventory. It needs no typer, which would be half of its time."""

from ccmemd import config
from ccmemd.classify import inventory
from ccmemd.text import display

from . import output


def print_inventory(*, as_json: bool) -> None:
    entries = inventory.take(config.load())
    if as_json:
        output.print_json(entries)
        return
    rows: list[list[output.Part]] = [
        [
            entry["munged"],
            output.status_word(entry["status"]),
            entry["path"] or "?",
            f"{entry['file_count']:,}",
            display.size(entry["total_size_bytes"]),
            entry["newest_mtime"] or "",
        ]
        for entry in entries
    ]
    if rows:
        output.table(["Name", "Status", "Path", "Files", "Size", "Newest file"], rows, right=[3, 4])
        output.say()
    orphaned = sum(entry["orphaned"] for entry in entries)
    unresolved = sum(entry["unresolved"] for entry in entries)
    files = display.count(sum(entry["file_count"] for entry in entries), "file")
    size = display.size(sum(entry["total_size_bytes"] for entry in entries))
    existing = len(entries) - orphaned - unresolved
    output.paragraph(
        f"{display.count(len(entries), 'store')} · {existing:,} existing"
        f" · {orphaned:,} orphaned · {unresolved:,} unresolved · {files}, {size}"
    )
    output.paragraph("Never delete on UNRESOLVED: its workspace may be alive.", style="yellow")
    output.paragraph("This look used the names alone. `ccmemd status` has more evidence.")
