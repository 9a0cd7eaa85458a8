"""Walks the department tree, in one query each way."""

from sqlalchemy import func, literal, select
from sqlalchemy.orm import Session

from citewell_core.people.records import Department


def lineage(db: Session, department_id: str | None) -> dict[str, bool]:
    """The department and those above it, each with whether it is enabled."""
    if department_id is None:
        return {}
    columns = select(Department.id, Department.parent_id, Department.enabled)
    line = columns.where(Department.id == department_id).cte(recursive=True)
    line = line.union(columns.join(line, line.c.parent_id == Department.id))
    return {row.id: row.enabled for row in db.execute(select(line))}


def subtree(db: Session, department_id: str) -> set[str]:
    """The department and all below it."""
    tree = select(Department.id).where(Department.id == department_id).cte(recursive=True)
    tree = tree.union(select(Department.id).join(tree, tree.c.id == Department.parent_id))
    return set(db.scalars(select(tree.c.id)))


def height(db: Session, department_id: str) -> int:
    """How many levels the department and those below it take up."""
    top = select(Department.id, literal(1).label("level")).where(Department.id == department_id)
    tree = top.cte(recursive=True)
    below = select(Department.id, tree.c.level + 1).join(tree, tree.c.id == Department.parent_id)
    levels: int = db.execute(select(func.max(tree.union_all(below).c.level))).scalar_one()
    return levels
