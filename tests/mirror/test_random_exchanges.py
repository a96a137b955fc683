"""Three machines edit, delete, rename and exchange in a random order."""

import random

import pytest

from .conftest import STORE, exchange, git

pytestmark = pytest.mark.slow


def act(one, chance, line):
    """Returns the lines that this machine's user took out."""
    notes = one.notes()
    file = chance.choice(sorted(notes.keys() - {"MEMORY.md"}) or ["first.md"])
    lines, action = notes.get(file, "").splitlines(), chance.random()
    if action < 0.12 and file in notes:
        one.delete(file)
        return lines
    if action < 0.24 and file in notes:
        (one.store / file).rename(one.store / f"renamed-{line.split()[-1]}.md")
        return []
    if action < 0.36:
        file = f"note-{chance.randrange(3)}.md"
        lines = one.notes().get(file, "").splitlines()
    elif action < 0.48:
        file, lines = "MEMORY.md", notes["MEMORY.md"].splitlines()
    at, replaced = chance.randint(0, len(lines)), int(action > 0.7)
    gone, lines[at : at + replaced] = lines[at : at + replaced], [line]
    one.write(file, "\n".join(lines) + "\n", 1_700_000_000 + chance.randrange(1000))
    return gone


@pytest.mark.parametrize("seed", range(2))
def test_they_converge_and_every_line_is_there_or_can_be_recovered(machine, remote, seed):
    chance, machines = random.Random(seed), [machine(name) for name in ("ada", "bob", "eve")]
    machines[0].home.store("app", {f: text.replace("Line", f) for f, text in STORE.items()})
    for one in machines:
        one.home.workspace("app")
        one.join(remote)
    written, taken_out = set(), set()
    for step in range(70):
        one = chance.choice(machines)
        if chance.random() < 0.25:
            one.run()
        else:
            taken_out.update(act(one, chance, line := f"Written at {step}"))
            written |= {line} & set("".join(one.notes().values()).splitlines())
    for one in machines:
        one.run()
        one("mirror", "confirm", "--yes")
    exchange(*machines)
    assert machines[0].notes() == machines[1].notes() == machines[2].notes()
    assert [one.held() for one in machines] == [{}] * 3
    there = "".join(machines[0].notes().values())
    assert "<<<<<<<" not in there and not any("merged" in file for file in machines[0].notes())
    # Stricter than the history: what nobody took out is in a note, or in a conflict that is shown.
    files = git(remote, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
    others = [git(remote, "show", f"HEAD:{file}") for file in files if "/conflicts/" in file]
    assert len(others) == len(machines[2].status()["conflicts"])
    assert written - taken_out - set("\n".join([there, *others]).splitlines()) == set()
