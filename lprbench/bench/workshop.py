"""A run's artefacts and reference outputs, each made once for all its entries and boards."""

from functools import lru_cache

import numpy as np

from lprbench.bench.lineup import PlannedEntry
from lprbench.bench.order import RawOutput, Reference
from lprbench.bench.plan import Plan
from lprbench.export.conversion import reference_outputs
from lprbench.export.exporter import Exporter
from lprbench.export.formats import FORMAT_OF_RUNTIME
from lprbench.export.isolation import call_isolated
from lprbench.export.manifest import Artefact
from lprbench.export.probe import ExportPlates, Probe
from lprbench.models.catalogue import resolve_model
from lprbench.models.complexity import Complexity
from lprbench.models.model import Model

# They only say what kind of synthetic image to draw.
_STAND_INS = {"ensemble": "crnn-mini", "pipeline": "yolov12-n"}


class Workshop:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.references: dict[str, Reference] = {}
        # Entries come model by model, and a model's calibration plates take room.
        self._tools = lru_cache(maxsize=1)(self._make_tools)

    def export(self, model: Model, runtime: str, precision: str) -> Artefact:
        exporter, plates = self._tools(model)
        return exporter.export(FORMAT_OF_RUNTIME[runtime], precision, plates)

    def complexity(self, model: Model) -> Complexity:
        return self._tools(model)[0].complexity

    def parity_images(self, model: Model) -> list[np.ndarray]:
        """Their outputs are then among the `references`."""
        probe = self._tools(model)[1].probe
        if model.sha256 not in self.references:
            outputs = call_isolated(reference_outputs, model, probe.images)
            self.references[model.sha256] = Reference(
                contract=model.contract,
                source=probe.source,
                image_shapes=[list(image.shape) for image in probe.images],
                outputs=list(map(RawOutput.of, outputs)),
            )
        return probe.images

    def stand_in_images(self, planned: PlannedEntry) -> Probe:
        """To time an entry on, where no dataset suits it."""
        model = next(iter(planned.models.values()), None)
        return self._tools(model or resolve_model(_STAND_INS[planned.entry.task]))[1].probe

    def _make_tools(self, model: Model) -> tuple[Exporter, ExportPlates]:
        return Exporter(model, self._plan.export_folder), self._plan.plates_for(model)
