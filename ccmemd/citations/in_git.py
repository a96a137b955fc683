"""A look at a repository: bounded in time, and kept until its HEAD changes."""

import os

from ..claude.repository import checkout_of, common_directory, run_git
from ..disk.digests import fingerprint
from .cited import Cited, Thing
from .fate import Obstacle, Shortfall, ThingFate, WorkspaceLook
from .kept import KeptFile

QUESTION_SECONDS = 2.0
_MAIN_BRANCHES = ("main", "master", "trunk", "develop", "dev")
_MOST_ANSWERS = 50_000


def most_seconds(seconds: float) -> float:
    """How long a look can take in all, if it may read history for `seconds`."""
    return 3 * max(seconds, QUESTION_SECONDS) + QUESTION_SECONDS


def look_in_git(
    workspace: str, things: list[Thing], seconds: float, may_keep: bool
) -> WorkspaceLook | None:
    """What a workspace's repository has lost of these things. None if git has nothing of it."""
    checkout = checkout_of(workspace)
    if checkout is None:
        return None
    query = ["show-ref", "--head", "HEAD", *_MAIN_BRANCHES]
    output = run_git(checkout, query, QUESTION_SECONDS)
    if output.is_late:
        return WorkspaceLook({}, Shortfall(Obstacle.LONG_HISTORY, 0))
    refs = {line.split()[1]: line.split()[0] for line in (output.text or "").splitlines()}
    if "HEAD" not in refs or not _is_tracked(checkout, workspace):
        return None
    look = _kept_or_new(checkout, refs, things, seconds, may_keep)
    fates = {
        thing: fate for thing, fate in look.fates.items() if _is_off_disk(checkout, thing, fate)
    }
    left_out = _outside_sparse_checkout(checkout, fates)
    return look._replace(fates={t: fate for t, fate in fates.items() if fate.file not in left_out})


def discard_results(workspace: str) -> None:
    """Delete what earlier looks at a workspace have kept."""
    checkout = checkout_of(workspace)
    if checkout:
        KeptFile.of_answers(checkout).discard()
        KeptFile.of_history(checkout).discard()


def _kept_or_new(
    checkout: str, refs: dict[str, str], things: list[Thing], seconds: float, may_keep: bool
) -> WorkspaceLook:
    file = KeptFile.of_answers(checkout, may_keep)
    kept = file.read()
    state = [refs, _shallow_mark(checkout)]
    is_current = kept.get("state") == state and len(kept["answers"]) < _MOST_ANSWERS
    if not is_current or (kept["shortfall"] and kept["seconds"] < seconds):
        kept = {"state": state, "shortfall": None, "answers": {}}
    # A note's words are kept only as hashes.
    keys = {thing: fingerprint((thing.kind.value, thing.name)).hex() for thing in things}
    answers = kept["answers"]
    fates = {thing: ThingFate(*answers[key]) for thing, key in keys.items() if answers.get(key)}
    unknown = [thing for thing, key in keys.items() if key not in answers]
    shortfall = None
    if kept["shortfall"]:
        obstacle, commits_read = kept["shortfall"]
        shortfall = Shortfall(Obstacle(obstacle), commits_read)
    if not unknown:
        return WorkspaceLook(fates, shortfall)

    look = _new_look(checkout, refs, unknown, seconds, may_keep)
    obstacle = look.shortfall and look.shortfall.obstacle
    if obstacle is not Obstacle.LONG_HISTORY:
        answers.update({keys[thing]: look.fates.get(thing) for thing in unknown})
        if obstacle:
            # A look with more time than this tries again. A busy machine may have slowed a search.
            kept["seconds"] = QUESTION_SECONDS if obstacle is Obstacle.LARGE_TREE else seconds
            kept["shortfall"] = look.shortfall
        file.write(kept)
    return WorkspaceLook(fates | look.fates, look.shortfall or shortfall)


def _new_look(
    checkout: str, refs: dict[str, str], things: list[Thing], seconds: float, may_keep: bool
) -> WorkspaceLook:
    # Mostly the answers are kept, and a session should not wait for these to load.
    from .comparison import compare
    from .removals import Removals

    removals = Removals(checkout, refs["HEAD"], seconds, may_keep)
    tips = _tips(checkout, refs)
    return compare(checkout, removals, tips, things, max(seconds, QUESTION_SECONDS))


def _tips(checkout: str, refs: dict[str, str]) -> list[str]:
    """HEAD, and the main branch too if that has gone on without it.

    All branches share one memory, so what only an old branch lacks is not lost.
    """
    head = refs["HEAD"]
    main = {ref: commit for ref, commit in refs.items() if not ref.startswith("refs/tags/")}
    del main["HEAD"]
    if not main or any(refs.get(f"refs/heads/{name}") == head for name in _MAIN_BRANCHES):
        return [head]
    newest = ["rev-list", "-1", *main.values(), f"^{head}", "--"]
    return [head, *(run_git(checkout, newest, QUESTION_SECONDS).text or "").split()]


def _is_tracked(checkout: str, workspace: str) -> bool:
    if workspace == checkout:
        return True
    query = ["rev-parse", "--verify", f"HEAD:{os.path.relpath(workspace, checkout)}"]
    return bool(run_git(checkout, query, QUESTION_SECONDS).text)


def _shallow_mark(checkout: str) -> int | None:
    """A number that changes when a shallow clone is deepened."""
    try:
        return os.stat(f"{common_directory(checkout)}/shallow").st_mtime_ns
    except OSError:
        return None


def _is_off_disk(checkout: str, thing: Thing, fate: ThingFate) -> bool:
    """Whether no untracked file stands where a path was. Only its name is looked at."""
    if thing.kind is not Cited.PATH:
        return True
    return not any(os.path.lexists(f"{checkout}/{path}") for path in (fate.file, thing.name))


def _outside_sparse_checkout(checkout: str, fates: dict[Thing, ThingFate]) -> set[str]:
    """Of the files that HEAD has and the disk lacks, those that nobody deleted."""
    files = [fate.file for fate in fates.values() if fate.commit is None]
    if not files:
        return set()
    query = ["ls-files", "-t", "-z", "--", *(f":(literal){file}" for file in files)]
    listing = run_git(checkout, query, QUESTION_SECONDS).text
    if listing is None:
        return set(files)
    return {entry[2:] for entry in listing.split("\0") if entry.startswith("S ")}
