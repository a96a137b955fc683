"""Who made each change to a note, and which changes have been reviewed."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("steps", sa.Column("origin", sa.Text()))
    op.create_table(
        "prompts",
        _key("id", sa.Integer()),
        _required("session", sa.Text()),
        _required("position", sa.Integer()),
        _required("at", sa.Float()),
        sa.Column("title", sa.Text()),
        sa.Column("text", sa.Text()),
        sa.Column("directory", sa.Text()),
    )
    op.create_index("ix_prompts_place", "prompts", ["session", "position", "at"], unique=True)
    op.create_table(
        "authors",
        _key("event_id", sa.Integer()),
        _required("maker", sa.Text()),
        sa.Column("origin", sa.Text()),
        sa.Column("prompt_id", sa.Integer()),
        _required("is_sought", sa.Boolean()),
        sa.ForeignKeyConstraint(["event_id"], ["file_events.id"], ondelete="CASCADE"),
    )
    op.create_index("ix_authors_is_sought", "authors", ["is_sought"])
    op.create_table(
        "call_readings",
        _key("path", sa.Text()),
        _required("size", sa.Integer()),
        _required("mtime_ns", sa.Integer()),
        _required("inode", sa.Text()),
        _required("offset", sa.Integer()),
        _required("mark", sa.Text()),
        sa.Column("outline", sa.Text()),
    )
    op.create_table(
        "reviews",
        _key("id", sa.Integer()),
        _required("store_id", sa.Integer()),
        _required("through", sa.Integer()),
        _required("file", sa.Text()),
        _required("at", sa.Float()),
        sa.Column("operation_id", sa.Integer()),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
    )
    op.create_index("ix_reviews_store_id", "reviews", ["store_id"])
    op.create_table(
        "backlogs",
        _key("store_id", sa.Integer()),
        sa.Column("changes", sa.Integer(), server_default="0", nullable=False),
        sa.Column("oldest_at", sa.Float()),
        sa.Column("stamp", sa.Integer(), server_default="1", nullable=False),
        sa.Column("counted", sa.Integer(), server_default="0", nullable=False),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
    )


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True)


def _required(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)
