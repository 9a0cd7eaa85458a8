"""Builds the smallest valid request for any operation of an OpenAPI schema."""

import re

A_FILE = ("example.txt", b"An example.")


class Examples:
    """A field with a rule that its schema cannot show needs `examples=[...]` of its own."""

    def __init__(self, openapi, address):
        self.schemas = openapi["components"]["schemas"]
        self.address = address

    def request(self, operation):
        """Keyword arguments for an HTTP client."""
        options = {"params": {}, "headers": {}}
        for parameter in operation.get("parameters", []):
            place = {"query": "params", "header": "headers"}.get(parameter["in"])
            if place and parameter.get("required"):
                value = self.value(parameter["schema"], parameter["name"])
                options[place][parameter["name"]] = value
        for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
            value = self.value(body["schema"])
            if media_type == "application/json":
                return options | {"json": value}
            files = {name: item for name, item in value.items() if item is A_FILE}
            data = {name: item for name, item in value.items() if item is not A_FILE}
            return options | {"files": files, "data": data}
        return options

    def value(self, schema, name=""):
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("examples") or schema.get("enum"):
            return choices[0]
        if "$ref" in schema:
            return self.value(self.schemas[schema["$ref"].rpartition("/")[2]], name)
        if forms := schema.get("anyOf") or schema.get("oneOf"):
            return self.value(forms[0], name)
        match schema.get("type"):
            case "object":
                fields = schema.get("required", [])
                return {field: self.value(schema["properties"][field], field) for field in fields}
            case "array":
                return [self.value(schema["items"], name)] * schema.get("minItems", 0)
            case "integer" | "number":
                return int(schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1))
            case "boolean":
                return True
        return self._text(schema, name)

    def _text(self, schema, name):
        if schema.get("format") == "binary" or "contentMediaType" in schema:
            return A_FILE
        if schema.get("format") == "date-time":
            return "2027-01-01T00:00:00Z"
        if re.search(r"url|uri|endpoint", name, re.IGNORECASE):
            return self.address
        word = "example".ljust(schema.get("minLength", 0), "x")[: schema.get("maxLength")]
        fitting = (text for text in (word, "/", "1") if re.search(schema.get("pattern", ""), text))
        return next(fitting, word)
