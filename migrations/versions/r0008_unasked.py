"""Which operations ccmemd made unasked."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _mark_automatic_operations()
    _date_transcripts()


def _mark_automatic_operations() -> None:
    """Of earlier operations, only the relinks recorded whether anyone had asked for them."""
    op.add_column(
        "operations", sa.Column("is_automatic", sa.Boolean(), server_default="0", nullable=False)
    )
    op.execute(
        """UPDATE operations SET is_automatic = 1
        WHERE id IN (SELECT operation_id FROM relinks WHERE is_automatic)"""
    )


def _date_transcripts() -> None:
    """A transcript that was read earlier is taken to have come when it was last written."""
    op.add_column(
        "readings", sa.Column("first_read_at", sa.Float(), server_default="0", nullable=False)
    )
    op.execute("UPDATE readings SET first_read_at = mtime_ns / 1e9")
