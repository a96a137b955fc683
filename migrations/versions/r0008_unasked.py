"""Which operations were unasked, which steps need no review, and when folders and logs came."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _date_replacements()
    _mark_automatic_operations()
    _date_transcripts()
    _mark_steps_without_review()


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


def _date_replacements() -> None:
    """The next scan dates the replacement by a folder that is still there, and more exactly."""
    op.add_column("witnesses", sa.Column("replaced_at", sa.Float()))
    op.add_column("relinks", sa.Column("since", sa.Float()))
    op.add_column("relinks", sa.Column("until", sa.Float()))
    op.add_column("relinks", sa.Column("witnesses", sa.Text()))
    op.execute(
        """UPDATE witnesses SET replaced_at = (
            SELECT min(later.seen_at) FROM witnesses later
            WHERE later.store_id = witnesses.store_id AND later.path = witnesses.path
                AND later.id > witnesses.id AND later.found_at IS NOT NULL)"""
    )


def _mark_steps_without_review() -> None:
    op.add_column(
        "steps", sa.Column("needs_no_review", sa.Boolean(), server_default="0", nullable=False)
    )
