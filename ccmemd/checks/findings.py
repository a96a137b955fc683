"""What a check is, and what it reports."""

import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from ..index.read import Store
from ..text.remedy import Advice, Remedy
from .severity import Severity as Severity


class Aspect(StrEnum):
    """What a check looks at, and is given. NOTE and STORE rerun only when the store changes."""

    NOTE = "note"  # (CheckedStore, file, text), for each note and MEMORY.md
    STORE = "store"  # (CheckedStore)
    PLACE = "place"  # (StoreLocation, Lookups), on every full scan: keep it cheap, and open no note
    SETUP = "setup"  # (Lookups), once on every full scan, for files outside the stores
    ALL_NOTES = "all notes"  # (Lookups, stores), yielding each problem with its store; advice only


class Fix(NamedTuple):
    """What `check --fix` does about a problem: a function of `fixes`, and its later arguments."""

    function: Callable[..., None]
    arguments: tuple[object, ...] = ()
    store: Store | None = None  # the one that it changes, if the problem lies outside the stores

    def apply(self, draft: object) -> None:
        self.function(draft, *self.arguments)


class Problem(NamedTuple):
    message: str
    remedy: Advice
    file: str | None = None  # None: the note being checked, or else the store as a whole
    line: int = 1
    notes: tuple[str, ...] = ()  # other notes that it concerns
    fix: Fix | None = None
    # What it rests on, such as the name that is gone. A dismissal lasts while this stays the same,
    # so it holds no line number, date or count. None: the message, if that holds none of them.
    cause: str | None = None

    @property
    def stated_cause(self) -> str:
        return self.message if self.cause is None else self.cause


class SetupProblem(NamedTuple):
    root: str
    about: str | None  # a workspace or a store's folder, which need not exist; None for all
    problem: Problem  # its file is an absolute path


class Check(NamedTuple):
    code: str
    severity: Severity
    aspect: Aspect
    run: Callable[..., Iterable[Any]]  # problems; in the SETUP aspect, SetupProblems
    of_pairs: bool = False  # a problem is as much about its `notes` as about its file


def check(
    code: str, severity: Severity, aspect: Aspect, *, of_pairs: bool = False
) -> Callable[[Any], Check]:
    """Makes a function in any module of `rules/` a check."""
    return lambda function: Check(code, severity, aspect, function, of_pairs)


class Finding(NamedTuple):
    store: Store | None  # None if it concerns every store, or one that does not exist yet
    file: str
    line: int
    check: Check
    message: str
    remedy: Remedy
    notes: tuple[str, ...]
    root: str
    fix: Fix | None = None
    cause: str = ""  # never shown, since it may be a secret
    is_dismissed: bool = False

    @property
    def code(self) -> str:
        return self.check.code

    @property
    def severity(self) -> Severity:
        return self.check.severity

    @property
    def rank(self) -> tuple[int, bool]:
        """Lower is worse. Among advice, a note that misleads comes before one that is untidy."""
        is_weighty = self.code.startswith(("secret", "stale-", "contradiction"))
        return self.severity.rank, not is_weighty

    @property
    def names(self) -> tuple[str, ...]:
        """The files that it is about, by any of which it can be dismissed."""
        return (self.file, *self.notes) if self.check.of_pairs else (self.file,)

    @property
    def dismissal(self) -> tuple[Store | None, tuple[str, ...]]:
        """The store and the files under which its dismissal is kept."""
        if self.check.aspect is Aspect.ALL_NOTES:  # any of several stores may be the one to show it
            return None, ("",)
        return self.store, self.names

    @property
    def is_fixable(self) -> bool:
        return self.fix is not None

    @property
    def remedies(self) -> list[Remedy]:
        """`check --fix` if it can be fixed, then what a person would do."""
        if self.fix is None:
            return [self.remedy]
        store = self.fix.store or self.store
        if self.remedy == fix_command(store):
            return [self.remedy]
        sentence = self.remedy.sentence
        by_hand = f"Or {sentence[0].lower()}{sentence[1:]}" if sentence else "Or for this one alone"
        return [fix_command(store), self.remedy._replace(sentence=by_hand)]

    @property
    def folder(self) -> str:
        return self.store.folder if self.store else os.path.dirname(self.file)

    def as_json(self) -> dict[str, object]:
        return {
            "store": self.store and self.store.name,
            "root": self.root,
            "folder": self.folder,
            "file": self.file,
            "line": self.line,
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            "remedy": ". ".join(map(str, self.remedies)),
            "command": self.remedy.command,
            "notes": self.notes,
            "fixable": self.is_fixable,
            "dismissed": self.is_dismissed,
        }


def fix_command(store: Store | None) -> Remedy:
    """The command that mends a store, or every store."""
    selectors = [store.selector] if store else []
    return Remedy("To mend it", ("check", "--fix", *selectors))


def any_as_grave_as(findings: Iterable[Finding], severity: Severity) -> bool:
    return any(finding.severity.rank <= severity.rank for finding in findings)


def standing(findings: Iterable[Finding]) -> list[Finding]:
    """The findings that nobody has dismissed."""
    return [finding for finding in findings if not finding.is_dismissed]
