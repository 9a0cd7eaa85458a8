"""Shows and changes who may read a source or a folder."""

from collections.abc import Iterable

from pydantic import Field
from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from citewell_core.context import Context
from citewell_core.errors import Denied, Invalid
from citewell_core.people.principals import check_principals
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import Schema
from citewell_core.sources.access import over_folder, over_source, require_source, shuts_out
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Reader, Restriction, Source
from citewell_core.sources.schemas import Folder, Readers


class ReaderChoice(Schema):
    readers: Readers


class FolderReaders(ReaderChoice):
    folder: Folder


class FolderLimit(FolderReaders):
    inherited: bool = Field(
        description="It came with the file from elsewhere, so the source's readers replace it."
    )


class SourceAccess(Schema):
    """A person must be a reader of the source itself and of every folder listed."""

    readers: list[str]
    folders: list[FolderLimit]


def get_access(ctx: Context, project_id: str, ref: str) -> SourceAccess:
    return access_to(ctx.db, require_source(ctx, project_id, ref))


def set_access(ctx: Context, project_id: str, ref: str, choice: ReaderChoice) -> SourceAccess:
    source = require_source(ctx, project_id, ref, ProjectRole.EDITOR)
    restrict_source(ctx, source, choice.readers)
    return access_to(ctx.db, source)


def list_folder_readers(ctx: Context, project_id: str) -> list[FolderReaders]:
    """The restricted folders that the caller may look into."""
    require_project(ctx, project_id, ProjectRole.VIEWER)
    on_folders = select(Restriction).filter_by(project_id=project_id, source_ref=None)
    shut = tuple(str(r.folder) for r in ctx.db.scalars(on_folders.where(shuts_out(ctx.actor))))
    folders = map(_folder_readers, ctx.db.scalars(on_folders.order_by(Restriction.folder)))
    return [entry for entry in folders if not entry.folder.startswith(shut)]


def restrict_folder(ctx: Context, project_id: str, choice: FolderReaders) -> FolderReaders:
    """Holds for what is in the folder now and for whatever arrives there later."""
    require_folder(ctx, project_id, choice.folder)
    check_readers(ctx, choice.readers)
    ctx.db.execute(
        delete(Restriction).filter_by(project_id=project_id, source_ref=None, folder=choice.folder)
    )
    _add(ctx.db, Restriction(project_id=project_id, folder=choice.folder), choice.readers)
    return choice


def restrict_source(ctx: Context, source: Source, readers: list[str]) -> None:
    """Replaces the source's own restrictions. The caller has checked its right to edit."""
    check_readers(ctx, readers)
    ctx.db.execute(delete(Restriction).filter_by(source_ref=source.ref))
    _add(ctx.db, Restriction(project_id=source.project_id, source_ref=source.ref), readers)


def restrict_new_sources(ctx: Context, sources: Iterable[Source], readers: list[str]) -> None:
    """For sources that are not searchable yet. Nobody loses them, so they may be for others."""
    check_principals(ctx, readers)
    ctx.db.add_all(
        Restriction(
            project_id=source.project_id,
            source_ref=source.ref,
            readers=[Reader(principal=principal) for principal in set(readers)],
        )
        for source in sources
        if readers
    )


def require_folder(ctx: Context, project_id: str, folder: str) -> None:
    """Checks the right to change who may read the folder."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    around = Restriction.project_id == project_id, over_folder(folder)
    if ctx.db.scalar(select(exists().where(*around, shuts_out(ctx.actor)))):
        raise Denied("Only a reader of this folder can change who may read it.")


def check_readers(ctx: Context, readers: list[str]) -> None:
    """Whoever changes a restriction stays a reader, so that someone can always change it back."""
    check_principals(ctx, readers)
    if readers and not ctx.actor.is_superuser and ctx.actor.principals.isdisjoint(readers):
        raise Invalid(
            "You would lock yourself out, and could not undo it. "
            "Add yourself, or a role or department of yours, to the readers."
        )


def _add(db: Session, restriction: Restriction, readers: Iterable[str]) -> None:
    restriction.readers = [Reader(principal=principal) for principal in set(readers)]
    if restriction.readers:
        db.add(restriction)
    catalogue_changed(db, restriction.project_id)


def access_to(db: Session, source: Source) -> SourceAccess:
    found = db.scalars(select(Restriction).where(over_source(source)).order_by(Restriction.id))
    access = SourceAccess(readers=[], folders=[])
    for restriction in found:
        readers = _principals(restriction)
        if not (restriction.folder or access.readers):
            access.readers = readers
        else:  # A sync can give a file the own restrictions of several others.
            folder, inherited = restriction.folder or source.folder, bool(restriction.source_ref)
            access.folders.append(FolderLimit(folder=folder, readers=readers, inherited=inherited))
    return access


def _folder_readers(restriction: Restriction) -> FolderReaders:
    return FolderReaders(folder=str(restriction.folder), readers=_principals(restriction))


def _principals(restriction: Restriction) -> list[str]:
    return sorted(reader.principal for reader in restriction.readers)
