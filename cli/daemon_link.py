"""The one import of the daemon's package, which a type checker knows by its folder's name."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import daemon
else:
    from ccmemd import daemon

__all__ = ["daemon"]
