"""Stores, files, versions, scans, evidence and spans."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

VIEWS = {
    "v_roots": "SELECT path, remote, problem FROM roots WHERE active ORDER BY id",
    "v_scans": "SELECT id, at FROM scans",
    "v_stores": """
        SELECT s.id, s.name, r.path AS root, s.kind, s.folder, s.real_folder, s.status, s.reason,
            s.evidence, s.path, s.candidates, s.moved_to, s.detail, s.since,
            CASE s.status WHEN 'ORPHANED' THEN s.orphaned_since END AS orphaned_since,
            s.status = 'ORPHANED' AND s.existing_at IS NULL AS orphaned_at_first_sight,
            s.pinned, s.pin_reason, s.relinked_to,
            s.file_count, s.note_count, s.total_size_bytes, s.modified_at
        FROM stores s JOIN roots r ON r.id = s.root_id WHERE r.active""",
    "v_spans": """
        SELECT p.id, p.store_id, s.name AS store, p.status, p.reason, p.evidence, p.path,
            p.moved_to, p.orphaned_since, p.since, p.until
        FROM spans p JOIN v_stores s ON s.id = p.store_id""",
    "v_events": """
        SELECT e.id, e.store_id, s.name AS store, e.file, e.event, e.at,
            CASE WHEN e.digest IS NOT NULL THEN 'v' || e.id END AS version,
            e.found_by, e.old_file, e.digest, e.size, e.mtime_ns, e.on_purpose
        FROM file_events e JOIN v_stores s ON s.id = e.store_id""",
    "v_files": """
        SELECT f.store_id, s.name AS store, f.path AS file, f.size, f.mtime_ns, f.is_note, f.digest
        FROM files f JOIN v_stores s ON s.id = f.store_id""",
    "v_tallies": """
        SELECT t.id, t.store_id, t.at, t.file_count, t.note_count, t.total_size_bytes,
            t.modified_at, t.changes
        FROM tallies t JOIN v_stores s ON s.id = t.store_id""",
    "v_claims": """
        SELECT s.id AS store_id, s.name AS store, w.path, 'witnessed' AS evidence, w.seen_at,
            w.mount_point, w.remote, w.root_commit
        FROM stores s JOIN witnesses w ON w.store_id = s.id
        UNION ALL
        SELECT s.id, s.name, c.path, 'recorded', NULL, NULL, NULL, NULL
        FROM stores s JOIN roots r ON r.id = s.root_id
        JOIN recorded c ON c.name = coalesce(s.project, s.name)
            AND (c.root_id = r.id OR r.remote)""",
    "v_launches": """
        SELECT r.path AS root, l.directory, l.at
        FROM launches l JOIN roots r ON r.id = l.root_id WHERE r.active""",
}


def upgrade() -> None:
    op.create_table(
        "contents",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "marks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text()),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "roots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("remote", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("active", sa.Boolean(), server_default="1", nullable=False),
        sa.Column("problem", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("path"),
    )
    op.create_table(
        "scans",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "launches",
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("directory", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("root_id", "directory"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "projects",
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary()),
        sa.Column("has_cwd", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("root_id", "name"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "readings",
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("mtime_ns", sa.Integer(), nullable=False),
        sa.Column("inode", sa.Text(), nullable=False),
        sa.Column("offset", sa.Integer(), nullable=False),
        sa.Column("mark", sa.LargeBinary(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
        sa.Column("directory", sa.Text()),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("root_id", "project", "file"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "recorded",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("name", "root_id", "path"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "stores",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("root_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folder", sa.Text(), nullable=False),
        sa.Column("project", sa.Text()),
        sa.Column("owned", sa.Boolean(), server_default="1", nullable=False),
        sa.Column("real_folder", sa.Text()),
        sa.Column("mount_point", sa.Text()),
        sa.Column("fingerprint", sa.LargeBinary()),
        sa.Column("file_count", sa.Integer(), server_default="0", nullable=False),
        sa.Column("note_count", sa.Integer(), server_default="0", nullable=False),
        sa.Column("total_size_bytes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("modified_at", sa.Float()),
        sa.Column("status", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("evidence", sa.Text()),
        sa.Column("path", sa.Text()),
        sa.Column("candidates", sa.Text()),
        sa.Column("moved_to", sa.Text()),
        sa.Column("detail", sa.Text()),
        sa.Column("concerns", sa.Text()),
        sa.Column("since", sa.Float()),
        sa.Column("orphaned_since", sa.Float()),
        sa.Column("existing_at", sa.Float()),
        sa.Column("pinned", sa.Boolean(), server_default="0", nullable=False),
        sa.Column("pin_reason", sa.Text()),
        sa.Column("declaration", sa.Text()),
        sa.Column("declared_path", sa.Text()),
        sa.Column("relinked_to", sa.Text()),
        sa.Column("relinked_through", sa.Integer()),
        sa.ForeignKeyConstraint(["root_id"], ["roots.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("folder"),
    )
    op.create_index(op.f("ix_stores_kind"), "stores", ["kind"])
    op.create_index(op.f("ix_stores_real_folder"), "stores", ["real_folder"])
    op.create_table(
        "file_events",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("file", sa.Text()),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("found_by", sa.Text(), nullable=False),
        sa.Column("old_file", sa.Text()),
        sa.Column("digest", sa.Text()),
        sa.Column("size", sa.Integer()),
        sa.Column("mtime_ns", sa.Integer()),
        sa.Column("on_purpose", sa.Boolean(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_file_events_file", "file_events", ["store_id", "file"])
    op.create_table(
        "files",
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("mtime_ns", sa.Integer(), nullable=False),
        sa.Column("ctime_ns", sa.Integer(), nullable=False),
        sa.Column("is_note", sa.Boolean(), nullable=False),
        sa.Column("digest", sa.Text()),
        sa.Column("retired", sa.Boolean(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("store_id", "path"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "spans",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("path", sa.Text()),
        sa.Column("moved_to", sa.Text()),
        sa.Column("orphaned_since", sa.Float()),
        sa.Column("since", sa.Float(), nullable=False),
        sa.Column("until", sa.Float()),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_spans_store", "spans", ["store_id", "until"])
    op.create_table(
        "tallies",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
        sa.Column("file_count", sa.Integer(), nullable=False),
        sa.Column("note_count", sa.Integer(), nullable=False),
        sa.Column("total_size_bytes", sa.Integer(), nullable=False),
        sa.Column("modified_at", sa.Float()),
        sa.Column("changes", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_tallies_store", "tallies", ["store_id", "at"])
    op.create_table(
        "witnesses",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("mount_point", sa.Text(), nullable=False),
        sa.Column("volume", sa.Text(), nullable=False),
        sa.Column("instance", sa.Text(), nullable=False),
        sa.Column("inode", sa.Text(), nullable=False),
        sa.Column("birth_ns", sa.Integer()),
        sa.Column("seen_at", sa.Float(), nullable=False),
        sa.Column("remote", sa.Text()),
        sa.Column("root_commit", sa.Text()),
        sa.Column("main_checkout", sa.Text()),
        sa.Column("identified_at", sa.Float()),
        sa.Column("found_at", sa.Text()),
        sa.Column("leads", sa.Text()),
        sa.Column("searched_at", sa.Float()),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index(op.f("ix_witnesses_inode"), "witnesses", ["inode"])
    op.create_index("ix_witnesses_store", "witnesses", ["store_id"])
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS {query}")
