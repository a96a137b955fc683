"""A MEMORY.md that is past the load limit, so that sessions get only its beginning."""

from ...checks.dismissed import is_dismissed
from ...claude.files import MEMORY_INDEX, as_text, read_or_none
from ...claude.settings import switched_off_by
from ...locations import default_root
from ...projects.project import ProjectState
from ...text.remedy import Remedy
from ..concern import Concern, ConcernKind, NoticeTitles, Severity, finds, summed_up
from ..situation import Situation

OVERFLOW = ConcernKind(
    "overflow",
    Severity.WARNING,
    "Past the load limit",
    "Sessions get only the beginning of MEMORY.md.",
    NoticeTitles(
        "overflow",
        "MEMORY.md is past the load limit",
        "MEMORY.md is past the load limit in {} stores",
    ),
    is_for_model=True,
    finding="index-overflow",
)

# A MEMORY.md within both is well inside the load limit, and is not worth importing the parser for.
SHORT_LINES = 150
SHORT_BYTES = 20_000


@finds(OVERFLOW)
def overflow(situation: Situation) -> list[Concern]:
    if situation.folder and situation.memory:
        return cut_off_in(situation.folder, situation.memory, situation)
    from ...index.read import checkups

    episodes = checkups.overflowing(situation.reader)
    if not episodes:
        return []
    found = []
    for project in situation.in_state(ProjectState.IN_USE, ProjectState.REPLACED):
        store = project.store
        if store.id not in episodes or situation.has_dismissed(store, OVERFLOW.finding):
            continue
        notes = situation.notes_in_words(store)
        concern = Concern(
            OVERFLOW,
            project,
            f"{project.label} has a {MEMORY_INDEX} that Claude loads only in part.",
            (Remedy("To shorten it", ("check", "--fix", store.selector)),),
            since=store.modified_at,
            brief=notes,
            notes=situation.projects.notes_in(store),
            episode=episodes[store.id],
        )
        found.append(concern)
    many = f"{MEMORY_INDEX} is past the load limit in {len(found):,} stores."
    return summed_up(found, many, Remedy("To shorten them", ("check", "--fix")))


def cut_off_in(folder: str, memory: str, situation: Situation | None = None) -> list[Concern]:
    """The concern of a session that starts here. It reads the file as it is, and needs no index."""
    file = f"{memory}/{MEMORY_INDEX}"
    content = read_or_none(file, follow=True) or b""
    if len(content) <= SHORT_BYTES and content.count(b"\n") <= SHORT_LINES:
        return []
    from ...claude import loading

    text = as_text(content)
    line = loading.load(text).first_dropped
    if line is None or switched_off_by(default_root(), folder):
        return []
    indexed = [project.store for project in situation.asked_about] if situation else []
    if situation and indexed:
        cause = loading.dropped_text(text, line)
        if is_dismissed(situation.reader, indexed[0], OVERFLOW.finding, MEMORY_INDEX, cause):
            return []
    message = f"{MEMORY_INDEX} is cut off: from line {line:,} on, it is not loaded."
    for_model = (
        f"{message} Read the rest in {file} if you need it, and offer to shorten it to one brief "
        "line for each note."
    )
    selector = next((store.selector for store in indexed if store.folder == memory), memory)
    remedy = Remedy("To shorten it", ("check", "--fix", selector))
    return [Concern(OVERFLOW, None, message, (remedy,), for_model=for_model)]
