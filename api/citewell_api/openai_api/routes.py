"""`/v1/models` and `/v1/chat/completions`."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response
from fastapi.responses import StreamingResponse

from citewell_api.dependencies import BaseUrl, Caller, PresentedToken, ThisInstallation
from citewell_api.errors import documented_failures
from citewell_api.handshake import actor_of
from citewell_api.openai_api.errors import OpenAiRoute, refusal
from citewell_api.openai_api.exchange import Exchange
from citewell_api.openai_api.schemas import (
    AgentModel,
    AgentModels,
    Completion,
    CompletionRequest,
    OpenAiProblem,
)
from citewell_core.agents import clients
from citewell_core.agents.reading import model_name
from citewell_core.agents.records import AgentRevision
from citewell_core.context import acting_as
from citewell_core.errors import NotFound
from citewell_core.people.permissions import Permission

_MAX_BODY_BYTES = 32 * 1024 * 1024  # Clients resend a whole history, pictures included.
_EVENTS = "text/event-stream"

router = APIRouter(
    prefix="/v1",
    tags=["OpenAI-compatible"],
    route_class=OpenAiRoute,
    responses=documented_failures(OpenAiProblem),
)


@router.get("/models")
def list_models(ctx: Caller) -> AgentModels:
    """The published agents of the caller's projects."""
    ctx.actor.require(Permission.CHAT)
    revisions = clients.published_revisions(ctx)
    return AgentModels(data=[_as_model(model_name(each.agent), each) for each in revisions])


@router.get("/models/{model}")
def get_model(ctx: Caller, model: str) -> AgentModel:
    ctx.actor.require(Permission.CHAT)
    return _as_model(model, clients.find_model(ctx, model)[1])


def _exchange(
    installation: ThisInstallation,
    token: PresentedToken,
    base_url: BaseUrl,
    request: CompletionRequest,
) -> Exchange:
    """Not with `Caller`, whose transaction would stay open for the whole turn."""
    with acting_as(installation, actor_of(installation, token).id) as ctx:
        ctx.actor.require(Permission.CHAT)
        return Exchange(ctx, request, base_url)


@router.post(
    "/chat/completions",
    response_model=Completion,
    responses={200: {"content": {_EVENTS: {}}}},
    max_body_size=_MAX_BODY_BYTES,
)
async def create_chat_completion(
    exchange: Annotated[Exchange, Depends(_exchange)],
) -> Completion | Response:
    """With `stream`, the answer is server-sent events, each a `chat.completion.chunk`."""
    texts = exchange.run()
    await anext(texts)  # The first event says whether the turn was let in.
    if exchange.streams and not exchange.answer.error:
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        return StreamingResponse(exchange.frames(texts), 200, headers, _EVENTS)
    async for _ in texts:
        pass
    return refusal(error) if (error := exchange.answer.error) else await exchange.completion()


@router.post("/{rest:path}", include_in_schema=False)
def refuse_other_openai_calls(ctx: Caller) -> None:
    raise NotFound("Citewell serves only /v1/models and /v1/chat/completions.")


def _as_model(name: str, revision: AgentRevision) -> AgentModel:
    return AgentModel(
        id=name,
        created=int(revision.created_at.timestamp()),
        owned_by=revision.agent.project_id,
        name=revision.name,
        description=revision.purpose,
    )
