"""The three-way merge of a MEMORY.md, in which every entry keeps the heading that it was given.

Changes that lie apart are merged by line, as git would. Otherwise the file is taken as a tree of
parts, and three things are merged for each part: whether it stays, its wording, and its heading.
A heading stays for as long as anything under it does.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..claude.memory_index import MemoryIndex, Part, PartKind
from ..text.alignment import common_positions
from .index_matching import Node, is_flat, match_unrelated, match_versions, nodes_of, unmoved
from .text_merge import has_run, merge_lines


class Keep(Enum):
    """What becomes of a conflict."""

    OURS = auto()
    THEIRS = auto()
    BOTH = auto()  # both wordings; of two headings for one entry, ours


class MergedIndex(NamedTuple):
    content: bytes
    conflicts: int  # parts that the sides worded differently, or put under different headings


def merge_index(base: bytes | None, ours: bytes, theirs: bytes, keep: Keep) -> MergedIndex:
    """The file with both sides' changes. With no base, it has the parts of both."""
    if base in (ours, theirs):
        return MergedIndex(theirs if ours == base else ours, 0)
    by_line = None if base is None else _merged_by_line(base, ours, theirs)
    if by_line is not None:
        return MergedIndex(by_line, 0)
    return _IndexMerge(base, ours, theirs, keep).result()


def with_parts(ours: bytes, theirs: bytes, is_wanted: Callable[[Part], object]) -> bytes:
    """Our file, with the wanted parts of theirs that it lacks, each under its own heading."""
    merge = _IndexMerge(None, ours, theirs, Keep.BOTH)
    for item in merge.items:
        if item.theirs and not is_wanted(item.theirs.part):
            item.is_kept = item.ours is not None
            item.wordings = [(item.ours or item.theirs).lines]
    return merge.result().content


def with_numbered_parts(
    ours: bytes, theirs: bytes, numbers: Collection[int] | None = None
) -> bytes:
    """`with_parts` for the parts on these lines of theirs, counted from 1. None means all."""
    wanted = set(numbers or ())
    return with_parts(ours, theirs, lambda part: numbers is None or wanted & set(part.numbers))


def arranged_like(index: bytes, model: bytes) -> bytes:
    """The file with the model's wording and heading for each part that both have."""
    merge = _IndexMerge(index, index, model, Keep.THEIRS)
    for item in merge.items:
        is_renamed = item.ours and item.ours.children and not item.theirs
        item.is_kept = item.ours is not None and not is_renamed
    return merge.result().content


def shares_a_line(one: bytes, other: bytes) -> bool:
    """Whether the two files have a line in common that is not a heading."""
    return not _lines_below_headings(one).isdisjoint(_lines_below_headings(other))


def _merged_by_line(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The file as a merge by line gives it.

    It is None if the changes touch, or if an entry that both sides added or moved came twice.
    """
    our_file = MemoryIndex(ours)
    their_file = MemoryIndex(theirs)
    lines = merge_lines(MemoryIndex(base).lines, our_file.lines, their_file.lines, may_touch=False)
    if lines is None:
        return None
    merged = our_file.rewritten(lines)
    most = _entry_counts(our_file) | _entry_counts(their_file)
    return None if _entry_counts(MemoryIndex(merged)) - most else merged


def _entry_counts(index: MemoryIndex) -> Counter[str]:
    """How often each part's first line, and each link, stands in a file."""
    first_lines = (index.lines[part.start] for part in index.parts if not part.is_quoted)
    return Counter(first_lines) + Counter(f"]({link.target})" for link in index.links)


def _lines_below_headings(content: bytes) -> set[str]:
    index = MemoryIndex(content)
    parts = (part for part in index.parts if part.kind is not PartKind.HEADING)
    return {line for part in parts for line in index.lines_of(part) if line.strip()}


@dataclass(eq=False)
class _Item:
    """One part as each file has it, and what the merge makes of it."""

    base: Node | None = None
    ours: Node | None = None
    theirs: Node | None = None
    is_kept: bool = False
    wordings: list[list[str]] = field(default_factory=list)  # two, if a conflict keeps both
    parent: "_Item | None" = None

    @property
    def nodes(self) -> list[Node]:
        """The part on each side that has it, ours first."""
        return [node for node in (self.ours, self.theirs) if node]

    @property
    def node(self) -> Node:
        """The node whose wording it has, else ours."""
        return next((node for node in self.nodes if node.lines in self.wordings), self.nodes[0])

    @property
    def depth(self) -> int:
        """How deep a part lies. It stands only under a lower depth, and before such siblings."""
        if self.node.is_frontmatter:
            return 9
        if self.node.part.kind is PartKind.ROW:
            return 8
        return self.node.part.level or 7


class _IndexMerge:
    """A merge by part, decided when it is made. A caller may overrule an item before `result`."""

    def __init__(self, base: bytes | None, ours: bytes, theirs: bytes, keep: Keep) -> None:
        self._keep = keep
        self._has_base = base is not None
        self._our_file = MemoryIndex(ours)
        self._ours = nodes_of(self._our_file)
        self._theirs = nodes_of(MemoryIndex(theirs))
        self._item: dict[Node, _Item] = {}
        self._unmoved_by_us: set[Node] = set()
        self._unmoved_by_them: set[Node] = set()
        self._conflicts: set[_Item] = set()
        self._match(nodes_of(MemoryIndex(base or b"")))
        self.items = list(dict.fromkeys(self._item[n] for n in (*self._ours, *self._theirs)))
        for item in self.items:
            item.wordings = self._wordings(item)
            item.parent = self._parent(item)
            item.is_kept = self._stays(item)
        if not self._has_base:
            self._drop_regrouped_lines()

    def result(self) -> MergedIndex:
        for item in self.items:
            if item.parent and item.parent.depth >= item.depth:
                item.parent = None  # each side has changed the levels of headings in its own way
        for item in self.items:
            above = item.parent if item.is_kept else None
            while above and not above.is_kept:
                above.is_kept = True
                above = above.parent
        kept = [item for item in self._in_order() if item.is_kept]
        lines = self._lines(kept)
        content = self._our_file.rewritten(lines)
        if MemoryIndex(content).frontmatter_lines and not kept[0].node.is_frontmatter:
            # Claude Code would drop everything from a rule in the first line to the next one.
            content = self._our_file.rewritten(["", *lines])
        return MergedIndex(content, len(self._conflicts))

    def _match(self, base: list[Node]) -> None:
        self._item = {node: _Item(base=node) for node in base}
        our_pairs = match_versions(base, self._ours) if base else {}
        their_pairs = match_versions(base, self._theirs) if base else {}
        if base:
            self._unmoved_by_us = unmoved(base, self._ours, our_pairs)
            self._unmoved_by_them = unmoved(base, self._theirs, their_pairs)
        their_pairs |= match_unrelated(
            [node for node in self._ours if node not in our_pairs],
            [node for node in self._theirs if node not in their_pairs],
            across_sections=not self._has_base,
        )
        for node in self._ours:
            self._item[node] = self._item[our_pairs[node]] if node in our_pairs else _Item()
            self._item[node].ours = node
        for node in self._theirs:
            self._item[node] = self._item[their_pairs[node]] if node in their_pairs else _Item()
            self._item[node].theirs = node

    def _item_of(self, node: Node | None) -> _Item | None:
        return self._item[node] if node else None

    def _stays(self, item: _Item) -> bool:
        """Whether a part is kept. An edit, or a move to another section, beats a deletion."""
        if not item.base or (item.ours and item.theirs):
            return True
        (node,) = item.nodes
        if node.lines != item.base.lines:
            return True
        in_place = self._unmoved_by_us if item.ours else self._unmoved_by_them
        return node.part.is_content and node not in in_place and node.section != item.base.section

    def _wordings(self, item: _Item) -> list[list[str]]:
        if not item.ours or not item.theirs or item.ours.lines == item.theirs.lines:
            return [item.nodes[0].lines]
        ours = item.ours.lines
        theirs = item.theirs.lines
        merged = None
        if item.base:
            merged = _merged_lines(item.base.lines, ours, theirs)
        elif set(ours).issuperset(theirs):
            merged = ours
        elif ours[0] == theirs[0] and is_flat(item.ours) and is_flat(item.theirs):
            shared = [ours[position] for position, _ in common_positions(ours, theirs)]
            merged = merge_lines(shared, ours, theirs)
        if merged is not None:
            return [merged]
        self._conflicts.add(item)
        if self._keep is Keep.BOTH:
            return [theirs, ours] if item.ours.can_have_children else [ours, theirs]
        return [ours if self._keep is Keep.OURS else theirs]

    def _parent(self, item: _Item) -> _Item | None:
        placing = self._placing_node(item)
        if placing.parent or item.base or placing.part.kind is PartKind.UNLOADED:
            return self._item_of(placing.parent)
        # What stood under no heading goes below the other side's title, and not above it.
        if placing.part.level == 1 or (item.ours and not self._has_base):
            return None
        own, other = (self._ours, self._theirs) if item.ours else (self._theirs, self._ours)
        return None if _title(own) else self._item_of(_title(other))

    def _placing_node(self, item: _Item) -> Node:
        """The node of the side that decides which heading the part goes under."""
        ours = item.ours
        theirs = item.theirs
        if not ours or not theirs:
            return item.nodes[0]
        if self._item_of(ours.parent) is self._item_of(theirs.parent):
            return ours
        if item.base:
            if self._item_of(theirs.parent) is self._item_of(item.base.parent):
                return ours
            if self._item_of(ours.parent) is self._item_of(item.base.parent):
                return theirs
            # A side that left it in place has only added or removed a heading above it.
            if (ours in self._unmoved_by_us) != (theirs in self._unmoved_by_them):
                return theirs if ours in self._unmoved_by_us else ours
        if ours.section == theirs.section:
            return ours
        self._conflicts.add(item)
        return theirs if self._keep is Keep.THEIRS else ours

    def _drop_regrouped_lines(self) -> None:
        """Leave out a part of theirs whose lines we have, though not as one part."""
        unquoted = (node for node in self._ours if node.is_frontmatter or not node.part.is_quoted)
        present = {line for node in unquoted for line in node.lines}
        for node in self._theirs:
            item = self._item[node]
            if item.ours or node.can_have_children:
                continue
            if node.is_open or node.is_frontmatter:
                item.is_kept = not has_run(self._our_file.lines, node.lines)
            elif not node.part.is_quoted:
                item.is_kept = not all(line in present for line in node.lines if line.strip())

    def _in_order(self) -> list[_Item]:
        our_children = self._by_parent(self._ours)
        their_children = self._by_parent(self._theirs)

        def below(parent: _Item | None) -> Iterator[_Item]:
            children = _interleaved(our_children.get(parent, []), their_children.get(parent, []))
            for child in sorted(children, key=lambda item: -item.depth):
                yield child
                yield from below(child)

        return list(below(None))

    def _by_parent(self, nodes: list[Node]) -> dict[_Item | None, list[_Item]]:
        children: dict[_Item | None, list[_Item]] = {}
        for node in nodes:
            children.setdefault(self._item[node].parent, []).append(self._item[node])
        return children

    def _lines(self, items: list[_Item]) -> list[int | str]:
        """The lines for `TextFile.rewritten`: those that we have as they are go by number."""
        lines: list[int | str] = []
        last: _Item | None = None
        for item in _with_open_parts_last(items):
            lines += self._blank_lines(last, item)
            for position, wording in enumerate(item.wordings):
                if position and not item.node.part.is_listing:
                    lines.append("")
                is_at_top = not lines
                if item.ours and wording == item.ours.lines:
                    lines += range(item.ours.part.start, item.ours.part.end)
                else:
                    lines += wording
                if item.node.is_frontmatter and not is_at_top:
                    # Below the top it is mere text, in which a fence would swallow what follows.
                    lines += filter(None, [MemoryIndex("\n".join(["", *wording])).missing_closing])
            last = item
        our_end = self._ours[-1].part.end if self._ours else 0
        if not last or last.ours:
            lines += range(our_end, len(self._our_file.lines))
        return lines

    def _blank_lines(self, above: _Item | None, item: _Item) -> list[int | str]:
        """The blank lines above a part.

        Neighbours keep their spacing. New neighbours get that of their like on either side.
        """

        def spacing(node: Node | None) -> int | None:
            is_neighbour = node and self._item_of(node.previous) is above
            return node.blank_lines_above if node and is_neighbour else None

        ours = spacing(item.ours)
        theirs = spacing(item.theirs)
        if item.ours and ours is not None and (theirs is None or ours != spacing(item.base)):
            return list(range(item.ours.part.start - ours, item.ours.part.start))
        if not above:
            return []
        return [""] * (_usual_spacing(above.node, item.node) if theirs is None else theirs)


def _merged_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[str] | None:
    if base in (ours, theirs):
        return theirs if ours == base else ours
    return merge_lines(base, ours, theirs)


def _title(nodes: list[Node]) -> Node | None:
    loaded = (node for node in nodes if node.part.kind is not PartKind.UNLOADED)
    first = next(loaded, None)
    return first if first and first.is_title else None


def _interleaved(ours: list[_Item], theirs: list[_Item]) -> list[_Item]:
    """The items of both, in the order of the side that changed it. Additions keep their place."""
    shared = set(ours).intersection(theirs)

    def is_reordered(items: list[_Item]) -> bool:
        starts = [item.base.part.start for item in items if item.base and item in shared]
        return starts != sorted(starts)

    is_theirs_first = is_reordered(theirs) and not is_reordered(ours)
    first, second = (theirs, ours) if is_theirs_first else (ours, theirs)
    additions: dict[_Item | None, list[_Item]] = {}  # by the shared item that they follow
    anchor = None
    for item in second:
        if item in shared:
            anchor = item
        else:
            additions.setdefault(anchor, []).append(item)
    merged = []
    waiting = additions.get(None, [])
    for item in first:
        if item.base or item in shared:
            merged += waiting
            waiting = additions.get(item, [])
        merged.append(item)
    return merged + waiting


def _with_open_parts_last(items: list[_Item]) -> list[_Item]:
    """The items with any unclosed code or comment last, below its heading.

    Anywhere else it would swallow what follows.
    """
    ordered = [item for item in items if not item.node.is_open]
    for item in items:
        if item.node.is_open:
            headings = (one for one in reversed(ordered) if one.node.part.level)
            if item.parent and item.parent is not next(headings, None):
                ordered.append(item.parent)
            ordered.append(item)
    return ordered


def _usual_spacing(above: Node, below: Node) -> int:
    """The blank lines between two parts that were neighbours on neither side."""
    if below.part.kind is PartKind.ROW:
        return 0
    is_paragraph = below.part.kind is PartKind.PROSE and not below.part.is_quoted
    if (is_paragraph and not above.part.level) or below.is_frontmatter:
        return 1  # or it would carry on the part above
    if below.can_have_children and len(below.lines) > 1:
        return 1  # an underlined heading, or the head of a table
    if above.part.is_quoted and below.part.is_quoted:
        return 1  # or two fences would look like the ends of one block
    if below.previous and below.previous.part.kind is above.part.kind:
        return below.blank_lines_above
    if above.next and above.next.part.kind is below.part.kind:
        return above.next.blank_lines_above
    return 0 if below.part.kind is PartKind.ENTRY and above.part.kind is not PartKind.ROW else 1
