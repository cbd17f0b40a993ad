"""The JSON Schemas of results, suites and platforms, made from the models that read them."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema

from lprbench.bench.platform import Platform
from lprbench.bench.suite import Suite
from lprbench.results.schema import Result

MODELS: dict[str, type[BaseModel]] = {"result": Result, "suite": Suite, "platform": Platform}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        # A key's title would only repeat the key.
        return False


def json_schema(kind: str) -> dict[str, Any]:
    """Of the file as it is written, which the loaders complete before a model sees it."""
    schema = MODELS[kind].model_json_schema(schema_generator=_Generator)
    if kind == "result":
        schema["required"].insert(0, "format_version")
    else:
        schema["required"].remove("name")
        schema["properties"]["name"]["description"] = "Default: the file's name."
    if kind == "suite":
        datasets = schema["properties"]["datasets"]
        datasets["items"] = {"anyOf": [{"type": "string"}, datasets["items"]]}
        schema["$defs"]["DatasetSource"]["oneOf"] = [
            {"required": [origin], "properties": {origin: {"not": {"type": "null"}}}}
            for origin in ("path", "synthetic")
        ]
    return {"$schema": _Generator.schema_dialect, **schema, "title": f"lprbench {kind}"}
