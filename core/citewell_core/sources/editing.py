"""Edits and deletes sources. No edit processes a document again."""

from collections.abc import Collection
from functools import partial

from pydantic import Field

from citewell_core.context import Context
from citewell_core.database import now
from citewell_core.errors import Invalid
from citewell_core.ingestion.indexing import relabel
from citewell_core.ingestion.queue import lock_source, source_removed
from citewell_core.installation import after_commit
from citewell_core.projects.records import ProjectRole
from citewell_core.schema import MAX_PAGE_SIZE, Name, Schema
from citewell_core.sources.access import LISTED, require_source
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.derived import leave_tombstones
from citewell_core.sources.listing import view_source
from citewell_core.sources.records import Source, SourceState
from citewell_core.sources.restrictions import restrict_source
from citewell_core.sources.schemas import MAX_TAGS, Readers, SourceChanges, SourceView, Tags

_INDEXED_LABELS = {"name", "description", "language"}


class Selection(Schema):
    refs: list[Name] = Field(min_length=1, max_length=MAX_PAGE_SIZE)


class BulkChanges(Selection):
    changes: SourceChanges = SourceChanges()
    add_tags: Tags = []
    remove_tags: Tags = []
    readers: Readers | None = None


def update_source(ctx: Context, project_id: str, ref: str, changes: SourceChanges) -> SourceView:
    source = require_source(ctx, project_id, ref, ProjectRole.EDITOR)
    apply_changes(ctx, source, changes)
    return view_source(ctx.db, source)


def update_sources(ctx: Context, project_id: str, bulk: BulkChanges) -> None:
    for source in selected(ctx, project_id, bulk):
        apply_changes(ctx, source, bulk.changes)
        if bulk.add_tags or bulk.remove_tags:
            _retag(ctx, source, bulk)
        if bulk.readers is not None:
            restrict_source(ctx, source, bulk.readers)


def delete_source(ctx: Context, project_id: str, ref: str, permanently: bool = False) -> None:
    delete_sources(ctx, project_id, Selection(refs=[ref]), permanently)


def delete_sources(
    ctx: Context, project_id: str, selection: Selection, permanently: bool = False
) -> None:
    """Moves them to the trash. `permanently` erases them, even from the trash or the history."""
    if permanently:
        erase_sources(ctx, project_id, selection, tuple(SourceState))
        return
    for source in selected(ctx, project_id, selection):
        trash_source(ctx, source)


def trash_source(ctx: Context, source: Source) -> None:
    """The caller has checked its right to edit."""
    if lock_source(ctx.db, source.ref) in LISTED:
        source.state, source.removed_at = SourceState.TRASHED, now()
        source_removed(ctx, source.ref)
        catalogue_changed(ctx.db, source.project_id)


def erase_sources(
    ctx: Context, project_id: str, selection: Selection, states: Collection[SourceState]
) -> None:
    """They are gone from every search at once; the sweep then removes their data."""
    for source in selected(ctx, project_id, selection, states):
        source.state = SourceState.DELETED
        source.origin = None
        source.removed_at = now()
        source_removed(ctx, source.ref)
    leave_tombstones(ctx.db, Source.ref.in_(selection.refs))
    catalogue_changed(ctx.db, project_id)


def apply_changes(ctx: Context, source: Source, changes: SourceChanges) -> None:
    """The caller has checked its right to edit."""
    # A form sends every field back, and that does not make a generated description the user's.
    changed = {
        field: value
        for field, value in changes.model_dump(by_alias=False, exclude_none=True).items()
        if value != getattr(source, field)
    }
    if not changed:
        return
    for field, value in changed.items():
        setattr(source, field, value)
    if "description" in changed:
        source.description_by_user = bool(source.description)
    if "language" in changed:
        source.language_by_user = bool(source.language)
    catalogue_changed(ctx.db, source.project_id)
    if changed.keys() & _INDEXED_LABELS and source.state == SourceState.READY:
        after_commit(ctx.db, partial(relabel, ctx.installation, source.ref))


def _retag(ctx: Context, source: Source, bulk: BulkChanges) -> None:
    tags = {*source.tags, *bulk.add_tags} - {*bulk.remove_tags}
    if len(tags) > MAX_TAGS:
        raise Invalid(f"The source {source.name!r} would have more than {MAX_TAGS} tags.")
    apply_changes(ctx, source, SourceChanges(tags=list(tags)))


def selected(
    ctx: Context, project_id: str, selection: Selection, states: Collection[SourceState] = LISTED
) -> list[Source]:
    refs = dict.fromkeys(selection.refs)
    return [require_source(ctx, project_id, ref, ProjectRole.EDITOR, states) for ref in refs]
