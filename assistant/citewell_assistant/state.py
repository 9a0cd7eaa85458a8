"""What one connection keeps between turns. A client replays it after a reconnect."""

from collections.abc import Callable
from dataclasses import dataclass, field

from citewell_assistant.calls import Requester
from citewell_assistant.events import ManualChange
from citewell_assistant.tool import Tool
from citewell_core.conversations.schemas import ApprovalScope
from citewell_core.people.actor import Actor

_MAX_CHANGES = 20


@dataclass
class ChatState:
    requester: Requester
    """Holds the open conversation and the place."""
    check_credential: Callable[[], Actor | None] = lambda: None
    """Blocks, and raises `NotSignedIn` if the token has stopped working."""
    rate_limited: bool = True
    _changes: list[str] = field(default_factory=list)
    _approved_tools: set[str] = field(default_factory=set)
    _all_approved: bool = False

    def note_change(self, kind: str, change: ManualChange) -> None:
        note = f"{kind} {change.model_dump_json(exclude_none=True)}"
        self._changes = [*(each for each in self._changes if each != note), note][-_MAX_CHANGES:]

    def take_changes(self) -> list[str]:
        changes, self._changes = self._changes, []
        return changes

    def approve(self, tool_name: str, scope: ApprovalScope) -> None:
        self._all_approved |= scope is ApprovalScope.ALL_TASKS
        if scope is ApprovalScope.SESSION:
            self._approved_tools.add(tool_name)

    def has_approved(self, tool: Tool) -> bool:
        if tool.write is None or tool.write.changes_permissions:
            return False
        return self._all_approved or tool.name in self._approved_tools
