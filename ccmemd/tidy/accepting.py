"""Doing what was accepted. No store is ever deleted."""

import os

from ..checks.fix_plan import add_fixes
from ..checks.fixable_search import fixable_findings
from ..cleanup import guard, resolving, script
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


def plan_accepted(reader: Reader, accepted: list[Offer]) -> Plan:
    """One plan of relinks and fixes. A person may be slow to answer, so `reader` must be fresh."""
    relinks = [_checked_relink(reader, one) for one in accepted if one.action is Action.RELINK]
    plan = relink_many(reader, "", relinks, with_sessions=False)
    to_fix = (reader.store(offer.store.id) for offer in accepted if offer.action is Action.FIX)
    findings = fixable_findings(reader, [store for store in to_fix if store and store.exists])
    mended = add_fixes(plan, reader, findings)
    if plan.digest and mended:
        plan.digest.append(f"To be mended: {named(mended)}.")
    totals = {"relink": len(relinks), "mend": len(mended)}
    parts = [f"{verb} {count(number, 'store')}" for verb, number in totals.items() if number]
    plan.summary = f"Tidy: {', '.join(parts)}" if parts else "Tidy"
    return plan


def _checked_relink(reader: Reader, offer: Offer) -> tuple[Store, str]:
    """The store as it is now and its new folder, if neither has changed since the offer."""
    folder = offer.to or ""
    then = offer.store
    now = reader.store(then.id)
    if now and (now.status, now.moved_to) == (then.status, then.moved_to) and os.path.isdir(folder):
        return now, folder
    cause = f"{then.label} or {short_path(folder)} has changed meanwhile"
    raise Failure(cause, "Nothing was done. Run `ccmemd tidy` again.")


def resolve(offer: Offer) -> str:
    """Record the user's word on a store, and return its new verdict in words."""
    with Reader() as reader:
        store = reader.store(offer.store.id) or offer.store
        return resolving.outcome(resolving.resolve(reader, store, offer.to))


def script_file(name: str, here: str) -> str:
    """The path for a cleanup script of this name, which must be free and writable."""
    with Reader() as reader:
        path = checked_output(reader, name, here)
    if os.path.lexists(path):
        raise Failure(f"{short_path(path)} exists already")
    if not os.access(os.path.join(os.path.dirname(path), "."), os.W_OK):
        raise Failure(f"cannot write to {short_path(os.path.dirname(path))}")
    return path


def write_script(stores: list[Store], path: str) -> Proposal:
    """A cleanup script for these stores alone, whose guards keep any that is used again."""
    ages = Ages(unused_for=0)
    with guard.look_again() as reader:
        proposal = propose(Survey(reader), ages, with_transcripts=False, only=stores)
    atomic.write(path, script.write(proposal, ages).encode())
    return proposal
