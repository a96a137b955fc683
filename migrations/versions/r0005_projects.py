"""Steps that make a link, and evidence read again from damaged lines."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("steps", sa.Column("link_to", sa.Text()))
    # Records that share a line with debris were passed over. The evidence itself is kept.
    op.execute("UPDATE readings SET offset = 0, finished = 0, mark = x'' WHERE project != ''")
    op.execute("DELETE FROM readings WHERE project = ''")
