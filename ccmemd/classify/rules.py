"""The rule that turns facts into a verdict, with no look at the disk. See verdicts.md."""

from ..disk import system
from ..disk.sighting import Presence, Sighting
from ..locations import is_within
from ..text.display import short_path
from .decode import REMOVABLE_ROOTS, UNSUPPORTED, obstacle, silent, strict_verdict, unreadable
from .facts import Claim, Declaration, Facts, Witness
from .verdict import SHARING, Doubt, Evidence, Reason, Status, Verdict, unresolved

STILL_USED = Doubt(Reason.FOREIGN, "the folder is not here, yet its store is still being used")
_SHARED_ANCHORS = ("/", "/home", "/Users")


def judge(facts: Facts) -> Verdict:
    """The verdict on a store, by the strongest evidence that there is."""
    declaration = standing_declaration(facts)
    if declaration:
        return _by_declaration(facts, declaration)
    return _by_claims(facts) if facts.claims else _by_name(facts)


def _by_claims(facts: Facts) -> Verdict:
    claims = facts.claims
    candidates = facts.decoding.live if facts.decoding else []
    paths = tuple(dict.fromkeys([*(claim.path for claim in claims), *candidates]))
    strongest = claims[0].evidence

    live: dict[tuple[int, int], Claim] = {}
    for claim in claims:
        if claim.sighting.presence is Presence.LIVE:
            directory = claim.sighting.device, claim.sighting.inode
            if directory not in live or claim.sighting.at in candidates:
                live[directory] = claim
    if len(live) > 1:
        doubt = Doubt(Reason.COLLISION, f"{len(live)} {SHARING}")
        return unresolved(doubt, tuple(sorted(c.sighting.at for c in live.values())), strongest)
    for claim in live.values():
        return Verdict(Status.EXISTING, Reason.PRESENT, claim.evidence, claim.sighting.at)

    for path in candidates:
        if any(witness.is_seen_in(facts.sightings[path]) for witness in facts.known.witnesses):
            return Verdict(Status.EXISTING, Reason.PRESENT, Evidence.WITNESSED, path)
    if candidates:
        detail = f"{short_path(candidates[0])} exists and would use this store too"
        return unresolved(Doubt(Reason.COLLISION, detail), paths, strongest)

    for claim in claims:
        why = why_not_gone(claim, facts.sign_of_sharing)
        if why:
            return unresolved(why, paths, strongest)
    return Verdict(Status.ORPHANED, Reason.MISSING, strongest, claims[0].path)


def _by_name(facts: Facts) -> Verdict:
    if facts.decoding is None:
        return unresolved(UNSUPPORTED)
    verdict = strict_verdict(facts.decoding)
    live = facts.decoding.live
    if verdict.reason is Reason.AMBIGUOUS and len(live) > 1:
        shared = Doubt(Reason.COLLISION, f"{len(live)} {SHARING}")
        return unresolved(shared, tuple(sorted(live)))
    if verdict.status is not Status.ORPHANED or verdict.path is None:
        return verdict
    claim = Claim(verdict.path, Evidence.NAME, facts.sightings[verdict.path])
    doubt = why_not_gone(claim, facts.sign_of_sharing)
    if doubt:
        return unresolved(doubt, (verdict.path,))
    if facts.known.has_transcript_cwd:
        detail = "its sessions ran in folders that do not spell this name"
        return unresolved(Doubt(Reason.UNSUPPORTED_NAME, detail))
    return verdict


def why_not_gone(claim: Claim, sign_of_sharing: str | None) -> Doubt | None:
    """The doubt about a claim's directory, or None if it has really been deleted or moved."""
    if claim.sighting.presence is not Presence.MISSING:
        return _in_the_way(claim.sighting)
    if claim.witness:
        return _doubt_about_witnessed(claim.witness, claim.sighting)
    return _doubt_about_unseen(claim.path, claim.sighting, sign_of_sharing)


def _doubt_about_witnessed(witness: Witness, sighting: Sighting) -> Doubt | None:
    """A directory that was seen is gone if this is the machine and the volume where it was."""
    site = sighting.site
    knows_machine = witness.machine and system.machine_id()
    if not (knows_machine and witness.site.volume and site and site.volume):
        return Doubt(Reason.OFFLINE, "the system does not say which machine or volume this is")
    if witness.machine != system.machine_id():
        return Doubt(Reason.FOREIGN, "it was seen only by another machine")
    if witness.site.is_same(site):
        # What was seen below a bare mount point was a stub, and the real one is on the drive.
        return _unmounted(sighting)
    if is_within(site.mount_point, witness.site.mount_point):
        point = short_path(site.mount_point)
        return Doubt(Reason.OFFLINE, f"another volume is mounted at {point}")
    return Doubt(Reason.OFFLINE, f"{short_path(witness.site.mount_point)} is not mounted")


def _doubt_about_unseen(path: str, sighting: Sighting, sign_of_sharing: str | None) -> Doubt | None:
    """A directory that was never seen is gone if nothing suggests that it lies elsewhere."""
    anchor = sighting.at
    if sign_of_sharing:
        return Doubt(Reason.FOREIGN, f"it was never seen here, and {sign_of_sharing}")
    for root in REMOVABLE_ROOTS:
        if is_within(path, root):
            return Doubt(Reason.OFFLINE, f"drives come and go under {root}")
    if sighting.unmounted:
        return _unmounted(sighting)
    if anchor in _SHARED_ANCHORS or not sighting.anchor_is_writable:
        return Doubt(Reason.FOREIGN, "the path belongs to a container or another machine")
    if sighting.anchor_is_empty:
        return Doubt(Reason.OFFLINE, f"{short_path(anchor)} is empty, like a bare mount point")
    return None


def still_used(verdict: Verdict) -> Verdict:
    """The verdict in place of ORPHANED, for a store that was used after its workspace went."""
    candidates = (verdict.path,) if verdict.path else ()
    evidence = Evidence.NAME if verdict.evidence is Evidence.DECLARED else verdict.evidence
    return unresolved(STILL_USED, candidates, evidence)


def _unmounted(sighting: Sighting) -> Doubt | None:
    point = sighting.unmounted
    return Doubt(Reason.OFFLINE, f"{short_path(point)} is not mounted") if point else None


def _in_the_way(sighting: Sighting) -> Doubt:
    match sighting.presence:
        case Presence.SYMLINK | Presence.NOT_A_DIRECTORY:
            return obstacle(sighting.at, is_link=sighting.presence is Presence.SYMLINK)
        case Presence.SILENT:
            return silent(sighting.at)
        case Presence.ASLEEP:
            return Doubt(Reason.OFFLINE, f"{short_path(sighting.at)} is not mounted")
        case Presence.LIVE:
            return Doubt(Reason.AMBIGUOUS, f"{short_path(sighting.at)} changed during the look")
    return unreadable(sighting.at)


def live_paths(facts: Facts) -> list[str]:
    """Every directory that exists and could be the store's workspace."""
    sightings = [*(claim.sighting for claim in facts.claims), *facts.sightings.values()]
    return sorted({s.at for s in sightings if s.presence is Presence.LIVE})


def standing_declaration(facts: Facts) -> Declaration | None:
    """What the user declared with `resolve`, unless the disk has contradicted it."""
    declaration = facts.known.declaration
    if declaration is None:
        return None
    if declaration.gone:
        if declaration.live is None:
            return declaration._replace(live=live_paths(facts))
        return declaration if set(live_paths(facts)) <= set(declaration.live) else None
    claim = _declared_claim(facts, declaration)
    return declaration if why_not_gone(claim, facts.sign_of_sharing) else None


def _declared_claim(facts: Facts, declaration: Declaration) -> Claim:
    path = declaration.path or "/"
    witness = next((w for w in facts.known.witnesses if w.path == path), None)
    return Claim(path, Evidence.DECLARED, facts.sightings[path], witness)


def _by_declaration(facts: Facts, declaration: Declaration) -> Verdict:
    if declaration.gone:
        paths = [claim.path for claim in facts.claims] + list(facts.sightings)
        absent = (path for path in paths if path not in (declaration.live or ()))
        path = declaration.path or next(absent, None)
        return Verdict(Status.ORPHANED, Reason.MISSING, Evidence.DECLARED, path)
    claim = _declared_claim(facts, declaration)
    if claim.sighting.presence is Presence.LIVE:
        return Verdict(Status.EXISTING, Reason.PRESENT, Evidence.DECLARED, claim.sighting.at)
    doubt = why_not_gone(claim, facts.sign_of_sharing)
    assert doubt, "a declared workspace that is gone no longer stands"
    return unresolved(doubt, (claim.path,), Evidence.DECLARED)
