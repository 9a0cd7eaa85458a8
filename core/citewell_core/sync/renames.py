"""Recognises new files as missing ones under another path. Each maps new paths to old ones."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import PurePath

from citewell_core.sync.scan import SeenFile
from citewell_knowledge.parsers import extension_of


def pair_by_content(missing: dict[str, str | None], new: dict[str, SeenFile]) -> dict[str, str]:
    """A new file with the content and type of a missing one is that file. `missing` has hashes."""
    by_content: dict[tuple[str | None, str], list[str]] = defaultdict(list)
    for origin, content_hash in missing.items():
        by_content[content_hash, extension_of(origin)].append(origin)
    types = {extension for _, extension in by_content}
    pairs = {}
    for origin, file in new.items():
        if extension_of(origin) not in types or not file.content_hash:
            continue
        if alike := by_content[file.content_hash, extension_of(origin)]:
            pairs[origin] = max(alike, key=lambda old: PurePath(old).name == file.path.name)
            alike.remove(pairs[origin])
    return pairs


def pair_by_name(missing: Collection[str], new: Collection[str]) -> dict[str, str]:
    """One that has a missing one's name may be that file, moved and edited."""
    by_name = {PurePath(origin).name.lower(): origin for origin in missing}
    return {
        origin: before for origin in new if (before := by_name.get(PurePath(origin).name.lower()))
    }


def pair_by_folder(
    missing: Collection[str], new: Collection[str], renamed_folders: dict[str, str]
) -> dict[str, str]:
    """One that has a missing one's place in a renamed folder is that file, even if edited."""
    return {
        origin: before
        for old, new_folder in renamed_folders.items()
        for before in missing
        if before.startswith(old) and (origin := new_folder + before.removeprefix(old)) in new
    }
