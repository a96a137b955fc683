import time

import pytest

from demo.browser import chromium
from tests.support.home import require_working

from .browsing import BrowserTab


@pytest.fixture(scope="package")
def chrome():
    for program in ("chromium", "chromedriver"):
        require_working(f"a working {program}", program, "--version")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(chrome, home):
    return BrowserTab(chrome, home.path)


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
