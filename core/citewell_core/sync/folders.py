"""Has a folder's restriction follow the folder when it is renamed or moved on disk.

The restriction stays on the old path too. It is only extended to a folder that held no other
source, so a file that is moved among open ones keeps its restriction without hiding them.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from citewell_core.sources.inheriting import Limit, ProjectLimits
from citewell_core.sources.records import Source
from citewell_core.sources.schemas import normalise_folder
from citewell_core.sync.records import Sync
from citewell_core.sync.scan import Scan


@dataclass
class FolderMoves:
    limits: list[Limit] = field(default_factory=list)  # To set, each on its new folder.
    renamed: dict[str, str] = field(default_factory=dict)  # Old folder to new, where it is certain.
    untraced: list[Limit] = field(default_factory=list)  # Of folders that have just gone.


def missing_folders(limits: ProjectLimits, sync: Sync, scan: Scan) -> list[str]:
    """The restricted folders below the synced one that are not on disk."""
    root, on_disk = normalise_folder(sync.folder), set(map(normalise_folder, scan.folders))
    below = {str(limit.folder) for limit in limits.on_folders} - on_disk - {root}
    return sorted(each for each in below if each.startswith(root) and scan.lacks(each))


def trace_folders(
    limits: ProjectLimits,
    sync: Sync,
    scan: Scan,
    placed: dict[str, Source],
    lost: Collection[Source],
    just_gone: set[str],
) -> FolderMoves:
    """`placed` has sources by where their files are now, and `lost` those whose files are gone."""
    root, moves = normalise_folder(sync.folder), FolderMoves()
    gone = set(missing_folders(limits, sync, scan))
    moved = {origin: source for origin, source in placed.items() if origin != source.origin}
    for limit in limits.on_folders:
        old = str(limit.folder)
        left = {
            origin: source
            for origin, source in moved.items()
            if source.folder.startswith(old) and not folder_of(origin).startswith(old)
        }
        has_just_gone = old in just_gone
        if not (left or has_just_gone):
            continue
        others = {
            origin
            for origin, source in placed.items()
            if all(each.folder != old for each in limits.over(source))
        }
        mixed = _folders_around(others, root)
        # A file that lay two folders below the old one points two folders above its new place.
        found = {
            _first(_down_to(folder_of(origin), root)[-_depth(source, old) - 1 :], mixed)
            for origin, source in left.items()
        }
        lost_here = sum(source.folder.startswith(old) for source in lost)
        is_whole = old in gone and len(left) >= lost_here
        is_certain = is_whole and len(found) == 1 and found.isdisjoint([None, root])
        if has_just_gone and not is_certain:
            moves.untraced.append(limit)
            # A source that has only just arrived may have been moved into the renamed folder.
            ruled_out = _folders_around(others - moved.keys(), root) | {root}
            found.update(_possible_places(scan, root, ruled_out, bool(left or lost_here)))
        for new in sorted(filter(None, found)):
            moves.limits.append(Limit(new, limit.readers, limit.unconfirmed or not is_certain))
            if is_certain:
                moves.renamed[old] = new
    return moves


def folder_of(origin: str) -> str:
    return normalise_folder(str(PurePath(origin).parent))


def _possible_places(
    scan: Scan, root: str, ruled_out: set[str], had_files: bool
) -> Iterator[str | None]:
    folders = map(folder_of, scan.files) if had_files else map(normalise_folder, scan.folders)
    return (_first(_down_to(folder, root), ruled_out) for folder in set(folders))


def _folders_around(origins: Iterable[str], root: str) -> set[str]:
    return {folder for origin in origins for folder in _down_to(folder_of(origin), root)}


def _down_to(folder: str, root: str) -> list[str]:
    """The root, the folder, and those between them, outermost first."""
    return [folder[: at + 1] for at in range(len(root) - 1, len(folder)) if folder[at] == "/"]


def _depth(source: Source, below: str) -> int:
    return source.folder.removeprefix(below).count("/")


def _first(folders: Iterable[str], unless_in: set[str]) -> str | None:
    return next((folder for folder in folders if folder not in unless_in), None)
