"""Builds each round's request: the briefing, the memory, the passages and the turn so far."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

from citewell_assistant.asking import ContextOverflow, Model, ToolsRefused
from citewell_assistant.calls import ToolContext
from citewell_assistant.engines import OnFrame
from citewell_assistant.events import HOME, Emit, ResponseText
from citewell_assistant.evidence import Evidence
from citewell_assistant.fitting import (
    capacity,
    fit,
    size_of_entries,
    size_of_request,
    without_calls,
)
from citewell_assistant.intent import domains_named
from citewell_assistant.opening import Opening
from citewell_assistant.prompts import MORE_TOOLS, Briefing, Focus, brief
from citewell_assistant.retrieval import NOTHING_ANSWERS, Retrieval
from citewell_assistant.threads import as_user
from citewell_assistant.transcript import Entry, ModelRequest, Reply
from citewell_core.installation import Installation
from citewell_core.providers.connection import ChatProvider

NO_TOOLS = (
    "This model cannot call tools, so it can answer questions from your documents but cannot look "
    "at or change anything else. Use the pages of the web app, or choose a model that calls tools."
)
_WITHOUT_TOOLS = "You have no tools, so you cannot change anything. Never say that you did."
_LEAST_AFTER_OVERFLOW = 6000
_FRAMING = 100


class Rounds:
    def __init__(
        self,
        installation: Installation,
        opening: Opening,
        provider: ChatProvider,
        found: Retrieval | None,
        emit: Emit,
    ) -> None:
        self._installation, self._opening, self._provider = installation, opening, provider
        self._found, self._emit = found, emit
        self._model = installation.shared(Model)
        self._limit = capacity(provider)
        self._focus = _first_focus(opening, found)
        self._briefing = Briefing("", [])
        self._passages: list[Entry] = []
        self._overflowed = self._told_of_limit = False
        self.read_untrusted = False

    def background(self) -> str:
        """What the model was told besides the passages and the question."""
        memory = self._opening.memory
        told = [self._briefing.instructions, *memory.questions, *memory.supported_answers]
        return "\n".join([*told, self._opening.question.text])

    async def brief(self, called: Collection[str] = ()) -> None:
        """For where the user is now, after the model has `called` these tools."""
        opening, focus = self._opening, self._focus
        if {MORE_TOOLS, "navigate"}.intersection(called):
            focus = self._focus = replace(focus, acting=True, domains=frozenset())
        self._briefing = await as_user(
            self._installation,
            opening.requester.user_id,
            lambda ctx: brief(ToolContext.of(ctx, opening.requester), opening.persona, focus),
        )

    def room(self, entries: list[Entry]) -> int:
        """For further passages. The memory and older results of this turn give way to them."""
        room = self._limit - size_of_request(self._fitted([], entries)) - _FRAMING
        return max(room, self._limit // 4)

    async def ask(self, entries: list[Entry], evidence: Evidence, on_text: OnFrame) -> Reply:
        memory = self._opening.memory
        if self._opening.intent.is_command and not self._model.takes_tools(self._provider):
            on_text(NO_TOOLS)  # The model might say that it is done.
            return Reply()
        if self._found and self._found.is_empty:
            evidence.searched = True
        elif self._found and len(entries) == 1:
            self._passages = []  # Those of a refused request must not count against the room.
            self._passages = [self._found.entry(evidence, self._first_room(entries))]
        request = self._fitted(memory.recalled(entries), entries)
        self.read_untrusted |= any(entry.untrusted for entry in request.entries)
        self._tell_of_missing_tools(request)
        try:
            return await self._model.ask(request, on_text)
        except ToolsRefused:
            pass
        except ContextOverflow:
            if self._overflowed:
                raise
            self._overflowed = True
            # The provider's real size is not known, only that this was too much.
            half = size_of_request(request) // 2
            self._limit = min(self._limit, max(_LEAST_AFTER_OVERFLOW, half))
            await memory.summarise(self._installation, self._provider, self._limit)
        return await self.ask(entries, evidence, on_text)

    def _first_room(self, entries: list[Entry]) -> int:
        """A follow-up makes no sense without the last turn, so passages leave room for it."""
        room = self.room(entries)
        return room - min(room // 4, size_of_entries(chain(*self._opening.memory.turns[-1:])))

    def _fitted(self, earlier: list[list[Entry]], entries: list[Entry]) -> ModelRequest:
        instructions, tools = self._briefing.instructions, self._briefing.tools
        if self._found and self._found.is_empty:
            instructions += f"\n\n{NOTHING_ANSWERS}"
        current = [*self._passages, *entries]
        if not self._model.takes_tools(self._provider):
            instructions, tools = f"{instructions}\n\n{_WITHOUT_TOOLS}", []
            earlier = [*map(without_calls, earlier)]
        return fit(self._provider, instructions, tools, earlier, current, self._limit)

    def _tell_of_missing_tools(self, request: ModelRequest) -> None:
        offered, wanted = len(request.tools), len(self._briefing.tools)
        if 0 < offered < wanted and self._focus.acting and not self._told_of_limit:
            self._told_of_limit = True
            notice = (
                f"This model's context holds only {offered} of the {wanted} tools here, so it may "
                "be unable to do this. An administrator can give it a larger context."
            )
            self._emit(ResponseText(text=notice).event())


def _first_focus(opening: Opening, found: Retrieval | None) -> Focus:
    """A question that the documents do not answer may be about the platform, or the open page."""
    if found and found.confident:
        return Focus()
    command = opening.intent.is_command
    domains = frozenset(domains_named(opening.started.message.text, everyday_words=command))
    acting = command or bool(domains) or opening.requester.location.place != HOME
    return Focus(command, acting, opening.onboarding, domains)
