"""Presents a real OpenSearch as Elasticsearch, and fails on request as a cluster can.

OpenSearch's plain distribution has no vector fields. So a `dense_vector` becomes an unindexed float
field, and `knn` an exact `script_score`; everything else passes through unchanged.
"""

import json

import httpx2
from starlette.requests import Request
from starlette.responses import JSONResponse

COSINE_SCRIPT = """
double dot = 0, stored = 0, asked = 0;
def vector = params._source[params.field];
for (int i = 0; i < vector.size(); i++) {
  double a = vector[i], b = params.query[i];
  dot += a * b; stored += a * a; asked += b * b;
}
return Math.max(0, (1 + dot / Math.sqrt(stored * asked)) / 2);
"""


class ElasticsearchAdapter:
    """An ASGI app. Set its attributes to make it misbehave."""

    def __init__(self, opensearch_url, schema=None):
        self._upstream = httpx2.AsyncClient(base_url=opensearch_url, timeout=120, trust_env=False)
        self._schema = schema
        self.problems = []  # Requests that the OpenAPI description does not allow.
        self.away = False
        self.authorization = None  # The header that requests must carry.
        self.item_statuses = []  # The next bulk requests each lose their last item to one of these.

    async def __call__(self, scope, receive, send):
        if scope["type"] == "http":
            status, body = await self._answer(Request(scope, receive))
            headers = {"X-Elastic-Product": "Elasticsearch"}
            await JSONResponse(body, status, headers)(scope, receive, send)

    async def _answer(self, request):
        if self.away:
            return _error(503, "master_not_discovered_exception")
        if self.authorization not in (None, request.headers.get("authorization")):
            return _error(401, "security_exception")
        path, data = request.url.path, await request.body()
        if path.endswith("/_bulk"):
            body = [json.loads(line) for line in data.splitlines()]
        else:
            body = json.loads(data) if data else None
        if self._schema:
            self.problems += self._schema.problems(request.method, path, request.query_params, body)
        if path.endswith("/_bulk"):
            return await self._bulk(request, body)
        if body and "knn" in body:
            searches = body.pop("knn")
            if not all(0 < knn["k"] <= knn["num_candidates"] <= 10_000 for knn in searches):
                return _error(400, "illegal_argument_exception")
            body["query"] = {"bool": {"should": list(map(_exact_search, searches))}}
        if body and "mappings" in body:
            fields = body["mappings"].get("properties", {})
            for name, field in fields.items():
                if field.get("type") == "dense_vector":
                    fields[name] = {"type": "float", "index": False, "doc_values": False}
        return await self._forward(request, json.dumps(body) if body else None)

    async def _bulk(self, request, lines):
        refused = []
        if self.item_statuses:
            status, error = _error(self.item_statuses.pop(0), "rejected_item_exception")
            refused = [{"index": {"_id": lines[-2]["index"]["_id"], **error}}]
            lines = lines[:-2]
        status, answer = 200, {"errors": False, "items": []}
        if lines:
            content = "".join(f"{json.dumps(line)}\n" for line in lines)
            status, answer = await self._forward(request, content)
        if refused:
            answer |= {"errors": True, "items": answer["items"] + refused}
        return status, answer

    async def _forward(self, request, content):
        answer = await self._upstream.request(
            request.method,
            request.url.path,
            params=request.url.query,
            content=content,
            headers={"Content-Type": "application/json"},
        )
        return answer.status_code, answer.json() if answer.content else {}


def _exact_search(knn):
    parameters = {"field": knn["field"], "query": knn["query_vector"]}
    return {
        "script_score": {
            "query": {"bool": {"filter": knn.get("filter", [])}},
            "script": {"source": COSINE_SCRIPT, "params": parameters},
            "min_score": (1 + knn.get("similarity", -1)) / 2,
        }
    }


def _error(status, kind):
    cause = {"type": kind, "reason": kind}
    return status, {"status": status, "error": {**cause, "root_cause": [cause]}}
