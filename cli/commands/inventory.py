"""The `inventory` command: judge each project store by its name alone."""

from .. import options
from ..render.inventory_table import print_inventory


def inventory(as_json: options.Json = False) -> None:
    """Judge each project store by its name alone, with no index.

    It writes nothing. `ccmemd status` has more evidence, and resolves far more stores.

    Examples:
      ccmemd inventory
      ccmemd inventory --json
    """
    print_inventory(as_json=as_json)
