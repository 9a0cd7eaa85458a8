"""The table that tells this installation from another on the same services."""

from sqlalchemy.orm import Mapped

from citewell_core.database import Id, Record


class Identity(Record):
    """One row, made on first use. Data of schema 0001 has none, and neither have its indexes."""

    __tablename__ = "identity"

    id: Mapped[Id]
