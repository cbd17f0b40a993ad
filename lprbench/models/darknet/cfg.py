"""Reads a Darknet cfg file. A setting that would change the result is refused, never skipped."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lprbench.config import validate
from lprbench.errors import InputError
from lprbench.models.darknet.layers import (
    Convolution,
    Head,
    Layer,
    MaxPool,
    Route,
    Shortcut,
    Upsample,
)

_MAX_BYTES = 1 << 20
_ALIASES = {"conv": "convolutional", "max": "maxpool", "network": "net"}
_TRAINING_ONLY = {"stopbackward", "learning_rate", "dont_update", "train_only_bn", "probability"}
# Heads have dozens of training settings, so for them the few that change inference are listed.
_HEAD_REQUIREMENTS = {"new_coords": "0", "coords": "4", "tree": "", "classfix": "0"}


@dataclass(frozen=True)
class DarknetConfig:
    height: int
    width: int
    channels: int
    letterbox: bool
    classes: int
    layers: tuple[Layer, ...]


@dataclass
class _Section:
    """Reading a setting removes it, so that what is left over shows."""

    kind: str
    place: str
    settings: dict[str, str] = field(default_factory=dict)

    def text(self, key: str, default: object = None) -> str:
        if default is None and key not in self.settings:
            raise InputError(f"{self.place}: '{key}' is missing. Add it.")
        return self.settings.pop(key, str(default))

    def numbers(self, key: str, kind: type = int, default: object = None) -> list[Any]:
        text = self.text(key, default)
        try:
            return [kind(part) for part in text.removesuffix(",").split(",")]
        except ValueError:
            raise InputError(f"{self.place}: '{key}={text}' is not numeric. Correct it.") from None

    def number(self, key: str, default: int | None = None) -> int:
        first, *others = self.numbers(key, int, default)
        if others:
            raise self.unsupported(f"a list for '{key}'")
        return int(first)

    def unsupported(self, what: str) -> InputError:
        return InputError(
            f"{self.place}: {what} is not supported. Export the network to ONNX and describe it."
        )


def read_cfg(path: Path) -> DarknetConfig:
    sections = _read_sections(path)
    if not sections or sections[0].kind != "net":
        raise InputError(f"{path} does not begin with [net]. Give the network's cfg file.")
    net, *rest = sections
    classes = {each.number("classes") for each in rest if each.kind in ("yolo", "region")}
    if len(classes) != 1:
        raise InputError(
            f"{path} needs [yolo] or [region] layers that agree on 'classes'. Correct it."
        )
    return DarknetConfig(
        height=net.number("height"),
        width=net.number("width"),
        channels=net.number("channels", 3),
        letterbox=bool(net.number("letter_box", 0)),
        classes=classes.pop(),
        layers=tuple(_layer(section, index) for index, section in enumerate(rest)),
    )


def _read_sections(path: Path) -> list[_Section]:
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give the network's cfg file with --cfg.")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is over 1 MiB, the limit for a cfg file. Check --cfg.")
    # Settings are ASCII, so the encoding of the comments does not matter.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    sections: list[_Section] = []
    for number, raw in enumerate(text.split("\n"), start=1):
        line = re.sub(r"[#;].*|\s", "", raw)
        key, equals, value = line.partition("=")
        if line.startswith("[") and line.endswith("]"):
            kind = _ALIASES.get(line[1:-1], line[1:-1])
            sections.append(_Section(kind, f"{path}, {line} at line {number}"))
        elif equals and sections:
            sections[-1].settings.setdefault(key, value)  # Darknet takes the first, too
        elif line:
            raise InputError(f"{path}, line {number}: not a [section] or a setting. Correct it.")
    return sections


def _layer(section: _Section, index: int) -> Layer:
    def absolute(source: int) -> int:
        return index + source if source < 0 else source

    schema: type[Layer]
    fields: dict[str, Any]
    match section.kind:
        case "convolutional":
            schema, fields = Convolution, _convolution(section)
        case "maxpool":
            stride = section.number("stride", 1)
            schema, fields = MaxPool, {"stride": stride, "size": section.number("size", stride)}
        case "upsample":
            schema, fields = Upsample, {"stride": section.number("stride", 2)}
        case "route":
            schema, fields = Route, {"sources": list(map(absolute, section.numbers("layers")))}
            fields |= {"groups": section.number("groups", 1)}
            fields |= {"group_id": section.number("group_id", 0)}
        case "dropout":
            schema, fields = Route, {"sources": [index - 1]}
        case "shortcut":
            schema, fields = Shortcut, {"source": absolute(section.number("from"))}
            fields |= {"activation": section.text("activation")}
        case "yolo" | "region":
            return validate(_head(section), Head, section.place)
        case _:
            raise section.unsupported("this kind of layer")
    if unread := section.settings.keys() - _TRAINING_ONLY:
        raise section.unsupported(f"the setting '{min(unread)}'")
    return validate(fields, schema, section.place)


def _convolution(section: _Section) -> dict[str, Any]:
    size, padding = section.number("size", 1), section.number("padding", 0)
    return {
        "filters": section.number("filters", 1),
        "size": size,
        "stride": section.number("stride", 1),
        "padding": size // 2 if section.number("pad", 0) else padding,
        "groups": section.number("groups", 1),
        "batch_normalize": bool(section.number("batch_normalize", 0)),
        "activation": section.text("activation", "logistic"),
    }


def _head(section: _Section) -> dict[str, Any]:
    for key, required in _HEAD_REQUIREMENTS.items():
        if (value := section.text(key, required)) != required:
            raise section.unsupported(f"'{key}={value}'")
    if section.kind == "region" and not section.number("softmax", 0):
        raise section.unsupported("a region without 'softmax=1'")
    sides = section.numbers("anchors", float)
    anchors = list(zip(sides[::2], sides[1::2], strict=False))
    mask = section.numbers("mask") if "mask" in section.settings else range(section.number("num"))
    if not all(0 <= chosen < len(anchors) for chosen in mask):
        raise InputError(f"{section.place}: 'anchors' has too few for 'mask' or 'num'. Add them.")
    return {
        "kind": section.kind,
        "anchors": [anchors[chosen] for chosen in mask],
        "scale_x_y": section.numbers("scale_x_y", float, 1)[0],
    }
