"""Looks at a folder without reading its files."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath

from citewell_core.errors import Invalid
from citewell_core.sources.paths import files_in
from citewell_core.sources.uploads import storable


@dataclass
class SeenFile:
    path: Path
    stamp: str
    age_seconds: float
    inode: str

    @cached_property
    def content_hash(self) -> str | None:
        try:
            with self.path.open("rb") as content:
                return hashlib.file_digest(content, "sha256").hexdigest()
        except OSError:
            return None  # Queueing it gives the reason.


@dataclass
class Scan:
    """Everything goes by its origin, which is its full path."""

    files: dict[str, SeenFile] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)  # With the reason for each.
    unreadable: dict[str, str] = field(default_factory=dict)

    def lacks(self, origin: str) -> bool:
        """Only what was looked for and is not there: never what lies where the scan did not go."""
        if origin in self.files:
            return False
        places = map(str, (origin, *PurePath(origin).parents))
        return not any(place in self.skipped or place in self.unreadable for place in places)


def scan_folder(root: Path) -> Scan:
    contents = files_in(root)
    if reason := contents.unreadable.get(root):
        raise Invalid(f"The folder {root} cannot be read: {reason}. Nothing was removed.")
    scan = Scan(
        folders=[storable(str(path)) for path in contents.folders],
        skipped={storable(str(path)): why for path, why in contents.skipped.items()},
        unreadable={storable(str(path)): why for path, why in contents.unreadable.items()},
    )
    for path in contents.files:
        origin = storable(str(path))
        try:
            # Whoever may write to a shared folder must not get at the server's other files.
            if path.is_symlink() and not path.resolve().is_relative_to(root):
                scan.skipped[origin] = "link that leaves the folder"
                continue
            status = path.stat()
        except OSError as error:
            scan.unreadable[origin] = error.strerror or "cannot be read"
            continue
        stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        age = abs(time.time() - status.st_ctime)
        scan.files[origin] = SeenFile(path, stamp, age, str(status.st_ino))
    return scan
