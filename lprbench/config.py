"""YAML files checked against a schema, with one-line errors."""

from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from lprbench.errors import InputError, choices_hint

MAX_YAML_BYTES = 1 << 20

Schema = TypeVar("Schema", bound=BaseModel)


class Config(BaseModel):
    """Settings written by people: frozen, and a mistyped key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would keep the last without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag.endswith(":str"):
                if key.value in keys:
                    raise ValueError(f"line {key.start_mark.line + 1} repeats '{key.value}'")
                keys.add(key.value)
        return node


def load_yaml(path: Path, schema: type[Schema]) -> Schema:
    return validate(read_yaml(path), schema, str(path))


def read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > MAX_YAML_BYTES:
        raise InputError(f"{path} is over 1 MiB, the limit for a YAML file. Check the path.")
    try:
        with path.open("rb") as file:
            content = yaml.load(file, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is not valid YAML: {cause}. Correct the file.") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no settings. Write them as 'key: value' lines.")
    return content


def validate(content: object, schema: type[Schema], source: str) -> Schema:
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        # A mistyped key also shows up as a missing one; the typo is the better clue.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        location = problem["loc"]
        key = ".".join(map(str, location))
        if problem["type"] == "extra_forbidden":
            hint = choices_hint(str(location[-1]), _keys_at(schema, location[:-1]))
            raise InputError(f"{source}: unknown key '{key}'. {hint}") from None
        if problem["type"] == "missing":
            raise InputError(f"{source}: the key '{key}' is missing. Add it.") from None
        cause = problem["msg"].removeprefix("Value error, ").rstrip(".")
        cause = cause.replace("a valid tuple", "a list, such as [a, b]")
        raise InputError(f"{source}: {key + ': ' if key else ''}{cause}.") from None


def _keys_at(schema: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for step in location:
        if isinstance(step, str) and step in schema.model_fields:
            schema = _nested_schema(schema.model_fields[step].annotation) or schema
    return list(schema.model_fields)


def _nested_schema(annotation: object) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_nested_schema, get_args(annotation))), None)


def find_shipped(folder: str, name_or_path: str) -> Path:
    """The YAML file for a shipped name in `suites` or `platforms`, or the user's own path."""
    given = Path(name_or_path)
    if given.suffix.lower() in (".yaml", ".yml") or len(given.parts) > 1:
        return given
    shipped = shipped_files(folder)
    if name_or_path not in shipped:
        raise InputError(
            f"Unknown {folder.removesuffix('s')} '{name_or_path}'. "
            f"{choices_hint(name_or_path, shipped)} The path of a YAML file works too."
        )
    return shipped[name_or_path]


def shipped_files(folder: str) -> dict[str, Path]:
    package = Path(__file__).parent
    # The wheel carries the folder inside the package; a checkout has it beside it.
    root = package / folder if (package / folder).is_dir() else package.parent / folder
    return {path.stem: path for path in sorted(root.glob("*.yaml"))}
