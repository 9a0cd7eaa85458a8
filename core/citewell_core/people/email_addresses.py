"""Changes a user's e-mail address, and records who vouches for it.

Anyone can type any address, so only a verified one may identify a person.
"""

from pydantic import TypeAdapter, ValidationError

from citewell_core.errors import Denied
from citewell_core.people.actor import Actor
from citewell_core.people.records import EmailVerifier, User
from citewell_core.people.schemas import Email

_EMAIL: TypeAdapter[str | None] = TypeAdapter(Email)


def set_email(actor: Actor, user: User, email: str | None) -> None:
    """Only a superuser vouches: other staff could give anyone's address to an account of theirs."""
    if email == user.email:
        return
    if user.email_verified_by is EmailVerifier.ISSUER and not actor.is_superuser:
        raise Denied("This e-mail address comes from single sign-on. Change it there.")
    user.email = email
    user.email_verified_by = EmailVerifier.ADMINISTRATOR if email and actor.is_superuser else None


def set_verified(actor: Actor, user: User, verified: bool) -> None:
    if verified == bool(user.email_verified_by) or not user.email:
        return
    if not actor.is_superuser:
        raise Denied("Only a superuser can say whether an e-mail address is verified.")
    user.email_verified_by = EmailVerifier.ADMINISTRATOR if verified else None


def follow_issuer(user: User, claimed: object, verified: bool | None) -> None:
    """`verified` is None if the issuer does not say. What an administrator has set stays."""
    try:
        email = _EMAIL.validate_python(claimed)
    except ValidationError:
        return
    if not email or user.email_verified_by is EmailVerifier.ADMINISTRATOR:
        return
    if verified:
        user.email, user.email_verified_by = email, EmailVerifier.ISSUER
    elif user.email_verified_by and (verified is False or email != user.email):
        user.email, user.email_verified_by = email, None
