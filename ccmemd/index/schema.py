"""The tables. Only migrations create them, and a test holds the two together.

Times are seconds since the epoch, except where a name ends in `_ns`.
"""

import json
from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from .values import to_sql


class Name(TypeDecorator[str]):
    """Text that may hold any file name."""

    impl = Text
    cache_ok = True

    @staticmethod
    def stored(value: str | None) -> str | bytes | None:
        return value and to_sql(value)

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return self.stored

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return lambda value: (
            value.decode("utf-8", "surrogateescape") if type(value) is bytes else value
        )


class Json(TypeDecorator[Any]):
    """A JSON list or object, with NULL for an empty one."""

    impl = Text
    cache_ok = True

    @staticmethod
    def stored(value: object) -> str | None:
        return json.dumps(value) if value else None

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any]:
        return self.stored

    def result_processor(self, dialect: Dialect, coltype: object) -> Callable[[Any], Any]:
        return lambda value: value and json.loads(value)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, kind: Any, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=default)


def _reference(name: str, table: str, *, key: bool = False) -> Column[int]:
    target = ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, target, nullable=False, primary_key=key)


metadata = MetaData()

roots = Table(
    "roots",
    metadata,
    _id(),
    Column("path", Name, nullable=False, unique=True),
    _required("remote", Boolean, "0"),
    _required("active", Boolean, "1"),  # false while `roots` in the config leaves it out
    Column("problem", Name),
)

stores = Table(
    "stores",
    metadata,
    _id(),
    _reference("root_id", "roots"),
    Column("kind", Text, nullable=False, index=True),
    _required("name", Name),
    Column("folder", Name, nullable=False, unique=True),
    Column("project", Name),
    _required("owned", Boolean, "1"),  # false if it belongs to no workspace
    Column("real_folder", Name, index=True),
    Column("mount_point", Name),
    Column("fingerprint", LargeBinary),  # of its listing; NULL makes the next look compare files
    _required("file_count", Integer, "0"),
    _required("note_count", Integer, "0"),
    _required("total_size_bytes", Integer, "0"),
    Column("modified_at", Float),
    Column("status", Text),
    Column("reason", Text),
    Column("evidence", Text),
    Column("path", Name),
    Column("candidates", Json),
    Column("moved_to", Name),
    Column("detail", Name),
    Column("concerns", Json),  # other paths at which a change could change the verdict
    Column("since", Float),
    Column("orphaned_since", Float),
    Column("existing_at", Float),  # when it last became EXISTING
    _required("pinned", Boolean, "0"),
    Column("pin_reason", Name),
    Column("declaration", Json),
    Column("declared_path", Name),  # witnessed only on the user's word; it outlasts the word
    Column("relinked_to", Name),
    Column("relinked_through", Integer),  # the last file event before that relink
    Column("excluded_by", Name),  # the path of its project that `exclude` covers
)

spans = Table(
    "spans",
    metadata,
    _id(),
    _reference("store_id", "stores"),
    _required("status", Text),
    _required("reason", Text),
    _required("evidence", Text),
    Column("path", Name),
    Column("moved_to", Name),
    Column("orphaned_since", Float),
    _required("since", Float),
    Column("until", Float),
    Index("ix_spans_store", "store_id", "until"),
)

scans = Table("scans", metadata, _id(), _required("at", Float))

files = Table(
    "files",
    metadata,
    _reference("store_id", "stores", key=True),
    Column("path", Name, primary_key=True),
    _required("size", Integer),
    _required("mtime_ns", Integer),
    _required("ctime_ns", Integer),
    _required("is_note", Boolean),
    Column("digest", Text),  # NULL if no copy is kept
    _required("retired", Boolean, "0"),  # a plan is removing it
    sqlite_with_rowid=False,
)

contents = Table(
    "contents",
    metadata,
    Column("digest", Text, primary_key=True),  # SHA-256
    _required("data", LargeBinary),  # zlib
)

# The id is the version, so one is never given out twice. A deletion names the content that went.
file_events = Table(
    "file_events",
    metadata,
    _id(),
    _reference("store_id", "stores"),
    Column("file", Name),  # NULL for the store itself
    _required("event", Text),
    _required("at", Float),
    _required("found_by", Text),
    Column("old_file", Name),
    Column("digest", Text),
    Column("size", Integer),
    Column("mtime_ns", Integer),
    _required("on_purpose", Boolean, "0"),
    Column("withheld", Text),  # the digest, in place of `digest`, while the project is excluded
    Index("ix_file_events_file", "store_id", "file"),
    sqlite_autoincrement=True,
)

# A store's size after each change, so that reports stay right when file events are thinned.
tallies = Table(
    "tallies",
    metadata,
    _id(),
    _reference("store_id", "stores"),
    _required("at", Float),
    _required("file_count", Integer),
    _required("note_count", Integer),
    _required("total_size_bytes", Integer),
    Column("modified_at", Float),
    _required("changes", Integer),
    Index("ix_tallies_store", "store_id", "at"),
)

witnesses = Table(
    "witnesses",
    metadata,
    _id(),
    _reference("store_id", "stores"),
    _required("path", Name),
    _required("machine", Text),
    _required("mount_point", Name),
    _required("volume", Name),
    _required("instance", Text),
    Column("inode", Text, nullable=False, index=True),  # can exceed SQLite's integers
    Column("birth_ns", Integer),
    _required("seen_at", Float),
    Column("remote", Name),
    Column("root_commit", Text),
    Column("main_checkout", Name),
    Column("identified_at", Float),
    Column("found_at", Name),
    Column("leads", Json),
    Column("searched_at", Float),
    Column("replaced_at", Float),  # when another folder arrived at its path
    Index("ix_witnesses_store", "store_id"),
)

# Every directory that a session named, and each of its ancestors, by the name it encodes to.
recorded = Table(
    "recorded",
    metadata,
    Column("name", Name, primary_key=True),
    _reference("root_id", "roots", key=True),
    Column("path", Name, primary_key=True),
    sqlite_with_rowid=False,
)

# Where sessions began, and when one was last active.
launches = Table(
    "launches",
    metadata,
    _reference("root_id", "roots", key=True),
    Column("directory", Name, primary_key=True),
    _required("at", Float),
    sqlite_with_rowid=False,
)

# Whether each of those folders lay in a linked git worktree when it was last in use.
launch_checkouts = Table(
    "launch_checkouts",
    metadata,
    Column("directory", Name, primary_key=True),
    _required("used_at", Float),
    Column("worktree", Name),
    Column("main_checkout", Name),
    sqlite_with_rowid=False,
)

projects = Table(
    "projects",
    metadata,
    _reference("root_id", "roots", key=True),
    Column("name", Name, primary_key=True),
    Column("fingerprint", LargeBinary),  # of its transcripts
    _required("has_cwd", Boolean),
    sqlite_with_rowid=False,
)

# How far each transcript has been read. The project of history.jsonl is "".
readings = Table(
    "readings",
    metadata,
    _reference("root_id", "roots", key=True),
    Column("project", Name, primary_key=True),
    Column("file", Name, primary_key=True),
    _required("size", Integer),
    _required("mtime_ns", Integer),
    _required("inode", Text),
    _required("offset", Integer),
    _required("mark", LargeBinary),  # digest of the bytes before the offset, to notice a rewrite
    _required("finished", Boolean),  # read to its end, not only as far as its own project needs
    Column("directory", Name),  # the one that spells its project's name
    _required("first_read_at", Float, "0"),
    sqlite_with_rowid=False,
)

# Each follower's place in the index, and small facts such as the last recovery.
marks = Table("marks", metadata, Column("name", Text, primary_key=True), Column("value", Json))

notices = Table(
    "notices",
    metadata,
    Column("id", Text, primary_key=True),
    _required("kind", Text),
    _required("at", Float),
    Column("subjects", Json),
)

# What has been said about a store, so that it is said once.
announcements = Table(
    "announcements",
    metadata,
    _reference("store_id", "stores", key=True),
    Column("kind", Text, primary_key=True),
    _required("episode", Text),
    _required("at", Float),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("notice_id", Text, ForeignKey("notices.id", ondelete="CASCADE"), primary_key=True),
    Column("channel", Text, primary_key=True),
    _required("attempts", Integer, "0"),
    _required("tried_at", Float, "0"),
    Column("error", Name),
)

operations = Table(
    "operations",
    metadata,
    _id(),
    _required("summary", Name),
    _required("at", Float),
    _required("state", Text),
    Column("relinks", Json),
    _required("is_automatic", Boolean, "0"),  # nobody typed a command for it
    sqlite_autoincrement=True,
)

steps = Table(
    "steps",
    metadata,
    _reference("operation_id", "operations", key=True),
    Column("position", Integer, primary_key=True),
    _required("path", Name),
    Column("source", Name),  # set if the step renames this to `path`
    Column("before", Text),  # digests; NULL where there is no file
    Column("before_mtime_ns", Integer),
    Column("after", Text),
    Column("after_mtime_ns", Integer),
    _required("mode", Integer),
    Column("new_folders", Json),
    Column("link_to", Name),  # set if the step makes `path` a link
    Column("origin", Name),  # the machine that the change came from; NULL for our own doing
    _required("needs_no_review", Boolean, "0"),  # although it has an origin
)

# It outlives its operation, since a project's history rests on it.
relinks = Table(
    "relinks",
    metadata,
    _id(),
    _reference("store_id", "stores"),
    _required("folder", Name),  # of the store that took the notes
    _required("workspace", Name),
    _required("bond", Text),
    _required("through", Integer),  # the last file event before it
    _required("at", Float),
    Column("operation_id", Integer),
    _required("is_automatic", Boolean, "0"),
    _required("is_undone", Boolean, "0"),
    # For a replaced workspace, the time in which it had the store's path. NULL is an open end.
    Column("since", Float),
    Column("until", Float),
    Column("witnesses", Json),  # the rows that it took from that table, which an undo puts back
)

# Counts of findings, never their words: those could quote a note.
checkups = Table(
    "checkups",
    metadata,
    _reference("store_id", "stores", key=True),
    _required("stamp", Name),  # what the store was like when it was checked
    _required("note_errors", Integer),
    _required("note_warnings", Integer),
    _required("place_errors", Integer),
    _required("place_warnings", Integer),
    Column("overflow", Text),  # names the spell for which MEMORY.md has been past the load limit
)

# The findings that a person has silenced.
dismissals = Table(
    "dismissals",
    metadata,
    _id(),
    # NULL for a finding outside the stores.
    Column("store_id", Integer, ForeignKey("stores.id", ondelete="CASCADE"), index=True),
    _required("code", Text),
    Column("key", Text, nullable=False, index=True),  # a hash of its code, file and cause
    _required("at", Float),
)

# What the user asked for, where that led to a change. Text and title are redacted and cut.
prompts = Table(
    "prompts",
    metadata,
    _id(),
    _required("session", Text),
    _required("position", Integer),  # in its transcript; -1 if the session has no prompt there
    _required("at", Float),
    Column("title", Text),
    Column("text", Text),
    Column("directory", Name),  # where to resume the session
    _required("is_withheld", Boolean, "0"),  # its session is excluded
    Index("ix_prompts_place", "session", "position", "at", unique=True),
)

# Who made a file event. A note that was there at first sight has no row.
authors = Table(
    "authors",
    metadata,
    _reference("event_id", "file_events", key=True),
    _required("maker", Text),
    Column("origin", Name),
    Column("prompt_id", Integer),
    Column("is_sought", Boolean, nullable=False, index=True),  # a transcript may yet record it
)

# How far each transcript has been read for Write and Edit calls. It holds none of their text.
call_readings = Table(
    "call_readings",
    metadata,
    Column("path", Name, primary_key=True),
    _required("size", Integer),
    _required("mtime_ns", Integer),
    _required("inode", Text),
    _required("offset", Integer),
    _required("mark", Text),
    Column("outline", Json),
)

reviews = Table(
    "reviews",
    metadata,
    _id(),
    Column(
        "store_id", Integer, ForeignKey("stores.id", ondelete="CASCADE"), nullable=False, index=True
    ),
    _required("through", Integer),  # the note's last file event that was shown
    _required("file", Name),
    _required("at", Float),
    Column("operation_id", Integer),  # undoing it takes the review back
)

# How many changes wait for review, so that `status` need not compare any notes.
backlogs = Table(
    "backlogs",
    metadata,
    _reference("store_id", "stores", key=True),
    _required("changes", Integer, "0"),
    Column("oldest_at", Float),
    _required("stamp", Integer, "1"),  # raised by whatever may change the count
    _required("counted", Integer, "0"),  # the stamp at the last count
)
