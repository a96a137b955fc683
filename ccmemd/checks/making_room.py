"""Keeping MEMORY.md within the load limit when a plan adds to it."""

from ..claude.files import MEMORY_INDEX
from ..errors import Failure
from ..index.read import Reader
from ..plans.plan import Plan


def make_room(plan: Plan, reader: Reader) -> Plan:
    """Where the plan lengthens a MEMORY.md past the limit, move older entries out as `--fix` does.

    A MEMORY.md that is only copied stays as its project had it.
    """
    for folder in list(plan.cut_off):
        index = f"{folder}/{MEMORY_INDEX}"
        before = plan.found(index)
        stores = [store for store in reader.stores_in(folder) if not store.is_excluded]
        if stores and before and before.content != plan.read(index):
            from .fix_plan import add_shortening  # the checks take a while to load

            try:
                if add_shortening(plan, reader, stores[0]):
                    plan.withdraw_cut_off(folder)
            except Failure:
                continue  # the warning stands
    return plan
