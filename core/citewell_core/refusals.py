"""Which failures a caller may be told about, and in what words. Every door asks here."""

import re
import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import ValidationError
from sqlalchemy import exc as database

from citewell_core.errors import CitewellError, Conflict, Invalid, Unavailable
from citewell_core.ingestion.failures import DiskFull, is_disk_full
from citewell_knowledge.errors import KnowledgeError, PassingFault, UnreadableDocument

REFUSAL_TYPES = (
    CitewellError,
    KnowledgeError,
    ValidationError,
    UnicodeEncodeError,
    OverflowError,
    database.IntegrityError,
    database.DataError,
    database.OperationalError,
    database.TimeoutError,
)


def as_refusal(error: BaseException) -> CitewellError | None:
    """The refusal that `error` stands for, or none if it is a fault to be logged."""
    match error:
        case CitewellError():
            return error
        case UnreadableDocument():
            return Invalid(str(error))
        case PassingFault() | KnowledgeError():
            return Unavailable(str(error))
        case ValidationError():
            return Invalid(describe_problems(error.errors()))
        case database.IntegrityError():
            return Conflict("This clashes with a change made at the same moment. Try again.")
        case database.DataError() | UnicodeEncodeError() | OverflowError():
            return Invalid("A value holds a character or number that cannot be stored.")
        case database.OperationalError() | sqlite3.Error() | OSError() if is_disk_full(error):
            return DiskFull()
        case database.OperationalError() | database.TimeoutError():
            return Unavailable("The database is not available. Try again shortly.")
    return None


def describe_problems(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's findings as a sentence, without the input, which may be a password."""

    def describe(problem: Mapping[str, Any]) -> str:
        if problem["loc"] == ("body",) and isinstance(problem.get("input"), bytes):
            return "Send the body as JSON, with the header Content-Type: application/json."
        if problem["type"] == "json_invalid" and len(problem["loc"]) == 2:
            return f"The body is not valid JSON, at character {problem['loc'][1]}."
        field = re.sub(r"^(body|query|path)\.", "", ".".join(map(str, problem["loc"])))
        message: str = problem["msg"].removeprefix("Value error, ")
        return f"{field}: {message}" if field else message

    return "; ".join(map(describe, problems))
