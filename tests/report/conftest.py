import time

import pytest


@pytest.fixture(autouse=True)
def zone():
    """Sets this process's time zone. It begins as UTC, like that of the commands run."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC")
        yield set_zone
    time.tzset()
