"""Dagster's events no longer hold a source's words, so nothing needs to note that they do."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.drop_column("sources", "previewed")
