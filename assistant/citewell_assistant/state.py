"""What one connection keeps between turns. A client replays it after a reconnect."""

from collections.abc import Callable
from dataclasses import dataclass, field

from citewell_assistant.calls import Requester
from citewell_assistant.events import ManualChange, StandingApprovals
from citewell_assistant.tool import Tool
from citewell_core.conversations.schemas import ApprovalScope, ConfirmationCard
from citewell_core.people.actor import Actor

_MAX_CHANGES = 20


@dataclass
class ChatState:
    requester: Requester
    """Holds the open conversation and the place."""
    check_credential: Callable[[], Actor | None] = lambda: None
    """Blocks, and raises `NotSignedIn` if the token has stopped working."""
    rate_limited: bool = True
    approvals: dict[str, StandingApprovals] = field(default_factory=dict)
    """By conversation."""
    _changes: list[str] = field(default_factory=list)

    def note_change(self, kind: str, change: ManualChange) -> None:
        note = f"{kind} {change.model_dump_json(exclude_none=True)}"
        self._changes = [*(each for each in self._changes if each != note), note][-_MAX_CHANGES:]

    def take_changes(self) -> list[str]:
        changes, self._changes = self._changes, []
        return changes

    def approve(self, card: ConfirmationCard, scope: ApprovalScope) -> StandingApprovals | None:
        """Returns all that stands in the card's conversation, if this added to it."""
        if scope is ApprovalScope.ONCE or card.conversation_id is None:
            return None
        standing = self.approvals.setdefault(
            card.conversation_id, StandingApprovals(conversation_id=card.conversation_id)
        )
        if scope is ApprovalScope.ALL_TASKS:
            standing.all_tasks = True
        else:
            standing.tools[card.tool] = card.title
        return standing

    def has_approved(self, conversation_id: str, tool: Tool) -> bool:
        standing = self.approvals.get(conversation_id)
        if not (standing and tool.write and tool.write.can_stand):
            return False
        return standing.all_tasks or tool.name in standing.tools
