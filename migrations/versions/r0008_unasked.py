"""Which operations ccmemd made unasked."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _mark_automatic_operations()


def _mark_automatic_operations() -> None:
    """Of earlier operations, only the relinks recorded whether anyone had asked for them."""
    op.add_column(
        "operations", sa.Column("is_automatic", sa.Boolean(), server_default="0", nullable=False)
    )
    op.execute(
        """UPDATE operations SET is_automatic = 1
        WHERE id IN (SELECT operation_id FROM relinks WHERE is_automatic)"""
    )
