"""How long an issuer's word about a person lasts. It is asked only when they sign in."""

from datetime import timedelta

from citewell_core.database import now
from citewell_core.errors import NotSignedIn
from citewell_core.people.records import User

# Or someone whom the issuer has shut out could keep their access for ever with a token.
_MAX_DAYS_WITHOUT_ISSUER = 30


def has_lapsed(user: User) -> bool:
    unconfirmed = now() - (user.last_sign_in_at or user.created_at)
    return bool(user.issuer) and unconfirmed > timedelta(_MAX_DAYS_WITHOUT_ISSUER)


def require_recent_sign_in(user: User) -> None:
    """For the holder of a long-lived token."""
    if has_lapsed(user):
        raise NotSignedIn(
            f"Whoever made this token has not used single sign-on for {_MAX_DAYS_WITHOUT_ISSUER} "
            "days. It works again once they sign in to Citewell."
        )
