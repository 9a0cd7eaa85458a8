"""What a pass over a folder did, and the part of it that is saved with the sync."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from pathlib import PurePath

from citewell_core.database import now
from citewell_core.editing import assign
from citewell_core.installation import Installation
from citewell_core.sources.records import Source
from citewell_core.sync.erased import without_erased
from citewell_core.sync.records import Sync
from citewell_core.sync.scan import Scan

_LISTED_SKIPS = 200
_HEARTBEAT = timedelta(minutes=1)


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)  # Added, changed, renamed, removed.
    unchanged: int = 0
    queued: dict[str, str] = field(default_factory=dict)  # Revision id to path.
    skipped: dict[str, str] = field(default_factory=dict)  # Path to reason.
    failed: dict[str, str] = field(default_factory=dict)
    held: list[Source] = field(default_factory=list)
    followed: dict[str, str] = field(default_factory=dict)  # Restricted folders, old to new.
    hidden: list[str] = field(default_factory=list)  # Files and folders, as a precaution.


def record_pass(
    installation: Installation, sync: Sync, scan: Scan, report: Report, missing_folders: set[str]
) -> None:
    left_out = {**report.failed, **report.skipped}
    with installation.transaction() as db:
        paths = without_erased(db, sync.id, islice(left_out, _LISTED_SKIPS))
    listed = [
        {"path": str(PurePath(path).relative_to(sync.folder)), "reason": left_out[path]}
        for path in paths
    ]
    outcome: dict[str, object] = {
        "problem": None,
        "file_count": len(scan.files.keys() - left_out.keys()),
        "skipped_count": len(left_out),
        "skipped": listed,
        "held_refs": sorted(source.ref for source in report.held),
        "missing_folders": sorted(missing_folders),
    }
    _record(installation, sync.id, outcome)


def record_problem(installation: Installation, sync: Sync, problem: str) -> None:
    _record(installation, sync.id, {"problem": problem, "held_refs": []})


def _record(installation: Installation, sync_id: str, outcome: dict[str, object]) -> None:
    """Passes come every few seconds, so one that has no news is only noted now and then."""
    with installation.transaction() as db:
        if sync := db.get(Sync, sync_id):
            assign(sync, outcome)
            if db.is_modified(sync) or not sync.checked_at or now() - sync.checked_at > _HEARTBEAT:
                sync.checked_at = now()
