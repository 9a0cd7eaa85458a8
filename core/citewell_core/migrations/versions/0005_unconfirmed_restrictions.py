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
    # Either the sync refused the file, as it does one that is too large, or its ingestion failed.
    op.execute("""
        UPDATE sources SET problem =
            'Its file has changed but could not be read, so its earlier text is still searched. '
            || coalesce(
                (
                    SELECT max(synced_files.problem)
                    FROM syncs JOIN synced_files ON synced_files.sync_id = syncs.id
                    WHERE syncs.project_id = sources.project_id
                        AND synced_files.origin = sources.origin
                ),
                (
                    SELECT message FROM revisions
                    WHERE source_ref = sources.ref AND number > sources.revision
                        AND stage = 'Failed'
                    ORDER BY number DESC LIMIT 1
                )
            )
        WHERE origin IS NOT NULL AND revision > 0
    """)
