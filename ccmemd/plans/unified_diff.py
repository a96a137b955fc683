"""What differs between two states of a file, as the hunks of a unified diff."""

import io
from collections.abc import Collection, Iterator

from ..claude.files import decode, encode, in_utf8
from ..secrets.masking import Mask
from ..text.alignment import Replacement, replacements


def hunks(old: bytes, new: bytes, context: int = 3, *, masked: bool = False) -> list[str]:
    """The body of a unified diff, without line ends.

    Secrets are masked after the comparison, so a changed one still shows as a change.
    """
    before = _lines(old)
    after = _lines(new)
    mask = Mask("".join(before), "".join(after)).line if masked else str
    shown = []
    for group in _grouped(replacements(before, after), context):
        whole = _with_context(group, context, len(before))
        shown.append(f"@@ -{_in_a_header(whole.old)} +{_in_a_header(whole.new)} @@")
        for sign, line in _signed_lines(before, after, group, whole.old):
            shown.append(sign + mask(line.removesuffix("\n")))
            if not line.endswith("\n"):
                shown.append("\\ No newline at end of file")
    return shown


def separate_hunks(old: bytes, new: bytes, *, masked: bool = False) -> list[list[str]]:
    """Each run of changed lines by itself, beginning with its header."""
    parts: list[list[str]] = []
    for line in hunks(old, new, 0, masked=masked):
        if line.startswith("@@"):
            parts.append([])
        parts[-1].append(line)
    return parts


def with_hunks_reverted(old: bytes, new: bytes, numbers: Collection[int]) -> bytes:
    """The new content with some of `separate_hunks`, counted from 0, taken back."""
    before = _lines(old)
    after = _lines(new)
    for number, (was, now) in reversed(list(enumerate(replacements(before, after)))):
        if number in numbers:
            after[now.start : now.stop] = before[was.start : was.stop]
    return encode("".join(after))


def _lines(content: bytes) -> list[str]:
    return io.StringIO(decode(in_utf8(content)), newline="\n").readlines()


def _grouped(changes: list[Replacement], context: int) -> list[list[Replacement]]:
    """The changes by hunk. Those whose context would meet share one."""
    groups: list[list[Replacement]] = []
    for change in changes:
        if groups and change.old.start - groups[-1][-1].old.stop <= 2 * context:
            groups[-1].append(change)
        else:
            groups.append([change])
    return groups


def _with_context(group: list[Replacement], context: int, old_length: int) -> Replacement:
    """The lines that a hunk covers on each side."""
    first = group[0]
    last = group[-1]
    above = min(context, first.old.start)
    below = min(context, old_length - last.old.stop)
    return Replacement(
        range(first.old.start - above, last.old.stop + below),
        range(first.new.start - above, last.new.stop + below),
    )


def _in_a_header(lines: range) -> str:
    """The lines as `start,length`. An empty range is named by the line before it."""
    if not lines:
        return f"{lines.start},0"
    if len(lines) == 1:
        return str(lines.stop)
    return f"{lines.start + 1},{len(lines)}"


def _signed_lines(
    before: list[str], after: list[str], group: list[Replacement], covered: range
) -> Iterator[tuple[str, str]]:
    """Each line of a hunk, with the sign that goes in front of it."""
    position = covered.start
    for removed, added in group:
        yield from ((" ", line) for line in before[position : removed.start])
        yield from (("-", before[number]) for number in removed)
        yield from (("+", after[number]) for number in added)
        position = removed.stop
    yield from ((" ", line) for line in before[position : covered.stop])
