"""The table of saved model providers."""

from enum import StrEnum

from sqlalchemy.orm import Mapped, mapped_column

from citewell_core.database import CreatedAt, Id, Record


class ProviderType(StrEnum):
    OPENAI = "openai"
    AZURE = "azure"
    DEEPSEEK = "deepseek"
    QWEN = "qwen"
    ZHIPU = "zhipu"
    OLLAMA = "ollama"
    CUSTOM = "custom"


class ChatApi(StrEnum):
    AUTOMATIC = "automatic"  # Chat completions, unless the model refuses them.
    CHAT_COMPLETIONS = "chat_completions"
    RESPONSES = "responses"


class Provider(Record):
    __tablename__ = "providers"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    type: Mapped[ProviderType]
    base_url: Mapped[str]
    model: Mapped[str]
    encrypted_key: Mapped[str | None]
    key_mask: Mapped[str | None]
    timeout_seconds: Mapped[int]
    context_tokens: Mapped[int]
    verify_tls: Mapped[bool]
    use_proxy: Mapped[bool]
    reasoning_effort: Mapped[str | None]
    verbosity: Mapped[str | None]
    api: Mapped[ChatApi]
    allow_restricted: Mapped[bool]
    enabled: Mapped[bool]
    is_default: Mapped[bool]
    created_at: Mapped[CreatedAt]
