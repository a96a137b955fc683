"""Live stores that `check --fix` would change."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from ....projects.project import ProjectState
from ....text.display import count, named
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, finds
from ...situation import Situation

FIXABLE = ConcernKind(
    "fixable", Severity.ADVICE, "Fixable", "These can be mended without losing any text."
)


@finds(FIXABLE)
def fixable(situation: Situation) -> Iterator[Concern]:
    if not situation.with_fixes:
        return
    from ....checks.fixable_search import fixable_findings

    projects = situation.in_state(ProjectState.IN_USE)
    codes: dict[int, Counter[str]] = defaultdict(Counter)
    for finding in fixable_findings(situation.reader, [project.store for project in projects]):
        store = (finding.fix.store if finding.fix else None) or finding.store
        if store:
            codes[store.id][finding.code] += 1
    for project in projects:
        found = codes[project.store.id]
        if not found:
            continue
        total = count(found.total(), "finding")
        kinds = [code if times == 1 else f"{code} ({times:,})" for code, times in found.items()]
        yield Concern(
            FIXABLE,
            project,
            f"{total} for {project.label} can be mended.",
            (Remedy("To mend them", ("check", project.store.selector, "--fix")),),
            brief=total,
            why=f"{total}: {named(kinds)}.",
        )
