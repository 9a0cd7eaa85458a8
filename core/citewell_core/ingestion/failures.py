"""Why an ingestion stopped, in words for the person who started it."""

import errno

from sqlalchemy.exc import OperationalError

from citewell_core.errors import CitewellError
from citewell_knowledge.errors import KnowledgeError, PassingFault

DISK_FULL = "The server's disk is full. Free some space, then retry."
CANCELLED = "The ingestion was cancelled."


class Stopped(KnowledgeError):
    """The work is no longer wanted from this worker: cancelled, deleted or given to another."""


class IndexAway(PassingFault):
    """Every ingestion needs the index, so they wait for it instead of failing one by one."""


class StorageAway(PassingFault):
    """Ingestions wait for it, as they do for the index."""


class DiskFull(CitewellError):
    status = 507

    def __init__(self) -> None:
        super().__init__(DISK_FULL)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    # SQLite calls it an I/O error when there is no room for the index of its log.
    if getattr(getattr(error, "orig", error), "sqlite_errorname", "") == "SQLITE_IOERR_SHMSIZE":
        return True
    # SQLite and Tantivy give no error number, and DiskFull uses SQLite's words.
    return any(words in str(error) for words in ("disk is full", "No space left on device"))


def is_passing(error: BaseException) -> bool:
    return isinstance(error, PassingFault | OperationalError) and not is_disk_full(error)


def waits_in_queue(error: BaseException) -> bool:
    return isinstance(error, IndexAway | StorageAway | OperationalError) and is_passing(error)


def is_expected(error: BaseException) -> bool:
    return isinstance(error, KnowledgeError | CitewellError) or is_disk_full(error)


def reason_for(error: BaseException) -> str:
    if is_disk_full(error):
        return DISK_FULL
    if is_expected(error):
        return str(error)
    return f"An unexpected error ({type(error).__name__}) stopped it. The server's log has details."
