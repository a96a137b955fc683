"""One cache of compiled SQL for all the indexes that a test process opens.

SQLAlchemy compiles a statement anew for each engine, which is a fifth of a short command's time.
"""

import contextlib
from unittest import mock

from ccmemd.index import database


@contextlib.contextmanager
def shared_between_engines():
    make_engine = database.make_engine
    first = make_engine(":memory:")
    first.connect().close()  # a dialect learns what SQLite can do from its first connection
    compiled = {}

    def make_sharing_engine(*arguments, **options):
        engine = make_engine(*arguments, **options)
        engine.dialect = first.dialect  # it is part of each key of the cache
        engine.update_execution_options(compiled_cache=compiled)
        return engine

    with mock.patch.object(database, "make_engine", make_sharing_engine):
        yield
