"""Questions that say when."""

import time
from datetime import datetime

import pytest

from ccmemd.recall.period import NamedPeriod
from tests.sessions.past import claude

EIGHTH = datetime(2023, 5, 8, 12).timestamp()
DAY = 86400


@pytest.mark.parametrize(
    "when",
    ["2023-05-08", "2023/5/8", "8 May 2023", "the 8th of MAY, 2023", "May 8,2023", "may  8th"],
)
def test_a_day_holds_itself_and_the_four_after_it(when):
    period = NamedPeriod(f"what broke on {when}?")
    assert [n for n in range(-9, 40) if period.holds(EIGHTH + n * DAY)] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("when", ["in May", "May 2023", "2023-05", "mid-may", "in May, 2023"])
def test_a_month_holds_all_its_days(when):
    period = NamedPeriod(f"what broke {when}?")
    assert [n for n in range(-20, 40) if period.holds(EIGHTH + n * DAY)] == list(range(-7, 28))


def test_a_year_counts_only_if_it_is_named():
    later = datetime(2025, 5, 9).timestamp()
    assert NamedPeriod("in May").holds(later) and not NamedPeriod("in May 2023").holds(later)


def test_each_of_several_dates_counts():
    period = NamedPeriod("between 8 May 2023 and 2023-07-01")
    assert [n for n in (0, 20, 54) if period.holds(EIGHTH + n * DAY)] == [0, 54]


@pytest.mark.parametrize(
    "question",
    ["may we march on?", "what does it do today", "port 2023-99", "on 39 May", "in decimal", ""],
)
def test_other_words_and_impossible_dates_name_no_day(question):
    period = NamedPeriod(question)
    assert not [n for n in range(366) if period.holds(time.time() - n * DAY)]


def test_yesterday_and_last_week_count_back_from_now():
    assert NamedPeriod("Yesterday's crash").holds(time.time() - DAY)
    assert not NamedPeriod("Yesterday's crash").holds(time.time() - 3 * DAY)
    assert NamedPeriod("the crash last week").holds(time.time() - 9 * DAY)


@pytest.mark.slow
def test_what_was_said_then_comes_first_and_the_rest_is_still_found(home):
    early, late = "The deploy failed on a full disk.", "The deploy failed on a bad certificate."
    claude(home, "a", early, day=3)
    claude(home, "b", late, day=25)

    def answers(question):
        return [passage["text"] for passage in home.json("recall", question)]

    assert answers("why did the deploy fail") == [late, early]
    assert answers("why did the deploy fail on 2 March 2026") == [early, late]
    assert answers("why did the deploy fail in January") == [late, early]
