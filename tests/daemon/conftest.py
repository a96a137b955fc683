import pytest

from tests.support import macos


@pytest.fixture(params=["inotify", "fsevents"])
def either_observer(request, home):
    """The second time round, the daemon runs as on macOS and gets only what FSEvents gives."""
    if request.param == "fsevents":
        macos.pretend(home)
