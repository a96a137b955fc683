"""The plan that mends what the checks find, as far as nothing is lost by it."""

import os
from collections.abc import Sequence

from ..claude.kinds import Kind
from ..errors import Failure
from ..index.read import Reader, Store
from ..index.read.journal import Operation, Stage
from ..plans import journal
from ..plans.plan import Change, Plan
from ..text.display import count, named, short_path
from ..text.remedy import Remedy
from . import running
from .draft_store import DraftStore
from .findings import Aspect, Finding, Fix, standing
from .lookups import Lookups

# Each may bring to light what a later one mends.
_ORDER = (
    "encoding",
    "misnamed-index",
    "dead-link",
    "blank-frontmatter",
    "cut-description",
    "lost-entry",
    "index-overflow",
    "unindexed",
)
_MOST_ROUNDS = 5
_VERB = "Mend "


def plan_fixes(reader: Reader, wanted: str | None, here: str) -> Plan:
    """The plan for the store that an argument names, or for every store."""
    stores, found = running.check_named(reader, wanted, here, with_orphans=True)
    findings = standing(found)
    plan = Plan("")
    plan.continues = _VERB
    interrupted = _interrupted_run(reader, stores if wanted else None)
    if interrupted:
        _add_remaining_steps(plan, reader, interrupted)
    mended = add_fixes(plan, reader, findings)
    what = mended[0] if len(mended) == 1 else count(len(mended) or len(stores), "store")
    plan.summary = interrupted.summary if interrupted else _VERB + what

    with_findings = (finding.store for finding in findings if finding.store)
    orphans = list(dict.fromkeys(store.label for store in with_findings if store.is_orphaned))
    if orphans:
        plan.remarks.append(f"Orphaned stores are left as they are: {named(orphans)}.")
    lookups = Lookups(reader)
    for store in {one.store.id: one.store for one in findings if one.store}.values():
        if store.exists and lookups.has_another_projects_notes(store):
            why = f"{store.label} holds another project's notes, and is left as it is. First run"
            plan.remarks.append(Remedy(why, ("relink", store.selector)))
    in_view = [one for one in findings if wanted or not one.store or not one.store.is_orphaned]
    left = sum(not finding.is_fixable for finding in in_view)
    if left:
        selectors = [stores[0].selector] if wanted and stores else []
        rest = f"{count(left, 'finding')} cannot be mended without you. To see what is left"
        plan.remarks.append(Remedy(rest, ("check", *selectors)))
    return plan


def add_fixes(plan: Plan, reader: Reader, findings: Sequence[Finding]) -> list[str]:
    """Mend every store that has a fixable one among these findings, and return their labels.

    A store that cannot be written to is left out, with a warning.
    """
    lookups = Lookups(reader)
    mended = []
    for store, outside_fixes in _stores_to_mend(reader, findings):
        if not lookups.may_mend(store):
            continue
        try:
            draft = DraftStore(store, lookups, plan)
            _mend(draft, outside_fixes)
            draft.add_to(Plan(""))  # a trial, so that a refusal leaves no half of it in the plan
        except Failure as failure:
            plan.warn(f"{store.label} is left as it is: {failure.cause}.")
            continue
        draft.add_to(plan)
        mended.append(store.label)
    return mended


def add_shortening(plan: Plan, reader: Reader, store: Store) -> bool:
    """Shorten the MEMORY.md that the plan leaves in a store, and return whether it then fits."""
    draft = DraftStore(store, Lookups(reader), plan)
    _apply(draft, "index-overflow")
    draft.add_to(plan)
    return draft.loaded.first_dropped is None


def _interrupted_run(reader: Reader, only: list[Store] | None) -> Operation | None:
    """The `check --fix` that was cut off, unless it was for other stores than `only`."""
    operation = journal.interrupted(reader)
    if not operation or operation.stage is not Stage.APPLYING:
        return None
    if only is None:
        return operation if operation.summary.startswith(_VERB) else None
    return operation if operation.summary in (_VERB + store.label for store in only) else None


def _add_remaining_steps(plan: Plan, reader: Reader, interrupted: Operation) -> None:
    """Add what an interrupted fix has left to do.

    It goes first, since the checks would take a file that is half moved for two files.
    """
    try:
        steps = journal.completing(reader, interrupted).steps
    except Failure:
        return  # its files have changed since, so the checks decide anew
    for step in steps:
        if not isinstance(step, Change):
            continue
        if step.after is None:
            plan.remove(step.path, remark=step.remark)
        else:
            plan.write(step.path, step.after.content, step.after.mtime_ns, remark=step.remark)


def _stores_to_mend(reader: Reader, findings: Sequence[Finding]) -> list[tuple[Store, list[Fix]]]:
    """Each store once, with the fixes for its findings that lie outside its folder."""
    by_folder: dict[str, tuple[Store, list[Fix]]] = {}
    for finding in findings:
        if not finding.fix:
            continue
        store = finding.fix.store or finding.store or _store_beside(reader, finding)
        _, outside_fixes = by_folder.setdefault(store.notes_folder, (store, []))
        if os.path.isabs(finding.file):
            outside_fixes.append(finding.fix)
    return list(by_folder.values())


def _mend(draft: DraftStore, outside_fixes: list[Fix]) -> None:
    """Apply fixes until the checks find no more, so that a second run has nothing to do."""
    _apply(draft, "misnamed-index")
    for fix in outside_fixes:
        fix.apply(draft)
    for _ in range(_MOST_ROUNDS):
        before = draft.edits
        for code in _ORDER:
            _apply(draft, code)
        if draft.edits == before:
            break


def _apply(draft: DraftStore, code: str) -> None:
    checks = [check for check in running.every_check() if check.code == code]
    if checks[0].aspect is Aspect.STORE:
        results = [(check, problem) for check in checks for problem in check.run(draft)]
    else:
        results = [result for step in running.check_notes(draft, checks) for result in step]
    # Problems of one cause share their Fix.
    distinct = {id(one.fix): one.fix for one in running.as_findings(draft, results) if one.fix}
    for fix in distinct.values():
        fix.apply(draft)


def _store_beside(reader: Reader, finding: Finding) -> Store:
    """The store for a MEMORY.md that lies beside a memory/, which need not exist yet."""
    folder = f"{finding.folder}/memory"
    stores = reader.stores_in(folder)
    if stores:
        return stores[0]
    known = {"id": 0, "name": short_path(folder), "root": finding.root, "folder": folder}
    known |= {"real_folder": os.path.realpath(folder), "kind": Kind.PROJECT, "candidates": []}
    return Store._make(map(known.get, Store._fields))
