"""Turns one request into a turn of an agent, and that turn into a completion."""

import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from itertools import pairwise
from typing import Any

from pydantic_core import to_json

from citewell_api.openai_api.errors import problem_of
from citewell_api.openai_api.footer import with_footer, without_footer
from citewell_api.openai_api.schemas import (
    ClientMessage,
    Completion,
    CompletionChoice,
    CompletionRequest,
    Usage,
)
from citewell_assistant.agents import AgentAnswer
from citewell_assistant.calls import Requester
from citewell_assistant.events import UserMessage
from citewell_assistant.state import ChatState
from citewell_assistant.threads import as_user
from citewell_assistant.tools.personas import CLIENT_INSTRUCTIONS
from citewell_assistant.transcript import Entry
from citewell_assistant.turn import stream_turn
from citewell_core.agents import clients
from citewell_core.agents.records import AgentTurn
from citewell_core.agents.schemas import MAX_INSTRUCTIONS
from citewell_core.context import Context
from citewell_core.database import new_id
from citewell_core.errors import Invalid, TooLarge
from citewell_core.people.permissions import Permission

CHANNEL = "openai"


class Exchange:
    def __init__(self, ctx: Context, request: CompletionRequest, base_url: str) -> None:
        """Blocks, and refuses what it can before the turn starts."""
        address, _ = clients.find_model(ctx, request.model)
        self._history = _entries(request.messages)
        if not self._history or self._history[-1].role != "user":
            raise Invalid("The last message must be the user's, and must have text.")
        question = self._history.pop().text
        texts = [entry.text for entry in self._history[-2:]]
        thread = clients.find_thread(ctx, address, *texts) if len(texts) == 2 else None
        self._message = UserMessage(text=question, agent_id=address, conversation_id=thread)
        self._requester = Requester(
            user_id=ctx.actor.id,
            channel=CHANNEL,
            permission=Permission.CHAT,
            confirm_by_link=True,
            seen_refs=frozenset(clients.carried_sources(ctx, _threads(self._history))),
            bindings={CLIENT_INSTRUCTIONS: _instructions(request.messages)},
        )
        self._installation, self._request, self._base_url = ctx.installation, request, base_url
        self._head = {
            "id": f"chatcmpl-{new_id()}",
            "created": int(time.time()),
            "model": request.model,
        }
        self.streams = bool(request.stream)
        self.answer = AgentAnswer()

    async def run(self) -> AsyncGenerator[str]:
        """Yields once for each event, with the text that it adds. Closing it cancels the turn."""
        state = ChatState(self._requester)
        turn = stream_turn(self._installation, state, self._message, self._history)
        async with aclosing(turn):
            async for event in turn:
                yield self.answer.take_in(event)

    async def completion(self) -> Completion:
        return await as_user(self._installation, self._requester.user_id, self._conclude)

    async def frames(self, texts: AsyncGenerator[str]) -> AsyncIterator[bytes]:
        async with aclosing(texts):
            yield self._chunk({"role": "assistant", "content": ""})
            async for text in texts:
                # A comment shows proxies that the agent is at work.
                yield self._chunk({"content": text}) if text else b": working\n\n"
        if self.answer.error:
            yield _frame(problem_of(self.answer.error))
            return
        completion = await self.completion()
        message = completion.choices[0].message
        rest = message.model_dump(exclude={"role"})
        yield self._chunk(rest | {"content": message.content.removeprefix(self.answer.streamed)})
        yield self._chunk({}, "stop")
        if self._request.stream_options and self._request.stream_options.include_usage:
            yield self._chunk_of(choices=[], usage=completion.usage)
        yield b"data: [DONE]\n\n"

    def _conclude(self, ctx: Context) -> Completion:
        answer = self.answer
        turn = ctx.db.get(AgentTurn, answer.question_id)
        read, written = (turn.input_tokens, turn.output_tokens) if turn else (0, 0)
        text = answer.streamed if self.streams else answer.text
        if turn:
            turn.thread = clients.thread_of(self._message.text, without_footer(text))
        cards = clients.waiting_cards(ctx, answer.conversation_id)
        message = with_footer(text, answer, cards, self._base_url)
        usage = Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
        parts = {"choices": [CompletionChoice(message=message)], "usage": usage}
        return Completion.model_validate(self._head | parts)

    def _chunk(self, delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
        return self._chunk_of(
            choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        )

    def _chunk_of(self, **parts: object) -> bytes:
        return _frame({**self._head, "object": "chat.completion.chunk", **parts})


def _frame(data: object) -> bytes:
    return b"data: " + to_json(data) + b"\n\n"


def _entries(messages: list[ClientMessage]) -> list[Entry]:
    """Without the client's own tool calls and results: an agent calls only its own tools."""
    entries = []
    for message in messages:
        if message.role == "user" and message.text:
            entries.append(Entry(role="user", text=message.text))
        elif message.role == "assistant" and message.text:
            entries.append(Entry(role="assistant", text=without_footer(message.text)))
    return entries


def _threads(history: list[Entry]) -> set[str]:
    """One digest for each answer, with whatever came before it."""
    return {
        clients.thread_of(before.text, entry.text)
        for before, entry in pairwise([Entry(role="user"), *history])
        if entry.role == "assistant"
    }


def _instructions(messages: list[ClientMessage]) -> str:
    text = "\n\n".join(each.text for each in messages if each.role in ("system", "developer"))
    if len(text) > MAX_INSTRUCTIONS:
        raise TooLarge(f"System messages may have {MAX_INSTRUCTIONS:,} characters in all.")
    return text
