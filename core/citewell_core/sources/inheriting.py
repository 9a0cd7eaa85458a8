"""Carries restrictions along with a file or folder that moves, or that may have moved."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from citewell_core.sources.access import over_folder, over_source
from citewell_core.sources.catalogue import catalogue_changed
from citewell_core.sources.records import Reader, Restriction, Source


class Limit(NamedTuple):
    """What a restriction says, apart from what it is set on."""

    folder: str | None
    readers: frozenset[str]
    unconfirmed: bool = False

    @classmethod
    def of(cls, restriction: Restriction) -> "Limit":
        readers = frozenset(reader.principal for reader in restriction.readers)
        return cls(restriction.folder, readers, restriction.unconfirmed)


class ProjectLimits:
    """All of a project's restrictions, read once, for looking up many sources."""

    def __init__(self, db: Session, project_id: str) -> None:
        self._by_ref: dict[str | None, list[Limit]] = defaultdict(list)
        in_project = select(Restriction).filter_by(project_id=project_id)
        for restriction in db.scalars(in_project.options(selectinload(Restriction.readers))):
            self._by_ref[restriction.source_ref].append(Limit.of(restriction))
        self.is_empty = not self._by_ref
        self.on_folders = self._by_ref[None]

    def own(self, source: Source) -> list[Limit]:
        return self._by_ref.get(source.ref, [])

    def around(self, source: Source) -> list[Limit]:
        return [limit for limit in self.on_folders if source.folder.startswith(str(limit.folder))]

    def over(self, source: Source) -> list[Limit]:
        return self.own(source) + self.around(source)


def move_source(db: Session, source: Source, folder: str) -> None:
    """Moving a file never reveals it: it keeps the restrictions of the folders that it leaves."""
    around = select(Restriction).where(
        Restriction.project_id == source.project_id, over_folder(source.folder)
    )
    left = [*map(Limit.of, db.scalars(around.where(~over_folder(folder))))]
    source.folder = folder
    inherit(db, source, left)
    catalogue_changed(db, source.project_id)


def inherit(db: Session, heir: Source, limits: Iterable[Limit]) -> bool:
    """Adds the limits that hide `heir` from more people. Tells whether there were any."""
    present = [*map(Limit.of, db.scalars(select(Restriction).where(over_source(heir))))]
    before = len(present)
    for limit in sorted(limits, key=lambda limit: len(limit.readers)):
        if not _is_implied(limit, present):
            _add(db, heir.project_id, heir.ref, limit)
            present.append(limit)
    return len(present) > before


def extend_to_folder(db: Session, project_id: str, limit: Limit) -> bool:
    """Sets the limit on its folder, unless that hides nothing more. Tells whether it did."""
    around = select(Restriction).filter_by(project_id=project_id)
    present = db.scalars(around.where(over_folder(str(limit.folder))))
    if _is_implied(limit, map(Limit.of, present)):
        return False
    _add(db, project_id, None, limit)
    return True


def _is_implied(limit: Limit, present: Iterable[Limit]) -> bool:
    """An unconfirmed restriction may soon be lifted, so it cannot stand in for a confirmed one."""
    return any(
        other.readers <= limit.readers and (limit.unconfirmed or not other.unconfirmed)
        for other in present
    )


def _add(db: Session, project_id: str, ref: str | None, limit: Limit) -> None:
    db.add(
        Restriction(
            project_id=project_id,
            source_ref=ref,
            folder=limit.folder,
            unconfirmed=limit.unconfirmed,
            readers=[Reader(principal=principal) for principal in limit.readers],
        )
    )
    catalogue_changed(db, project_id)
