"""Keeps a restricted file from escaping its restrictions by being renamed and edited, or copied.

Nothing proves that two such files are one: editors save to a new inode, and a deleted file's inode
is reused. So a file never takes over the other's source, only its restrictions, unconfirmed.
"""

from collections import defaultdict
from collections.abc import Iterable
from datetime import timedelta
from functools import cached_property
from pathlib import PurePath

from sqlalchemy import select

from citewell_core.database import now
from citewell_core.ingestion.records import Revision
from citewell_core.installation import Installation
from citewell_core.sources.access import LISTED
from citewell_core.sources.inheriting import Limit, ProjectLimits
from citewell_core.sources.records import Source, SourceState
from citewell_core.sync.records import Sync, SyncedFile
from citewell_core.sync.scan import SeenFile
from citewell_knowledge.parsers import extension_of

_JUST_GONE = timedelta(minutes=10)  # A file may be trashed while its successor is being written.

NEWEST_HASH = (
    select(Revision.content_hash)
    .where(Revision.source_ref == Source.ref)
    .order_by(Revision.number.desc())
    .limit(1)
    .scalar_subquery()
)
"""A column for a query of `Source`."""


class Predecessors:
    """The restricted sources that a new or changed file may come from."""

    def __init__(self, installation: Installation, sync: Sync, limits: ProjectLimits) -> None:
        self._installation, self._project_id, self._limits = installation, sync.project_id, limits
        self._for_superusers = Limit(None, frozenset([f"user:{sync.user_id}"]))
        self._of_new: set[Limit] = set()
        self._of_new_by_name: dict[str, set[Limit]] = defaultdict(set)
        self._by_trait: dict[str, set[Limit]] = defaultdict(set)
        self._by_path: dict[str, set[Limit]] = defaultdict(set)

    def add_missing(self, source: Source, known: SyncedFile | None) -> None:
        """Any new file may be one that has just gone. Long afterwards, only its name counts."""
        origin, limits = str(source.origin), self._limits.over(source)
        self._of_new_by_name[_name(origin)].update(limits)
        is_news = known.stamp is not None if known else source.state in LISTED
        if is_news or (source.removed_at and now() - source.removed_at < _JUST_GONE):
            self._of_new.update(limits)
            for trait in _traits(origin, known.inode if known else None):
                self._by_trait[trait].update(limits)

    def add_erased(self, origin: str, *, is_gone: bool) -> None:
        """A file whose restricted source was erased. Nobody knows its readers any more."""
        (self._of_new if is_gone else self._by_path[origin]).add(self._for_superusers)

    def add_missing_folder(self, limit: Limit) -> None:
        self._of_new.add(limit)

    def originals_of(self, file: SeenFile) -> list[Source]:
        """The restricted sources that have this content, unless an open one has it too."""
        return self._by_content.get(file.content_hash, []) if self._by_content else []

    def limits_for(self, origin: str, file: SeenFile, *, is_new: bool) -> list[Limit]:
        """A file that was there before counts only if another may have been moved over it."""
        found = {limit for each in self.originals_of(file) for limit in self._limits.over(each)}
        found.update(*(self._by_trait[trait] for trait in _traits(origin, file.inode)))
        if is_new:
            found.update(self._of_new, self._of_new_by_name[_name(origin)], self._by_path[origin])
        return [limit._replace(unconfirmed=True) for limit in found]

    @cached_property
    def _by_content(self) -> dict[str | None, list[Source]]:
        """Read only by a pass that finds something new, and before that pass changes anything."""
        if self._limits.is_empty:
            return {}
        with self._installation.transaction() as db:
            in_project = select(Source, NEWEST_HASH).filter_by(project_id=self._project_id)
            rows = db.execute(in_project).all()
        restricted, shared = defaultdict(list), set()
        for source, content_hash in rows:
            if content_hash and self._limits.over(source):
                restricted[content_hash].append(source)
            elif source.state is SourceState.READY:
                shared.add(content_hash)
        return {key: sources for key, sources in restricted.items() if key not in shared}


def _name(origin: str) -> str:
    return PurePath(origin).name.lower()


def _traits(origin: str, inode: str | None) -> Iterable[str]:
    yield f"name {_name(origin)}"
    if inode:
        yield f"inode {inode} {extension_of(origin)}"
