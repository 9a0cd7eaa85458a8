"""Failures, split by whether trying again can help."""

CORRUPT_OR_LOCKED = (
    "The document could not be parsed. Please make sure the file is not corrupted or "
    "password-protected and try again."
)


class KnowledgeError(Exception):
    """A failure whose message is written for the person who supplied the input."""


class UnreadableDocument(KnowledgeError):
    """The file is empty, corrupt, locked, unsupported or past a limit."""


class PassingFault(KnowledgeError):
    """A service that the work needs is away or busy, so the same call may succeed later."""


def how_to_install(extra: str) -> str:
    """Citewell is in no package index, so its name alone would fetch nothing, or another's code."""
    return f"In Citewell's checkout, run: pip install -c constraints.txt '.[{extra}]'"
