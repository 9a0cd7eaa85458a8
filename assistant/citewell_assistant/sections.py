"""A section is a part of the product: its places, its prompt and the tools offered there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from citewell_assistant.events import Location, Payload
from citewell_core.context import Context


class Place(NamedTuple):
    description: str
    """A few words for the model."""
    path: str
    """Its address in the web app. It may hold `{ref}`."""
    permission: str | None = None


@dataclass(frozen=True, eq=False)
class Section:
    name: str
    prompt: str
    places: Mapping[str, Place]
    """Each gets a `navigate.*` and a `render.*` event."""
    domains: tuple[str, ...] = ()
    """The tools of these domains are offered here, the most useful domain first."""
    changes: tuple[str, ...] = ()
    """The events by which a client reports what the user did by hand."""
    events: tuple[type[Payload], ...] = ()
    """Further server events that this section's tools send."""
    snapshot: Callable[[Context, Location], object] | None = None
    """Describes the open object, or refuses if it is hidden. It must hold no document text."""


def edits_of(*kinds: str) -> tuple[str, ...]:
    return tuple(f"{kind}.{verb}" for kind in kinds for verb in ("created", "updated", "deleted"))
