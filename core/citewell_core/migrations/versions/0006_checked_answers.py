"""Answers keep what their passages did not support, and the nearest passages."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    added = (("messages", "nearest"), ("messages", "unsupported"), ("suite_results", "unsupported"))
    for table, name in added:
        op.add_column(table, sa.Column(name, sa.JSON(), nullable=False, server_default="[]"))
