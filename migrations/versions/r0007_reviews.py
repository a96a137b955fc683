"""Who made each change to a note, and which changes have been reviewed."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("steps", sa.Column("origin", sa.Text()))
