"""Finding the Write or Edit call that made a change. Time alone never names a session."""

import bisect
import contextlib
import dataclasses
import functools
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..claude import transcript_files, write_calls
from ..claude.files import as_text, list_folders, open_regular
from ..claude.names import encode
from ..claude.resuming import Bookmark, LogReader
from ..claude.write_calls import TranscriptOutline, WriteCall, WriteRequest
from ..disk.view import Disk
from ..index.read import Reader, authors
from ..index.read.authors import PlacedEvent, WritingSession
from ..locations import path_and_parents
from ..projects.exclusion import Exclusion
from ..projects.reach import visit_in
from ..secrets.conversations import redact
from ..text.display import printable
from ..text.times import HOUR

_LONGEST_PROMPT = 1000
_LONGEST_TITLE = 200
# Seconds. Files are dated by a clock that lags by a tick, and records in whole milliseconds.
_TICK = 0.011
_ROUNDING = 0.001
_COARSEST_CLOCK = 2.0


class Attribution(NamedTuple):
    session: WritingSession
    position: int  # of the prompt in its transcript
    at: float


class _Fit(NamedTuple):
    """A call that could have made a change."""

    folder: str
    transcript: str
    call: WriteCall
    request: WriteRequest
    is_on_time: bool


class _TranscriptReading(NamedTuple):
    bookmark: Bookmark
    outline: TranscriptOutline


class CallSearch:
    """One look through the transcripts. It writes nothing: its caller saves the two results."""

    def __init__(self, reader: Reader, seconds: Sequence[int]) -> None:
        self.found: dict[int, Attribution] = {}
        self._reader = reader
        self._disk = Disk()
        self._exclusion = Exclusion(reader)
        self._without_visits: dict[str, int] = {}
        self._seconds = seconds
        self._readings: dict[str, _TranscriptReading] = {}
        self._unsaved: set[str] = set()
        self._fits: dict[PlacedEvent, list[_Fit]] = {}

    @functools.cached_property
    def _by_path(self) -> dict[str, list[PlacedEvent]]:
        """The changes that are sought. A script can make thousands, so they are read late."""
        found: dict[str, list[PlacedEvent]] = {}
        for event in authors.sought(self._reader):
            found.setdefault(event.path, []).append(event)
        return found

    def run(self, folders: Sequence[str]) -> Iterator[None]:
        """Search these project folders in small steps, between which the caller may pause."""
        since_ns = int((self._seconds[0] - _COARSEST_CLOCK) * 1e9)
        for folder in folders:
            listed = []
            with contextlib.suppress(OSError):
                listed = self._disk.ask(folder, transcript_files.written_since, folder, since_ns)
            for file, now in listed:
                with contextlib.suppress(OSError):
                    yield from self._read(file.path, now)
                    yield from self._compare(folder, file.path)
            yield
        used: dict[str, int] = {}
        for event in sorted(self._fits):
            # A call wrote once, though several stores may lead to the file.
            fits = self._fits[event]
            fits = [fit for fit in fits if used.get(fit.call.id) in (None, event.mtime_ns)]
            fit = self._only_one(fits)
            if fit:
                with contextlib.suppress(OSError):
                    yield from self._attribute(event, fit)
                    used[fit.call.id] = event.mtime_ns
                    self._unsaved.add(fit.transcript)
        # Changes that the index has yet to see were made since its last scan.
        oldest = min((self._reader.scanned_at() or 0) - HOUR, self._seconds[0] - _COARSEST_CLOCK)
        for _, outline in self._readings.values():
            calls = map(WriteCall._make, outline.calls)
            outline.calls = [one for one in calls if one.finished >= oldest and one.id not in used]

    def new_readings(self) -> dict[str, tuple[Bookmark, object]]:
        readings = ((path, self._readings[path]) for path in self._unsaved)
        return {path: (place, dataclasses.asdict(outline)) for path, (place, outline) in readings}

    def _read(self, path: str, now: Bookmark) -> Iterator[None]:
        before, saved = authors.call_reading(self._reader, path) or (None, {})
        if before and before.is_unchanged(now):
            self._readings[path] = _TranscriptReading(before, TranscriptOutline(**saved))
            return
        with open_regular(path, follow=True) as stream:
            log = LogReader(stream, now, before)
            outline = TranscriptOutline(**saved) if log.is_resumed else TranscriptOutline()
            for _ in log.read(outline.extend):
                yield
            self._readings[path] = _TranscriptReading(log.bookmark(), outline)
        self._unsaved.add(path)

    def _compare(self, folder: str, path: str) -> Iterator[None]:
        calls = map(WriteCall._make, self._readings[path].outline.calls)
        near = list(filter(self._is_near_a_change, calls))
        if not near:
            return
        with open_regular(path, follow=True) as stream:
            for call in near:
                request = write_calls.request_of(stream, call)
                if request:
                    self._note_fits(folder, path, call, request)
                yield

    def _note_fits(self, folder: str, path: str, call: WriteCall, request: WriteRequest) -> None:
        for event in self._events_at(request.path):
            is_on_time = _is_during(call, event, _TICK, _ROUNDING)
            if self._made(call, request, event, is_on_time):
                fit = _Fit(folder, path, call, request, is_on_time)
                self._fits.setdefault(event, []).append(fit)

    def _is_near_a_change(self, call: WriteCall) -> bool:
        first = bisect.bisect_left(self._seconds, call.started - _COARSEST_CLOCK - 1)
        return first < bisect.bisect_right(self._seconds, call.finished + _COARSEST_CLOCK)

    def _events_at(self, path: str) -> list[PlacedEvent]:
        with contextlib.suppress(OSError):
            return self._by_path.get(path) or self._by_path.get(self._disk.resolve(path), [])
        return []

    def _made(
        self, call: WriteCall, request: WriteRequest, event: PlacedEvent, is_on_time: bool
    ) -> bool:
        """Whether a call made a change. The clocks may differ only if it gives this very text."""
        if not _is_during(call, event, _COARSEST_CLOCK, _COARSEST_CLOCK):
            return False
        after = self._reader.content(event.digest)
        if after is None:
            return False
        if is_on_time and request.could_give(as_text(after)):
            return True
        before = self._reader.content(authors.digest_before(self._reader, event))
        return request.gives_exactly(None if before is None else as_text(before), as_text(after))

    def _only_one(self, fits: list[_Fit]) -> _Fit | None:
        """The call that made a change, or None if the calls of two sessions fit.

        A fork repeats its parent's calls, so the older file counts.
        """
        fits = [fit for fit in fits if fit.is_on_time] or fits
        fits.sort(key=lambda fit: -self._readings[fit.transcript].bookmark.mtime_ns)
        fits = list({fit.call.id: fit for fit in fits}.values())
        if len(set(map(_session_id, fits))) != 1:
            return None
        return max(fits, key=lambda fit: fit.call.finished)

    def _attribute(self, event: PlacedEvent, fit: _Fit) -> Iterator[None]:
        """Record a change's session and prompt.

        A subagent's change is its session's, under the prompt during which it was started.
        """
        session = _session_id(fit)
        path = fit.transcript
        position = fit.call.prompt_position
        parent = f"{fit.folder}/{os.path.basename(session)}.jsonl"
        is_apart = fit.request.is_subagents or "/subagents/" in path[len(fit.folder) :]
        if is_apart and path != parent and os.path.isfile(parent):
            if parent not in self._readings:
                yield from self._read(parent, Bookmark.of(os.stat(parent)))
            began = self._readings[path].outline.began
            path = parent
            position = self._readings[parent].outline.prompt_before(began)
        with open_regular(path, follow=True) as stream:
            prompt, at = write_calls.prompt_at(stream, position)
            title = write_calls.title_of(stream, self._readings[path].outline)
        # A session may be excluded though the store that it wrote to is not.
        if visit_in(self._exclusion, path, self._without_visits):
            prompt = title = ""
        texts = _fit_to_keep(title, _LONGEST_TITLE), _fit_to_keep(prompt, _LONGEST_PROMPT)
        directory = _launch_folder(fit.request.directory, os.path.basename(fit.folder))
        writer = WritingSession(session, *texts, directory)
        self.found[event.id] = Attribution(writer, position, at or fit.call.started)
        yield


def every_project_folder(reader: Reader) -> list[str]:
    """Every folder that holds transcripts, since a session may write to any store."""
    folders = []
    disk = Disk()
    for projects in (f"{root.path}/projects" for root in reader.roots() if not root.problem):
        with contextlib.suppress(OSError):
            folders += [f"{projects}/{name}" for name in disk.ask(projects, list_folders, projects)]
    return folders


def _is_during(call: WriteCall, event: PlacedEvent, early: float, late: float) -> bool:
    return call.started - early <= event.mtime_ns / 1e9 <= call.finished + late


def _session_id(fit: _Fit) -> str:
    by_name = fit.transcript[len(fit.folder) + 1 :].partition("/")[0].removesuffix(".jsonl")
    return fit.request.session or printable(by_name)


def _launch_folder(directory: str | None, project: str) -> str | None:
    """The folder in which `claude --resume` finds a session of this project."""
    return next(
        (one for one in path_and_parents(directory or "/") if encode(one) == project), directory
    )


def _fit_to_keep(text: str, longest: int) -> str | None:
    """The text redacted and then cut, since half a secret would not be recognised."""
    text = re.sub("[\0\ud800-\udfff]", "\ufffd", redact(text).text)
    return (text if len(text) <= longest else f"{text[: longest - 1]}…") or None
