"""Chooses the importer for a file, and writes what it gives as one of our checkpoints."""

import zipfile
from pathlib import Path

from lprbench.errors import InputError
from lprbench.files import file_sha256
from lprbench.models.checkpoint import Card, save_checkpoint
from lprbench.models.importers.clova import import_clova
from lprbench.models.importers.darknet import import_darknet
from lprbench.models.importers.request import Imported, Request
from lprbench.models.importers.state_dicts import StateDict
from lprbench.models.importers.ultralytics import import_ultralytics_checkpoint
from lprbench.models.importers.vitstr import import_vitstr
from lprbench.models.model import Provenance

_SEARCHED_BYTES = 1 << 20


def convert(request: Request, out: Path, trained_on: tuple[str, ...] = ()) -> Card:
    imported = _import(request)
    card = Card(
        architecture=imported.architecture,
        options=imported.options,
        contract=imported.contract,
        provenance=Provenance(variant=out.stem, trained_on=trained_on),
        notes={"imported_from": request.path.name, "source_sha256": file_sha256(request.path)},
    )
    save_checkpoint(out, imported.network, card)
    return card


def _import(request: Request) -> Imported:
    path, suffix = request.path, request.path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a file. Check the path.")
    if suffix in (".onnx", ".tflite"):
        raise InputError(
            f"{path} needs no import. Describe it in a YAML file and give that to --model "
            "(docs/own-models.md)."
        )
    if suffix == ".cfg":
        raise InputError(f"{path} holds no weights. Give the .weights file, and this with --cfg.")
    if suffix == ".weights" or request.cfg is not None:
        return import_darknet(request)
    if _names_ultralytics_classes(path):
        return import_ultralytics_checkpoint(request)
    tensors = StateDict(path)
    if tensors.has_part("vitstr."):
        return import_vitstr(tensors, request)
    if tensors.has_part("FeatureExtraction."):
        return import_clova(tensors, request)
    raise InputError(
        f"{path} is not a Clova, ViTSTR, Darknet or Ultralytics model: its first tensor is "
        f"'{next(iter(tensors), '')}'. Export it to ONNX and describe it (docs/own-models.md)."
    )


def _names_ultralytics_classes(path: Path) -> bool:
    """Searches the bytes of the archive's pickle without loading it."""
    try:
        with zipfile.ZipFile(path) as archive:
            name = next(name for name in archive.namelist() if name.endswith("/data.pkl"))
            with archive.open(name) as pickled:
                return b"ultralytics.nn" in pickled.read(_SEARCHED_BYTES)
    except (zipfile.BadZipFile, StopIteration):
        return False
