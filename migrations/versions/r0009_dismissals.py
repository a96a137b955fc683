"""The findings that a person has dismissed."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    _keep_dismissals()


def _keep_dismissals() -> None:
    op.create_table(
        "dismissals",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("store_id", sa.Integer(), sa.ForeignKey("stores.id", ondelete="CASCADE")),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
    )
    op.create_index("ix_dismissals_store_id", "dismissals", ["store_id"])
    op.create_index("ix_dismissals_key", "dismissals", ["key"])
