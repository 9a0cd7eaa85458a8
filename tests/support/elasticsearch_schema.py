"""Checks requests against Elasticsearch's own OpenAPI description."""

import gzip
import json
import re
from functools import cache

from jsonschema import Draft4Validator
from jsonschema.exceptions import best_match


@cache
def load_schema(path):
    data = path.read_bytes()
    return RequestSchema(json.loads(gzip.decompress(data) if path.suffix == ".gz" else data))


class RequestSchema:
    def __init__(self, description):
        self._description = _strict(description)

    def problems(self, method, path, parameters, body):
        """What is wrong with a request; nothing, if the description allows it."""
        template = re.sub(r"^/[^_/][^/]*", "/{index}", path)
        operation = self._description["paths"].get(template, {}).get(method.lower())
        if operation is None:
            return [f"no such operation: {method} {path}"]
        known = {self._resolve(entry)["name"] for entry in operation.get("parameters", [])}
        problems = [f"{path} has no parameter {name}" for name in parameters.keys() - known]
        if body is not None:
            schema = self._resolve(operation["requestBody"])["content"]["application/json"][
                "schema"
            ]
            if template.endswith("/_bulk"):  # Its documents are free-form; check the action lines.
                body = body[::2]
                schema = {"items": {"$ref": "#/components/schemas/_global.bulk.OperationContainer"}}
            validator = Draft4Validator({**schema, "components": self._description["components"]})
            if error := best_match(validator.iter_errors(body)):
                problems.append(f"{path} at {error.json_path}: {error.message[:300]}")
        return problems

    def _resolve(self, node):
        if "$ref" not in node:
            return node
        _, _, kind, name = node["$ref"].split("/")
        return self._description["components"][kind][name]


def _strict(description):
    """As the server behaves: unknown keys are refused, and alternatives may overlap."""
    named = description["components"]["schemas"]
    # Its one required key is a field's name, which the description leaves unsaid.
    named["_types.query_dsl.TermsQuery"]["additionalProperties"] = {"type": "array"}

    def fields(node):
        if "$ref" in node:
            return fields(named[node["$ref"].rpartition("/")[2]])
        parts = [*node.get("allOf", []), *node.get("oneOf", [])]
        return set(node.get("properties", {})).union(*map(fields, parts))

    def flatten(node):
        """One object schema with the properties of all that `node` inherits from."""
        if "$ref" in node:
            return flatten(named[node["$ref"].rpartition("/")[2]])
        merged = {"type": "object", "properties": {}, "required": []}
        for part in [*map(flatten, node.get("allOf", [])), node]:
            merged["properties"] |= part.get("properties", {})
            merged["required"] += part.get("required", [])
            if "additionalProperties" in part:
                merged["additionalProperties"] = part["additionalProperties"]
        return merged

    def convert(node):
        if isinstance(node, list):
            return list(map(convert, node))
        if not isinstance(node, dict):
            return node
        if len(node.get("allOf", [])) > 1 and fields(node):
            node = flatten(node)
        result = {"anyOf" if key == "oneOf" else key: convert(value) for key, value in node.items()}
        if node.get("type") == "object" and "properties" in node:
            result.setdefault("additionalProperties", False)
        return result

    return convert(description)
