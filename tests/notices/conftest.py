import pytest

from .inbox import Inbox


@pytest.fixture
def inbox(home):
    return Inbox(home)
