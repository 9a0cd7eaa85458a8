"""Describes a change field by field."""

import hashlib
from typing import Any

from pydantic_core import to_json, to_jsonable_python

from citewell_assistant.calls import Change
from citewell_core.conversations.schemas import FieldChange, Preview

# These differ between a rehearsal and the real write.
_GENERATED = {"id", "ref", "createdAt", "updatedAt"}
_EMPTY: tuple[object, ...] = (None, "", [], {})


def describe(title: str, change: Change) -> Preview:
    before, after = _fields(change.before), _fields(change.after)
    changes = [
        FieldChange(field=name, before=before.get(name), after=after.get(name))
        for name in before | after
        if name not in _GENERATED
        and before.get(name) != after.get(name)
        and not (before.get(name) in _EMPTY and after.get(name) in _EMPTY)
    ]
    return Preview(summary=f"{title}: {change.subject}", changes=changes)


def fingerprint(change: Change) -> str:
    """Differs if the object has changed in any way, or if the write would now do otherwise."""
    state = [_fields(change.before), describe("", change)]
    return hashlib.sha256(to_json(state)).hexdigest()


def _fields(view: object) -> dict[str, Any]:
    return dict(to_jsonable_python(view) or {})
