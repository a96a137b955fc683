"""The waiting helpers, since a mistake in them would make other tests pass."""

import pytest

from tests.support.home import eventually, eventually_passes


def test_a_predicate_that_finds_nothing_never_counts_as_success():
    def find():
        return None

    with pytest.raises(AssertionError, match="still None"):
        eventually(find, 0)


def test_the_first_true_value_is_returned():
    assert eventually(iter([None, [], "found"]).__next__) == "found"


def test_a_predicate_is_refused_where_assertions_are_expected():
    with pytest.raises(TypeError):
        eventually_passes(lambda: False)
