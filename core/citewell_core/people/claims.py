"""Reads an issuer's verified claims: who someone is, their groups, and whether they may enter."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell_core.errors import NotSignedIn
from citewell_core.people.issuer import Claims
from citewell_core.people.settings import OidcSettings

RoleClaims = dict[str, list[str]]
"""The values that the mapping reads, by the name of the claim that holds them."""


@dataclass(frozen=True, slots=True)
class Statement:
    """What the issuer says of one person, in one token or several."""

    settings: OidcSettings
    parts: Sequence[Claims]
    """The most trusted comes first."""

    def get(self, name: str) -> object:
        return next((part[name] for part in self.parts if part.get(name)), None)

    @property
    def email(self) -> tuple[object, bool | None]:
        """The address, and whether it is verified; None if the issuer does not say."""
        for part in self.parts:
            if part.get("email") and "email_verified" in part:
                return part["email"], part["email_verified"] in (True, "true")  # Cognito: a string.
        return self.get("email"), None

    @property
    def roles(self) -> RoleClaims:
        found: RoleClaims = {}
        for place in self._role_places:
            for part in self.parts:
                if place[0] in part:
                    values = [each for each in _values_at(part, place) if isinstance(each, str)]
                    found[place[0]] = sorted({*found.get(place[0], []), *values})
        return found

    @property
    def withholds_roles(self) -> bool:
        """Above 200 groups, Entra only names the claim that it left out."""
        left_out = self.get("_claim_names")
        names = {place[0] for place in self._role_places} - self.roles.keys()
        return isinstance(left_out, dict) and bool(names & left_out.keys())

    def require_admission(self) -> None:
        for name, allowed in self.settings.oidc_required_claims.items():
            if not any(value in allowed for value in self._values_of(name)):
                raise NotSignedIn(
                    f"This account may not use Citewell: its claim {name!r} is missing, or has "
                    "another value than the one required."
                )

    def _values_of(self, name: str) -> list[object]:
        if name == "email":
            address, verified = self.email
            return [address] if verified else []
        return [
            value
            for part in self.parts
            for place in _places_of(name)
            for value in _values_at(part, place)
        ]

    @property
    def _role_places(self) -> list[list[str]]:
        if name := self.settings.oidc_role_claim:
            return _places_of(name)
        own_roles = ["resource_access", self.settings.oidc_client_id, "roles"]
        return [["realm_access", "roles"], own_roles, ["roles"], ["groups"]]


def _places_of(name: str) -> list[list[str]]:
    return [[name], name.split(".")]  # A claim named by a URL has dots of its own.


def _values_at(found: object, place: list[str]) -> list[object]:
    for key in place:
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, list) else [found]
