"""What owners say about an integration, and what editors are told."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, Field, StringConstraints

from citewell_core.editing import Changes
from citewell_core.fetching.addresses import WebAddress
from citewell_core.integrations.records import IntegrationKind, WebhookEvent
from citewell_core.providers.schemas import ApiKey
from citewell_core.schema import MAX_OFFSET, Name, Schema

MAX_TOOLS = 500

HeaderName = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9-]{0,64}$")
]
Events = Annotated[list[WebhookEvent], AfterValidator(lambda events: sorted(set(events)))]


class NewIntegration(Schema):
    kind: IntegrationKind
    name: Name
    url: WebAddress
    secret: ApiKey | None = Field(
        default=None, repr=False, description="A server's token, or a webhook's signing secret."
    )
    enabled: bool = True
    secret_header: HeaderName = Field(default="", description="Empty sends a bearer token.")
    events: Events = list(WebhookEvent)
    include_text: bool = Field(default=False, description="Send questions and answers too.")


class IntegrationChanges(Changes):
    base_version: int = Field(ge=1, le=MAX_OFFSET, description="The version that was edited.")
    name: Name | None = None
    url: WebAddress | None = None
    secret: ApiKey | None = Field(default=None, repr=False, description="Empty removes it.")
    enabled: bool | None = None
    secret_header: HeaderName | None = None
    read_only_tools: Annotated[list[Name], Field(max_length=MAX_TOOLS)] | None = None
    events: Events | None = None
    include_text: bool | None = None


class OutsideTool(Schema):
    name: str = Field(description="What the model, and an agent's `tools`, call it.")
    remote_name: str
    description: str
    parameters: dict[str, Any]


class CallView(Schema):
    id: str
    username: str
    action: str
    error: str | None
    duration_ms: int
    created_at: datetime


class IntegrationView(Schema):
    id: str
    kind: IntegrationKind
    name: str
    url: str = Field(description="Only owners see more than the host, since a path can be secret.")
    secret_mask: str | None
    enabled: bool
    secret_header: str
    tools: list[OutsideTool]
    read_only_tools: list[str]
    events: list[WebhookEvent]
    include_text: bool
    version: int
    last_call: CallView | None = None
