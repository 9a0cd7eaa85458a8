"""Sources that come from this machine's disk, each known again by its full path."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import Invalid
from citewell_core.ingestion.queue import latest_revision
from citewell_core.ingestion.records import Revision
from citewell_core.ingestion.rereading import deserves_rereading
from citewell_core.projects.records import ProjectRole
from citewell_core.sources.access import require_source
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Source, SourceState
from citewell_core.sources.schemas import NewSource
from citewell_core.sources.uploads import add_file, apply_details, replace_file, storable
from citewell_knowledge.parsers import SUPPORTED_EXTENSIONS, extension_of

# Hidden files, and the lock files that Office leaves beside an open document.
_SYSTEM_PREFIXES = (".", "~$")
_SYSTEM_NAMES = {"__macosx", "$recycle.bin", "@eadir", "thumbs.db", "desktop.ini"}


@dataclass
class FolderContents:
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)  # With the reason for each.
    unreadable: dict[Path, str] = field(default_factory=dict)  # With the reason.


def files_in(folder: Path) -> FolderContents:
    """The documents in a folder and below it. Links to other folders are not followed."""
    contents = FolderContents()

    def note_unreadable(error: OSError) -> None:
        contents.unreadable[Path(error.filename)] = error.strerror or "cannot be read"

    for parent, folders, files in os.walk(folder, onerror=note_unreadable):
        for path in (Path(parent, name) for name in sorted(folders + files)):
            try:
                reason = _reason_to_skip(path)
            except OSError as error:  # Its folder may be listed, but not entered.
                note_unreadable(error)
                continue
            if reason:
                contents.skipped[path] = reason
            elif path.is_dir():
                contents.folders.append(path)
            else:
                contents.files.append(path)
        folders[:] = sorted(name for name in folders if Path(parent, name) not in contents.skipped)
    return contents


def origin_of(path: Path) -> str:
    return storable(str(path.parent.resolve() / path.name))


def ingest_path(
    ctx: Context, project_id: str, path: Path, readers: list[str] | None = None
) -> Revision | None:
    """The revision to wait for, or none if this content is already searchable."""
    origin = origin_of(path)
    details = NewSource(folder=str(Path(origin).parent), readers=readers or [])
    ref = ctx.db.scalar(select(Source.ref).filter_by(project_id=project_id, origin=origin))
    try:
        content = path.open("rb")
    except OSError as error:
        raise Invalid(f"The file cannot be read: {error.strerror}.") from error
    with content:
        if ref is None:
            return add_file(ctx, project_id, content, path.name, details, origin=origin, bulk=True)
        source = require_source(ctx, project_id, ref, ProjectRole.EDITOR, tuple(SourceState))
        content_hash = hashlib.file_digest(content, "sha256").hexdigest()
        latest = latest_revision(ctx.db, ref)
        bring_back(ctx, source)
        if latest and latest.content_hash == content_hash:
            is_searchable = latest.number == source.revision
            is_done = is_searchable and not deserves_rereading(ctx.installation, latest)
            if is_done or latest.finished_at is None:
                apply_details(ctx, source, details)
                source.problem = None
                return None if is_done else latest
        content.seek(0)
        return replace_file(ctx, project_id, ref, content, path.name, details, bulk=True)


def bring_back(ctx: Context, source: Source) -> None:
    """Lists a failed or trashed source again, with the settings and restrictions that it had."""
    if source.state in (SourceState.FAILED, SourceState.TRASHED):
        has_content = source.active_build_id or source.live
        source.state = SourceState.READY if has_content else SourceState.PENDING
        source.removed_at = None
        catalogue_changed(ctx.db, source.project_id)


def _reason_to_skip(path: Path) -> str | None:
    if path.name.startswith(_SYSTEM_PREFIXES) or path.name.lower() in _SYSTEM_NAMES:
        return "hidden, lock or system file"
    if path.is_dir():
        return "link to a folder" if path.is_symlink() else None
    if not path.is_file():
        return "not a regular file"
    return None if extension_of(path.name) in SUPPORTED_EXTENSIONS else "unsupported type"
