"""One data folder as a process sees it: its settings, database and long-lived parts."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar, cast

from filelock import FileLock
from sqlalchemy.orm import Session, sessionmaker

from citewell_core import migrations
from citewell_core.database import connect
from citewell_core.ingestion.reserve import make_room
from citewell_core.settings import EnvironmentSettings, Settings

Part = TypeVar("Part")
Group = TypeVar("Group", bound=EnvironmentSettings)

_AFTER_COMMIT = "after_commit"


class Installation:
    """Made once at a process's entry point and passed in; there is no global one."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.engine = connect(settings)
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        self._groups: dict[type[EnvironmentSettings], EnvironmentSettings] = {}
        self._parts: dict[object, Any] = {}
        self._building: dict[object, threading.Lock] = defaultdict(threading.Lock)

    @classmethod
    def open(cls, settings: Settings | None = None) -> Self:
        """Creates the data folder on first use, and migrates it after an upgrade."""
        settings = settings or Settings()
        os.umask(0o077)  # Whatever this process and its children store is for the owner alone.
        settings.home.mkdir(parents=True, exist_ok=True)
        make_room(settings.home)  # SQLite needs some even to read.
        installation = cls(settings)
        with FileLock(settings.home / "open.lock"):
            if not migrations.is_current(installation.engine):
                installation._migrate()
        return installation

    def _migrate(self) -> None:
        from citewell_core.people.first_use import seed

        self.settings.home.chmod(0o700)
        with self.transaction() as db:
            migrations.upgrade(db.connection())
            seed(db)

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commits when the block ends, or rolls back if it raises."""
        with self._sessions() as db:
            yield db
            commit(db)

    def settings_of(self, group: type[Group]) -> Group:
        """A feature's own settings, read from the environment on first use."""
        if group not in self._groups:
            self._groups[group] = group()
        return cast(Group, self._groups[group])

    def shared(self, build: Callable[["Installation"], Part]) -> Part:
        """The one `build(self)` of this process, such as a model or a client, made on first use."""
        if build not in self._parts:
            with self._building[build]:
                if build not in self._parts:
                    self._parts[build] = build(self)
        return cast(Part, self._parts[build])

    def close(self) -> None:
        while self._parts:
            _, part = self._parts.popitem()
            if close := getattr(part, "close", None):
                close()
        self.engine.dispose()


def after_commit(db: Session, effect: Callable[[], object]) -> None:
    """Holds back an effect outside the database until the transaction has really committed."""
    db.info.setdefault(_AFTER_COMMIT, []).append(effect)


def commit(db: Session) -> None:
    """Commits, then runs the effects that waited for it."""
    effects = db.info.pop(_AFTER_COMMIT, [])
    db.commit()
    for effect in effects:
        effect()


def roll_back(db: Session) -> None:
    """Rolls back, and forgets the effects that waited for a commit."""
    db.info.pop(_AFTER_COMMIT, None)
    db.rollback()
