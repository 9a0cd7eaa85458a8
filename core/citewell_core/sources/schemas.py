"""What callers say about a source, and what they are told."""

import re
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

from citewell_core.schema import Name, PagingOnRequest, Schema, ShortText
from citewell_core.sources.records import SourceState, SourceType

MAX_TOP_K = 100
MAX_TAGS = 50


def normalise_folder(path: str) -> str:
    """ "a\\b", "/a/b" and "a//b/" are one folder: "/a/b/"."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")]
    return "".join(f"/{part}" for part in parts) + "/"


Folder = Annotated[ShortText, AfterValidator(normalise_folder)]
Tag = Annotated[Name, AfterValidator(str.lower)]
Tags = Annotated[
    list[Tag], Field(max_length=MAX_TAGS), AfterValidator(lambda tags: sorted(set(tags)))
]
TopK = Annotated[int, Field(ge=1, le=MAX_TOP_K)]
Language = Annotated[str, StringConstraints(pattern=r"^([A-Za-z]{2,3}([-_]\w{2,8})*)?$")]
Readers = Annotated[
    list[Name],
    Field(
        max_length=1000,
        description='Who may read: "user:ID", "role:ID" or "department:ID". Empty is everyone.',
    ),
]


class ContentDetails(Schema):
    """What may come with new content. A blank or missing field changes nothing."""

    name: Name | None = None
    description: ShortText | None = None
    is_global: bool | None = None
    tags: Tags = []
    readers: Readers = []


class NewSource(ContentDetails):
    folder: Folder = "/"


class SourceChanges(Schema):
    """A missing field stays as it is."""

    name: Name | None = None
    description: ShortText | None = None
    language: Language | None = None
    is_global: bool | None = None
    top_k: TopK | None = None
    similarity: float | None = Field(default=None, ge=0, le=1)
    tags: Tags | None = None


class SourceView(Schema):
    ref: str
    name: str
    description: str
    type: SourceType
    top_k: int
    similarity: float
    language: str
    is_global: bool
    state: SourceState
    folder: str
    tags: list[str]
    filename: str | None
    url: str | None
    live: bool
    problem: str | None = Field(description="Why a page or synced file is not up to date.")
    restricted: bool
    has_page_images: bool
    revision: int
    page_count: int | None
    chunk_count: int
    created_at: datetime
    updated_at: datetime


class SourceQuery(PagingOnRequest):
    q: ShortText = Field(default="", description="Words in the name, folder or description.")
    match_generated: bool = Field(
        default=True, description="Whether `q` also matches descriptions that nobody wrote."
    )
    type: SourceType | None = None
    tag: Tag | None = None
    with_problem: bool = False
    folder: Folder | None = None
