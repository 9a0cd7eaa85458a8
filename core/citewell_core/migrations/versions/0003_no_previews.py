"""Dagster's events no longer hold a source's words, so nothing needs to note that they do."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.drop_column("sources", "previewed")
