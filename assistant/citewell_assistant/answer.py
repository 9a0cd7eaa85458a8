"""The tool loop: asks the model, has its calls dispatched, and stores what was said."""

import time
from itertools import chain
from typing import Literal

from citewell_assistant.calls import Effects, SlowContext, ToolResult
from citewell_assistant.dispatcher import Dispatcher
from citewell_assistant.events import Emit, FunctionCall, ResponseText, StreamText
from citewell_assistant.evidence import Evidence
from citewell_assistant.intent import Intent, claims_a_change
from citewell_assistant.memory import replayable, sources_of
from citewell_assistant.opening import Opening
from citewell_assistant.prompts import MORE_TOOLS
from citewell_assistant.quoting import quoted_answer
from citewell_assistant.registry import registry
from citewell_assistant.retrieval import Retrieval, retrieve
from citewell_assistant.rounds import NO_TOOLS, Rounds
from citewell_assistant.safeguards import CUT_OFF, INTERRUPTED, LoopGuard, fixed_reply
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.state import ChatState
from citewell_assistant.streaming import Bubble
from citewell_assistant.threads import as_user
from citewell_assistant.tool import Tool
from citewell_assistant.transcript import Call, Entry, Reply, named_sources
from citewell_assistant.waiting import CardWait
from citewell_core.context import Context
from citewell_core.conversations.history import add_message
from citewell_core.conversations.records import CallOutcome, Speaker
from citewell_core.conversations.schemas import CitedText, ConfirmationCard, ToolStep
from citewell_core.database import new_id
from citewell_core.installation import Installation
from citewell_knowledge.answers.markers import without_markers

_STATUSES: dict[CallOutcome, Literal["completed", "failed", "canceled"]] = {
    CallOutcome.SUCCESS: "completed",
    CallOutcome.PENDING: "completed",
    CallOutcome.FAILED: "failed",
    CallOutcome.DENIED: "failed",
    CallOutcome.CANCELED: "canceled",
}
_QUOTED = "[The best passages were shown.]"
_NOTHING_CHANGED = "Nothing was changed: the model called no tool."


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
        self._requester, self._question = opening.requester, opening.started.message.text
        self._entries = [opening.question]
        self.evidence = Evidence(self._question)
        self._bubble = self._new_bubble()
        self._started = time.monotonic()
        self._rounds: Rounds | None = None
        self._quoted: CitedText | None = None
        self.last_message_id: str | None = None

    async def give(self) -> None:
        opening, found = self._opening, await self._search_first()
        if opening.provider is None:
            self._quoted = quoted_answer(self._question, found)
            self._entries.append(Entry(role="assistant", text=_QUOTED))
            return
        if found and found.failure:
            self._emit(ResponseText(text=found.failure).event())
        await opening.memory.keep_within_window(self._installation, opening.provider)
        self._rounds = Rounds(self._installation, opening, opening.provider, found, self._emit)
        if opening.intent.is_command and opening.started.conversation_id in self._state.approvals:
            opening.memory.leave_out_quotations()
        await self._rounds.brief()
        await self._converse(self._rounds)

    async def _search_first(self) -> Retrieval | None:
        """Not for a command, since passages would suspend the user's standing approvals."""
        opening = self._opening
        if opening.intent is not Intent.QUESTION or opening.started.message.attachments:
            return None
        slow = SlowContext(self._installation, self._requester, Effects(), may_write=False)
        return await slow.run(lambda ctx: retrieve(ctx, self._question, opening.memory.turns))

    async def _converse(self, rounds: Rounds) -> None:
        guard = LoopGuard(self._settings.max_tool_rounds)
        while not guard.ending:
            reply = await rounds.ask(self._entries, self.evidence, self._bubble.add)
            self._bubble.input_tokens += reply.input_tokens
            self._bubble.output_tokens += reply.output_tokens
            if not (calls := reply.entry.calls):
                self._conclude(reply)
                return
            said = {"text": self._bubble.text, "calls": [*map(replayable, calls)]}
            if self._bubble.text:
                await self._close_bubble()
            self._entries.append(reply.entry.model_copy(update=said))
            guard.next_round(reply.cut_off)
            for call in calls:
                self._take_in(rounds, call, await self._step(call, guard.objection(call)))
            await rounds.brief([call.name for call in calls])
        self._bubble.add_notice(guard.ending)
        self._entries.append(Entry(role="assistant", text=guard.ending))

    def _conclude(self, reply: Reply) -> None:
        bubble = self._bubble
        if reply.cut_off or not bubble.text:
            bubble.add_notice(CUT_OFF if reply.cut_off else fixed_reply(bubble.steps))
        if len(self._entries) == 1 and self._implies_a_change(bubble.text):
            self._emit(ResponseText(text=_NOTHING_CHANGED).event())
        self._entries.append(reply.entry.model_copy(update={"text": bubble.text}))

    def _implies_a_change(self, text: str) -> bool:
        """A weak model says "Done" and calls nothing."""
        if text == NO_TOOLS:
            return False
        told_to = self._opening.intent is Intent.CHANGE and "?" not in text
        return told_to or (claims_a_change(text) and not self.evidence.cite(text).citations)

    async def finish(self, completed: bool) -> None:
        """Stores the last message and the memory, however the turn ended."""
        if not completed:
            self._pair_open_calls()
            said = f"{self._bubble.text}\n\n{INTERRUPTED}".lstrip()
            self._entries.append(Entry(role="assistant", text=said))
            if self._bubble.steps and not self._bubble.text:
                self._bubble.add_notice("I stopped before I could answer.")
        await self._close_bubble(last=True)

    async def _step(self, call: Call, objection: str | None) -> ToolResult:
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
        return result

    async def _dispatch(self, call: Call, objection: str | None) -> ToolResult:
        said = chain(*self._opening.memory.turns, self._entries)
        seen = self._requester.seen_refs | sources_of(said) | self._shown_refs()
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
        read_untrusted = self._rounds is None or self._rounds.read_untrusted
        conversation_id = self._opening.started.conversation_id
        return self._state.has_approved(conversation_id, tool) and not read_untrusted

    def _shown_refs(self) -> set[str]:
        return {passage.knowledge_ref for passage in self.evidence.retrieved}

    async def _confirmed(self, card: ConfirmationCard) -> ToolResult:
        result = await self._cards.outcome(card)
        if result.scope and (standing := self._state.approve(card, result.scope)):
            self._emit(standing.event())
        choice = f"{'Approved' if result.scope else 'Not approved'}. {card.preview.summary}"
        conversation_id = self._opening.started.conversation_id
        await as_user(
            self._installation,
            self._requester.user_id,
            lambda ctx: add_message(ctx, conversation_id, Speaker.SELECTION, choice),
        )
        return result

    def _take_in(self, rounds: Rounds, call: Call, result: ToolResult) -> None:
        text = result.text
        if result.passages is not None:
            room = rounds.room(self._entries)
            passages = self.evidence.present(result.passages, room, result.following)
            text = f"{passages}\n\n{text}".rstrip()
        elif result.outcome in (CallOutcome.FAILED, CallOutcome.DENIED):
            text = f"Error ({result.outcome}): {text}"
        invented = result.outcome is CallOutcome.DENIED and call.name not in registry().tools
        if result.passages is None and call.name != MORE_TOOLS and not invented:
            self.evidence.has_other_results = True
        rounds.read_untrusted |= result.untrusted
        sources = self._shown_refs()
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

    async def _close_bubble(self, last: bool = False) -> None:
        bubble, self._bubble = self._bubble, self._new_bubble()
        bubble.flush()
        said = self._quoted or self._checked(bubble, last)
        if last:
            self._note_evidence(said)

        def store(ctx: Context) -> None:
            if said.text:
                add_message(
                    ctx,
                    self._opening.started.conversation_id,
                    Speaker.ASSISTANT,
                    **said.to_store(),
                    id=bubble.id,
                    steps=[step.model_dump() for step in bubble.steps],
                    input_tokens=bubble.input_tokens or None,
                    output_tokens=bubble.output_tokens or None,
                    latency_ms=round((time.monotonic() - self._started) * 1000),
                )
            if last:
                self._opening.memory.add(ctx.db, self._entries)

        try:
            await as_user(self._installation, self._requester.user_id, store)
        finally:
            if said.text:
                self.last_message_id = bubble.id
                self._emit(StreamText(**dict(said), stream_id=bubble.id, final=True).event())

    def _note_evidence(self, said: CitedText) -> None:
        """On the turn's entries, since the memory does not keep the passages themselves."""
        self._opening.question.sources = sorted(self._shown_refs())
        unsupported = [*map(without_markers, said.unsupported_statements)]
        for entry in self._entries:
            if entry.role == "assistant":
                entry.untrusted = bool(self.evidence.retrieved)  # It may quote them.
                entry.unsupported = unsupported

    def _checked(self, bubble: Bubble, last: bool) -> CitedText:
        """What precedes a tool call is mostly "Let me look", which is no statement to judge."""
        written = bubble.text.removesuffix(bubble.notice)
        said = self.evidence.cite(written)
        if last and self._rounds:
            self.evidence.check(said, written, self._rounds.background)
        said.text += bubble.notice
        if said.text.startswith(bubble.text):  # So that the pieces add up wherever they can.
            bubble.add(said.text.removeprefix(bubble.text))
            bubble.flush()
        return said
