"""Removes secrets from what is about to be logged."""

import re
from collections.abc import Mapping
from typing import Any

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"passw(or)?d|passphrase|secret|authorization|cookie|signature"
    r"|(token|credentials?|(api|access|private|encryption|^)[-_ ]?key)$"
    r"|^(questions?|must_?say)$",  # A test question may be drawn from a restricted source.
    re.IGNORECASE,
)
_SECRET_TEXT = re.compile(
    r"\b(cw[a-z]{0,3}_|sk-)[\w-]{16,}"  # Citewell's own tokens, and most providers' keys.
    r"|(?<=\bBearer )[\w.~+/=-]{16,}"
    r"|(?<=://)[^/\s@]+(?=@)"  # The user and password of an address.
)
_QUERY_FIELD = re.compile(r"(?<=[?&#])([\w-]+)=[^&#\s]+")


def redact(value: Any) -> Any:
    """A copy of JSON-like data without the fields named like secrets, or text that looks so."""
    if isinstance(value, Mapping):
        return {
            name: REDACTED if item and _SECRET_NAME.search(str(name)) else redact(item)
            for name, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [redact(item) for item in value]
    if isinstance(value, str):
        return _QUERY_FIELD.sub(_redact_field, _SECRET_TEXT.sub(REDACTED, value))
    return value


def _redact_field(field: re.Match[str]) -> str:
    is_secret = field[1] == "sig" or _SECRET_NAME.search(field[1])
    return f"{field[1]}={REDACTED}" if is_secret else field[0]
