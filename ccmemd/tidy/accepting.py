"""Doing what was accepted. No store is ever deleted."""

import os

from ..checks.fixing import add_fixes
from ..cleanup import decisions, guard, script
from ..cleanup.proposal import Ages, Proposal, propose
from ..cleanup.survey import Survey
from ..disk import atomic
from ..errors import Failure
from ..index.read import Reader, Store
from ..plans.plan import Plan
from ..projects.output_guard import checked_output
from ..relink.planning import relink_many
from ..text.display import count, named, short_path
from .decision import Action, Offer
from .fixable import fixable_findings


def plan_accepted(reader: Reader, accepted: list[Offer]) -> Plan:
    """One plan of relinks and fixes. A person may be slow to answer, so `reader` must be fresh."""
    pairs = []
    for offer in accepted:
        if offer.action is Action.RELINK and offer.to:
            then, now = offer.store, reader.store(offer.store.id)
            is_same = now and (now.status, now.moved_to) == (then.status, then.moved_to)
            if not now or not is_same or not os.path.isdir(offer.to):
                cause = f"{offer.store.label} or {short_path(offer.to)} has changed meanwhile"
                raise Failure(cause, "Nothing was done. Run `ccmemd tidy` again.")
            pairs.append((now, offer.to))
    plan = relink_many(reader, "", pairs, with_sessions=False)
    to_fix = (reader.store(offer.store.id) for offer in accepted if offer.action is Action.FIX)
    findings = fixable_findings(reader, [store for store in to_fix if store and store.exists])
    mended = add_fixes(plan, reader, findings)
    if plan.digest and mended:
        plan.digest.append(f"To be mended: {named(mended)}.")
    totals = {"relink": len(pairs), "mend": len(mended)}
    parts = [f"{verb} {count(number, 'store')}" for verb, number in totals.items() if number]
    plan.summary = f"Tidy: {', '.join(parts)}" if parts else "Tidy"
    return plan


def resolve(offer: Offer) -> str:
    """Returns the store's new verdict, in words."""
    with Reader() as reader:
        store = reader.store(offer.store.id) or offer.store
        return decisions.outcome(decisions.resolve(reader, store, offer.to))


def script_file(name: str, here: str) -> str:
    """Where a cleanup script may be written. It replaces nothing."""
    with Reader() as reader:
        path = checked_output(reader, name, here)
    if os.path.lexists(path):
        raise Failure(f"{short_path(path)} exists already")
    if not os.access(os.path.join(os.path.dirname(path), "."), os.W_OK):
        raise Failure(f"cannot write to {short_path(os.path.dirname(path))}")
    return path


def write_script(stores: list[Store], path: str) -> Proposal:
    """A cleanup script for these stores alone, whose guards keep any that is used again."""
    ages, ids = Ages(unused_for=0), {store.id for store in stores}
    with guard.look_again() as reader:
        removals, held = propose(Survey(reader), ages, with_transcripts=False)
    proposal = Proposal(
        [one for one in removals if one.store.id in ids], [h for h in held if h.store.id in ids]
    )
    atomic.write(path, script.write(proposal, ages).encode())
    return proposal
