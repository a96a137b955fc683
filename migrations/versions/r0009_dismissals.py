"""The findings that a person has dismissed, and the worktrees that sessions ran in."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _keep_projects_out()
    _keep_dismissals()
    _remember_worktrees()


def _keep_dismissals() -> None:
    op.create_table(
        "dismissals",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("store_id", sa.Integer(), sa.ForeignKey("stores.id", ondelete="CASCADE")),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False),
    )
    op.create_index("ix_dismissals_store_id", "dismissals", ["store_id"])
    op.create_index("ix_dismissals_key", "dismissals", ["key"])


def _keep_projects_out() -> None:
    op.add_column("stores", sa.Column("excluded_by", sa.Text()))
    op.add_column("file_events", sa.Column("withheld", sa.Text()))
    op.add_column(
        "prompts", sa.Column("is_withheld", sa.Boolean(), nullable=False, server_default="0")
    )
    op.execute("DROP VIEW v_stores")
    op.execute(
        """CREATE VIEW v_stores AS
        SELECT s.id, s.name, r.path AS root, s.kind, s.folder, s.real_folder, s.status, s.reason,
            s.evidence, s.path, s.candidates, s.moved_to, s.detail, s.since,
            CASE s.status WHEN 'ORPHANED' THEN s.orphaned_since END AS orphaned_since,
            s.status = 'ORPHANED' AND s.existing_at IS NULL AS orphaned_at_first_sight,
            s.pinned, s.pin_reason, s.relinked_to,
            s.file_count, s.note_count, s.total_size_bytes, s.modified_at, s.excluded_by
        FROM stores s JOIN roots r ON r.id = s.root_id WHERE r.active"""
    )


def _remember_worktrees() -> None:
    op.create_table(
        "launch_checkouts",
        sa.Column("directory", sa.Text(), primary_key=True),
        sa.Column("used_at", sa.Float(), nullable=False),
        sa.Column("worktree", sa.Text()),
        sa.Column("main_checkout", sa.Text()),
        sqlite_with_rowid=False,
    )
