"""Ways to reach the user. Every module here is one, and has a function `configured` like ours."""

import importlib
import pkgutil
from collections.abc import Callable

from ...config import Config
from ..notice import Notice

Send = Callable[[Notice], None]  # raises unless the notice was taken, within `notify.timeout`


def configured(config: Config) -> dict[str, Send]:
    """Every channel that is switched on, by a name that never changes and may be shown."""
    found: dict[str, Send] = {}
    for module in pkgutil.iter_modules(__path__):
        found |= importlib.import_module(f"{__name__}.{module.name}").configured(config)
    return found
