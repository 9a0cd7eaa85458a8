"""Records who verified an e-mail address and a sign-in's role claims, and shortens masks."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    # Nothing says who entered the addresses that are there, so none counts as verified.
    op.add_column("users", sa.Column("email_verified_by", sa.String(length=40), nullable=True))
    op.add_column(
        "users", sa.Column("sign_in_roles", sa.JSON(), nullable=False, server_default="{}")
    )
    # "sk-abc***xyz" becomes "***xyz".
    for table, mask in (("providers", "key_mask"), ("integrations", "secret_mask")):
        op.execute(f"UPDATE {table} SET {mask} = substr({mask}, 7) WHERE length({mask}) > 6")
