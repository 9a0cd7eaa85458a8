"""Puts a request to the model: picks the engine and the API, retries, and gives up on a stall."""

import asyncio
import logging
import re
from dataclasses import replace
from importlib import import_module

import anyio
import openai
from cachetools import TTLCache

from citewell_assistant.engines import Engine, OnFrame, chat_completions, responses
from citewell_assistant.settings import AssistantSettings
from citewell_assistant.transcript import ModelRequest, Reply, storable
from citewell_core.database import new_id
from citewell_core.errors import TooLarge, Unavailable
from citewell_core.installation import Installation
from citewell_core.providers.connection import ChatProvider, provider_failure
from citewell_core.providers.records import ChatApi
from citewell_core.providers.refusals import refuses_tools, wants_responses
from citewell_core.providers.thinking import ThoughtFilter

logger = logging.getLogger(__name__)

_RETRY_PAUSES = (0.5, 1.5)
_OVERFLOW = re.compile(
    "context_length_exceeded|maximum context length|input token count|exceed_context_size_error"
)
_NO_TOOLS_SECONDS = 600  # Its server may have been started anew with tools by then.


class ContextOverflow(TooLarge):
    def __init__(self) -> None:
        super().__init__(
            "This is too long for the model. Shorten it, or start a new conversation. An "
            "administrator can check the provider's context size."
        )


class ToolsRefused(Exception):
    """Ask again without them."""


class Model:
    """One per process, so that it remembers which models take no tools, or need Responses."""

    def __init__(self, installation: Installation) -> None:
        self._settings = installation.settings_of(AssistantSettings)
        self._need_responses: set[ChatProvider] = set()
        self._without_tools: TTLCache[ChatProvider, bool] = TTLCache(100, _NO_TOOLS_SECONDS)
        self._engine: Engine = _native
        if self._settings.chat_engine == "pydantic_ai":
            self._engine = import_module("citewell_assistant.engines.pydantic_ai").ask

    def takes_tools(self, provider: ChatProvider) -> bool:
        return provider not in self._without_tools

    async def ask(self, request: ModelRequest, on_text: OnFrame) -> Reply:
        """The text goes to `on_text`; the reply holds the rest."""
        provider, pauses = request.provider, list(_RETRY_PAUSES)
        spoken = False

        def relay(text: str) -> None:
            nonlocal spoken
            spoken = True
            on_text(storable(text))

        while True:
            if provider in self._need_responses:
                request = replace(request, provider=replace(provider, api=ChatApi.RESPONSES))
            try:
                return _repaired(await self._attempt(request, relay))
            except Unavailable:
                raise
            except Exception as error:
                said = f"{error} {getattr(error, 'body', '')}"
                if _OVERFLOW.search(said) and not spoken:
                    raise ContextOverflow from None
                if request.tools and not spoken and refuses_tools(said):
                    self._without_tools[provider] = True
                    raise ToolsRefused from None
                if _needs_responses(request.provider, error, said):
                    self._need_responses.add(provider)
                elif pauses and not spoken and _may_pass(error, said):
                    await anyio.sleep(pauses.pop(0))
                else:
                    logger.debug("The model provider failed", exc_info=True)
                    raise provider_failure(provider, error) from None

    async def _attempt(self, request: ModelRequest, on_text: OnFrame) -> Reply:
        patience: float = request.provider.timeout_seconds
        thoughts = ThoughtFilter()
        clock = asyncio.get_running_loop().time

        def on_frame(text: str) -> None:
            nonlocal patience
            patience = self._settings.chat_stall_seconds
            deadline = clock() + patience
            if abs(deadline - scope.deadline) > patience / 100:  # Moving it is costly.
                scope.deadline = deadline
            if said := thoughts.feed(text):
                on_text(said)

        with anyio.move_on_after(patience) as scope:
            reply = await self._engine(request, on_frame)
            on_text(thoughts.rest())
            return reply
        raise Unavailable(f"The model provider sent nothing for {patience:g} seconds.")


async def _native(request: ModelRequest, on_frame: OnFrame) -> Reply:
    api = responses if request.provider.api is ChatApi.RESPONSES else chat_completions
    reply: Reply = await api.ask(request, on_frame)
    return reply


def _needs_responses(provider: ChatProvider, error: Exception, said: str) -> bool:
    free_to_choose = provider.api is ChatApi.AUTOMATIC
    refused = isinstance(error, openai.BadRequestError | openai.NotFoundError)
    return free_to_choose and refused and wants_responses(said)


def _may_pass(error: Exception, said: str) -> bool:
    if isinstance(error, openai.APIStatusError):
        busy = error.status_code in (408, 409, 429) or error.status_code >= 500
        return busy and "insufficient_quota" not in said
    return isinstance(error, openai.APIConnectionError)


def _repaired(reply: Reply) -> Reply:
    """Fit to store and send back. Some servers give a call no id, or several the same one."""
    reasoning = reply.entry.reasoning
    reply.entry.reasoning = {name: storable(text) for name, text in reasoning.items()}
    seen = {""}
    for call in reply.entry.calls:
        if call.id in seen:
            call.id = f"call_{new_id()}"
        seen.add(call.id)
        call.name, call.arguments = storable(call.name), storable(call.arguments)
    return reply
