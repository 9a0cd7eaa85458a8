"""Keeps a file that was renamed and edited between two passes from escaping its restrictions.

Nothing proves that it is the same file: editors save to a new inode, and a deleted file's inode is
reused. So it does not take over the missing file's source, only what that source was hidden from.
"""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath

from citewell_core.sources.records import Source
from citewell_core.sync.scan import SeenFile
from citewell_knowledge.parsers import extension_of

_Trait = tuple[str, str | None]


class Departed:
    """The restricted sources whose files have just gone."""

    def __init__(self) -> None:
        self._by_trait: dict[_Trait, list[Source]] = defaultdict(list)

    def add(self, source: Source, inode: str | None, content_hash: str | None) -> None:
        origin = str(source.origin)
        for trait in (*_of_file(origin, inode, content_hash), *_of_path(origin)):
            self._by_trait[trait].append(source)

    def resembled_by(self, origin: str, file: SeenFile, *, is_new: bool) -> list[Source]:
        """A file that was there before counts only if a missing one was moved over it."""
        if not self._by_trait:
            return []
        traits = [*_of_file(origin, file.inode, file.content_hash)]
        traits += _of_path(origin) if is_new else []
        alike = {source.ref: source for trait in traits for source in self._by_trait.get(trait, [])}
        return list(alike.values())


def _of_file(origin: str, inode: str | None, content_hash: str | None) -> Iterable[_Trait]:
    traits = (f"inode {extension_of(origin)}", inode), ("content", content_hash)
    return [trait for trait in traits if trait[1]]


def _of_path(origin: str) -> Iterable[_Trait]:
    path = PurePath(origin)
    return ("name", path.name.lower()), (f"folder {extension_of(origin)}", str(path.parent))
