"""Puts one question to an agent, for callers that want the whole answer and no events."""

from dataclasses import dataclass, field

from citewell_assistant.calls import Requester
from citewell_assistant.events import (
    ChatError,
    Event,
    LoadingStart,
    StreamText,
    UserMessage,
)
from citewell_assistant.state import ChatState
from citewell_assistant.turn import stream_turn
from citewell_core.agents.turns import TEST_CHANNEL
from citewell_core.conversations.schemas import Citation
from citewell_core.installation import Installation
from citewell_knowledge.answers.sentences import Span


@dataclass(slots=True)
class AgentAnswer:
    text: str = ""
    """The finished messages, whose citations may have been mended since they were streamed."""
    streamed: str = ""
    citations: list[Citation] = field(default_factory=list)
    nearest: list[Citation] = field(default_factory=list)
    unsupported: list[Span] = field(default_factory=list)
    conversation_id: str | None = None
    question_id: str | None = None
    """The key of its `AgentTurn`, which has the latency, the tokens and the retrieved sources."""
    error: ChatError | None = None
    _arriving: str = ""

    def take_in(self, event: Event) -> str:
        """Returns the text that the event adds."""
        if event.type == LoadingStart.type:
            started = LoadingStart.model_validate(event.payload)
            self.conversation_id, self.question_id = started.conversation_id, started.message.id
        elif event.type == ChatError.type:
            self.error = ChatError.model_validate(event.payload)
        elif event.type == StreamText.type:
            return self._add(StreamText.model_validate(event.payload))
        return ""

    def _add(self, part: StreamText) -> str:
        gap = "\n\n" if self.streamed and not self._arriving else ""
        added = gap + (part.beyond(self._arriving) if part.final else part.text)
        self._arriving = "" if part.final else self._arriving + part.text
        self.streamed += added
        if part.final:
            self.text += "\n\n" if self.text else ""
            shift, known = len(self.text), {each.number for each in self.citations}
            self.text += part.text
            self.citations += [each for each in part.citations if each.number not in known]
            self.nearest = part.nearest
            self.unsupported += [(start + shift, end + shift) for start, end in part.unsupported]
        return added

    @property
    def unsupported_statements(self) -> list[str]:
        return [self.text[start:end] for start, end in self.unsupported]


async def ask_agent(
    installation: Installation,
    user_id: str,
    agent_id: str,
    revision: int,
    question: str,
    carried: frozenset[str] = frozenset(),
    conversation_id: str | None = None,
) -> AgentAnswer:
    """A trial turn, as this user, who must be an editor. A failure is the answer's `error`.

    Nobody is there to confirm anything, so the agent has only its reading tools. `carried` are
    the sources that the question may quote.
    """
    requester = Requester(user_id=user_id, channel=TEST_CHANNEL, read_only=True, seen_refs=carried)
    message = UserMessage(
        text=question, agent_id=f"{agent_id}:{revision}", conversation_id=conversation_id
    )
    answer = AgentAnswer()
    async for event in stream_turn(installation, ChatState(requester, rate_limited=False), message):
        answer.take_in(event)
    return answer
