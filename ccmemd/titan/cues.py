"""The English phrases by which the offline distiller knows a statement that lasts."""

import re

from ..sessions.model import Role
from .findings import FindingKind


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"(?:{phrase})(?!\w)" for phrase in phrases))


_START = r"(?:^|[,;:] )(?:(?:ok|okay|and|also|but|so|please|oh|yes|no)\b[, ]+){0,3}"
_TROUBLE = (
    r"(?:fail\w*|crash\w*|br[eo]ak\w*|broken?|hang\w*|hung|errors?|bugs?|issues?|problems?|leak\w*"
    r"|flak\w+|time[sd]? ?outs?|slow\w*|wrong|missing|duplicates?|regression|deadlock\w*|happen\w*"
    r"|occur\w*)"
)
_ROOT_CAUSE = _any_of(
    r"\b(?:root|real|underlying|the) cause\b.{0,80}?(?: is| was|:|=)",
    r"^(?:root )?cause:",
    r"\bthe (?:\w+ )?(?:culprit|problem|issue|bug) (?:here )?(?:is|was)"
    r"(?! (?:still|now|clear|fixed|resolved|solved|gone|not)\b)",
    r"\b(?:is|was|are|were) caused by",
    r"\bturn(?:s|ed) out,? (?:that|the|it|we|our)",
    rf"\b{_TROUBLE}\b.{{0,80}}?\b(?:because|due to|c[ao]mes? from|stems? from|caused by)",
    r"\b(?:which|that|this)(?: is|'s| was| explains) why",
    r"\bthe reason\b.{0,80}?\b(?:is|was)",
    rf"\b(?:causing|which caus(?:es|ed))\b.{{0,60}}?\b{_TROUBLE}",
)
_DECISION = _any_of(
    r"\b(?:i|we)(?:'ve| have)? (?:\w+ly )?(?:decided|chose|chosen|picked|opted|agreed|settled on)",
    r"^(?:decided|chose|opted|settled on)",
    r"\bdecision(?::| is| was)",
    r"\b(?:i|we) went with",
    r"\b(?:let's|we'll|we will|we're|we are) (?:go(?:ing)? with|stick(?:ing)? (?:with|to))",
    r"\bwe(?:'re| are) (?:dropping|switching|moving|migrating|keeping|standardi[sz]ing)",
    r"\b(?:let's|we'll|we will) (?:use|keep|switch|move)\b.{0,80}?"
    r"\b(?:instead|rather than|because|since|for (?:the|this|all))",
    r"^(?:(?:i|we) )?(?:switched|migrated|moved|replaced|kept)\b.{0,120}?"
    r"\b(?:because|so that|since)",
)
_PREFERENCE = _any_of(
    r"\b(?:i|we)(?:'d| would)? (?:\w+ )?prefer",
    r"\b(?:i|we)(?:'d| would) (?:much )?rather",
    r"(?<!when )(?<!if )\bi (?:really )?(?:don't like|do not like|dislike|hate|like|love)"
    r"(?! (?:it|this|that|the|what|where|how|your)\b)",
    r"\b(?:my|our) preference",
    r"\bthe user prefers",
    rf"{_START}prefer",
)
_INSTRUCTION = _any_of(
    rf"{_START}(?:always|never(?! mind| seen)|(?:don't|do not) ever)",
    r"\b(?:you|we|should|must|to) (?:always|never)",
    r"\b(?:from now on|going forward|in (?:the )?future|as a rule|by convention|our convention)",
    rf"{_START}(?:remember(?: that| to|:|,)|keep in mind)",
    r"\b(?:whenever|every time|each time) you",
    r"^(?:all|every)\b.{0,60}?\b(?:must|should)",
    rf"{_START}stop \w+ing",
    r"\bin this (?:repo|repository|project|codebase),? we",
)
EXPLICIT_TO_DO = _any_of(
    r"^(?:open )?(?:to-?dos?|fixme)(?! list)",
    r"\btodo:",
    r"\bfollow-up(?:,|:)",
    r"^(?:remaining(?: work)?|still open|open (?:item|question)s?):",
)
_TO_DO = _any_of(
    EXPLICIT_TO_DO.pattern,
    r"\bstill (?:needs?|have to|has to)",
    r"\b(?:not yet|yet to be) (?:been )?\w+ed",
    r"\b(?:leave|save|keep)\b.{0,60}?\bfor later",
    r"\b(?:remind me to|come back to|left to do|at some point|deferred|postponed)",
    r"^next steps?:",
)
_GUESS = _any_of(
    r"\b(?:might|may be|maybe|could be|perhaps|possibly|probably|likely|whether|not sure|seems?)",
    r"^(?:if|can you|could you|would you|should we|why|what|how)",
)
_PASTED = re.compile(r"^[\d.:\[\] #]*+(?:\w*error|warning|fatal)(?:\[\w+\])?:|: \[[^\]]*+\]$")
# What an agent says at each step of a hunt. Only the last before it stops is the conclusion.
HYPOTHESIS = re.compile(r"\b(?:issue|problem) (?:here )?is\b")
# The agent saying what it is about to do, or reporting on its own tools.
_NARRATION = _any_of(
    r"\b(?:let me|i'll|i will|i need to|i'm going to|i'm (?:look|check)ing|i can)",
    r"\bthe (?:edit|command|patch|tool call|search) failed",
)
_BY_USER = (
    (FindingKind.TO_DO, EXPLICIT_TO_DO),
    (FindingKind.INSTRUCTION, _INSTRUCTION),
    (FindingKind.PREFERENCE, _PREFERENCE),
    (FindingKind.DECISION, _DECISION),
    (FindingKind.ROOT_CAUSE, _ROOT_CAUSE),
    (FindingKind.TO_DO, _TO_DO),
)
# Only the user gives instructions and has preferences.
_BY_AGENT = tuple(
    cue for cue in _BY_USER if cue[0] not in (FindingKind.INSTRUCTION, FindingKind.PREFERENCE)
)
_HEADINGS = (
    (FindingKind.ROOT_CAUSE, re.compile(r"(?:the )?(?:root )?causes?(?: analysis| found)?")),
    (FindingKind.DECISION, re.compile(r"(?:key |design )?decisions?(?: made)?")),
    (
        FindingKind.TO_DO,
        re.compile(r"to-?dos?|follow-ups?|pending tasks|remaining work|open items"),
    ),
    (FindingKind.SUMMARY, re.compile(r"summary|primary request and intent")),
)
ACCOMPLISHMENT = _any_of(
    r"^(?:i(?:'ve| have)? )?(?:successfully )?(?:added|fixed|implemented|created|updated|removed"
    r"|replaced|refactored|migrated|renamed|moved|rewrote|built|changed|switched|set up|wired)",
    r"^(?:in )?summary[:,]",
    r"\b(?:is|are) now",
)
# What the clients put before a compaction summary.
PREAMBLE = re.compile(
    r"session is being continued|(?:conversation|summary) (?:is summari[sz]ed )?below"
    r"|Another language model|^Let me |chronologically"
)


def plain(sentence: str) -> str:
    """As the cues expect it."""
    return sentence.lower().replace("’", "'")


def kind_of(sentence: str, role: Role) -> FindingKind | None:
    text = plain(sentence)
    if text.endswith("?") or _GUESS.search(text) or _PASTED.search(text):
        return None
    if role == Role.AGENT and _NARRATION.search(text):
        return None
    cues = _BY_AGENT if role == Role.AGENT else _BY_USER
    return next((kind for kind, cue in cues if cue.search(text)), None)


def kind_under(heading: str) -> FindingKind | None:
    """What a heading such as "Root cause" says of the lines below it."""
    words = " ".join(re.findall(r"[a-z][a-z-]*", heading.lower()))
    return next((kind for kind, cue in _HEADINGS if cue.fullmatch(words)), None)
