"""Kept conversations whose transcripts went before their time, and which will soon be erased."""

from ....refresh.set_aside import kept_folder, set_aside_conversations
from ....text.remedy import Remedy
from ....text.times import local
from ...concern import Concern, ConcernKind, Severity, finds, summed_up
from ...situation import Situation

SET_ASIDE = ConcernKind("set-aside", Severity.WARNING, "Set aside", "Their transcripts went early.")


@finds(SET_ASIDE)
def set_aside(_: Situation) -> list[Concern]:
    found = []
    for copy in set_aside_conversations():
        day = local(copy.erased_at, "%Y-%m-%d")
        message = (
            f"The transcript of session {copy.session} went before its time. Its kept copy is set "
            f"aside, out of recall, and will be erased on {day}."
        )
        restore = Remedy("To bring it back", ("restore", "--session", copy.session))
        keep = Remedy("To keep it for recall only", (copy.file, f"{kept_folder()}/"), "mv")
        erase = Remedy("To erase it now", ("forget", "--session", copy.session))
        found.append(Concern(SET_ASIDE, None, message, (restore, keep, erase), copy.since))
    many = f"{len(found):,} kept conversations are set aside, since their transcripts went early."
    return summed_up(found, many, Remedy("To list them", ("status", "--all")))
