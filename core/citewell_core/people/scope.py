"""Applies the caller's data scope to rows that belong to a user."""

from sqlalchemy import ColumnElement, SQLColumnExpression, select, true
from sqlalchemy.orm import aliased

from citewell_core.people.actor import Actor
from citewell_core.people.records import User


def within_scope(actor: Actor, user_id: SQLColumnExpression[str | None]) -> ColumnElement[bool]:
    """A condition for any query: `select(Entry).where(within_scope(actor, Entry.user_id))`."""
    if actor.scope is None:
        return true()
    colleague = aliased(User)
    reached = select(colleague.id).where(colleague.department_id.in_(actor.scope))
    return (user_id == actor.id) | user_id.in_(reached)
