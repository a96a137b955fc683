"""What the checks last found, for commands that cannot afford to run them."""

from ..index.read.checkups import overflowing, totals

__all__ = ["overflowing", "totals"]
