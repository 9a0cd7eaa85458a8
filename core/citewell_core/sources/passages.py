"""A chunk as callers see it: its text, and everything needed to cite it."""

from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import Field

from citewell_core.ingestion.records import Revision
from citewell_core.schema import Schema
from citewell_core.sources.records import Source
from citewell_knowledge.document import Chunk
from citewell_knowledge.metadata import chunk_metadata

_Value = TypeVar("_Value")
_IfAny = Annotated[_Value | None, Field(exclude_if=lambda value: value is None)]


class PageBox(Schema):
    """In fractions of the page's size, from its top left corner."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class PassageMetadata(Schema):
    knowledge_ref: str
    project_ref: str
    name: str
    revision: int = Field(description="0 for a live page, which has none.")
    position: int = Field(description="The chunk's place in its source, from 0.")
    section: str
    folder: str
    updated_at: datetime = Field(description="When Citewell last published the source's content.")
    filename: _IfAny[str] = None
    url: _IfAny[str] = None
    page: _IfAny[int] = None
    boxes: _IfAny[list[PageBox]] = None
    sheet: _IfAny[str] = None
    rows: _IfAny[list[int]] = None


class Passage(Schema):
    text: str
    metadata: PassageMetadata


class SearchHit(Passage):
    score: float
    confidence: float = Field(description="That this passage answers the query, from 0 to 1.")


class UnreadSource(Schema):
    """A live page that a search had to go without."""

    ref: str
    name: str
    reason: str


def describe_chunk(
    source: Source, revision: Revision | None, position: int, chunk: Chunk
) -> PassageMetadata:
    return PassageMetadata.model_validate(
        {
            "knowledge_ref": source.ref,
            "project_ref": source.project_id,
            "name": source.name,
            "revision": revision.number if revision else 0,
            "position": position,
            "folder": source.folder,
            "updated_at": source.updated_at,
            "url": revision.url if revision else source.url,
            "filename": revision.filename if revision and not revision.url else None,
            **chunk_metadata(chunk),
        }
    )
