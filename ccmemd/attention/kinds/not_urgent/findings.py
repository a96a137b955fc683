"""The errors and warnings that `check` lists, as one concern for each project."""

from collections import Counter

from ....index.read import checkups
from ....index.read.checkups import FindingCount
from ....projects.project import Project
from ....text.display import count
from ....text.remedy import Remedy
from ...concern import Concern, ConcernKind, Severity, Summary, finds
from ...situation import Situation

FINDINGS = ConcernKind(
    "findings", Severity.WARNING, "Findings", "The checks found something.", is_a_count=True
)
_OUTSIDE = "in files outside the stores, such as settings"


@finds(FINDINGS)
def findings(situation: Situation) -> list[Concern]:
    by_store = counts_by_store(situation)
    if not situation.is_whole_home:
        asked_about = (one for one in situation.asked_about if one.store.id in by_store)
        return [_concern(project, by_store[project.store.id]) for project in asked_about]
    projects = situation.projects
    found = [
        _concern(projects.of(store), by_store[store.id])
        for store in projects.counted
        if store.id in by_store
    ]
    total = total_count(situation)
    if not any(total):
        return found
    listing = Remedy.run("check")
    place = "in the notes"
    outside = FindingCount(*situation.reader.mark(checkups.SETUP_MARK) or (0, 0))
    if any(outside):
        message = f"{_in_words(outside)} {_OUTSIDE}."
        found.append(Concern(FINDINGS, None, message, (listing,)))
        place = (
            _OUTSIDE if outside == total else "in the notes and in other files, such as settings"
        )
    summary = Summary(f"{_in_words(total)} {place}.", listing)
    return [concern._replace(part_of=summary) for concern in found]


def total_count(situation: Situation) -> FindingCount:
    """How many errors and warnings `check` lists for all that is in question."""
    if situation.is_whole_home:
        return FindingCount(**checkups.totals(situation.reader))
    if _is_counted_in_the_index(situation):
        counts = checkups.counts_by_store(situation.reader)
        return counts.get(situation.asked_about[0].store.id, FindingCount(0, 0))
    severities = Counter(finding.severity for finding in situation.errors_and_warnings)
    return FindingCount(severities[Severity.ERROR], severities[Severity.WARNING])


def _is_counted_in_the_index(situation: Situation) -> bool:
    """Whether the question is about one store, and the last scan counted all that bears on it.

    The index does not say which store a fault in a settings file bears on, and of an orphan it
    counts only the secrets.
    """
    if situation.folder or len(situation.asked_about) != 1:
        return False
    store = situation.asked_about[0].store
    if store.is_orphaned or store.is_removed:
        return False
    return not any(situation.reader.mark(checkups.SETUP_MARK) or ())


def counts_by_store(situation: Situation) -> dict[int, FindingCount]:
    """How many errors and warnings each store has, by id, for the stores that have any."""
    if situation.is_whole_home:
        return checkups.counts_by_store(situation.reader)
    total = total_count(situation)
    return {project.store.id: total for project in situation.asked_about[:1] if any(total)}


def _concern(project: Project, found: FindingCount) -> Concern:
    words = _in_words(found)
    remedy = Remedy("To list them", ("check", project.store.selector))
    message = f"The checks found {words} for {project.label}."
    return Concern(FINDINGS, project, message, (remedy,), brief=words)


def _in_words(found: FindingCount) -> str:
    numbers = {"error": found.errors, "warning": found.warnings}
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)
