"""The version of what a project's searches may see."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from citewell_core.database import new_id, upsert
from citewell_core.projects.records import Project
from citewell_core.sources.records import CatalogueVersion


def catalogue_version(db: Session, project_id: str) -> str | None:
    return db.scalar(select(CatalogueVersion.version).filter_by(project_id=project_id))


def catalogue_changed(db: Session, project_id: str) -> None:
    """Call in the transaction that publishes, edits, restricts or removes a source."""
    if db.get(Project, project_id) is None:
        return
    version = {"version": new_id()}
    insert = upsert(db, CatalogueVersion).values(project_id=project_id, **version)
    db.execute(insert.on_conflict_do_update(index_elements=["project_id"], set_=version))
