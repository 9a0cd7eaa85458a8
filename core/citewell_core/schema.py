"""The shapes that services accept and return, which every door shares."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Generic, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
)
from pydantic.alias_generators import to_camel
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

_NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot store the NUL character.

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255, pattern=_NO_NUL)
]
ShortText = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4000, pattern=_NO_NUL)
]
LongText = Annotated[str, StringConstraints(max_length=200_000, pattern=_NO_NUL)]
# As a plain array, since client generators disagree about tuples.
TextSpan = Annotated[
    tuple[int, int],
    WithJsonSchema({"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}),
]


def _not_a_date_in_digits(given: object) -> object:
    """Pydantic would read 2026 or 20260131 as seconds since 1970."""
    if str(given).isdigit() and len(str(given)) in (4, 6, 8):
        raise ValueError("Write the date as YYYY-MM-DD.")
    return given


Moment = Annotated[
    datetime,
    AfterValidator(lambda moment: moment if moment.tzinfo else moment.replace(tzinfo=UTC)),
    Field(gt=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC)),
    BeforeValidator(_not_a_date_in_digits),
]

MAX_PAGE_SIZE = 1000
MAX_OFFSET = 2**31 - 1

Item = TypeVar("Item")
Record = TypeVar("Record")


class Schema(BaseModel):
    """snake_case in Python, camelCase in JSON."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        from_attributes=True,
        json_schema_serialization_defaults_required=True,
    )


class Paging(Schema):
    """Subclass it to add a list's filters."""

    offset: int = Field(default=0, ge=0, le=MAX_OFFSET)
    limit: int = Field(default=50, ge=1, le=MAX_PAGE_SIZE)


class PagingOnRequest(Schema):
    """For lists that come whole unless a limit is given."""

    offset: int = Field(default=0, ge=0, le=MAX_OFFSET)
    limit: int | None = Field(default=None, ge=1, le=MAX_PAGE_SIZE)


class Page(Schema, Generic[Item]):
    items: list[Item]
    total: int


def paginate(
    db: Session,
    query: Select[Record],
    paging: Paging | PagingOnRequest,
    view: Callable[[Record], Item],
) -> Page[Item]:
    items = [view(record) for record in db.scalars(query.offset(paging.offset).limit(paging.limit))]
    is_full, is_past_the_end = len(items) == paging.limit, paging.offset and not items
    if not (is_full or is_past_the_end):  # The last page gives the total without a count.
        return Page(items=items, total=paging.offset + len(items))
    total = db.execute(select(func.count()).select_from(query.order_by(None).subquery()))
    return Page(items=items, total=total.scalar_one())
