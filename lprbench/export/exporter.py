"""One model's artefacts: taken from the cache, or made, checked and stored."""

import shutil
import tempfile
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from lprbench.errors import missing_extra
from lprbench.export.conversion import Conversion, convert
from lprbench.export.errors import ExportError
from lprbench.export.formats import FORMATS, Form, is_quantised
from lprbench.export.isolation import call_isolated
from lprbench.export.manifest import Artefact, Manifest, manifest_path, read_intact, stamp
from lprbench.export.probe import ExportPlates
from lprbench.export.sources import Source
from lprbench.files import file_name_part, file_sha256, write_atomically
from lprbench.models.architectures import ARCHITECTURES
from lprbench.models.code_version import code_sha256
from lprbench.models.complexity import Complexity, count, stored_count
from lprbench.models.model import Model

_SCRATCH = ".unfinished-"
# Besides the networks: the converters, and what makes the inputs that they calibrate on.
_SHAPING_CODE = ("export/*.py", "device/pipeline/preprocess.py", "data/synth/**/*.py")


class Exporter:
    def __init__(self, model: Model, folder: Path) -> None:
        self.model = model
        self.source = Source(model)
        self._stem = file_name_part(model.name)
        # The hash keeps checkpoints of one architecture from replacing each other's files.
        self._folder = folder / f"{self._stem}-{model.sha256[:8]}"

    def unsupported_reason(self, format_name: str, precision: str) -> str | None:
        form, forms, wanted = (format_name, precision), self.source.forms, FORMATS[format_name]
        if form == self.source.own_form:
            return None
        if form in forms:
            return self.missing_extra() or wanted.missing_extra()
        if precision not in wanted.precisions:
            return f"{format_name} has no {precision}, only {', '.join(wanted.precisions)}"
        if len(forms) == 1:
            return f"{self.model.name} runs only as it is, {' '.join(forms[0])}"
        return f"{format_name} is made from a PyTorch network, and {self.model.name} has none"

    def missing_extra(self) -> str | None:
        """Why the network cannot be built with what is installed."""
        architecture = ARCHITECTURES.get(self.model.name)
        if self.model.build and architecture and architecture.extra:
            return missing_extra(*architecture.extra, purpose=self.model.name)
        return None

    @cached_property
    def complexity(self) -> Complexity:
        return stored_count(self.model) or call_isolated(count, self.model)

    def export(self, format_name: str, precision: str, plates: ExportPlates) -> Artefact:
        form = format_name, precision
        calibrated = is_quantised(precision) and form != self.source.own_form
        calibration = plates.calibration_sha256 if calibrated else None
        # Each calibration has a file of its own, so a run never replaces what a user calibrated.
        variant = f"{precision}-{calibration[:8]}" if calibration else precision
        path = self._folder / f"{self._stem}.{variant}{FORMATS[format_name].suffix}"
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            stored = read_intact(path)
            if stored and self._is_current(stored.manifest, plates):
                return stored
            for left_by_a_kill in self._folder.glob(f"{_SCRATCH}*"):
                shutil.rmtree(left_by_a_kill, ignore_errors=True)
            with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=self._folder) as scratch:
                try:
                    manifest = self._make(Path(scratch, path.name), form, plates, calibrated)
                except ExportError:
                    # Or a later export would serve what has just failed, on its earlier pass.
                    _remove(path, stored)
                    raise
                _remove(path, stored)
                for name in manifest.stamps:
                    Path(scratch, name).replace(self._folder / name)
            write_atomically(manifest_path(path), manifest.model_dump_json(indent=2) + "\n")
        return Artefact(path, manifest, cached=False)

    def _is_current(self, manifest: Manifest, plates: ExportPlates) -> bool:
        return (
            manifest.weights_sha256 == self.model.sha256
            and manifest.toolchain_sha256 == _toolchain_sha256(manifest.format)
            and (
                manifest.checked_on_real_plates
                or manifest.parity is None
                or not plates.probe_is_real
            )
        )

    def _make(self, path: Path, form: Form, plates: ExportPlates, calibrated: bool) -> Manifest:
        model, parity, quantisation = self.model, None, None
        if form == self.source.own_form:
            self.source.copy(path)
        else:
            examples = plates.calibration if calibrated else None
            job = Conversion(model, form, path, plates.probe, examples)
            parity, quantisation = call_isolated(convert, job)
        files = sorted(path.parent.iterdir())
        return Manifest(
            model=model.name,
            trained=model.trained,
            variant=model.provenance.variant if model.provenance else None,
            weights_sha256=model.sha256,
            format=form[0],
            precision=form[1],
            file=path.name,
            sha256=file_sha256(path),
            companions={file.name: file_sha256(file) for file in files if file != path},
            size_bytes=sum(file.stat().st_size for file in files),
            stamps={file.name: stamp(file) for file in files},
            contract=model.contract,
            params=self.complexity.params,
            flops=self.complexity.flops,
            uncounted_operators=tuple(self.complexity.uncounted_operators),
            parity=parity,
            checked_on_real_plates=parity is not None and plates.probe_is_real,
            quantisation=quantisation,
            toolchain_sha256=_toolchain_sha256(form[0]),
        )


def _remove(path: Path, stored: Artefact | None) -> None:
    companions = map(path.with_name, stored.manifest.companions if stored else ())
    for file in (manifest_path(path), path, *companions):
        file.unlink(missing_ok=True)


def _toolchain_sha256(format_name: str) -> str:
    return code_sha256(_SHAPING_CODE, FORMATS[format_name].libraries)
