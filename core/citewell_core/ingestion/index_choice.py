"""Chooses the index's back end: Elasticsearch if the settings name a cluster, or else embedded."""

from pydantic import Field, FilePath, SecretStr
from sqlalchemy import select

from citewell_core.installation import Installation
from citewell_core.operations.records import Identity
from citewell_core.settings import EnvironmentSettings, reveal
from citewell_knowledge.embedders.base import EmbedderSpec
from citewell_knowledge.index.base import ChunkIndex, IndexMismatch
from citewell_knowledge.index.types import ElasticsearchOptions


class ElasticsearchSettings(EnvironmentSettings):
    elasticsearch_url: SecretStr | None = None  # It may hold a password.
    elasticsearch_index: str = Field(default="citewell", pattern=r"^[a-z0-9][a-z0-9._-]{0,200}$")
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_username: str | None = None
    elasticsearch_password: SecretStr | None = None
    elasticsearch_ca_file: FilePath | None = None

    def options(self, owner: str | None, suffix: str = "") -> ElasticsearchOptions:
        return ElasticsearchOptions(
            url=reveal(self.elasticsearch_url) or "",
            index=self.elasticsearch_index + suffix,
            api_key=reveal(self.elasticsearch_api_key),
            username=self.elasticsearch_username,
            password=reveal(self.elasticsearch_password),
            ca_file=self.elasticsearch_ca_file,
            owner=owner,
        )


def uses_elasticsearch(installation: Installation) -> bool:
    return installation.settings_of(ElasticsearchSettings).elasticsearch_url is not None


def connect_index(
    installation: Installation, index_id: str, spec: EmbedderSpec, only_our_own: bool = True
) -> ChunkIndex:
    """Two installations in one index would each sweep the other's chunks away as litter."""
    if uses_elasticsearch(installation):
        settings = installation.settings_of(ElasticsearchSettings)
        owner = _identity(installation) if only_our_own else None
        return _in_elasticsearch(settings, owner, index_id, spec)
    from citewell_knowledge.index.embedded import EmbeddedIndex

    return EmbeddedIndex(installation.settings.home / "indexes" / index_id, spec)


def require_reachable(installation: Installation, index: ChunkIndex) -> None:
    if uses_elasticsearch(installation):
        from citewell_knowledge.index.elasticsearch import ElasticsearchIndex

        assert isinstance(index, ElasticsearchIndex)
        index.check()


def _identity(installation: Installation) -> str:
    with installation.transaction() as db:
        return db.scalar(select(Identity.id)) or ""


def _in_elasticsearch(
    settings: ElasticsearchSettings, owner: str | None, index_id: str, spec: EmbedderSpec
) -> ChunkIndex:
    """The first model gets the configured name, and any later one that name and its own id."""
    from citewell_knowledge.index.elasticsearch import ElasticsearchIndex

    later = ElasticsearchIndex(settings.options(owner, f"-{index_id}"), spec)
    if later.check():  # Asked first, because the first model's index may have been deleted since.
        return later
    first = ElasticsearchIndex(settings.options(owner), spec)
    try:
        first.check()
    except IndexMismatch:
        first.close()
        return later
    later.close()
    return first
