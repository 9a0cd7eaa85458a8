"""Collects what the modules of `tools/` and installed plug-ins declare."""

from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import TypeVar
from urllib.parse import urlencode

from citewell_assistant import tools
from citewell_assistant.events import Event, Location, Render
from citewell_assistant.extensions import PersonaSource, ToolSource, TurnHook
from citewell_assistant.sections import Section
from citewell_assistant.tool import Tool
from citewell_core.discovery import modules_of

ENTRY_POINT_GROUP = "citewell.tools"

Kind = TypeVar("Kind")


class Registry:
    def __init__(self, modules: Iterable[ModuleType]) -> None:
        # By identity, since one module may import what another declares.
        declared = {id(value): value for module in modules for value in vars(module).values()}

        def every(kind: type[Kind]) -> list[Kind]:
            return [value for value in declared.values() if isinstance(value, kind)]

        self.tools: dict[str, Tool] = {}
        for tool in every(Tool):
            if self.tools.setdefault(tool.name, tool) is not tool:
                raise TypeError(f"Two tools are named {tool.name}.")
        self.sections = every(Section)
        self.places = {name: at for each in self.sections for name, at in each.places.items()}
        self.changes = [name for section in self.sections for name in section.changes]
        self.tool_sources = every(ToolSource)
        self.persona_sources = every(PersonaSource)
        self.hooks = every(TurnHook)

    def section_at(self, location: Location) -> Section:
        return next(section for section in self.sections if location.place in section.places)

    def path_of(self, location: Location) -> str:
        path = self.places[location.place].path.format(ref=location.ref or "")
        query = {"project": location.project} | ({"page": location.page} if location.page else {})
        return f"{path}?{urlencode(query)}"

    def render(self, location: Location) -> Event:
        payload = Render(**dict(location), path=self.path_of(location))
        return Event(type=f"render.{location.place}", payload=payload.model_dump(mode="json"))


@cache
def registry() -> Registry:
    plug_ins = [point.load() for point in entry_points(group=ENTRY_POINT_GROUP)]
    return Registry([*modules_of(tools), *plug_ins])
