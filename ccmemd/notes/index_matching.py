"""Finding which part of one MEMORY.md is which part of another, though reworded or moved."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field

from ..claude.memory_index import MemoryIndex, Part, PartKind
from ..text.alignment import common_positions


@dataclass(eq=False)
class Node:
    """A part of one file, in the tree that its headings and the heads of its tables make."""

    part: Part
    lines: list[str]
    parent: "Node | None"
    previous: "Node | None" = None
    next: "Node | None" = None
    children: list["Node"] = field(default_factory=list)
    is_title: bool = False  # the file begins with it, and no heading of level 1 differs
    is_frontmatter: bool = False
    is_open: bool = False  # it ends in code or a comment that is never closed
    target: str | None = None  # of the one link in its first line, if no other part has that link

    def __post_init__(self) -> None:
        self.text = "\n".join(self.lines)

    @property
    def can_have_children(self) -> bool:
        return self.part.kind in (PartKind.HEADING, PartKind.TABLE_HEAD)

    @property
    def blank_lines_above(self) -> int:
        return self.part.start - (self.previous.part.end if self.previous else 0)

    @property
    def ancestors(self) -> list["Node"]:
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @property
    def section(self) -> tuple[str, ...]:
        """The headings above it. The title is left out, since it says nothing of one part."""
        return tuple(above.text for above in self.ancestors if not above.is_title)


Pairs = dict[Node, Node]  # the node of the older file, by that of the newer


def nodes_of(index: MemoryIndex) -> list[Node]:
    by_start: dict[int, Node] = {}
    for part in index.parts:
        parent = by_start[part.under[-1]] if part.under else None
        by_start[part.start] = Node(part, index.lines_of(part), parent)
        if parent:
            parent.children.append(by_start[part.start])
    nodes = list(by_start.values())
    for above, below in itertools.pairwise(nodes):
        above.next = below
        below.previous = above
    if nodes:
        nodes[0].is_frontmatter = index.frontmatter_lines > 0
        nodes[-1].is_open = bool(index.missing_closing)
    top_headings = [node for node in nodes if node.part.level == 1]
    if index.title and len({node.text for node in top_headings}) == 1:
        for node in top_headings:
            node.is_title = True
    links_to = Counter(link.target for link in index.links)
    links_on = Counter(link.line for link in index.links)
    for link in index.links:
        entry = by_start.get(link.line - 1)
        if entry and entry.part.is_content and links_to[link.target] == links_on[link.line] == 1:
            entry.target = link.target
    return nodes


def match_versions(old: list[Node], new: list[Node]) -> Pairs:
    """The pairs of a file and a later version of it."""
    matcher = _Matcher(old, new)
    matcher.pair_in_place()
    matcher.pair_by(lambda node: None if node.can_have_children else node.text)
    matcher.pair_by(lambda node: node.target)
    matcher.pair_by(lambda node: node.is_frontmatter or None)
    matcher.pair_by_a_shared_line()
    matcher.pair_changed_headings()
    return matcher.pairs


def match_unrelated(ours: list[Node], theirs: list[Node], *, across_sections: bool) -> Pairs:
    """The pairs among parts that have no common past."""
    matcher = _Matcher(ours, theirs)
    matcher.pair_in_place()
    if across_sections:
        matcher.pair_by(lambda node: None if node.can_have_children else node.text)
    matcher.pair_by(lambda node: node.target)
    matcher.pair_by(lambda node: (node.section, node.lines[0]) if is_flat(node) else None)
    return matcher.pairs


def is_flat(node: Node) -> bool:
    """Whether it is a paragraph, or an entry whose further lines are all at one depth."""
    margins = {len(line) - len(line.lstrip()) for line in node.lines[1:]}
    has_block = node.part.is_quoted or any(mark in node.text for mark in ("```", "~~~", "<!--"))
    return node.part.is_content and len(margins) <= 1 and not has_block


def unmoved(old: list[Node], new: list[Node], pairs: Pairs) -> set[Node]:
    """The paired nodes of both files that a diff would leave in place.

    Each counts for its lines, as in git. In a tie, it was an entry that moved and not a heading.
    """

    def weighted(nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes for _ in range(weight(node))]

    def weight(node: Node) -> int:
        return 2 * (len(node.lines) + node.blank_lines_above) + node.can_have_children

    before = weighted(old)
    after = weighted(pairs[node] for node in new if node in pairs)
    stayed = {before[position] for position, _ in common_positions(before, after)}
    return stayed | {node for node, was in pairs.items() if was in stayed}


class _Matcher:
    """Each step pairs some of the nodes that the steps before it have left."""

    def __init__(self, old: list[Node], new: list[Node]) -> None:
        self._old = old
        self._new = new
        self.pairs: Pairs = {}
        self._later: dict[Node, Node] = {}  # the same pairs, the other way round

    def pair_in_place(self) -> None:
        """Pair those with the same text under the same headings. Repeated ones go by order."""

        def key(node: Node) -> Hashable:
            return *(above.text for above in node.ancestors), node.text

        for old, new in common_positions([*map(key, self._old)], [*map(key, self._new)]):
            self._pair(self._old[old], self._new[new])
        self.pair_by(key)
        self.pair_by(lambda node: (node.section, node.text))

    def pair_by(self, key: Callable[[Node], Hashable | None]) -> None:
        waiting: dict[Hashable, deque[Node]] = {}
        for node in self._old:
            if node not in self._later and key(node) is not None:
                waiting.setdefault(key(node), deque()).append(node)
        for node in self._new:
            if node not in self.pairs and waiting.get(key(node)):
                self._pair(waiting[key(node)].popleft(), node)

    def pair_by_a_shared_line(self) -> None:
        """Pair those of several lines, of which some were edited."""
        old_holders = _sole_holders(node for node in self._old if node not in self._later)
        new_holders = _sole_holders(node for node in self._new if node not in self.pairs)
        for line, new in new_holders.items():
            old = old_holders.get(line)
            if not old or old in self._later or new in self.pairs:
                continue
            names_another_note = old.target and new.target and old.target != new.target
            is_related = old.section == new.section or old.lines[0] == new.lines[0]
            if is_related and old.part.is_quoted == new.part.is_quoted and not names_another_note:
                self._pair(old, new)

    def pair_changed_headings(self) -> None:
        """Pair the headings that were moved or renamed, going by what is under them."""
        stayed = unmoved(self._old, self._new, self.pairs)
        for old in reversed(self._old):  # so that inner headings are paired first
            heirs = [self._later[child] for child in old.children if child in self._later]
            new = heirs[0].parent if heirs else None
            if not new or old in self._later or new in self.pairs or new.part.kind != old.part.kind:
                continue
            keeps_all = sum(heir.parent is new for heir in heirs) == len(old.children)
            is_renamed = keeps_all and (heirs[0] in stayed or heirs[0].can_have_children)
            if is_renamed or old.text == new.text or (old.is_title and new.is_title):
                self._pair(old, new)

    def _pair(self, old: Node, new: Node) -> None:
        self.pairs[new] = old
        self._later[old] = new


def _sole_holders(nodes: Iterable[Node]) -> dict[str, Node]:
    """For each line with a word in it that only one of the nodes has, that node."""
    holders: dict[str, list[Node]] = {}
    for node in nodes:
        for line in () if node.can_have_children else dict.fromkeys(node.lines):
            if any(map(str.isalnum, line)):
                holders.setdefault(line, []).append(node)
    return {line: found[0] for line, found in holders.items() if len(found) == 1}
