"""The `show` command, which explains one store in full."""

from ccmemd.projects.naming import find_store
from ccmemd.refresh.opening_with_authors import open_with_authors
from ccmemd.report.details import details_of

from .. import options
from ..render import masking, store_view


def show(
    store: options.StoreOrHere = None, as_json: options.Json = False, cached: options.Cached = False
) -> None:
    """Explain one store: its verdict and evidence, its timeline, its notes, and what to do.

    Examples:
      ccmemd show
      ccmemd show ~/src/my-app
      ccmemd show -home-ada-src-my-app --json
    """
    with open_with_authors(cached=cached) as reader:
        details = details_of(reader, find_store(reader, store, options.here()))
    if as_json:
        masking.print_json(details.as_json())
    else:
        store_view.print_details(details)
