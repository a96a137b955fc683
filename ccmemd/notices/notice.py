"""A notice as a channel gets it. It never holds a note's text."""

from typing import NamedTuple

from ..index.read import Store


class Notice(NamedTuple):
    id: str  # the same on every retry and every channel
    kind: str
    title: str
    body: str
    stores: list[Store]

    def as_json(self) -> dict[str, object]:
        stores = [{"name": s.name, "path": s.path, "moved_to": s.moved_to} for s in self.stores]
        return self._asdict() | {"stores": stores}
