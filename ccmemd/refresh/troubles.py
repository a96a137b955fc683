"""Whatever keeps ccmemd from doing its job, and what its guards have seen."""

from ..index.read import Reader
from ..index.read.outbox import failing_channels
from ..notes.incidents import kept_credentials, recent_clobbers
from ..notes.mirror_outcome import read_outcome
from ..plans import journal
from ..text import display, times
from ..text.remedy import Advice, Remedy
from . import daemon_state

_IS_NEWS_FOR = 7 * times.DAY
_FAILURES_TO_MENTION = 2
_MOST_NAMED = 3


def troubles(reader: Reader) -> list[Advice]:
    found: list[Advice] = []
    state = daemon_state.read()
    if state and state.problem:
        found.append(f"The daemon cannot update the index: {state.problem}. It keeps trying.")
    if state and state.watch_limit_reached:
        found.append(
            "The inotify watch limit is reached, so the daemon rescans more often instead. "
            "Raise the sysctl fs.inotify.max_user_watches (or max_user_instances)."
        )
    if operation := journal.interrupted(reader):
        found.append(journal.settling(operation))
    for root in reader.roots():
        if root.problem and root.problem != "missing":
            found.append(f"{display.short_path(root.path)} cannot be read: {root.problem}.")
    recovery = reader.mark("recovery")
    if recovery and times.elapsed(recovery["at"]) < _IS_NEWS_FOR:
        from ..index.backups import describe_recovery

        found.append(describe_recovery(recovery))
    for name, waiting, attempts, error in failing_channels(reader):
        if attempts >= _FAILURES_TO_MENTION:
            failing = f"Notices by {name} keep failing ({waiting} waiting): {error}. Try"
            found.append(Remedy(failing, ("notify-test",)))
    return found + _clobbers(reader) + _kept_credentials(reader) + _of_the_mirror()


def _of_the_mirror() -> list[Advice]:
    found: list[Advice] = []
    if not (outcome := read_outcome()):
        return found
    if outcome.has_lasting_failure:
        failing = f"The mirror keeps failing ({outcome.error}). To try it now"
        found.append(Remedy(failing, ("mirror", "run")))
    if outcome.held:
        held = f"The mirror holds back {display.count(len(outcome.held), 'change')}. To see why"
        found.append(Remedy(held, ("mirror", "status")))
    if outcome.conflicts:
        unseen = f"The mirror met {display.count(len(outcome.conflicts), 'conflict')}. To look"
        found.append(Remedy(unseen, ("mirror", "settle")))
    return found


def _clobbers(reader: Reader) -> list[Advice]:
    clobbers = recent_clobbers(reader, _IS_NEWS_FOR)
    if len(clobbers) > _MOST_NAMED:
        many = f"MEMORY.md was clobbered in {len(clobbers):,} stores. To bring the entries back"
        return [Remedy(many, ("check", "--fix"))]
    return [
        Remedy(
            f"MEMORY.md of {one.store.label} was clobbered {times.ago(one.at)}, and lost the "
            f"entries of {display.count(one.notes, 'note')}. To bring them back",
            ("check", "--fix", one.store.selector),
        )
        for one in clobbers
    ]


def _kept_credentials(reader: Reader) -> list[Advice]:
    kept = [one for one in kept_credentials(reader) if times.elapsed(one.at) < _IS_NEWS_FOR]
    if len(kept) > _MOST_NAMED:
        many = f"Credentials were taken out of {len(kept):,} notes, but kept versions hold them"
        return [Remedy(f"{many} until you run `ccmemd forget`. To list them", ("check",))]
    still = "but a kept version still holds it. To erase that"
    return [
        one.forgetting(f"A credential was taken out of a note of {one.store.label}, {still}")
        for one in kept
    ]
