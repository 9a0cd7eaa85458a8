"""The tool loop: asks the model, has its calls dispatched, and stores what was said."""

import time
from itertools import chain
from typing import Literal

from citewell_assistant.asking import ContextOverflow, Model
from citewell_assistant.calls import ToolContext, ToolResult
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import Emit, FunctionCall, StreamText
from citewell_assistant.evidence import Evidence
from citewell_assistant.fitting import capacity, fit, size_of_request
from citewell_assistant.memory import replayable, sources_of
from citewell_assistant.opening import Opening
from citewell_assistant.prompts import Briefing, brief
from citewell_assistant.registry import registry
from citewell_assistant.safeguards import CUT_OFF, INTERRUPTED, LoopGuard, fixed_reply
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.state import ChatState
from citewell_assistant.streaming import Bubble
from citewell_assistant.threads import as_user
from citewell_assistant.tool import Tool
from citewell_assistant.transcript import Call, Entry, ModelRequest, Reply, named_sources
from citewell_assistant.waiting import CardWait
from citewell_core.context import Context
from citewell_core.conversations.history import add_message
from citewell_core.conversations.records import CallOutcome, Speaker
from citewell_core.conversations.schemas import ConfirmationCard, ToolStep
from citewell_core.database import new_id
from citewell_core.installation import Installation

_STATUSES: dict[CallOutcome, Literal["completed", "failed", "canceled"]] = {
    CallOutcome.SUCCESS: "completed",
    CallOutcome.PENDING: "completed",
    CallOutcome.FAILED: "failed",
    CallOutcome.DENIED: "failed",
    CallOutcome.CANCELED: "canceled",
}
_LEAST_AFTER_OVERFLOW = 6000
_RESULT_FRAMING = 100


class Answer:
    def __init__(
        self,
        installation: Installation,
        state: ChatState,
        opening: Opening,
        emit: Emit,
        cards: CardWait,
    ) -> None:
        self._installation, self._state, self._opening = installation, state, opening
        self._emit, self._cards = emit, cards
        self._settings = installation.settings_of(AssistantSettings)
        self._dispatcher = Dispatcher(installation)
        self._requester, self._briefing = opening.requester, opening.briefing
        self._limit = capacity(opening.provider)
        self._entries = [opening.question]
        self.evidence = Evidence()
        self._bubble = self._new_bubble()
        self._started = time.monotonic()
        self._overflowed = False
        self._read_untrusted = False
        self.last_message_id: str | None = None

    async def give(self) -> None:
        await self._opening.memory.keep_within_window(self._installation, self._opening.provider)
        guard = LoopGuard(self._settings.max_tool_rounds)
        while not guard.ending:
            reply = await self._ask()
            calls = reply.entry.calls
            if reply.cut_off and not calls:
                self._bubble.add_paragraph(CUT_OFF)
            if not calls:
                self._bubble.add("" if self._bubble.text else fixed_reply(self._bubble.steps))
                self._entries.append(reply.entry.model_copy(update={"text": self._bubble.text}))
                return
            said = {"text": self._bubble.text, "calls": [*map(replayable, calls)]}
            if self._bubble.text:
                await self._close_bubble()
            self._entries.append(reply.entry.model_copy(update=said))
            guard.next_round(reply.cut_off)
            for call in calls:
                await self._step(call, guard.objection(call))
            self._briefing = await as_user(self._installation, self._requester.user_id, self._brief)
        self._bubble.add(guard.ending)
        self._entries.append(Entry(role="assistant", text=guard.ending))

    async def finish(self, completed: bool) -> None:
        """Stores the last message and the memory, however the turn ended."""
        if not completed:
            self._pair_open_calls()
            said = f"{self._bubble.text}\n\n{INTERRUPTED}".lstrip()
            self._entries.append(Entry(role="assistant", text=said))
            if self._bubble.steps and not self._bubble.text:
                self._bubble.add("I stopped before I could answer.")
        await self._close_bubble(remember=True)

    def _brief(self, ctx: Context) -> Briefing:
        opening = self._opening
        return brief(ToolContext.of(ctx, self._requester), opening.persona, opening.onboarding)

    def _request(self, earlier: list[list[Entry]]) -> ModelRequest:
        provider, briefing = self._opening.provider, self._briefing
        return fit(
            provider, briefing.instructions, briefing.tools, earlier, self._entries, self._limit
        )

    async def _ask(self) -> Reply:
        memory = self._opening.memory
        request = self._request(memory.recalled(self._entries))
        self._read_untrusted |= any(entry.untrusted for entry in request.entries)
        try:
            reply = await self._installation.shared(Model).ask(request, self._bubble.add)
        except ContextOverflow:
            if self._overflowed:
                raise
            self._overflowed = True
            # The provider's real size is not known, only that this was too much.
            self._limit = min(
                self._limit, max(_LEAST_AFTER_OVERFLOW, size_of_request(request) // 2)
            )
            await memory.summarise(self._installation, request.provider, self._limit)
            return await self._ask()
        self._bubble.input_tokens += reply.input_tokens
        self._bubble.output_tokens += reply.output_tokens
        return reply

    async def _step(self, call: Call, objection: str | None) -> None:
        step = ToolStep(id=new_id(), name=call.name[:100], status="running")
        self._bubble.steps.append(step)
        self._emit(FunctionCall(**dict(step)).event())
        result = ToolResult(outcome=CallOutcome.CANCELED)
        try:
            result = await self._dispatch(call, objection)
        finally:
            step.status, step.outcome = _STATUSES[result.outcome], result.outcome
            step.permission, step.duration_ms = result.permission, result.duration_ms
            step.error = result.text if step.status == "failed" else None
            self._emit(FunctionCall(**dict(step)).event())
        self._take_in(call, result)

    async def _dispatch(self, call: Call, objection: str | None) -> ToolResult:
        seen = self._requester.seen_refs | sources_of(
            chain(*self._opening.memory.turns, self._entries)
        )
        requester = self._requester.model_copy(update={"seen_refs": seen})
        if objection:
            return await self._dispatcher.skip(requester, call.name, call.arguments, objection)
        result = await self._dispatcher.call(requester, call.name, call.arguments, self._approved)
        if result.card is None or requester.confirm_by_link:
            return result
        return await self._confirmed(result.card)

    def _approved(self, tool: Tool) -> bool:
        if not self._settings.confirm_writes:
            return True
        return self._state.has_approved(tool) and not self._read_untrusted

    async def _confirmed(self, card: ConfirmationCard) -> ToolResult:
        result = await self._cards.outcome(card)
        if result.scope:
            self._state.approve(card.tool, result.scope)
        choice = f"{'Approved' if result.scope else 'Not approved'}. {card.preview.summary}"
        conversation_id = self._opening.started.conversation_id
        await as_user(
            self._installation,
            self._requester.user_id,
            lambda ctx: add_message(ctx, conversation_id, Speaker.SELECTION, choice),
        )
        return result

    def _take_in(self, call: Call, result: ToolResult) -> None:
        text = result.text
        if result.passages is not None:
            room = self._limit - size_of_request(self._request([])) - _RESULT_FRAMING
            # Older results of this turn give way to a new one.
            passages = self.evidence.present(result.passages, max(room, self._limit // 5))
            text = f"{passages}\n\n{text}".rstrip()
        elif result.outcome in (CallOutcome.FAILED, CallOutcome.DENIED):
            text = f"Error ({result.outcome}): {text}"
        self._read_untrusted |= result.untrusted
        sources = {passage.knowledge_ref for passage in self.evidence.retrieved}
        if result.outcome is CallOutcome.SUCCESS and result.untrusted and not result.passages:
            sources |= named_sources(f"{call.arguments} {result.text}")
        self._entries.append(
            Entry(
                role="tool",
                text=text or "Done.",
                call_id=call.id,
                tool=replayable(call).name,
                untrusted=result.untrusted,
                bulky=result.bulky,
                passages=bool(result.passages),
                sources=sorted(sources),
            )
        )
        if result.shown and not self._opening.persona:
            self._requester.location = self._state.requester.location = result.shown
            self._emit(registry().render(result.shown))
        for event in result.events:
            self._emit(event)

    def _pair_open_calls(self) -> None:
        answered = 0
        while self._entries[-1 - answered].role == "tool":
            answered += 1
        for call in self._entries[-1 - answered].calls[answered:]:
            self._entries.append(
                Entry(role="tool", text=INTERRUPTED, call_id=call.id, tool=call.name)
            )

    def _new_bubble(self) -> Bubble:
        return Bubble(self._emit if self._settings.chat_streaming else None)

    async def _close_bubble(self, remember: bool = False) -> None:
        bubble, self._bubble = self._bubble, self._new_bubble()
        bubble.flush()
        citations = self.evidence.cited_in(bubble.text)

        def store(ctx: Context) -> None:
            if bubble.text:
                add_message(
                    ctx,
                    self._opening.started.conversation_id,
                    Speaker.ASSISTANT,
                    bubble.text,
                    id=bubble.id,
                    citations=[citation.model_dump() for citation in citations],
                    steps=[step.model_dump() for step in bubble.steps],
                    input_tokens=bubble.input_tokens or None,
                    output_tokens=bubble.output_tokens or None,
                    latency_ms=round((time.monotonic() - self._started) * 1000),
                )
            if remember:
                self._opening.memory.add(ctx.db, self._entries)

        try:
            await as_user(self._installation, self._requester.user_id, store)
        finally:
            if bubble.text:
                self.last_message_id = bubble.id
                final = StreamText(
                    stream_id=bubble.id, text=bubble.text, final=True, citations=citations
                )
                self._emit(final.event())
