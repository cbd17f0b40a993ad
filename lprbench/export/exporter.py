"""One model's artefacts: taken from the cache, or made, checked and stored."""

from functools import cached_property
from pathlib import Path

from filelock import FileLock

from lprbench.device.runtimes import open_runtime
from lprbench.errors import InputError, require_extra
from lprbench.export.errors import ExportError, confined_to_one_model
from lprbench.export.manifest import Artefact, Manifest, manifest_path, read_intact
from lprbench.export.parity import check_parity, describe_failure
from lprbench.export.probe import Probe
from lprbench.export.sources import Form, source_of
from lprbench.files import atomic_path, file_name_part, file_sha256, write_atomically
from lprbench.models.architectures import ARCHITECTURES
from lprbench.models.code_version import code_sha256
from lprbench.models.complexity import Complexity, count
from lprbench.models.model import Model
from lprbench.results.schema import Parity


class Exporter:
    def __init__(self, model: Model, folder: Path) -> None:
        self.model = model
        self._source = source_of(model)
        self._stem = file_name_part(model.name)
        # The hash keeps checkpoints of one architecture from replacing each other's files.
        self._folder = folder / f"{self._stem}-{model.sha256[:8]}"

    @property
    def available(self) -> list[Form]:
        return self._source.forms

    def unsupported_reason(self, format_name: str, precision: str) -> str | None:
        if (format_name, precision) in self.available:
            return self.missing_extra()
        choices = " and ".join(" ".join(pair) for pair in self.available)
        return f"{self.model.name} exports only to {choices}"

    def missing_extra(self) -> str | None:
        """Why the network cannot be built with what is installed."""
        architecture = ARCHITECTURES.get(self.model.name)
        if self.model.build and architecture and architecture.extra:
            try:
                require_extra(*architecture.extra, purpose=self.model.name)
            except InputError as error:
                return str(error)
        return None

    @cached_property
    def complexity(self) -> Complexity:
        with confined_to_one_model():
            return count(self.model)

    def export(self, format_name: str, precision: str, probe: Probe) -> Artefact:
        path = self._folder / f"{self._stem}.{precision}.{format_name}"
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            stored = read_intact(path)
            if stored and self._is_current(stored.manifest, probe):
                return stored
            with confined_to_one_model():
                return self._make(path, format_name, precision, probe)

    def _is_current(self, manifest: Manifest, probe: Probe) -> bool:
        return (
            manifest.weights_sha256 == self.model.sha256
            and manifest.toolchain_sha256 == _toolchain_sha256()
            and (manifest.checked_on_real_plates or manifest.parity is None or not probe.real)
        )

    def _make(self, path: Path, format_name: str, precision: str, probe: Probe) -> Artefact:
        model = self.model
        with atomic_path(path) as scratch:
            scratch.write_bytes(self._source.serialise(precision))
            converted = (format_name, precision) != self._source.own_form
            parity = self._check(scratch, precision, probe) if converted else None
            manifest = Manifest(
                model=model.name,
                trained=model.trained,
                variant=model.provenance.variant if model.provenance else None,
                weights_sha256=model.sha256,
                format=format_name,
                precision=precision,
                file=path.name,
                sha256=file_sha256(scratch),
                size_bytes=scratch.stat().st_size,
                contract=model.contract,
                params=self.complexity.params,
                flops=self.complexity.flops,
                uncounted_operators=tuple(self.complexity.uncounted_operators),
                parity=parity,
                checked_on_real_plates=converted and probe.real,
                toolchain_sha256=_toolchain_sha256(),
            )
        write_atomically(manifest_path(path), manifest.model_dump_json(indent=2) + "\n")
        return Artefact(path, manifest, cached=False)

    def _check(self, path: Path, precision: str, probe: Probe) -> Parity:
        model = self.model
        artefact = open_runtime("onnxruntime", str(path), threads=1)
        parity = check_parity(
            self._source.reference(), artefact, model.contract, probe, precision, model.trained
        )
        if not parity.passed:
            raise ExportError(describe_failure(parity))
        return parity


def _toolchain_sha256() -> str:
    return code_sha256(("export", "device/pipeline"), ("onnx", "onnxslim"))
