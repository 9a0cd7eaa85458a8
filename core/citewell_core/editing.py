"""What the services that edit records have in common."""

from typing import Any, ClassVar

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select
from sqlalchemy.orm import Session

from citewell_core.database import Record
from citewell_core.errors import Conflict
from citewell_core.schema import Schema


class Changes(Schema):
    """A partial update. A field left out stays as it is; so does a null one, unless clearable."""

    clearable: ClassVar[tuple[str, ...]] = ()

    def given(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in self
            if value is not None or (name in self.clearable and name in self.model_fields_set)
        }


def assign(record: Record, values: dict[str, Any]) -> None:
    for name, value in values.items():
        setattr(record, name, value)


def require_free_name(
    db: Session, what: str, column: SQLColumnExpression[str], name: str, *among: ColumnElement[bool]
) -> None:
    """Names that differ only in letter case count as the same."""
    if db.scalar(select(column).where(func.lower(column) == name.lower(), *among).limit(1)):
        raise Conflict(f"There is already {what} named {name!r}.")
