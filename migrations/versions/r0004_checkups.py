"""How many findings each store has, so that `status` need not run the checks."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "checkups",
        sa.Column("store_id", sa.Integer(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("note_errors", sa.Integer(), nullable=False),
        sa.Column("note_warnings", sa.Integer(), nullable=False),
        sa.Column("place_errors", sa.Integer(), nullable=False),
        sa.Column("place_warnings", sa.Integer(), nullable=False),
        sa.Column("overflow", sa.Text()),
        sa.ForeignKeyConstraint(["store_id"], ["stores.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("store_id"),
    )
