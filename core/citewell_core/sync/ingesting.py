"""`ingest` follows no renames, so it must not add a renamed restricted file as an open one."""

import os
from pathlib import Path

from sqlalchemy import select

from citewell_core.context import Context
from citewell_core.errors import Conflict
from citewell_core.sources.access import LISTED
from citewell_core.sources.inheriting import ProjectLimits
from citewell_core.sources.records import Source
from citewell_core.sync.folders import folder_of
from citewell_core.sync.renames import pair_by_content, pair_by_name
from citewell_core.sync.scan import SeenFile
from citewell_core.sync.successors import NEWEST_HASH


def refuse_moved_restricted(ctx: Context, project_id: str, files: dict[str, Path]) -> None:
    """Refuses all of `files`, given by origin, since its whole folder may have been renamed."""
    limits = ProjectLimits(ctx.db, project_id)
    if limits.is_empty:
        return
    from_disk = select(Source, NEWEST_HASH).where(Source.origin.is_not(None))
    rows = ctx.db.execute(from_disk.filter_by(project_id=project_id)).all()
    missing = {
        str(source.origin): content_hash
        for source, content_hash in rows
        if source.state in LISTED
        and limits.over(source)
        and not os.path.lexists(str(source.origin))
    }
    known = {source.origin for source, _ in rows}
    restricted = tuple(str(limit.folder) for limit in limits.on_folders)
    new = {
        origin: SeenFile(path, stamp="", age_seconds=0, inode="")
        for origin, path in files.items()
        if origin not in known and not folder_of(origin).startswith(restricted)
    }
    for origin, before in (pair_by_content(missing, new) or pair_by_name(missing, new)).items():
        raise Conflict(
            f"{origin} may be the restricted {before}, moved, so no file was added. Use "
            "`citewell sync`, which follows renames, or name its readers, or delete the old source."
        )
