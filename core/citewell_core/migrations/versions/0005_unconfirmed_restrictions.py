"""Records the restrictions that a sync is unsure of, and the sources that serve outdated text."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column(
        "restrictions",
        sa.Column("unconfirmed", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.add_column(
        "syncs", sa.Column("missing_folders", sa.JSON(), nullable=False, server_default="[]")
    )
    op.add_column("sources", sa.Column("problem", sa.Text(), nullable=True))
    op.execute("""
        UPDATE sources SET problem = (
            SELECT 'Its file has changed but could not be read, so its earlier text is still '
                || 'searched. ' || message
            FROM revisions
            WHERE source_ref = sources.ref AND number > sources.revision AND stage = 'Failed'
            ORDER BY number DESC LIMIT 1
        )
        WHERE origin IS NOT NULL AND revision > 0
    """)
