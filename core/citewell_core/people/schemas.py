"""Fields and views that several of the people services share."""

from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from citewell_core.people.records import EmailVerifier, User
from citewell_core.schema import MAX_PAGE_SIZE, Name, Schema

MAX_USERNAME_LENGTH = 100
MIN_PASSWORD_LENGTH = 8


def _check_username(name: str) -> str:
    if not all(character.isalnum() or character in "._@+-" for character in name):
        raise ValueError("use only letters, digits and . _ @ + -")
    return name


Username = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, to_lower=True, min_length=1, max_length=MAX_USERNAME_LENGTH
    ),
    AfterValidator(_check_username),
]
Password = Annotated[str, StringConstraints(min_length=MIN_PASSWORD_LENGTH, max_length=1024)]
PresentedSecret = Annotated[str, StringConstraints(max_length=1024)]
_Address = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=255, pattern=r"^[^@\s]+@[^@\s]+$")
]
Email = Annotated[_Address | None, BeforeValidator(lambda value: value or None)]
Ids = Annotated[
    list[Name], Field(max_length=MAX_PAGE_SIZE), AfterValidator(lambda ids: sorted(set(ids)))
]


class Client(Schema):
    """Where a request came from."""

    address: str
    user_agent: str


class UserView(Schema):
    id: str
    username: str
    display_name: str
    email: str | None
    email_verified_by: EmailVerifier | None
    enabled: bool
    is_staff: bool
    is_superuser: bool
    department_id: str | None
    role_ids: list[str]
    has_password: bool
    issuer: str | None
    last_sign_in_at: datetime | None
    created_at: datetime


def user_view(user: User) -> UserView:
    computed = {
        "role_ids": sorted(held.role_id for held in user.roles),
        "has_password": user.password_hash is not None,
    }
    stored = {name: getattr(user, name) for name in UserView.model_fields.keys() - computed.keys()}
    return UserView.model_validate(stored | computed)
