"""The index for several machines: Elasticsearch 8 or 9, using only the free licence's features."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from elasticsearch import (
    ApiError,
    BadRequestError,
    Elasticsearch,
    SSLError,
    TransportError,
    helpers,
)

from citewell_knowledge.document import Chunk
from citewell_knowledge.embedders.base import EmbedderSpec, Vectors
from citewell_knowledge.errors import KnowledgeError, PassingFault
from citewell_knowledge.index import spring_layout as layout
from citewell_knowledge.index.base import (
    ChunkKey,
    Field,
    Keywords,
    Scores,
    model_label,
    require_model,
)
from citewell_knowledge.index.types import ElasticsearchOptions, IndexedBuild, Scope

READ_SECONDS = 5
WRITE_SECONDS = 120
MOST_TERMS = 65_536  # In one `terms` query.
# A larger scope's ids are sent only if too few of its project's best chunks are in it.
FEW_BUILDS = 1000
BUILDS_PER_PAGE = 10_000
_MOST_CANDIDATES = 10_000
_BM25_SCALE = 2.2  # Lucene leaves out the formula's constant factor, k1 + 1.

Json = dict[str, Any]


class ElasticsearchIndex:
    def __init__(self, options: ElasticsearchOptions, spec: EmbedderSpec) -> None:
        """Connects on first use, so a process can start while the cluster is away."""
        self._name = options.index
        self._owner = options.owner
        self._spec = spec
        self._reader = connect(options)
        self._writer = self._reader.options(request_timeout=WRITE_SECONDS)
        self._verified = False

    def close(self) -> None:
        self._reader.close()

    def check(self) -> bool:
        """Whether the index exists. Raises if the cluster is away, or the index is unsuitable."""
        with _explained():
            recorded = self._recorded()
        if recorded:
            require_model(recorded["model"], self._spec)
            if self._owner not in (None, recorded.get("owner", "")):
                raise KnowledgeError(
                    f"The Elasticsearch index {self._name} belongs to another installation of "
                    "Citewell. Name another index, or delete that one yourself."
                )
        self._verified = bool(recorded)
        return self._verified

    def add(self, build: IndexedBuild) -> None:
        if not build.chunks:
            return
        with _explained():
            # Asked every time: writing to a deleted index would create one without our mapping.
            if not self.check():
                self._create(build.vectors.shape[1])
            failures = helpers.streaming_bulk(
                self._writer,
                ({"_id": source["id"], "_source": source} for source in layout.documents(build)),
                index=self._name,
                max_retries=5,
                initial_backoff=0.25,
                raise_on_error=False,  # Or items refused with 429 are not tried again.
                yield_ok=False,
            )
            for _, failure in failures:
                raise _failure(failure["index"]["status"], failure["index"]["error"])
            self._refresh()

    def remove(self, build_ids: Collection[str]) -> None:
        if not build_ids or not self.check():
            return
        with _explained():
            while True:
                self._refresh()  # Deletion sees only what a search would.
                outcome = self._writer.delete_by_query(
                    index=self._name, query=_in_builds(build_ids), conflicts="proceed", refresh=True
                )
                if not outcome["version_conflicts"]:
                    return

    def build_ids(self) -> set[str]:
        found: set[str] = set()
        page: Json = {
            "size": BUILDS_PER_PAGE,
            "sources": [{"id": {"terms": {"field": layout.BUILD}}}],
        }
        while self.check():
            with _explained():
                answer = self._writer.search(
                    index=self._name,
                    size=0,
                    aggregations={"builds": {"composite": page}},
                    allow_partial_search_results=False,
                )["aggregations"]["builds"]
            found.update(bucket["key"]["id"] for bucket in answer["buckets"])
            if len(answer["buckets"]) < BUILDS_PER_PAGE:
                break
            page["after"] = answer["after_key"]
        return found

    def matching(self, keywords: Keywords, scope: Scope, limit: int) -> Scores:
        if not keywords.weights and not keywords.phrase:
            return {}
        phrase = {"match_phrase": {Field.WORDS: {"query": " ".join(keywords.phrase)}}}
        terms = [
            {"term": {field: {"value": term, "boost": weight}}}
            for (field, term), weight in keywords.weights.items()
        ]

        def best(conditions: list[Json], size: int) -> Scores:
            query = {
                "filter": [*conditions, phrase] if keywords.phrase else conditions,
                "should": terms,
                "minimum_should_match": 0 if keywords.phrase else 1,
            }
            return self._scores({"query": {"bool": query}, "size": size})

        found = _among_the_projects_best(best, scope, limit, lambda _key, _score: True)
        if found is None:
            found = best(_in_scope(scope, scope.floors), limit)
        return {key: _BM25_SCALE * score for key, score in found.items()}

    def nearest(
        self, vector: Vectors, scope: Scope, limit: int, also: Iterable[ChunkKey]
    ) -> Scores:
        def best(conditions: list[Json], size: int) -> Scores:
            return self._scores({"knn": [_knn(vector, conditions, size, 0)], "size": size})

        def reaches_floor(key: ChunkKey, score: float) -> bool:
            return 2 * score - 1 >= (scope.floors[key.build_id] or -1)

        found = _among_the_projects_best(best, scope, limit, reaches_floor)
        if found is None:
            by_floor = defaultdict(list)
            for build_id, floor in scope.floors.items():
                by_floor[floor].append(build_id)
            each = [_knn(vector, _in_scope(scope, ids), limit, f) for f, ids in by_floor.items()]
            found = self._scores({"knn": each, "size": limit}) if each else {}
        if others := [key for key in also if key not in found and key.build_id in scope.floors]:
            found |= best([_with_keys(others)], len(others))
        return {key: 2 * score - 1 for key, score in found.items() if reaches_floor(key, score)}

    def chunks(self, keys: Sequence[ChunkKey]) -> dict[ChunkKey, Chunk]:
        hits = self._search(
            {
                "query": _with_keys(keys),
                "size": len(keys),
                "_source": {"includes": ["content", "metadata"]},
            }
        )
        return {layout.key_of(hit["_id"]): layout.chunk_of(hit["_source"]) for hit in hits}

    def _scores(self, request: Json) -> Scores:
        hits = self._search({**request, "_source": False})
        return {layout.key_of(hit["_id"]): hit["_score"] for hit in hits}

    def _search(self, request: Json) -> list[Json]:
        if not (self._verified or self.check()):
            return []
        with _explained():
            answer = self._reader.search(
                index=self._name,
                body={**request, "track_total_hits": False},
                allow_partial_search_results=False,
                ignore_unavailable=True,  # Deleted since it was checked; a reindex restores it.
            )
        return list(answer["hits"]["hits"])

    def _recorded(self) -> Json | None:
        indices = self._reader.indices.get_mapping(index=self._name, ignore_unavailable=True)
        for index in indices.body.values():
            if ours := index["mappings"].get("_meta", {}).get("citewell"):
                return dict(ours)
            raise KnowledgeError(
                f"The Elasticsearch index {self._name} was not created by Citewell, which will not "
                "change it. Name another index, or delete that one yourself."
            )
        return None

    def _create(self, dimensions: int) -> None:
        mappings = layout.mappings(model_label(self._spec), self._owner or "", dimensions)
        try:
            self._writer.indices.create(index=self._name, mappings=mappings)
        except BadRequestError as error:
            if error.error != "resource_already_exists_exception":  # Another worker was quicker.
                raise
        self.check()

    def _refresh(self) -> None:
        if self._writer.indices.refresh(index=self._name)["_shards"]["failed"]:
            raise PassingFault("Elasticsearch could not refresh every shard.")


def connect(options: ElasticsearchOptions) -> Elasticsearch:
    security: Json = {"ca_certs": str(options.ca_file)} if options.ca_file else {}
    if options.api_key:
        security["api_key"] = options.api_key
    elif options.username:
        security["basic_auth"] = (options.username, options.password or "")
    try:
        # One retry covers a dropped idle connection; any more would delay the caller's 503.
        return Elasticsearch(
            [url.strip() for url in options.url.split(",")],
            request_timeout=READ_SECONDS,
            max_retries=1,
            **security,
        )
    except (ValueError, TransportError) as error:
        raise KnowledgeError(f"The Elasticsearch settings cannot be used: {error}") from error


def _knn(vector: Vectors, conditions: list[Json], limit: int, floor: float) -> Json:
    return {
        "field": "embedding",
        "query_vector": vector.tolist(),
        "k": limit,
        "num_candidates": min(4 * limit, _MOST_CANDIDATES),
        "filter": conditions,  # Only here does a filter apply before the neighbours are chosen.
        **({"similarity": floor} if floor else {}),
    }


def _among_the_projects_best(
    best: Callable[[list[Json], int], Scores],
    scope: Scope,
    limit: int,
    counts: Callable[[ChunkKey, float], bool],
) -> Scores | None:
    """A large scope's best chunks, found without naming its builds; None if that gave too few."""
    if len(scope.floors) <= FEW_BUILDS:
        return None
    found = best([_in_project(scope)], 2 * limit)
    kept = [hit for hit in found.items() if hit[0].build_id in scope.floors and counts(*hit)]
    return dict(kept[:limit]) if len(kept) >= limit or len(found) < 2 * limit else None


def _in_project(scope: Scope) -> Json:
    return {"term": {layout.PROJECT: {"value": scope.project_ref}}}


def _in_scope(scope: Scope, build_ids: Collection[str]) -> list[Json]:
    return [_in_project(scope), _in_builds(build_ids)]


def _in_builds(build_ids: Collection[str]) -> Json:
    ids = list(build_ids)
    # One clause even for no builds: a `bool` without any matches everything.
    parts = [ids[start : start + MOST_TERMS] for start in range(0, len(ids) or 1, MOST_TERMS)]
    return {"bool": {"should": [{"terms": {layout.BUILD: part}} for part in parts]}}


def _with_keys(keys: Sequence[ChunkKey]) -> Json:
    return {"ids": {"values": list(map(layout.document_id, keys))}}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        raise _failure(error.status_code, error) from error
    except SSLError as error:
        raise KnowledgeError(
            f"No secure connection to Elasticsearch could be made. Check the CA file. {error}"
        ) from error
    except TransportError as error:
        raise PassingFault("Elasticsearch could not be reached.") from error


def _failure(status: int, detail: object) -> KnowledgeError:
    if status in (408, 429) or status >= 500:
        return PassingFault(f"Elasticsearch is busy or away ({status}).")
    if status == 401:
        return KnowledgeError("Elasticsearch refused the API key or password.")
    return KnowledgeError(f"Elasticsearch refused the request ({status}): {str(detail)[:300]}")
