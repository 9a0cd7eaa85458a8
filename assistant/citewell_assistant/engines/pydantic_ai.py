"""The second engine: pydantic-ai makes the request, with tools that it cannot execute."""

from collections.abc import AsyncIterator
from typing import Any

from openai import OpenAIError
from openai.types.chat import ChatCompletionChunk
from pydantic_ai import ModelAPIError, ToolDefinition
from pydantic_ai import messages as parts
from pydantic_ai.direct import model_request_stream
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from citewell_assistant.engines import OnFrame
from citewell_assistant.engines.chat_completions import CallSlots
from citewell_assistant.transcript import Call, Entry, ModelRequest, Reply
from citewell_core.providers.connection import ChatProvider, async_client
from citewell_core.providers.records import ChatApi

_PROVIDER = "openai"


async def ask(request: ModelRequest, on_frame: OnFrame) -> Reply:
    tools = [
        ToolDefinition(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=tool.parameters,
            strict=False,
            kind="external",
        )
        for tool in request.tools
    ]
    system = parts.ModelRequest([parts.SystemPromptPart(request.instructions)])
    model, settings = _model(request.provider)
    try:
        async with model_request_stream(
            model,
            [system, *map(_message, request.entries)],
            model_settings=settings,
            model_request_parameters=ModelRequestParameters(function_tools=tools),
            instrument=False,
        ) as stream:
            on_frame("")
            async for event in stream:
                on_frame(_text_of(event))
            return _reply(stream.get())
    except ModelAPIError as error:
        raise error.__cause__ if isinstance(error.__cause__, OpenAIError) else error from None


class _RepairedStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        slots = CallSlots()
        async for chunk in super().validate_chunks():
            delta = chunk.choices[0].delta if chunk.choices else None
            for fragment in (delta and delta.tool_calls) or ():
                fragment.index = slots.slot(fragment.index, fragment.id)
            yield chunk


class _ChatModel(OpenAIChatModel):
    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _RepairedStream


def _model(provider: ChatProvider) -> tuple[OpenAIChatModel | OpenAIResponsesModel, Any]:
    client = async_client(provider).with_options(max_retries=0, timeout=None)
    connection = OpenAIProvider(openai_client=client)
    # Not the profile that goes with the model's name: a gateway may serve anything under it.
    profile = OpenAIModelProfile(openai_supports_encrypted_reasoning_content=True)
    effort, verbosity = provider.reasoning_effort, provider.verbosity
    if provider.api is ChatApi.RESPONSES:
        extra: dict[str, object] = {
            "store": False,
            "reasoning": effort and {"effort": effort},
            "text": verbosity and {"verbosity": verbosity},
        }
        kind: type[OpenAIChatModel | OpenAIResponsesModel] = OpenAIResponsesModel
    else:
        extra, kind = {"reasoning_effort": effort, "verbosity": verbosity}, _ChatModel
    body = {name: value for name, value in extra.items() if value is not None}
    return kind(provider.model, provider=connection, profile=lambda _: profile), {
        "extra_body": body
    }


def _text_of(event: parts.ModelResponseStreamEvent) -> str:
    match event:
        case parts.PartStartEvent(part=parts.TextPart(content=text)):
            return text
        case parts.PartDeltaEvent(delta=parts.TextPartDelta(content_delta=text)):
            return text
    return ""


def _reply(response: parts.ModelResponse) -> Reply:
    entry = Entry(role="assistant")
    for part in response.parts:
        if isinstance(part, parts.ToolCallPart):
            arguments = part.args if isinstance(part.args, str) else part.args_as_json_str()
            extra = (part.provider_details or {}).get("extra_content")
            entry.calls.append(
                Call(
                    id=part.tool_call_id,
                    name=part.tool_name,
                    arguments=arguments,
                    extra_content=extra,
                )
            )
        elif isinstance(part, parts.ThinkingPart) and part.signature:
            entry.reasoning_items.append({"id": part.id, "encrypted_content": part.signature})
        elif isinstance(part, parts.ThinkingPart) and part.id in ("reasoning", "reasoning_content"):
            entry.reasoning[part.id] = entry.reasoning.get(part.id, "") + part.content
    cut_off = response.finish_reason in ("length", "content_filter")
    return Reply(entry, cut_off, response.usage.input_tokens, response.usage.output_tokens)


def _message(entry: Entry) -> parts.ModelMessage:
    if entry.role == "user":
        return parts.ModelRequest([parts.UserPromptPart(entry.text)])
    if entry.role == "tool":
        return parts.ModelRequest([parts.ToolReturnPart(entry.tool, entry.text, entry.call_id)])
    said: list[parts.ModelResponsePart] = [
        parts.ThinkingPart(text, id=name, provider_name=_PROVIDER)
        for name, text in entry.reasoning.items()
    ]
    said += [
        parts.ThinkingPart(
            "", id=item["id"], signature=item["encrypted_content"], provider_name=_PROVIDER
        )
        for item in entry.reasoning_items
    ]
    said += [parts.TextPart(entry.text)] if entry.text else []
    said += [
        parts.ToolCallPart(
            call.name,
            call.arguments,
            call.id,
            provider_name=_PROVIDER,
            provider_details={"extra_content": call.extra_content},
        )
        for call in entry.calls
    ]
    return parts.ModelResponse(said, provider_name=_PROVIDER)
