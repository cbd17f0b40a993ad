"""Any ONNX or TFLite file as a model, through a short YAML description."""

import hashlib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lprbench.config import Config, read_yaml, validate
from lprbench.device.pipeline.text import normalise
from lprbench.errors import InputError
from lprbench.files import file_sha256
from lprbench.models.alphabets import read_alphabet, split_alphabet
from lprbench.models.contract import Contract, DecoderSpec, InputSpec
from lprbench.models.graph_check import check_graph
from lprbench.models.graph_header import GraphHeader, read_header
from lprbench.models.model import Model, Provenance

FORMAT_VERSION = 1


class AlphabetSource(Config):
    file: Path | None = None
    """A text file with one character a line, relative to the description."""
    encoding: str | None = None
    metadata: str | None = None
    """A key of the ONNX file's metadata, whose value has one character a line."""
    append: str = ""
    """Characters that follow, such as the space that PaddleOCR adds."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.file is None) == (self.metadata is None):
            raise ValueError("give either 'file' or 'metadata'")
        return self


class _DescribedDecoder(DecoderSpec):
    pad_character: str | None = None
    """The alphabet's first or last character, where it stands for no character."""
    keep: str | None = None
    """The characters that a plate can hold. Any other that the model reads is dropped."""


class Description(Config):
    format_version: Literal[1]
    name: Annotated[str, Field(pattern=r"^\w[\w.+-]{0,79}$")]
    file: Path
    input: InputSpec
    decoder: dict[str, Any]
    trained_on: tuple[str, ...] = ()


def load_description(path: Path) -> Model:
    content = read_yaml(path)
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} is not a model description of format version {FORMAT_VERSION}, which this "
            f"lprbench reads. Begin it with 'format_version: {FORMAT_VERSION}', or upgrade."
        )
    description = validate(content, Description, str(path))
    graph = (path.parent / description.file.expanduser()).absolute()
    try:
        header = read_header(graph)
        contract = Contract(
            input=description.input, decoder=_decoder(description.decoder, path.parent, header)
        )
        check_graph(graph, header, contract)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    identity = file_sha256(graph) + contract.model_dump_json()
    return Model(
        name=description.name,
        reference=str(path.absolute()),
        contract=contract,
        sha256=hashlib.sha256(identity.encode()).hexdigest(),
        provenance=Provenance(variant=path.stem, trained_on=description.trained_on),
        graph_file=graph,
    )


def _decoder(given: dict[str, Any], folder: Path, header: GraphHeader) -> DecoderSpec:
    if isinstance(given.get("alphabet"), dict):
        source = validate(given["alphabet"], AlphabetSource, "decoder.alphabet")
        given = given | {"alphabet": _alphabet(source, folder, header) + tuple(source.append)}
    settings = validate(given, _DescribedDecoder, "decoder").model_dump()
    pad, keep, alphabet = settings.pop("pad_character"), settings.pop("keep"), settings["alphabet"]
    if pad is not None:
        if settings["kind"] not in ("ctc", "positions") or pad not in (alphabet[0], alphabet[-1]):
            raise InputError(
                f"decoder: pad_character '{pad}' must be the first or last character of a "
                "'positions' or 'ctc' alphabet. Correct it or remove it."
            )
        last = pad == alphabet[-1]
        settings["blank"] = "last" if last else "first"
        settings["alphabet"] = alphabet[:-1] if last else alphabet[1:]
    if keep is not None:
        kept = set(normalise(keep))
        # A dropped class keeps its place, since the graph still scores it.
        settings["alphabet"] = [
            c if set(normalise(c)) <= kept else "" for c in settings["alphabet"]
        ]
    return validate(settings, DecoderSpec, "decoder")


def _alphabet(source: AlphabetSource, folder: Path, header: GraphHeader) -> tuple[str, ...]:
    if source.file is not None:
        return read_alphabet(folder / source.file.expanduser(), source.encoding)
    if source.metadata not in header.metadata:
        raise InputError(
            f"the graph has no metadata key '{source.metadata}' (its keys: "
            f"{', '.join(header.metadata) or 'none'}). Correct it, or give the alphabet as a file."
        )
    return split_alphabet(header.metadata[source.metadata])
