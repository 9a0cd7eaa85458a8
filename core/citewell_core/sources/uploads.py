"""Takes a file in, as a new source or as the next revision of one."""

import re
from typing import BinaryIO

from citewell_core.context import Context
from citewell_core.database import new_id
from citewell_core.errors import Invalid
from citewell_core.files import store_original
from citewell_core.ingestion.queue import enqueue
from citewell_core.ingestion.records import Revision
from citewell_core.projects.access import require_project
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.access import require_source
from citewell_core.sources.editing import apply_changes
from citewell_core.sources.records import Source, SourceType
from citewell_core.sources.restrictions import restrict_new_sources, restrict_source
from citewell_core.sources.schemas import ContentDetails, NewSource, SourceChanges
from citewell_knowledge.parsers import check_supported

_MAX_FILENAME_CHARACTERS = 255


def add_file(
    ctx: Context,
    project_id: str,
    content: BinaryIO,
    filename: str,
    details: NewSource,
    *,
    origin: str | None = None,
    bulk: bool = False,
) -> Revision:
    """Always creates a source, whatever others share its name."""
    require_project(ctx, project_id, ProjectRole.EDITOR)
    filename = accepted_filename(filename)
    source = Source(
        ref=new_id(),
        project_id=project_id,
        type=SourceType.FILE,
        name=filename,
        filename=filename,
        origin=origin,
    )
    original = store_original(ctx.installation, source.ref, content)
    create_source(ctx, source, details)
    return enqueue(ctx, source, original, filename, bulk=bulk)


def replace_file(
    ctx: Context,
    project_id: str,
    ref: str,
    content: BinaryIO,
    filename: str,
    details: ContentDetails,
    *,
    bulk: bool = False,
) -> Revision:
    """The present content stays searchable until the new one is, and for good if that fails."""
    source = require_source(ctx, project_id, ref, ProjectRole.EDITOR)
    if source.type != SourceType.FILE:
        raise Invalid("This source is a web page, so a file cannot replace it.")
    filename = accepted_filename(filename)
    original = store_original(ctx.installation, ref, content)
    apply_details(ctx, source, details)
    return enqueue(ctx, source, original, filename, bulk=bulk)


def create_source(ctx: Context, source: Source, details: NewSource) -> None:
    """Saves the source with its restriction, which so holds before anything is searchable."""
    source.folder = details.folder
    source.created_by = ctx.actor.id
    ctx.db.add(source)
    ctx.db.flush()
    restrict_new_sources(ctx, [source], details.readers)
    apply_details(ctx, source, details.model_copy(update={"readers": []}))


def apply_details(ctx: Context, source: Source, details: ContentDetails) -> None:
    changes = SourceChanges(
        name=details.name,
        description=details.description or None,
        is_global=details.is_global,
        tags=details.tags or None,
    )
    apply_changes(ctx, source, changes)
    if details.readers:
        restrict_source(ctx, source, details.readers)


def accepted_filename(given: str) -> str:
    """The last part of what the client sent, without control characters."""
    name = re.split(r"[/\\]", storable(given))[-1].strip()
    name = re.sub(r"[\x00-\x1f\x7f]", " ", name)
    check_supported(name)
    return name[-_MAX_FILENAME_CHARACTERS:]


def storable(name: str) -> str:
    """Percent-encodes the bytes of a file name that are not UTF-8, so two names stay two."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) & 0xFF:02X}", name)
