"""A password that a session gives away once is redacted wherever else that session says it."""

import pytest

from tests.exclusion.marked import holders

from .past import agent, claude, ran, turns
from .test_keeping import copies

pytestmark = pytest.mark.slow

WORD = "swordfish"
REPEATS = [
    f"We decided to always use {WORD} for the database.",
    agent(f"It took {WORD}, and the import is done."),
    *ran("./import.sh", f"connected as ada ({WORD})"),
]
GIVING = {
    "option": ran(f"mysql -u ada -p{WORD} shop"),
    "pair": ran(f"curl -u ada:{WORD} localhost"),
    "variable": ran(f"DB_PASS='{WORD}' make import"),
    "pipe": ran(f"echo {WORD} | sudo -S true"),
    "prompt": [f"Password: {WORD}"],
}


@pytest.mark.parametrize("way", GIVING)
@pytest.mark.parametrize("order", ["together", "given first", "given last"])
def test_it_is_nowhere_whichever_comes_first(home, way, order):
    home.configure('[sessions]\nkeep = "90d"')
    steps = {
        "together": [REPEATS + GIVING[way]],
        "given first": [GIVING[way], REPEATS],
        "given last": [REPEATS, GIVING[way]],
    }
    for day, records in enumerate(steps[order], 1):
        claude(home, "a", *records, day=day)
        home.run("sessions")
        recalled = home.run("recall", "database import connected").stdout
    synced = home.run("sync", "--all", "--dry-run").stdout
    assert "always use [redacted value] for" in recalled and "always use" in synced
    assert WORD not in recalled + synced + home.run("sessions").stdout
    assert holders(WORD, home.data) == []
    assert copies(home) == ["waiting/a.jsonl"]


def test_defaults_and_namesakes_stay_readable(home):
    said = "The postgres image is in ~/swordfish/db, as swordfish-db and swordfish.yml say."
    commands = ran("PGPASSWORD=postgres psql") + ran(f"DB_PASS={WORD} make")
    claude(home, "a", *commands, agent(said))
    assert ("agent", said) in turns(home, "a")
