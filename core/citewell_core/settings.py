"""Settings as plain data, read from CITEWELL_* environment variables."""

import re
from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from citewell_knowledge.embedders.base import DEFAULT_MODEL, EmbedderSpec
from citewell_knowledge.parsers.options import ParseOptions


class EnvironmentSettings(BaseSettings):
    """The base of every feature's settings. A field `a_b` reads CITEWELL_A_B."""

    model_config = SettingsConfigDict(env_prefix="CITEWELL_", env_ignore_empty=True, frozen=True)


class Settings(EnvironmentSettings):
    """What every process needs: where data lives and how documents become vectors."""

    home: Path = user_data_path("citewell")
    database_url: SecretStr | None = None
    database_connections: int = Field(default=30, ge=10)
    redis_url: SecretStr | None = None

    ocr: bool = True
    tesseract_languages: str | None = None
    azure_endpoint: str | None = None
    azure_key: SecretStr | None = None
    max_chunk_characters: int = Field(default=2000, ge=200)

    embedding_backend: Literal["onnx", "sentence-transformers", "openai"] = "onnx"
    embedding_model: str = DEFAULT_MODEL
    embedding_base_url: str | None = None
    embedding_api_key: SecretStr | None = None
    reranker_model: str | None = None

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: SecretStr | None) -> SecretStr | None:
        return _with_scheme(
            url, r"postgres(ql)?(\+\w+)?|sqlite", "postgresql://user:password@host/name"
        )

    @field_validator("redis_url")
    @classmethod
    def _known_redis(cls, url: SecretStr | None) -> SecretStr | None:
        return _with_scheme(url, "rediss?", "redis://host:6379/0")

    @property
    def parse_options(self) -> ParseOptions:
        return ParseOptions(
            ocr=self.ocr,
            tesseract_languages=self.tesseract_languages,
            azure_endpoint=self.azure_endpoint,
            azure_key=reveal(self.azure_key),
        )

    @property
    def embedder_spec(self) -> EmbedderSpec:
        return EmbedderSpec(self.embedding_backend, self.embedding_model, self.embedding_base_url)


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def _with_scheme(url: SecretStr | None, scheme: str, example: str) -> SecretStr | None:
    if url and not re.match(f"({scheme})://", url.get_secret_value()):
        raise ValueError(f"Give an address such as {example}.")
    return url
