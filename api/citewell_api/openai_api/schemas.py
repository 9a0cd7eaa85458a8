"""OpenAI's shapes, as far as agents use them. Unknown fields are ignored."""

from typing import Literal

from pydantic import BaseModel, Field

from citewell_assistant.transcript import storable
from citewell_core.conversations.schemas import Citation
from citewell_core.schema import Name

MAX_MESSAGES = 2000
_UNSEEN = "[The user attached something here that you cannot see. Tell them so.]"


class ContentPart(BaseModel):
    type: str = "text"
    text: str | None = None


class ClientMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return storable(self.content or "").strip()
        parts = (_UNSEEN if part.text is None else part.text for part in self.content)
        return storable("\n".join(parts)).strip()


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class CompletionRequest(BaseModel):
    model: Name
    messages: list[ClientMessage] = Field(min_length=1, max_length=MAX_MESSAGES)
    stream: bool | None = None
    stream_options: StreamOptions | None = None


class LinkedCitation(Citation):
    link: str
    """Opens the passage in the web app."""


class UrlCitation(BaseModel):
    url: str
    title: str
    start_index: int
    end_index: int


class Annotation(BaseModel):
    type: Literal["url_citation"] = "url_citation"
    url_citation: UrlCitation


class CompletionMessage(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    annotations: list[Annotation]
    citations: list[LinkedCitation]
    unsupported: list[str]


class CompletionChoice(BaseModel):
    index: int = 0
    message: CompletionMessage
    finish_reason: Literal["stop"] = "stop"


class Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[CompletionChoice]
    usage: Usage


class AgentModel(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str
    name: str
    description: str


class AgentModels(BaseModel):
    object: Literal["list"] = "list"
    data: list[AgentModel]


class OpenAiError(BaseModel):
    message: str
    type: str
    param: str | None = None
    code: str | None = None


class OpenAiProblem(BaseModel):
    error: OpenAiError
